// jj writes a file exactly as its commit holds it. After a write, each such file gets its line endings: the ones that
// it had if it was restored, and otherwise those of a checkout by git.
import * as Effect from "effect/Effect"
import { toBuffer } from "../../../diff/bytes.js"
import { asCheckedOut, withLf } from "../../../git/conversions.js"
import { isRegularFile } from "../../../git/modes.js"
import { objectStore } from "../../../git/objectStore.js"
import { fromRaw, toRaw } from "../../../git/rawPaths.js"
import { filesAt } from "../../../git/treeObjects.js"
import type { Answer } from "../../common.js"
import { attempt, folderAt, writableFolder } from "../../folder.js"
import { treeOf } from "../../reader.js"
import { conversions } from "../attributes.js"
import { lineEndingRecords } from "./endingsOnDisk.js"
import { type ConvertibleWorkspace, jjConverts, recordWithLf } from "./lineEndings.js"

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

const applyLineEndings = (
  workspace: ConvertibleWorkspace,
  paths: ReadonlyArray<string>,
  earlier: ReplacedFiles,
): Answer<void> =>
  Effect.gen(function* () {
    const records = lineEndingRecords(workspace)
    const hasRecords = !(yield* attempt(records.isEmpty))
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
              file.crlf || earlier.chosen.has(path) || (yield* attempt(() => records.has(file.path, entry.id)))
            return matters ? { file, id: entry.id, stored: yield* store.read(entry.id) } : null
          }),
        )
        yield* attempt(() => {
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
export const checkOutEndings = (workspace: ConvertibleWorkspace): Answer<void> =>
  Effect.flatMap(workspace.view.files.list(), (paths) => applyLineEndings(workspace, paths.map(toRaw), NOTHING))

/** The files that one transaction's commands replace. Paths are raw. */
export interface WrittenFiles {
  /** Records the sizes of the tracked files, before any is replaced. */
  readonly observe: (paths: ReadonlyArray<string>) => Answer<void>
  /** Records which of the tracked and the `added` files a command has written or removed since a time. */
  readonly collect: (added: ReadonlyArray<string>, since: number) => Answer<void>
  /** Has a file keep the line endings of these bytes or, without any, those that its content last had. */
  readonly keepEndings: (path: string, bytes?: Buffer) => void
  /** Runs last, after any rollback. It starts no process if no file was replaced. */
  readonly finish: Answer<void>
}

/** In a write that `returns` to an earlier operation, every file counts as restored. */
export const writtenFiles = (workspace: ConvertibleWorkspace, commit: string, returns: boolean): WrittenFiles => {
  const [sizes, chosen] = [new Map<string, number>(), new Map<string, Buffer>()]
  const [replaced, back] = [new Set<string>(), new Set<string>()]
  return {
    observe: (paths) =>
      attempt(() => {
        const disk = folderAt(workspace.fs, workspace.jj.root)
        for (const path of paths) {
          const found = disk.stat(path)
          if (found !== undefined) sizes.set(path, found.size)
        }
      }),
    collect: (added, since) =>
      attempt(() => {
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
