import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as MutableHashMap from "effect/MutableHashMap"
import * as Option from "effect/Option"
import * as RcMap from "effect/RcMap"
import * as Scope from "effect/Scope"

/** Gives a key's value. A new `version` replaces it, and the old one is released when its last user is done. */
export type ResourceMap<K, A, E> = (key: K, version?: string) => Effect.Effect<A, E, Scope.Scope>

/**
 * An `RcMap` that holds a reference of its own to each success, so that a failure is tried again by the next call.
 * Effect's `Cache` would pass one caller's interruption on to all who wait with it.
 */
export const makeResourceMap = <K, A, E, R>(
  lookup: (key: K) => Effect.Effect<A, E, R>,
): Effect.Effect<ResourceMap<K, A, E>, never, R | Scope.Scope> =>
  Effect.gen(function* () {
    const scope = yield* Effect.scope
    const entries = yield* RcMap.make({ lookup: ([key]: readonly [K, string]) => lookup(key) })
    const held = MutableHashMap.empty<K, { readonly version: string; readonly scope: Scope.CloseableScope }>()

    const retain = (key: K, version: string) =>
      Effect.gen(function* () {
        const own = yield* Scope.fork(scope, ExecutionStrategy.sequential)
        const previous = MutableHashMap.get(held, key)
        MutableHashMap.set(held, key, { version, scope: own })
        yield* Scope.extend(RcMap.get(entries, Data.tuple(key, version)), own)
        if (Option.isSome(previous)) yield* Scope.close(previous.value.scope, Exit.void)
      }).pipe(Effect.uninterruptible)

    return (key, version = "") =>
      Effect.tap(RcMap.get(entries, Data.tuple(key, version)), () =>
        Option.exists(MutableHashMap.get(held, key), (entry) => entry.version === version)
          ? Effect.void
          : retain(key, version),
      )
  })
