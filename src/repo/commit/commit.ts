import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type CommitDetails, checkAuthorship } from "../../git/client/commit.js"
import type { Batch } from "../batch.js"
import type { BranchWrites } from "../branches/branches.js"
import { MaybeText, type RepoEffect, Text, Texts } from "../common.js"
import type { Guard, Unlocked } from "../guard.js"
import { type ChangeOptions, checkSelection } from "../hunks/hunks.js"
import { repoError } from "../RepoError.js"

/** A new commit and the paths that it changed. */
export const Committed = Schema.Struct({ id: Text, changeId: MaybeText, branch: MaybeText, paths: Texts })
export interface Committed extends Schema.Schema.Type<typeof Committed> {}

/** The changes, message and other details of a new commit. */
export interface CommitFields extends ChangeOptions, CommitDetails {
  readonly message: string
  /** Commits even if nothing that is named has changed. With nothing named, the commit is empty. */
  readonly allowEmpty?: boolean | undefined
  /** Commits on a new branch of this name, which starts at the head and becomes the current one. */
  readonly branch?: string | undefined
}

/** A commit names what it holds, as `paths`, `hunks` or `untrack`, or says `allowEmpty`. `paths: ["."]` is everything. */
export type CommitOptions = CommitFields &
  (
    | { readonly paths: ReadonlyArray<string> }
    | { readonly hunks: ReadonlyArray<string> }
    | { readonly untrack: ReadonlyArray<string> }
    | { readonly allowEmpty: true }
  )

/** Making commits. */
export interface CommitWrites {
  /** Commits exactly these paths, new and deleted ones too, and these hunks. Other staged work stays staged. */
  readonly commit: (options: CommitOptions) => RepoEffect<Committed>
}

/** A backend's methods, behind their guards. */
export const guardCommit = (
  backend: Unlocked<CommitWrites>,
  { check, write }: Guard,
  batch: Batch,
  createBranch: BranchWrites["createBranch"],
): CommitWrites => ({
  commit: (options) => {
    const description = `commit: ${options.message}`
    const commit = write(
      { description },
      Effect.zipWith(
        checkSelection(check, options),
        Effect.mapError(checkAuthorship(options), ({ message }) => repoError("Invalid", message)),
        (checked, by) => ({ ...checked, ...by }),
      ),
      backend.commit,
    )
    return options.branch === undefined
      ? commit
      : batch(Effect.zipRight(createBranch(options.branch, { checkout: true }), commit), { description })
  },
})
