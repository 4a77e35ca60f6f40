import * as Effect from "effect/Effect"
import { covering, parentsOf } from "../../files/relativePaths.js"
import { entryIn, stagesOf } from "../../git/plumbing/indexState.js"
import { fromRaw, toRaw } from "../../git/plumbing/rawPaths.js"
import {
  differences,
  type Entry,
  editTree,
  entryAt,
  filesAt,
  SUBMODULE,
  sameEntry,
} from "../../git/plumbing/treeObjects.js"
import * as Feedback from "../../process/Feedback.js"
import { withChange } from "../git/carry.js"
import { requireIdle, requireWorkingTree } from "../git/context.js"
import { resolveQuickly } from "../git/revisions.js"
import { noticeHidden, uncommitted } from "../git/uncommitted.js"
import { uncommittedHunks } from "../hunks/git.js"
import { choose, complement } from "../hunks/select.js"
import { listedRaw } from "../RepoError.js"
import { treeOf } from "../reader.js"
import { previousValues } from "../transaction/rollback.js"
import type { Transact, Transaction } from "../transaction/transaction.js"
import { nothingAt, type RestoreBackend, type RestoreOptions, restoredTo } from "./restore.js"

/** The new file and index entry of a path. */
interface RestoredPath {
  readonly path: string
  readonly file: Entry | null
  readonly staged: Entry | null
  /** Whether it has uncommitted changes, which are discarded. */
  readonly isEdited: boolean
}

/** The files of some hunks, without them. */
const withoutHunks = (tx: Transaction, head: string | null, { paths = [], hunks = [] }: RestoreOptions) =>
  Effect.gen(function* () {
    if (hunks.length === 0) return []
    const { fileHunks, editsFor, load } = yield* uncommittedHunks(tx, head)
    const kept = complement(fileHunks, yield* choose(fileHunks, hunks))
    const edits = yield* editsFor(tx.store, kept)
    const isNamed = covering(paths)
    const files = [...new Set(Array.from(kept.keys(), ({ file }) => file))].filter(
      ({ path }) => !isNamed(fromRaw(path)),
    )
    const index = yield* tx.index(files.map(({ path }) => path))
    return yield* Effect.forEach(files, ({ path, before, after }) =>
      Effect.gen(function* () {
        const [file, staged] = [edits.get(path) ?? null, entryIn(index.get(path)?.stages)]
        if (sameEntry(staged, before)) return { path, file, staged, isEdited: true }
        yield* load(tx.store, after)
        return {
          path,
          file,
          staged: yield* withChange(tx, staged, { path, before: after, after: file }),
          isEdited: true,
        }
      }),
    )
  }).pipe(Effect.scoped)

/** The files at some paths as a revision has them, and the repositories among them, which git lists with a slash. */
const wholeFiles = (tx: Transaction, head: string | null, { paths = [], from }: RestoreOptions) =>
  Effect.gen(function* () {
    if (paths.length === 0) return { files: [], repositories: [] }
    const { store } = tx
    const tree = yield* treeOf(tx, head)
    const source = from === undefined ? tree : yield* treeOf(tx, yield* resolveQuickly(tx, from))
    const found = yield* Effect.tap(uncommitted(tx, paths), noticeHidden)
    const changed = found.changed.map(({ path }) => path).filter((path) => !found.hidden.has(path))
    const edited = new Set(changed.filter((path) => !path.endsWith("/")))
    const above = parentsOf(edited)
    const wanted = new Map<string, Entry | null>()
    for (const path of paths.map(toRaw)) wanted.set(path, yield* entryAt(store, source, path))
    const unknown = yield* Effect.filter(wanted, ([path, entry]) =>
      Effect.map(
        entryAt(store, tree, path),
        (held) => (entry ?? held) === null && !edited.has(path) && !above.has(path),
      ),
    )
    if (unknown.length > 0) return yield* nothingAt(unknown.map(([path]) => fromRaw(path)))
    const next = from === undefined ? tree : yield* editTree(store, tree, wanted)
    const all = new Set([...edited, ...(yield* differences(store, tree, next)).map(({ path }) => path)])
    const entries = yield* filesAt(store, next, all)
    const files = Array.from(all, (path): RestoredPath => {
      const entry = entries.get(path) ?? null
      return { path, file: entry, staged: entry, isEdited: edited.has(path) }
    })
    return { files, repositories: changed.filter((path) => path.endsWith("/")) }
  })

const restore = (tx: Transaction, options: RestoreOptions) =>
  Effect.gen(function* () {
    yield* Effect.all([requireWorkingTree(tx), requireIdle(tx), tx.lockIndex])
    const head = (yield* tx.head).id
    const partial = yield* withoutHunks(tx, head, options)
    const { files, repositories } = yield* wholeFiles(tx, head, options)
    const all: ReadonlyArray<RestoredPath> = [...files, ...partial]
    const index = yield* tx.index(all.map(({ path }) => path))
    yield* tx.apply({
      files: new Map(all.map(({ path, file }) => [path, file])),
      index: new Map(all.map(({ path, staged }) => [path, stagesOf(staged)])),
      discards: new Set(all.flatMap(({ path, isEdited }) => (isEdited ? [path] : []))),
    })
    const staysSubmodule = ({ path, file }: RestoredPath) =>
      entryIn(index.get(path)?.stages)?.mode === SUBMODULE && (file === null || file.mode === SUBMODULE)
    const inner = [...repositories, ...all.filter(staysSubmodule).map(({ path }) => path)]
    if (inner.length > 0) yield* Feedback.notice(`Other repositories stayed as they are: ${listedRaw(inner)}.`)
    return restoredTo(new Map(all.filter((it) => !staysSubmodule(it)).map(({ path, file }) => [path, file])))
  })

/** Restoring, on git. */
export const gitRestore = (transact: Transact): RestoreBackend => ({
  restore: (options) => transact((tx) => restore(tx, options)),
  restoreFiles: (read) =>
    transact((tx) =>
      Effect.gen(function* () {
        yield* requireWorkingTree(tx)
        const files = yield* read
        const paths = files.map(({ name }) => name)
        yield* tx.apply({
          files: previousValues(files),
          discards: new Set(paths),
          ignored: files.flatMap(({ name, isIgnored }) => (isIgnored ? name : [])),
        })
        return restoredTo(previousValues(files))
      }),
    ),
})
