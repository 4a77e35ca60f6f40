import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type RepoEffect, Texts } from "../common.js"
import type { Guard, Unlocked } from "../guard.js"
import { checkSelection, type SelectionOptions, selectsNothing } from "../hunks/hunks.js"
import { listed, type RepoError, repoError } from "../RepoError.js"

/** The files that a restore changed. */
export const Restored = Schema.Struct({ paths: Texts })
export interface Restored extends Schema.Schema.Type<typeof Restored> {}

/** What to restore, and for paths the revision to take them from. Default: the head commit. */
export interface RestoreOptions extends SelectionOptions {
  readonly from?: string | undefined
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
  return options.from !== undefined && (options.hunks ?? []).length > 0
    ? repoError("Invalid", "Hunks are uncommitted changes, and come from no revision; give paths with from.")
    : Effect.void
}

/** A backend's methods, behind their guards. */
export const guardRestore = (backend: Unlocked<RestoreWrites>, { check, write }: Guard): RestoreWrites => ({
  restore: (options) =>
    write(
      {
        description: `restore ${listed([...(options.paths ?? []), ...(options.hunks ?? [])])}`,
      },
      Effect.zipRight(requireSensible(options), checkSelection(check, options)),
      backend.restore,
    ),
})
