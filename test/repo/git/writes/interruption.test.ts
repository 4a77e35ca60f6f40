import { describe, expect } from "@effect/vitest"
import { Effect, Exit, Fiber } from "effect"
import * as Runner from "../../../../src/process/Runner.js"
import * as Repo from "../../../../src/repo/Repo.js"
import { real, reason } from "../../../support/repos.js"
import { base, sh } from "../../../support/situations.js"
import { exists, onEachGit, short, state } from "../../../support/writes.js"

const diverged = `touch g; git add g; git commit -qm g; git switch -qc x; echo x >f; git commit -qam x
  git switch -q main; echo m >f; git commit -qam m`

describe("interrupted at each of its commands, a write loses no edit and can be repeated", () => {
  for (const [name, setup, write, reset, expected] of [
    [
      "commit",
      "echo a >f; git add f; echo b >f; echo n >n; echo edit >g; git add g",
      (repo) => repo.commit({ paths: ["f", "n"], message: "m" }),
      "git reset -q --soft start; git rm -q --cached n",
      "M  g",
    ],
    ["checkout", "echo edit >g", (repo) => repo.checkout("x"), "git switch -q main", " M g"],
    ["merge", "echo edit >g", (repo) => repo.merge("x"), "git merge --abort", "UU f\n M g"],
    [
      "resolveConflict",
      "echo edit >g; ! git merge x",
      (repo) => repo.resolveConflict("f", "base"),
      "git checkout -m f",
      "M  f\n M g",
    ],
  ]) {
    real(name, function* () {
      const box = yield* base()
      yield* sh(box, `${diverged}; git tag start; ${setup}`)
      const runner = yield* Effect.provide(Runner.Runner, box.layer)
      let left = -1
      let fiber = null
      const run = (invocation) =>
        Effect.tap(runner.run(invocation), () => (left-- === 0 ? Fiber.interruptFork(fiber) : Effect.void))
      const repo = yield* Effect.provideService(Repo.make(box.dir), Runner.Runner, { ...runner, run })

      for (let step = 0; ; step++) {
        left = step
        fiber = yield* Effect.fork(write(repo))
        const exit = yield* Fiber.await(fiber)
        left = -1
        if (!Exit.isSuccess(exit) && (yield* short(box)) !== expected) yield* write(repo)
        expect([yield* short(box), yield* box.read("g")]).toEqual([expected, "edit\n"])
        if (Exit.isSuccess(exit)) return expect(step).toBeGreaterThan(1)
        expect(Exit.isInterrupted(exit)).toBe(true)
        yield* sh(box, reset)
      }
    })
  }
})

onEachGit("with git's index locked", (given) => {
  given("no write starts, and the lock stays", `${diverged}; touch .git/index.lock`, function* (repo, box) {
    const before = yield* state(box)
    for (const write of [repo.checkout("x"), repo.merge("x"), repo.rebase("x")]) {
      expect(yield* reason(write)).toBe("Locked")
      expect([yield* state(box), (yield* repo.snapshot).operation]).toEqual([before, null])
    }
    expect(exists(box, ".git/index.lock")).toBe(true)
  })
})
