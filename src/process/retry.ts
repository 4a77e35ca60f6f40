// What follows a command's failure: another try, or an answer.
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { isLockContention, isTransient, type ProcessError, ProcessExit } from "./ProcessError.js"

/** Tries again for about 1.5 s while another process holds one of git's lock files. */
export const retryLockContention = <A, E, R>(command: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.retry(command, {
    while: (error: E): boolean => error instanceof ProcessExit && isLockContention(error),
    times: 6,
    schedule: Schedule.exponential("25 millis"),
  })

/** Tries twice more after a transient network failure. Only for commands that are safe to repeat. */
export const retryTransient = <A, R>(command: Effect.Effect<A, ProcessError, R>) =>
  Effect.retry(command, { while: isTransient, times: 2, schedule: Schedule.exponential("250 millis") })

/** Whether a command failed, and said this on stderr. */
export const failedWith =
  (words: RegExp) =>
  (error: unknown): boolean =>
    error instanceof ProcessExit && words.test(error.stderr)

/** Gives `fallback` in place of such a failure. */
export const orElseOnExit =
  <const B>(words: RegExp, fallback: B) =>
  <A, E, R>(command: Effect.Effect<A, E, R>): Effect.Effect<A | B, E, R> =>
    Effect.catchIf(command, failedWith(words), () => Effect.succeed(fallback))
