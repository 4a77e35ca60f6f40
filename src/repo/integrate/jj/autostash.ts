// jj carries uncommitted edits through a rebase by itself. Those to a file that can conflict on the way wait in the
// stash, since resolving that file would commit them.

import * as Effect from "effect/Effect"
import { overlapping } from "../../../files/relativePaths.js"
import type { RepoEffect } from "../../common.js"
import type { JjWriter } from "../../jj/context.js"
import { locate, type Position, touchedPaths } from "../../jj/position.js"
import type { SavedPosition } from "../../jj/savedPosition.js"
import { stashes } from "../../jj/stashes.js"
import { createStash, popStash } from "../../stash/jj.js"
import { type AutostashOperation, autostashMessage } from "../../stashMessages.js"
import { type Popped, popAutostashes } from "../results.js"

/** Stashes the edits to files that differ between two revsets. Gives `here` itself if there are none. */
export const stashEdits = (
  writer: JjWriter,
  here: Position,
  { branch, head }: SavedPosition,
  between: { readonly from: string; readonly to: string },
  operation: AutostashOperation = "rebase",
): RepoEffect<Position> =>
  Effect.gen(function* () {
    if (head === null || here.status.changes.length === 0) return here
    const isAtRisk = overlapping(touchedPaths(yield* writer.view.files.changes(between)))
    const paths = touchedPaths(here.status.changes).filter(isAtRisk)
    if (paths.length === 0) return here
    yield* createStash(writer, paths, autostashMessage(operation, branch, head))
    return { ...here, status: (yield* locate(writer)).status }
  })

/** Pops the edits that were stashed at this position, and gives the resulting conflicts. */
export const popEdits = (
  writer: JjWriter,
  { branch, head }: SavedPosition,
  operation: AutostashOperation = "rebase",
): RepoEffect<Popped> =>
  Effect.gen(function* () {
    if (head === null) return { conflicts: [] }
    return yield* popAutostashes(yield* stashes(writer), autostashMessage(operation, branch, head), (stash) =>
      Effect.flatMap(locate(writer), (position) => popStash(writer, position, stash)),
    )
  })
