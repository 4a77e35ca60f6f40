// A rebase of a trunk may replay only the commits that were never pushed.
import * as Effect from "effect/Effect"
import type { Answer, Ref } from "../common.js"
import type { Context } from "../git/context.js"
import { published } from "../history/refusals.js"

/**
 * Refuses to take from a trunk's head a commit that one of its `remotes`, its namesakes there, has. To rebase onto one
 * of those is only to catch up with it.
 */
export const requireUnpushed = (
  { client }: Context,
  remotes: ReadonlyArray<Ref>,
  { head, onto }: { readonly head: string; readonly onto: string },
): Answer<void> =>
  Effect.gen(function* () {
    if (remotes.some(({ id }) => id === onto)) return
    for (const { name, id } of remotes) {
      const shared = yield* client.mergeBase(head, id)
      if (shared !== null && !(yield* client.isAncestor(shared, onto))) return yield* published(shared, `is on ${name}`)
    }
  })
