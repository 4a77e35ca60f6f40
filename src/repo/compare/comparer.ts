// Compares changes by merging them in memory. A patch id would overlook white space, and where in a file a change is.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { decodeCommitText, readCommit } from "../../git/plumbing/commitObjects.js"
import type { Summary } from "../../git/plumbing/history.js"
import { objectStore } from "../../git/plumbing/objectStore.js"
import { differences } from "../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../common.js"
import type { GitContext } from "../git/context.js"
import { type Delta, merger } from "../git/merge.js"
import { changedBetween, treeOf } from "../reader.js"

/** A commit with its whole message, and its author and committer as `Name <email> seconds zone`. */
export interface FullCommit extends Summary {
  /** A rebase, an amend and a cherry-pick all keep it. */
  readonly authorIdent: string
  readonly committer: string
  readonly message: string
}

/** The diff between two commits. A `Delta` is the same between two trees. */
export interface Range {
  readonly from: string
  readonly to: string
}

/** A commit's diff against its first parent. That of a root commit is empty. */
export const rangeOf = ({ id, parents }: Summary): Range => ({ from: parents[0] ?? id, to: id })

/**
 * The hardened profile refuses a line merge if the repository names a merge driver. It then refuses a restack too, so
 * reading a stack can make do with comparing whole files.
 */
export const orIfUntrusted =
  <B>(fallback: B) =>
  <A>(merge: RepoEffect<A>): RepoEffect<A | B> =>
    Effect.catchTag(merge, "Untrusted", () => Effect.succeed(fallback))

/** A repository with the comparisons of one operation, which share their objects and merges. Paths are raw. */
export type Comparer = ReturnType<typeof makeComparer>

export const makeComparer = (context: GitContext) => {
  const store = objectStore(context)
  const objects = { ...context, store }
  const { merge } = merger(objects)

  const deltaOf = ({ parents, tree }: Summary): RepoEffect<Delta> =>
    Effect.map(treeOf(objects, parents[0]), (from) => ({ from, to: tree }))

  const treesOf = ({ from, to }: Range): RepoEffect<Delta> =>
    Effect.all({ from: treeOf(objects, from), to: treeOf(objects, to) })

  const mergesTo = (tree: string, delta: Delta, expected: string): RepoEffect<boolean> =>
    Effect.map(merge(tree, delta), (merged) => merged.clean && merged.tree === expected)

  /** Whether a commit has a change already, whatever history led to it. */
  const contains = (id: string, delta: Delta): RepoEffect<boolean> =>
    Effect.flatMap(treeOf(objects, id), (tree) => mergesTo(tree, delta, tree))

  /** The same for the diff of two commits. False where the merge is refused. */
  const containsRange = (id: string, range: Range): RepoEffect<boolean> =>
    Effect.flatMap(treesOf(range), (delta) => contains(id, delta)).pipe(orIfUntrusted(false))

  const paths = ({ from, to }: Range): RepoEffect<ReadonlyArray<string>> =>
    Effect.map(changedBetween(objects, from, to), (all) => all.map(({ path }) => path))

  return {
    ...objects,
    merge,
    mergesTo,
    deltaOf,
    contains,
    containsRange,
    paths,

    /** Whether a commit has none of a diff, so that reverting it there would change nothing. */
    lacksRange: (id: string, { from, to }: Range) => containsRange(id, { from: to, to: from }),

    /** The paths that picking a diff onto a commit would change, and those of them that would conflict. */
    tryPick: (range: Range, onto: string) =>
      Effect.gen(function* () {
        const before = yield* treeOf(objects, onto)
        const { tree, conflicts } = yield* merge(before, yield* treesOf(range))
        const changed = (yield* differences(store, before, tree)).map(({ path }) => path)
        return { changed: [...new Set([...changed, ...conflicts])], conflicts }
      }).pipe(orIfUntrusted(null)),

    /** Whether two commits change a file in common. */
    shareFile: (a: Summary, b: Summary): RepoEffect<boolean> =>
      Effect.zipWith(paths(rangeOf(a)), paths(rangeOf(b)), (left, right) => Arr.intersection(left, right).length > 0),

    /** Whether picking a commit onto another's parent gives exactly that other's tree. */
    isSamePatch: (commit: Summary, other: Summary): RepoEffect<boolean> =>
      Effect.gen(function* () {
        if (commit.isMerge || other.isMerge) return false
        const [own, theirs] = [yield* deltaOf(commit), yield* deltaOf(other)]
        return (own.from === own.to) === (theirs.from === theirs.to) && (yield* mergesTo(theirs.from, own, theirs.to))
      }),

    /** The interdiff of two versions of a commit. Null if the earlier one conflicts on the later one's parent. */
    interdiff: (earlier: Summary, later: Summary): RepoEffect<Delta | null> =>
      Effect.gen(function* () {
        const merged = yield* merge((yield* deltaOf(later)).from, yield* deltaOf(earlier))
        return merged.clean ? { from: merged.tree, to: later.tree } : null
      }),

    readFull: (commits: ReadonlyArray<Summary>): RepoEffect<ReadonlyArray<FullCommit>> =>
      Effect.zipRight(
        store.preload(commits.map(({ id }) => id)),
        Effect.forEach(commits, (summary) =>
          Effect.map(readCommit(store, summary.id), (commit) => ({
            ...summary,
            authorIdent: decodeCommitText(commit, commit.author),
            committer: decodeCommitText(commit, commit.committer),
            message: decodeCommitText(commit, commit.message).trimEnd(),
          })),
        ),
      ),
  }
}

/** The address and the time of `Name <email> seconds zone`. */
export const parseIdent = (ident: string): { readonly email: string; readonly time: number } => {
  const [, email = "", time] = /<([^<>]*)> (\d+)/.exec(ident) ?? []
  return { email: email.toLowerCase(), time: Number(time) }
}
