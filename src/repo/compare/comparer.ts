// Compares what commits change by merging them. A patch id would overlook white space, and where in a file a change is.
import * as Effect from "effect/Effect"
import { decoded, readCommit } from "../../git/commitObjects.js"
import type { Summary } from "../../git/compare.js"
import { objectStore } from "../../git/objectStore.js"
import type { Answer } from "../common.js"
import type { Context } from "../git/context.js"
import { type Delta, merger } from "../git/merge.js"
import { changesInMerge } from "../git/mergeChanges.js"
import { treeOf } from "../reader.js"

/** A commit with all that tells it from a look-alike. */
export interface Described extends Summary {
  /** Its author and their date, which every replay keeps. */
  readonly stamp: string
  readonly committer: string
  readonly message: string
}

/** The comparisons of one check. */
export const makeChanges = (context: Context) => {
  const store = objectStore(context)
  const { merge } = merger({ ...context, store })

  const deltaOf = ({ parents, tree }: Summary): Answer<Delta> =>
    Effect.map(treeOf({ store }, parents[0]), (from) => ({ from, to: tree }))

  const gives = (tree: string, delta: Delta, expected: string): Answer<boolean> =>
    Effect.map(merge(tree, delta), (merged) => merged.clean && merged.tree === expected)

  const treeHolds = (tree: string, delta: Delta): Answer<boolean> => gives(tree, delta, tree)

  /** Whether a commit's files have a change already. */
  const holds = (id: string, delta: Delta): Answer<boolean> =>
    Effect.flatMap(treeOf({ store }, id), (tree) => treeHolds(tree, delta))

  return {
    deltaOf,
    holds,
    treeHolds,
    inMerge: (commit: Summary) => changesInMerge({ ...context, store }, commit),

    describe: (commits: ReadonlyArray<Summary>): Answer<ReadonlyArray<Described>> =>
      Effect.zipRight(
        store.preload(commits.map(({ id }) => id)),
        Effect.forEach(commits, (summary) =>
          Effect.map(readCommit(store, summary.id), (commit) => ({
            ...summary,
            stamp: decoded(commit, commit.author),
            committer: decoded(commit, commit.committer),
            message: decoded(commit, commit.message).trimEnd(),
          })),
        ),
      ),

    /** Whether picking a commit in the place of another gives exactly that one's files. */
    isSame: (commit: Summary, other: Summary): Answer<boolean> =>
      Effect.gen(function* () {
        if (commit.isMerge || other.isMerge) return false
        const [own, theirs] = [yield* deltaOf(commit), yield* deltaOf(other)]
        return (own.from === own.to) === (theirs.from === theirs.to) && (yield* gives(theirs.from, own, theirs.to))
      }),

    /** What picking a commit onto another gives. */
    pick: (commit: Summary, onto: Summary) => Effect.flatMap(deltaOf(commit), (delta) => merge(onto.tree, delta)),

    /** What a later version of a commit changed in it. Null if the earlier one conflicts in its place. */
    amendment: (earlier: Summary, later: Summary): Answer<Delta | null> =>
      Effect.gen(function* () {
        const merged = yield* merge((yield* deltaOf(later)).from, yield* deltaOf(earlier))
        return merged.clean ? { from: merged.tree, to: later.tree } : null
      }),
  }
}

export type Changes = ReturnType<typeof makeChanges>

/** The address and the time of `Name <email> seconds zone`. */
export const parseIdent = (ident: string): { readonly email: string; readonly time: number } => {
  const [, email = "", time] = /<([^<>]*)> (\d+)/.exec(ident) ?? []
  return { email: email.toLowerCase(), time: Number(time) }
}
