// git's own stash. Entries are built here, because `git stash push` with paths also takes in everything that is staged,
// and fails on a staged deletion and on an intent to add.

import * as Effect from "effect/Effect"
import { overlapping } from "../../files/relativePaths.js"
import { type PathChange, uncommittedChanges } from "../../git/plumbing/changes.js"
import { addStashCommit, readCommit } from "../../git/plumbing/commitObjects.js"
import { isEnabled } from "../../git/plumbing/config.js"
import { entryIn, stagesOf } from "../../git/plumbing/indexState.js"
import { fromRaw, toRaw } from "../../git/plumbing/rawPaths.js"
import {
  differences,
  type Entry,
  editsOf,
  editTree,
  filesAt,
  SUBMODULE,
  sameEntry,
} from "../../git/plumbing/treeObjects.js"
import { isMergeConflict } from "../../process/ProcessError.js"
import type { RepoEffect } from "../common.js"
import { folderAt, tryDisk } from "../folder.js"
import { planCarryingEdits } from "../git/carry.js"
import { currentBranch, type GitContext, requireReady } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import { filesOfMerge } from "../git/footprints.js"
import { merger } from "../git/merge.js"
import { resolveQuickly } from "../git/revisions.js"
import { noticeHidden, type Uncommitted, uncommitted } from "../git/uncommitted.js"
import type { Unlocked } from "../guard.js"
import { listed, repoError } from "../RepoError.js"
import { treeOf } from "../reader.js"
import { editsInTheWay } from "../refusals.js"
import { stashMessage } from "../stashMessages.js"
import type { Transact, Transaction } from "../transaction/transaction.js"
import {
  pickStash,
  requireSelection,
  type Stash,
  type Stashed,
  type StashReads,
  type StashWrites,
  type Unstashed,
} from "./stash.js"

const names = (paths: Iterable<string>) => Array.from(new Set(paths), fromRaw).sort()
const pathsOf = (some: ReadonlyArray<{ readonly path: string }>) => some.map(({ path }) => path)

/** The changes that a stash can hold: none of a submodule or another repository. */
export const stashable = (
  { client, fs }: GitContext,
  { changed, hidden }: Uncommitted,
): RepoEffect<ReadonlyArray<PathChange>> =>
  tryDisk(() => {
    const disk = folderAt(fs, client.root)
    return changed.filter(({ path, entry, unstaged }) => {
      if (hidden.has(path) || path.endsWith("/")) return false
      return unstaged ? !disk.stat(path)?.isDirectory() : entry?.mode !== SUBMODULE
    })
  })

/** The selected changes, plus the untracked files that are in their way. */
export const withObstacles = (
  all: ReadonlyArray<PathChange>,
  selected: ReadonlyArray<PathChange>,
): ReadonlyArray<PathChange> => {
  const [isInTheWay, own] = [overlapping(pathsOf(selected)), new Set(selected)]
  return all.filter((change) => own.has(change) || isInTheWay(change.path))
}

/** Puts some changes in the stash, and only then takes them off the disk. */
export const createStash = (
  tx: Transaction,
  head: string,
  selected: ReadonlyArray<PathChange>,
  message: string,
): RepoEffect<Stashed> =>
  Effect.gen(function* () {
    const { store } = tx
    yield* tx.lockIndex
    const paths = [...new Set(pathsOf(selected))]
    const untracked = new Set(pathsOf(selected.filter(({ tracked }) => !tracked)))
    const tree = yield* treeOf(tx, head)
    const [index, onDisk, committed] = [
      yield* tx.index(paths),
      yield* tx.entries(paths),
      yield* filesAt(store, tree, paths),
    ]
    const treeWith = (base: string, some: Iterable<string>, entry: (path: string) => Entry | null | undefined) =>
      editTree(store, base, new Map(Array.from(some, (path) => [path, entry(path) ?? null])))
    const id = addStashCommit(store, {
      head,
      message,
      index: yield* treeWith(tree, paths, (path) => entryIn(index.get(path)?.stages)),
      tracked: yield* treeWith(tree, paths, (path) => (untracked.has(path) ? null : onDisk.get(path))),
      untracked: untracked.size === 0 ? null : yield* treeWith(store.emptyTree, untracked, (path) => onDisk.get(path)),
    })
    const edited = paths.filter((path) => !sameEntry(onDisk.get(path) ?? null, committed.get(path) ?? null))
    yield* tx.apply({
      stash: new Map([[id, message]]),
      files: new Map(edited.map((path) => [path, committed.get(path) ?? null])),
      index: new Map(paths.map((path) => [path, stagesOf(committed.get(path) ?? null)])),
      discards: new Set(edited),
    })
    return { id, message, paths: names(paths) }
  }).pipe(Effect.scoped)

/** What an entry changed in the files and in the index, and its untracked files. */
const contentOf = (tx: Transaction, { id }: Stash) =>
  Effect.gen(function* () {
    const { store } = tx
    const { tree, parents } = yield* readCommit(store, id)
    const [base, index] = [yield* treeOf(tx, parents[0]), yield* treeOf(tx, parents[1] ?? id)]
    const [staged, untracked] = [
      yield* differences(store, base, index),
      yield* differences(store, store.emptyTree, yield* treeOf(tx, parents[2])),
    ]
    const paths = pathsOf([...(yield* differences(store, base, tree)), ...staged, ...untracked])
    return { edits: { from: base, to: tree }, staged, untracked, paths }
  })

const requireUnedited = ({ git }: GitContext, paths: ReadonlyArray<string>) =>
  Effect.flatMap(uncommittedChanges(git, []), (all) => {
    const edited = pathsOf(all).filter(overlapping(paths))
    return edited.length === 0 ? Effect.void : editsInTheWay(names(edited))
  })

/** Applies a stash, and drops it unless it conflicts. */
export const popStash = (tx: Transaction, stash: Stash): RepoEffect<Unstashed> =>
  Effect.gen(function* () {
    const { store } = tx
    const { edits, staged, untracked, paths } = yield* contentOf(tx, stash)
    const head = yield* treeOf(tx, (yield* tx.head).id)
    const merged = yield* merger(tx).merge(head, edits)
    const whole = yield* editTree(store, merged.tree, editsOf(untracked))
    const taken = (yield* differences(store, merged.tree, whole)).filter(({ before }) => before !== null)
    if (taken.length > 0) {
      const problem = `The stash has untracked files where ${listed(names(pathsOf(taken)))} is tracked now`
      return yield* repoError("Dirty", `${problem}; apply it on the commit that it was made on.`)
    }
    const files = yield* filesOfMerge(tx, head, { ...merged, tree: whole })
    const result = { ...stash, paths: names(paths) }
    const drop = { stash: new Map([[stash.id, null]]) }
    const requireFree = requireUnedited(tx, [...paths, ...pathsOf(files)])

    if (!merged.clean) {
      yield* requireFree
      yield* tx.run({ files, base: head, index: paths }, ({ client }) =>
        Effect.catchIf(client.stashApply(stash.id), isMergeConflict, () => Effect.void),
      )
      const conflicts = yield* tx.client.unmerged
      if (conflicts.length === 0) yield* tx.apply(drop)
      return { outcome: conflicts.length === 0 ? ("applied" as const) : ("conflicts" as const), ...result, conflicts }
    }

    yield* Effect.zipRight(tx.lockIndex, requireFree)
    const plan = yield* planCarryingEdits(tx, {
      head,
      files: { from: head, to: whole },
      staged: { from: head, to: head },
    })
    // What was staged is staged again, where the head has not changed that file since. A file that followed a rename is not.
    const all = [...paths, ...pathsOf(files)]
    const [then, now] = [yield* filesAt(store, edits.from, all), yield* filesAt(store, head, all)]
    const restages = staged.length > 0 && (yield* isEnabled(tx.git, "stash.index", true))
    // Without the index, git still stages the new files.
    const added = (yield* differences(store, edits.from, edits.to)).filter(({ before }) => before === null)
    const wasStaged = editsOf(restages || staged.length === 0 ? staged : added)
    const entryFor = (path: string): Entry | null => {
      const [entry, committed] = [wasStaged.get(path), now.get(path) ?? null]
      return entry !== undefined && sameEntry(then.get(path) ?? null, committed) ? entry : committed
    }
    yield* tx.apply({ ...plan, ...drop, index: new Map(all.map((path) => [path, stagesOf(entryFor(path))])) })
    return { outcome: "applied" as const, ...result, conflicts: [] }
  }).pipe(Effect.scoped)

/** The stash, on git. */
export const gitStash = ({ client }: GitContext, transact: Transact): StashReads & Unlocked<StashWrites> => ({
  stashes: client.bare ? Effect.succeed([]) : mapGitErrors(client.stashes),
  stash: ({ paths = [], message } = {}) =>
    transact((tx) =>
      Effect.gen(function* () {
        yield* Effect.zipRight(requireReady(tx), tx.lockIndex)
        const head = yield* resolveQuickly(tx, "HEAD")
        const named = paths.length === 0 ? ["."] : paths
        // A file that has taken the place of a directory above a path goes too.
        const above = (yield* tryDisk(() => folderAt(tx.fs, client.root).filesAbove(named.map(toRaw)))).map(fromRaw)
        const selected = yield* stashable(tx, yield* Effect.tap(uncommitted(tx, [...named, ...above]), noticeHidden))
        yield* requireSelection(tx.fs, client.root, paths, names(pathsOf(selected)))
        return yield* createStash(tx, head, selected, stashMessage(yield* currentBranch(tx), message))
      }),
    ),
  unstash: ({ id, discard } = {}) =>
    transact((tx) =>
      Effect.gen(function* () {
        const stash = yield* pickStash(yield* client.stashes, id)
        if (!discard) return yield* Effect.zipRight(requireReady(tx), popStash(tx, stash))
        const { paths } = yield* contentOf(tx, stash)
        yield* tx.apply({ stash: new Map([[stash.id, null]]) })
        return { outcome: "discarded" as const, ...stash, paths: names(paths), conflicts: [] }
      }),
    ),
})
