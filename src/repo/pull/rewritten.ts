// Commits that the upstream has or had, and that were rebased or amended here.

import * as Effect from "effect/Effect"
import { commitsOnlyIn, type Summary } from "../../git/plumbing/history.js"
import { refIds } from "../../git/plumbing/refs.js"
import { isTrunk } from "../branches/trunks.js"
import type { RepoEffect } from "../common.js"
import { idSet, readGraph, signatureSet } from "../compare/commits.js"
import type { Comparer, FullCommit } from "../compare/comparer.js"
import { hasSameMetadata, versionsOf } from "../compare/versions.js"
import { type Lineage, sinceLastSync } from "../remotes/lineage.js"

/** A local version of a commit that the upstream had. */
export interface LocalRewrite {
  readonly commit: FullCommit
  readonly original: FullCommit
  /** Whether it was only rebased. */
  readonly isOnlyRebased: boolean
}

/**
 * The `commits` that are a version of a commit that was once on this branch, or that have the signature or the exact
 * change of a `removed` one. All lists are newest first.
 */
const matchRewrites = (
  comparer: Comparer,
  commits: ReadonlyArray<Summary>,
  removed: ReadonlyArray<Summary>,
  onceLocal: ReadonlyArray<Summary> = [],
): RepoEffect<ReadonlyArray<LocalRewrite>> =>
  Effect.gen(function* () {
    const plain = [...removed, ...onceLocal].filter(({ isMerge }) => !isMerge)
    const pairs = yield* versionsOf(comparer, commits.toReversed(), plain.toReversed())
    const paired = new Set([...pairs].flat())
    const full = yield* comparer.readFull([...commits, ...plain].filter(({ id }) => paired.has(id)))
    const byId = new Map(full.map((commit) => [commit.id, commit]))
    const found: Array<LocalRewrite> = []
    for (const [commit, original] of Array.from(pairs, (ids) => ids.map((id) => byId.get(id)))) {
      if (commit === undefined || original === undefined) continue
      const isSamePatch = yield* comparer.isSamePatch(original, commit)
      const isOnlyRebased = isSamePatch && hasSameMetadata(original, commit)
      const isSure =
        isSamePatch || commit.signature === original.signature || onceLocal.some(({ id }) => id === original.id)
      if (isSure) found.push({ commit, original, isOnlyRebased })
    }
    return found
  })

/** A pull that has fetched. `ref` is the upstream, `id` its tip, and `previousId` its tip before the fetch. */
export interface PullState {
  readonly remote: string
  readonly ref: string
  readonly id: string
  readonly previousId: string | null
  readonly branch: string | null
  readonly head: string
  /** The commits that the head has and the upstream lacks, newest first. */
  readonly ahead: ReadonlyArray<Summary>
}

interface Divergence extends PullState {
  /** The head's commits that the upstream never had, newest first. */
  readonly unpushed: ReadonlyArray<Summary>
  /** The upstream's former commits that neither side has, newest first. */
  readonly removed: ReadonlyArray<Summary>
  /** The upstream's commits that the head lacks, newest first. */
  readonly incoming: ReadonlyArray<Summary>
}

/**
 * The unpushed commits that are local versions of removed or incoming ones. One that came from a trunk does not count.
 * Nor does one that was added after the branch caught up with the removal: the user put that back on purpose.
 */
export const localRewrites = (
  comparer: Comparer,
  lineage: Lineage,
  { remote, ref, id, branch, head, unpushed, removed, incoming }: Divergence,
): RepoEffect<ReadonlyArray<LocalRewrite>> =>
  Effect.gen(function* () {
    const { git, client } = comparer
    const dates = new Set([...removed, ...incoming].map(({ authored }) => authored))
    if (!unpushed.some(({ authored }) => dates.has(authored))) return []
    if (branch === null || remote === ".") return yield* matchRewrites(comparer, unpushed, removed)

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
    const formerTips = [head, ...moves.flatMap(({ from, to }) => [from, to])]
    const graph = yield* readGraph(git, formerTips, fork)
    // A pull can pass a remote tip without ever pointing the branch at it.
    const localTips = moves.flatMap(({ from, to }) => [...graph.between([from], to).map((commit) => commit.id), to])
    const sinceSync = sinceLastSync(localTips, [...seen, id])
    const trunks = [...refs].flatMap(([name, tip]) => (isTrunk(name.slice(remote.length + 1), "HEAD") ? tip : []))

    const within = (commits: ReadonlyArray<Summary>, tips: ReadonlyArray<string>, others: ReadonlyArray<string>) =>
      Effect.map(commitsOnlyIn(git, tips, [id, ...others]), (found) => {
        const ids = idSet(found)
        return commits.filter((commit) => ids.has(commit.id))
      })
    const removedLately = sinceSync.length > seen.length ? removed : yield* within(removed, sinceSync, [head])
    const onceLocal = incoming.filter((commit) => graph.get(commit.id) !== undefined)
    return yield* matchRewrites(comparer, yield* within(unpushed, [head], trunks), removedLately, onceLocal)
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
  comparer: Comparer,
  { id, head, logs }: Upstream,
  commits: ReadonlyArray<Summary>,
): RepoEffect<ReadonlyArray<Summary>> =>
  Effect.gen(function* () {
    const fork = yield* comparer.client.mergeBase(id, head)
    const tips = new Set([id, head, ...logs.flat()])
    const graph = yield* readGraph(comparer.git, tips, fork)
    const theirs = graph.between([head], id)
    const current = signatureSet(graph.between([id], head))

    const earlierVersions = (own: Summary) => {
      const hasOwn = (tip: string) => graph.reaches(tip, own.id)
      const before = logs.flatMap((log) => log.slice(0, Math.max(0, log.findIndex(hasOwn))))
      const gone = [...new Set(before.flatMap((tip) => graph.between([head], tip)))].filter(({ isMerge }) => !isMerge)
      const alike = gone.filter(({ signature }) => signature === own.signature)
      const isReworded = ({ author, authored, signature }: Summary) =>
        author === own.author && authored === own.authored && !current.has(signature)
      return alike.length > 0 ? alike : gone.filter(isReworded)
    }

    const lacks = (version: FullCommit, earlier: FullCommit, own: FullCommit) =>
      Effect.gen(function* () {
        if (version.message === earlier.message && own.message !== earlier.message) return true
        if (yield* comparer.isSamePatch(own, version)) return false
        const amendment = yield* comparer.interdiff(earlier, own)
        if (amendment === null) return yield* comparer.isSamePatch(earlier, version)
        return !(yield* Effect.exists([version.id, id], (tip) => comparer.contains(tip, amendment)))
      })

    const isUndone = (own: FullCommit) =>
      Effect.gen(function* () {
        for (const earlier of yield* comparer.readFull(earlierVersions(own))) {
          const versions = yield* comparer.readFull(theirs.filter(({ signature }) => signature === earlier.signature))
          if (versions.length > 0 && (yield* Effect.every(versions, (it) => lacks(it, earlier, own)))) return true
        }
        return false
      })
    return yield* Effect.filter(yield* comparer.readFull(commits.filter(({ isMerge }) => !isMerge)), isUndone)
  })

/**
 * Whether replaying an amended commit on the upstream, which has a `version` of it, would silently lose the amendment.
 * `isSkipped` tells whether git skips it as already applied.
 */
export const losesAmendment = (
  comparer: Comparer,
  { commit, original, isOnlyRebased }: LocalRewrite,
  upstream: { readonly id: string; readonly version: Summary; readonly isSkipped: boolean },
): RepoEffect<boolean> =>
  Effect.gen(function* () {
    if (isOnlyRebased) return false
    const { id, version, isSkipped } = upstream
    const { clean, tree } = isSkipped
      ? { clean: true, tree: version.tree }
      : yield* comparer.merge(version.tree, yield* comparer.deltaOf(commit))
    if (!clean) return false
    if (tree === version.tree && commit.message !== original.message) {
      if ((yield* comparer.readFull([version])).some(({ message }) => message === original.message)) return true
    }
    const amendment = yield* comparer.interdiff(original, commit)
    return (
      amendment !== null &&
      !(yield* comparer.mergesTo(tree, amendment, tree)) &&
      !(yield* comparer.contains(id, amendment))
    )
  })
