import { spawnSync } from "node:child_process"
import { existsSync, mkdtempSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { compile, examples, pages, readPage } from "../../scripts/examples.mjs"
import { projectRoot } from "../support/tools.js"

/** What the compiler says of some files against the built package. */
const compileHere = (files, options = {}) => {
  // Inside the package, so that `vcs-toolkit` resolves to it.
  const dir = mkdtempSync(join(projectRoot, ".examples-"))
  onTestFinished(() => rmSync(dir, { recursive: true }))
  return compile(dir, files, { skipLibCheck: true, ...options })
}

it("every TypeScript example compiles under strict, against the built package", () => {
  expect(examples.length).toBeGreaterThan(5)
  expect(compileHere(examples)).toEqual({ stdout: "", status: 0 })
})

it("the bot and its test compile, and a step that does not fit its method does not", () => {
  const programs = ["bot.mjs", "bot.test.mjs"].map((name) => [name, readPage(`examples/${name}`)])
  const wrong = [
    '{ call: "comit" }',
    '{ call: "resolve", answer: 1 }',
    '{ call: "status", answer: [{ name: "a" }] }',
    '{ call: "git.add", args: ["a"] }',
  ]
  const steps = [
    'import { ScriptedRepo } from "vcs-toolkit/testing"',
    ...wrong.map((step) => `// @ts-expect-error\nScriptedRepo.layer([${step}])`),
  ]
  expect(compileHere([...programs, ["steps.mts", steps.join("\n")]], { checkJs: true })).toEqual({
    stdout: "",
    status: 0,
  })
})

it("every method and option of ours that docs/simple-git.md names exists", () => {
  const calls = [...readPage("docs/simple-git.md").matchAll(/^\| .*? \| (.*) \|$/gm)].flatMap(([, ours]) =>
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
  expect(compileHere([["calls.ts", source.join("\n")]])).toEqual({ stdout: "", status: 0 })
})

it.each(pages)("the links of %s lead somewhere", (page) => {
  const targets = [...readPage(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target)
  expect(targets.filter((target) => !existsSync(join(projectRoot, dirname(page), target)))).toEqual([])
})

it("the patch in docs/extending.md applies", () => {
  const { stderr, status } = spawnSync("git", ["apply", "--check", "docs/extending.md"], {
    cwd: projectRoot,
    encoding: "utf8",
  })
  expect({ stderr, status }).toEqual({ stderr: "", status: 0 })
})
