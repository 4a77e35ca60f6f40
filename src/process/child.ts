// The life of one child process: start it, drain its pipes, and make sure that it ends with the scope.
import * as Command from "@effect/platform/Command"
import type { CommandExecutor, Process } from "@effect/platform/CommandExecutor"
import type { PlatformError } from "@effect/platform/Error"
import * as Channel from "effect/Channel"
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Scheduler from "effect/Scheduler"
import * as Scope from "effect/Scope"
import * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"
import { overlong } from "./arguments.js"
import { drain } from "./concurrency.js"
import { commandLine, type Invocation, scrub } from "./invocation.js"
import { ArgumentRefused, type ProcessError, ProgramMissing } from "./ProcessError.js"
import { isWindows, programPath } from "./platform.js"
import { logUntraced } from "./spans.js"

/** How a process ended; `exitCode` is null after a signal. */
export interface ExitStatus {
  readonly exitCode: number | null
  readonly signal?: string
  readonly stderr: string
}

export interface Pipes {
  readonly stdin: Stream.Stream<Uint8Array>
  readonly onStdout: (bytes: Uint8Array) => Effect.Effect<void, ProcessError>
}

const TERMINATE_GRACE = "1 second"
// A daemon that a hook or ssh leaves behind holds the pipes open long after the command has ended.
const PIPE_GRACE = "250 millis"
const STDERR_KEPT = 1 << 20

// Node discards the output of a child that exits before anyone listens. The default scheduler sometimes yields to
// the event loop, which would let that happen; this one stays on the microtask queue.
const beforeNextEvent = new Scheduler.MixedScheduler(Number.POSITIVE_INFINITY)

const checkArguments = (invocation: Invocation, program: string): Effect.Effect<void, ArgumentRefused> => {
  const refuse = (value: string, problem: string) =>
    new ArgumentRefused({ label: "argument", value: scrub(invocation, value), problem })
  const broken = invocation.args.find((value) => value.includes("\0"))
  if (broken !== undefined) return refuse(broken, "holds a NUL character")
  const long = overlong([program, ...invocation.args])
  return long === undefined ? Effect.void : refuse(long.value, long.problem)
}

// The PlatformError itself is dropped, because it quotes the whole argv.
const startFailure = ({ program, cwd }: Invocation, error: PlatformError): ProcessError => {
  if (error.module === "FileSystem") {
    return new ArgumentRefused({ label: "directory", value: cwd ?? ".", problem: "does not exist or cannot be read" })
  }
  const reason = error._tag === "SystemError" ? error.reason : "BadArgument"
  return new ProgramMissing({ program, detail: reason === "NotFound" ? undefined : reason })
}

const read = <E, F>(pipe: Stream.Stream<Uint8Array, E>, take: (bytes: Uint8Array) => Effect.Effect<unknown, F>) =>
  drain(Stream.toChannel(pipe), (chunk) => Effect.as(Effect.forEach(chunk, take, { discard: true }), true))

const feed = (input: Pipes["stdin"], { stdin }: Process) =>
  drain(Channel.pipeTo(Stream.toChannel(input), Sink.toChannel(stdin)), () => Effect.succeed(true))

const readStderr = (invocation: Invocation, process: Process, seen: { text: string }) => {
  const decoder = new TextDecoder()
  let partial = ""
  const { onStderr } = invocation
  const report = (line: string) => (line === "" || !onStderr ? Effect.void : onStderr(scrub(invocation, line)))
  return read(process.stderr, (bytes) => {
    const text = decoder.decode(bytes, { stream: true })
    seen.text = (seen.text + text).slice(-STDERR_KEPT)
    if (onStderr === undefined) return Effect.void
    const lines = (partial + text).split(/[\r\n]/)
    partial = (lines.pop() ?? "").slice(-STDERR_KEPT)
    return Effect.forEach(lines, report)
  }).pipe(
    Effect.flatMap(() => report(partial)),
    Effect.ignore,
  )
}

/** How many pieces of stdout have come, and how many of them the caller has taken. */
interface Flow {
  received: number
  delivered: number
}

/** Ends once the pipe has had nothing to give for a while. A slow caller does not count as an empty pipe. */
const untilQuiet = (flow: Flow): Effect.Effect<void> =>
  Effect.gen(function* () {
    // Two waits, because after a stall of this process a timer can fire before the pipe is read.
    for (let quiet = 0; quiet < 2; ) {
      const before = flow.delivered
      yield* Effect.sleep(PIPE_GRACE)
      quiet = flow.received === before ? quiet + 1 : 0
    }
  })

const detached = <A, E>(effect: Effect.Effect<A, E>) => Effect.forkDaemon(Effect.interruptible(effect))

// On a fiber of its own, because a timeout cannot work on one that is uninterruptible or already interrupted.
const within = <A, E>(effect: Effect.Effect<A, E>, grace: Duration.DurationInput) =>
  Effect.flatMap(detached(Effect.timeout(effect, grace)), Fiber.join)

/** Starts a child that ends with the scope, and gives the effect that waits for its output and its exit. */
export const start = (
  executor: CommandExecutor,
  invocation: Invocation,
  env: Record<string, string>,
  pipes: Pipes,
): Effect.Effect<Effect.Effect<ExitStatus, ProcessError>, ProcessError, Scope.Scope> =>
  Effect.gen(function* () {
    const program = programPath(invocation.program, env)
    yield* checkArguments(invocation, program)
    const bare = Command.env(Command.make(program, ...invocation.args), env, { extendEnv: false })
    const command = invocation.cwd === undefined ? bare : Command.workingDirectory(bare, invocation.cwd)
    const startedAt = performance.now()
    // When its scope closes, the executor kills the group of a process that failed. Windows has no groups, and may
    // have given that id to a stranger by then, so there the scope stays open and only `terminate` ends a process.
    const owner = yield* isWindows ? Scope.make() : Effect.scope
    const process = yield* Scope.extend(executor.start(command), owner).pipe(
      Effect.mapError((error) => startFailure(invocation, error)),
      // Node throws, rather than emits, the rarer spawn errors such as E2BIG and ENOTDIR.
      Effect.catchAllDefect((defect) => {
        const detail = defect instanceof Error && "code" in defect ? String(defect.code) : undefined
        return detail === undefined ? Effect.die(defect) : new ProgramMissing({ program: invocation.program, detail })
      }),
    )

    const seen = { text: "" }
    const flow: Flow = { received: 0, delivered: 0 }
    const deliver = (bytes: Uint8Array) => {
      flow.received++
      return Effect.map(pipes.onStdout(bytes), () => flow.delivered++)
    }
    const stdout = yield* detached(
      read(process.stdout, deliver).pipe(Effect.catchTags({ SystemError: Effect.die, BadArgument: Effect.die })),
    )
    const stderr = yield* detached(readStderr(invocation, process, seen))
    // A program may exit without reading its input; its exit code tells whether that matters.
    const stdin = yield* detached(Effect.ignore(feed(pipes.stdin, process)))

    const kill = (signal: "SIGTERM" | "SIGKILL") =>
      isWindows ? Effect.whenEffect(process.kill(signal), process.isRunning) : Effect.asSome(process.kill(signal))
    // Closed stderr shows that the rest of the process group has gone too.
    const terminate = within(Effect.zipRight(kill("SIGTERM"), Fiber.await(stderr)), TERMINATE_GRACE).pipe(
      Effect.orElse(() => kill("SIGKILL")),
      Effect.ignore,
    )
    let exitCode: number | null | undefined
    // The pipes' fibers outlive the process: with nobody listening, a late EPIPE would be an uncaught exception.
    yield* Effect.addFinalizer(() =>
      Effect.gen(function* () {
        if (exitCode === undefined) yield* terminate
        yield* Fiber.interruptAll([stdout, stderr, stdin].filter((fiber) => fiber.unsafePoll() === null))
        const ending = exitCode === undefined ? "stopped" : `exit ${exitCode}`
        const millis = Math.round(performance.now() - startedAt)
        yield* logUntraced(() => `${commandLine(invocation)} (${ending}, ${millis} ms)`)
      }),
    )

    return Effect.gen(function* () {
      const exit = Effect.orElseSucceed(process.exitCode, () => null)
      // On a fiber of its own: under an uninterruptible caller, a race would wait for its loser.
      const printed = Effect.raceFirst(Fiber.join(stdout), Effect.zipRight(exit, untilQuiet(flow)))
      yield* Effect.flatMap(detached(printed), Fiber.join)
      const code = yield* exit
      exitCode = code
      if (stderr.unsafePoll() === null) yield* Effect.ignore(within(Fiber.await(stderr), PIPE_GRACE))
      // The executor names the signal only in its message.
      const why = code === null ? yield* Effect.match(process.exitCode, { onFailure: String, onSuccess: () => "" }) : ""
      const signal = /\bSIG[A-Z0-9]+/.exec(why)?.[0]
      return { exitCode: code, ...(signal && { signal }), stderr: scrub(invocation, seen.text) }
    })
  }).pipe(Effect.withScheduler(beforeNextEvent), Effect.uninterruptible)
