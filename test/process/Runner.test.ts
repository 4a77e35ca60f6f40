import { NodeContext } from "@effect/platform-node"
import { describe, expect, it } from "@effect/vitest"
import { Chunk, Effect, Fiber, Logger, LogLevel, Redacted, Stream, TestClock } from "effect"
import * as Runner from "../../src/process/Runner.js"
import { ScriptedExecutor } from "../../src/testing/index.js"
import { alive } from "../support/processes.js"

const sh = (script, rest = {}) => ({ program: "sh", args: ["-c", script], ...rest })
const real = (name, body) =>
  it.scopedLive(name, () => Effect.flatMap(Runner.make(), Effect.fn(body)).pipe(Effect.provide(NodeContext.layer)))

describe("Runner on real processes", () => {
  real("collects 40 MB byte for byte", function* (runner) {
    const { bytes } = yield* runner.run(sh("head -c 40000000 /dev/zero"))
    expect(Buffer.alloc(40_000_000).equals(bytes)).toBe(true)
  })

  real("loses no output of quick children while other fibers keep the scheduler busy", function* (runner) {
    yield* Effect.forkScoped(Effect.forever(Effect.yieldNow()))
    const numbers = Array.from({ length: 100 }, (_, n) => String(n))
    const outputs = yield* Effect.forEach(numbers, (n) => runner.run({ program: "printf", args: [n] }), {
      concurrency: 16,
    })
    expect(outputs.map((output) => output.stdout)).toEqual(numbers)
  })

  real("closes stdin, feeds it, and survives a child that does not read it", function* (runner) {
    expect((yield* runner.run(sh("cat"))).stdout).toBe("")
    expect((yield* runner.run(sh("cat", { stdin: "é" }))).stdout).toBe("é")
    expect((yield* runner.run(sh("echo no", { stdin: Buffer.alloc(5_000_000) }))).stdout).toBe("no\n")
  })

  real("tells an answer, a failure and a signal apart", function* (runner) {
    expect((yield* runner.run(sh("exit 1", { okExitCodes: [0, 1] }))).exitCode).toBe(1)
    expect(yield* Effect.flip(runner.run(sh("echo data; echo why >&2; exit 3")))).toMatchObject({
      _tag: "ProcessExit",
      exitCode: 3,
      stdout: "data\n",
      message: "sh failed with exit code 3: why",
    })
    expect((yield* Effect.flip(runner.run(sh("kill -9 $$", { okExitCodes: "any" })))).exitCode).toBeNull()
  })

  real("tells a missing program from a missing directory, and quotes no argument", function* (runner) {
    const missing = yield* Effect.flip(runner.run({ program: "no-such-program", args: ["private"] }))
    expect(missing.message).toBe("no-such-program was not found; install it or add it to PATH.")
    expect((yield* Effect.flip(runner.run(sh("true", { cwd: "/no/such/dir" })))).label).toBe("directory")
    expect((yield* Effect.flip(runner.run(sh("true", { cwd: "/dev/null" })))).detail).toBe("ENOTDIR")
  })

  real("refuses NUL and oversized arguments", function* (runner) {
    expect((yield* Effect.flip(runner.run(sh("a\0b"))))._tag).toBe("ArgumentRefused")
    expect((yield* Effect.flip(runner.run(sh("x".repeat(200_000)))))._tag).toBe("ArgumentRefused")
  })

  real("ends a child and a grandchild that ignore SIGTERM", function* (runner) {
    const pids = []
    const onStderr = (line) => Effect.sync(() => pids.push(...line.split(" ").map(Number)))
    const script = "trap '' TERM; sleep 600 & echo $$ $! >&2; wait"
    const error = yield* Effect.flip(runner.run(sh(script, { timeout: "1 second", onStderr })))
    expect(error._tag).toBe("ProcessTimeout")
    expect(pids).toHaveLength(2)
    yield* Effect.sleep("20 millis").pipe(Effect.repeat({ while: () => pids.some(alive), times: 250 }))
    expect(pids.filter(alive)).toEqual([])
  })

  real("returns while a daemon that the child left holds stderr", function* (runner) {
    const pid = Number((yield* runner.run(sh("sleep 600 >/dev/null & echo $!"))).stdout)
    expect(alive(pid)).toBe(true)
    process.kill(pid)
  })

  real("returns while a daemon that the child left holds stdout, as a pre-push hook's does", function* (runner) {
    const pid = Number((yield* runner.run(sh("sleep 600 & echo $!"))).stdout)
    expect(alive(pid)).toBe(true)
    process.kill(pid)
  })

  real("gives a slow reader all that an ended child wrote", function* (runner) {
    const pieces = runner.stream(sh("for n in $(seq 30); do echo $n; sleep 0.01; done"))
    let pause = 1500
    const slowly = Stream.tap(pieces, () => Effect.map(Effect.sleep(pause), () => (pause = 0)))
    expect(Buffer.concat([...(yield* Stream.runCollect(slowly))]).toString()).toMatch(/^1\n(\d+\n){28}30\n$/)
  })

  real("runs a cleanup command for a caller that was interrupted", function* (runner) {
    const said = []
    const cleanup = runner.run(sh("sleep 0.1; echo done", { timeout: "1 minute" }))
    yield* Effect.never.pipe(
      Effect.onInterrupt(() => Effect.orDie(Effect.tap(cleanup, ({ stdout }) => said.push(stdout)))),
      Effect.timeoutOption("1 millis"),
    )
    expect(said).toEqual(["done\n"])
  })

  real("caps collected output", function* (runner) {
    const error = yield* Effect.flip(runner.run({ program: "yes", args: [], maxOutputBytes: 100_000 }))
    expect(error).toMatchObject({ _tag: "OutputTooLarge", limit: 100_000 })
  })

  real("ends a streamed program when the reader has enough, and fails after its data", function* (runner) {
    const first = yield* runner.stream(sh("echo $$; exec yes")).pipe(Stream.take(1), Stream.runCollect)
    expect(alive(Number.parseInt(Buffer.from(Chunk.unsafeHead(first)).toString(), 10))).toBe(false)
    const seen = yield* runner.stream(sh("echo a; exit 2")).pipe(Stream.decodeText(), Stream.either, Stream.runCollect)
    expect([...seen].map((either) => either.right ?? either.left.exitCode)).toEqual(["a\n", 2])
  })

  real("holds a conversation until the program ends", function* (runner) {
    const talk = yield* runner.open(sh("read a; echo $a$a; read b; exit 4"))
    yield* talk.write("x\n")
    expect(Buffer.from(yield* talk.read).toString()).toBe("xx\n")
    yield* talk.write("\n")
    expect((yield* Effect.flip(talk.read)).exitCode).toBe(4)
  })

  real("removes variables, and keeps secrets out of errors and the log", function* (runner) {
    const lines = []
    const env = { HOME: undefined, TOKEN: Redacted.make("s3cret") }
    const error = yield* runner.run(sh("echo [$HOME] $TOKEN https://me:pw@host/x >&2; exit 1", { env })).pipe(
      Effect.flip,
      Logger.withMinimumLogLevel(LogLevel.Debug),
      Effect.provide(
        Logger.replace(
          Logger.defaultLogger,
          Logger.make(({ message }) => lines.push(String(message))),
        ),
      ),
    )
    expect(error.stderr).toBe("[] <redacted> https://host/x\n")
    expect(lines).toEqual([expect.stringMatching(/^sh -c .* https:\/\/host\/x .*\(exit 1, \d+ ms\)$/)])
  })
})

describe("Runner on a script", () => {
  it.effect("leaves the command of an uninterruptible caller running when that is interrupted", () =>
    Effect.gen(function* () {
      const runner = yield* Runner.make()
      const fiber = yield* Effect.forkDaemon(Effect.uninterruptible(runner.run({ program: "git", args: ["gc"] })))
      yield* TestClock.adjust("1 second")
      yield* Fiber.interruptFork(fiber)
      yield* TestClock.adjust("5 seconds")
      expect(yield* ScriptedExecutor.calls).toMatchObject([{ signals: [] }])
    }).pipe(Effect.provide(ScriptedExecutor.layer([{ argv: ["git", "gc"], hang: true }]))),
  )

  it.effect("answers an uninterruptible caller with no time passing", () =>
    Effect.gen(function* () {
      const runner = yield* Runner.make()
      expect((yield* Effect.uninterruptible(runner.run({ program: "git", args: ["gc"] }))).stdout).toBe("done")
    }).pipe(Effect.provide(ScriptedExecutor.layer([{ argv: ["git", "gc"], stdout: "done" }]))),
  )

  it.effect("sends SIGTERM at the deadline and SIGKILL a second later", () =>
    Effect.gen(function* () {
      const runner = yield* Runner.make({ timeout: "5 seconds" })
      const fiber = yield* Effect.fork(Effect.flip(runner.run({ program: "git", args: ["-c", "a=b", "fetch"] })))
      const signals = Effect.map(ScriptedExecutor.calls, ([call]) => [...call.signals])
      yield* TestClock.adjust("5 seconds")
      expect(yield* signals).toEqual(["SIGTERM"])
      yield* TestClock.adjust("1 second")
      expect(yield* signals).toEqual(["SIGTERM", "SIGKILL"])
      expect(yield* Fiber.join(fiber)).toMatchObject({ _tag: "ProcessTimeout", command: "git fetch", millis: 5000 })
    }).pipe(
      Effect.provide(
        ScriptedExecutor.layer([{ argv: ["git", "-c", "a=b", "fetch"], hang: true, ignoreSigterm: true }]),
      ),
    ),
  )
})
