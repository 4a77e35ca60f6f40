// git searches the files on disk, which jj need not snapshot first, or the commit that jj finds.

import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { scratchFiles } from "../../git/scratch.js"
import { commitId } from "../../jj/quote.js"
import { toRepoError } from "../git/errors.js"
import { query } from "../jj/aliases.js"
import type { Context } from "../jj/context.js"
import { translated } from "../jj/errors.js"
import { resolve } from "../jj/revisions.js"
import { contentAt, sparsePatterns } from "../jj/workspace.js"
import { isConflictData, WITHOUT_CONFLICT_DATA } from "../reader.js"
import type { SearchOptions, SearchReads } from "./search.js"

/** git sees one side of each conflict in a commit, so those files are searched as jj would check them out. */
const searchConflicted = (context: Context, id: string, options: SearchOptions) =>
  Effect.gen(function* () {
    const { view, layout, fs, store } = context
    const { client: git } = yield* store
    const revision = commitId(id)
    const paths = new Set((yield* translated(view.files.conflicts({ revision }))).map(({ path }) => path))
    const files = yield* Effect.forEach(paths, (path) =>
      Effect.map(translated(contentAt(context, id, path)), (bytes) => ({ path, bytes })),
    )
    const copy = { gitDir: layout.gitDir, root: yield* scratchFiles(fs, files), commit: id }
    const settled = git.search({ ...options, rev: id, globs: [...(options.globs ?? []), ...WITHOUT_CONFLICT_DATA] })
    return Stream.concat(
      git.search({ ...options, rev: undefined }, copy),
      Stream.filter(settled, ({ path }) => !paths.has(path)),
    )
  })

/** Searches, on jj. */
export const jjSearch = (context: Context): SearchReads => ({
  search: (options) =>
    Effect.gen(function* () {
      const { view, layout } = context
      const { client: git } = yield* context.store
      if (options.rev === undefined) {
        const [[recorded], sparse] = yield* translated(
          Effect.all([view.commits({ revset: "@" }), sparsePatterns(context)], { concurrency: 2 }),
        )
        const copy = { gitDir: layout.gitDir, root: view.root, commit: recorded?.id ?? "HEAD", sparse }
        return Stream.filter(git.search(options, copy), ({ path }) => !(recorded?.conflict && isConflictData(path)))
      }
      const { id, conflict } = yield* query(context)(resolve(context, options.rev))
      return conflict ? yield* searchConflicted(context, id, options) : git.search({ ...options, rev: id })
    }).pipe(Stream.unwrapScoped, Stream.mapError(toRepoError)),
})
