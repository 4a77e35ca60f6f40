// Builds the Effect library: its modules, and the declarations that the package's exports reach.
import { execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join, relative } from "node:path"
import { build } from "esbuild"
import { definedMembers } from "./members.mjs"

const LIB = "dist/lib"
const { dependencies, peerDependencies, exports } = JSON.parse(readFileSync("package.json", "utf8"))
const modulesOf = (targets) =>
  targets.filter((target) => target.startsWith?.(`./${LIB}/`)).map((to) => relative(LIB, to))

/** A model's doc comment stands on its schema. Where the name is a type, an editor shows only that of the interface. */
const withModelDocs = (text) => {
  const schemas = text.matchAll(/^(\/\*\*(?:(?!\*\/).)*\*\/\n)export declare const (\w+):/gms)
  const docs = new Map(Array.from(schemas, ([, doc, name]) => [name, doc]))
  return text.replace(/(?<!\*\/\n)^(?=export (?:interface|type) (\w+) )/gm, (_, name) => docs.get(name) ?? "")
}

const writeDeclarations = (modules) => {
  const all = mkdtempSync(join(tmpdir(), "vcs-types-"))
  const seen = new Set()
  const visit = (module) => {
    const file = module.replace(/\.js$/, ".d.ts")
    if (seen.has(file)) return
    seen.add(file)
    const text = readFileSync(join(all, file), "utf8")
    mkdirSync(dirname(join(LIB, file)), { recursive: true })
    writeFileSync(join(LIB, file), withModelDocs(text))
    for (const [, path] of text.matchAll(/(?:from |import\()"(\.[^"]+)"/g)) visit(join(dirname(file), path))
  }
  try {
    execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--emitDeclarationOnly", "--outDir", all], {
      stdio: "inherit",
    })
    modules.forEach(visit)
  } finally {
    rmSync(all, { recursive: true })
  }
}

export const buildLibrary = async () => {
  writeDeclarations(modulesOf(Object.values(exports).map((target) => target.import?.types ?? target)))
  const options = {
    outdir: LIB,
    outbase: "src",
    format: "esm",
    platform: "node",
    target: "node20",
    logLevel: "warning",
  }
  // What runs of @effect/platform-node goes inside, and no public type names it. As a dependency it would
  // bring thirty packages, and as a peer it would clash with the version that an Effect 4 project has.
  await build({
    ...options,
    entryPoints: modulesOf(Object.values(exports))
      .filter((module) => module !== "index.js")
      .map((module) => join("src", module.replace(/\.js$/, ".ts"))),
    bundle: true,
    splitting: true,
    define: definedMembers(),
    chunkNames: "chunks/[name]-[hash]",
    external: Object.keys({ ...dependencies, ...peerDependencies }),
  })
  // The index only names the modules, which keeps its namespaces theirs and lets a bundler leave some out.
  await build({ ...options, entryPoints: ["src/index.ts"] })
}
