/** Runs git, jj, hooks and the forges' CLIs: never through a shell, always with a way to end it. */
import { basename, resolve } from "node:path"
import { CommandExecutor } from "@effect/platform/CommandExecutor"
import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Mailbox from "effect/Mailbox"
import * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { type ExitStatus, type Pipes, start } from "./child.js"
import { makeLimiter } from "./concurrency.js"
import { HeldLocks, lockVariables } from "./heldLocks.js"
import { commandName, type Environment, type Invocation, mergeEnvironment, scrub } from "./invocation.js"
import { OutputTooLarge, type ProcessError, ProcessExit, ProcessTimeout } from "./ProcessError.js"
import { skipWorkingDirectory } from "./platform.js"

export type { Environment, Invocation }

/** What a finished program printed. */
export interface Output {
  readonly exitCode: number
  /** Stdout as UTF-8. */
  readonly stdout: string
  /** Stdout, byte for byte. */
  readonly bytes: Uint8Array
  /** The last MiB of stderr, without secrets. */
  readonly stderr: string
}

/** A running program that answers requests. */
export interface Conversation {
  readonly write: (request: string | Uint8Array) => Effect.Effect<void, ProcessError>
  /** The next piece of stdout. Fails with `ProcessExit` once the program has ended. */
  readonly read: Effect.Effect<Uint8Array, ProcessError>
}

/** What to start in place of the `git` and `jj` on PATH: another name to find there, or a path. */
export interface Programs {
  /** jj uses it too, to reach remotes. */
  readonly git?: string | undefined
  readonly jj?: string | undefined
}

/**
 * Runs programs. Interruption and deadlines send SIGTERM to the process group, and SIGKILL a second later. On Windows
 * they end the process and its descendants at once.
 */
export interface Runner {
  /** The environment that programs start from. */
  readonly environment: Readonly<Record<string, string>>
  /** The programs that were chosen. */
  readonly programs: Programs
  /** Runs a program to its end and collects its output. */
  readonly run: (invocation: Invocation) => Effect.Effect<Output, ProcessError>
  /** A program's stdout, with backpressure and no cap. Leaving the stream early ends the program. */
  readonly stream: (invocation: Invocation) => Stream.Stream<Uint8Array, ProcessError>
  /** Starts a program that lives, without a deadline, until the scope closes. */
  readonly open: (invocation: Invocation) => Effect.Effect<Conversation, ProcessError, Scope.Scope>
}

/** The tag of the runner. Providing one is optional: see {@link current}. */
export const Runner: Context.Tag<Runner, Runner> = Context.GenericTag("vcs-toolkit/Runner")

/** Settings for every program that a runner starts. */
export interface Options {
  /** Changes to the environment of this process. */
  readonly env?: Environment | undefined
  /** A relative path starts at this process's directory. */
  readonly programs?: Programs | undefined
  /** The deadline of each command. Default: none. */
  readonly timeout?: Duration.DurationInput | undefined
  /** The cap on the stdout that `run` collects. Default: 256 MiB. */
  readonly maxOutputBytes?: number | undefined
  /** How many `run` calls have a process at one time. Default: 16. */
  readonly concurrency?: number | undefined
}

const STDOUT_IN_ERRORS = 64 * 1024

const toBytes = (input: string | Uint8Array): Uint8Array => (typeof input === "string" ? Buffer.from(input) : input)

const inputOf = ({ stdin }: Invocation): Pipes["stdin"] =>
  stdin === undefined ? Stream.empty : Stream.make(toBytes(stdin))

const exitError = (invocation: Invocation, ending: ExitStatus, stdout = ""): ProcessExit =>
  new ProcessExit({ ...ending, command: commandName(invocation), stdout: scrub(invocation, stdout) })

const isAcceptedExit = ({ okExitCodes = [0] }: Invocation, exitCode: number | null): exitCode is number =>
  exitCode !== null && (okExitCodes === "any" || okExitCodes.includes(exitCode))

// A child would look for a relative path in the repository that it runs in.
const anchored = (program: string | undefined): string | undefined =>
  program === undefined || basename(program) === program ? program || undefined : resolve(program)

/** Makes a runner on the `CommandExecutor`. Each command is a span, and a line in the log at level Debug. */
export const make = (options: Options = {}): Effect.Effect<Runner, never, CommandExecutor> =>
  Effect.map(CommandExecutor, (executor): Runner => {
    skipWorkingDirectory()
    const environment = mergeEnvironment(process.env, options.env)
    const limited = makeLimiter(options.concurrency ?? 16)
    const programs: Record<string, string | undefined> = {
      git: anchored(options.programs?.git),
      jj: anchored(options.programs?.jj),
    }
    const chosen = (invocation: Invocation) => ({
      ...invocation,
      program: programs[invocation.program] ?? invocation.program,
    })

    const launch = (invocation: Invocation, pipes: Pipes) =>
      Effect.flatMap(HeldLocks, (held) => {
        const env = mergeEnvironment(environment, { ...invocation.env, ...lockVariables(held) })
        return start(executor, chosen(invocation), env, pipes)
      })

    const complete = (invocation: Invocation, onStdout: Pipes["onStdout"]): Effect.Effect<ExitStatus, ProcessError> => {
      const command = commandName(invocation)
      const duration = invocation.timeout ?? options.timeout
      const ending = Effect.scoped(Effect.flatten(launch(invocation, { stdin: inputOf(invocation), onStdout }))).pipe(
        Effect.tap(({ exitCode }) => Effect.annotateCurrentSpan("process.exit.code", exitCode ?? -1)),
      )
      return Effect.withSpan(
        duration === undefined
          ? ending
          : Effect.timeoutFail(ending, {
              duration,
              onTimeout: () => new ProcessTimeout({ command, millis: Duration.toMillis(duration) }),
            }),
        command,
        { captureStackTrace: false },
      )
    }

    const run: Runner["run"] = (invocation) =>
      Effect.gen(function* () {
        const limit = invocation.maxOutputBytes ?? options.maxOutputBytes ?? 256 * 1024 * 1024
        const chunks: Array<Uint8Array> = []
        let size = 0
        const ending = yield* complete(invocation, (bytes) => {
          chunks.push(bytes)
          size += bytes.length
          return size > limit ? new OutputTooLarge({ command: commandName(invocation), limit }) : Effect.void
        })
        const bytes = Buffer.concat(chunks, size)
        if (!isAcceptedExit(invocation, ending.exitCode)) {
          return yield* exitError(invocation, ending, bytes.subarray(-STDOUT_IN_ERRORS).toString())
        }
        let text: string | undefined
        return {
          exitCode: ending.exitCode,
          stderr: ending.stderr,
          bytes,
          get stdout() {
            text ??= bytes.toString()
            return text
          },
        }
      }).pipe(limited)

    const stream: Runner["stream"] = (invocation) =>
      Effect.gen(function* () {
        const output = yield* Mailbox.make<Uint8Array, ProcessError>(16)
        yield* complete(invocation, (bytes) => Effect.asVoid(output.offer(bytes))).pipe(
          Effect.flatMap((ending) =>
            isAcceptedExit(invocation, ending.exitCode) ? Effect.void : exitError(invocation, ending),
          ),
          Mailbox.into(output),
          Effect.interruptible,
          Effect.forkScoped,
        )
        return Mailbox.toStream(output)
      }).pipe(Stream.unwrapScoped)

    const open: Runner["open"] = (invocation) =>
      Effect.gen(function* () {
        const input = yield* Mailbox.make<Uint8Array>()
        const output = yield* Mailbox.make<Uint8Array, ProcessError>(16)
        const ending = yield* launch(invocation, {
          stdin: Mailbox.toStream(input),
          onStdout: (bytes) => Effect.asVoid(output.offer(bytes)),
        })
        yield* ending.pipe(
          Effect.flatMap((ended) => exitError(invocation, ended)),
          Mailbox.into(output),
          Effect.interruptible,
          Effect.forkScoped,
        )
        return {
          write: (request) => Effect.asVoid(input.offer(toBytes(request))),
          // The mailbox only ever ends in a failure.
          read: Effect.catchTag(output.take, "NoSuchElementException", Effect.die),
        }
      })

    return { environment, programs, run, stream, open }
  })

/** A runner with the given settings, for the layers above it. */
export const layer = (options?: Options): Layer.Layer<Runner, never, CommandExecutor> =>
  Layer.effect(Runner, make(options))

/** The provided runner, or one with the default settings. */
export const current: Effect.Effect<Runner, never, CommandExecutor> = Effect.flatMap(
  Effect.serviceOption(Runner),
  Option.match({ onNone: () => make(), onSome: Effect.succeed }),
)
