// jj can turn CRLF into LF as it snapshots, but only for all files alike. It reads a file again only when its time or
// size has changed. So the files that git would convert get another time, and one snapshot converts just those. The
// working-copy commit then holds git's bytes, for plain jj too, while the disk keeps its own.

import { createHash } from "node:crypto"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { toBuffer } from "../../../diff/text.js"
import type { Files } from "../../../files/Files.js"
import { asCheckedOut, type Conversion, withLf } from "../../../git/plumbing/attributes.js"
import { objectId, objectStore } from "../../../git/plumbing/objectStore.js"
import { fromRaw, toRaw } from "../../../git/plumbing/rawPaths.js"
import { filesAt, isRegularFile } from "../../../git/plumbing/treeObjects.js"
import { commitId } from "../../../jj/quote.js"
import { snapshotWithLf } from "../../../jj/rewrite.js"
import type { RepoEffect } from "../../common.js"
import { folderAt, tryDisk, writableFolder } from "../../folder.js"
import { treeOf } from "../../reader.js"
import { conversions, withWrongEndings } from "../attributes.js"
import type { JjContext } from "../context.js"
import { locate, type Position, touchedPaths, writtenPaths } from "../position.js"
import type { Workspace, WritableWorkspace } from "../workspace.js"

const RECORDS_DIRECTORY = "vcs-toolkit-endings-1"

/** The lengths of the runs of lines that end alike. The first is of LF. */
const runsOf = (bytes: Buffer): ReadonlyArray<number> => {
  const runs: Array<number> = []
  let length = 0
  for (const [ending] of bytes.toString("latin1").matchAll(/\r?\n/g)) {
    if ((ending === "\r\n") !== (runs.length % 2 === 1)) {
      runs.push(length)
      length = 0
    }
    length++
  }
  return [...runs, length]
}

const withRuns = (stored: Buffer, runs: ReadonlyArray<number>): Buffer => {
  let [run, left] = [-1, 0]
  const text = stored.toString("latin1").replaceAll("\n", () => {
    while (left === 0 && run < runs.length) left = runs[++run] ?? 0
    left--
    return run % 2 === 1 && run < runs.length ? "\r\n" : "\n"
  })
  return Buffer.from(text, "latin1")
}

/** A file's content as a commit holds it. */
interface FileVersion {
  readonly file: Conversion
  readonly id: string
  readonly stored: Buffer
}

/**
 * Commits hold LF where the disk had CRLF, so a record says which lines had CRLF, for each version of a file that
 * differed from git's checkout. Workspaces share the records. Each call can throw. See docs/jj.md.
 */
const lineEndingRecords = ({ fs, layout }: Workspace) => {
  const records = writableFolder(fs, layout.repoDir)
  const nameOf = (path: string, id: string) =>
    `${RECORDS_DIRECTORY}/${createHash("sha256").update(`${id} ${path}`).digest("hex")}`
  return {
    isEmpty: (): boolean => records.stat(RECORDS_DIRECTORY) === undefined,
    has: (path: string, id: string): boolean => records.stat(nameOf(path, id)) !== undefined,
    /** Records the line endings that a version has on disk. */
    remember: ({ file, id, stored }: FileVersion, bytes: Buffer): void => {
      const name = nameOf(file.path, id)
      if (bytes.equals(asCheckedOut(file, stored))) records.unlink(name)
      else records.write(name, { kind: "checkout", mode: 0o666, bytes: Buffer.from(`${runsOf(bytes).join(" ")}\n`) })
    },
    /** A version with the line endings that it last had on disk. */
    recall: ({ file, id, stored }: FileVersion): Buffer => {
      const text = Buffer.from(records.read(nameOf(file.path, id))?.bytes ?? []).toString()
      return /^\d[\d ]*\n$/.test(text) ? withRuns(stored, text.split(" ").map(Number)) : asCheckedOut(file, stored)
    },
  }
}

/** A workspace whose files can be converted. */
type ConvertibleWorkspace = WritableWorkspace & Pick<JjContext, "store">

/** jj converts no file that has a NUL or a lone CR within this many bytes. */
const PROBE = 8192

/** Whether jj takes a content for text. */
const jjConverts = (bytes: Buffer): boolean => {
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
const recordWithLf = (
  workspace: ConvertibleWorkspace,
  commit: string,
  paths: ReadonlyArray<string>,
): RepoEffect<void> =>
  Effect.gen(function* () {
    const { jj, view } = workspace
    const converted = new Set(yield* filterFiles(workspace, paths, backdate))
    yield* snapshotWithLf(jj)
    // A file that was saved in between has been converted too, and must be read again.
    const changed = touchedPaths(yield* view.files.changes({ from: commitId(commit), to: "@" }))
    const others = changed.filter((path) => !converted.has(path))
    yield* filterFiles(workspace, others, backdate)
  }).pipe(Effect.uninterruptible)

/** Snapshots the working copy with the line endings that git would store, and gives the position after that. */
export const locateAsGit = (workspace: JjContext & WritableWorkspace, tries = 2): RepoEffect<Position> =>
  Effect.gen(function* () {
    const start = yield* locate(workspace)
    const { changes, workingCopy } = start.status
    const files = writtenPaths(changes).filter((path) => !workingCopy.conflicts.includes(path))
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

/** What a write knows of the files that it has replaced. Paths are raw. */
interface ReplacedFiles {
  /** The working-copy commit at its start. */
  readonly commit: string | null
  readonly sizes: ReadonlyMap<string, number>
  /** Whether a file was restored to an earlier version. */
  readonly isRestored: (path: string) => boolean
  /** The bytes that some files are to have, if they differ from the commit's in their line endings alone. */
  readonly chosen: ReadonlyMap<string, Buffer>
}

const NOTHING: ReplacedFiles = { commit: null, sizes: new Map(), isRestored: () => false, chosen: new Map() }

/**
 * jj writes a file exactly as its commit holds it. This gives each such file its line endings: the ones that it had if
 * it was restored, and otherwise those of a checkout by git.
 */
const applyLineEndings = (
  workspace: ConvertibleWorkspace,
  paths: ReadonlyArray<string>,
  earlier: ReplacedFiles,
): RepoEffect<void> =>
  Effect.gen(function* () {
    const records = lineEndingRecords(workspace)
    const hasRecords = !(yield* tryDisk(records.isEmpty))
    const files = (yield* conversions(workspace, paths.map(fromRaw))).filter(
      ({ path, filtered, text, crlf }) =>
        !filtered && (crlf || (hasRecords && text !== "never") || earlier.chosen.has(toRaw(path))),
    )
    // This snapshot reads the files that jj has just written, which the next one would convert along with ours.
    const [now] = files.length === 0 ? [] : yield* workspace.jj.commits({ revset: "@" })
    if (now === undefined) return
    const store = objectStore(yield* workspace.store)
    const names = files.map(({ path }) => toRaw(path))
    const entriesOf = (commit: string | null) =>
      Effect.flatMap(treeOf({ store }, commit), (tree) => filesAt(store, tree, names))
    const [before, after] = [yield* entriesOf(earlier.commit), yield* entriesOf(now.id)]
    const disk = writableFolder(workspace.fs, workspace.jj.root)
    const changed: Array<string> = []

    const applyTo = (file: (typeof files)[number]) =>
      Effect.gen(function* () {
        const path = toRaw(file.path)
        const [old, current] = yield* Effect.forEach([before.get(path), after.get(path)], (entry) =>
          Effect.gen(function* () {
            if (entry === undefined || !isRegularFile(entry)) return null
            const matters =
              file.crlf || earlier.chosen.has(path) || (yield* tryDisk(() => records.has(file.path, entry.id)))
            return matters ? { file, id: entry.id, stored: yield* store.read(entry.id) } : null
          }),
        )
        yield* tryDisk(() => {
          // No conversion has recorded a file that was saved with LF, or that an earlier write gave git's endings.
          if (old) {
            const had = [old.stored, asCheckedOut(file, old.stored)].find((it) => it.length === earlier.sizes.get(path))
            if (had !== undefined) records.remember(old, had)
          }
          const found = current ? disk.read(path) : null
          if (!current || found?.kind !== "file" || !current.stored.equals(toBuffer(found.bytes))) return
          const isRestored = earlier.isRestored(path) || current.id === before.get(path)?.id
          const chosen = earlier.chosen.get(path)
          const isChosen = chosen !== undefined && withLf(chosen).equals(current.stored)
          const bytes = isChosen ? chosen : isRestored ? records.recall(current) : asCheckedOut(file, current.stored)
          if (isChosen) records.remember(current, bytes)
          if (bytes.equals(current.stored) || !jjConverts(bytes) || !withLf(bytes).equals(current.stored)) return
          disk.write(path, { ...found, bytes })
          changed.push(file.path)
        })
      })
    const record = Effect.suspend(() => (changed.length === 0 ? Effect.void : recordWithLf(workspace, now.id, changed)))
    const outcome = yield* Effect.either(Effect.forEach(files, applyTo, { discard: true }))
    yield* Effect.zipRight(record, outcome)
  })

/** Gives the files of a new workspace the line endings of a checkout by git. */
export const checkOutEndings = (workspace: ConvertibleWorkspace): RepoEffect<void> =>
  Effect.flatMap(workspace.view.files.list(), (paths) => applyLineEndings(workspace, paths.map(toRaw), NOTHING))

/** The files that one transaction's commands replace. Paths are raw. */
export interface WrittenFiles {
  /** Records the sizes of the tracked files, before any is replaced. */
  readonly observe: (paths: ReadonlyArray<string>) => RepoEffect<void>
  /** Records which of the tracked and the `added` files a command has written or removed since a time. */
  readonly collect: (added: ReadonlyArray<string>, since: number) => RepoEffect<void>
  /** Has a file keep the line endings of these bytes or, without any, those that its content last had. */
  readonly keepEndings: (path: string, bytes?: Buffer) => void
  /** Runs last, after any rollback. It starts no process if no file was replaced. */
  readonly finish: RepoEffect<void>
}

/** In a write that `returns` to an earlier operation, every file counts as restored. */
export const writtenFiles = (workspace: ConvertibleWorkspace, commit: string, returns: boolean): WrittenFiles => {
  const [sizes, chosen] = [new Map<string, number>(), new Map<string, Buffer>()]
  const [replaced, back] = [new Set<string>(), new Set<string>()]
  return {
    observe: (paths) =>
      tryDisk(() => {
        const disk = folderAt(workspace.fs, workspace.jj.root)
        for (const path of paths) {
          const found = disk.stat(path)
          if (found !== undefined) sizes.set(path, found.size)
        }
      }),
    collect: (added, since) =>
      tryDisk(() => {
        const disk = folderAt(workspace.fs, workspace.jj.root)
        for (const path of [...sizes.keys(), ...added]) {
          if ((disk.stat(path)?.ctimeMs ?? since) >= since) replaced.add(path)
        }
      }),
    keepEndings: (path, bytes) => void (bytes === undefined ? back.add(path) : chosen.set(path, bytes)),
    finish: Effect.suspend(() =>
      replaced.size === 0
        ? Effect.void
        : applyLineEndings(workspace, [...replaced], {
            commit,
            sizes,
            chosen,
            isRestored: (path) => returns || back.has(path),
          }),
    ),
  }
}
