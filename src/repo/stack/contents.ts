// Whether a commit holds a change, whatever history led to it. Each question is a merge in memory.
import * as Effect from "effect/Effect"
import { type ObjectStore, objectStore } from "../../git/objectStore.js"
import { differences } from "../../git/treeObjects.js"
import type { Answer } from "../common.js"
import type { Context } from "../git/context.js"
import { merger } from "../git/merge.js"
import { changedBetween, treeOf } from "../reader.js"

/** What differs between two commits. */
export interface Change {
  readonly from: string
  readonly to: string
}

/** A repository, for questions about changes. Paths are raw. */
export interface Contents extends Context {
  readonly store: ObjectStore
  readonly paths: (change: Change) => Answer<ReadonlyArray<string>>
  /** The paths that picking the change onto a commit would change, and those of them that would conflict. */
  readonly pick: (
    change: Change,
    onto: string,
  ) => Answer<{ readonly changed: ReadonlyArray<string>; readonly conflicts: ReadonlyArray<string> }>
  /** Whether all of the change is in a commit. */
  readonly isIn: (change: Change, id: string) => Answer<boolean>
  /** Whether none of it is, and its lines are as they were before it. */
  readonly isAbsent: (change: Change, id: string) => Answer<boolean>
}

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
    })
  const isIn: Contents["isIn"] = (change, id) =>
    Effect.map(picked(change, id), ({ before, tree, clean }) => clean && tree === before)
  return {
    ...objects,
    paths: ({ from, to }) => Effect.map(changedBetween(objects, from, to), (all) => all.map(({ path }) => path)),
    pick: (change, onto) =>
      Effect.flatMap(picked(change, onto), ({ before, tree, conflicts }) =>
        Effect.map(differences(objects.store, before, tree), (all) => ({
          changed: [...new Set([...all.map(({ path }) => path), ...conflicts])],
          conflicts,
        })),
      ),
    isIn,
    isAbsent: ({ from, to }, id) => isIn({ from: to, to: from }, id),
  }
}
