import * as Effect from "effect/Effect"
import { commitsTouching } from "../../git/compare.js"
import { mergedTree } from "../../git/mergeTree.js"
import { fromRaw } from "../../git/rawPaths.js"
import { changedEntries } from "../../git/treeChanges.js"
import type { Answer } from "../common.js"
import type { Context } from "../git/context.js"

const MOST_TRIED = 20

/** Whether `into` took in all that a branch changed, by a squash or a rebase, even if it changed those lines again. */
export const isSquashedInto = ({ client, git }: Context, tip: string, into: string): Answer<boolean> =>
  Effect.gen(function* () {
    const base = yield* client.mergeBase(tip, into)
    const [changed] = base === null ? [] : yield* changedEntries(git, base, tip)
    if (base === null || changed === undefined) return false
    const candidates = yield* commitsTouching(git, { from: base, to: into, path: fromRaw(changed.path) })
    if (candidates.length === 0) return false
    return yield* Effect.exists(new Set([into, ...candidates.slice(0, MOST_TRIED)]), (commit) =>
      Effect.zipWith(
        mergedTree(git, commit, tip),
        client.revParse(`${commit}^{tree}`),
        ({ tree, clean }, own) => clean && tree === own,
      ),
    )
  })
