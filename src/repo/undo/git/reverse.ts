// Takes back the changes of an entry. The undo is planned in full before anything changes.

import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Iterable from "effect/Iterable"
import { areConnected, unpack } from "../../../git/plumbing/objectStore.js"
import type { BatchBackend } from "../../batch.js"
import type { Checkpoints } from "../../checkpoint/checkpoints.js"
import type { RepoEffect } from "../../common.js"
import { tryDisk } from "../../folder.js"
import type { GitContext } from "../../git/context.js"
import { LockHeld } from "../../guard.js"
import { type Entry, objectsOf } from "../../journal/entry.js"
import { ENTRY_FILES, readEntry, readEntryFile, type StoredEntry } from "../../journal/store.js"
import { listSteps, restorableFiles } from "../../journal/timeline.js"
import type { Transact, Transaction } from "../../transaction/transaction.js"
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

const kindOfUndo = ({ kind }: Entry) => (kind === "undo" ? "redo" : "undo")

/** The plan stays true for the scope. */
const planUndo = (tx: Transaction, checkpoints: Checkpoints, reversed: Reversed) =>
  Effect.gen(function* () {
    const { root, gitDir } = tx.client
    const { dirs, isResumed } = reversed
    const isOutside = reversed.entry.kind === "outside"
    // What no checkpoint could copy is no reason to leave all the rest as it is.
    const entry = isOutside
      ? { ...reversed.entry, files: yield* restorableFiles(checkpoints.source, reversed.entry) }
      : reversed.entry
    const reversal = { isResumed: isResumed || entry.outcome === "failed" }
    yield* tx.lockIndex
    const refs = yield* planRefs(tx, entry, reversal)
    yield* restoreObjects(tx, checkpoints, reversed)
    const worktrees = yield* planWorktrees(tx, entry, dirs)
    const files = yield* planFiles(tx, root, entry.files, dirs, reversal)
    const operationFiles = yield* planFiles(tx, gitDir, entry.operationFiles, dirs, reversal)
    return {
      ...refs,
      ...worktrees,
      ...(yield* planStash(tx, entry, reversal)),
      ...(yield* planConfig(tx, entry, reversal)),
      ...(yield* planIndex(tx, entry)),
      reason: `vcs ${kindOfUndo(entry)}: ${entry.description}`,
      files,
      discards: new Set(files.keys()),
      ignored: entry.ignored,
      hasExactModes: true,
      directories: yield* planDirectories(tx, root, entry, files),
      operationFiles,
    }
  })

export const applyUndo = (tx: Transaction, checkpoints: Checkpoints, reversed: Reversed): RepoEffect<void> =>
  planUndo(tx, checkpoints, reversed).pipe(
    Effect.zipLeft(tx.reverses(kindOfUndo(reversed.entry), reversed.entry, reversed.rewinds)),
    Effect.flatMap(tx.apply),
    Effect.scoped,
  )

/**
 * A batch's rollback is a last entry of its group, since checkpoints count on the entries before it. It takes them back
 * one by one, which keeps what a hook has changed between them.
 */
export const gitSavepoint =
  (checkpoints: Checkpoints, transact: Transact): BatchBackend["savepoint"] =>
  (group) => {
    const { fs, root, journal } = checkpoints.source
    const count = () => group.entries.get(root) ?? 0
    const takeBack = (tx: Transaction, stored: StoredEntry | undefined) =>
      Effect.gen(function* () {
        const entry = stored && readEntry(fs, stored)
        if (stored === undefined || entry?.group?.id !== group.id) {
          return yield* undoRefused("the journal lacks one of them", "NotFound")
        }
        // As after an undo, a stash entry returns to its own place.
        const reversed = { entry: { ...entry, kind: "redo" as const }, dirs: [stored.dir], isResumed: false }
        yield* tx.apply(yield* planUndo(tx, checkpoints, reversed))
      }).pipe(Effect.scoped)
    const rollBackTo = (kept: number) =>
      transact((tx) =>
        Effect.flatMap(tryDisk(journal), (all) =>
          Effect.forEach(Arr.range(0, count() - kept - 1), (at) => takeBack(tx, all[at]), { discard: true }),
        ),
      ).pipe(Effect.provideService(LockHeld, { description: group.description, rollsBackTo: kept }))
    return Effect.map(Effect.sync(count), (kept) =>
      Effect.suspend(() => (count() === kept ? Effect.void : rollBackTo(kept))),
    )
  }
