import * as Effect from "effect/Effect"
import type { Integration } from "../integrate/integrate.js"
import { merge } from "../integrate/jj/merge.js"
import { rebase } from "../integrate/jj/rebase.js"
import { preferOrigin } from "../jj/bookmarks.js"
import type { JjContext, JjWriter } from "../jj/context.js"
import { locate, type Position } from "../jj/position.js"
import { resolve } from "../jj/revisions.js"
import { advanceBranch, requireIdle } from "../jj/steps.js"
import { rewrite, write } from "../jj/transaction/transaction.js"
import { jjLineage } from "../remotes/jj/lineage.js"
import type { RemoteWrites } from "../remotes/remotes.js"
import type { PullWrites } from "./pull.js"
import { configuredUpstream, pull } from "./steps.js"

/** jj's fetch moves a bookmark back with a remote branch that was forced back. This returns it to the head. */
const keepBookmark = (writer: JjWriter, position: Position) => (result: Integration) => {
  const { targets, bookmarked } = position.status
  const isAway = targets.some(({ name, id }) => name === result.branch && id !== result.head)
  return result.outcome === "upToDate" && isAway && !bookmarked ? advanceBranch(writer, position) : Effect.void
}

/** Pulls, on jj. */
export const jjPull = (context: JjContext, { fetch }: Pick<RemoteWrites, "fetch">): PullWrites => ({
  pull: (options = {}) =>
    Effect.gen(function* () {
      const start = yield* Effect.tap(locate(context), requireIdle)
      const { branch, head, status } = start
      const tracked = preferOrigin(status.tracking.filter(({ name }) => name === branch))
      return yield* pull(
        {
          store: yield* context.store,
          branch,
          head,
          upstream: (settings) =>
            Effect.succeed(
              tracked === undefined
                ? configuredUpstream(settings, branch)
                : { remote: tracked.remote, ref: `refs/remotes/${tracked.remote}/${tracked.name}` },
            ),
          resolve: (rev) => Effect.map(resolve(context, rev), ({ id }) => id),
          lineage: (branch) => jjLineage(context, start, branch),
          fetch,
          merge: (source, request) =>
            write(context, (writer, at) => Effect.tap(merge(writer, at, source, request), keepBookmark(writer, at))),
          rebase: (onto, request) =>
            rewrite(context, (writer, at) => Effect.tap(rebase(writer, at, onto, request), keepBookmark(writer, at))),
        },
        options,
      )
    }),
})
