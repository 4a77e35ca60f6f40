import * as Effect from "effect/Effect"
import { UnparsableOutput } from "../process/ProcessError.js"

/** The parts of a text in which each one ends with `terminator`. */
export const records = (text: string, terminator = "\0"): Array<string> => text.split(terminator).slice(0, -1)

/** A parser's value, where null stands for output that it did not understand. */
export const requireParsed = <A>(subcommand: string, value: A | null): Effect.Effect<A, UnparsableOutput> =>
  value === null
    ? new UnparsableOutput({ command: `git ${subcommand}`, detail: "a record has an unexpected form" })
    : Effect.succeed(value)

/** Parses every record, or gives null if one does not parse. */
export const parseAll = <A>(rows: ReadonlyArray<string>, parse: (row: string) => A | null): Array<A> | null => {
  const values = rows.map(parse)
  return values.every((value) => value !== null) ? values : null
}

/** Whether a text is a whole object id. */
export const isObjectId = (text: string): boolean => /^[0-9a-f]{40}([0-9a-f]{24})?$/.test(text)

/** A strict ISO 8601 date, with `Z` for UTC as newer versions of git write it. */
export const isoDate = (date: string): string => (date.endsWith("+00:00") ? `${date.slice(0, -6)}Z` : date)
