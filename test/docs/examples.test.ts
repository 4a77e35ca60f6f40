import { spawnSync } from "node:child_process"
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { projectRoot } from "../support/tools.js"

const pages = [
  "README.md",
  "SECURITY.md",
  ...readdirSync(join(projectRoot, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
]
const read = (page) => readFileSync(join(projectRoot, page), "utf8")

// An example that starts with a comment such as `// src/git/x.ts` imports as that file would.
const placed = (source) => {
  const path = /^\/\/ (src\/\S+)/.exec(source)?.[1]
  return path ? source.replace(/(?<=from ")\.[^"]+/g, (to) => join(projectRoot, dirname(path), to)) : source
}

/** What the compiler says of some files, given by name and source, against the built package. */
const compile = (sources) => {
  // Inside the package, so that `vcs-toolkit` resolves to it.
  const dir = mkdtempSync(join(projectRoot, ".examples-"))
  onTestFinished(() => rmSync(dir, { recursive: true }))
  for (const [file, source] of sources) writeFileSync(join(dir, file), source)
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: "NodeNext", types: ["node"] }
  writeFileSync(join(dir, "tsconfig.json"), JSON.stringify({ compilerOptions, files: sources.map(([file]) => file) }))
  const { stdout, status } = spawnSync(join(projectRoot, "node_modules/.bin/tsc"), ["-p", dir], { encoding: "utf8" })
  return { stdout, status }
}

it("every TypeScript example compiles under strict, against the built package", () => {
  const sources = pages.flatMap((page) =>
    [...read(page).matchAll(/^```ts\n(.*?)^```/gms)].map(([, source], index) => [
      `${page.replaceAll("/", "-")}-${index + 1}.ts`,
      placed(source),
    ]),
  )
  expect(sources.length).toBeGreaterThan(5)
  expect(compile(sources)).toEqual({ stdout: "", status: 0 })
})

it("every method and option of ours that docs/simple-git.md names exists", () => {
  const calls = [...read("docs/simple-git.md").matchAll(/^\| .*? \| (.*) \|$/gm)].flatMap(([, ours]) =>
    Array.from(ours.matchAll(/`(.+?)`/g), ([, call]) => call),
  )
  expect(calls.length).toBeGreaterThan(60)
  // An argument stands for any value, which is what `never` can be given as.
  const names = new Set(calls.flatMap((call) => call.match(/(?<=[(, ])(?!true)[a-z]\w*(?=[,)]| \})/gi) ?? []))
  const source = [
    'import { cloneRepo, type Git, initRepo, openRepo, type Repo } from "vcs-toolkit/promises"',
    `declare const repo: Repo, git: Git, ${[...names].map((name) => `${name}: never`).join(", ")}`,
    ...calls.map((call) => `void ${call}`),
  ]
  expect(compile([["calls.ts", source.join("\n")]])).toEqual({ stdout: "", status: 0 })
})

it.each(pages)("the links of %s lead somewhere", (page) => {
  const targets = [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target)
  expect(targets.filter((target) => !existsSync(join(projectRoot, dirname(page), target)))).toEqual([])
})

it("the patch in docs/extending.md applies", () => {
  const { stderr, status } = spawnSync("git", ["apply", "--check", "docs/extending.md"], {
    cwd: projectRoot,
    encoding: "utf8",
  })
  expect({ stderr, status }).toEqual({ stderr: "", status: 0 })
})
