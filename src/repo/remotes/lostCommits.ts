// Which commits a forced push would destroy. That the branch once had a commit does not show that the user meant to
// drop it: a fetch or an undone pull has the same effect.

import * as Effect from "effect/Effect"
import { commitsOnlyIn, hasCopy } from "../../git/plumbing/history.js"
import type { RepoEffect } from "../common.js"
import { type ListedCommit, readGraph } from "../compare/commits.js"
import { type FullCommit, makeComparer, parseIdent } from "../compare/comparer.js"
import { copiesOf, hasSameMetadata } from "../compare/versions.js"
import type { GitContext } from "../git/context.js"
import { type BranchMove, type Lineage, resolveRedos, withoutUndone } from "./lineage.js"
import { type BranchHistory, successorsIn } from "./successors.js"

/** The remote branch's tip, its replacement, and the other tips that stay, among them the default branch's. */
interface PushTips {
  readonly theirs: string
  readonly ours: string
  readonly others: ReadonlyArray<string>
  readonly trunk?: string | undefined
}

/** Whether a commit is the user's and did not come by a pull: someone else's amend can keep the user's name on it. */
const isOwnCommit = ({ graph, lineage }: BranchHistory, moves: ReadonlyArray<BranchMove>, commit: FullCommit) =>
  Effect.gen(function* () {
    const mine = yield* lineage.email
    if ([commit.authorIdent, commit.committer].some((ident) => parseIdent(ident).email !== mine)) return false
    const brings = ({ from, to }: BranchMove) => graph.reaches(to, commit.id) && !graph.reaches(from, commit.id)
    const arrival = graph.reaches(moves[0]?.from ?? null, commit.id) ? undefined : moves.find(brings)
    if (arrival === undefined || arrival.kind === "edit" || arrival.kind === "drop") return true
    return yield* lineage.isMadeHere(commit.id)
  })

/** Finds exact copies among the commits that stay. Each copy accounts for one commit only. */
const copyFinder = ({ comparer, graph }: BranchHistory, { theirs, ours, others }: PushTips) =>
  Effect.gen(function* () {
    const added = new Set([ours, ...others].flatMap((tip) => graph.between([theirs], tip)))
    const candidates = yield* Effect.cached(comparer.readFull([...added]))
    const copies = new Map<string, string>()
    /** Commits `among` the same history with the same author, date and message get copies in order, oldest first. */
    return (commit: FullCommit, among: ReadonlyArray<FullCommit>): RepoEffect<boolean> =>
      Effect.gen(function* () {
        const taken = new Set(copies.values())
        const free = (yield* candidates).filter(({ id }) => !taken.has(id))
        const alike = among.filter((it) => !copies.has(it.id) && hasSameMetadata(it, commit))
        for (const [id, copy] of yield* copiesOf(comparer, alike, free)) copies.set(id, copy)
        return copies.has(commit.id)
      })
  })

/** Finds the commits that were picked onto the trunk and reverted there, so the push would remove their change. */
const revertFinder = ({ comparer, graph }: BranchHistory, { theirs, ours, trunk }: PushTips) => {
  const onTrunk = trunk === undefined ? [] : graph.between([theirs], trunk)
  return (commit: FullCommit): RepoEffect<boolean> =>
    Effect.gen(function* () {
      if (trunk === undefined || commit.isMerge || !hasCopy(onTrunk, commit)) return false
      const { from, to } = yield* comparer.deltaOf(commit)
      const lacks = (tip: string) => comparer.contains(tip, { from: to, to: from })
      return !(yield* lacks(theirs)) && (yield* Effect.every([trunk, ours], lacks))
    })
}

/**
 * The commits of `theirs` that would be lost if only `ours` and `others` were left, newest first. A commit is not lost
 * if one of those has an exact copy, or if the user's rewrites lead from it to commits that stay, or to its removal.
 */
export const lostCommits = (
  context: GitContext,
  lineage: Lineage,
  tips: PushTips,
): RepoEffect<ReadonlyArray<ListedCommit>> =>
  Effect.gen(function* () {
    const { theirs, ours, others } = tips
    const kept = [ours, ...others]
    const absent = kept.includes(theirs) ? [] : yield* commitsOnlyIn(context.git, [theirs], kept)
    if (absent.length === 0) return []
    const replaced = yield* lineage.predecessors([theirs], kept)
    if (absent.every(({ id }) => replaced.has(id))) return []

    const [logged, fork] = yield* Effect.zip(lineage.moves, context.client.mergeBase(theirs, ours), {
      concurrent: true,
    })
    const moves = resolveRedos(logged)
    const formerTips = new Set(moves.flatMap(({ from, to }) => [from, to]))
    const graph = yield* readGraph(context.git, [theirs, ...kept, ...formerTips], fork)
    const comparer = makeComparer(context)
    const history: BranchHistory = { comparer, graph, lineage }
    const [inEffect, hasExactCopy] = [withoutUndone(moves), yield* copyFinder(history, tips)]
    const isRevertedOnTrunk = revertFinder(history, tips)
    const discarded = yield* comparer.readFull(absent.toReversed())

    const removedBy = yield* Effect.cachedFunction((move: BranchMove) =>
      Effect.gen(function* () {
        const old = yield* comparer.readFull(graph.between([move.to], move.from))
        return { old, successors: yield* successorsIn(history, move, old, moves.slice(moves.indexOf(move) + 1)) }
      }),
    )
    const stays = (id: string) =>
      graph.get(id) === undefined || replaced.has(id) || kept.some((tip) => graph.reaches(tip, id))

    const isAccountedFor = (root: FullCommit) =>
      Effect.gen(function* () {
        if (yield* isRevertedOnTrunk(root)) return false
        const isOwn = yield* Effect.cached(isOwnCommit(history, moves, root))
        const known = new Map<string, boolean>()
        const follow = (id: string, since: number): RepoEffect<boolean> =>
          Effect.gen(function* () {
            if (stays(id)) return true
            const removes = ({ from, to }: BranchMove) => graph.reaches(from, id) && !graph.reaches(to, id)
            for (const move of moves.slice(since).filter(removes).reverse()) {
              const { old, successors } = yield* removedBy(move)
              const commit = old.find((it) => it.id === id)
              if (commit === undefined) continue
              const next = yield* successors(commit, isOwn)
              // A removal no longer counts once it is undone, or the commit has come back.
              if (next !== null && (next.length > 0 || move === inEffect.findLast(removes))) {
                const needed = next.length === 0 && move.kind === "rebase" ? [move.to] : next
                if (yield* Effect.every(needed, (it) => followOnce(it, moves.indexOf(move) + 1))) return true
              }
              if (id !== root.id && (yield* hasExactCopy(commit, old))) return true
            }
            return false
          })
        const followOnce = (id: string, since: number): RepoEffect<boolean> =>
          Effect.gen(function* () {
            const key = `${id} ${since}`
            const answer = known.get(key) ?? (yield* follow(id, since))
            known.set(key, answer)
            return answer
          })
        return (yield* follow(root.id, 0)) || (yield* hasExactCopy(root, discarded))
      })

    const lost = yield* Effect.filter(discarded, isAccountedFor, { negate: true })
    return yield* Effect.forEach(lost.toReversed(), (commit) =>
      Effect.map(lineage.email, (mine) => {
        const isOther = ![mine, parseIdent(commit.authorIdent).email].includes(parseIdent(commit.committer).email)
        return { ...commit, changedBy: isOther ? commit.committer.replace(/ <.*/s, "") : undefined }
      }),
    )
  })
