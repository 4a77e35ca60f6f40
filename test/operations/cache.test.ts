import { expect, it } from "@effect/vitest"
import { Deferred, Effect, Exit, Fiber, Scope } from "effect"
import { makeResourceMap } from "../../src/operations/services/resourceMap.js"

it.effect("keeps a success, retries a failure, and releases an old version after its last user", () =>
  Effect.gen(function* () {
    const open = new Set()
    let made = 0
    const lookup = () =>
      Effect.acquireRelease(
        Effect.sync(() => open.add(++made) && made),
        (value) => Effect.sync(() => open.delete(value)),
      ).pipe(Effect.filterOrFail((value) => value > 1))

    yield* Effect.gen(function* () {
      const cache = yield* makeResourceMap(lookup)
      const once = (version) => Effect.scoped(cache("key", version))
      expect(yield* Effect.isFailure(once("a"))).toBe(true)
      expect([yield* once("a"), yield* once("a"), [...open]]).toEqual([2, 2, [2]])

      const user = yield* Scope.make()
      yield* Scope.extend(cache("key", "a"), user)
      expect([yield* once("b"), [...open]]).toEqual([3, [2, 3]])
      yield* Scope.close(user, Exit.void)
      expect([...open]).toEqual([3])
    }).pipe(Effect.scoped)
    expect([...open]).toEqual([])
  }),
)

it.scopedLive("answers those who wait with a caller that was interrupted", () =>
  Effect.gen(function* () {
    const value = yield* Deferred.make()
    const cache = yield* makeResourceMap(() => Deferred.await(value))
    const first = yield* Effect.fork(Effect.scoped(cache("key")))
    const second = yield* Effect.fork(Effect.scoped(cache("key")))
    yield* Effect.sleep(1)
    yield* Fiber.interrupt(first)
    yield* Deferred.succeed(value, 7)
    expect(yield* Fiber.join(second)).toBe(7)
  }),
)
