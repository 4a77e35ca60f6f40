// What a repository takes and answers, the same on every backend. Ids are whole commit ids, dates are ISO 8601 with the
// author's offset (`Z` for UTC), and paths are relative to the root, with `/`.

export type { FilesOptions, PathsOptions, PatternSyntax, RevOptions } from "../git/arguments.js"
export type { LogPatterns } from "../git/client/logFilters.js"
export type { ShortIdOptions } from "../git/client/revisions.js"
export type { FetchedMergeBase, MergeBaseOptions } from "../git/client/shallow.js"
export type { DescribeOptions, Description, NewTagOptions } from "../git/client/tags.js"
export type { BatchOptions } from "./batch.js"
export { Branch, type BranchListOptions, MovedBranch, NamedBranch } from "./branches/branches.js"
export { type CommitFields, type CommitOptions, Committed } from "./commit/commit.js"
export { Backend, InProgress, Moved, Person, Ref } from "./common.js"
export {
  ConflictedFile,
  ConflictedPath,
  ConflictRegion,
  ConflictSides,
  type RegionOptions,
  type Resolution,
  Resolved,
  type ResolveOptions,
  Stop,
} from "./conflicts/conflicts.js"
export type { DiffOptions, PatchOptions, ShownCommit, ShowOptions, StatOptions } from "./diff/diff.js"
export {
  AnnotatedRun,
  type AnnotateOptions,
  type LineOptions,
  type ListFilesOptions,
  Match,
  type ReadFileOptions,
  type SearchOptions,
} from "./files/files.js"
export { Absorbed, type AmendOptions, type Placement, Rewrite } from "./history/history.js"
export { type ChangeOptions, Hunk, type SelectionOptions } from "./hunks/hunks.js"
export {
  Aborted,
  type CherryPickOptions,
  type FastForward,
  Integration,
  type MergeOptions,
  type RebaseOptions,
  type RevertOptions,
  TrialMerge,
} from "./integrate/integrate.js"
export type { AtOptions } from "./journal/when.js"
export { Commit, type LogOptions, type NameOptions, ReflogEntry } from "./log/log.js"
export {
  BranchCommit,
  BranchState,
  CommittedFile,
  OmittedHunks,
  Overview,
  UncommittedFile,
} from "./overview/overview.js"
export type { ApplyPatchOptions, Patched } from "./patch/patch.js"
export type { PullOptions } from "./pull/pull.js"
export {
  Fetched,
  FetchedRef,
  type FetchOptions,
  ForcePushed,
  type ForcePushOptions,
  Pushed,
  PushedTags,
  type PushOptions,
  type PushTarget,
  Remote,
  type RemoteOptions,
} from "./remotes/remotes.js"
export { Restored, type RestoreOptions } from "./restore/restore.js"
export { Restacked, type RestackOptions, StackBranch, type StackHints, type StackOptions } from "./stack/stack.js"
export { Stash, Stashed, type StashOptions, Unstashed, type UnstashOptions } from "./stash/stash.js"
export { Info, Position, Snapshot, StatusEntry, type StatusOptions } from "./status/status.js"
export { Tag, type TagListOptions } from "./tags/tags.js"
export { Checkpoint, type CheckpointOptions, type HookCall, OpLogCleared, OpLogEntry, Undone } from "./undo/undo.js"
export type { Change, WatchOptions } from "./watch/watch.js"
export { Worktree } from "./worktrees/worktrees.js"
