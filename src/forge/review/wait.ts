import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Feedback from "../../process/Feedback.js"
import { type Answer, hasReason } from "../answer.js"
import type { Checks } from "../model.js"
import type { Forge } from "../service.js"
import { requireHead } from "./pulls.js"

const FIRST_PAUSE = 1000
const LONGEST_PAUSE = 15_000

/**
 * Polls a pull request's checks until they pass or one fails, or the time is up, and returns the last result.
 * It keeps waiting while there are no checks yet, or the head is not `expectedHead`.
 */
export const waitForChecks = (
  forge: Forge,
  number: number,
  options: { readonly timeout: Duration.DurationInput; readonly expectedHead?: string | undefined },
): Answer<Checks> =>
  Effect.gen(function* () {
    const { expectedHead } = options
    const deadline = (yield* Clock.currentTimeMillis) + Duration.toMillis(options.timeout)
    const look = Effect.tap(forge.pulls.checks(number), ({ head }) =>
      expectedHead === undefined ? Effect.void : requireHead(head, expectedHead),
    )
    for (let pause = FIRST_PAUSE; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE)) {
      // Notices belong to one poll, so only those of the last are passed on.
      const { value: seen, notices } = yield* Feedback.collectNotices(Effect.either(look))
      const answer = Effect.zipRight(Effect.forEach(notices, Feedback.notice), seen)
      const left = deadline - (yield* Clock.currentTimeMillis)
      if (left <= 0) return yield* answer
      if (Either.isRight(seen)) {
        const { state, checks } = seen.right
        if (state === "passing" || state === "failing") return yield* answer
        const current = checks.filter((check) => check.state !== "pending").length
        const message = checks.length === 0 ? "No checks yet" : `${current} of ${checks.length} checks finished`
        yield* Feedback.progress({ message, current, total: checks.length })
      } else {
        // The forge may not have seen the push yet, or may be away for a moment.
        const error = seen.left
        if (!hasReason("Conflict", "Unavailable")(error)) return yield* error
        yield* Feedback.progress({ message: error.message })
      }
      yield* Effect.sleep(Math.min(pause, left))
    }
  })
