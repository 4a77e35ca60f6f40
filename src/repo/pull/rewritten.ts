// A commit that a remote has, or has lost, can live on here under another id, after a rebase or an amend.
import * as Effect from "effect/Effect"
import { commitsOnlyIn, type Summary } from "../../git/compare.js"
import { refIds } from "../../git/refs.js"
import type { Answer } from "../common.js"
import { type Described, isAlike, makeChanges } from "../remotes/changes.js"
import { type Lineage, sinceLevel } from "../remotes/lineage.js"
import type { Contents } from "../stack/contents.js"
import { makeGraph } from "../stack/graph.js"
import { isTrunk } from "../stack/trunks.js"
import { versionsOf } from "./versions.js"

/** A commit that was made here from one that the remote had. */
export interface Rewritten {
  readonly commit: Described
  readonly original: Described
  /** Whether only its place has changed. */
  readonly isExact: boolean
}

/**
 * Those of some commits that are a version of one that the branch has `held`, or have the signature or the very change
 * of a `lost` one. All are newest first.
 */
const rewrittenFrom = (
  contents: Contents,
  commits: ReadonlyArray<Summary>,
  lost: ReadonlyArray<Summary>,
  held: ReadonlyArray<Summary> = [],
): Answer<ReadonlyArray<Rewritten>> =>
  Effect.gen(function* () {
    const changes = makeChanges(contents)
    const plain = [...lost, ...held].filter(({ isMerge }) => !isMerge)
    const pairs = yield* versionsOf(contents, commits.toReversed(), plain.toReversed())
    const paired = new Set([...pairs].flat())
    const described = yield* changes.describe([...commits, ...plain].filter(({ id }) => paired.has(id)))
    const byId = new Map(described.map((commit) => [commit.id, commit]))
    const found: Array<Rewritten> = []
    for (const [commit, original] of Array.from(pairs, (ids) => ids.map((id) => byId.get(id)))) {
      if (commit === undefined || original === undefined) continue
      const isSame = yield* changes.isSame(original, commit)
      const isExact = isSame && isAlike(original, commit)
      const isSure = isSame || commit.signature === original.signature || held.some(({ id }) => id === original.id)
      if (isSure) found.push({ commit, original, isExact })
    }
    return found
  })

interface Sides {
  readonly remote: string
  /** The upstream's ref, and where that is. */
  readonly ref: string
  readonly id: string
  readonly branch: string | null
  readonly head: string
  /** The head's commits that the upstream never had, newest first. */
  readonly fresh: ReadonlyArray<Summary>
  /** The upstream's former commits that neither side has, newest first. */
  readonly lost: ReadonlyArray<Summary>
  /** The upstream's commits that the head lacks, newest first. */
  readonly arrived: ReadonlyArray<Summary>
}

/**
 * The fresh commits that were made here from a lost or an arrived one. That leaves out a commit that a trunk brought,
 * and one that came after the branch had caught up with the loss: the user has put that back on purpose.
 */
export const rewrittenHere = (
  contents: Contents,
  lineageOf: (branch: string) => Answer<Lineage>,
  { remote, ref, id, branch, head, fresh, lost, arrived }: Sides,
): Answer<ReadonlyArray<Rewritten>> =>
  Effect.gen(function* () {
    const { git, client } = contents
    const dates = new Set([...lost, ...arrived].map(({ authored }) => authored))
    if (!fresh.some(({ authored }) => dates.has(authored))) return []
    if (branch === null || remote === ".") return yield* rewrittenFrom(contents, fresh, lost)

    const [prefix, lineage] = [`refs/remotes/${remote}/`, yield* lineageOf(branch)]
    const [moves, seen, refs, fork] = yield* Effect.all(
      [
        lineage.moves,
        lineage.remoteTips(remote, ref.slice(prefix.length)),
        refIds(git, prefix),
        client.mergeBase(id, head),
      ],
      { concurrency: 4 },
    )
    const places = [head, ...moves.flatMap(({ from, to }) => [from, to])]
    const graph = makeGraph(yield* commitsOnlyIn(git, places, fork === null ? [] : [fork]))
    // A pull takes a tip in without stopping at it.
    const visits = moves.flatMap(({ from, to }) => [...graph.between([from], to).map((commit) => commit.id), to])
    const level = sinceLevel(visits, [...seen, id])
    const trunks = [...refs].flatMap(([name, tip]) => (isTrunk(name.slice(remote.length + 1), "HEAD") ? tip : []))

    const within = (commits: ReadonlyArray<Summary>, tips: ReadonlyArray<string>, others: ReadonlyArray<string>) =>
      Effect.map(commitsOnlyIn(git, tips, [id, ...others]), (found) => {
        const ids = new Set(found.map((commit) => commit.id))
        return commits.filter((commit) => ids.has(commit.id))
      })
    const lately = level.length > seen.length ? lost : yield* within(lost, level, [head])
    const held = arrived.filter((commit) => graph.get(commit.id) !== undefined)
    return yield* rewrittenFrom(contents, yield* within(fresh, [head], trunks), lately, held)
  })
