import * as Channel from "effect/Channel"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"

/**
 * Hands each element to `take`, until the channel ends or `take` gives false. It pulls on the caller's fiber, where
 * `Stream.run` and its kin fork another, which for a short command costs as much as parsing its output.
 */
export const drain = <A, E, F>(
  channel: Channel.Channel<A, unknown, E, unknown, unknown, unknown>,
  take: (element: A) => Effect.Effect<boolean, F>,
): Effect.Effect<void, E | F> =>
  Effect.scopedWith((scope) =>
    Effect.gen(function* () {
      const pull = yield* Channel.toPullIn(channel, scope)
      while (true) {
        const next = yield* pull
        if (Either.isLeft(next)) return
        const wantsMore = yield* take(next.right)
        if (!wantsMore) return
      }
    }),
  )
