// Which commits a forced push would destroy. That the branch once had a commit does not show that the user meant to
// drop it: a fetch or an undone pull has the same effect.
import * as Effect from "effect/Effect"
import { commitsOnlyIn, hasCopy } from "../../git/compare.js"
import type { Answer } from "../common.js"
import { type Lost, makeGraph } from "../compare/commits.js"
import { type Described, makeComparer, parseIdent } from "../compare/comparer.js"
import { copiesOf, isAlike } from "../compare/versions.js"
import type { Context } from "../git/context.js"
import { type Lineage, type Move, standing, withRedone } from "./lineage.js"
import { type Evidence, successorsIn } from "./successors.js"

/**
 * The remote branch's tip, its replacement, and the other tips that stay. `trunk`, the default branch's, is among
 * those.
 */
interface Tips {
  readonly theirs: string
  readonly ours: string
  readonly others: ReadonlyArray<string>
  readonly trunk?: string | undefined
}

/** Whether a commit is the user's and did not come by a pull: someone else's amend can keep the user's name on it. */
const ownership = ({ graph, lineage }: Evidence, moves: ReadonlyArray<Move>, commit: Described): Answer<boolean> =>
  Effect.gen(function* () {
    const mine = yield* lineage.email
    if ([commit.stamp, commit.committer].some((ident) => parseIdent(ident).email !== mine)) return false
    const brings = ({ from, to }: Move) => graph.reach(to).has(commit.id) && !graph.reach(from).has(commit.id)
    const arrival = graph.reach(moves[0]?.from ?? null).has(commit.id) ? undefined : moves.find(brings)
    if (arrival === undefined || arrival.kind === "edit" || arrival.kind === "drop") return true
    return yield* lineage.isMadeHere(commit.id)
  })

/** Finds exact copies among the commits that stay. Each copy accounts for one commit only. */
const copyFinder = ({ changes, graph }: Evidence, { theirs, ours, others }: Tips) =>
  Effect.gen(function* () {
    const added = new Set([ours, ...others].flatMap((tip) => graph.between([theirs], tip)))
    const candidates = yield* Effect.cached(changes.describe([...added]))
    const copies = new Map<string, string>()
    /** Commits `among` the same history with the same author, date and message get copies in order, oldest first. */
    return (commit: Described, among: ReadonlyArray<Described>): Answer<boolean> =>
      Effect.gen(function* () {
        const taken = new Set(copies.values())
        const free = (yield* candidates).filter(({ id }) => !taken.has(id))
        const alike = among.filter((it) => !copies.has(it.id) && isAlike(it, commit))
        for (const [id, copy] of yield* copiesOf(changes, alike, free)) copies.set(id, copy)
        return copies.has(commit.id)
      })
  })

/** Finds the commits that were picked onto the trunk and reverted there, so the push would remove their change. */
const revertFinder = ({ changes, graph }: Evidence, { theirs, ours, trunk }: Tips) => {
  const onTrunk = trunk === undefined ? [] : graph.between([theirs], trunk)
  return (commit: Described): Answer<boolean> =>
    Effect.gen(function* () {
      if (trunk === undefined || commit.isMerge || !hasCopy(onTrunk, commit)) return false
      const { from, to } = yield* changes.deltaOf(commit)
      const lacks = (tip: string) => changes.contains(tip, { from: to, to: from })
      return !(yield* lacks(theirs)) && (yield* Effect.every([trunk, ours], lacks))
    })
}

/**
 * The commits of `theirs` that would be lost if only `ours` and `others` were left, newest first. A commit is not lost
 * if one of those has an exact copy, or if the user's rewrites lead from it to commits that stay, or to its removal.
 */
export const lostCommits = (context: Context, lineage: Lineage, tips: Tips): Answer<ReadonlyArray<Lost>> =>
  Effect.gen(function* () {
    const { theirs, ours, others } = tips
    const kept = [ours, ...others]
    const absent = kept.includes(theirs) ? [] : yield* commitsOnlyIn(context.git, [theirs], kept)
    if (absent.length === 0) return []
    const replaced = yield* lineage.predecessors([theirs], kept)
    if (absent.every(({ id }) => replaced.has(id))) return []

    const [logged, fork] = yield* Effect.all([lineage.moves, context.client.mergeBase(theirs, ours)], {
      concurrency: 2,
    })
    const moves = withRedone(logged)
    const past = new Set(moves.flatMap(({ from, to }) => [from, to]))
    const graph = makeGraph(yield* commitsOnlyIn(context.git, [theirs, ...kept, ...past], fork === null ? [] : [fork]))
    const changes = makeComparer(context)
    const evidence: Evidence = { changes, graph, lineage }
    const [inForce, hasExactCopy] = [standing(moves), yield* copyFinder(evidence, tips)]
    const isRevertedOnTrunk = revertFinder(evidence, tips)
    const discarded = yield* changes.describe(absent.toReversed())

    const departures = yield* Effect.cachedFunction((move: Move) =>
      Effect.gen(function* () {
        const old = yield* changes.describe(graph.between([move.to], move.from))
        return { old, successors: yield* successorsIn(evidence, move, old, moves.slice(moves.indexOf(move) + 1)) }
      }),
    )
    const stays = (id: string) =>
      graph.get(id) === undefined || replaced.has(id) || kept.some((tip) => graph.reach(tip).has(id))

    const isAccountedFor = (root: Described) =>
      Effect.gen(function* () {
        if (yield* isRevertedOnTrunk(root)) return false
        const isOwn = yield* Effect.cached(ownership(evidence, moves, root))
        const known = new Map<string, boolean>()
        const follow = (id: string, since: number): Answer<boolean> =>
          Effect.gen(function* () {
            if (stays(id)) return true
            const leaves = ({ from, to }: Move) => graph.reach(from).has(id) && !graph.reach(to).has(id)
            for (const move of moves.slice(since).filter(leaves).reverse()) {
              const { old, successors } = yield* departures(move)
              const commit = old.find((it) => it.id === id)
              if (commit === undefined) continue
              const next = yield* successors(commit, isOwn)
              // A removal no longer counts once it is undone, or the commit has come back.
              if (next !== null && (next.length > 0 || move === inForce.findLast(leaves))) {
                const needed = next.length === 0 && move.kind === "rebase" ? [move.to] : next
                if (yield* Effect.every(needed, (it) => followOnce(it, moves.indexOf(move) + 1))) return true
              }
              if (id !== root.id && (yield* hasExactCopy(commit, old))) return true
            }
            return false
          })
        const followOnce = (id: string, since: number): Answer<boolean> =>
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
        const isOther = ![mine, parseIdent(commit.stamp).email].includes(parseIdent(commit.committer).email)
        return { ...commit, changedBy: isOther ? commit.committer.replace(/ <.*/s, "") : undefined }
      }),
    )
  })
