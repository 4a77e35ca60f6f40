import * as Effect from "effect/Effect"
import { commitsOnlyIn, commitsTouching } from "../../git/compare.js"
import { mergeCommits } from "../../git/mergeTree.js"
import { objectStore } from "../../git/objectStore.js"
import { fromRaw } from "../../git/rawPaths.js"
import { changedEntries } from "../../git/treeChanges.js"
import type { Answer } from "../common.js"
import type { Context } from "../git/context.js"
import { hasTakenBack } from "../git/takenBack.js"
import { treeOf } from "../reader.js"

const MOST_TRIED = 20

/** Whether merging one commit into another would change nothing, and the other lacks nothing that it has taken back. */
export const isWithin = (context: Context, id: string, into: string): Answer<boolean> =>
  Effect.gen(function* () {
    const objects = { ...context, store: objectStore(context) }
    const tree = yield* treeOf(objects, into)
    if ((yield* treeOf(objects, id)) === tree) return true
    const merged = yield* mergeCommits(context.git, into, id)
    if (!merged.clean || merged.tree !== tree) return false
    return !(yield* hasTakenBack(objects, yield* commitsOnlyIn(context.git, [id], [into]), id, into))
  })

/** Whether `into` took in all that a branch changed, by a squash or a rebase, even if it changed those lines again. */
export const isSquashedInto = (context: Context, tip: string, into: string): Answer<boolean> =>
  Effect.gen(function* () {
    const { client, git } = context
    const base = yield* client.mergeBase(tip, into)
    const [changed] = base === null ? [] : yield* changedEntries(git, base, tip)
    if (base === null || changed === undefined) return false
    const candidates = yield* commitsTouching(git, { from: base, to: into, path: fromRaw(changed.path) })
    if (candidates.length === 0) return false
    const tried = new Set([into, ...candidates.slice(0, MOST_TRIED)])
    return yield* Effect.exists(tried, (commit) => isWithin(context, tip, commit))
  })
