import * as Effect from "effect/Effect"
import { commitId } from "../../jj/quote.js"
import type { Answer } from "../common.js"
import { lastList } from "../refLists.js"
import type { Context } from "./context.js"
import { readPin } from "./pin.js"
import { resolve } from "./revisions.js"

/** Gives the last list again while the question, jj's operation and git's refs are the same. */
export const lastListOn = <A>(context: Context): ((question: unknown, read: Answer<A>) => Answer<A>) => {
  const last = lastList<A>()
  return (question, read) =>
    Effect.gen(function* () {
      // This snapshots, which can move a bookmark.
      const { id } = yield* context.jj.operations.current
      return yield* last((yield* context.store).client, [question, id, yield* readPin(context)], read)
    })
}

/** Tells which commits of `revset` have `contains` in their history, and are in that of `merged`. */
export const liesBetween = (
  context: Context,
  revset: string,
  { contains, merged }: { readonly contains?: string | undefined; readonly merged?: string | undefined },
): Answer<(id: string) => boolean> =>
  Effect.gen(function* () {
    if (contains === undefined && merged === undefined) return () => true
    const limits = [
      ...(contains === undefined ? [] : [`${commitId((yield* resolve(context, contains)).id)}::`]),
      ...(merged === undefined ? [] : [`::${commitId((yield* resolve(context, merged)).id)}`]),
    ]
    const commits = yield* context.view.commits({ revset: [`(${revset})`, ...limits].join(" & ") })
    const ids = new Set(commits.map(({ id }) => id))
    return (id: string) => ids.has(id)
  })
