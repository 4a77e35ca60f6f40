// Keeps staged work staged while the files that it is in change underneath.
import * as Effect from "effect/Effect"
import { toBuffer } from "../../diff/bytes.js"
import { changedSide } from "../../diff/mergeLines.js"
import { stagedDifferences } from "../../git/hunks.js"
import { mergeFile } from "../../git/mergeFile.js"
import { ABSENT, isRegularFile } from "../../git/modes.js"
import type { ObjectStore } from "../../git/objectStore.js"
import { fromRaw } from "../../git/rawPaths.js"
import { type Difference, type Edits, type Entry, editsOf, sameEntry } from "../../git/treeObjects.js"
import type { TreeEntry } from "../../git/trees.js"
import type { Answer } from "../common.js"
import { requireNoConflicts } from "../refusals.js"
import type { Context } from "./context.js"

/** A staged version with a change made in it. Where the two disagree, the change wins. */
export const withChange = (
  { git, fs }: Context,
  store: ObjectStore,
  staged: Entry | null,
  { before, after }: Difference,
): Answer<Entry | null> =>
  Effect.gen(function* () {
    if (!isRegularFile(staged) || !isRegularFile(after) || sameEntry(staged, before)) return after
    const base = isRegularFile(before) ? store.read(before.id) : Effect.succeed(Buffer.alloc(0))
    const versions = yield* Effect.all({ base, ours: store.read(staged.id), theirs: store.read(after.id) })
    const merged = yield* mergeFile(git, fs, versions, "theirs")
    const mode = changedSide(before?.mode, staged.mode, after.mode) ?? after.mode
    return merged === null ? after : { mode, id: store.add("blob", toBuffer(merged)) }
  })

/**
 * What is `staged` over the head's tree, and the `entries` that the index needs once the head has `changed`. They may
 * be new in the store. A version that `onDisk` is known to hold needs no merge.
 */
export const restage = (
  context: Context,
  store: ObjectStore,
  tree: string,
  changed: ReadonlyArray<Difference>,
  onDisk: Edits = new Map(),
): Answer<{ readonly staged: Edits; readonly entries: Edits }> =>
  Effect.gen(function* () {
    const found = yield* stagedDifferences(context.git, tree)
    yield* requireNoConflicts(found.filter(({ unmerged }) => unmerged).map(({ path }) => fromRaw(path)))
    const staged = editsOf(found)
    const entries = new Map<string, Entry | null>()
    for (const change of changed) {
      const [mine, disk] = [staged.get(change.path), onDisk.get(change.path)]
      if (mine === undefined || (disk !== undefined && sameEntry(change.after, disk)))
        entries.set(change.path, change.after)
      else if (disk !== undefined && sameEntry(mine, disk)) entries.set(change.path, mine)
      else entries.set(change.path, yield* withChange(context, store, mine, change))
    }
    return { staged, entries }
  })

/** Edits in the form that sets an index's entries. */
export const indexRows = ({ emptyTree }: ObjectStore, edits: Edits): ReadonlyArray<TreeEntry> =>
  Array.from(edits, ([path, entry]) => ({ path, ...(entry ?? { mode: ABSENT, id: emptyTree }) }))
