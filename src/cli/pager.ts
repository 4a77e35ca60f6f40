// Sends output that is taller than the terminal to the user's pager.
// biome-ignore lint/style/noRestrictedImports: the Runner's children have no terminal, and a pager needs one.
import { spawn } from "node:child_process"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import { programPath } from "../process/platform.js"
import * as Runner from "../process/Runner.js"
import { Process, Redirect, type Sink, writeStdout } from "./terminal.js"

// git knows the order of GIT_PAGER, core.pager and PAGER. It is asked from outside, so that no repository has a say.
const pagerCommand = Effect.gen(function* () {
  const { env } = yield* Process
  const runner = yield* Runner.current
  return yield* runner.run({ program: "git", args: ["var", "GIT_PAGER"], cwd: "/", env }).pipe(
    Effect.map(({ stdout }) => stdout.trim()),
    Effect.orElseSucceed(() => env.PAGER ?? "less"),
  )
})

interface Pager {
  readonly write: Sink
  /** Ends its input, and waits for the reader to leave. */
  readonly close: Effect.Effect<void>
}

// The setting that names a pager is a shell command.
const startPager = (onQuit: Effect.Effect<void>) =>
  Effect.gen(function* () {
    const { env } = yield* Process
    const command = yield* pagerCommand
    if (command === "" || command === "cat") return undefined
    // Ctrl-C is the pager's to handle. If it is not installed, the output is still shown.
    const child = spawn(programPath("sh", env), ["-c", `trap : INT\n${command}\n[ $? -ne 127 ] || cat`], {
      env: { LESS: "FRX", LV: "-c", ...env },
      stdio: ["pipe", "inherit", "inherit"],
    })
    child.on("error", () => {}).stdin.on("error", () => {})
    if (child.pid === undefined) return undefined
    const closed = new Promise((resolve) => child.once("close", resolve))
    const pager: Pager = {
      write: (data) =>
        Effect.async((resume) => void child.stdin.write(data, (error) => resume(error ? onQuit : Effect.void))),
      close: Effect.promise(() => {
        child.stdin.end()
        return closed
      }),
    }
    return pager
  })

/** Runs an effect whose output is paged if it is long. Gives undefined if the reader left before its end. */
export const withPager = <A, E, R>(
  effect: Effect.Effect<A, E, R>,
): Effect.Effect<A | undefined, E, R | CommandExecutor> =>
  Effect.gen(function* () {
    const { stdout } = yield* Process
    if (!stdout.isTTY || !stdout.rows) return yield* effect
    const outside = yield* Effect.context<CommandExecutor>()
    const quit = yield* Deferred.make<undefined>()
    let held = ""
    let output: Pager | undefined

    const sink: Sink = (data) =>
      Effect.gen(function* () {
        if (output !== undefined) return yield* output.write(data)
        held += data
        // The prompt needs a row too.
        if (held.split("\n", stdout.rows + 1).length <= stdout.rows) return
        const onQuit = Effect.zipRight(Deferred.succeed(quit, undefined), Effect.never)
        const pager = yield* Effect.provide(startPager(onQuit), outside)
        output = pager ?? { write: writeStdout, close: Effect.void }
        yield* output.write(held)
      })

    return yield* effect.pipe(
      Effect.provideService(Redirect, sink),
      Effect.raceFirst(quit),
      Effect.ensuring(Effect.suspend(() => output?.close ?? writeStdout(held))),
    )
  })
