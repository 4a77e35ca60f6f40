import * as Schema from "effect/Schema"
import { MaybeText, type RepoEffect, Text } from "../common.js"
import { type Guard, noPaths, type Unchecked, type Unlocked } from "../guard.js"

/** A worktree or jj workspace, by its absolute path. */
export const Worktree = Schema.Struct({ path: Text, branch: MaybeText, head: MaybeText })
export interface Worktree extends Schema.Schema.Type<typeof Worktree> {}

/** Questions about worktrees. */
export interface WorktreeReads {
  /** The main worktree comes first. */
  readonly worktrees: RepoEffect<ReadonlyArray<Worktree>>
}

/** Changes to worktrees. */
export interface WorktreeWrites {
  /**
   * Checks out `branch` at `path`. A new one starts at `base`; without that, it tracks the branch of its name on the
   * only remote that has one, or else starts at the head commit.
   */
  readonly createWorktree: (
    path: string,
    options: { readonly branch: string; readonly base?: string | undefined },
  ) => RepoEffect<Worktree>
  /** Refuses the main worktree and, without `force`, one with uncommitted changes or, on jj, ignored files. */
  readonly removeWorktree: (path: string, options?: { readonly force?: boolean | undefined }) => RepoEffect<Worktree>
}

/** A backend's methods, behind their guards. */
export const guardWorktrees = (
  backend: Unchecked<WorktreeReads> & Unlocked<WorktreeWrites>,
  { check, read, write }: Guard,
): WorktreeReads & WorktreeWrites => ({
  worktrees: read(noPaths, () => backend.worktrees),
  createWorktree: (path, options) =>
    write({ description: `create worktree ${path}`, standsAlone: true }, check.newWorktree(path), (path) =>
      backend.createWorktree(path, options),
    ),
  removeWorktree: (path, options) =>
    write({ description: `remove worktree ${path}`, standsAlone: true }, check.worktree(path), (path) =>
      backend.removeWorktree(path, options),
    ),
})
