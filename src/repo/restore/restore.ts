import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { covering, overlapping } from "../../files/relativePaths.js"
import { fromRaw, toRaw } from "../../git/plumbing/rawPaths.js"
import * as Feedback from "../../process/Feedback.js"
import { type RepoEffect, Texts } from "../common.js"
import type { Guard, Unlocked } from "../guard.js"
import { checkSelection, type SelectionOptions, selectsNothing } from "../hunks/hunks.js"
import type { FileChange, Timeline } from "../journal/timeline.js"
import { parseWhen } from "../journal/when.js"
import { listed, type RepoError, repoError } from "../RepoError.js"

/** The files that a restore changed. */
export const Restored = Schema.Struct({
  paths: Texts,
  /** Those of them that it deleted, if any. */
  removed: Schema.optional(Texts),
})
export interface Restored extends Schema.Schema.Type<typeof Restored> {}

/** The answer for some files, of which those that `isGone` are deleted. */
export const toRestored = (paths: ReadonlyArray<string>, isGone: (path: string) => boolean): Restored => {
  const removed = paths.filter(isGone)
  return { paths, ...(removed.length > 0 && { removed }) }
}

/** The answer for files that were given this content, or with null none. Their paths are raw. */
export const restoredTo = (files: ReadonlyMap<string, unknown>): Restored =>
  toRestored([...files.keys()].sort().map(fromRaw), (path) => files.get(toRaw(path)) === null)

/** What to restore, and for paths the revision to take them from. Default: the head commit. */
export interface RestoreOptions extends SelectionOptions {
  readonly from?: string | undefined
  /** Instead of `from`: an id from the operation log or a time. The files become what they were on disk then. */
  readonly at?: string | Date | undefined
}

/** Giving up uncommitted changes. */
export interface RestoreWrites {
  /** Makes the paths what they are in a revision, which removes new files, and takes the hunks back. */
  readonly restore: (options: RestoreOptions) => RepoEffect<Restored>
}

/** The error for paths that are neither in the working copy nor in the revision. */
export const nothingAt = (paths: ReadonlyArray<string>): RepoError =>
  repoError(
    "UnknownPath",
    `There is nothing to restore at ${listed(paths)}, or it is ignored; check the path against the status.`,
  )

const requireSensible = (options: RestoreOptions): Effect.Effect<void, RepoError> => {
  if (selectsNothing(options))
    return repoError("Invalid", 'There is nothing to restore; give hunks, or paths such as ".".')
  if (options.at !== undefined && (options.from !== undefined || (options.hunks ?? []).length > 0))
    return repoError("Invalid", "Files are restored from a moment as a whole; give only paths with at.")
  return options.from !== undefined && (options.hunks ?? []).length > 0
    ? repoError("Invalid", "Hunks are uncommitted changes, and come from no revision; give paths with from.")
    : Effect.void
}

/** What a backend supplies. */
export type RestoreBackend = Unlocked<
  RestoreWrites & {
    /** Writes each file as it was `before`, and leaves the index alone. */
    readonly restoreFiles: (read: RepoEffect<ReadonlyArray<FileChange>>) => RepoEffect<Restored>
  }
>

/** The files at some paths that differ from a moment. */
const filesAt = (timeline: Timeline, at: string | Date, paths: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const files = yield* timeline.filesSince(yield* parseWhen(at), covering(paths.map(toRaw)))
    const isChanged = overlapping(files.map(({ name }) => name))
    const unchanged = paths.filter((path) => !isChanged(toRaw(path)))
    if (files.length === 0) {
      const hint = "check the path, or give an earlier moment"
      return yield* repoError("UnknownPath", `The log has no change to ${listed(paths)} since then; ${hint}.`)
    }
    if (unchanged.length > 0) yield* Feedback.notice(`The log has no change to ${listed(unchanged)} since then.`)
    return files
  })

/** A backend's methods, behind their guards. */
export const guardRestore = (backend: RestoreBackend, { check, write }: Guard, timeline: Timeline): RestoreWrites => ({
  restore: (options) =>
    write(
      {
        description: `restore ${listed([...(options.paths ?? []), ...(options.hunks ?? [])])}`,
        isOnLog: options.at !== undefined,
      },
      Effect.zipRight(requireSensible(options), checkSelection(check, options)),
      (checked) =>
        options.at === undefined
          ? backend.restore(checked)
          : backend.restoreFiles(filesAt(timeline, options.at, checked.paths ?? [])),
    ),
})
