// Builds the index that a commit of some paths, hunks and untracked files is made from.
import * as Effect from "effect/Effect"
import { setEntries } from "../../../git/indexFile.js"
import { fromRaw, toRaw } from "../../../git/rawPaths.js"
import { differences, type Edits, editsOf, editTree } from "../../../git/treeObjects.js"
import type { Answer } from "../../common.js"
import { refuseMarkers } from "../../conflicts/git/stages.js"
import { requireIdle } from "../../git/context.js"
import { indexRows, scratchIndex } from "../../git/scratchIndex.js"
import { uncommittedPieces } from "../../hunks/git.js"
import type { ChangeOptions } from "../../hunks/hunks.js"
import { choose, diskEdits } from "../../hunks/pieces.js"
import { covering } from "../../paths.js"
import { treeOf } from "../../reader.js"
import type { WorkingCopy } from "../../transaction/workingCopy.js"
import { requireHeld } from "../paths.js"
import { selectChanges } from "./select.js"

const NONE: Edits = new Map()

/** The files with only the chosen hunks, and the same files as they are on disk. Files under `paths` are skipped. */
const hunkEdits = (workingCopy: WorkingCopy, head: string | null, { paths = [], hunks = [] }: ChangeOptions) =>
  Effect.gen(function* () {
    if (hunks.length === 0) return { chosen: NONE, onDisk: NONE }
    const { pieces, editsFor } = yield* uncommittedPieces(workingCopy, head)
    const isNamed = covering(paths)
    const choice = new Map([...(yield* choose(pieces, hunks))].filter(([{ file }]) => !isNamed(fromRaw(file.path))))
    const onDisk = diskEdits(choice)
    yield* refuseMarkers(workingCopy, "disk", (path) => onDisk.has(toRaw(path)))
    return { chosen: yield* editsFor(workingCopy.store, choice), onDisk }
  }).pipe(Effect.scoped)

const removals = ({ store }: WorkingCopy, head: string | null, untrack: ReadonlyArray<string>): Answer<Edits> =>
  Effect.gen(function* () {
    if (untrack.length === 0) return NONE
    yield* requireHeld({ store }, head, untrack)
    const tree = yield* treeOf({ store }, head)
    const without = yield* editTree(store, tree, new Map(untrack.map((path) => [toRaw(path), null])))
    return editsOf(yield* differences(store, tree, without))
  })

/** A scratch index with the changes, their raw paths, and the on-disk versions of the partly committed files. */
export const stageSelection = (workingCopy: WorkingCopy, head: string | null, options: ChangeOptions) =>
  Effect.gen(function* () {
    const { store } = workingCopy
    const { paths = [], untrack = [] } = options
    const all = yield* paths.length === 0 ? Effect.as(requireIdle(workingCopy), []) : selectChanges(workingCopy, paths)
    const { chosen, onDisk } = yield* hunkEdits(workingCopy, head, options)
    const edits = new Map([...chosen, ...(yield* removals(workingCopy, head, untrack))])
    const leaves = covering(untrack)
    const selected = all.filter(({ path }) => !leaves(fromRaw(path)))
    const scratch = yield* scratchIndex(workingCopy, head, selected)
    yield* Effect.zipRight(store.flush, setEntries(scratch, indexRows(store, edits)))
    return { scratch, taken: [...selected.map(({ path }) => path), ...edits.keys()], onDisk }
  })
