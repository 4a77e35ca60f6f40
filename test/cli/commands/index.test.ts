// What must hold of every command and alias in the catalogue.
import { Effect } from "effect"
import { expect, it } from "vitest"
import { readLine } from "../../../src/cli/argv.js"
import { commands } from "../../../src/cli/commands/index.js"
import { sharedWords } from "../../../src/cli/dispatch.js"
import { parseLine } from "../../../src/cli/parse.js"
import { routesOf, syntaxOf } from "../../../src/cli/routes.js"
import { kebab } from "../../../src/cli/Subcommand.js"
import { catalogue, operations } from "../../../src/operations/catalogue.js"
import { repoOperations } from "../../../src/operations/repo/index.js"
import { split } from "../support.js"

it.each(commands)("`vcs $words` has a valid example, and no two flags of one name", (command) => {
  const syntax = syntaxOf({ command })
  const line = readLine(syntax, split(command.example?.split(/(?:^| )[<>] /)[0] ?? ""))
  Effect.runSync(Effect.flatMap(line, (read) => parseLine(syntax, read)))

  const names = syntax.flags.flatMap(({ name, aliases = [] }) => [name, ...aliases].map(kebab))
  expect(names).toEqual([...new Set(names)])
})

it("no alias hides a flag of the command whose words it has", () => {
  for (const { words, alias, command } of routesOf(commands).filter(({ alias }) => alias?.flag)) {
    const owner = commands.find((each) => each.words === words && each !== command)
    const taken = owner
      ? syntaxOf({ command: owner }).flags.flatMap(({ name, aliases = [] }) => [name, ...aliases].map(kebab))
      : []
    expect(
      alias.flag.filter((name) => taken.includes(name)),
      words,
    ).toEqual([])
  }
})

it("a first word that is not only the repository's is known to be shared, or its other commands would be missed", () => {
  const isLocal = ({ command }) => repoOperations.some((operation) => operation.command[0] === command.words)
  const firstWords = (routes) => routes.map(({ words }) => words.split(" ")[0])
  const others = firstWords(routesOf(commands).filter((route) => !isLocal(route)))
  const shared = firstWords(routesOf(commands).filter(isLocal)).filter((word) => others.includes(word))
  expect(sharedWords).toEqual(expect.arrayContaining(shared))
})

it("every operation is a command, and a tool unless it is marked as a command only", () => {
  expect(commands.map(({ words }) => words)).toEqual(
    expect.arrayContaining(operations.map(({ command }) => command[0])),
  )
  expect(operations.filter((each) => !catalogue.includes(each))).toEqual(operations.filter((each) => each.commandOnly))
})
