// Plans how the files and the index follow a change between two trees. Staged and unstaged edits are merged with it.
import * as Effect from "effect/Effect"
import { toBuffer } from "../../diff/text.js"
import { entryIn, type IndexStages, isUnmerged, stagesOf } from "../../git/plumbing/indexState.js"
import { mergeFile } from "../../git/plumbing/merge.js"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import {
  type Difference,
  differences,
  type Edits,
  type Entry,
  editsOf,
  editTree,
  filesAt,
  isRegularFile,
  sameEntry,
} from "../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../common.js"
import type { RepoError } from "../RepoError.js"
import { editsInTheWay, requireNoConflicts } from "../refusals.js"
import type { Plan } from "../transaction/plan.js"
import type { WorkingCopy } from "../transaction/workingCopy.js"
import { type Delta, merger } from "./merge.js"

const pathsOf = (changed: ReadonlyArray<Difference>) => changed.map(({ path }) => path)

/** Applies a change to a staged version. Where the two conflict, the change wins. */
export const withChange = (
  { git, fs, store }: WorkingCopy,
  staged: Entry | null,
  { before, after }: Difference,
): RepoEffect<Entry | null> =>
  Effect.gen(function* () {
    if (!isRegularFile(staged) || !isRegularFile(after) || sameEntry(staged, before)) return after
    const base = isRegularFile(before) ? store.read(before.id) : Effect.succeed(Buffer.alloc(0))
    const versions = yield* Effect.all({ base, ours: store.read(staged.id), theirs: store.read(after.id) })
    const merged = yield* mergeFile(git, fs, versions, "theirs")
    const mode = before?.mode === after.mode ? staged.mode : after.mode
    return merged === null ? after : { mode, id: store.add("blob", toBuffer(merged)) }
  })

/**
 * The new index entries for some changes, keeping what is staged relative to the `head` tree. A version that `onDisk`
 * is known to hold needs no merge.
 */
export const restage = (
  workingCopy: WorkingCopy,
  head: string,
  changed: ReadonlyArray<Difference>,
  onDisk: Edits = new Map(),
): RepoEffect<ReadonlyMap<string, IndexStages>> =>
  Effect.gen(function* () {
    const index = yield* workingCopy.index(pathsOf(changed))
    const committed = yield* filesAt(workingCopy.store, head, pathsOf(changed))
    const next = (change: Difference): RepoEffect<Entry | null> => {
      const [staged, disk] = [entryIn(index.get(change.path)?.stages), onDisk.get(change.path)]
      const isStaged = !sameEntry(staged, committed.get(change.path) ?? null)
      if (!isStaged || (disk !== undefined && sameEntry(change.after, disk))) return Effect.succeed(change.after)
      const stays = disk === undefined ? staged === null : sameEntry(staged, disk)
      return stays ? Effect.succeed(staged) : withChange(workingCopy, staged, change)
    }
    return new Map(
      yield* Effect.forEach(changed, (it) => Effect.map(next(it), (entry) => [it.path, stagesOf(entry)] as const)),
    )
  })

/** A change of trees that the working copy must follow. */
export interface TreeChange {
  /** The tree of the head commit beforehand. */
  readonly head: string
  /** What changes in the files, if anything does. */
  readonly files: Delta | null
  /** The change to the tree that staged work is based on. */
  readonly staged: Delta
  readonly onDisk?: Edits | undefined
  /** The error for edits that conflict with the change. */
  readonly refusal?: (paths: ReadonlyArray<string>) => RepoError
}

const carryFiles = (workingCopy: WorkingCopy, { head, refusal = editsInTheWay }: TreeChange, delta: Delta) =>
  Effect.gen(function* () {
    const { store } = workingCopy
    const changed = yield* differences(store, delta.from, delta.to)
    const [index, committed] = [
      yield* workingCopy.index(pathsOf(changed)),
      yield* filesAt(store, head, pathsOf(changed)),
    ]
    const isTracked = ({ path }: Difference) => (index.get(path)?.stages.length ?? 0) > 0
    // A file that was removed from the index is untracked now, and is left alone.
    const untracked = changed.filter((it) => !isTracked(it) && committed.has(it.path))
    const edits = yield* workingCopy.entries(
      pathsOf(changed.filter((it) => isTracked(it) || (!committed.has(it.path) && it.before !== null))),
    )
    // Other untracked files are hashed but not stored. One blocks the change unless it already has the new content.
    const added = changed.filter((it) => !edits.has(it.path) && it.before === null)
    const others = yield* workingCopy.entries(pathsOf([...untracked, ...added]), { idsOnly: true })
    const staying = [
      ...untracked.filter(({ path }) => others.get(path) !== null),
      ...added.filter(({ path, after }) => sameEntry(after, others.get(path) ?? null)),
    ]
    const stays = new Set(pathsOf(staying))
    const deleted = untracked.flatMap(({ path }) => (stays.has(path) ? [] : [[path, null] as const]))

    const ours = yield* editTree(store, delta.from, new Map([...edits, ...deleted]))
    const merged = yield* merger(workingCopy).merge(ours, delta)
    if (!merged.clean) return yield* refusal(merged.conflicts.map(fromRaw))
    const written = (yield* differences(store, ours, merged.tree)).filter(({ path }) => !stays.has(path))
    const discards = written.filter(({ path, before }) => before !== null && edits.has(path))
    const isEdited = ({ path }: Difference) => !sameEntry(edits.get(path) ?? null, entryIn(index.get(path)?.stages))
    return { files: editsOf(written), discards: new Set(pathsOf(discards.filter(isEdited))) }
  })

/** The working copy's part of a plan that moves the head. Make it under the lock on the index. */
export const planCarryingEdits = (workingCopy: WorkingCopy, move: TreeChange): RepoEffect<Plan> =>
  Effect.gen(function* () {
    const { head, files, staged, onDisk } = move
    const changed = yield* differences(workingCopy.store, staged.from, staged.to)
    const index = yield* workingCopy.index(pathsOf(changed))
    yield* requireNoConflicts(
      pathsOf(changed)
        .filter((path) => isUnmerged(index.get(path)?.stages))
        .map(fromRaw),
    )
    return {
      ...(files === null ? {} : yield* carryFiles(workingCopy, move, files)),
      index: yield* restage(workingCopy, head, changed, onDisk),
    }
  })
