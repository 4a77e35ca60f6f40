import { isDeepStrictEqual } from "node:util"
import { describe, expect } from "@effect/vitest"
import { Effect, Exit, Fiber, Stream } from "effect"
import * as Runner from "../../src/process/Runner.js"
import * as Repo from "../../src/repo/Repo.js"
import { layouts, live } from "../support/layouts.js"
import { matrix, sampled } from "../support/matrix.js"
import { observe, scenes, stage } from "./scenes.js"
import { full, LOOKING, litter, random } from "./support.js"

const MOMENTS = ["before", "during", "after"]
const SAMPLE = ["commit"]
/** Unless the run is full, a write is interrupted at this many of its commands at most. */
const MOST = 3

/** Runs a write, and interrupts it at one of its commands. Gives its exit and the commands that it began. */
const attempt = (box, write, { step, moment, delay } = {}) =>
  Effect.gen(function* () {
    const runner = yield* Effect.provide(Runner.Runner, box.layer)
    const commands = []
    let fiber = null
    const stop = Effect.suspend(() => Effect.zipRight(Fiber.interruptFork(fiber), Effect.yieldNow()))
    const around = (invocation, effect) =>
      Effect.gen(function* () {
        if (fiber === null) return yield* effect
        const command = {
          line: invocation.args.join(" "),
          millis: 0,
        }
        const now = commands.push(command) - 1 === step ? moment : null
        if (now === "before") yield* stop
        if (now === "during") yield* Effect.forkDaemon(Effect.delay(stop, delay))
        const started = performance.now()
        const exit = yield* Effect.exit(effect)
        command.millis = performance.now() - started
        if (now === "after") yield* stop
        return yield* exit
      })
    const counting = Effect.provideService(Runner.Runner, {
      ...runner,
      run: (invocation) => around(invocation, runner.run(invocation)),
      stream: (invocation) => Stream.unwrap(around(invocation, Effect.succeed(runner.stream(invocation)))),
    })
    const repo = yield* counting(Repo.make(box.dir))
    fiber = yield* Effect.fork(Effect.zipRight(Effect.yieldNow(), counting(write(repo))))
    const exit = yield* Fiber.await(fiber)
    return { repo, exit, commands: [...commands], again: counting(write(repo)) }
  })

describe.each(full ? layouts : layouts.slice(0, 2))("on $name, interrupted at each command", (layout) => {
  for (const [at, scene] of scenes.entries()) {
    const mark = layout.backend === "git" && at % 3 === 0 ? matrix : sampled
    live(
      mark(`${scene.name}: has happened whole, or works when repeated`, !SAMPLE.includes(scene.name)),
      function* () {
        const { box, intact, reset } = yield* stage(layout, scene)
        const whole = yield* attempt(box, scene.write)
        yield* whole.exit
        const expected = yield* observe(whole.repo, box)
        const next = random()
        const faults = whole.commands.flatMap(({ line, millis }, step) =>
          (full ? MOMENTS : LOOKING.test(line) ? [] : ["during"]).map((moment) => ({
            step,
            moment,
            delay: next() * millis,
            line,
          })),
        )
        while (!full && faults.length > MOST) faults.splice(Math.floor(next() * faults.length), 1)
        let interrupted = 0
        for (const fault of faults) {
          yield* Effect.gen(function* () {
            yield* reset
            const { repo, exit, again } = yield* attempt(box, scene.write, fault)
            if (Exit.isInterrupted(exit)) interrupted++
            else yield* exit
            yield* intact
            expect(litter(box)).toEqual([])
            if (isDeepStrictEqual(yield* observe(repo, box), expected)) return
            yield* again
            expect(yield* observe(repo, box)).toEqual(expected)
          }).pipe(
            Effect.scoped,
            Effect.tapErrorCause(() => Effect.logError(`${scene.name}: interrupted ${fault.moment} ${fault.line}`)),
          )
        }
        expect(interrupted).toBeGreaterThan(0)
      },
      600_000,
    )
  }
})
