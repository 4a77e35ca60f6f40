// The help pages.
import * as Arr from "effect/Array"
import { operations } from "../operations/catalogue.js"
import { indent, joined, table } from "../render/text.js"
import { type Alias, aliasesOf, flagOf, meaningOf, spellingOf } from "./aliases.js"
import { byName, dashed, NUMBER_FLAG } from "./argv.js"
import { globalFlags, versionFlag } from "./flags.js"
import { routesOf } from "./routes.js"
import type { Flag, Subcommand } from "./Subcommand.js"

type Row = ReadonlyArray<string>

const flagRow = ({ name, aliases = [], value, choices, repeats, description }: Flag): Row => [
  name === NUMBER_FLAG ? `-${value}` : joined(" ", [...aliases, name].map(dashed).join(", "), value),
  joined(". ", description, choices && `One of ${choices.join(", ")}`, repeats && "Repeatable"),
]

const section = (title: string, body: string): string => body && `${title}:\n${indent(body)}`

/** A command's words, the flags that it requires, and its arguments by position. */
export const usage = ({ words, positionals, flags }: Subcommand): string => {
  const all = flags()
  const slots = positionals
    .flatMap((name) => byName(all).get(name) ?? [])
    .map(({ value, repeats, required }) => `${required ? "" : "["}${value}${repeats ? "…" : ""}${required ? "" : "]"}`)
  const needed = all.filter(({ name, required }) => required && !positionals.includes(name))
  return joined(" ", "vcs", words, ...needed.map(({ name, value }) => `--${name} ${value}`), ...slots)
}

/** Descriptions name other operations as tools; at a terminal they are commands. */
const withCommandNames = (text: string): string =>
  text.replace(/\b(repo|forge)_\w+/g, (tool) => {
    const operation = operations.find(({ name }) => name === tool)
    return operation === undefined ? tool : `\`vcs ${operation.command[0]}\``
  })

const summaryRow = ({ words, description }: Subcommand): Row => [
  words,
  withCommandNames(description).split(/\.(?: |$)/)[0] ?? "",
]

/** An alias as a whole command line, and the line that it is short for. */
export const aliasRow = (command: Subcommand, alias: Alias): Row => [
  joined(" ", "vcs", alias.words === "" && command.words, spellingOf(alias)),
  joined(" ", "vcs", command.words, meaningOf(alias)),
]

const isFlagAlone = ({ words, flagNames }: Alias): boolean => words === "" && flagNames.length > 0

// The aliases of the command with these words, and those that start with them and lead elsewhere.
const aliasSection = (commands: ReadonlyArray<Subcommand>, words: string): string =>
  section(
    "Aliases",
    table(
      commands.flatMap((command) =>
        aliasesOf(command)
          .filter(
            (alias) => !isFlagAlone(alias) && (command.words === words || `${alias.words} `.startsWith(`${words} `)),
          )
          .map((alias) => aliasRow(command, alias)),
      ),
    ),
  )

const membersOf = (commands: ReadonlyArray<Subcommand>, group: string): ReadonlyArray<Subcommand> =>
  commands.filter(({ words }) => words.startsWith(`${group} `))

/** The help of one command, which is called `name`. */
export const commandHelp = (commands: ReadonlyArray<Subcommand>, command: Subcommand, name: string): string => {
  const { words } = command
  const [shared, own] = Arr.partition(command.flags(), (flag) => !globalFlags.includes(flag))
  const short = aliasesOf(command).flatMap((alias) => (isFlagAlone(alias) && flagOf(alias)) || [])
  return joined(
    "\n\n",
    withCommandNames(command.description),
    section("Usage", `${usage(command).replace(`vcs ${words}`, name)} [flags]`),
    section("Example", joined(" ", name, command.example)),
    section("Commands", table(membersOf(commands, words).map(summaryRow))),
    aliasSection(commands, words),
    section("Flags", table([...own, ...short].map(flagRow))),
    section("Flags of every command", table(shared.map(flagRow))),
  )
}

const examples = [
  "vcs snapshot",
  "vcs diff --from main --to HEAD --json",
  'vcs commit -m "Fix the parser" src/parser.ts',
  'vcs pr create "Fix the parser"',
  "vcs pr checks --wait",
]

const groupRows = (commands: ReadonlyArray<Subcommand>): ReadonlyArray<Row> =>
  Object.entries(Arr.groupBy(commands, ({ words }) => words.split(" ")[0] ?? "")).flatMap(([group, members]) =>
    Arr.chunksOf(members, 8).map((row, index) => [
      index === 0 ? group : "",
      row.map(({ words }) => words.split(" ")[1]).join("  "),
    ]),
  )

// The aliases that are words of their own. The others are in the help of the command that they start with.
const otherNames = (commands: ReadonlyArray<Subcommand>): ReadonlyArray<Row> =>
  routesOf(commands)
    .filter(
      ({ words, alias }) =>
        alias?.key === words &&
        !words.includes(" ") &&
        !commands.some((each) => `${each.words} `.startsWith(`${words} `)),
    )
    .map(({ words, command }) => [words, command.words])

/** The list of one group's commands, or of all, in which a group's are only named. */
export const overviewHelp = (commands: ReadonlyArray<Subcommand>, group?: string): string => {
  const [single, grouped] = Arr.partition(commands, ({ words }) => words.includes(" "))
  return joined(
    "\n\n",
    ...(group === undefined
      ? [
          "One way to work with a git or jj repository and its GitHub, GitLab or Gitea forge.",
          section("Usage", "vcs COMMAND [flags]"),
          section("Examples", examples.join("\n")),
          section("Commands", table(single.map(summaryRow))),
          section("Groups of commands, which `vcs GROUP --help` describes", table(groupRows(grouped))),
          section("Aliases", table(otherNames(commands))),
        ]
      : [
          section("Usage", `vcs ${group} COMMAND [flags]`),
          section("Commands", table(membersOf(commands, group).map(summaryRow))),
          aliasSection(commands, group),
        ]),
    section("Flags", table([...globalFlags, versionFlag].map(flagRow))),
    "Run `vcs COMMAND --help` for a command's own flags, its aliases and an example.",
  )
}
