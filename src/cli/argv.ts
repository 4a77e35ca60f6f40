// Normalises a command line for @effect/cli, whose parser lets a switch swallow a following `1` or `no`, takes an
// unknown flag for a path, and misreads `--message=` with a newline.
import { type ParseArgsConfig, parseArgs } from "node:util"
import * as Effect from "effect/Effect"
import { invalid, type OperationError } from "../operations/OperationError.js"
import type { Flag, FlagValues } from "./Subcommand.js"

/** What a command line may hold. */
export interface Syntax {
  /** How the command is called, such as `vcs pr merge`. */
  readonly name: string
  /** Of two flags with one name, the later counts. */
  readonly flags: ReadonlyArray<Flag>
  readonly positionals: ReadonlyArray<string>
}

/** A command line, as its flags and the words between them. */
export interface Line {
  readonly given: FlagValues
  readonly words: ReadonlyArray<string>
  /** The words after `--`. */
  readonly literals: ReadonlyArray<string>
}

/** The name of the flag that is typed as a number, such as `-3`. */
export const NUMBER_FLAG = "N"

/** A flag as it is typed: `-m` or `--message`. */
export const dashed = (name: string): string => (name.length === 1 ? `-${name}` : `--${name}`)

/** An error that points to a command's help. */
export const usageError = (name: string, problem: string): OperationError =>
  invalid(`${problem}; see \`${name} --help\`.`)

/** Flags by each of their names. */
export const byName = (flags: ReadonlyArray<Flag>): ReadonlyMap<string, Flag> =>
  new Map(flags.flatMap((flag) => [flag.name, ...(flag.aliases ?? [])].map((name) => [name, flag])))

type Token = NonNullable<ReturnType<typeof parseArgs>["tokens"]>[number]

const BATCH = 1000

// parseArgs takes quadratic time, which shows on a long list of paths.
const parseInBatches = (args: ReadonlyArray<string>, options: ParseArgsConfig["options"]): ReadonlyArray<Token> => {
  const tokens: Array<Token> = []
  let start = 0
  let terminated = false
  while (start < args.length && !terminated) {
    let end = start + BATCH
    // A flag stays with its value.
    while (args[end - 1]?.startsWith("-")) end++
    for (const token of parseArgs({ args: args.slice(start, end), options, strict: false, tokens: true }).tokens) {
      tokens.push({ ...token, index: start + token.index })
      terminated ||= token.kind === "option-terminator"
    }
    start = end
  }
  return tokens.concat(args.slice(start).map((value, index) => ({ kind: "positional", index: start + index, value })))
}

/** Node's tokens of a command line. An unknown flag is a switch, and a flag's value may start with a dash. */
export const tokenize = (flags: ReadonlyArray<Flag>, args: ReadonlyArray<string>): ReadonlyArray<Token> => {
  const named = byName(flags)
  const options = Object.fromEntries(
    [...named].map(([name, { value }]) => [name, { type: value === undefined ? "boolean" : "string" } as const]),
  )
  const tokens = parseInBatches(args, options)
  // Node reads `-30` as `-3 -0`.
  return tokens.flatMap((token, position) => {
    const number = token.kind === "option" && named.has(NUMBER_FLAG) && /^-(\d+)$/.exec(args[token.index] ?? "")?.[1]
    if (!number) return [token]
    return tokens[position - 1]?.index === token.index
      ? []
      : [{ ...token, name: NUMBER_FLAG, value: number, inlineValue: true }]
  })
}

/** Reads the flags of a command line, and refuses those that the command does not have. */
export const readLine = (
  { name, flags, positionals }: Syntax,
  args: ReadonlyArray<string>,
): Effect.Effect<Line, OperationError> =>
  Effect.suspend(() => {
    const named = byName(flags)
    const given = new Map<string, Array<string>>()
    const words: Array<string> = []
    let literals: Array<string> | undefined

    for (const token of tokenize(flags, args)) {
      if (token.kind === "option-terminator") literals = []
      if (token.kind === "positional") (literals ?? words).push(token.value)
      if (token.kind !== "option") continue
      const { rawName, value } = token
      // git lets some switches take a value, and an alias spells out each: `--rebase=merges`.
      if (named.has(`${token.name}=${value}`)) {
        given.set(`${token.name}=${value}`, ["true"])
        continue
      }
      const flag = named.get(token.name.replaceAll("_", "-"))
      const choice = token.name.replaceAll("-", "_")
      if (flag === undefined && positionals.some((each) => named.get(each)?.choices?.includes(choice))) {
        return usageError(name, `Give ${token.name} without the dashes`)
      }
      if (flag === undefined || (flag !== named.get(token.name) && value === undefined)) {
        return usageError(name, `There is no flag ${rawName}${flag ? `, but there is --${flag.name}` : ""}`)
      }
      if (flag.value === undefined && value !== undefined) return usageError(name, `${rawName} takes no value`)
      if (flag.value !== undefined && value === undefined) return usageError(name, `${rawName} needs a value`)
      const earlier = given.get(flag.name)
      if (earlier === undefined) given.set(flag.name, [value ?? "true"])
      else if (flag.repeats || flag.joins) earlier.push(value ?? "true")
      else if (flag.value !== undefined) return usageError(name, `${dashed(flag.name)} was given twice`)
    }
    return Effect.succeed({ given, words, literals: literals ?? [] })
  })

/** Gives each word to the flag at its position, and checks that nothing required is missing. */
export const bindWords = (
  { name, flags, positionals }: Syntax,
  line: Line,
): Effect.Effect<FlagValues, OperationError> => {
  const given = new Map(line.given)
  let words = [...line.words, ...line.literals]
  for (const flag of positionals.flatMap((each) => flags.filter((flag) => flag.name === each))) {
    if (words.length === 0 || (given.has(flag.name) && !flag.repeats)) continue
    if (flag.isRevision && words.length <= line.literals.length) {
      return invalid(`A word after -- is a path, but \`${name}\` takes a revision; \`vcs restore\` takes paths.`)
    }
    const count = flag.repeats ? words.length : 1
    given.set(flag.name, [...(given.get(flag.name) ?? []), ...words.slice(0, count)])
    words = words.slice(count)
  }
  if (words.length > 0) return usageError(name, `The argument ${JSON.stringify(words[0])} is one too many`)

  const missing = flags.find((flag) => flag.required && !given.has(flag.name) && !given.has(`${flag.name}-file`))
  if (missing === undefined) return Effect.succeed(given)
  const called = positionals.includes(missing.name) ? missing.value : `--${missing.name}`
  return usageError(name, `${called} is required${missing.choices ? `, as one of ${missing.choices.join(", ")}` : ""}`)
}

/**
 * The one spelling that @effect/cli cannot misread: each flag once, by its full name, with its values as a JSON list.
 * Its own lists trim their items and take quadratic time.
 */
export const toArgv = (flags: ReadonlyArray<Flag>, given: FlagValues): ReadonlyArray<string> =>
  flags.filter(({ name }) => given.has(name)).flatMap(({ name }) => [dashed(name), JSON.stringify(given.get(name))])
