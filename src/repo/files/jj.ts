// jj resolves the commit, and git reads it, so results match the git backend's, odd file names included. Only a
// conflicted commit, which git sees as several trees, is read by jj.

import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { parentsOf } from "../../files/relativePaths.js"
import { checkIgnore } from "../../git/client/ignores.js"
import { parseGlobs, selects } from "../../git/globs.js"
import { scratchFiles } from "../../git/scratch.js"
import type { Commit } from "../../jj/Jj.js"
import { commitId } from "../../jj/quote.js"
import type { RepoEffect } from "../common.js"
import { mapGitErrors, toRepoError } from "../git/errors.js"
import { gitInWorkspace } from "../jj/attributes.js"
import type { JjContext } from "../jj/context.js"
import { mapJjErrors } from "../jj/errors.js"
import { onWorkingCopy, query, streamOnWorkingCopy, withAliasCheck } from "../jj/preconditions.js"
import { find, resolve } from "../jj/revisions.js"
import { contentAt, sparsePatterns } from "../jj/workspace.js"
import { quoted, repoError } from "../RepoError.js"
import { isConflictData, WITHOUT_CONFLICT_DATA } from "../reader.js"
import type { FileReads, SearchOptions } from "./files.js"
import { gitFiles } from "./git.js"

/** Committed files, on jj. */
export const jjFiles = (context: JjContext): FileReads => {
  const { view, store } = context

  const isConflicted = ({ id, conflict }: Commit, path: string): RepoEffect<boolean> =>
    conflict
      ? Effect.map(view.files.conflicts({ revision: commitId(id) }), (all) => all.some((it) => it.path === path))
      : Effect.succeed(false)

  const streamFile: FileReads["streamFile"] = (path, { rev } = {}) =>
    Effect.gen(function* () {
      const commit = yield* withAliasCheck(context)(resolve(context, rev))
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

    search: (options) => search(context, options),

    // git's index does not say what jj tracks.
    ignored: (paths) =>
      Effect.gen(function* () {
        const matching = yield* mapGitErrors(checkIgnore(yield* gitInWorkspace(context), paths, "--no-index"))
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

/** git sees one side of each conflict in a commit, so those files are searched as jj would check them out. */
const searchConflicted = (context: JjContext, id: string, options: SearchOptions) =>
  Effect.gen(function* () {
    const { view, layout, fs, store } = context
    const { client: git } = yield* store
    const revision = commitId(id)
    const paths = new Set((yield* mapJjErrors(view.files.conflicts({ revision }))).map(({ path }) => path))
    const files = yield* Effect.forEach(paths, (path) =>
      Effect.map(mapJjErrors(contentAt(context, id, path)), (bytes) => ({ path, bytes })),
    )
    const copy = { gitDir: layout.gitDir, root: yield* scratchFiles(fs, files), commit: id }
    const settled = git.search({ ...options, rev: id, globs: [...(options.globs ?? []), ...WITHOUT_CONFLICT_DATA] })
    return Stream.concat(
      git.search({ ...options, rev: undefined }, copy),
      Stream.filter(settled, ({ path }) => !paths.has(path)),
    )
  })

/** git searches the files on disk, which jj need not snapshot first, or the commit that jj resolves. */
const search = (context: JjContext, options: SearchOptions) =>
  Effect.gen(function* () {
    const { view, layout } = context
    const { client: git } = yield* context.store
    if (options.rev === undefined) {
      const [[recorded], sparse] = yield* mapJjErrors(
        Effect.all([view.commits({ revset: "@" }), sparsePatterns(context)], { concurrency: 2 }),
      )
      const copy = { gitDir: layout.gitDir, root: view.root, commit: recorded?.id ?? "HEAD", sparse }
      return Stream.filter(git.search(options, copy), ({ path }) => !(recorded?.conflict && isConflictData(path)))
    }
    const { id, conflict } = yield* query(context)(resolve(context, options.rev))
    return conflict ? yield* searchConflicted(context, id, options) : git.search({ ...options, rev: id })
  }).pipe(Stream.unwrapScoped, Stream.mapError(toRepoError))
