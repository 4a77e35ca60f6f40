import type * as Duration from "effect/Duration"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { BranchReads } from "../branches/branches.js"
import type { InProgress, RepoEffect } from "../common.js"
import type { FileReads } from "../files/files.js"
import type { Failure } from "../RepoError.js"
import type { Snapshot, SnapshotWithPaths, StatusReads } from "../status/status.js"
import type { FileVersion } from "./contents.js"

/** The reads that a watcher repeats. They change nothing: on jj they do not even snapshot. */
export interface QuietReads extends Pick<StatusReads & BranchReads & FileReads, "info" | "listBranches" | "listFiles"> {
  readonly look: RepoEffect<SnapshotWithPaths>
}

/** What a backend supplies for watching. */
export interface Watchable {
  readonly root: string
  /** Metadata directories whose file events can mean a change. */
  readonly watchDirs: ReadonlyArray<string>
  readonly quietReads: Effect.Effect<QuietReads, Failure, Scope.Scope>
}

/** How to notice changes. */
export interface WatchOptions {
  /** Look at this interval, in place of listening to file events. */
  readonly poll?: Duration.DurationInput | undefined
  /** How long file events must pause before a look. */
  readonly debounce?: Duration.DurationInput | undefined
  /** Takes a checkpoint at the start and after each burst of changes, also to ignored files. A loss is a notice. */
  readonly checkpoint?: boolean | undefined
}

/** One difference between two observations of a repository. */
export type Change =
  | { readonly _tag: "HeadMoved"; readonly from: string | null; readonly to: string | null }
  | { readonly _tag: "BranchSwitched"; readonly from: string | null; readonly to: string | null }
  | { readonly _tag: "BranchCreated"; readonly name: string }
  | { readonly _tag: "BranchDeleted"; readonly name: string }
  /** Other files are uncommitted, or one of them has other content. The count may be the same. */
  | { readonly _tag: "WorkingCopyChanged"; readonly dirty: boolean; readonly changeCount: number }
  | { readonly _tag: "UpstreamChanged"; readonly from: string | null; readonly to: string | null }
  | { readonly _tag: "AheadBehindChanged"; readonly ahead: number | null; readonly behind: number | null }
  | { readonly _tag: "OperationChanged"; readonly from: InProgress | null; readonly to: InProgress | null }
  | { readonly _tag: "ConflictChanged"; readonly conflicted: boolean }

/** The state that a watcher compares. */
export interface WatchedState extends Snapshot {
  readonly branches: ReadonlySet<string>
  /** The uncommitted files. */
  readonly files: ReadonlyMap<string, FileVersion>
}

const filesDiffer = (before: WatchedState, after: WatchedState): boolean =>
  before.files.size !== after.files.size ||
  [...after.files].some(([path, { content, writtenAt }]) => {
    const old = before.files.get(path)
    // Against another commit, the same content written again is a new edit.
    return old?.content !== content || (before.head !== after.head && old.writtenAt !== writtenAt)
  })

export const workingCopyChanged = ({ dirty, changeCount }: Snapshot): Change => ({
  _tag: "WorkingCopyChanged",
  dirty,
  changeCount,
})

/** The differences between two states, always in the same order. */
export const changesBetween = (before: WatchedState, after: WatchedState): ReadonlyArray<Change> => {
  const when = (keys: ReadonlyArray<keyof Snapshot>, change: Change): ReadonlyArray<Change> =>
    keys.some((key) => before[key] !== after[key]) ? [change] : []
  const onlyIn = (one: WatchedState, other: WatchedState) =>
    [...one.branches].filter((name) => !other.branches.has(name))
  const { ahead, behind, conflicted } = after
  return [
    ...onlyIn(after, before).map((name): Change => ({ _tag: "BranchCreated", name })),
    ...when(["branch"], { _tag: "BranchSwitched", from: before.branch, to: after.branch }),
    ...when(["head"], { _tag: "HeadMoved", from: before.head, to: after.head }),
    ...onlyIn(before, after).map((name): Change => ({ _tag: "BranchDeleted", name })),
    ...when(["upstream"], { _tag: "UpstreamChanged", from: before.upstream, to: after.upstream }),
    ...when(["ahead", "behind"], { _tag: "AheadBehindChanged", ahead, behind }),
    ...when(["operation"], { _tag: "OperationChanged", from: before.operation, to: after.operation }),
    ...when(["conflicted"], { _tag: "ConflictChanged", conflicted }),
    ...(before.changeCount !== after.changeCount || filesDiffer(before, after) ? [workingCopyChanged(after)] : []),
  ]
}
