import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { PathsOptions } from "../../git/arguments.js"
import { type RepoEffect, Text } from "../common.js"
import type { Confinement } from "../confinement.js"
import type { Guard, Unchecked } from "../guard.js"
import type { RepoError } from "../RepoError.js"

/** One smallest separate change. Its id comes from its content. */
export const Hunk = Schema.Struct({ id: Text, path: Text, patch: Text })
export interface Hunk extends Schema.Schema.Type<typeof Hunk> {}

/** Picks changes: all of those at `paths`, and these `hunks`. */
export interface SelectionOptions extends PathsOptions {
  /** Ids from `Repo.hunks`. `ID:2-4` and `ID:1,3` pick some of a hunk's changed lines, which count from 1. */
  readonly hunks?: ReadonlyArray<string> | undefined
}

/** Picks uncommitted changes for a commit. */
export interface ChangeOptions extends SelectionOptions {
  /** Files or directories that leave the repository and stay on disk. */
  readonly untrack?: ReadonlyArray<string> | undefined
}

/** Questions about hunks. */
export interface HunkReads {
  /** The uncommitted changes, untracked files included, or with `rev` those of a commit against its first parent. */
  readonly hunks: (options?: PathsOptions & { readonly rev?: string | undefined }) => RepoEffect<ReadonlyArray<Hunk>>
}

/** Whether the options pick nothing. */
export const selectsNothing = ({ paths = [], hunks = [], untrack = [] }: ChangeOptions): boolean =>
  paths.length + hunks.length + untrack.length === 0

/** The path check of options that pick changes. */
export const checkSelection = <O extends ChangeOptions>(check: Confinement, options: O): Effect.Effect<O, RepoError> =>
  Effect.zipWith(check.files(options.paths ?? []), check.files(options.untrack ?? []), (paths, untrack) => ({
    ...options,
    paths,
    untrack,
  }))

/** A backend's methods, behind their guards. */
export const guardHunks = (backend: Unchecked<HunkReads>, { check, read }: Guard): HunkReads => ({
  hunks: (options) => read(check.options(options), backend.hunks),
})
