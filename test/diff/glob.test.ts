import { expect, it } from "vitest"
import { matchesGlob } from "../../src/diff/glob.js"

it.each([
  ["", "", true],
  ["*", "", true],
  ["?", "", false],
  ["build", "build", true],
  ["build", "builds", false],
  ["build", "rebuild", false],
  ["a.c", "abc", false],
  ["test (?)", "test (😀)", true],
  ["acme/*", "acme/app", true],
  ["acme/*", "acme/team/app", false],
  ["acme/**", "acme/team/app", true],
  ["**a*c", "a/xabbc", true],
  ["**a*c", "xab/bc", false],
  ["{push,pull*} ok", "pull_request ok", true],
  ["{push,pull*} ok", "tag ok", false],
  ["node 2[0-4]", "node 22", true],
  ["node 2[!0-4]", "node 22", false],
  ["\\[a\\]", "[a]", true],
  ["{[", "{[", true],
  // A regular expression would never finish this one.
  [`${"*a".repeat(40)}b`, "a".repeat(200), false],
])("the pattern %j on %j is %s", (pattern, text, expected) => {
  expect(matchesGlob(pattern, text)).toBe(expected)
})
