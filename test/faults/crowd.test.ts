// load.test.ts checks each answer of a few kinds of call. Here every write meets every other, in a seeded order.
import { describe, expect } from "@effect/vitest"
import { Effect, Option } from "effect"
import { overMcp } from "../support/commands.js"
import { eventually, layouts, live } from "../support/layouts.js"
import { matrix } from "../support/matrix.js"
import { commitTwice, scenes, stage } from "./scenes.js"
import { full, hasProc, litter, processesIn, random } from "./support.js"

const ROUNDS = full ? 10 : 1
const calls = [...scenes.flatMap(({ tool }) => (tool ? [tool] : [])), ["repo_status", {}], ["repo_log", {}]]

describe.skipIf(!hasProc).each(layouts.slice(0, 2))("a server on $name", (layout) => {
  live(
    matrix("takes all writes in any order, some of them cancelled, and loses no edit"),
    function* () {
      const { box, intact } = yield* stage(layout, { given: commitTwice })
      const server = yield* overMcp(box, "--allow-write", "--timeout", "0")
      const next = random()
      const plan = Array.from({ length: ROUNDS }, () => calls)
        .flat()
        .map((call) => ({ call, order: next(), patience: next() < 0.25 ? next() * 1000 : Number.POSITIVE_INFINITY }))
        .sort((a, b) => a.order - b.order)
      const answers = yield* Effect.forEach(
        plan,
        ({ call, patience }) => Effect.timeoutOption(server.answer(...call, { timeout: 3_600_000 }), patience),
        { concurrency: 4 },
      )
      const texts = (failed) =>
        answers.flatMap(Option.toArray).flatMap(({ isError, text }) => (isError === failed ? text : []))

      // The writes that came before a call often leave it nothing to do, which it must say as a refusal.
      expect(texts(true).filter((text) => text.includes("unexpected"))).toEqual([])
      expect(texts(false).length).toBeGreaterThan(4)
      yield* server.call("repo_abort_in_progress")
      yield* intact
      expect(yield* server.call("repo_commit", { paths: ["untracked"], message: "next" })).toMatchObject({
        paths: ["untracked"],
      })
      expect(server.stderr()).toBe("")
      yield* Effect.promise(() => server.client.close())
      yield* eventually(() => processesIn(box).length === 0)
      expect(litter(box)).toEqual([])
    },
    3_600_000,
  )
})
