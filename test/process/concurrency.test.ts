import { expect, it } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { makeLimiter } from "../../src/process/concurrency.js"

const settle = Effect.repeatN(Effect.yieldNow(), 20)

it.live("waiters run in order, and no failure or interruption loses or adds a slot", () =>
  Effect.gen(function* () {
    const limited = makeLimiter(2)
    const started = []
    const start = (n, rest = Effect.never) =>
      Effect.fork(limited(Effect.suspend(() => Effect.zipRight(Effect.succeed(started.push(n)), rest))))
    const fibers = yield* Effect.all([start(0), start(1), start(2), start(3, Effect.fail("no")), start(4), start(5)])
    yield* settle
    expect(started).toEqual([0, 1])

    yield* Fiber.interrupt(fibers[2])
    yield* settle
    expect(started).toEqual([0, 1])

    yield* Fiber.interrupt(fibers[0])
    yield* settle
    expect(started).toEqual([0, 1, 3, 4])

    // The last is interrupted just as it is given a slot.
    yield* Fiber.interruptAll(fibers)
    started.length = 0
    yield* Effect.all([start(6), start(7), start(8)])
    yield* settle
    expect(started).toEqual([6, 7])
  }),
)
