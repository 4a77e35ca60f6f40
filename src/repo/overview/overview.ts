import * as Schema from "effect/Schema"
import { ChangeKind } from "../../diff/model.js"
import { named } from "../../named.js"
import { InProgress, MaybeCount, MaybeText, type RepoEffect, Text, Texts } from "../common.js"
import { ConflictedFile } from "../conflicts/conflicts.js"
import { type Guard, noPaths, type Unchecked } from "../guard.js"
import { Hunk } from "../hunks/hunks.js"
import { Snapshot, StatusEntry } from "../status/status.js"

/** A file that a commit changed. The line counts are null for a binary one. */
export const CommittedFile = Schema.Struct({
  path: Text,
  /** Only for a rename. */
  oldPath: Schema.optional(Text),
  kind: ChangeKind,
  additions: MaybeCount,
  deletions: MaybeCount,
})
export interface CommittedFile extends Schema.Schema.Type<typeof CommittedFile> {}

/** A commit with its first few files. A merge is compared with its first parent. */
export const BranchCommit = Schema.Struct({
  /** The first ten digits, which every method takes as a revision. */
  id: Text,
  subject: Text,
  files: Schema.Array(named<CommittedFile>(CommittedFile)),
  /** How many files are left out, if any are. */
  moreFiles: Schema.optional(Schema.Int),
  /** Only on a commit with several parents. */
  merge: Schema.optional(Schema.Literal(true)),
  /** Only on a commit of jj that holds conflicts. */
  conflicted: Schema.optional(Schema.Literal(true)),
})
export interface BranchCommit extends Schema.Schema.Type<typeof BranchCommit> {}

/** A path that differs from the head commit. */
export const UncommittedFile = Schema.Struct({
  path: Text,
  /** Only for a rename or a copy. */
  oldPath: Schema.optional(Text),
  kind: StatusEntry.fields.kind,
})
export interface UncommittedFile extends Schema.Schema.Type<typeof UncommittedFile> {}

/** The current branch as it is, bounded. */
export const BranchState = Schema.Struct({
  /** Null when detached. During a rebase, the branch being rebased. */
  branch: MaybeText,
  operation: Schema.NullOr(InProgress),
  /** Only if that operation has put uncommitted edits aside: their stash. They are not in `uncommitted`. */
  autostash: Schema.optional(Text),
  /** The branch or trunk below its own commits. Null on a trunk, and where it shares no history with one. */
  base: MaybeText,
  /** The commits above `base`, or without one the latest few. Newest first. */
  commits: Schema.Array(named<BranchCommit>(BranchCommit)),
  /** How many are left out. Null where there is no base, and older commits were not counted. */
  moreCommits: MaybeCount,
  /** Conflicted paths come first, and untracked ones last. */
  uncommitted: Schema.Array(named<UncommittedFile>(UncommittedFile)),
  moreUncommitted: Schema.Int,
})
export interface BranchState extends Schema.Schema.Type<typeof BranchState> {}

/** A changed file of which an overview lacks some hunks or all. `Repo.hunks` gives them. */
export const OmittedHunks = Schema.Struct({
  path: Text,
  /** How many it lacks; null if the file was too large to compare. */
  hunks: MaybeCount,
})
export interface OmittedHunks extends Schema.Schema.Type<typeof OmittedHunks> {}

/** All that it takes to start on a branch, bounded. */
export const Overview = Schema.Struct({
  ...Snapshot.fields,
  ...BranchState.fields,
  /** How many commits `base` has that the branch lacks. */
  behindBase: MaybeCount,
  /** Those of the paths in `uncommitted`. There are none while files are conflicted. */
  hunks: Schema.Array(named<Hunk>(Hunk)),
  omitted: Schema.Array(named<OmittedHunks>(OmittedHunks)),
  /** The first conflicted files, with their regions. */
  conflicts: Schema.Array(named<ConflictedFile>(ConflictedFile)),
  /** The other local branches, trunks first. */
  branches: Texts,
  moreBranches: Schema.Int,
})
export interface Overview extends Schema.Schema.Type<typeof Overview> {}

/** Short answers about the current branch as a whole. */
export interface OverviewReads {
  /** The branch, its own commits with their files and line counts, and what is uncommitted. */
  readonly branchState: RepoEffect<BranchState>
  /** The snapshot and a longer state, with the uncommitted hunks, the conflicts' regions and the other branches. */
  readonly overview: RepoEffect<Overview>
}

/** A backend's methods, behind their guards. */
export const guardOverview = (backend: Unchecked<OverviewReads>, { read }: Guard): OverviewReads => ({
  branchState: read(noPaths, () => backend.branchState),
  overview: read(noPaths, () => backend.overview),
})
