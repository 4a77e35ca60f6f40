import { readFileSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import { expect, it } from "vitest"
import { version } from "../src/version.js"
import { projectRoot } from "./support/tools.js"

const manifest = JSON.parse(readFileSync(join(projectRoot, "package.json"), "utf8"))

// A change to the snapshot is a change to the public API. Accept one with `npx vitest run test/api.test.ts -u`.
it("the public declarations are those of the snapshot", async () => {
  const declarations = new Map()
  const visit = (module) => {
    const file = module.replace(/\.js$/, ".d.ts")
    if (!file.endsWith(".d.ts") || declarations.has(file)) return
    const text = readFileSync(file, "utf8").replace(/^ *\/\*\*.*?\*\/\n/gms, "")
    declarations.set(file, text)
    for (const [, path] of text.matchAll(/(?:from |import\()"(\.[^"]+)"/g)) visit(join(dirname(file), path))
  }
  for (const entry of Object.values(manifest.exports)) visit(join(projectRoot, entry.import?.types ?? entry))
  const files = [...declarations].map(([file, text]) => `// ${relative(join(projectRoot, "dist/lib"), file)}\n${text}`)
  await expect([`// ${Object.keys(manifest.exports).join(" ")}\n`, ...files.sort()].join("\n")).toMatchFileSnapshot(
    "api.snapshot.txt",
  )
})

it("each export has its declarations in typesVersions, where `module: commonjs` looks for them", () => {
  const { ".": root, "./package.json": _, ...subpaths } = manifest.exports
  const typesOf = (target) => target.import?.types ?? target.replace(/\.js$/, ".d.ts")
  const expected = Object.entries(subpaths).map(([subpath, target]) => [subpath.slice(2), [typesOf(target)]])
  expect([manifest.types, manifest.typesVersions]).toEqual([typesOf(root), { "*": Object.fromEntries(expected) }])
})

it("the version that the commands report is the package's", () => {
  expect(version).toBe(manifest.version)
})

it("server.json describes this package, within the registry's limits", () => {
  const server = JSON.parse(readFileSync(join(projectRoot, "server.json"), "utf8"))
  expect(server).toMatchObject({ name: manifest.mcpName, version, packages: [{ identifier: manifest.name, version }] })
  expect(server.description.length).toBeLessThanOrEqual(100)
})
