// jj carries uncommitted edits through a rebase by itself. Those to a file that can conflict on the way wait in the
// stash, since resolving that file would commit them.
import * as Effect from "effect/Effect"
import type { Answer } from "../../common.js"
import type { Writer } from "../../jj/context.js"
import type { Pin } from "../../jj/pin.js"
import { locate, type Position, touched } from "../../jj/position.js"
import { overlapping } from "../../paths.js"
import { bringBack, putAside, stashes } from "../../stash/jj.js"
import { type Stashing, waitingStashMessage } from "../../stash/stash.js"
import type { Integration } from "../integrate.js"
import { popAutostashes } from "../results.js"

/** Stashes the edits to files that differ between two revsets. Gives `here` itself if there are none. */
export const stashEdits = (
  writer: Writer,
  here: Position,
  { branch, head }: Pin,
  between: { readonly from: string; readonly to: string },
  operation: Stashing = "rebase",
): Answer<Position> =>
  Effect.gen(function* () {
    if (head === null || here.status.changes.length === 0) return here
    const isAtRisk = overlapping(touched(yield* writer.view.files.changes(between)))
    const paths = touched(here.status.changes).filter(isAtRisk)
    if (paths.length === 0) return here
    yield* putAside(writer, paths, waitingStashMessage(operation, branch, head))
    return { ...here, status: (yield* locate(writer)).status }
  })

/** Pops the edits that were stashed at this position, and gives the resulting conflicts. */
export const popEdits = (
  writer: Writer,
  { branch, head }: Pin,
  operation: Stashing = "rebase",
): Answer<Integration["conflicts"]> =>
  Effect.gen(function* () {
    if (head === null) return []
    return yield* popAutostashes(yield* stashes(writer), waitingStashMessage(operation, branch, head), (stash) =>
      Effect.flatMap(locate(writer), (position) => bringBack(writer, position, stash)),
    )
  })
