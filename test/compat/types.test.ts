import { execFileSync, spawnSync } from "node:child_process"
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { projectRoot } from "../support/tools.js"
import release from "./release.json"

const here = join(projectRoot, "test/compat")

// Each line fails to compile with the paths that broke as the type in its message.
const comparison = Object.entries(release.modules).flatMap(([subpath, { declarations, types }]) => {
  const name = subpath.slice(2) || "index"
  const [before, now] = [`Old${name}`, `New${name}`]
  return [
    `import type * as ${before} from "./${declarations}"`,
    `import type * as ${now} from "vcs-toolkit${subpath.slice(1)}"`,
    // The index holds the other modules, which are compared in their own right.
    ...(subpath === "." ? [] : [`found<Breaks<typeof ${before}, typeof ${now}>>() satisfies "nothing in ${name}"`]),
    ...(types.match(/\S+/g) ?? []).map(
      (type) => `found<Breaks<${before}.${type}, ${now}.${type}>>() satisfies "nothing in ${name}.${type}"`,
    ),
  ]
})

const additions = [
  ["{ a: 1 }", "{ a: 1; b: 2 }"],
  ["(o: { a?: 1 }) => void", "(o: { a?: 1; b?: 2 }, more?: 3) => void"],
  ['{ reason: "a" }', '{ reason: "a" | "b" }'],
  ['Effect<1, { _tag: "A" }>', 'Effect<1, { _tag: "A" } | { _tag: "B" }>'],
]
const removals = [
  ...additions.map((pair) => pair.toReversed()),
  ["(o?: { a?: 1; b?: 2 }) => void", "(o?: { a?: 1 }) => void"],
  ["(o: { a?: 1 }) => void", "(o: { a?: 1; b: 2 }) => void"],
  ["(a: 1) => void", "(a: 1, b: 2) => void"],
  ["(a: string) => void", '(a: "x") => void'],
  ["() => Effect<{ a: string }[]>", "() => Effect<{ a: string | null }[]>"],
  ["Effect<1>", "Effect<1, never, { service: 1 }>"],
  ["Effect<1>", "() => Effect<1>"],
]
const ownChecks = [
  ...additions.map((pair) => `found<Breaks<${pair}>>() satisfies "nothing"`),
  ...removals.map((pair) => `// @ts-expect-error\nfound<Breaks<${pair}>>() satisfies "nothing"`),
]

it("a program written against the release's declarations compiles against today's", () => {
  // Inside the package, so that `vcs-toolkit` resolves to it.
  const dir = mkdtempSync(join(projectRoot, ".examples-"))
  onTestFinished(() => rmSync(dir, { recursive: true }))
  execFileSync("tar", ["-xzf", join(here, "declarations.tar.gz"), "-C", dir])
  for (const file of ["Breaks.d.ts", "program.ts"]) copyFileSync(join(here, file), join(dir, file))
  const head = [
    'import type { Effect } from "effect/Effect"',
    'import type { Breaks } from "./Breaks.js"',
    "declare const found: <Paths>() => Paths",
  ]
  writeFileSync(join(dir, "comparison.ts"), [...head, ...ownChecks, ...comparison].join("\n"))
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: "NodeNext", types: ["node"] }
  const config = { compilerOptions, files: ["comparison.ts", "program.ts"] }
  writeFileSync(join(dir, "tsconfig.json"), JSON.stringify(config))
  const tsc = join(projectRoot, "node_modules/.bin/tsc")
  const { stdout, status } = spawnSync(tsc, ["-p", dir, "--noErrorTruncation"], { encoding: "utf8" })
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 })
})
