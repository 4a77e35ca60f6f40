// What the write families share.
import * as Effect from "effect/Effect"
import type { CredentialProvider } from "../credentials/CredentialProvider.js"
import { withGracePeriod } from "../process/concurrency.js"
import { ArgumentRefused } from "../process/ProcessError.js"
import { retryLockContention } from "../process/retry.js"
import { filePath } from "./arguments.js"
import { type Command, type Commands, literal, type ProcessEffect, type WritePlumbing } from "./command.js"

/** Where writes run, and what those that reach a remote need. */
export interface WriteContext {
  readonly git: Commands
  readonly provider: CredentialProvider
  /** The runner's environment. */
  readonly environment: Readonly<Record<string, string>>
}

/** A write without a result. */
export type Done = ProcessEffect<void>

/** A fixed argument, or a guarded one. */
export type Argument = string | Effect.Effect<string, ArgumentRefused>

/** Builds an argv from fixed words and guarded ones, dropping those that are undefined. */
export const argv = (...words: ReadonlyArray<Argument | undefined>): Effect.Effect<Array<string>, ArgumentRefused> =>
  Effect.forEach(
    words.filter((word) => word !== undefined),
    (word) => (typeof word === "string" ? Effect.succeed(word) : word),
  )

/** The guarded value of an option, if it is set. */
export const optional = <A>(value: A | undefined, guard: (value: A) => Argument): Argument | undefined =>
  value === undefined ? undefined : guard(value)

/**
 * Gives git a moment to finish: killed midway, it leaves half-written files or a stale lock. The wait is short, since a
 * hook may hang.
 */
export const finishBeforeInterrupt = <A, E>(command: Effect.Effect<A, E>): Effect.Effect<A, E> =>
  withGracePeriod(command, "1 second")

/** Runs a write, and retries it while a lock is held. Only for commands that change nothing without the lock. */
export const write = (
  git: WritePlumbing,
  args: Effect.Effect<ReadonlyArray<string>, ArgumentRefused>,
  rest: Omit<Command, "args"> = {},
): Done =>
  Effect.flatMap(args, (args) => Effect.asVoid(retryLockContention(finishBeforeInterrupt(git.run({ ...rest, args })))))

/** The flags that make a command read {@link pathspecs} from stdin. */
export const FROM_STDIN = ["--pathspec-from-file=-", "--pathspec-file-nul"]

/** Paths as literal pathspecs. An empty list is refused, because git would read it as every path. */
export const literals = (paths: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>, ArgumentRefused> => {
  if (paths.length === 0) {
    return new ArgumentRefused({ label: "list of paths", value: "", problem: 'is empty; name "." for everything' })
  }
  return Effect.forEach(paths, (path) => Effect.map(filePath(path), literal))
}

/** The same for stdin, where any number of them fit. */
export const pathspecs = (paths: ReadonlyArray<string>): Effect.Effect<string, ArgumentRefused> =>
  Effect.map(literals(paths), (specs) => specs.join("\0"))

/** A commit's or tag's message, with every line ended by LF and no byte order mark. */
export const messageText = (value: string): Effect.Effect<string, ArgumentRefused> => {
  if (value.trim() === "") return new ArgumentRefused({ label: "message", value, problem: "is blank" })
  if (value.includes("\0")) return new ArgumentRefused({ label: "message", value, problem: "holds a NUL character" })
  const text = value.replace(/^\uFEFF|\r(?=\n)/g, "")
  return Effect.succeed(text.endsWith("\n") ? text : `${text}\n`)
}
