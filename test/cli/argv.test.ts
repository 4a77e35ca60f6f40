import { expect } from "@effect/vitest"
import { readLine } from "../../src/cli/argv.js"
import { gitWith, live } from "../support/layouts.js"
import { vcs, vcsWith } from "./support.js"

live("reads flags as they are meant", function* () {
  const box = yield* gitWith({ 1: "one\n", no: "no\n" })
  expect((yield* vcs(box, "show", "--json", "1")).stdout).toBe("one\n")
  expect((yield* vcs(box.at(".."), "-C", "work", "--json", "show", "no")).stdout).toBe("no\n")
  for (const [args, stdin, message] of [
    [["--message=Subject\n\nBody"], "", "Subject\n\nBody"],
    [["-m", "--not a flag"], "", "--not a flag"],
    [["-m", "--help"], "", "--help"],
    [["-m", "--"], "", "--"],
    [["-F", "-"], "From stdin\n", "From stdin"],
  ]) {
    yield* box.write("-f", message)
    expect((yield* vcsWith(box, { stdin }, "commit", ...args, "--", "-f")).code).toBe(0)
    expect((yield* box.git("log", "-1", "--format=%B")).trimEnd()).toBe(message)
  }
})

live("reads a flag and a -- wherever they stand in a long line", function* () {
  const syntax = { name: "vcs", flags: [{ name: "m", type: "text" }], positionals: [] }
  const paths = (count) => Array.from({ length: count }, (_, index) => `${index}`)
  for (const before of [997, 998, 999, 1000, 1999]) {
    const after = [...paths(1500), "-m", "--"]
    expect(yield* readLine(syntax, [...paths(before), "-m", "text", "--", ...after])).toEqual({
      given: new Map([["m", ["text"]]]),
      words: paths(before),
      literals: after,
    })
  }
})
