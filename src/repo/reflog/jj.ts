import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { commitId } from "../../jj/quote.js"
import { unshadowed } from "../jj/aliases.js"
import { streamOnWorkingCopy } from "../jj/colocated.js"
import type { Context } from "../jj/context.js"
import { resolve } from "../jj/revisions.js"
import type { ReflogReads } from "./reflog.js"

/** A change's versions, on jj. */
export const jjReflog = (context: Context): ReflogReads => ({
  reflog: ({ ref = "@" } = {}) =>
    unshadowed(context)(resolve(context, ref)).pipe(
      Effect.map(({ id }) => context.view.versions(commitId(id))),
      Stream.unwrap,
      streamOnWorkingCopy(context),
    ),
})
