import * as Effect from "effect/Effect"
import { mergedFrom } from "../../../git/mergeTree.js"
import { fromRaw } from "../../../git/rawPaths.js"
import type { Answer } from "../../common.js"
import type { Context } from "../../git/context.js"
import { changedPaths, orTakeBack, treeWith } from "../../git/edits.js"
import { overlapping } from "../../paths.js"
import { bringBack, putAside, stashable } from "../../stash/git.js"
import { stashMessage } from "../../stash/stash.js"
import { saveFiles } from "../../undo/recording.js"
import { editsConflict } from "../branches.js"

/** Runs a move of the current branch, and merges in the edits to files that it changes, where git would refuse. */
export const carryingEdits = (
  context: Context,
  { name, from, to }: { readonly name: string; readonly from: string; readonly to: string },
  move: Answer<void>,
): Answer<void> =>
  Effect.gen(function* () {
    const changed = yield* changedPaths(context, from, to)
    yield* saveFiles(changed)
    const isChanged = overlapping(changed)
    const edits = (yield* stashable(context)).filter(({ path, tracked }) => tracked && isChanged(path))
    if (edits.length === 0) return yield* move
    const theirs = yield* treeWith(context, from, edits)
    const { clean } = yield* mergedFrom(context.git, { base: from, ours: to, theirs })
    if (!clean) return yield* editsConflict(edits.map(({ path }) => fromRaw(path)))
    yield* Effect.uninterruptibleMask((restore) =>
      Effect.gen(function* () {
        const stash = yield* putAside(context, from, edits, stashMessage(name, "edits during a move of the branch"))
        yield* orTakeBack(restore(move), () => bringBack(context, stash))
        yield* bringBack(context, stash)
      }),
    )
  })
