// How a branch came to be where it is, from git's reflogs and jj's operation log.
import type { RepoEffect } from "../common.js"

interface MoveEnds {
  readonly from: string
  readonly to: string
}

/** A rebase, which can drop a commit without being told to. */
export interface RebaseMove extends MoveEnds {
  readonly kind: "rebase"
  readonly isOurs: boolean
  /** Its new base, and whether that was ever the tip of the remote branch. Null if the logs no longer tell. */
  readonly base: RepoEffect<{ readonly onto: ReadonlyArray<string>; readonly isRemote: boolean } | null>
}

/**
 * One move of a branch. An `edit` is an amend, a squash or the like, and a `reset` is plain git's. A commit, a pull and
 * an undo are `other`.
 */
export type BranchMove = RebaseMove | (MoveEnds & { readonly kind: "edit" | "drop" | "redo" | "reset" | "other" })

export interface Lineage {
  /** Oldest first. */
  readonly moves: RepoEffect<ReadonlyArray<BranchMove>>
  /** The commits that those of `from..to` replaced, where the backend records that. */
  readonly predecessors: (from: ReadonlyArray<string>, to: ReadonlyArray<string>) => RepoEffect<ReadonlySet<string>>
  /** Whether a commit was made in this repository, as far as its logs tell. */
  readonly isMadeHere: (id: string) => RepoEffect<boolean>
  /** Whether git's rebase made a commit without stopping for the user. */
  readonly isPickedCleanly: (id: string) => RepoEffect<boolean>
  /** The known tips of a remote branch, oldest first. */
  readonly remoteTips: (remote: string, name: string) => RepoEffect<ReadonlyArray<string>>
  /** The same from jj's operation log alone, in the order in which jj first saw them. Empty on git. */
  readonly opLogTips: (remote: string, name: string) => RepoEffect<ReadonlyArray<string>>
  /** Whether all, or any, of a commit's versions in jj's evolution log were made here. False on git. */
  readonly versionsMadeHere: (id: string) => RepoEffect<{ readonly all: boolean; readonly any: boolean }>
  /** The user's address. */
  readonly email: RepoEffect<string>
}

/** Replaces each redo with the move that it repeats. */
export const resolveRedos = (moves: ReadonlyArray<BranchMove>): ReadonlyArray<BranchMove> =>
  moves.map((move, index) => {
    const isRepeated = ({ kind, from, to }: BranchMove) => kind !== "redo" && from === move.from && to === move.to
    return move.kind === "redo" ? { ...(moves.slice(0, index).findLast(isRepeated) ?? move) } : move
  })

/** The moves still in effect. An undo, or any other return to an earlier tip, cancels all the moves since that tip. */
export const withoutUndone = (moves: ReadonlyArray<BranchMove>): ReadonlyArray<BranchMove> => {
  const path: Array<BranchMove> = []
  for (const move of moves) {
    const undoneFrom =
      move.kind === "other" || move.kind === "reset" ? path.findLastIndex(({ from }) => from === move.to) : -1
    if (undoneFrom === -1) path.push(move)
    else path.length = undoneFrom
  }
  return path
}

/**
 * The remote's `tips` since the last one that the local branch was in sync with. Both lists are oldest first. A tip
 * does not count if the remote was forced back to it and the branch only passed it on its way to an earlier one.
 */
export const sinceLastSync = (localTips: ReadonlyArray<string>, tips: ReadonlyArray<string>): ReadonlyArray<string> =>
  tips.slice(
    localTips.reduce((at, id, when) => {
      const next = Math.max(at, tips.indexOf(id, at))
      return tips.slice(at, next).some((tip) => localTips.indexOf(tip) > when) ? at : next
    }, 0),
  )
