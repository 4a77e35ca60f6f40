// Restoring an operation keeps every file that was edited since. Where the undone write changed such a file too, its
// change must still be reverted, as on git.

import * as Effect from "effect/Effect"
import { fromRaw, toRaw } from "../../../git/plumbing/rawPaths.js"
import { editTree } from "../../../git/plumbing/treeObjects.js"
import type { Operation } from "../../../jj/Jj.js"
import { savedDuring, workingCopyAt } from "../../../jj/transaction.js"
import type { RepoEffect } from "../../common.js"
import { merger } from "../../git/merge.js"
import type { JjContext, JjWriter } from "../../jj/context.js"
import { touchedPaths } from "../../jj/position.js"
import { importTree, readerOf } from "../../jj/trees.js"
import { listed } from "../../RepoError.js"
import { filesInCommit } from "../../reader.js"
import { undoRefused } from "../undo.js"

/** The write to undo. */
interface UndoneWrite {
  /** All operations since `target`, newest first. */
  readonly operations: ReadonlyArray<Operation>
  /** The write's last one. */
  readonly last: Operation
  readonly target: string
  readonly workspace: string | null
}

const clash = (paths: ReadonlyArray<string>) =>
  undoRefused(`later edits to ${listed(paths)} would be lost; move them aside first`)

/** Returns the step that reverts the write's changes in files that were edited since. It refuses if they conflict. */
export const planLaterEdits = (
  context: JjContext,
  { operations, last, target, workspace }: UndoneWrite,
): RepoEffect<(writer: JjWriter) => RepoEffect<void>> =>
  Effect.gen(function* () {
    const { view } = context
    const savedIn = (some: ReadonlyArray<Operation>) =>
      Effect.map(savedDuring(view, some, workspace), (all) => new Set(all.flatMap(({ paths }) => [...paths])))
    const changed = (from: string, to: string) => Effect.map(view.files.changes({ from, to }), touchedPaths)
    const [before, after] = [workingCopyAt(target), workingCopyAt(last.id)]
    const end = operations.indexOf(last)
    // Keeping a save between two steps would keep what the first did to that file too.
    const inside = operations.slice(end)
    for (const [
      at,
      {
        id,
        snapshot,
        parents: [parent = id],
      },
    ] of inside.entries()) {
      if (!snapshot) continue
      const [saved, earlier] = [
        yield* changed(workingCopyAt(parent), workingCopyAt(id)),
        yield* savedIn(inside.slice(at + 1)),
      ]
      const written = new Set(yield* changed(before, workingCopyAt(parent)))
      const mixed = saved.filter((path) => written.has(path) && !earlier.has(path))
      if (mixed.length > 0) return yield* undoRefused(`another program changed ${listed(mixed)} during the write`)
    }
    const later = yield* savedIn(operations.slice(0, end))
    if (later.size === 0) return () => Effect.void
    // What was saved between the steps of one write cannot be told from their changes.
    const between = yield* savedIn(operations.slice(end))
    const paths = (yield* changed(before, after)).filter((path) => later.has(path) && !between.has(path))
    const edited = new Set(paths.length === 0 ? [] : yield* changed(after, "@"))
    const [mixed, asLeft] = [paths.filter((path) => edited.has(path)), paths.filter((path) => !edited.has(path))]
    const restoreAsLeft = ({ jj }: JjWriter) =>
      asLeft.length === 0 ? Effect.void : jj.restore({ from: before, paths: asLeft })
    if (mixed.length === 0) return restoreAsLeft

    const reader = yield* readerOf(context)
    const { store } = reader
    const filesOf = (revision: string) =>
      Effect.gen(function* () {
        const conflicted = (yield* view.files.conflicts({ revision })).filter(({ path }) => mixed.includes(path))
        if (conflicted.length > 0) return yield* clash(conflicted.map(({ path }) => path))
        const [commit] = yield* view.commits({ revset: revision })
        const files = yield* filesInCommit(reader, commit?.id, mixed.map(toRaw))
        return yield* editTree(store, store.emptyTree, files)
      })
    const delta = { from: yield* filesOf(after), to: yield* filesOf(before) }
    const merged = yield* merger({ ...(yield* context.store), store }).merge(yield* filesOf("@"), delta)
    if (!merged.clean) return yield* clash(merged.conflicts.map(fromRaw))
    return (writer) =>
      Effect.gen(function* () {
        yield* restoreAsLeft(writer)
        yield* writer.jj.restore({ from: yield* importTree(writer, reader, merged.tree), paths: mixed })
      })
  })
