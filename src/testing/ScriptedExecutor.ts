/** A `CommandExecutor` that plays a script in place of starting processes. */
import * as Command from "@effect/platform/Command"
import * as CommandExecutor from "@effect/platform/CommandExecutor"
import { SystemError } from "@effect/platform/Error"
import * as Context from "effect/Context"
import * as Deferred from "effect/Deferred"
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Inspectable from "effect/Inspectable"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"
import { isWindows, programName } from "../process/platform.js"
import { makeScript } from "./script.js"

/** One expected command and its reply. */
export interface Step {
  /** The exact argv, program first. */
  readonly argv: ReadonlyArray<string>
  readonly stdout?: string | Uint8Array
  readonly stderr?: string
  /** Default: 0. */
  readonly exitCode?: number
  /** How long the process runs after it has printed. */
  readonly delay?: Duration.DurationInput
  /** The process runs until it is killed. */
  readonly hang?: boolean
  /** The process survives SIGTERM. */
  readonly ignoreSigterm?: boolean
  /** The program is not installed. */
  readonly missing?: boolean
}

/** A command that was started. */
export interface Call {
  readonly argv: ReadonlyArray<string>
  readonly cwd: string | undefined
  readonly env: Readonly<Record<string, string>>
  readonly stdin: string
  readonly signals: ReadonlyArray<string>
}

/** The record of a script's run. */
export interface ScriptedExecutor {
  readonly calls: Effect.Effect<ReadonlyArray<Call>>
}

/** The tag of the record. */
export const ScriptedExecutor: Context.Tag<ScriptedExecutor, ScriptedExecutor> =
  Context.GenericTag("vcs-toolkit/ScriptedExecutor")

const play = (step: Step, call: { stdin: string; signals: Array<string> }) =>
  Effect.gen(function* () {
    const exit = yield* Deferred.make<CommandExecutor.ExitCode, SystemError>()
    const ended = Effect.ignore(Deferred.await(exit))
    const inputClosed = yield* Deferred.make<void>()
    if (step.hang !== true) {
      // Waiting for the input keeps the record whole; a caller that never writes is not waited for.
      yield* Effect.raceFirst(Deferred.await(inputClosed), Effect.repeatN(Effect.yieldNow(), 50)).pipe(
        Effect.zipRight(step.delay === undefined ? Effect.void : Effect.sleep(step.delay)),
        Effect.zipRight(Deferred.succeed(exit, CommandExecutor.ExitCode(step.exitCode ?? 0))),
        Effect.interruptible,
        Effect.forkScoped,
      )
    }
    const pipe = (content: string | Uint8Array = "") =>
      Stream.concat(Stream.fromIterable(content.length === 0 ? [] : [Buffer.from(content)]), Stream.execute(ended))
    const killed = new SystemError({ module: "Command", method: "exitCode", reason: "Unknown" })
    const process: CommandExecutor.Process = {
      [CommandExecutor.ProcessTypeId]: CommandExecutor.ProcessTypeId,
      ...Inspectable.BaseProto,
      toJSON: () => step.argv,
      pid: CommandExecutor.ProcessId(0),
      exitCode: Deferred.await(exit),
      isRunning: Effect.negate(Deferred.isDone(exit)),
      kill: (signal = "SIGTERM") =>
        Effect.suspend(() => {
          call.signals.push(signal)
          return signal === "SIGTERM" && step.ignoreSigterm === true
            ? ended
            : Effect.asVoid(Deferred.fail(exit, killed))
        }),
      stdin: Sink.forEach((bytes: Uint8Array) =>
        Effect.sync(() => {
          call.stdin += Buffer.from(bytes).toString()
        }),
      ).pipe(Sink.ensuring(Deferred.succeed(inputClosed, undefined))),
      stdout: pipe(step.stdout),
      stderr: pipe(step.stderr),
    }
    return process
  })

/**
 * Each command takes the first unused step with its argv. A command without a step is a defect, and so is a step
 * that is still unused when the layer closes.
 */
export const layer = (script: ReadonlyArray<Step>): Layer.Layer<CommandExecutor.CommandExecutor | ScriptedExecutor> =>
  Layer.scopedContext(
    Effect.gen(function* () {
      const show = ({ argv }: Step) => JSON.stringify(argv)
      const { take } = yield* makeScript(script, { noun: "command", missed: "never ran", show })
      const calls: Array<Call> = []

      const executor = CommandExecutor.makeExecutor((command) =>
        Effect.suspend(() => {
          const [{ command: program, args, cwd, env }] = Command.flatten(command)
          // On Windows the runner has looked the name up.
          const argv = [isWindows ? programName(program) : program, ...args]
          const signals: Array<string> = []
          const call = { argv, cwd: Option.getOrUndefined(cwd), env: Object.fromEntries(env), stdin: "", signals }
          calls.push(call)
          const step = take((step) => show(step) === show({ argv }), show({ argv }))
          return step.missing === true
            ? Effect.fail(new SystemError({ module: "Command", method: "spawn", reason: "NotFound" }))
            : play(step, call)
        }),
      )

      return Context.make(CommandExecutor.CommandExecutor, executor).pipe(
        Context.add(ScriptedExecutor, { calls: Effect.sync(() => [...calls]) }),
      )
    }),
  )

/** The commands started so far, in order. */
export const calls: Effect.Effect<ReadonlyArray<Call>, never, ScriptedExecutor> = Effect.flatMap(
  ScriptedExecutor,
  (record) => record.calls,
)
