// The effect of a forge operation, and the ways to fail and recover in it.
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type { CredentialError } from "../credentials/CredentialProvider.js"
import * as Feedback from "../process/Feedback.js"
import type { ProcessError } from "../process/ProcessError.js"
import { ForgeError, type ForgeErrorReason } from "./ForgeError.js"

/** How any forge operation can fail. `ProcessError` only where a CLI ran. */
export type Failure = ForgeError | ProcessError | CredentialError

/** The effect of one forge operation. */
export type ForgeEffect<A> = Effect.Effect<A, Failure>

export const refuse = (reason: ForgeErrorReason, message: string): Effect.Effect<never, ForgeError> =>
  new ForgeError({ reason, message })

export const hasReason =
  (...reasons: ReadonlyArray<ForgeErrorReason>) =>
  (error: Failure): boolean =>
    error._tag === "ForgeError" && reasons.includes(error.reason)

/** For a status with many causes, which only the forge's message tells apart. */
export const messageMatches =
  (words: RegExp) =>
  (error: Failure): boolean =>
    error._tag === "ForgeError" && words.test(error.message)

/** Recovers from the given HTTP statuses only. */
export const onStatus =
  <B>(statuses: ReadonlyArray<number>, recover: (error: ForgeError) => ForgeEffect<B>) =>
  <A>(answer: ForgeEffect<A>): ForgeEffect<A | B> =>
    Effect.catchTag(answer, "ForgeError", (error) =>
      error.status !== undefined && statuses.includes(error.status) ? recover(error) : Effect.fail(error),
    )

/** Gives `fallback` in place of a failure with one of these reasons. */
export const orElseOn =
  <const B>(reasons: ReadonlyArray<ForgeErrorReason>, fallback: B) =>
  <A>(effect: ForgeEffect<A>): ForgeEffect<A | B> =>
    Effect.catchIf(effect, hasReason(...reasons), () => Effect.succeed(fallback))

export const orNullIfMissing = onStatus([404], () => Effect.succeed(null))

/** For a step after the main write. Failing would hide that write and invite a second one, so this gives a notice. */
export const orNotice =
  <A>(outcome: string, fallback: A) =>
  (step: ForgeEffect<A>): Effect.Effect<A> =>
    Effect.catchAll(step, (error: Failure) => Effect.as(Feedback.notice(`${outcome}: ${error.message}`), fallback))

/** Repeats for about that many seconds, by default twice a second. */
export const pollSchedule = (seconds: number, intervalSeconds = 0.5): Schedule.Schedule<unknown> =>
  Schedule.intersect(Schedule.spaced(intervalSeconds * 1000), Schedule.recurs(seconds / intervalSeconds))

/** Reads again while a forge works in the background. When the time is up, it returns the last value. */
export const poll = <A>(
  read: ForgeEffect<A>,
  options: { readonly while: (value: A) => boolean; readonly seconds: number; readonly intervalSeconds?: number },
): ForgeEffect<A> =>
  Effect.repeat(read, {
    schedule: Schedule.passthrough<unknown, A, never>(pollSchedule(options.seconds, options.intervalSeconds)),
    while: options.while,
  })
