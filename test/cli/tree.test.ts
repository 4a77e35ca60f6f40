import { expect } from "@effect/vitest"
import { Effect } from "effect"
import { bindWords, readLine, toArgv } from "../../src/cli/argv.js"
import { commands } from "../../src/cli/commands/index.js"
import { syntaxOf } from "../../src/cli/routes.js"
import { runTree } from "../../src/cli/tree.js"
import { live } from "../support/layouts.js"

// Each of these means something to @effect/cli's parser.
const awkward = ["--", "", " padded ", "1", "no", "--help", "--wizard", "--json", "-abc", "--a=b\nc", "vcs", '"\\']

const received = (command, given) =>
  Effect.gen(function* () {
    let seen = null
    const run = (values) => {
      seen = values
      return Effect.succeed(9)
    }
    expect(yield* runTree(`vcs ${command.words}`, { ...command, run }, toArgv(command.flags(), given))).toBe(9)
    return seen
  })

live("every flag of every command reaches its handler as it was given", function* () {
  let turn = 0
  const valuesOf = ({ value, repeats }) =>
    value === undefined ? ["true"] : repeats ? awkward : [awkward[turn++ % awkward.length]]
  for (const command of commands) {
    const flags = command.flags().filter(({ name }) => name !== "help" && name !== "version")
    for (const some of [flags, flags.filter((_, index) => index % 3 === 1), []]) {
      const given = new Map(some.map((flag) => [flag.name, valuesOf(flag)]))
      expect(yield* received(command, given), command.words).toEqual(given)
    }
  }
})

live("a list of 100,000 paths arrives whole", function* () {
  const status = commands.find(({ words }) => words === "status")
  const paths = Array.from({ length: 100_000 }, (_, index) => `src/${index}`)
  const syntax = syntaxOf({ command: status })
  const given = yield* bindWords(syntax, yield* readLine(syntax, paths))
  expect((yield* received(status, given)).get("paths").join()).toBe(paths.join())
})
