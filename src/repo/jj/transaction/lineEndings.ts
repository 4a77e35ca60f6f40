// jj can turn CRLF into LF as it snapshots, but only for all files alike. It reads a file again only when its time or
// size has changed. So the files that git would convert get another time, and one snapshot converts just those. The
// working-copy commit then holds git's bytes, for plain jj too, while the disk keeps its own.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../../../files/Files.js"
import { withLf } from "../../../git/conversions.js"
import { objectId } from "../../../git/objectStore.js"
import { snapshotWithLf } from "../../../jj/history.js"
import { commitId } from "../../../jj/quote.js"
import type { Answer } from "../../common.js"
import { conversions, withWrongEndings } from "../attributes.js"
import type { Context } from "../context.js"
import { locate, type Position, touched, written } from "../position.js"
import type { Workspace, WritableWorkspace } from "../workspace.js"
import { lineEndingRecords } from "./endingsOnDisk.js"

/** A workspace whose files can be converted. */
export type ConvertibleWorkspace = WritableWorkspace & Pick<Context, "store">

/** jj converts no file that has a NUL or a lone CR within this many bytes. */
const PROBE = 8192

/** Whether jj takes a content for text. */
export const jjConverts = (bytes: Buffer): boolean => {
  const start = bytes.subarray(0, PROBE)
  return !start.includes(0) && !/\r[^\n]/.test(start.toString("latin1"))
}

/** Whether a file has CRLF that jj can convert. Most have none, and then no process is started. */
const hasCrlf = (fs: Files, file: string): boolean => {
  if (!fs.lstatSync(file).isFile()) return false
  const [descriptor, chunk] = [fs.openSync(file, "r"), Buffer.allocUnsafe(PROBE)]
  try {
    // Chunks overlap by a byte, so that no CRLF falls between two.
    for (let at = 0; ; at += PROBE - 1) {
      const bytes = chunk.subarray(0, fs.readSync(descriptor, chunk, 0, PROBE, at))
      if (at === 0 && !jjConverts(bytes)) return false
      if (bytes.includes("\r\n")) return true
      if (bytes.length < PROBE) return false
    }
  } finally {
    fs.closeSync(descriptor)
  }
}

/** Moves the mtime back, so that no editor or build sees a new version. jj distrusts a time in the future. */
const backdate = (fs: Files, file: string): boolean => {
  const { atime, mtimeMs } = fs.lstatSync(file)
  fs.lutimesSync(file, atime, (Math.min(mtimeMs, Date.now()) - 2) / 1000)
  return true
}

/** The files that pass a test. One that is gone by now, or is another user's, does not. */
const filterFiles = ({ fs, jj }: Workspace, paths: ReadonlyArray<string>, call: (fs: Files, file: string) => boolean) =>
  Effect.filter(paths, (path) =>
    Effect.orElseSucceed(
      Effect.try(() => call(fs, join(jj.root, path))),
      () => false,
    ),
  )

/** Has jj read some files again, with LF. `commit` is the working copy's, from the snapshot just before. */
export const recordWithLf = (
  workspace: ConvertibleWorkspace,
  commit: string,
  paths: ReadonlyArray<string>,
): Answer<void> =>
  Effect.gen(function* () {
    const { jj, view } = workspace
    const converted = new Set(yield* filterFiles(workspace, paths, backdate))
    yield* snapshotWithLf(jj)
    // A file that was saved in between has been converted too, and must be read again.
    const changed = touched(yield* view.files.changes({ from: commitId(commit), to: "@" }))
    const others = changed.filter((path) => !converted.has(path))
    yield* filterFiles(workspace, others, backdate)
  }).pipe(Effect.uninterruptible)

/** Snapshots the working copy with the line endings that git would store, and gives the position after that. */
export const locateAsGit = (workspace: Context & WritableWorkspace, tries = 2): Answer<Position> =>
  Effect.gen(function* () {
    const start = yield* locate(workspace)
    const { changes, workingCopy } = start.status
    const files = written(changes).filter((path) => !workingCopy.conflicts.includes(path))
    const candidates = yield* conversions(workspace, tries === 0 ? [] : yield* filterFiles(workspace, files, hasCrlf))
    const wrong = new Set(yield* withWrongEndings(workspace, start, candidates))
    if (wrong.size === 0) return start
    const { objectFormat } = (yield* workspace.store).client
    const records = lineEndingRecords(workspace)
    // A file whose endings cannot be recorded stays as jj has it.
    const recorded = yield* Effect.filter(
      candidates.filter(({ path }) => wrong.has(path)),
      (file) =>
        Effect.isSuccess(
          Effect.try(() => {
            const bytes = workspace.fs.readFileSync(join(workspace.jj.root, file.path))
            const stored = withLf(bytes)
            records.remember({ file, id: objectId(objectFormat, "blob", stored), stored }, bytes)
          }),
        ),
    )
    if (recorded.length === 0) return start
    yield* recordWithLf(
      workspace,
      workingCopy.id,
      recorded.map(({ path }) => path),
    )
    // Another process's snapshot can get to the files first.
    return yield* locateAsGit(workspace, tries - 1)
  })
