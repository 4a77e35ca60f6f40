import * as Effect from "effect/Effect"
import { atLeast } from "../../../process/version.js"
import type { Answer } from "../../common.js"
import { explained } from "../../git/errors.js"
import type { Context } from "../../jj/context.js"
import { mergeBase, resolve } from "../../jj/revisions.js"
import type * as Model from "../../model.js"
import { repoError } from "../../RepoError.js"

/** git makes the trial, since jj cannot merge without recording an operation. */
export const tryMerge = (context: Context, source: string): Answer<Model.TrialMerge> =>
  Effect.gen(function* () {
    const sides = [yield* resolve(context, source), yield* resolve(context, "HEAD")] as const
    if (sides.some(({ conflict }) => conflict)) {
      return yield* repoError("Conflicted", "One of the two commits has conflicts of its own; resolve them first.")
    }
    const { client: git } = yield* context.store
    // jj's merge does not follow renames.
    const renames = !atLeast(git.version, 2, 43)
    const [theirs, ours] = [sides[0].id, sides[1].id]
    return yield* explained(git.tryMerge(theirs, { into: ours, renames })).pipe(
      // This names a history cut short, if that is the cause.
      Effect.tapError(() => mergeBase(context, theirs, ours)),
    )
  })
