// Short names, as `git rev-parse` prints them.
import * as Effect from "effect/Effect"
import { positional, wholeNumber } from "../../process/arguments.js"
import type { ArgumentRefused } from "../../process/ProcessError.js"
import type { Plumbing, ProcessEffect } from "../command.js"
import { outputValue } from "../output.js"
import { argv } from "../write.js"

/** The short name of the ref that a revision is, or null for one such as `HEAD~2`, which is none. */
export const abbreviateRef = (git: Plumbing, rev: string): ProcessEffect<string | null> =>
  argv("rev-parse", "--abbrev-ref", positional("revision", rev)).pipe(
    Effect.flatMap((args) => outputValue(git, { args })),
    Effect.map((name) => name || null),
  )

/** The flag that cuts an id as far as it stays unambiguous, but not below `length`. */
export const shortFlag = (length: number | undefined): Effect.Effect<string, ArgumentRefused> =>
  length === undefined
    ? Effect.succeed("--short")
    : Effect.as(wholeNumber("length", length, 4), `--short=${Math.min(length, 64)}`)

/** The short id of an object of any type. */
export const abbreviateObject = (git: Plumbing, id: string, length?: number): ProcessEffect<string> =>
  Effect.flatMap(argv("rev-parse", shortFlag(length), id), (args) => outputValue(git, { args }))
