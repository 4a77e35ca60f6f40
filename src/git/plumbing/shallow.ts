// Where a shallow clone's history is cut off, and what that could hide.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../../files/Files.js"
import { ProcessExit } from "../../process/ProcessError.js"
import { retryLockContention } from "../../process/retry.js"
import type { Plumbing, ProcessEffect } from "../command.js"
import { asLines, outputLines, records } from "../output.js"
import { commitDates, commitsBetween, octopusMergeBases } from "./history.js"

/** The commits whose parents are cut off. A complete clone has none. */
export const readBoundary = (fs: Files, commonDir: string): Effect.Effect<ReadonlyArray<string>> =>
  Effect.suspend(() => fs.readFileString(join(commonDir, "shallow"))).pipe(
    Effect.match({ onFailure: () => [], onSuccess: (text) => records(text, "\n") }),
  )

/** The commits that any ref, reflog or one of `tips` reaches, and whose parents are not cut off. */
export const uncutCommits = (
  git: Plumbing,
  boundary: ReadonlyArray<string>,
  tips: ReadonlyArray<string>,
): ProcessEffect<ReadonlySet<string>> =>
  Effect.map(
    outputLines(git, { args: ["rev-list", "--ignore-missing", "--all", "--reflog", ...tips, "FETCH_HEAD", "--"] }),
    (ids) => {
      const uncut = new Set(ids)
      for (const id of boundary) uncut.delete(id)
      return uncut
    },
  )

/** Takes commits whose parents are here out of the boundary, under git's own lock. git has no command for it. */
export const removeCuts = (fs: Files, commonDir: string, ids: ReadonlySet<string>): ProcessEffect<void> => {
  const [file, lock] = [join(commonDir, "shallow"), join(commonDir, "shallow.lock")]
  const rewrite = () => {
    fs.writeFileSync(lock, "", { flag: "wx" })
    try {
      const kept = records(fs.readFileSync(file, "utf8"), "\n").filter((id) => !ids.has(id))
      if (kept.length > 0) {
        fs.writeFileSync(lock, asLines(kept), { flush: true })
        fs.chmodSync(lock, fs.statSync(file).mode)
        return fs.renameSync(lock, file)
      }
      // Even an empty file marks a clone as shallow.
      fs.unlinkSync(file)
    } catch (error) {
      fs.unlinkSync(lock)
      throw error
    }
    fs.unlinkSync(lock)
  }
  const failure = (error: unknown) => {
    const cause = fs.existsSync(lock) ? `Unable to create '${lock}': File exists` : String(error)
    const stderr = `${cause}. Some history stays cut off until the clone is deepened again.`
    return new ProcessExit({ command: "git fetch", exitCode: 1, stdout: "", stderr })
  }
  return retryLockContention(Effect.try({ try: rewrite, catch: failure }))
}

/** Those of the boundary that the tips reach, and that do not lie behind all their merge bases. */
export const cutsAbove = (
  git: Plumbing,
  boundary: ReadonlyArray<string>,
  bases: ReadonlyArray<string>,
  tips: ReadonlyArray<string>,
): ProcessEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (boundary.length === 0 || bases.some((base) => tips.includes(base))) return []
    const above = yield* commitsBetween(git, bases.length > 1 ? yield* octopusMergeBases(git, bases) : bases, tips)
    return boundary.filter((id) => above.has(id))
  })

/** Whether one of some commits was made no earlier than `base`, and so may descend from it. */
export const anyAsNewAs = (git: Plumbing, ids: ReadonlyArray<string>, base: string): ProcessEffect<boolean> =>
  Effect.map(commitDates(git, [base, ...ids]), (dates) => {
    const timeOf = (id: string) => Date.parse(dates.get(id) ?? "")
    return ids.some((id) => timeOf(id) >= timeOf(base))
  })
