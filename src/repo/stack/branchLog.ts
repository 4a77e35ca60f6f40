// The former tips of the local and remote branches, from git's reflogs and jj's operation log.
import * as Arr from "effect/Array"

/** One update of a branch. */
export interface Visit {
  readonly branch: string
  /** Whether it is the remote branch of that name. */
  readonly remote: boolean
  readonly id: string
  /** The commit that has replaced this one under the child branches, as after a rewrite on jj. */
  readonly successor?: string | undefined
  /** The first three create the commit on this branch. The others only point to it. A `push` is one from here. */
  readonly by: "commit" | "amend" | "rewrite" | "reset" | "undo" | "push" | "pointing"
  /** In seconds since 1970. */
  readonly time: number
}

/** The update that removed a former tip from a local branch. */
export interface Departure {
  readonly by: Visit["by"]
  readonly time: number
  /** Whether the branch had first added commits on top of that tip. */
  readonly hadGrown: boolean
}

export interface Past {
  /** The branches that have been at a commit, here or on the remote. */
  readonly visitors: (id: string) => ReadonlyArray<string>
  /** Whether the local branch has been at the commit. Updates that were undone do not count. */
  readonly wasAt: (branch: string, id: string) => boolean
  /** Whether the commit was made on the local branch, and not just pointed to. */
  readonly made: (branch: string, id: string) => boolean
  /** Whether the remote branch has been at this commit, or at an earlier version of it. */
  readonly published: (branch: string, id: string) => boolean
  /** Whether the remote branch has been at exactly this commit. */
  readonly wasPushed: (branch: string, id: string) => boolean
  /** Whether someone else moved the remote branch from this commit to a tip that `lacks` it. */
  readonly wasForcedOff: (branch: string, id: string, lacks: (tip: string) => boolean) => boolean
  /** Whether anything was ever committed on the local branch. */
  readonly hasCommitted: (branch: string) => boolean
  /** Where a branch has been, oldest first. */
  readonly tipsOf: (branch: string, side: { readonly remote: boolean }) => ReadonlyArray<string>
  readonly departure: (branch: string, id: string) => Departure | undefined
}

/** One ref's entries, without those that were undone. */
const standing = (visits: ReadonlyArray<Visit>): ReadonlyArray<Visit> => {
  const kept: Array<Visit> = []
  for (const visit of visits) {
    const returnedTo = visit.by === "undo" ? kept.findLastIndex(({ id }) => id === visit.id) : -1
    if (returnedTo === -1) kept.push(visit)
    else kept.length = returnedTo + 1
  }
  return kept
}

const isMaking = ({ by }: Visit): boolean => by === "commit" || by === "amend" || by === "rewrite"

/** Each log is oldest first. */
export const makePast = (logs: ReadonlyArray<ReadonlyArray<Visit>>): Past => {
  const refs = logs.flatMap((log) => Object.values(Arr.groupBy(log, ({ branch, remote }) => `${remote} ${branch}`)))
  const byCommit = new Map<string, Array<{ readonly visit: Visit; readonly of: ReadonlyArray<Visit> }>>()
  const committers = new Set<string>()
  for (const visits of refs) {
    const of = standing(visits)
    // A redo only points to what was made before the undo.
    const made = new Map(visits.filter(isMaking).map((visit) => [visit.id, visit]))
    for (const visit of of.map((it) => (it.by === "undo" ? (made.get(it.id) ?? it) : it))) {
      if (visit.by === "commit") committers.add(visit.branch)
      for (const id of new Set([visit.id, visit.successor ?? visit.id])) {
        const known = byCommit.get(id) ?? []
        byCommit.set(id, known)
        known.push({ visit, of })
      }
    }
  }
  const at = (branch: string, id: string, remote: boolean) =>
    (byCommit.get(id) ?? []).filter(({ visit }) => visit.branch === branch && visit.remote === remote)

  /** In each log, the branch's entries since it was last at a commit. */
  const after = (branch: string, id: string, remote: boolean) =>
    at(branch, id, remote).map(({ visit, of }) => of.slice(of.findLastIndex((it) => it.id === visit.id) + 1))

  const departure: Past["departure"] = (branch, id) =>
    after(branch, id, false).flatMap((later) => {
      const index = later.findIndex(({ by }, index) => by !== "commit" && (by !== "amend" || index === 0))
      const move = later[index]
      return move === undefined ? [] : [{ by: move.by, time: move.time, hadGrown: index > 0 }]
    })[0]

  return {
    visitors: (id) => (byCommit.get(id) ?? []).map(({ visit }) => visit.branch),
    wasAt: (branch, id) => at(branch, id, false).length > 0,
    made: (branch, id) => at(branch, id, false).some(({ visit }) => isMaking(visit)),
    published: (branch, id) => at(branch, id, true).length > 0,
    wasPushed: (branch, id) => at(branch, id, true).some(({ visit }) => visit.id === id),
    wasForcedOff: (branch, id, lacks) => {
      const moves = after(branch, id, true).flatMap((later) => later.find((it) => lacks(it.id)) ?? [])
      return moves.length > 0 && moves.every(({ by }) => by !== "push")
    },
    hasCommitted: (branch) => committers.has(branch),
    tipsOf: (branch, { remote }) =>
      refs
        .filter(([first]) => first.branch === branch && first.remote === remote)
        .flatMap(standing)
        .sort((a, b) => a.time - b.time)
        .map(({ id }) => id),
    departure,
  }
}
