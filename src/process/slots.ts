// Effect's semaphore wakes every waiter at each release, and each that loses keeps a frame more. With a thousand
// waiters that is a gigabyte, so whatever a client can queue in bulk waits here instead.
import * as Effect from "effect/Effect"

/** Runs an effect once a slot is free. */
export type Slots = <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>

/** Lets `count` effects run at once, in the order of their arrival. */
export const makeSlots = (count: number): Slots => {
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
