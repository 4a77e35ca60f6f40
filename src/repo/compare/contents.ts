// Whether a commit holds a change, whatever history led to it. Each question is a merge in memory.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Summary } from "../../git/compare.js"
import { objectStore } from "../../git/objectStore.js"
import { differences } from "../../git/treeObjects.js"
import type { Answer } from "../common.js"
import type { Context, Objects } from "../git/context.js"
import { merger } from "../git/merge.js"
import { changedBetween, treeOf } from "../reader.js"

/** What differs between two commits. */
export interface Change {
  readonly from: string
  readonly to: string
}

/** A repository, for questions about changes. Paths are raw. */
export interface Contents extends Objects {
  readonly paths: (change: Change) => Answer<ReadonlyArray<string>>
  /** The paths that picking the change onto a commit would change, and those of them that would conflict. */
  readonly pick: (
    change: Change,
    onto: string,
  ) => Answer<{ readonly changed: ReadonlyArray<string>; readonly conflicts: ReadonlyArray<string> } | null>
  /** Whether all of the change is in a commit. */
  readonly isIn: (change: Change, id: string) => Answer<boolean>
  /** Whether none of it is, and its lines are as they were before it. */
  readonly isAbsent: (change: Change, id: string) => Answer<boolean>
}

/**
 * The hardened profile refuses a merge of lines where the repository names a merge driver. It then refuses a restack
 * too, and a read makes do with what whole files show.
 */
export const orIfUnmergeable =
  <B>(unknown: B) =>
  <A>(answer: Answer<A>): Answer<A | B> =>
    Effect.catchTag(answer, "Untrusted", () => Effect.succeed(unknown))

export const contentsOf = (context: Context): Contents => {
  const objects = { ...context, store: objectStore(context) }
  const { merge } = merger(objects)
  const picked = (change: Change, onto: string) =>
    Effect.gen(function* () {
      const [tree, from, to] = yield* Effect.all([
        treeOf(objects, onto),
        treeOf(objects, change.from),
        treeOf(objects, change.to),
      ])
      return { before: tree, ...(yield* merge(tree, { from, to })) }
    }).pipe(orIfUnmergeable(null))
  const isIn: Contents["isIn"] = (change, id) =>
    Effect.map(picked(change, id), (merged) => merged?.clean === true && merged.tree === merged.before)
  return {
    ...objects,
    paths: ({ from, to }) => Effect.map(changedBetween(objects, from, to), (all) => all.map(({ path }) => path)),
    pick: (change, onto) =>
      Effect.gen(function* () {
        const merged = yield* picked(change, onto)
        if (merged === null) return null
        const { before, tree, conflicts } = merged
        const paths = (yield* differences(objects.store, before, tree)).map(({ path }) => path)
        return { changed: [...new Set([...paths, ...conflicts])], conflicts }
      }),
    isIn,
    isAbsent: ({ from, to }, id) => isIn({ from: to, to: from }, id),
  }
}

/** Whether two commits change a file in common. */
export const shareFile = ({ paths }: Contents, a: Summary, b: Summary): Answer<boolean> => {
  const pathsOf = ({ id, parents }: Summary) => paths({ from: parents[0] ?? id, to: id })
  return Effect.zipWith(pathsOf(a), pathsOf(b), (left, right) => Arr.intersection(left, right).length > 0)
}
