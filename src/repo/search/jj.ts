// git searches the files on disk, which jj need not snapshot first, or the commit that jj finds.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import * as Feedback from "../../process/Feedback.js"
import { toRepoError } from "../git/errors.js"
import { query } from "../jj/aliases.js"
import { WITHOUT_CONFLICT_DATA } from "../jj/conflictData.js"
import type { Context } from "../jj/context.js"
import { translated } from "../jj/errors.js"
import { resolve } from "../jj/revisions.js"
import type { SearchReads } from "./search.js"

/** Searches, on jj. */
export const jjSearch = (context: Context): SearchReads => ({
  search: (options) =>
    Effect.gen(function* () {
      const { view, layout } = context
      const { client: git } = yield* context.store
      if (options.rev === undefined) {
        const [recorded] = yield* translated(view.commits({ revset: "@" }))
        return git.search(options, { gitDir: layout.gitDir, root: view.root, commit: recorded?.id ?? "HEAD" })
      }
      const { id, conflict } = yield* query(context)(resolve(context, options.rev))
      if (conflict) yield* Feedback.notice("The commit has conflicts; only one side of each was searched.")
      const globs = [...(options.globs ?? []), ...(conflict ? WITHOUT_CONFLICT_DATA : [])]
      return git.search({ ...options, rev: id, globs })
    }).pipe(Effect.map(Stream.mapError(toRepoError<never>)), Stream.unwrap),
})
