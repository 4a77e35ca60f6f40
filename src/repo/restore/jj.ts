import * as Effect from "effect/Effect"
import { applyRunsAsOnDisk } from "../../diff/runs.js"
import { covering } from "../../files/relativePaths.js"
import { fromRaw, rawText, toRaw } from "../../git/plumbing/rawPaths.js"
import { editTree, entryAt } from "../../git/plumbing/treeObjects.js"
import { commitId } from "../../jj/quote.js"
import { trackPaths } from "../commit/jj/select.js"
import { folderAt, tryDisk } from "../folder.js"
import { LockHeld } from "../guard.js"
import { uncommittedHunks } from "../hunks/jj.js"
import { choose, complement, editsFor, type HunkChoice } from "../hunks/select.js"
import { requireStoredAsIs } from "../jj/attributes.js"
import type { JjWriter } from "../jj/context.js"
import { touchedPaths, writtenPaths } from "../jj/position.js"
import { orRoot } from "../jj/revisions.js"
import { refuseOverwritingIgnored, requireIdle, restoreFiles } from "../jj/steps.js"
import { writeDisk } from "../jj/transaction/restored.js"
import { write } from "../jj/transaction/transaction.js"
import { importTree, readerOf } from "../jj/trees.js"
import { listedRaw, repoError } from "../RepoError.js"
import { treeOf } from "../reader.js"
import { obstaclesTo, pathActions } from "../transaction/check.js"
import type { Contents } from "../transaction/plan.js"
import { previousValues } from "../transaction/rollback.js"
import { orNoCheckpoint } from "../transaction/transaction.js"
import type { JjHistory } from "../undo/jj/entries.js"
import { nothingAt, type RestoreBackend, restoredTo, toRestored } from "./restore.js"

/** Keeps the line endings of the lines that are not restored. */
const keepOtherLines = (writer: JjWriter, path: string, kept: HunkChoice) =>
  tryDisk(() => {
    const found = folderAt(writer.fs, writer.jj.root).read(path)
    const picks = [...kept].flatMap(([{ file, run }, takes]) => (file.path === path && run ? [{ run, takes }] : []))
    if (found?.kind !== "file") return
    writer.keepEndings(path, Buffer.from(applyRunsAsOnDisk(rawText(found.bytes), picks), "latin1"))
  })

/** Refuses to replace more than the files themselves, such as what is in a directory that has taken the place of one. */
const withoutObstacles = ({ fs, view }: JjHistory, files: Contents) =>
  Effect.flatMap(
    tryDisk(() => obstaclesTo(folderAt(fs, view.root), pathActions(files)).filter((path) => !files.has(path))),
    (paths) =>
      paths.length === 0
        ? Effect.succeed(files)
        : repoError("Dirty", `Other files would be overwritten; move ${listedRaw(paths)} aside first.`),
  )

/** Restoring, on jj. */
export const jjRestore = (context: JjHistory): RestoreBackend => ({
  restoreFiles: (read) =>
    Effect.gen(function* () {
      const [{ description }, { checkpoints }] = [yield* LockHeld, context]
      const files = yield* Effect.zipRight(checkpoints.take(), read)
      yield* writeDisk(context.source, { files: yield* withoutObstacles(context, previousValues(files)) }).pipe(
        Effect.ensuring(orNoCheckpoint(checkpoints.takeOwn({ kind: "write", description }))),
        Effect.uninterruptible,
      )
      return restoredTo(previousValues(files))
    }),
  restore: ({ paths = [], hunks = [], from }) =>
    write(context, (writer, start) =>
      Effect.gen(function* () {
        const { view } = writer
        yield* requireIdle(start)
        const position = yield* trackPaths(writer, start, paths)
        const { workingCopy } = position.status
        const reader = yield* readerOf(writer)
        const source = from === undefined ? start.head : yield* reader.resolve(from)
        const [now, theirs] = [yield* treeOf(reader, workingCopy.id), yield* treeOf(reader, source)]
        const unknown = yield* Effect.filter(paths, (path) =>
          Effect.map(
            Effect.forEach([now, theirs], (tree) => entryAt(reader.store, tree, toRaw(path))),
            (entries) => entries.every((entry) => entry === null),
          ),
        )
        if (unknown.length > 0) return yield* nothingAt(unknown)

        const old = commitId(workingCopy.id)
        const take = (revset: string, only: ReadonlyArray<string>) =>
          view.files.changes({ from: old, to: revset, paths: only }).pipe(
            Effect.flatMap((incoming) => refuseOverwritingIgnored(writer, incoming)),
            Effect.zipRight(restoreFiles(writer, only, revset)),
          )
        if (hunks.length > 0) {
          const fileHunks = yield* uncommittedHunks(writer, position)
          const kept = complement(fileHunks, yield* choose(fileHunks, hunks))
          const edits = yield* editsFor(reader.store, kept)
          const files = Array.from(edits.keys(), fromRaw)
          yield* requireStoredAsIs(
            writer,
            position,
            writtenPaths(position.status.changes).filter(covering(files)),
            "edit the file, or restore all of it",
          )
          for (const path of edits.keys()) yield* keepOtherLines(writer, path, kept)
          const revset = yield* importTree(writer, reader, yield* editTree(reader.store, now, edits))
          yield* take(revset, files)
        }
        if (paths.length > 0) yield* take(orRoot(source), paths)
        const changes = yield* view.files.changes({ from: old, to: "@" })
        const written = new Set(writtenPaths(changes))
        return toRestored(touchedPaths(changes).toSorted(), (path) => !written.has(path))
      }),
    ),
})
