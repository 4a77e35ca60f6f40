// Takes back the changes of an entry. The undo is planned in full before anything changes.

import * as Effect from "effect/Effect"
import * as Iterable from "effect/Iterable"
import { areConnected, unpack } from "../../../git/plumbing/objectStore.js"
import type { Checkpoints } from "../../checkpoint/checkpoints.js"
import type { RepoEffect } from "../../common.js"
import { tryDisk } from "../../folder.js"
import type { GitContext } from "../../git/context.js"
import { type Entry, objectsOf } from "../../journal/entry.js"
import { ENTRY_FILES, readEntryFile } from "../../journal/store.js"
import { listSteps, restorableFiles } from "../../journal/timeline.js"
import type { Transaction } from "../../transaction/transaction.js"
import { undoRefused } from "../undo.js"
import { planDirectories, planFiles, planIndex, planWorktrees } from "./files.js"
import { planConfig, planRefs, planStash } from "./refs.js"

/** What to take back: one entry, or several as one. */
export interface Reversed {
  readonly entry: Entry
  /** The directories with its own copies. */
  readonly dirs: ReadonlyArray<string>
  /** Whether an attempt to undo it was interrupted. */
  readonly isResumed: boolean
  /** The entries that a rewind has joined into it. */
  readonly rewinds?: ReadonlyArray<string>
}

/** Restores the objects that `git gc` has deleted. A later entry's pack may hold ancestors of this one's commits. */
export const restoreObjects = ({ git, fs }: GitContext, checkpoints: Checkpoints, { entry, dirs }: Reversed) =>
  Effect.gen(function* () {
    const everything = () => {
      const steps = listSteps(checkpoints)
      const packs = steps.flatMap((step) => step.read()?.packs ?? [])
      return {
        dirs: steps.flatMap(({ dirs }) => dirs),
        packs: [...packs, ...(checkpoints.state()?.backups.packs ?? [])],
      }
    }
    for (const where of [() => ({ dirs, packs: entry.packs ?? [] }), everything]) {
      const { dirs, packs } = yield* tryDisk(where)
      const all = Iterable.appendAll(
        Iterable.map(dirs, (dir) => readEntryFile(fs, dir, ENTRY_FILES.pack)),
        Iterable.map(new Set(packs), checkpoints.source.copies.get),
      )
      for (const pack of all) if (pack !== null) yield* Effect.ignore(unpack(git, pack))
      if (yield* areConnected(git, objectsOf(entry, "before"))) return
    }
    return yield* undoRefused("git gc has deleted commits that it needs", "NotFound")
  })

export const applyUndo = (tx: Transaction, checkpoints: Checkpoints, reversed: Reversed): RepoEffect<void> =>
  Effect.gen(function* () {
    const { root, gitDir } = tx.client
    const { dirs, isResumed, rewinds } = reversed
    const isOutside = reversed.entry.kind === "outside"
    // What no checkpoint could copy is no reason to leave all the rest as it is.
    const entry = isOutside
      ? { ...reversed.entry, files: yield* restorableFiles(checkpoints.source, reversed.entry) }
      : reversed.entry
    const kind = entry.kind === "undo" ? "redo" : "undo"
    const reversal = { isResumed: isResumed || entry.outcome === "failed" }
    yield* tx.lockIndex
    const refs = yield* planRefs(tx, entry, reversal)
    yield* restoreObjects(tx, checkpoints, reversed)
    const worktrees = yield* planWorktrees(tx, entry, dirs)
    const files = yield* planFiles(tx, root, entry.files, dirs, reversal)
    const operationFiles = yield* planFiles(tx, gitDir, entry.operationFiles, dirs, reversal)
    const plan = {
      ...refs,
      ...worktrees,
      ...(yield* planStash(tx, entry, reversal)),
      ...(yield* planConfig(tx, entry, reversal)),
      ...(yield* planIndex(tx, entry)),
      reason: `vcs ${kind}: ${entry.description}`,
      files,
      discards: new Set(files.keys()),
      ignored: entry.ignored,
      hasExactModes: true,
      directories: yield* planDirectories(tx, root, entry, files),
      operationFiles,
    }
    yield* Effect.zipRight(tx.reverses(kind, entry, rewinds), tx.apply(plan))
  }).pipe(Effect.scoped)
