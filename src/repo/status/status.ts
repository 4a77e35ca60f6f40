import * as Schema from "effect/Schema"
import { ChangeKind } from "../../diff/model.js"
import type { PathsOptions } from "../../git/arguments.js"
import { TRUNK_NAMES } from "../../git/plumbing/refs.js"
import { Backend, InProgress, MaybeCount, MaybeText, type RepoEffect, Text } from "../common.js"
import { type Guard, noPaths, type Unchecked } from "../guard.js"

export { InProgress }

/** Facts about a repository that seldom change. */
export const Info = Schema.Struct({
  backend: Backend,
  root: Text,
  versions: Schema.Struct({ git: MaybeText, jj: MaybeText }),
  shallow: Schema.Boolean,
  bare: Schema.Boolean,
  /** The one that a remote named when it was cloned, or else `main`, `master` or `trunk` if there is such a branch. */
  defaultBranch: MaybeText,
})
export interface Info extends Schema.Schema.Type<typeof Info> {}

/** The state of the working copy at one moment. */
export const Snapshot = Schema.Struct({
  backend: Backend,
  /** Null when detached. During a rebase, the branch being rebased. */
  branch: MaybeText,
  /** The commit that uncommitted changes sit on; null before the first commit. */
  head: MaybeText,
  upstream: MaybeText,
  ahead: MaybeCount,
  behind: MaybeCount,
  dirty: Schema.Boolean,
  changeCount: Schema.Int,
  conflicted: Schema.Boolean,
  operation: Schema.NullOr(InProgress),
  /** Only if that operation has put uncommitted edits aside: their stash. `dirty` and `changeCount` leave them out. */
  autostash: Schema.optional(Text),
  /** Only on jj: the change id of `@`, its description, and whether a commit on top of it has conflicts. */
  changeId: Schema.optional(Text),
  description: Schema.optional(Text),
  conflictedDescendant: Schema.optional(Schema.Boolean),
})
export interface Snapshot extends Schema.Schema.Type<typeof Snapshot> {}

/** The branch, and what has stopped halfway on it. */
export const Position = Snapshot.pick("branch", "operation", "autostash")
export interface Position extends Schema.Schema.Type<typeof Position> {}

/** A snapshot, and the paths that it found changed. */
export interface SnapshotWithPaths {
  readonly snapshot: Snapshot
  readonly paths: ReadonlyArray<string>
}

/** One path that differs from the head commit. */
export const StatusEntry = Schema.Struct({
  path: Text,
  oldPath: MaybeText,
  kind: Schema.Literal(...ChangeKind.literals, "untracked", "conflicted"),
  /** Whether the index holds a change to this path; null on jj, which has no index. */
  staged: Schema.NullOr(Schema.Boolean),
  /** Whether the file on disk differs from the index; null on jj. */
  unstaged: Schema.NullOr(Schema.Boolean),
})
export interface StatusEntry extends Schema.Schema.Type<typeof StatusEntry> {}

/** Picks what a status lists. */
export interface StatusOptions extends PathsOptions {
  /** Default: true. `configured` is as git's `status.showUntrackedFiles` says. */
  readonly untracked?: boolean | "configured" | undefined
}

/** Questions about the state of the working copy. */
export interface StatusReads {
  /** The root, the versions, the default branch and other facts that seldom change. */
  readonly info: RepoEffect<Info>
  /** The branch, the head, the distance from the upstream, and whether anything is uncommitted. */
  readonly snapshot: RepoEffect<Snapshot>
  /** The branch and any operation in progress. Unlike a snapshot, it looks at no file of the working copy. */
  readonly position: RepoEffect<Position>
  /** Each path that differs from the head commit. */
  readonly status: (options?: StatusOptions) => RepoEffect<ReadonlyArray<StatusEntry>>
}

/** A backend's methods, behind their guards. */
export const guardStatus = (backend: Unchecked<StatusReads>, { check, read }: Guard): StatusReads => ({
  info: read(noPaths, () => backend.info),
  snapshot: read(noPaths, () => backend.snapshot),
  position: read(noPaths, () => backend.position),
  status: (options) => read(check.options(options), backend.status),
})

/** A branch on a remote or, with a null remote, here. */
interface Candidate {
  readonly remote: string | null
  readonly name: string
}

const rank = ({ remote }: Candidate): number => (remote === "origin" ? 0 : remote === null ? 2 : 1)

const best = (candidates: ReadonlyArray<Candidate>): string | undefined =>
  candidates.toSorted((a, b) => rank(a) - rank(b))[0]?.name

/** The branch that a remote has named as its default, or else one with a usual name. `origin` counts first. */
export const defaultBranchAmong = (
  heads: ReadonlyArray<Candidate>,
  branches: ReadonlyArray<Candidate>,
): string | null =>
  best(heads) ?? best(TRUNK_NAMES.flatMap((usual) => branches.filter(({ name }) => name === usual))) ?? null
