// The index and the files as they are. The disk is read by lstat and by its bytes, since git's status can be told to
// overlook a file. Paths are raw.

import { join } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Stats } from "../../files/Files.js"
import { covering, parentsOf } from "../../files/relativePaths.js"
import { isShortList } from "../../git/arguments.js"
import { onIndex } from "../../git/command.js"
import { uncommittedChanges } from "../../git/plumbing/changes.js"
import { isEnabled } from "../../git/plumbing/config.js"
import { setEntries, stageFromDisk, touchedFiles, updateIndex } from "../../git/plumbing/indexFile.js"
import {
  entryIn,
  hiddenEntries,
  type IndexedPath,
  isEmptyBlob,
  pathspecWithoutChildren,
  readIndex,
  stagedAgainst,
} from "../../git/plumbing/indexState.js"
import { type ObjectStore, objectId, objectStore } from "../../git/plumbing/objectStore.js"
import { fromRaw, narrowToRaw } from "../../git/plumbing/rawPaths.js"
import { readHead } from "../../git/plumbing/refs.js"
import { type Entry, SUBMODULE, SYMLINK, sameEntry } from "../../git/plumbing/treeObjects.js"
import { PRIVATE_INDEX } from "../../git/plumbing/untracked.js"
import { EXECUTABLE_BIT } from "../../process/platform.js"
import type { RepoEffect } from "../common.js"
import { folderAt, isFileOrLink, tryDisk } from "../folder.js"
import type { GitContext } from "../git/context.js"
import { copyOfIndex } from "../git/scratchIndex.js"
import { type Head, limits } from "../journal/entry.js"
import { filesInCommit } from "../reader.js"

/** One worktree as one transaction sees it. */
export interface WorkingCopy extends GitContext {
  readonly store: ObjectStore
  readonly head: RepoEffect<Head>
  /** The index at, under and above at least these paths. It is read again only once it has changed. */
  readonly index: (paths: Iterable<string>) => RepoEffect<ReadonlyMap<string, IndexedPath>>
  /** What `git add` would stage for the file or link at each path. With `idsOnly`, it stores no content. */
  readonly entries: (
    paths: Iterable<string>,
    options?: { readonly idsOnly?: boolean },
  ) => RepoEffect<ReadonlyMap<string, Entry | null>>
  readonly isSparse: RepoEffect<boolean>
}

/** The same with its caches, which the transaction invalidates. */
export interface CachedWorkingCopy extends WorkingCopy {
  /** Records the `lstat` of these paths, unless `entries` already has. */
  readonly watch: (paths: Iterable<string>) => void
  /** The paths whose `lstat` differs from the recorded one. */
  readonly changedSince: (paths: Iterable<string>) => ReadonlyArray<string>
  readonly forgetFiles: () => void
  readonly forgetIndex: () => void
}

// A directory changes with every file in it.
const stamp = (stat: Stats | undefined): string =>
  stat === undefined || stat.isDirectory() ? "" : `${stat.ino} ${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}`

const modeOf = (stat: Stats): string =>
  stat.isSymbolicLink() ? SYMLINK : stat.mode & EXECUTABLE_BIT ? "100755" : "100644"

/** Those of some `assume-unchanged` files that may have edits, as git tells on a copy of the index without the flag. */
const hiddenEdits = (context: GitContext, paths: ReadonlyArray<string>): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (paths.length === 0) return []
    const scratch = onIndex(context.git, yield* copyOfIndex(context), { config: PRIVATE_INDEX })
    yield* updateIndex(scratch, ["--no-assume-unchanged", "--stdin"], paths)
    const touched = new Set(yield* touchedFiles(scratch))
    return paths.filter((path) => touched.has(path))
  }).pipe(Effect.scoped)

/** The tracked paths whose files may differ from the index or the head commit: git's changes, and what it overlooks. */
export const editedPaths = (context: GitContext): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { client, git, fs } = context
    const [changed, hidden] = yield* Effect.all([uncommittedChanges(git, [], "no"), hiddenEntries(git)], {
      concurrency: 2,
    })
    const [assumed, skipped] = Arr.partition(
      hidden.keys(),
      (path) => hidden.get(path)?.includes("skip-worktree") === true,
    )
    const disk = folderAt(fs, client.root)
    const present = yield* tryDisk(() => skipped.filter((path) => disk.stat(path) !== undefined))
    return [...changed.map(({ path }) => path), ...present, ...(yield* hiddenEdits(context, assumed))]
  })

export const openWorkingCopy = (context: GitContext): CachedWorkingCopy => {
  const { client, git, fs } = context
  const store = objectStore(context)
  const head = readHead(context)
  const seen = new Map<string, string>()
  let known: { stamp: string; covers: (path: string) => boolean; index: ReadonlyMap<string, IndexedPath> } | undefined

  /** Only a second command tells an intent to add from an empty file. */
  const markIntents = (index: Map<string, IndexedPath>) =>
    Effect.gen(function* () {
      const empty: Array<string> = []
      for (const [path, { stages }] of index) if (isEmptyBlob(stages[0])) empty.push(path)
      if (empty.length === 0) return
      const { id } = yield* head
      const committed = yield* filesInCommit({ store }, id, empty)
      if (empty.every((path) => sameEntry(committed.get(path) ?? null, entryIn(index.get(path)?.stages)))) return
      for (const { name, staged } of yield* stagedAgainst(git, client, id)) {
        const found = index.get(name)
        if (found !== undefined) index.set(name, { ...found, stages: staged })
      }
    })

  const index: WorkingCopy["index"] = (wanted) =>
    Effect.gen(function* () {
      const paths = [...wanted]
      if (paths.length === 0) return new Map()
      const now = yield* tryDisk(() => stamp(fs.statSync(client.indexFile, { throwIfNoEntry: false })))
      if (known?.stamp === now && paths.every(known.covers)) return known.index
      const narrowed = narrowToRaw(paths)
      const above =
        narrowed.length === 0 ? [] : Array.from(parentsOf(paths), (dir) => pathspecWithoutChildren(fromRaw(dir)))
      const specs = isShortList([...narrowed, ...above]) ? [...narrowed, ...above] : []
      const found = yield* Effect.tap(readIndex(git, ["--resolve-undo", ...specs]), markIntents)
      known = { stamp: now, covers: covering(specs.length === 0 ? ["."] : paths), index: found }
      return found
    })

  const watch: CachedWorkingCopy["watch"] = (paths) => {
    const disk = folderAt(fs, client.root)
    for (const path of paths) if (!seen.has(path)) seen.set(path, stamp(disk.stat(path)))
  }

  /** Runs files through git's filters. A `doubted` one is read even if its times say that it has not changed. */
  const convert = (paths: ReadonlyArray<string>, doubted: ReadonlyMap<string, Entry>, idsOnly: boolean) =>
    Effect.gen(function* () {
      const scratch = onIndex(git, yield* copyOfIndex(context), { config: PRIVATE_INDEX })
      yield* setEntries(
        scratch,
        Array.from(doubted, ([path, entry]) => ({ path, ...entry })),
      )
      yield* stageFromDisk(scratch, paths, { idsOnly })
      return yield* readIndex(scratch, narrowToRaw(paths))
    }).pipe(Effect.scoped)

  const entries: WorkingCopy["entries"] = (wanted, { idsOnly = false } = {}) =>
    Effect.gen(function* () {
      const paths = [...wanted]
      const indexed = yield* index(paths)
      const disk = folderAt(fs, client.root, paths)
      const [found, doubted] = [new Map<string, Entry | null>(), new Map<string, Entry>()]
      const unknown: Array<string> = []
      yield* tryDisk(() => {
        watch(paths)
        for (const path of paths) {
          const { stages, flags = [] } = indexed.get(path) ?? {}
          const [stat, entry] = [disk.stat(path), entryIn(stages)]
          if (!isFileOrLink(stat)) {
            const isAsIndexed = stat === undefined ? flags.includes("skip-worktree") : entry?.mode === SUBMODULE
            found.set(path, isAsIndexed ? entry : null)
            continue
          }
          const bytes = entry !== null && stat.size <= limits.bytesOfCleanFile ? disk.read(path)?.bytes : undefined
          const id = bytes && objectId(client.objectFormat, "blob", bytes)
          if (id !== undefined && sameEntry(entry, { mode: modeOf(stat), id })) found.set(path, entry)
          else {
            unknown.push(path)
            if (entry !== null && (id !== undefined || flags.length > 0)) doubted.set(path, entry)
          }
        }
      })
      if (unknown.length === 0) return found
      const converted = yield* convert(unknown, doubted, idsOnly)
      for (const path of unknown) found.set(path, entryIn(converted.get(path)?.stages))
      return found
    })

  return {
    ...context,
    store,
    head,
    index,
    entries,
    isSparse: Effect.suspend(() =>
      fs.existsSync(join(client.gitDir, "info/sparse-checkout"))
        ? isEnabled(git, "core.sparseCheckout")
        : Effect.succeed(false),
    ),
    watch,
    changedSince: (paths) => {
      const disk = folderAt(fs, client.root)
      return [...paths].filter((path) => seen.has(path) && seen.get(path) !== stamp(disk.stat(path)))
    },
    forgetFiles: () => seen.clear(),
    forgetIndex: () => {
      known = undefined
    },
  }
}
