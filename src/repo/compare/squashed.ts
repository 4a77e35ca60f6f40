// Whether a branch's changes are in another history, although its commits are not.
import * as Effect from "effect/Effect"
import { changedEntries } from "../../git/plumbing/diffTree.js"
import { commitsOnlyIn, commitsTouching } from "../../git/plumbing/history.js"
import { mergeCommits } from "../../git/plumbing/merge.js"
import { objectStore } from "../../git/plumbing/objectStore.js"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import type { RepoEffect } from "../common.js"
import type { GitContext, ObjectContext } from "../git/context.js"
import { containsRevertedChange, mergedBeforeRevert } from "../git/reverted.js"
import { treeOf } from "../reader.js"

const MAX_TRIED = 20

const addsNothing = (objects: ObjectContext, id: string, into: string): RepoEffect<boolean> =>
  Effect.zipWith(
    mergeCommits(objects, [into, id]),
    treeOf(objects, into),
    (merged, tree) => merged.clean && merged.tree === tree,
  )

/** Whether merging `id` into `into` would change nothing, and `into` has nothing that `id` added and then reverted. */
export const isContainedIn = (context: GitContext, id: string, into: string): RepoEffect<boolean> =>
  Effect.gen(function* () {
    const objects = { ...context, store: objectStore(context) }
    const [from, to] = [yield* treeOf(objects, id), yield* treeOf(objects, into)]
    if (from === to) return true
    if (!(yield* addsNothing(objects, id, into))) return false
    const commits = yield* commitsOnlyIn(context.git, [id], [into])
    return !(yield* containsRevertedChange(objects, { commits, tip: id }, { from, to }))
  })

/** Whether a branch was squash-merged or rebase-merged into `into`, even if its lines have changed there since. */
export const isSquashedInto = (context: GitContext, tip: string, into: string): RepoEffect<boolean> =>
  Effect.gen(function* () {
    const { client, git } = context
    const base = yield* client.mergeBase(tip, into)
    const [changed] = base === null ? [] : yield* changedEntries(git, base, tip)
    if (base === null || changed === undefined) return false
    const candidates = yield* commitsTouching(git, { from: base, to: into, path: fromRaw(changed.path) })
    if (candidates.length === 0) return false
    const objects = { ...context, store: objectStore(context) }
    const branch = { commits: yield* commitsOnlyIn(git, [tip], [into]), base, tip }
    return yield* Effect.exists(new Set([...candidates.slice(0, MAX_TRIED), into]), (landing) =>
      Effect.flatMap(addsNothing(objects, tip, landing), (hasAll) =>
        hasAll ? Effect.negate(mergedBeforeRevert(objects, branch, { landing, into })) : Effect.succeed(false),
      ),
    )
  })
