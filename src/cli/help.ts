// The help pages. @effect/cli describes the flags and the usage, and this lays its documents out one flag to a line.
import * as Args from "@effect/cli/Args"
import type { HelpDoc } from "@effect/cli/HelpDoc"
import type { Span } from "@effect/cli/HelpDoc/Span"
import * as Options from "@effect/cli/Options"
import * as Usage from "@effect/cli/Usage"
import * as Arr from "effect/Array"
import { type Alias, NUMBER_FLAG } from "../operations/aliases.js"
import { operations } from "../operations/catalogue.js"
import { indent, joined, table } from "../render/text.js"
import { globalFlags, versionFlag } from "./flags.js"
import { argsOf, config, optionsOf } from "./parse.js"
import { meaningOf, placeholderOf, routesOf, valueName } from "./routes.js"
import { dashed, type Flag, type Subcommand } from "./Subcommand.js"

type Row = ReadonlyArray<string>

// The library's own renderer writes colour codes even to a pipe.
const plainText = (span: Span): string => {
  if (span._tag === "Sequence") return plainText(span.left) + plainText(span.right)
  return typeof span.value === "string" ? span.value : plainText(span.value)
}

// What the library says of every flag's type, which the first column shows already.
const BOILERPLATE =
  /^(A true or false|A user-defined|An integer|A floating|One of the following|This (setting|option) )/

const cellsOf = (doc: HelpDoc): Row => {
  switch (doc._tag) {
    case "Sequence":
      return [...cellsOf(doc.left), ...cellsOf(doc.right)]
    case "DescriptionList":
      return doc.definitions.flatMap(([term, body]) => [plainText(term).replace(/[()]/g, ""), ...cellsOf(body)])
    case "Paragraph":
      return [plainText(doc.value)].filter((text) => !BOILERPLATE.test(text))
    default:
      return []
  }
}

const asNumber = (text: string): string => text.replace(`-${NUMBER_FLAG} `, "-")

/** Descriptions name other operations as tools; at a terminal they are commands. */
const withCommandNames = (text: string): string =>
  text.replace(/\w+_\w+/g, (tool) => {
    const operation = operations.find(({ name }) => name === tool)
    return operation === undefined ? tool : `\`vcs ${operation.command[0]}\``
  })

// One long list of choices would otherwise push every description to the right.
const WIDEST_COLUMN = 26

const flagTable = (flags: ReadonlyArray<Flag>): string => {
  const rows = flags.map((flag) => cellsOf(Options.getHelp(optionsOf({ ...flag, required: false }))))
  const width = Math.max(...rows.map(([name = ""]) => name.length).filter((length) => length <= WIDEST_COLUMN), 0)
  return rows.map(([name = "", text = ""]) => `${name.padEnd(width)}  ${withCommandNames(text)}`.trimEnd()).join("\n")
}

const section = (title: string, body: string): string => body && `${title}:\n${indent(body)}`

/** A command's words, the flags that it requires, and its arguments by position. */
export const usage = ({ words, positionals = [], flags }: Subcommand): string => {
  const required = flags().filter(({ name, required }) => required && !positionals.includes(name))
  const slots = positionals.flatMap((name) => flags().filter((flag) => flag.name === name))
  const spans = [
    ...required.map((flag) => Options.getUsage(optionsOf({ ...flag, joinedBy: undefined }))),
    // The choices would read as further arguments.
    ...slots.map((flag) => Args.getUsage(argsOf({ ...flag, choices: undefined }))),
  ].flatMap(Usage.enumerate({ ...config, showAllNames: false }))
  return joined(" ", "vcs", words, ...spans.map(plainText))
}

const summaryRow = ({ words, description }: Subcommand): Row => [
  words,
  withCommandNames(description).split(/\.(?: |$)/)[0] ?? "",
]

/** An alias as a whole command line. */
export const spellingOf = (command: Subcommand, alias: Alias): string => {
  const { words = command.words, flag = [], takes, revisions = [], separator = " ", positionals = [], phrase } = alias
  return joined(
    " ",
    `vcs ${words}`,
    asNumber(joined(" ", flag.map(dashed).join("|"), takes && placeholderOf(takes))),
    revisions.map(placeholderOf).join(separator),
    ...positionals.map((name) => `[${placeholderOf(name)}]`),
    phrase && valueName(command, phrase),
  )
}

const inFull = (command: Subcommand, alias: Alias): string =>
  joined(
    " ",
    "vcs",
    command.words,
    meaningOf(alias),
    alias.phrase && `${dashed(alias.phrase)} ${valueName(command, alias.phrase)}`,
  )

const isFlagAlone = ({ words, flag }: Alias): boolean => words === undefined && flag !== undefined

const otherSpelling = (alias: Alias): string =>
  `${asNumber(joined(" ", alias.flag?.map(dashed).join(", "), alias.takes && placeholderOf(alias.takes)))} = ${meaningOf(alias) || "the default"}`

const shortName = ({ name, aliases = [] }: Flag): string => dashed(aliases[0] ?? name)

// The aliases of the command with these words, and those that start with them and lead elsewhere.
const aliasSection = (commands: ReadonlyArray<Subcommand>, words: string): string => {
  const rows = commands.flatMap((command) =>
    (command.aliases ?? [])
      .filter((alias) => !isFlagAlone(alias) && (command.words === words || `${alias.words} `.startsWith(`${words} `)))
      .map((alias) => [spellingOf(command, alias), inFull(command, alias)]),
  )
  return section("Aliases", table(rows))
}

const membersOf = (commands: ReadonlyArray<Subcommand>, group: string): ReadonlyArray<Subcommand> =>
  commands.filter(({ words }) => words.startsWith(`${group} `))

/** The help of one command, which is called `name`. */
export const commandHelp = (commands: ReadonlyArray<Subcommand>, command: Subcommand, name: string): string => {
  const { words } = command
  const flags = command.flags()
  const hasGlobals = globalFlags.every(({ name }) => flags.some((flag) => flag.name === name))
  const shared = hasGlobals ? globalFlags : []
  const own = flags.filter((flag) => !shared.some(({ name }) => name === flag.name))
  return joined(
    "\n\n",
    withCommandNames(command.description),
    section("Usage", `${usage(command).replace(`vcs ${words}`, name)} [flags]`),
    section("Example", joined(" ", name, command.example)),
    section("Commands", table(membersOf(commands, words).map(summaryRow))),
    aliasSection(commands, words),
    section("Flags", flagTable(own)),
    section("Other spellings", (command.aliases ?? []).filter(isFlagAlone).map(otherSpelling).join("\n")),
    hasGlobals && `Every command also takes ${shared.map(shortName).join(" ")}; see \`vcs --help\`.`,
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
        alias !== undefined &&
        (alias.flag ?? alias.positionals) === undefined &&
        !words.includes(" ") &&
        !commands.some((each) => `${each.words} `.startsWith(`${words} `)),
    )
    .map(({ words, command, alias }) => [words, joined(" ", command.words, alias?.phrase && dashed(alias.phrase))])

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
    section("Flags", flagTable([...globalFlags, versionFlag])),
    "Run `vcs COMMAND --help` for a command's own flags, its aliases and an example.",
  )
}
