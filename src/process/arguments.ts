// What may go on a command line: values that cannot pass for flags, and no more than the system takes.
import * as Effect from "effect/Effect"
import { ArgumentRefused } from "./ProcessError.js"
import { isWindows } from "./platform.js"

/** Passes a value for a positional slot, or refuses one that the program would take for a flag or for nothing. */
export const positional = (label: string, value: string): Effect.Effect<string, ArgumentRefused> => {
  const refuse = (problem: string) => Effect.fail(new ArgumentRefused({ label, value, problem }))
  if (value.trim() === "") return refuse("is blank")
  if (value.startsWith("-")) return refuse('starts with "-" and would be read as a flag')
  if (value.includes("\0")) return refuse("holds a NUL character")
  return Effect.succeed(value)
}

/** Passes a whole number of at least `minimum` as an argument. */
export const wholeNumber = (label: string, value: number, minimum = 0): Effect.Effect<string, ArgumentRefused> =>
  Number.isSafeInteger(value) && value >= minimum
    ? Effect.succeed(String(value))
    : new ArgumentRefused({ label, value: String(value), problem: `is not a whole number of at least ${minimum}` })

// Linux limits each argument, and Windows the whole line.
const MAX_ARGUMENT_BYTES = 128 * 1024 - 1
const MAX_WINDOWS_LINE = 32_766
// What one list or text may take, which leaves some for the rest of the command.
const LIST_BUDGET = isWindows ? 24_000 : 100_000
// For the quotes around a word, and the prefix that makes a path a pathspec or a fileset.
const PER_WORD = 20

const escapesIn = (word: string): number => word.match(/["\\]/g)?.length ?? 0

const sizeOf = (word: string): number =>
  PER_WORD + (isWindows ? word.length + escapesIn(word) : Buffer.byteLength(word))

/** Whether these words, or the pathspecs of these paths, can go in one command. */
export const fitsCommandLine = (words: ReadonlyArray<string>): boolean =>
  words.reduce((sum, word) => sum + sizeOf(word), 0) <= LIST_BUDGET

/** The words in order, in as few lists as fit one command each. */
export const batches = (words: Iterable<string>): Array<Array<string>> => {
  const all: Array<Array<string>> = []
  let left = 0
  for (const word of words) {
    const size = sizeOf(word)
    if (size > left) {
      all.push([])
      left = LIST_BUDGET
    }
    all.at(-1)?.push(word)
    left -= size
  }
  return all
}

/** The word that makes a command too long for the system to start, and why. */
export const overlong = (words: ReadonlyArray<string>): { value: string; problem: string } | undefined => {
  let line = 0
  for (const value of words) {
    if (Buffer.byteLength(value) > MAX_ARGUMENT_BYTES) return { value, problem: "is longer than 128 KiB" }
    if (isWindows) line += `"${value}" `.length + escapesIn(value)
    if (line > MAX_WINDOWS_LINE) return { value, problem: "makes the command too long for Windows; pass less at once" }
  }
  return undefined
}
