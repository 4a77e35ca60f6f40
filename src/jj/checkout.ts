// Which commands update the files on disk, and how jj tells that an update went wrong.
import * as Effect from "effect/Effect"
import type { ProcessEffect } from "../git/command.js"
import type { ProcessError } from "../process/ProcessError.js"
import type { Output } from "../process/Runner.js"
import { failedWith } from "../process/retry.js"

const keepsFiles =
  /^(bookmark|commit|config|describe|file|metaedit|split|tag|workspace|util snapshot|git (export|push|remote))( |$)/

/** The setting that keeps a fetch or an import from abandoning commits, and so from taking their files off the disk. */
export const KEEP_UNREACHABLE = "--config=git.abandon-unreachable-commits=false"

/** Whether a command can change the files of its workspace. One that is not known can. */
export const mayCheckOut = (args: ReadonlyArray<string>): boolean => {
  const words = args.filter((arg) => !arg.startsWith("-"))
  return !args.includes(KEEP_UNREACHABLE) && !keepsFiles.test(words.slice(0, 2).join(" "))
}

/** Whether jj left something on the disk where it should have written or removed a file. */
export const didSkipUpdates = ({ stderr }: Output): boolean => /updates were skipped/.test(stderr)

/** Whether jj wrote a file where it had none. */
export const didAddFiles = ({ stderr }: Output): boolean => /^Added [1-9]\d* files/m.test(stderr)

/** Whether jj wrote or removed any file. */
export const didChangeFiles = ({ stderr }: Output): boolean => /^Added \d+ files/m.test(stderr)

/** Whether a command recorded its operation, and then could not write the files. A signal leaves no word of it. */
export const failedToCheckOut = (error: ProcessError, snapshot: ProcessEffect<unknown>): Effect.Effect<boolean> => {
  if (error._tag !== "ProcessExit") return Effect.succeed(false)
  if (error.exitCode !== null) return Effect.succeed(error.stderr.includes("Failed to check out commit"))
  return Effect.match(snapshot, { onSuccess: () => false, onFailure: failedWith(/working copy is stale/) })
}
