import type * as Stream from "effect/Stream"
import type { FileDiff, FileStat } from "../../diff/model.js"
import type { Answer, FilesOptions, RevOptions } from "../common.js"
import type { Guard, Unchecked } from "../guard.js"
import type { Commit } from "../log/log.js"
import type { Failure } from "../RepoError.js"

/** Picks what a diff compares. */
export interface DiffOptions extends FilesOptions {
  /** Default: the head commit. */
  readonly from?: string | undefined
  /** Default: the working copy, with its untracked files. */
  readonly to?: string | undefined
  /** Compare from the merge base of `from` and `to`, as a pull request does. */
  readonly mergeBase?: boolean | undefined
  /** Compare with git's index, in place of `to`. jj has none. */
  readonly staged?: boolean | undefined
  /** Leaves out the changes, and the files, that differ only in white space within lines. */
  readonly ignoreWhitespace?: boolean | undefined
}

/** Picks what a diff compares and how much of it is kept. */
export interface PatchOptions extends DiffOptions {
  /** Default: 3. */
  readonly context?: number | undefined
  /** Holds no more than this of each file's patch in memory. Line counts stay right. */
  readonly maxPatchBytes?: number | undefined
}

/** Picks what a diff compares, and whether its lines are counted. */
export interface StatOptions extends DiffOptions {
  /** Reads no patch, which leaves the counts null and `binary` false. */
  readonly namesOnly?: boolean | undefined
}

/** Picks a commit, and how much of its diff is kept. */
export interface ShowOptions extends RevOptions, Omit<PatchOptions, "from" | "to" | "mergeBase" | "staged"> {}

/** A commit and what it changed. */
export interface ShownCommit {
  readonly commit: Commit
  /** Against the first parent, or against nothing for a root commit. */
  readonly diff: Stream.Stream<FileDiff, Failure>
}

/** Questions about what differs between commits or files. */
export interface DiffReads {
  /** One element for each file, in path order. */
  readonly diff: (options?: PatchOptions) => Stream.Stream<FileDiff, Failure>
  readonly diffStat: (options?: StatOptions) => Answer<ReadonlyArray<FileStat>>
  readonly showCommit: (options?: ShowOptions) => Answer<ShownCommit>
}

/** A backend's methods, behind their guards. */
export const guardDiff = (backend: Unchecked<DiffReads>, { check, read, stream }: Guard): DiffReads => ({
  diff: (options) => stream(check.options(options), backend.diff),
  diffStat: (options) => read(check.options(options), backend.diffStat),
  showCommit: (options) => read(check.options(options), backend.showCommit),
})
