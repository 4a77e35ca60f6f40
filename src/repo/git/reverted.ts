// A branch that adds something and then reverts it shows neither in its overall diff. So merging it into a history that
// has only the addition changes nothing, although the revert is missing there.
import * as Effect from "effect/Effect"
import { commitsOnlyIn, hasCopy, type Summary, withoutCopies } from "../../git/plumbing/history.js"
import { differences, editsOf, editTree } from "../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../common.js"
import { changedBetween, treeOf } from "../reader.js"
import type { ObjectContext } from "./context.js"
import { type Delta, merger } from "./merge.js"

/** A branch's commits up to its tip. */
interface Branch {
  readonly commits: ReadonlyArray<Summary>
  readonly tip: string
}

/** Whether the change `extra` contains something that one of a branch's commits did and a later one reverted. */
export const containsRevertedChange = (
  objects: ObjectContext,
  { commits, tip }: Branch,
  extra: Delta,
): RepoEffect<boolean> =>
  Effect.gen(function* () {
    const { store } = objects
    const { merge } = merger(objects)
    const changed = new Set((yield* differences(store, extra.from, extra.to)).map(({ path }) => path))
    if (changed.size === 0) return false
    const last = yield* treeOf(objects, tip)
    const changedIn = (tree: string, delta: Delta) =>
      Effect.gen(function* () {
        const merged = yield* merge(tree, delta)
        const paths = (yield* differences(store, tree, merged.tree)).map(({ path }) => path)
        return paths.filter((path) => !merged.conflicts.includes(path))
      })
    const earlier = commits.filter(({ id, isMerge }) => id !== tip && !isMerge)
    return yield* Effect.exists(earlier, ({ id, parents, tree }) =>
      Effect.gen(function* () {
        const own = new Set((yield* changedBetween(objects, parents[0] ?? null, id)).map(({ path }) => path))
        const since = (yield* differences(store, tree, last)).filter(({ path }) => own.has(path) && changed.has(path))
        const delta = { from: tree, to: yield* editTree(store, tree, editsOf(since)) }
        const after = yield* changedIn(extra.to, delta)
        const before = after.length === 0 ? [] : yield* changedIn(extra.from, delta)
        return after.some((path) => !before.includes(path))
      }),
    )
  })

/**
 * Whether `into` merged a branch before the branch reverted something. Its commit `landing` has all that the branch
 * changes from `base`. What `into` had before a squash, or got after it, came from elsewhere.
 */
export const mergedBeforeRevert = (
  objects: ObjectContext,
  branch: Branch & { readonly base: string },
  { landing, into }: { readonly landing: string; readonly into: string },
): RepoEffect<boolean> =>
  Effect.gen(function* () {
    const commits = branch.commits.filter(({ isMerge }) => !isMerge)
    if (commits.every(({ id }) => id === branch.tip)) return false
    const theirs = yield* commitsOnlyIn(objects.git, [into], [branch.tip])
    const copies = theirs.filter((commit) => hasCopy(commits, commit))
    if (withoutCopies(commits, copies).length === 0) return false

    const { merge } = merger(objects)
    const [base, tip] = [yield* treeOf(objects, branch.base), yield* treeOf(objects, branch.tip)]
    const landed = theirs.find(({ id }) => id === landing)
    const lastCopy = copies.some((copy) => copy === landed) ? copies[0] : undefined
    const to = yield* treeOf(objects, lastCopy?.id ?? landing)
    if (landed === undefined || lastCopy !== undefined)
      return yield* containsRevertedChange(objects, branch, { from: tip, to })

    const before = yield* treeOf(objects, landed.parents[0])
    const without = yield* merge(before, { from: tip, to: base })
    const squash = without.clean && without.tree === before ? yield* merge(before, { from: base, to: tip }) : null
    return yield* containsRevertedChange(objects, branch, { from: squash?.clean ? squash.tree : tip, to })
  })
