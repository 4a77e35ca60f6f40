// The one step before @effect/cli. It reads git's forms (`-am text`, `-uall`, `-3`), and respells the line around the
// library's faults, which test/cli/parse.test.ts shows:
// - A flag that is unknown, repeated or without its value becomes a positional. So those are refused here.
// - A switch swallows a following `1` or `no`, and `--help` counts even after `--`. So the flags go first.
// - `--message=` with a newline is not recognised. So a value is a word of its own.
// - A value of `--` ends the flags, and a list trims its items and takes some for flags. So such values are quoted.
import { type ParseArgsConfig, parseArgs } from "node:util"
import * as Effect from "effect/Effect"
import { NUMBER_FLAG } from "../operations/aliases.js"
import { findChoice } from "../operations/decode.js"
import { invalid, type OperationError } from "../operations/OperationError.js"
import { globalFlags } from "./flags.js"
import { dashed, type Flag, isRepeatable, kebab } from "./Subcommand.js"

/** What a command line may hold. */
export interface Syntax {
  /** How the command is called, such as `vcs pr merge`. */
  readonly name: string
  /** Of two flags with one name, the later counts. */
  readonly flags: ReadonlyArray<Flag>
  readonly positionals: ReadonlyArray<string>
}

/** A command line, as its flags and the words between them. All of it is still text. */
export interface Line {
  /** What followed each flag, by its name. A switch has nothing. */
  readonly given: ReadonlyMap<string, ReadonlyArray<string>>
  readonly words: ReadonlyArray<string>
  /** The words after `--`. */
  readonly literals: ReadonlyArray<string>
}

/** An error that points to a command's help. */
export const usageError = (name: string, problem: string): OperationError =>
  invalid(`${problem}; see \`${name} --help\`.`)

/** Flags by each of their spellings, without the leading dashes. */
export const bySpelling = (flags: ReadonlyArray<Flag>): ReadonlyMap<string, Flag> =>
  new Map(flags.flatMap((flag) => [flag.name, ...(flag.aliases ?? [])].map((name) => [kebab(name), flag])))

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
  const named = bySpelling(flags)
  const options = Object.fromEntries(
    [...named].map(([name, { type }]) => [name, { type: type === "boolean" ? "boolean" : "string" } as const]),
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
    const named = bySpelling(flags)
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
        given.set(`${token.name}=${value}`, [])
        continue
      }
      const flag = named.get(kebab(token.name))
      if (flag === undefined && positionals.some((each) => findChoice(named.get(kebab(each))?.choices, token.name))) {
        return usageError(name, `Give ${token.name} without the dashes`)
      }
      if (flag === undefined || (flag !== named.get(token.name) && value === undefined)) {
        // Naming them spares a look at the help.
        const own = flags.map((each) => each.name).filter((each) => !globalFlags.some((it) => it.name === each))
        const others = flag ? dashed(flag.name) : [...new Set(own.filter((it) => it.length > 1))].map(dashed).join(" ")
        return usageError(name, `There is no flag ${rawName}${others && `, but there is ${others}`}`)
      }
      if (flag.isOrdered) {
        words.push(value === undefined ? rawName : `${rawName}=${value}`)
        continue
      }
      const isSwitch = flag.type === "boolean"
      if (isSwitch && value !== undefined) return usageError(name, `${rawName} takes no value`)
      if (!isSwitch && value === undefined) return usageError(name, `${rawName} needs a value`)
      const earlier = given.get(flag.name)
      if (value === undefined || earlier === undefined) given.set(flag.name, value === undefined ? [] : [value])
      else if (isRepeatable(flag)) earlier.push(value)
      else return usageError(name, `${dashed(flag.name)} was given twice`)
    }
    return Effect.succeed({ given, words, literals: literals ?? [] })
  })

// No real argument can hold a NUL, so it is safe as a quotation mark.
const quote = (text: string): string => (/^(?:$|[\s\0]|-(?!\d))|\s$/.test(text) ? `\0${text}\0` : text)

export const unquote = (value: unknown): unknown =>
  typeof value === "string" && value.startsWith("\0") ? value.slice(1, -1) : value

/** A value as @effect/cli must get it. As for a tool, `#7` is a number, and `Open,closed` two choices. */
export const respell = (flag: Flag | undefined, typed: string): ReadonlyArray<string> => {
  if (flag === undefined || (flag.type === "text" && flag.choices === undefined)) return [quote(typed)]
  return (flag.isList ? typed.split(",") : [typed])
    .filter((item) => !flag.mayBeEmpty || (flag.choices ? item.trim() : item) !== "")
    .map((item) => findChoice(flag.choices, item) ?? quote(flag.choices ? item : item.trim().replace(/^[#!]/, "")))
}

/** A flag with its values, by its full name. */
export const flagArgv = (flag: Flag, typed: ReadonlyArray<string> | undefined): ReadonlyArray<string> => {
  if (typed === undefined) return []
  const name = dashed(flag.name)
  return flag.type === "boolean" ? [name] : typed.flatMap((text) => respell(flag, text)).flatMap((item) => [name, item])
}
