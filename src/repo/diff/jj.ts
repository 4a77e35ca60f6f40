// jj finds the commits, and git compares them, unless one is conflicted.

import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { type FileDiff, uncounted } from "../../diff/model.js"
import { covering } from "../../files/relativePaths.js"
import { parseGlobs, selects } from "../../git/globs.js"
import { emptyTree } from "../../git/location.js"
import type { Commit } from "../../jj/Jj.js"
import { commitId } from "../../jj/quote.js"
import type { RepoEffect } from "../common.js"
import { mapGitErrors, toRepoError } from "../git/errors.js"
import { orUnfiltered, workingCopyForGit } from "../jj/attributes.js"
import type { JjContext } from "../jj/context.js"
import type { Position } from "../jj/position.js"
import { onWorkingCopy, query, streamOnWorkingCopy, withAliasCheck } from "../jj/preconditions.js"
import { find, mergeBase, orRoot, resolve } from "../jj/revisions.js"
import { logEntryOf } from "../log/git.js"
import { jjLog } from "../log/jj.js"
import { type Failure, repoError } from "../RepoError.js"
import type { DiffOptions, DiffReads, PatchOptions } from "./diff.js"

/** The working copy, with the id of its files as git would store them. */
const filesOf = (context: JjContext, here: Position, { paths = [] }: DiffOptions): RepoEffect<Commit> => {
  const { workingCopy, parent } = here.status
  if (workingCopy.conflict || parent?.conflict) return Effect.succeed(workingCopy)
  const files = workingCopyForGit(context, here, paths.length === 0 ? undefined : covering(paths))
  return Effect.map(orUnfiltered(files, workingCopy.id), (id) => ({ ...workingCopy, id }))
}

/** The commits that a diff compares; null stands for no files at all. */
const endsOf = (context: JjContext, options: DiffOptions): RepoEffect<{ from: Commit | null; to: Commit }> =>
  Effect.gen(function* () {
    if (options.staged === true) {
      return yield* repoError("Unsupported", "jj has no index, so nothing is staged; ask for the plain diff.")
    }
    const here = options.to === undefined ? yield* context.locateAsGit : null
    const to = yield* here === null
      ? withAliasCheck(context)(resolve(context, options.to))
      : filesOf(context, here, options)
    const head =
      here !== null && here.saved.stopped === undefined ? Effect.succeed(here.status.parent) : find(context, "HEAD")
    const from = yield* options.from === undefined ? head : resolve(context, options.from)
    if (options.mergeBase !== true || from === null) return { from, to }
    const base = yield* mergeBase(context, from.id, here?.head ?? to.id)
    if (base !== null) return { from: yield* resolve(context, base), to }
    return yield* repoError(
      "Invalid",
      "The two revisions have no commit in common; compare them without the merge base.",
    )
  })

/** Diffs, on jj. */
export const jjDiff = (context: JjContext): DiffReads => {
  const { view, store } = context

  const diffOf = (from: Commit | null, to: Commit, options: PatchOptions): Stream.Stream<FileDiff, Failure> =>
    Effect.gen(function* () {
      if (!from?.conflict && !to.conflict) {
        const { client: git } = yield* store
        const files = git.diff({ ...options, from: from?.id ?? emptyTree[git.objectFormat], to: to.id })
        return Stream.mapError(files, toRepoError<never>)
      }
      const globs = yield* parseGlobs(options.globs)
      const files = view.files.diff({ ...options, from: orRoot(from?.id ?? null), to: commitId(to.id) })
      return Stream.filter(files, ({ path, oldPath }) => selects(globs, path) || selects(globs, oldPath ?? path))
    }).pipe(Stream.unwrap)

  return {
    diff: (options = {}) =>
      Effect.map(endsOf(context, options), ({ from, to }) => diffOf(from, to, options)).pipe(
        Stream.unwrap,
        streamOnWorkingCopy(context),
      ),

    showCommit: ({ rev, ...options } = {}) =>
      Effect.gen(function* () {
        const to = yield* resolve(context, rev)
        const [parent] = to.parents
        const [commit, from] = yield* Effect.all(
          [
            logEntryOf(jjLog(context), to.id, options),
            parent === undefined ? Effect.succeed(null) : resolve(context, parent),
          ],
          { concurrency: 2 },
        )
        return { commit, diff: streamOnWorkingCopy(context)(diffOf(from, to, options)) }
      }).pipe(query(context)),

    diffStat: (options = {}) =>
      Effect.gen(function* () {
        const { from, to } = yield* endsOf(context, options)
        if (from?.conflict || to.conflict) {
          const files = yield* Stream.runCollect(diffOf(from, to, { ...options, maxPatchBytes: 0 }))
          return [...files].map(({ patch: _, fullPatchBytes: __, ...stat }) =>
            options.namesOnly ? uncounted(stat) : stat,
          )
        }
        const { client: git } = yield* store
        return yield* mapGitErrors(
          git.diffStat({ ...options, from: from?.id ?? emptyTree[git.objectFormat], to: to.id }),
        )
      }).pipe(onWorkingCopy(context)),
  }
}
