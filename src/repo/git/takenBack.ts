// A branch that adds something and then removes it has no trace of that in its whole change. So merging it into a
// history that has only the addition changes nothing, although the removal is missing there.
import * as Effect from "effect/Effect"
import type { Summary } from "../../git/compare.js"
import type { ObjectStore } from "../../git/objectStore.js"
import { differences, editsOf, editTree } from "../../git/treeObjects.js"
import type { Answer } from "../common.js"
import { changedBetween, treeOf } from "../reader.js"
import type { Context } from "./context.js"
import { merger } from "./merge.js"

/** Whether `into` has something that one of a branch's commits did, and that the branch has taken back by its `tip`. */
export const hasTakenBack = (
  objects: Context & { readonly store: ObjectStore },
  commits: ReadonlyArray<Summary>,
  tip: string,
  into: string,
): Answer<boolean> =>
  Effect.gen(function* () {
    const earlier = commits.filter(({ id, isMerge }) => id !== tip && !isMerge)
    if (earlier.length === 0) return false
    const { store } = objects
    const { merge } = merger(objects)
    const [last, target] = [yield* treeOf(objects, tip), yield* treeOf(objects, into)]
    return yield* Effect.exists(earlier, ({ id, parents, tree }) =>
      Effect.gen(function* () {
        const own = new Set((yield* changedBetween(objects, parents[0] ?? null, id)).map(({ path }) => path))
        const since = (yield* differences(store, tree, last)).filter(({ path }) => own.has(path))
        const merged = yield* merge(target, { from: tree, to: yield* editTree(store, tree, editsOf(since)) })
        return (yield* differences(store, target, merged.tree)).some(({ path }) => !merged.conflicts.includes(path))
      }),
    )
  })
