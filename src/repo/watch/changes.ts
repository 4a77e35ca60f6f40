import type { Snapshot } from "../status/status.js"
import type { Change } from "./watch.js"

/** What one look at a repository sees. */
export interface Observation extends Snapshot {
  readonly branches: ReadonlySet<string>
}

/** The differences between two looks, always in the same order. */
export const changesBetween = (before: Observation, after: Observation): ReadonlyArray<Change> => {
  const when = (keys: ReadonlyArray<keyof Snapshot>, change: Change): ReadonlyArray<Change> =>
    keys.some((key) => before[key] !== after[key]) ? [change] : []
  const onlyIn = (one: Observation, other: Observation) => [...one.branches].filter((name) => !other.branches.has(name))
  const { dirty, changeCount, ahead, behind, conflicted } = after
  return [
    ...onlyIn(after, before).map((name): Change => ({ _tag: "BranchCreated", name })),
    ...when(["branch"], { _tag: "BranchSwitched", from: before.branch, to: after.branch }),
    ...when(["head"], { _tag: "HeadMoved", from: before.head, to: after.head }),
    ...onlyIn(before, after).map((name): Change => ({ _tag: "BranchDeleted", name })),
    ...when(["upstream"], { _tag: "UpstreamChanged", from: before.upstream, to: after.upstream }),
    ...when(["ahead", "behind"], { _tag: "AheadBehindChanged", ahead, behind }),
    ...when(["operation"], { _tag: "OperationChanged", from: before.operation, to: after.operation }),
    ...when(["conflicted"], { _tag: "ConflictChanged", conflicted }),
    ...when(["dirty", "changeCount"], { _tag: "WorkingCopyChanged", dirty, changeCount }),
  ]
}
