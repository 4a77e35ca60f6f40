import * as Schema from "effect/Schema"
import type { Settings } from "../../git/plumbing/config.js"
import { named } from "../../named.js"
import { InProgress, MaybeText, Moved, Ref, type RepoEffect, Text, Texts } from "../common.js"
import { ConflictedPath, type ConflictReads, Stop } from "../conflicts/conflicts.js"
import { withStop } from "../conflicts/stop.js"
import { type Guard, noPaths, type Unchecked, type Unlocked } from "../guard.js"
import { listed } from "../RepoError.js"

/** Whether a merge would succeed, and the paths that would conflict. */
export const TrialMerge = Schema.Struct({ clean: Schema.Boolean, conflicts: Texts })
export interface TrialMerge extends Schema.Schema.Type<typeof TrialMerge> {}

/** Commits that were replaced, each with its new id, or null if it was dropped. */
export const RewrittenCommits = Schema.Array(Schema.Struct({ from: Text, to: MaybeText }))

/** The end of a merge, a rebase, a pick or a continue. */
export const Integration = Schema.Struct({
  outcome: Schema.Literal("completed", "upToDate", "conflicts"),
  ...Moved.fields,
  conflicts: Schema.Array(named<ConflictedPath>(ConflictedPath)),
  /** With conflicts: their regions, and what the sides are. */
  stop: Schema.optional(named<Stop>(Stop)),
  /** With conflicts of the uncommitted edits, once it is over: the id of the stash that still has them. */
  stash: Schema.optional(Text),
  /** Once a rebase has replaced commits: each of them, oldest first, with null for one that is gone. */
  rewritten: Schema.optional(RewrittenCommits),
  /** With `rewritten`: the branches that moved. */
  branches: Schema.optional(Schema.Array(named<Ref>(Ref))),
})
export interface Integration extends Schema.Schema.Type<typeof Integration> {}

/** What an abort gave up; `aborted` is null when nothing was in progress. */
export const Aborted = Schema.Struct({ aborted: Schema.NullOr(InProgress), ...Moved.fields })
export interface Aborted extends Schema.Schema.Type<typeof Aborted> {}

/** Whether a merge makes no commit where it needs none. */
export type FastForward = "allow" | "only" | "never"

/** How to merge. */
export interface MergeOptions {
  /** Default: as `branch.NAME.mergeOptions` or `merge.ff` says, or else `allow`. */
  readonly fastForward?: FastForward | undefined
  /** For the merge commit, if one is made. */
  readonly message?: string | undefined
}

/** A merge, as a pull can ask for it. */
export interface MergeRequest extends MergeOptions {
  /** Default: the repository's. */
  readonly settings?: Settings
}

/** How to rebase. */
export interface RebaseOptions {
  /** Replays only the commits that follow this one. */
  readonly from?: string | undefined
}

/** How to cherry-pick. */
export interface CherryPickOptions {
  /** For a merge commit, the parent (from 1) to compare it with. */
  readonly mainline?: number | undefined
  /** Ends each message with the id of the commit that it is a copy of. */
  readonly recordOrigin?: boolean | undefined
}

/** How to revert. */
export interface RevertOptions {
  /** For a merge commit, the parent (from 1) to go back to. */
  readonly mainline?: number | undefined
}

/** Questions about merges and rebases. */
export interface IntegrationReads {
  /** Merges `source` into the head commit in memory, and changes nothing. */
  readonly tryMerge: (source: string) => RepoEffect<TrialMerge>
}

/** Starting and ending merges and rebases. */
export interface IntegrationWrites {
  /** Stopping on conflicts is a result, not a failure. */
  readonly merge: (source: string, options?: MergeOptions) => RepoEffect<Integration>
  /** In its conflicts, "ours" is `onto` and "theirs" is the commit being replayed. Uncommitted edits come along. */
  readonly rebase: (onto: string, options?: RebaseOptions) => RepoEffect<Integration>
  /** Copies commits or ranges onto the head, in order. One with no changes left is skipped. */
  readonly cherryPick: (revs: ReadonlyArray<string>, options?: CherryPickOptions) => RepoEffect<Integration>
  /** Commits the reverse of a commit, or of each commit of a range, newest first. */
  readonly revert: (rev: string, options?: RevertOptions) => RepoEffect<Integration>
  /** Goes on with a stopped merge, rebase or pick, once its conflicts are resolved. */
  readonly continueInProgress: RepoEffect<Integration>
  /** Gives up a stopped merge, rebase or pick, with its resolutions. */
  readonly abortInProgress: RepoEffect<Aborted>
}

/** A backend's methods, behind their guards. */
export const guardIntegrate = (
  backend: Unchecked<IntegrationReads & ConflictReads> & Unlocked<IntegrationWrites>,
  guard: Guard,
): IntegrationReads & IntegrationWrites => {
  const mayStop = (description: string, method: () => Unlocked<IntegrationWrites>["continueInProgress"]) =>
    guard.write({ description }, noPaths, () => withStop(backend, guard)(method()))
  return {
    tryMerge: (source) => guard.read(noPaths, () => backend.tryMerge(source)),
    merge: (source, options) => mayStop(`merge ${source}`, () => backend.merge(source, options)),
    rebase: (onto, options) => mayStop(`rebase onto ${onto}`, () => backend.rebase(onto, options)),
    cherryPick: (revs, options) => mayStop(`cherry-pick ${listed(revs)}`, () => backend.cherryPick(revs, options)),
    revert: (rev, options) => mayStop(`revert ${rev}`, () => backend.revert(rev, options)),
    continueInProgress: mayStop("continue", () => backend.continueInProgress),
    abortInProgress: guard.write({ description: "abort" }, noPaths, () => backend.abortInProgress),
  }
}

/** A rebase, as a pull can ask for it. */
export interface RebaseRequest extends RebaseOptions {
  /** The ids of commits to leave out. */
  readonly omit?: ReadonlySet<string>
  /** Default: the repository's. */
  readonly settings?: Settings
}
