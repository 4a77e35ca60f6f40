// What can stand at the end of a command line that is being typed.
import * as Effect from "effect/Effect"
import { NUMBER_FLAG } from "../operations/aliases.js"
import { makeSession } from "../operations/session.js"
import * as Feedback from "../process/Feedback.js"
import { bySpelling, tokenize } from "./argv.js"
import { commandSettings } from "./flags.js"
import { aliasesOn, aliasFlags, findRoutes, leadingFlags, type Route, routesOf, syntaxOf, takeWord } from "./routes.js"
import { dashed, type Flag, kebab, type Services, type Subcommand } from "./Subcommand.js"

/** The words to offer, and whether the shell should add the names of files. */
export interface Completion {
  readonly words: ReadonlyArray<string>
  readonly files: boolean
}

/** The same, before the repository is asked for its names. */
interface Expected extends Partial<Completion> {
  readonly names?: "branches" | "remotes" | undefined
}

// The values that are branches or revisions, by what the help calls them.
const REVISION =
  /^(REV|REF|REFERENCE|FROM|TO|SOURCE|TARGET|ONTO|INTO|BASE|BEFORE|AFTER|CONTAINS|MERGED|A|B|OLD-NAME|.*BRANCH)$/

const valuesOf = ({ placeholder = "", choices }: Flag, words = ""): Expected => {
  if (choices !== undefined) return { words: choices }
  if (REVISION.test(placeholder) || (placeholder === "NAME" && /^branch (?!create)/.test(words)))
    return { names: "branches" }
  if (placeholder === "WHEN" || placeholder === "OPERATION") return {}
  return placeholder === "REMOTE" ? { names: "remotes" } : { files: true }
}

const spellings = (flags: ReadonlyArray<Flag>): ReadonlyArray<string> =>
  [...bySpelling(flags).keys()].filter((name) => name !== NUMBER_FLAG).map(dashed)

const nextArgument = (route: Route, tokens: ReturnType<typeof tokenize>): Expected => {
  const { flags, positionals } = syntaxOf(route)
  const named = bySpelling(flags)
  const given = tokens.flatMap((token) => (token.kind === "option" ? [named.get(token.name)] : []))
  const open = positionals
    .flatMap((name) => named.get(kebab(name)) ?? [])
    .filter((flag) => flag.isList || !given.includes(flag))
  const position = tokens.filter(({ kind }) => kind === "positional").length
  const revisions = aliasesOn(route).some(
    ({ revisions = [], separator }) => (separator ? 1 : revisions.length) > position,
  )
  const flag = open[position] ?? open.find(({ isList }) => isList)
  const takesRevision = revisions && !tokens.some(({ kind }) => kind === "option-terminator")
  return { ...(flag && valuesOf(flag, route.command.words)), ...(takesRevision && { names: "branches" }) }
}

const expectedAfter = (
  commands: ReadonlyArray<Subcommand>,
  typed: ReadonlyArray<string>,
  current: string,
): Expected => {
  const all = routesOf(commands)
  const { word: first, rest } = takeWord(typed)
  if (first === "help") return expectedAfter(commands, rest, current)
  const { routes, args } = first === undefined ? { routes: [], args: typed } : findRoutes(all, first, rest)
  const [route] = routes
  const flags = route === undefined ? leadingFlags : syntaxOf(route).flags
  const tokens = tokenize(flags, args)

  const last = tokens.at(-1)
  const pending = last?.kind === "option" && last.value === undefined ? bySpelling(flags).get(last.name) : undefined
  if (pending !== undefined && pending.type !== "boolean") return valuesOf(pending, route?.command.words)

  const words = route?.words ?? first
  if (current.startsWith("-") && !args.includes("--")) {
    const others = all.flatMap((each) =>
      each.words === words && each.alias ? aliasFlags(each.command, each.alias) : [],
    )
    return { words: spellings([...flags, ...others]) }
  }
  const prefix = words === undefined ? "" : `${words} `
  const below = tokens.some(({ kind }) => kind !== "option") || route?.alias?.flag ? [] : all
  const nextWords = below.flatMap((each) =>
    each.words.startsWith(prefix) ? each.words.slice(prefix.length).split(" ", 1) : [],
  )
  // A group's name alone, such as `vcs tag`, takes no argument.
  const argument = route === undefined || (route.alias && nextWords.length > 0) ? {} : nextArgument(route, tokens)
  return { ...argument, words: [...nextWords, ...(argument.words ?? [])] }
}

// A name that a shell would need quoted is left out: whoever pushed the branch chose it.
const PLAIN = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_./@+-]*$/u

// A press of Tab must start none of the repository's programs, and print none of its errors.
const namesIn = (typed: ReadonlyArray<string>, kind: "branches" | "remotes") =>
  Effect.gen(function* () {
    const [directory] = tokenize(leadingFlags, typed).flatMap((token) =>
      token.kind === "option" && ["C", "directory"].includes(token.name) ? (token.value ?? []) : [],
    )
    const session = yield* makeSession(yield* commandSettings({ directory, hardened: true }))
    const repo = yield* session.repo
    const named: ReadonlyArray<{ readonly name: string }> = yield* kind === "remotes"
      ? repo.remotes
      : repo.listBranches({ sort: "name" })
    return named.map(({ name }) => name).filter((name) => PLAIN.test(name))
  }).pipe(
    Feedback.onNotice(() => Effect.void),
    Effect.orElseSucceed(() => []),
  )

/** Completes the last of the words that follow `vcs`. */
export const complete = (
  commands: ReadonlyArray<Subcommand>,
  line: ReadonlyArray<string>,
): Effect.Effect<Completion, never, Services> =>
  Effect.gen(function* () {
    // In `--from=ma` and `main..to`, only the end is completed.
    const [, flag, range = "", current = ""] = /^(?:(--[\w-]+)=)?(.*\.\.(?!\/))?(.*)$/s.exec(line.at(-1) ?? "") ?? []
    const typed = [...line.slice(0, -1), ...(flag === undefined ? [] : [flag])]
    const { words = [], names, files = false } = expectedAfter(commands, typed, current)
    const candidates = new Set([...words, ...(names === undefined ? [] : yield* namesIn(typed, names))])
    const start = `${flag === undefined ? "" : `${flag}=`}${range}`
    return { words: [...candidates].filter((word) => word.startsWith(current)).map((word) => start + word), files }
  })
