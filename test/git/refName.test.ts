import { spawnSync } from "node:child_process"
import { expect, it } from "@effect/vitest"
import { Effect, FastCheck as fc } from "effect"
import { branchName, isValidBranchName, isValidTagName, refName } from "../../src/git/refName.js"

const passes = (guard, name) => Effect.runSync(Effect.isSuccess(guard(name)))

it.each(["+main", ":main", "a:b", "feat/*", "-f", "", " ", "HEAD", "@", "@{-1}", "^a", "refs/heads/a", "a\n", "a\0"])(
  "refuses the branch name %j",
  (name) => expect(passes(branchName, name)).toBe(false),
)

it.each(["main", "fix(x)", "a+b", "a=b", "é/中😀", "a@b", "#7"])("passes %j", (name) =>
  expect(passes(branchName, name)).toBe(true),
)

it.prop(
  "agrees with git check-ref-format",
  [fc.array(fc.constantFrom(..."aaabb//..@{~ é\x7f\\]", ".lock"), { minLength: 1, maxLength: 4 })],
  ([pieces]) => {
    const name = pieces.join("")
    expect(passes(refName, name)).toBe(spawnSync("git", ["check-ref-format", "--allow-onelevel", name]).status === 0)
  },
  { fastCheck: { seed: 1, numRuns: 150 } },
)

it.each([
  "v1.0",
  "é/中",
  "+a",
  "refs/heads/a",
  "@",
  "HEAD",
  "a/HEAD",
  "-a",
  "a/-b",
  "",
  "a b",
  "a\n",
  "/a",
  ".a",
  "a.lock",
  "a@{",
  "a*",
])("says of the branch or tag name %j what git does", (name) => {
  const isValid = (...args) => spawnSync("git", ["--git-dir=/dev/null", "check-ref-format", ...args]).status === 0
  expect([isValidBranchName(name), isValidTagName(name)]).toEqual([
    isValid("--branch", name),
    isValid(`refs/tags/${name}`),
  ])
})

it("takes nothing but a text for a name", () => expect(isValidTagName(undefined)).toBe(false))
