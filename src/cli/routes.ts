// Finds what the first words of a command line can mean.
import { type Alias, aliasesOf, flagOf, repeats } from "./aliases.js"
import { type Syntax, tokenize } from "./argv.js"
import { globalFlags, versionFlag } from "./flags.js"
import { hints } from "./hints.js"
import type { Flag, Subcommand } from "./Subcommand.js"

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
    aliasesOf(command).flatMap((alias) => (alias.words === "" ? [] : [{ words: alias.words, command, alias }])),
  ),
]

/** The aliases that hold on a route. */
export const aliasesOn = ({ command, alias }: Route): ReadonlyArray<Alias> => [
  ...aliasesOf(command).filter(({ words }) => words === ""),
  ...(alias === undefined ? [] : [alias]),
]

/** What may follow a route's words. */
export const syntaxOf = (route: Route, name = `vcs ${route.command.words}`): Syntax => ({
  name,
  flags: [
    ...route.command.flags(),
    ...aliasesOn(route).flatMap((alias) => {
      const flag = flagOf(alias)
      return flag === undefined ? [] : { ...flag, repeats: repeats(alias, route.command) }
    }),
  ],
  positionals: route.alias?.positionals ?? route.command.positionals,
})

/** The flags that may stand before a command's words. `--repo` takes a value wherever it exists. */
export const leadingFlags: ReadonlyArray<Flag> = [
  ...globalFlags,
  versionFlag,
  { name: "repo", aliases: ["R"], value: "REPO", description: "" },
]

/** The first word that is neither a flag nor its value, what stands before it, and the line without it. */
export const takeWord = (args: ReadonlyArray<string>, flags = leadingFlags) => {
  const index = tokenize(flags, args).find(({ kind }) => kind === "positional")?.index ?? args.length
  return { word: args[index]?.toLowerCase(), before: args.slice(0, index), rest: args.toSpliced(index, 1) }
}

const needsFlag = ({ alias }: Route): boolean => alias !== undefined && alias.flagNames.length > 0

const hasItsFlag = (route: Route, args: ReadonlyArray<string>): boolean =>
  needsFlag(route) &&
  tokenize(syntaxOf(route).flags, args).some(
    (token) => token.kind === "option" && route.alias?.flagNames.includes(token.name),
  )

// `vcs tag` lists the tags, but `vcs tag lst` is a mistake and `vcs tag --help` is about the group.
const standsAlone = (route: Route, args: ReadonlyArray<string>): boolean =>
  tokenize(syntaxOf(route).flags, args).every((token) =>
    token.kind === "option" ? !["h", "help"].includes(token.name) : route.alias?.positionals !== undefined,
  )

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
  return (long.routes.length > 0 || hints.has(`${first} ${second.word}`)) && !isArgument ? long : choose(first, args)
}
