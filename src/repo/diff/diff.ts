import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { FileDiff, FileStat } from "../../diff/model.js"
import type { FilesOptions, RevOptions } from "../../git/arguments.js"
import type * as Git from "../../git/client/diff.js"
import { parseRange } from "../../git/revisionSyntax.js"
import type { RepoEffect } from "../common.js"
import type { Guard, Unchecked } from "../guard.js"
import type { AtOptions } from "../journal/when.js"
import type { Commit, LogReads, NameOptions } from "../log/log.js"
import { type Failure, quoted, repoError } from "../RepoError.js"

/** Picks what a diff compares. With `at`, that is the files as they were on disk then and as they are now. */
export interface DiffOptions extends FilesOptions, AtOptions {
  /** Default: the head commit. Without `to`, `a^!` and `a^-` compare a commit with its parent. */
  readonly from?: string | undefined
  /** Default: the working copy, with its untracked files. */
  readonly to?: string | undefined
  /** Compare from the merge base of `from` and `to`, as a pull request does. */
  readonly mergeBase?: boolean | undefined
  /** Compare with git's index, in place of `to`. jj has none. */
  readonly staged?: boolean | undefined
  /** An id from the operation log: what that entry changed, uncommitted files included. */
  readonly operation?: string | undefined
  /** Leaves out the changes, and the files, that differ only in white space within lines. */
  readonly ignoreWhitespace?: boolean | undefined
}

/** Picks what a diff compares and how much of it is kept. */
export interface PatchOptions
  extends DiffOptions,
    Pick<Git.PatchOptions, "context" | "maxPatchBytes" | "binary" | "encoding"> {}

/** Picks what a diff compares, and whether its lines are counted. */
export interface StatOptions extends DiffOptions, Pick<Git.StatOptions, "namesOnly"> {}

/** Picks a commit, and how much of its diff is kept. */
export interface ShowOptions
  extends RevOptions,
    NameOptions,
    Omit<PatchOptions, "from" | "to" | "mergeBase" | "staged" | "operation" | keyof AtOptions> {}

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
  /** The changed files with their line counts, and no patches. */
  readonly diffStat: (options?: StatOptions) => RepoEffect<ReadonlyArray<FileStat>>
  /** A commit with its diff. Default: the head commit. */
  readonly showCommit: (options?: ShowOptions) => RepoEffect<ShownCommit>
}

/** Gives `from: "a^!"` and `from: "a^-2"` both their ends: a parent, and the commit. */
const withEnds = <O extends DiffOptions>({ resolve }: Unchecked<Pick<LogReads, "resolve">>, options: O | undefined) =>
  Effect.gen(function* () {
    if (options?.from === undefined || options.to !== undefined || !/\^(!|-\d*)$/.test(options.from)) return options
    const range = parseRange(options.from)
    if (range.kind === "alone" && (yield* Effect.isSuccess(resolve(`${range.rev}^2`)))) {
      return yield* repoError(
        "Invalid",
        `${quoted(range.rev)} is a merge; pick a parent to compare it with, as ${range.rev}^-1 does.`,
      )
    }
    return { ...options, from: range.kind === "after" ? range.from : `${range.rev}^`, to: range.rev }
  })

/** A backend's methods, behind their guards. */
export const guardDiff = (
  backend: Unchecked<DiffReads & Pick<LogReads, "resolve">>,
  { check, read, stream }: Guard,
): DiffReads => ({
  diff: (options) =>
    stream(check.options(options), (checked) => Stream.flatMap(withEnds(backend, checked), backend.diff)),
  diffStat: (options) =>
    read(check.options(options), (checked) => Effect.flatMap(withEnds(backend, checked), backend.diffStat)),
  showCommit: (options) => read(check.options(options), backend.showCommit),
})
