// Commits that the upstream has or had, and that were rebased or amended here.
import * as Effect from "effect/Effect"
import { commitsOnlyIn, type Summary } from "../../git/compare.js"
import { refIds } from "../../git/refs.js"
import { isTrunk } from "../branches/trunks.js"
import type { Answer } from "../common.js"
import { idSet, makeGraph } from "../compare/commits.js"
import type { Comparer, Described } from "../compare/comparer.js"
import { isAlike, versionsOf } from "../compare/versions.js"
import { type Lineage, sinceLevel } from "../remotes/lineage.js"

/** A local version of a commit that the upstream had. */
export interface Rewritten {
  readonly commit: Described
  readonly original: Described
  /** Whether it was only rebased. */
  readonly isExact: boolean
}

/**
 * The `commits` that are a version of a `held` commit, which was once on this branch, or that have the signature or the
 * exact change of a `lost` one. All lists are newest first.
 */
const rewrittenFrom = (
  contents: Comparer,
  commits: ReadonlyArray<Summary>,
  lost: ReadonlyArray<Summary>,
  held: ReadonlyArray<Summary> = [],
): Answer<ReadonlyArray<Rewritten>> =>
  Effect.gen(function* () {
    const plain = [...lost, ...held].filter(({ isMerge }) => !isMerge)
    const pairs = yield* versionsOf(contents, commits.toReversed(), plain.toReversed())
    const paired = new Set([...pairs].flat())
    const described = yield* contents.describe([...commits, ...plain].filter(({ id }) => paired.has(id)))
    const byId = new Map(described.map((commit) => [commit.id, commit]))
    const found: Array<Rewritten> = []
    for (const [commit, original] of Array.from(pairs, (ids) => ids.map((id) => byId.get(id)))) {
      if (commit === undefined || original === undefined) continue
      const isSame = yield* contents.isSame(original, commit)
      const isExact = isSame && isAlike(original, commit)
      const isSure = isSame || commit.signature === original.signature || held.some(({ id }) => id === original.id)
      if (isSure) found.push({ commit, original, isExact })
    }
    return found
  })

interface Sides {
  readonly remote: string
  /** The upstream's ref and its tip. */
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
 * The fresh commits that are local versions of lost or arrived ones. A commit that came from a trunk does not count.
 * Nor does one that was added after the branch caught up with the loss: the user put that back on purpose.
 */
export const rewrittenHere = (
  contents: Comparer,
  lineage: Lineage,
  { remote, ref, id, branch, head, fresh, lost, arrived }: Sides,
): Answer<ReadonlyArray<Rewritten>> =>
  Effect.gen(function* () {
    const { git, client } = contents
    const dates = new Set([...lost, ...arrived].map(({ authored }) => authored))
    if (!fresh.some(({ authored }) => dates.has(authored))) return []
    if (branch === null || remote === ".") return yield* rewrittenFrom(contents, fresh, lost)

    const prefix = `refs/remotes/${remote}/`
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
    // A pull can pass a remote tip without ever pointing the branch at it.
    const visits = moves.flatMap(({ from, to }) => [...graph.between([from], to).map((commit) => commit.id), to])
    const level = sinceLevel(visits, [...seen, id])
    const trunks = [...refs].flatMap(([name, tip]) => (isTrunk(name.slice(remote.length + 1), "HEAD") ? tip : []))

    const within = (commits: ReadonlyArray<Summary>, tips: ReadonlyArray<string>, others: ReadonlyArray<string>) =>
      Effect.map(commitsOnlyIn(git, tips, [id, ...others]), (found) => {
        const ids = idSet(found)
        return commits.filter((commit) => ids.has(commit.id))
      })
    const lately = level.length > seen.length ? lost : yield* within(lost, level, [head])
    const held = arrived.filter((commit) => graph.get(commit.id) !== undefined)
    return yield* rewrittenFrom(contents, yield* within(fresh, [head], trunks), lately, held)
  })

interface Upstream {
  readonly id: string
  readonly head: string
  /** The upstream's former tips according to each log, oldest first. */
  readonly logs: ReadonlyArray<ReadonlyArray<string>>
}

/**
 * The pushed commits that amended an earlier version, and whose version on the remote lacks the amendment. A remote
 * commit with the same author, date and subject need not be the newer one: someone may have force-pushed a stale copy.
 * Replaying ours on that would not remove again what the amendment removed.
 */
export const amendmentsUndone = (
  contents: Comparer,
  { id, head, logs }: Upstream,
  commits: ReadonlyArray<Summary>,
): Answer<ReadonlyArray<Summary>> =>
  Effect.gen(function* () {
    const fork = yield* contents.client.mergeBase(id, head)
    const tips = new Set([id, head, ...logs.flat()])
    const graph = makeGraph(yield* commitsOnlyIn(contents.git, [...tips], fork === null ? [] : [fork]))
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
        if (yield* contents.isSame(own, version)) return false
        const amendment = yield* contents.interdiff(earlier, own)
        if (amendment === null) return yield* contents.isSame(earlier, version)
        return !(yield* Effect.exists([version.id, id], (tip) => contents.contains(tip, amendment)))
      })

    const isUndone = (own: Described) =>
      Effect.gen(function* () {
        for (const earlier of yield* contents.describe(earlierVersions(own))) {
          const versions = yield* contents.describe(theirs.filter(({ signature }) => signature === earlier.signature))
          if (versions.length > 0 && (yield* Effect.every(versions, (it) => lacks(it, earlier, own)))) return true
        }
        return false
      })
    return yield* Effect.filter(yield* contents.describe(commits.filter(({ isMerge }) => !isMerge)), isUndone)
  })

/**
 * Whether replaying an amended commit on the upstream, which has a `version` of it, would silently lose the amendment.
 * `isSkipped` tells whether git skips it as already applied.
 */
export const losesAmendment = (
  contents: Comparer,
  { commit, original, isExact }: Rewritten,
  upstream: { readonly id: string; readonly version: Summary; readonly isSkipped: boolean },
): Answer<boolean> =>
  Effect.gen(function* () {
    if (isExact) return false
    const { id, version, isSkipped } = upstream
    const { clean, tree } = isSkipped
      ? { clean: true, tree: version.tree }
      : yield* contents.merge(version.tree, yield* contents.deltaOf(commit))
    if (!clean) return false
    if (tree === version.tree && commit.message !== original.message) {
      if ((yield* contents.describe([version])).some(({ message }) => message === original.message)) return true
    }
    const amendment = yield* contents.interdiff(original, commit)
    return (
      amendment !== null &&
      !(yield* contents.mergesTo(tree, amendment, tree)) &&
      !(yield* contents.contains(id, amendment))
    )
  })
