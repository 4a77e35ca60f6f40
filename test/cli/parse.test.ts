import * as Args from "@effect/cli/Args"
import * as CommandDescriptor from "@effect/cli/CommandDescriptor"
import * as Options from "@effect/cli/Options"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { commands } from "../../src/cli/commands/index.js"
import { config } from "../../src/cli/parse.js"
import { dashed } from "../../src/cli/Subcommand.js"
import { live } from "../support/layouts.js"
import { split, valuesOf } from "./support.js"

// Each of these means something to @effect/cli's parser.
const awkward = ["--", "", " padded ", "1", "no", "--help", "--wizard", "--json", "-abc", "--a=b\nc", "-1", "--paths"]

live("every flag of every command gets its typed value, and text stays as it was", function* () {
  let turn = 0
  const sample = ({ type, choices, isList }) => {
    if (isList) return choices ?? awkward
    return choices?.at(-1) ?? { boolean: true, integer: 7, float: 0.5 }[type] ?? awkward[turn++ % awkward.length]
  }
  for (const command of commands) {
    const flags = command.flags().filter(({ name, isOrdered }) => name !== "help" && name !== "version" && !isOrdered)
    for (const every of [1, 3]) {
      const some = flags.filter(({ required }, index) => required || index % every === 0)
      const values = Object.fromEntries(some.map((flag) => [flag.name, sample(flag)]))
      const args = Object.entries(values).flatMap(([name, value]) =>
        value === true ? dashed(name) : [value].flat().flatMap((item) => [dashed(name), String(item)]),
      )
      expect(yield* valuesOf(command.words, args), command.words).toEqual(values)
    }
  }
})

live("words go to the positionals that no flag has filled", function* () {
  for (const [words, line, values] of [
    ["pr merge", "--number 7 SQUASH", { number: "7", strategy: "squash" }],
    ["pr review", "7 request-changes", { number: "7", kind: "request_changes" }],
    ["push", "--branch b origin", { branch: "b", remote: "origin" }],
    ["pr list", "--state '' --limit ''", {}],
    ["pr add-labels", "7 --label a b", { number: "7", labels: ["a", "b"] }],
    ["pr comment", "7 -F notes", { number: "7", body_file: "notes" }],
    [
      "stack merge",
      "merge --up-to #7 --accept failing-check,pendingCheck",
      { strategy: "merge", up_to: 7, accept: ["failingCheck", "pendingCheck"] },
    ],
  ]) {
    expect(yield* valuesOf(words, split(line)), line).toEqual(values)
  }
  expect(yield* valuesOf("status", ["--json", "--", ...awkward])).toEqual({ json: true, paths: awkward })
})

live("an error names the flag or the positional that is wrong", function* () {
  for (const [words, line, problem] of [
    ["log", "--author a -n many --json", "--limit must be a whole number"],
    ["status", "--timeout soon", "--timeout must be a number"],
    ["status", "--timeout ''", "--timeout must be a number"],
    ["mcp", "--hooks ''", "--hooks must be one of run, skip"],
    ["pr list", "--state done", "--state must be one of open, closed, merged, all"],
    ["pr merge", "7 '' squash", "STRATEGY is required, as one of merge, squash, rebase"],
    ["pr merge", "7 gently", "STRATEGY must be one of merge, squash, rebase"],
    ["pr add-labels", "7", "LABEL is required"],
    ["split", "HEAD", "--message is required"],
  ]) {
    expect((yield* Effect.flip(valuesOf(words, split(line)))).message).toBe(`${problem}; see \`vcs ${words} --help\`.`)
  }
})

live("a list of 100,000 paths arrives whole", function* () {
  const paths = Array.from({ length: 100_000 }, (_, index) => `src/${index}`)
  expect((yield* valuesOf("status", paths)).paths.join()).toBe(paths.join())
  const flagged = paths.flatMap((path) => ["--path", path])
  expect((yield* valuesOf("status", flagged)).paths.join()).toBe(paths.join())
})

// When one of these fails, the library has been mended, and src/cli/argv.ts can do less.
describe("left alone, @effect/cli", () => {
  const options = Options.all({
    json: Options.boolean("json"),
    message: Options.withDefault(Options.text("message"), null),
    label: Options.repeated(Options.text("label")),
  })
  const command = CommandDescriptor.make("x", options, Args.repeated(Args.text()))
  for (const [fault, args, value] of [
    ["takes an unknown flag for a positional", ["--typo"], { args: ["--typo"] }],
    ["takes a repeated flag for one", ["--json", "--json"], { args: ["--json"] }],
    ["takes a flag without its value for one", ["--message"], { args: ["--message"] }],
    ["lets a switch swallow a word", ["--json", "no"], { options: { json: false }, args: [] }],
    ["misses a value with a newline", ["--message=a\nb"], { options: { message: null } }],
    ["ends the flags at a value of --", ["--message", "--"], { options: { message: null } }],
    ["trims the items of a list", ["--label", " a "], { options: { label: ["a"] } }],
  ]) {
    live(fault, function* () {
      expect(yield* CommandDescriptor.parse(command, ["x", ...args], config)).toMatchObject({ value })
    })
  }
  live("finds --help after --", function* () {
    expect((yield* CommandDescriptor.parse(command, ["x", "a", "--", "--help"], config))._tag).toBe("BuiltIn")
  })
})
