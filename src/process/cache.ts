// Caches of successes. Effect's `Cache` and `Effect.cached` keep failures too, pass one caller's interruption on to all
// who wait with it, and are bounded by count alone.
import * as Effect from "effect/Effect"

/** A map that drops its least recently used entries to stay within a capacity. */
export interface Cache<A> {
  readonly get: (key: string) => A | undefined
  /** Undefined removes the entry. */
  readonly set: (key: string, value: A | undefined) => void
}

/** `weigh` gives an entry's share of the capacity. Default: 1. */
export const makeCache = <A>(capacity: number, weigh: (value: A, key: string) => number = () => 1): Cache<A> => {
  const entries = new Map<string, A>()
  let total = 0
  const take = (key: string): A | undefined => {
    const value = entries.get(key)
    if (value !== undefined) total -= weigh(value, key)
    entries.delete(key)
    return value
  }
  const set: Cache<A>["set"] = (key, value) => {
    take(key)
    if (value === undefined) return
    entries.set(key, value)
    total += weigh(value, key)
    for (const oldest of entries.keys()) {
      if (total <= capacity) break
      take(oldest)
    }
  }
  return {
    set,
    get: (key) => {
      const value = entries.get(key)
      set(key, value)
      return value
    },
  }
}

/** Runs an effect once, and again only after a failure or an interruption. */
export const cachedSuccess = <A, E>(effect: Effect.Effect<A, E>): Effect.Effect<A, E> => {
  let next: Effect.Effect<A, E> = Effect.tap(effect, (value) => {
    next = Effect.succeed(value)
  })
  return Effect.suspend(() => next)
}
