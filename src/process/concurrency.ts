// How commands wait for their turn, finish when interrupted, and hand over their output.
import * as Channel from "effect/Channel"
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Fiber from "effect/Fiber"

/** Runs an effect once a slot is free. */
export type Limiter = <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>

/**
 * Lets `count` effects run at once, in the order of their arrival. Effect's semaphore wakes every waiter at each
 * release, and each that loses keeps a frame more: with a thousand waiters, that is a gigabyte.
 */
export const makeLimiter = (count: number): Limiter => {
  const waiting = new Set<Effect.Latch>()
  let free = count

  const enter = Effect.sync(() => {
    const turn = Effect.unsafeMakeLatch(free > 0)
    if (free > 0) free--
    else waiting.add(turn)
    return turn
  })
  const leave = (turn: Effect.Latch) =>
    Effect.suspend(() => {
      // It was interrupted before it had a slot.
      if (waiting.delete(turn)) return Effect.void
      const [next] = waiting
      if (next === undefined) free++
      else waiting.delete(next)
      return next?.open ?? Effect.void
    })

  return (effect) => Effect.acquireUseRelease(enter, (turn) => turn.whenOpen(effect), leave)
}

/** For a command that does harm when stopped halfway: an interruption first gives it `grace` to finish. */
export const withGracePeriod = <A, E, R>(
  command: Effect.Effect<A, E, R>,
  grace: Duration.DurationInput,
): Effect.Effect<A, E, R> =>
  Effect.acquireUseRelease(Effect.forkDaemon(Effect.interruptible(command)), Fiber.join, (fiber) =>
    fiber.unsafePoll() !== null
      ? Effect.void
      : // On a fiber of its own, because a timeout cannot work on one that is already interrupted.
        Effect.forkDaemon(Effect.interruptible(Effect.timeout(Fiber.await(fiber), grace))).pipe(
          Effect.flatMap(Fiber.await),
          Effect.zipRight(Fiber.interrupt(fiber)),
        ),
  )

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
