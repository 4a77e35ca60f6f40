// Finds the command that the first words of a line name.
import { levensteinDistance } from "@effect/cli/AutoCorrect"
import { defaultConfig } from "@effect/cli/CliConfig"
import * as Effect from "effect/Effect"
import { type Alias, Lookup } from "../operations/aliases.js"
import { joined } from "../render/text.js"
import { type Syntax, tokenize } from "./argv.js"
import { globalFlags, versionFlag } from "./flags.js"
import { dashed, type Flag, isRepeatable, kebab, type Subcommand } from "./Subcommand.js"

/** A way to call a command: by its own words, or by those of an alias. */
export interface Route {
  readonly words: string
  readonly command: Subcommand
  readonly alias?: Alias
}

/** Every way to call the commands. Their own words come first, so that no alias changes what a line means. */
export const routesOf = (commands: ReadonlyArray<Subcommand>): ReadonlyArray<Route> => [
  ...commands.map((command) => ({ words: command.words, command })),
  ...commands.flatMap((command) =>
    (command.aliases ?? []).flatMap((alias) =>
      alias.words === undefined ? [] : [{ words: alias.words, command, alias }],
    ),
  ),
]

/** The aliases that hold on a route. */
export const aliasesOn = ({ command, alias }: Route): ReadonlyArray<Alias> => [
  ...(command.aliases ?? []).filter(({ words }) => words === undefined),
  ...(alias === undefined ? [] : [alias]),
]

export const placeholderOf = (name: string): string => kebab(name).toUpperCase()

/** What the help calls the value of one of a command's arguments. */
export const valueName = (command: Subcommand, name: string): string =>
  command.flags().find((flag) => flag.name === name)?.placeholder ?? placeholderOf(name)

const impliedFlag = ([name, value]: readonly [string, unknown]): string => {
  if (typeof value === "boolean") return joined(" ", !value && "turning off", dashed(name))
  return `${dashed(name)} ${value instanceof Lookup ? `(${value.description})` : String(value) || "(none)"}`
}

/** The command's own flags that an alias stands for. */
export const meaningOf = ({ takes, revisions = takes ? [takes] : [], sets = {} }: Alias): string =>
  [
    ...revisions.map((name) => `${dashed(name)} ${placeholderOf(name)}`),
    ...Object.entries(sets)
      .filter(([name]) => !revisions.includes(name))
      .map(impliedFlag),
  ].join(" ")

/** The flag that an alias adds to a command, if it has one. */
export const aliasFlags = (command: Subcommand, alias: Alias): ReadonlyArray<Flag> => {
  const { flag = [], takes } = alias
  const meaning = meaningOf(alias)
  return flag.slice(-1).map((name) => ({
    name,
    aliases: flag.slice(0, -1),
    type: takes === undefined ? "boolean" : "text",
    placeholder: takes && placeholderOf(takes),
    isList: command.flags().some((own) => own.name === takes && isRepeatable(own)),
    description: meaning === "" ? "Changes nothing: this is the default" : `Short for ${meaning}`,
  }))
}

/** What may follow a route's words. */
export const syntaxOf = (route: Route, name = `vcs ${route.command.words}`): Syntax => ({
  name,
  flags: [...route.command.flags(), ...aliasesOn(route).flatMap((alias) => aliasFlags(route.command, alias))],
  positionals: route.alias?.phrase
    ? [route.alias.phrase]
    : (route.alias?.positionals ?? route.command.positionals ?? []),
})

/** The flags that may stand before a command's words. `--repo` takes a value wherever it exists. */
export const leadingFlags: ReadonlyArray<Flag> = [
  ...globalFlags,
  versionFlag,
  { name: "repo", aliases: ["R"], type: "text", description: "" },
]

/** The first word that is neither a flag nor its value, what stands before it, and the line without it. */
export const takeWord = (args: ReadonlyArray<string>, flags = leadingFlags) => {
  const index = tokenize(flags, args).find(({ kind }) => kind === "positional")?.index ?? args.length
  return { word: args[index]?.toLowerCase(), before: args.slice(0, index), rest: args.toSpliced(index, 1) }
}

const needsFlag = ({ alias }: Route): boolean => alias?.flag !== undefined

const hasItsFlag = (route: Route, args: ReadonlyArray<string>): boolean =>
  needsFlag(route) &&
  tokenize(syntaxOf(route).flags, args).some(
    (token) => token.kind === "option" && route.alias?.flag?.includes(token.name),
  )

// `vcs tag` lists the tags, but `vcs tag lst` is a mistake and `vcs tag --help` is about the group.
const standsAlone = (route: Route, args: ReadonlyArray<string>): boolean =>
  tokenize(syntaxOf(route).flags, args).every((token) =>
    token.kind === "option" ? !["h", "help"].includes(token.name) : route.alias?.positionals !== undefined,
  )

/** git's commands that `vcs stash PATH` must not take for a path. */
const NO_PATH = /^stash (apply|branch|clear|create|save|show)$/

/** The routes that a line may take after its first word, to be tried in order, and their arguments. */
export const findRoutes = (routes: ReadonlyArray<Route>, first: string, args: ReadonlyArray<string>) => {
  const choose = (words: string, args: ReadonlyArray<string>) => {
    const named = routes.filter((route) => route.words === words)
    const isGroup = routes.some((route) => route.words.startsWith(`${words} `))
    const flagged = named.filter((route) => hasItsFlag(route, args))
    const plain = named.filter((route) => !needsFlag(route) && (!route.alias || !isGroup || standsAlone(route, args)))
    return { routes: flagged.length > 0 ? flagged : plain, args }
  }

  // In `stash -m pop`, `stash -- pop` and `branch -d list`, the last word is no command.
  const short = routes.filter(({ words }) => words === first)
  const second = takeWord(args, [...short.flatMap(({ command }) => command.flags()), ...leadingFlags])
  const isArgument = short.some((route) => second.before.includes("--") || hasItsFlag(route, second.before))
  const long = choose(`${first} ${second.word}`, second.rest)
  return (long.routes.length > 0 || NO_PATH.test(`${first} ${second.word}`)) && !isArgument ? long : choose(first, args)
}

/** The first reading of a line that succeeds. If none does, the first says why. */
export const firstThatFits = <A, E, R>([preferred, ...others]: ReadonlyArray<Effect.Effect<A, E, R>>) =>
  Effect.catchAll(preferred ?? Effect.dieMessage("No route"), (reason) =>
    Effect.firstSuccessOf([...others, Effect.fail(reason)]),
  )

/** The known word that a typed one is a slip for, if any. */
export const nearest = (typed: string, known: ReadonlyArray<string>): string | undefined =>
  known
    .map((word) => ({ word, distance: levensteinDistance(typed, word, defaultConfig) }))
    .filter(({ distance }) => distance <= (typed.length > 4 ? 2 : 1))
    .sort((a, b) => a.distance - b.distance)[0]?.word

/** What to tell someone who typed a command that does not exist. `group` is the first word, if that was right. */
export const noSuchCommand = (routes: ReadonlyArray<Route>, group: string | undefined, typed: string): string => {
  const paths = routes.map(({ words }) => words.split(" "))
  const known = [
    ...new Set(
      paths.flatMap(([first, second]) => (group === undefined ? first : first === group ? second : undefined) ?? []),
    ),
  ]
  const inFull = (word: string) => (group === undefined ? word : `${group} ${word}`)
  const near = nearest(typed, known)
  const suggestion = near && `the nearest is \`vcs ${inFull(near)}\``
  const otherwise = group === undefined ? "see `vcs --help`" : `after "${group}" use ${known.join(", ")}`
  const advice = suggestion ?? otherwise
  return `There is no command ${JSON.stringify(inFull(typed))}; ${advice}.`
}
