// jj resolves the commit, and git reads it, so results match the git backend's, odd file names included. Only a
// conflicted commit, which git sees as several trees, is read by jj.

import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { inWorkTree } from "../../git/command.js"
import { parseGlobs, selects } from "../../git/globs.js"
import { checkIgnore } from "../../git/ignores.js"
import type { Commit } from "../../jj/Jj.js"
import { commitId } from "../../jj/quote.js"
import type { Answer } from "../common.js"
import { explained } from "../git/errors.js"
import { query, unshadowed } from "../jj/aliases.js"
import { onWorkingCopy, streamOnWorkingCopy } from "../jj/colocated.js"
import type { Context } from "../jj/context.js"
import { find, resolve } from "../jj/revisions.js"
import { quoted } from "../messages.js"
import { parentsOf } from "../paths.js"
import { repoError } from "../RepoError.js"
import type { FileReads } from "./files.js"
import { gitFiles } from "./git.js"

/** Committed files, on jj. */
export const jjFiles = (context: Context): FileReads => {
  const { view, store } = context

  const isConflicted = ({ id, conflict }: Commit, path: string): Answer<boolean> =>
    conflict
      ? Effect.map(view.files.conflicts({ revision: commitId(id) }), (all) => all.some((it) => it.path === path))
      : Effect.succeed(false)

  const streamFile: FileReads["streamFile"] = (path, { rev } = {}) =>
    Effect.gen(function* () {
      const commit = yield* unshadowed(context)(resolve(context, rev))
      if (yield* isConflicted(commit, path)) return view.files.show(path, { revision: commitId(commit.id) })
      return gitFiles(yield* store).streamFile(path, { rev: commit.id })
    }).pipe(Stream.unwrap)

  return {
    streamFile: (path, options) => streamOnWorkingCopy(context)(streamFile(path, options)),
    readFile: (path, options) =>
      Effect.map(Stream.runCollect(streamFile(path, options)), (chunks) => Buffer.concat([...chunks])).pipe(
        onWorkingCopy(context),
      ),

    annotate: (path, options = {}) =>
      Effect.gen(function* () {
        const commit = yield* resolve(context, options.rev ?? (options.workingCopy ? "@" : undefined))
        if (yield* isConflicted(commit, path)) {
          return yield* repoError(
            "Conflicted",
            `${quoted(path)} is conflicted in that commit; annotate it in a parent.`,
          )
        }
        return yield* gitFiles(yield* store, view.root).annotate(path, { ...options, rev: commit.id })
      }).pipe(query(context)),

    // git's index does not say what jj tracks.
    ignored: (paths) =>
      Effect.gen(function* () {
        const git = inWorkTree((yield* store).git, context.layout.gitDir, view.root)
        const matching = yield* explained(checkIgnore(git, paths, "--no-index"))
        if (matching.length === 0) return []
        const files = yield* context.jj.files.list()
        const tracked = new Set([...files, ...parentsOf(files)])
        return matching.filter((path) => !tracked.has(path.replace(/\/$/, "")))
      }).pipe(onWorkingCopy(context)),

    listFiles: ({ rev, paths, globs, workingCopy } = {}) =>
      Effect.gen(function* () {
        const commit = yield* rev === undefined ? find(context, workingCopy ? "@" : "HEAD") : resolve(context, rev)
        if (commit === null) return []
        if (!commit.conflict) return yield* gitFiles(yield* store).listFiles({ rev: commit.id, paths, globs })
        const patterns = yield* parseGlobs(globs)
        const files = yield* view.files.list({ revision: commitId(commit.id), paths })
        return files.filter((path) => selects(patterns, path))
      }).pipe(query(context)),
  }
}
