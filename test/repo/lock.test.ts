import { spawn } from "node:child_process"
import { once } from "node:events"
import { chmodSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { FileSystem } from "@effect/platform"
import { expect } from "@effect/vitest"
import { Effect, Fiber, TestClock, TestContext } from "effect"
import { buildSync } from "esbuild"
import { LOCK_DIRECTORY, makeLock } from "../../src/repo/lock.js"
import { Sandbox } from "../../src/testing/index.js"
import { open, real, reason } from "../support/repos.js"
import { base } from "../support/situations.js"
import { projectRoot } from "../support/tools.js"

const lockIn = (box) => Effect.flatMap(FileSystem.FileSystem, (fs) => makeLock(fs, box.dir))
const tickets = (box) => readdirSync(join(box.dir, LOCK_DIRECTORY))
const until = (check) => Effect.repeat(Effect.sleep("5 millis"), { until: check })

/** Holds the lock until the fiber is interrupted. */
const hold = (lock) =>
  Effect.flatMap(Effect.makeLatch(), (held) =>
    Effect.zipLeft(Effect.forkScoped(lock(Effect.zipRight(held.open, Effect.never))), held.await),
  )

/** Gives a way to start processes that run `work`, the source of an effect with `lock` and `fs` in reach. */
const program = (box, work) => {
  const contents = `
    import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
    import { FileSystem } from "@effect/platform/FileSystem"
    import * as Effect from "effect/Effect"
    import { makeLock } from "./src/repo/lock.ts"
    Effect.flatMap(FileSystem, (fs) => Effect.flatMap(makeLock(fs, process.cwd()), (lock) => ${work}))
      .pipe(Effect.provide(NodeFileSystem.layer), Effect.runPromise)`
  const outfile = join(box.home, "program.cjs")
  buildSync({ stdin: { contents, resolveDir: projectRoot }, bundle: true, platform: "node", outfile })
  return Effect.acquireRelease(
    Effect.sync(() => spawn(process.execPath, [outfile], { cwd: box.dir, stdio: ["ignore", "pipe", "inherit"] })),
    (child) => Effect.sync(() => child.kill("SIGKILL")),
  )
}

real("lets one fiber in at a time, across instances and inside a hold too", function* () {
  const box = yield* Sandbox.empty()
  const [a, b] = [yield* lockIn(box), yield* lockIn(box)]
  let count = 0
  const increment = Effect.suspend(() => {
    const seen = count
    return Effect.andThen(Effect.sleep("2 millis"), () => {
      count = seen + 1
    })
  })
  const many = Effect.all(
    [a, b, a, b, a, b].map((lock) => lock(increment)),
    { concurrency: "unbounded" },
  )
  yield* Effect.all([many, a(many), b(a(many))], { concurrency: "unbounded" })
  expect([count, tickets(box)]).toEqual([18, []])
})

real("lets one process in at a time", function* () {
  const box = yield* Sandbox.empty()
  yield* box.write("count", "0")
  const increment = `Effect.flatMap(fs.readFileString("count"), (n) => fs.writeFileString("count", String(+n + 1)))`
  const start = program(box, `Effect.repeatN(lock(${increment}), 19)`)
  const ended = Effect.flatMap(start, (child) => Effect.promise(() => once(child, "exit")))
  expect(yield* Effect.all([ended, ended, ended], { concurrency: 3 })).toEqual(Array(3).fill([0, null]))
  expect(readFileSync(join(box.dir, "count"), "utf8")).toBe("60")
})

real("passes on from a holder that was killed", function* () {
  const box = yield* Sandbox.empty()
  const child = yield* program(box, `lock(Effect.zipRight(Effect.sync(() => console.log("held")), Effect.never))`)
  yield* Effect.promise(() => once(child.stdout, "data"))
  const [theirs] = tickets(box)
  const waiter = yield* Effect.fork((yield* lockIn(box))(Effect.sync(() => [child.killed, tickets(box)])))
  yield* until(() => tickets(box).some((name) => name.endsWith(".waiting")))
  child.kill("SIGKILL")
  yield* Effect.promise(() => once(child, "exit"))
  // With a heartbeat that stays fresh, only the process id can tell.
  yield* Effect.ignore(Effect.try(() => utimesSync(join(box.dir, LOCK_DIRECTORY, theirs), 4e9, 4e9)))
  expect(yield* Fiber.join(waiter)).toEqual([true, [expect.stringContaining(`-${process.pid}-`)]])
})

real("waits a minute for a holder on another machine, and passes over one that has gone silent", function* () {
  const box = yield* Sandbox.empty()
  const lock = yield* lockIn(box)
  const theirs = join(box.dir, LOCK_DIRECTORY, "1-999999999-elsewhere-0.held")
  yield* box.write(theirs, "")
  const hurried = Effect.forever(
    Effect.zipRight(
      TestClock.adjust("30 seconds"),
      Effect.promise(() => new Promise(setImmediate)),
    ),
  )
  const error = yield* Effect.provide(
    Effect.raceFirst(Effect.flip(lock(Effect.void)), hurried),
    TestContext.TestContext,
  )
  expect(error).toMatchObject({ reason: "Locked", message: expect.stringContaining("999999999") })
  utimesSync(theirs, 1, 1)
  expect(yield* lock(Effect.succeed("in"))).toBe("in")
})

real("leaves nothing behind after a cancelled wait, an interruption or a failure", function* () {
  const box = yield* Sandbox.empty()
  const [a, b] = [yield* lockIn(box), yield* lockIn(box)]
  const holder = yield* hold(a)
  const waiter = yield* Effect.fork(b(Effect.void))
  yield* until(() => tickets(box).some((name) => name.endsWith(".waiting")))
  yield* Fiber.interrupt(waiter)
  expect(tickets(box)).toHaveLength(1)
  yield* Fiber.interrupt(holder)
  expect(yield* Effect.flip(b(Effect.fail("no")))).toBe("no")
  expect(tickets(box)).toEqual([])
})

real("makes a fiber that outlives its hold take the lock again", function* () {
  const box = yield* Sandbox.empty()
  const lock = yield* lockIn(box)
  const go = yield* Effect.makeLatch()
  const late = yield* lock(Effect.forkDaemon(go.whenOpen(lock(Effect.sync(() => tickets(box))))))
  yield* go.open
  expect(yield* Fiber.join(late)).toHaveLength(1)
})

real("says so when the lock cannot be written", function* () {
  const box = yield* Sandbox.empty()
  yield* box.write(LOCK_DIRECTORY, "")
  expect(yield* reason((yield* lockIn(box))(Effect.void))).toBe("Locked")
})

real("holds up writes from every worktree, and no read", function* () {
  const box = yield* base()
  yield* box.git("worktree", "add", "../w")
  const other = yield* open(box.at("../w"))
  const holder = yield* hold((yield* open(box)).exclusive)
  const write = yield* Effect.fork(other.createBranch("new"))
  yield* until(() => tickets(box.at(".git")).some((name) => name.endsWith(".waiting")))
  expect(yield* other.listBranches()).toHaveLength(2)
  yield* Effect.zipRight(Fiber.interrupt(holder), Fiber.join(write))
  expect(yield* other.listBranches()).toHaveLength(3)
})

real(
  "the lock's directory is open to whoever shares the repository, also one that another user left closed",
  function* () {
    const box = yield* Sandbox.empty()
    const [fs, dir] = [yield* FileSystem.FileSystem, join(box.dir, LOCK_DIRECTORY)]
    chmodSync(box.dir, 0o2775)
    yield* (yield* lockIn(box))(Effect.void)
    expect(statSync(dir).mode & 0o7777).toBe(0o2775)

    chmodSync(dir, 0o755)
    const asAnother = { ...fs, access: (path) => (statSync(path).mode & 0o020 ? Effect.void : Effect.fail("EACCES")) }
    yield* (yield* makeLock(asAnother, box.dir))(Effect.void)
    expect(statSync(dir).mode & 0o7777).toBe(0o2775)
  },
)
