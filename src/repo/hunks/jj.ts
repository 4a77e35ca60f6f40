// jj finds the commits, and git compares them.
import * as Effect from "effect/Effect"
import { covering } from "../../files/relativePaths.js"
import { emptyTree } from "../../git/location.js"
import type { Commit } from "../../jj/Jj.js"
import { commitId } from "../../jj/quote.js"
import type { RepoEffect } from "../common.js"
import { mapGitErrors } from "../git/errors.js"
import { orUnfiltered, workingCopyForGit } from "../jj/attributes.js"
import type { JjContext } from "../jj/context.js"
import type { Position } from "../jj/position.js"
import { query } from "../jj/preconditions.js"
import { resolve } from "../jj/revisions.js"
import { repoError } from "../RepoError.js"
import { requireNoConflicts } from "../refusals.js"
import { hunksBetween } from "./git.js"
import type { HunkReads } from "./hunks.js"
import { type FileHunk, toHunk } from "./select.js"

/** Refuses a commit whose changes git cannot read, because it or its parent has conflicts. */
export const requireReadable = ({ view }: JjContext, { id }: Commit): RepoEffect<void> =>
  Effect.flatMap(view.count(`(${commitId(id)} | first_parent(${commitId(id)})) & conflicts()`), (count) =>
    count === 0
      ? Effect.void
      : repoError("Conflicted", "A commit with conflicts, or on top of them, has no hunks; resolve them first."),
  )

/** The hunks of a commit against its first parent, where `files` stands for its tree. */
const hunksOfChange = (
  context: JjContext,
  commit: Commit,
  files: RepoEffect<string>,
  paths?: ReadonlyArray<string>,
): RepoEffect<ReadonlyArray<FileHunk>> =>
  Effect.gen(function* () {
    yield* requireReadable(context, commit)
    const { client, git } = yield* context.store
    return yield* mapGitErrors(
      hunksBetween(git, commit.parents[0] ?? emptyTree[client.objectFormat], yield* files, paths),
    )
  })

const filesAt = (context: JjContext, position: Position, paths: ReadonlyArray<string> = []) =>
  workingCopyForGit(context, position, paths.length === 0 ? undefined : covering(paths))

/** The uncommitted hunks, in what git would store. */
export const uncommittedHunks = (
  context: JjContext,
  position: Position,
  paths?: ReadonlyArray<string>,
): RepoEffect<ReadonlyArray<FileHunk>> =>
  hunksOfChange(context, position.status.workingCopy, filesAt(context, position, paths), paths)

/** Hunks, on jj. */
export const jjHunks = (context: JjContext): HunkReads => ({
  hunks: ({ rev, paths } = {}) =>
    Effect.gen(function* () {
      if (rev !== undefined) {
        const commit = yield* resolve(context, rev)
        return yield* hunksOfChange(context, commit, Effect.succeed(commit.id), paths)
      }
      const position = yield* context.locateAsGit
      const { workingCopy } = position.status
      yield* requireNoConflicts(position.conflicts)
      return yield* hunksOfChange(
        context,
        workingCopy,
        orUnfiltered(filesAt(context, position, paths), workingCopy.id),
        paths,
      )
    }).pipe(
      Effect.map((fileHunks) => fileHunks.map(toHunk)),
      query(context),
    ),
})
