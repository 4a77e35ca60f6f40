import * as Effect from "effect/Effect"
import { commitsTouching } from "../../git/compare.js"
import { mergedTree } from "../../git/mergeTree.js"
import { fromRaw } from "../../git/rawPaths.js"
import { changedEntries } from "../../git/treeChanges.js"
import type { Answer } from "../common.js"
import type { Context } from "../git/context.js"

const MOST_TRIED = 20

/** Whether merging one commit into another would change nothing. */
export const addsNothing = ({ client, git }: Context, id: string, into: string): Answer<boolean> =>
  Effect.zipWith(
    mergedTree(git, into, id),
    client.revParse(`${into}^{tree}`),
    ({ tree, clean }, own) => clean && tree === own,
  )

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
    return yield* Effect.exists(tried, (commit) => addsNothing(context, tip, commit))
  })
