// Runs a program as the whole process: its exit code, its last words, and what signals do to it.
import { constants } from "node:os"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as FiberId from "effect/FiberId"
import * as Option from "effect/Option"
import type { ForgeErrorReason } from "../forge/ForgeError.js"
import { nodeLayer } from "../operations/node.js"
import type { Verdict } from "../operations/Operation.js"
import { explain, type Failure, type OperationError } from "../operations/OperationError.js"
import type { RepoErrorReason } from "../repo/RepoError.js"
import type { Program } from "./Subcommand.js"
import { printError } from "./terminal.js"

type Reasoned = Extract<Failure, { readonly reason: string }>
type Outcome =
  RepoErrorReason | ForgeErrorReason | OperationError["reason"] | Exclude<Failure, Reasoned>["_tag"] | Verdict

// docs/cli.md explains these.
const codes: Readonly<Record<Outcome, number>> = {
  ProcessExit: 1,
  UnparsableOutput: 1,
  Undecodable: 1,
  OutputTooLarge: 1,
  TooLarge: 1,
  DiskFull: 1,

  noMatch: 1,
  differences: 1,

  Invalid: 2,
  ArgumentRefused: 2,

  NotARepository: 3,
  UnknownRevision: 3,
  UnknownPath: 3,
  NotFound: 3,

  Unauthenticated: 4,
  Forbidden: 4,
  CredentialError: 4,
  Disabled: 4,
  Rejected: 4,
  PermissionDenied: 4,

  NoWorkingTree: 5,
  AlreadyExists: 5,
  NothingToCommit: 5,
  Dirty: 5,
  Conflicted: 5,
  Conflict: 5,
  InProgress: 5,
  NothingInProgress: 5,
  InUse: 5,
  NotMerged: 5,
  NoBranch: 5,

  Unsupported: 6,
  UnsupportedVersion: 6,
  ProgramMissing: 6,

  Locked: 7,
  RateLimited: 7,
  Unavailable: 7,
  Timeout: 7,
  ProcessTimeout: 7,

  Untrusted: 8,

  conflicts: 9,
  failing: 10,
  pending: 11,
  none: 12,
}

const reasonOf = (failure: Failure): Outcome => ("reason" in failure ? failure.reason : failure._tag)

const failureCode = (failure: Failure): number => codes[reasonOf(failure)]

/** A failure as `--json` prints it. */
export const failureJson = (cause: Cause.Cause<Failure>): string =>
  JSON.stringify({
    reason: Option.match(Cause.failureOption(cause), { onNone: () => "Unexpected", onSome: reasonOf }),
    message: explain(cause, Number.POSITIVE_INFINITY),
  })

export const verdictCode = (verdict: Verdict | undefined): number => (verdict === undefined ? 0 : codes[verdict])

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
