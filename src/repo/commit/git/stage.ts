// Builds the index that a commit of some paths, hunks and untracked files is made from.
import * as Effect from "effect/Effect"
import { stagedDifferences } from "../../../git/hunks.js"
import { setEntries } from "../../../git/indexFile.js"
import type { ObjectStore } from "../../../git/objectStore.js"
import { fromRaw, toRaw } from "../../../git/rawPaths.js"
import { differences, type Edits, editsOf, editTree } from "../../../git/treeObjects.js"
import type { TreeEntry } from "../../../git/trees.js"
import type { Environment } from "../../../process/Runner.js"
import type { Answer } from "../../common.js"
import { refuseMarkers } from "../../conflicts/git/stages.js"
import { type Context, requireIdle } from "../../git/context.js"
import { indexRows, restage } from "../../git/restage.js"
import { scratchIndex } from "../../git/scratchIndex.js"
import { requireHeld } from "../../history/requests.js"
import { uncommittedPieces } from "../../hunks/git.js"
import type { ChangeOptions } from "../../hunks/hunks.js"
import { choose, diskEdits } from "../../hunks/pieces.js"
import { covering } from "../../paths.js"
import { treeOf } from "../../reader.js"
import { selectChanges } from "./select.js"

const NONE: Edits = new Map()

/** The files with only the chosen hunks, and the same files as they are on disk. One that `paths` has is left to that. */
const hunkEdits = (
  context: Context,
  store: ObjectStore,
  head: string | null,
  { paths = [], hunks = [] }: ChangeOptions,
) =>
  Effect.gen(function* () {
    if (hunks.length === 0) return { chosen: NONE, onDisk: NONE }
    const { pieces, editsFor } = yield* uncommittedPieces(context, head)
    const isNamed = covering(paths)
    const choice = new Map([...(yield* choose(pieces, hunks))].filter(([{ file }]) => !isNamed(fromRaw(file.path))))
    const onDisk = diskEdits(choice)
    yield* refuseMarkers(context, "disk", (path) => onDisk.has(toRaw(path)))
    return { chosen: yield* editsFor(store, choice), onDisk }
  }).pipe(Effect.scoped)

const removals = (store: ObjectStore, head: string | null, untrack: ReadonlyArray<string>): Answer<Edits> =>
  Effect.gen(function* () {
    if (untrack.length === 0) return NONE
    yield* requireHeld({ store }, head, untrack)
    const tree = yield* treeOf({ store }, head)
    const without = yield* editTree(store, tree, new Map(untrack.map((path) => [toRaw(path), null])))
    return editsOf(yield* differences(store, tree, without))
  })

/** The environment of a scratch index with the changes, and what the disk has of the files that are taken in part. */
export const stageSelection = (
  context: Context,
  store: ObjectStore,
  position: Answer<string | null>,
  options: ChangeOptions,
) =>
  Effect.gen(function* () {
    const { paths = [], untrack = [] } = options
    const whole = paths.length === 0 ? Effect.as(requireIdle(context), []) : selectChanges(context, paths)
    const [head, selected] = yield* Effect.all([position, whole], { concurrency: 2 })
    const { chosen, onDisk } = yield* hunkEdits(context, store, head, options)
    const removed = yield* removals(store, head, untrack)
    const leaves = covering(untrack)
    const env = yield* scratchIndex(
      context,
      head,
      selected.filter(({ path }) => !leaves(fromRaw(path))),
    )
    yield* Effect.zipRight(
      store.flush,
      setEntries(context.git, indexRows(store, new Map([...chosen, ...removed])), env),
    )
    return { env, onDisk }
  })

/** The entries that keep the other staged hunks of those files staged, once the scratch index is committed. */
export const stagedAfter = (
  context: Context,
  store: ObjectStore,
  head: string | null,
  env: Environment,
  onDisk: Edits,
): Answer<ReadonlyArray<TreeEntry>> =>
  Effect.gen(function* () {
    if (onDisk.size === 0) return []
    const tree = yield* treeOf({ store }, head)
    const inPart = (yield* stagedDifferences(context.git, tree, env)).filter(({ path }) => onDisk.has(path))
    const { staged, entries } = yield* restage(context, store, tree, inPart, onDisk)
    yield* store.flush
    return indexRows(store, entries).filter(({ path }) => staged.has(path))
  })
