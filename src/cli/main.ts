// Runs a program as the whole process: its exit code, its last words, and what signals do to it.
import { constants } from "node:os"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as FiberId from "effect/FiberId"
import * as Option from "effect/Option"
import { nodeLayer } from "../operations/node.js"
import { explain } from "../operations/OperationError.js"
import { failureCode } from "./exit.js"
import type { Program } from "./Subcommand.js"
import { printError } from "./terminal.js"

/** The exit code of a program, whose failure is printed as one sentence. */
export const exitCode = (name: string, program: Program) =>
  program.pipe(
    Effect.scoped,
    Effect.catchAllCause((cause) =>
      Effect.as(
        printError(`${name}: ${explain(cause, Number.POSITIVE_INFINITY)}`),
        Option.match(Cause.failureOption(cause), { onNone: () => 1, onSome: failureCode }),
      ),
    ),
  )

/** Runs a program, and then ends the process. */
export const main = (name: string, program: Program): void => {
  const fiber = exitCode(name, program).pipe(Effect.provide(nodeLayer), Effect.runFork)

  // Children have process groups of their own, so a signal must pass through the fiber's finalizers to reach them.
  const stop = (code: number) => {
    process.exitCode ??= code
    fiber.unsafeInterruptAsFork(FiberId.none)
  }
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => stop(128 + constants.signals[signal]))
  }
  process.stderr.on("error", () => {})
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // A reader that has had enough, such as `head`, is no failure. Windows reports that as EOF.
    const hasLeft = error.code === "EPIPE" || error.code === "EOF"
    if (!hasLeft) process.stderr.write(`${name}: The output could not be written (${error.code}).\n`)
    stop(hasLeft ? 0 : 1)
  })

  fiber.addObserver((exit) => {
    process.exitCode ??= exit._tag === "Success" ? exit.value : 1
    // A daemon that a hook left behind may hold one of our pipes open.
    process.stderr.write("", () => process.exit())
  })
}
