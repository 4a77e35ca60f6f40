// Waiting for work that a forge does in the background.
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type { Answer } from "./answer.js"

/** Reads again, twice a second, while a forge works in the background, and then answers what there is. */
export const poll = <A>(
  read: Answer<A>,
  options: { readonly while: (value: A) => boolean; readonly seconds: number },
): Answer<A> =>
  Effect.repeat(read, {
    schedule: Schedule.passthrough<unknown, A, never>(patiently(options.seconds)),
    while: options.while,
  })

export const patiently = (seconds: number): Schedule.Schedule<unknown> =>
  Schedule.intersect(Schedule.spaced("500 millis"), Schedule.recurs(seconds * 2))
