// A commit that a remote has, or has lost, can live on here under another id, after a rebase or an amend.
import * as Effect from "effect/Effect"
import { commitsOnlyIn, type Summary } from "../../git/compare.js"
import { refIds } from "../../git/refs.js"
import { isTrunk } from "../branches/trunks.js"
import type { Answer } from "../common.js"
import { type Described, makeChanges } from "../compare/comparer.js"
import type { Contents } from "../compare/contents.js"
import { makeGraph } from "../compare/graph.js"
import { isAlike, versionsOf } from "../compare/versions.js"
import type { Context } from "../git/context.js"
import { type Lineage, sinceLevel } from "../remotes/lineage.js"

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

interface Upstream {
  readonly id: string
  readonly head: string
  /** Each record of the commits that the upstream was at, oldest first. */
  readonly logs: ReadonlyArray<ReadonlyArray<string>>
}

/** Those of some pushed commits that replaced an earlier version, and whose version on the remote lacks the difference. */
export const amendmentsUndone = (
  context: Context,
  { id, head, logs }: Upstream,
  commits: ReadonlyArray<Summary>,
): Answer<ReadonlyArray<Summary>> =>
  Effect.gen(function* () {
    const fork = yield* context.client.mergeBase(id, head)
    const tips = new Set([id, head, ...logs.flat()])
    const graph = makeGraph(yield* commitsOnlyIn(context.git, [...tips], fork === null ? [] : [fork]))
    const changes = makeChanges(context)
    const theirs = graph.between([head], id)
    const current = new Set(graph.between([id], head).map(({ signature }) => signature))

    const earlierVersions = (own: Summary) => {
      const holds = (tip: string) => graph.reach(tip).has(own.id)
      const before = logs.flatMap((log) => log.slice(0, Math.max(0, log.findIndex(holds))))
      const gone = [...new Set(before.flatMap((tip) => graph.between([head], tip)))].filter(({ isMerge }) => !isMerge)
      const alike = gone.filter(({ signature }) => signature === own.signature)
      const isReworded = ({ author, authored, signature }: Summary) =>
        author === own.author && authored === own.authored && !current.has(signature)
      return alike.length > 0 ? alike : gone.filter(isReworded)
    }

    const lacks = (version: Described, earlier: Described, own: Described) =>
      Effect.gen(function* () {
        if (version.message === earlier.message && own.message !== earlier.message) return true
        if (yield* changes.isSame(own, version)) return false
        const amendment = yield* changes.amendment(earlier, own)
        if (amendment === null) return yield* changes.isSame(earlier, version)
        return !(yield* Effect.exists([version.id, id], (tip) => changes.holds(tip, amendment)))
      })

    const isUndone = (own: Described) =>
      Effect.gen(function* () {
        for (const earlier of yield* changes.describe(earlierVersions(own))) {
          const versions = yield* changes.describe(theirs.filter(({ signature }) => signature === earlier.signature))
          if (versions.length > 0 && (yield* Effect.every(versions, (it) => lacks(it, earlier, own)))) return true
        }
        return false
      })
    return yield* Effect.filter(yield* changes.describe(commits.filter(({ isMerge }) => !isMerge)), isUndone)
  })

/**
 * Whether replaying an amended commit on the upstream, which has a `version` of it, would lose the amendment in silence.
 * `isSkipped` tells whether git takes it for a patch that is there.
 */
export const losesAmendment = (
  context: Context,
  { commit, original, isExact }: Rewritten,
  upstream: { readonly id: string; readonly version: Summary; readonly isSkipped: boolean },
): Answer<boolean> =>
  Effect.gen(function* () {
    if (isExact) return false
    const changes = makeChanges(context)
    const { id, version, isSkipped } = upstream
    const { clean, tree } = isSkipped ? { clean: true, tree: version.tree } : yield* changes.pick(commit, version)
    if (!clean) return false
    if (tree === version.tree && commit.message !== original.message) {
      if ((yield* changes.describe([version])).some(({ message }) => message === original.message)) return true
    }
    const amendment = yield* changes.amendment(original, commit)
    return amendment !== null && !(yield* changes.treeHolds(tree, amendment)) && !(yield* changes.holds(id, amendment))
  })
