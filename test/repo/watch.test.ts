import { describe, expect } from "@effect/vitest"
import { Effect, Mailbox, Stream } from "effect"
import * as Runner from "../../src/process/Runner.js"
import * as Repo from "../../src/repo/Repo.js"
import { Sandbox } from "../../src/testing/index.js"
import { matrix } from "../support/matrix.js"
import { open, real, reason } from "../support/repos.js"
import { base, sh, situations } from "../support/situations.js"
import { hasTools } from "../support/tools.js"

/**
 * Runs each step under a watcher of file events and a polling one, and expects the same events of both. The watchers'
 * commands wait while a step runs, so that neither sees half of one.
 */
const expectEvents = (box, steps) =>
  Effect.gen(function* () {
    const runner = yield* Effect.provide(Runner.Runner, box.layer)
    const gate = yield* Effect.makeSemaphore(100)
    const watchers = yield* Effect.forEach([{ debounce: "20 millis" }, { poll: "100 millis" }], (options) =>
      Effect.gen(function* () {
        const hasLooked = yield* Effect.makeLatch()
        // Each look runs one of these once: on git, on jj and on a bare repository. So the second follows a whole look.
        let looks = 0
        const run = (invocation) =>
          Effect.tap(gate.withPermits(1)(runner.run(invocation)), () =>
            invocation.args.some((arg) => ["status", "diff", "symbolic-ref"].includes(arg)) && ++looks === 2
              ? hasLooked.open
              : Effect.void,
          )
        const repo = yield* Effect.provideService(Repo.make(box.dir), Runner.Runner, { ...runner, run })
        // Under this clock the periodic look never comes, so it cannot stand in for a missing file event.
        const clock = yield* Effect.clock
        const sleep = (time) => (String(time).includes("(10s)") ? Effect.never : clock.sleep(time))
        const events = yield* Effect.withClock(
          Mailbox.fromStream(repo.watch(options)),
          Object.assign(Object.create(clock), { sleep }),
        )
        yield* hasLooked.await
        return events
      }),
    )
    const head = Effect.map(
      Effect.flatMap(open(box), (repo) => repo.snapshot),
      ({ head }) => head,
    )
    for (const [step, expected] of steps) {
      yield* gate.withPermits(100)(typeof step === "string" ? sh(box, step) : step)
      const [byEvents, byPolling] = yield* Effect.forEach(watchers, (events) =>
        Effect.replicateEffect(events.take, expected.length),
      )
      expect(byEvents).toMatchObject(expected)
      expect(byPolling).toEqual(byEvents)
      const moved = byEvents.find(({ _tag }) => _tag === "HeadMoved")
      if (moved !== undefined) expect(moved.to).toBe(yield* head)
    }
  })

const changed = (changeCount) => ({ _tag: "WorkingCopyChanged", dirty: changeCount > 0, changeCount })
const moved = { _tag: "HeadMoved" }
const edits = [
  ["echo 10 >>f", [changed(1)]],
  ["echo 11 >>f", [changed(1)]],
  ["mkdir -p a/b/c; echo 1 >a/1", [changed(2)]],
  ["echo 2 >a/b/c/2", [changed(3)]],
  ["rm -r a; mkdir -p a/b", [changed(1)]],
  ["echo 3 >a/b/3", [changed(2)]],
]

real("gives the same events on git by file events and by polling", function* () {
  const box = yield* base()
  yield* Sandbox.remote(box)
  yield* sh(box, "git switch -qc x; echo x >f; git commit -qam x; git switch -q main")
  yield* expectEvents(box, [
    ...edits,
    ["git add .; git commit -qm two", [moved, changed(0)]],
    ["git branch new/one", [{ _tag: "BranchCreated", name: "new/one" }]],
    ["git switch -q new/one", [{ _tag: "BranchSwitched", from: "main", to: "new/one" }]],
    ["git branch -qD main", [{ _tag: "BranchDeleted", name: "main" }]],
    [
      "git push -qu origin HEAD",
      [
        { _tag: "UpstreamChanged", from: null, to: "origin/new/one" },
        { _tag: "AheadBehindChanged", ahead: 0, behind: 0 },
      ],
    ],
    [
      "! git merge x",
      [
        { _tag: "OperationChanged", from: null, to: "merge" },
        { _tag: "ConflictChanged", conflicted: true },
        changed(1),
      ],
    ],
  ])
})

real("watches a bare repository and a linked worktree", function* () {
  const box = yield* base()
  yield* expectEvents(yield* situations.bare(box), [["git branch b", [{ _tag: "BranchCreated", name: "b" }]]])
  yield* expectEvents(yield* situations.linkedWorktree(box), [
    ["git switch -q --detach", [{ _tag: "BranchSwitched", from: "side", to: null }]],
  ])
})

describe.each(hasTools ? ["git", "jj"] : ["git"])("on %s", (backend) => {
  const start = Effect.tap(base(), (box) => (backend === "jj" ? box.jj("git", "init", "--colocate") : Effect.void))

  for (const options of [{ debounce: "20 millis" }, { poll: "30 millis" }]) {
    const name = `with ${JSON.stringify(options)}, edits during the first look and during a handler are reported`
    real(matrix(name, backend === "jj" && "poll" in options), function* () {
      const box = yield* start
      const repo = yield* open(box)
      const runner = yield* Effect.provide(Runner.Runner, box.layer)
      let beforeCommand = Effect.void
      const run = (invocation) => Effect.zipRight(beforeCommand, runner.run(invocation))
      const watched = yield* Effect.provideService(Repo.make(box.dir), Runner.Runner, { ...runner, run })
      beforeCommand = yield* Effect.cached(box.write("a", "1"))
      const commit = (path) => repo.commit({ message: path, paths: [path] })
      // Each handler leaves one file uncommitted, as it found, and only an event leads to the next.
      const handlers = [
        [commit("a"), box.write("b", "1")],
        [commit("b"), box.write("b", "2")],
        [box.write("b", "3"), commit("b"), box.write("b", "2")],
        [sh(box, "git show HEAD:b >b; echo 10 >>f")],
        [],
      ]
      const events = yield* watched.watch(options).pipe(
        Stream.filter(({ _tag }) => _tag === "WorkingCopyChanged"),
        Stream.take(handlers.length),
        Stream.tap(() => Effect.all(handlers.shift())),
        Stream.runCollect,
      )
      expect([...events]).toEqual(Array(5).fill(changed(1)))
    })
  }
})

real("writing the same content again is no change, and another mode or link is", function* () {
  const box = yield* base()
  yield* expectEvents(box, [
    ["echo 1 >a; ln -s a l", [changed(2)]],
    ["echo 1 >a; git add a; git branch b", [{ _tag: "BranchCreated" }]],
    ["git branch c", [{ _tag: "BranchCreated" }]],
    ["chmod +x a", [changed(2)]],
    ["ln -sf f l", [changed(2)]],
  ])
})

real("refuses to poll without a pause", function* () {
  const repo = yield* open(yield* base())
  expect(yield* reason(Stream.runDrain(repo.watch({ poll: 0 })))).toBe("Invalid")
})

describe.skipIf(!hasTools).each([true, false])("on jj, colocated: %s", (colocate) => {
  real(
    matrix("gives the same events by file events and by polling, and records no operation", !colocate),
    function* () {
      const box = yield* Sandbox.jj({ colocate })
      yield* sh(box, "seq 9 >f; seq 20 30 >g; jj commit -m base; jj bookmark create main -r @-")
      const operations = box.jj("op", "log", "--ignore-working-copy", "--no-graph", "-T", "id")
      const before = yield* operations
      const unrecorded = Effect.map(operations, (after) => expect(after).toBe(before))
      yield* expectEvents(box, [
        ...edits,
        ["mv g h", [changed(3)]],
        [unrecorded, []],
        ["jj commit -m two", [moved, changed(0)]],
        [
          "jj bookmark create new -r @-",
          [
            { _tag: "BranchCreated", name: "new" },
            { _tag: "BranchSwitched", from: "main", to: "new" },
          ],
        ],
        ["jj bookmark delete main", [{ _tag: "BranchDeleted", name: "main" }]],
      ])
    },
  )
})

describe.skipIf(!hasTools)("in a jj workspace with conflicts", () => {
  real("each edit is reported", function* () {
    const box = yield* Sandbox.jj()
    yield* sh(box, "echo 1 >f; jj bookmark create a -r @; jj new 'root()'; echo 2 >f; jj new @ a; jj new")
    const edited = [{ _tag: "WorkingCopyChanged" }]
    yield* expectEvents(box, [
      ["echo 3 >>f", edited],
      ["echo 1 >new", edited],
    ])
  })
})

describe.skipIf(!hasTools)("in a sparse jj workspace", () => {
  real("the files that are left out are no changes", function* () {
    const box = yield* Sandbox.jj()
    yield* sh(box, "mkdir in out; touch in/a out/b; jj commit -m base; jj sparse set --clear --add=in")
    yield* expectEvents(box, [["echo 1 >in/a", [changed(1)]]])
  })
})
