// jj finds the commits, and git compares them.
import * as Effect from "effect/Effect"
import { emptyTree } from "../../git/diff.js"
import type { Commit } from "../../jj/Jj.js"
import { commitId } from "../../jj/quote.js"
import type { Answer } from "../common.js"
import { explained } from "../git/errors.js"
import { query } from "../jj/aliases.js"
import type { Context } from "../jj/context.js"
import { locate } from "../jj/position.js"
import { resolve } from "../jj/revisions.js"
import { repoError } from "../RepoError.js"
import { requireNoConflicts } from "../refusals.js"
import { piecesBetween } from "./git.js"
import type { HunkReads } from "./hunks.js"
import { type Piece, toHunk } from "./pieces.js"

/** Refuses a commit whose changes git cannot read, because it or its parent has conflicts. */
export const requireReadable = ({ view }: Context, { id }: Commit): Answer<void> =>
  Effect.flatMap(view.count(`(${commitId(id)} | first_parent(${commitId(id)})) & conflicts()`), (count) =>
    count === 0
      ? Effect.void
      : repoError("Conflicted", "A commit with conflicts, or on top of them, has no hunks; resolve them first."),
  )

/** The hunks of a commit, against its first parent. */
export const piecesOfChange = (
  context: Context,
  commit: Commit,
  paths?: ReadonlyArray<string>,
): Answer<ReadonlyArray<Piece>> =>
  Effect.flatMap(Effect.zipRight(requireReadable(context, commit), context.store), ({ git }) =>
    explained(piecesBetween(git, commit.parents[0] ?? emptyTree.sha1, commit.id, paths)),
  )

/** Hunks, on jj. */
export const jjHunks = (context: Context): HunkReads => {
  const workingCopy = Effect.tap(locate(context), ({ conflicts }) => requireNoConflicts(conflicts))
  return {
    hunks: ({ rev, paths } = {}) =>
      (rev === undefined
        ? Effect.map(workingCopy, ({ status }): Commit => status.workingCopy)
        : resolve(context, rev)
      ).pipe(
        Effect.flatMap((commit) => piecesOfChange(context, commit, paths)),
        Effect.map((pieces) => pieces.map(toHunk)),
        query(context),
      ),
  }
}
