// Reading what git prints.
import * as Effect from "effect/Effect"
import { UnparsableOutput } from "../process/ProcessError.js"
import type { Command, Plumbing, ProcessEffect } from "./command.js"

/** The parts of a text in which each one ends with `terminator`. */
export const records = (text: string, terminator = "\0"): Array<string> => text.split(terminator).slice(0, -1)

/** Items as the lines of a command's input. */
export const asLines = (items: Iterable<string>): string => Array.from(items, (item) => `${item}\n`).join("")

/** The lines that a command prints. */
export const outputLines = (git: Plumbing, command: Command): ProcessEffect<Array<string>> =>
  Effect.map(git.run(command), ({ stdout }) => records(stdout, "\n"))

/** The one value that a command prints, such as an id, without white space around it. */
export const outputValue = (git: Plumbing, command: Command): ProcessEffect<string> =>
  Effect.map(git.run(command), ({ stdout }) => stdout.trim())

/** Whether a command exits with 0. By default 1 means no, and any other code is a failure. */
export const exitsWithZero = (git: Plumbing, command: Command): ProcessEffect<boolean> =>
  Effect.map(git.run({ okExitCodes: [0, 1], ...command }), ({ exitCode }) => exitCode === 0)

/** A parser's value, where null stands for output that it did not understand. */
export const requireParsed = <A>(subcommand: string, value: A | null): Effect.Effect<A, UnparsableOutput> =>
  value === null
    ? new UnparsableOutput({ command: `git ${subcommand}`, detail: "a record has an unexpected form" })
    : Effect.succeed(value)

/** Parses every record, or gives null if one does not parse. */
export const parseAll = <Row, A>(rows: ReadonlyArray<Row>, parse: (row: Row) => A | null): Array<A> | null => {
  const values = rows.map(parse)
  return values.every((value) => value !== null) ? values : null
}

/** Whether a text is a whole object id. */
export const isObjectId = (text: string): boolean => /^[0-9a-f]{40}([0-9a-f]{24})?$/.test(text)

/** A strict ISO 8601 date, with `Z` for UTC as newer versions of git write it. */
export const isoDate = (date: string): string => (date.endsWith("+00:00") ? `${date.slice(0, -6)}Z` : date)

/** The flags that override the settings which would change what `git log` prints. */
export const PLAIN_LOG = ["--encoding=UTF-8", "--no-color", "--no-notes", "--no-show-signature"]
