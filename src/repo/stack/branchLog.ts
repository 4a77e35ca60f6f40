// The former tips of the local and remote branches, from git's reflogs and jj's operation log.
import * as Arr from "effect/Array"

/** One update of a branch. */
export interface TipUpdate {
  readonly branch: string
  /** Whether it is the remote branch of that name. */
  readonly remote: boolean
  readonly id: string
  /** The commit that has replaced this one under the child branches, as after a rewrite on jj. */
  readonly successor?: string | undefined
  /** The first three create the commit on this branch. The others only point to it. A `push` is one from here. */
  readonly kind: "commit" | "amend" | "rewrite" | "reset" | "undo" | "push" | "pointing"
  /** In seconds since 1970. */
  readonly time: number
}

/** The update that removed a former tip from a local branch. */
export interface Removal {
  readonly kind: TipUpdate["kind"]
  readonly time: number
  /** Whether the branch had first added commits on top of that tip. */
  readonly hadGrown: boolean
}

export interface BranchLog {
  /** The branches that have been at a commit, here or on the remote. */
  readonly branchesOnceAt: (id: string) => ReadonlyArray<string>
  /** Whether the local branch has been at the commit. Updates that were undone do not count. */
  readonly wasAt: (branch: string, id: string) => boolean
  /** Whether the commit was made on the local branch, and not just pointed to. */
  readonly wasMadeOn: (branch: string, id: string) => boolean
  /** Whether the remote branch has been at this commit, or at an earlier version of it. */
  readonly wasPublished: (branch: string, id: string) => boolean
  /** Whether the remote branch has been at exactly this commit. */
  readonly wasPushed: (branch: string, id: string) => boolean
  /** Whether someone else moved the remote branch from this commit to a tip that `lacks` it. */
  readonly wasRemovedByForce: (branch: string, id: string, lacks: (tip: string) => boolean) => boolean
  /** Whether anything was ever committed on the local branch. */
  readonly hasCommitted: (branch: string) => boolean
  /** Where a branch has been, oldest first. */
  readonly tipsOf: (branch: string, side: { readonly remote: boolean }) => ReadonlyArray<string>
  readonly removal: (branch: string, id: string) => Removal | undefined
}

/** One ref's entries, without those that were undone. */
const withoutUndone = (entries: ReadonlyArray<TipUpdate>): ReadonlyArray<TipUpdate> => {
  const kept: Array<TipUpdate> = []
  for (const entry of entries) {
    const returnedTo = entry.kind === "undo" ? kept.findLastIndex(({ id }) => id === entry.id) : -1
    if (returnedTo === -1) kept.push(entry)
    else kept.length = returnedTo + 1
  }
  return kept
}

const createsCommit = ({ kind }: TipUpdate): boolean => kind === "commit" || kind === "amend" || kind === "rewrite"

/** Each log is oldest first. */
export const makeBranchLog = (logs: ReadonlyArray<ReadonlyArray<TipUpdate>>): BranchLog => {
  const refs = logs.flatMap((log) => Object.values(Arr.groupBy(log, ({ branch, remote }) => `${remote} ${branch}`)))
  const byCommit = new Map<string, Array<{ readonly entry: TipUpdate; readonly of: ReadonlyArray<TipUpdate> }>>()
  const committers = new Set<string>()
  for (const entries of refs) {
    const of = withoutUndone(entries)
    // A redo only points to what was made before the undo.
    const created = new Map(entries.filter(createsCommit).map((entry) => [entry.id, entry]))
    for (const entry of of.map((it) => (it.kind === "undo" ? (created.get(it.id) ?? it) : it))) {
      if (entry.kind === "commit") committers.add(entry.branch)
      for (const id of new Set([entry.id, entry.successor ?? entry.id])) {
        const known = byCommit.get(id) ?? []
        byCommit.set(id, known)
        known.push({ entry, of })
      }
    }
  }
  const at = (branch: string, id: string, remote: boolean) =>
    (byCommit.get(id) ?? []).filter(({ entry }) => entry.branch === branch && entry.remote === remote)

  /** In each log, the branch's entries since it was last at a commit. */
  const after = (branch: string, id: string, remote: boolean) =>
    at(branch, id, remote).map(({ entry, of }) => of.slice(of.findLastIndex((it) => it.id === entry.id) + 1))

  const removal: BranchLog["removal"] = (branch, id) =>
    after(branch, id, false).flatMap((later) => {
      const index = later.findIndex(({ kind }, index) => kind !== "commit" && (kind !== "amend" || index === 0))
      const move = later[index]
      return move === undefined ? [] : [{ kind: move.kind, time: move.time, hadGrown: index > 0 }]
    })[0]

  return {
    branchesOnceAt: (id) => (byCommit.get(id) ?? []).map(({ entry }) => entry.branch),
    wasAt: (branch, id) => at(branch, id, false).length > 0,
    wasMadeOn: (branch, id) => at(branch, id, false).some(({ entry }) => createsCommit(entry)),
    wasPublished: (branch, id) => at(branch, id, true).length > 0,
    wasPushed: (branch, id) => at(branch, id, true).some(({ entry }) => entry.id === id),
    wasRemovedByForce: (branch, id, lacks) => {
      const moves = after(branch, id, true).flatMap((later) => later.find((it) => lacks(it.id)) ?? [])
      return moves.length > 0 && moves.every(({ kind }) => kind !== "push")
    },
    hasCommitted: (branch) => committers.has(branch),
    tipsOf: (branch, { remote }) =>
      refs
        .filter(([first]) => first.branch === branch && first.remote === remote)
        .flatMap(withoutUndone)
        .sort((a, b) => a.time - b.time)
        .map(({ id }) => id),
    removal,
  }
}
