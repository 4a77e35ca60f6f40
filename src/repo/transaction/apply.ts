// Applies a plan. The transaction has already checked it, and saved what it replaces.

import * as Effect from "effect/Effect"
import { overlapping, parentsOf } from "../../files/relativePaths.js"
import { checkOutFiles } from "../../git/client/checkout.js"
import { discardWorktree } from "../../git/client/worktrees.js"
import type { WritePlumbing } from "../../git/command.js"
import { refreshIndex, setEntries } from "../../git/plumbing/indexFile.js"
import {
  entryIn,
  type IndexedPath,
  markIntentToAdd,
  outsideSparse,
  stagesOf,
  writeIndex,
} from "../../git/plumbing/indexState.js"
import { attachHead, deleteRef, detachHead, pushStashEntry, readRef, swapRefs } from "../../git/plumbing/refs.js"
import { SUBMODULE, SYMLINK, sameEntry, type TreeEntry } from "../../git/plumbing/treeObjects.js"
import { scratchDirectory } from "../../git/scratch.js"
import { failedWith } from "../../process/retry.js"
import type { RepoEffect } from "../common.js"
import { folderAt, tryDisk, type WritableFolder, writableFolder } from "../folder.js"
import type { GitContext, GitWriter } from "../git/context.js"
import { isChange } from "../journal/entry.js"
import { listedRaw, repoError } from "../RepoError.js"
import type { IndexLock } from "./indexLock.js"
import { type Contents, isContent, type Plan } from "./plan.js"
import type { CachedWorkingCopy } from "./workingCopy.js"
import { restoreWorktree } from "./worktrees.js"

/** What the parts of a transaction work with. */
export interface TransactionContext {
  readonly writer: GitWriter
  readonly workingCopy: CachedWorkingCopy
  readonly lock: IndexLock
}

/** The paths of the index that a plan sets. */
export const indexPaths = ({ index, hidden }: Plan): ReadonlyArray<string> => [
  ...new Set([...(index?.keys() ?? []), ...(hidden?.keys() ?? [])]),
]

/** The entries that a plan has git check out. */
export const checkouts = ({ files = new Map() }: Plan): ReadonlyArray<TreeEntry> =>
  [...files].flatMap(([path, version]) => (version === null || isContent(version) ? [] : [{ ...version, path }]))

const moveRefs = ({ git }: GitWriter, { refs = [], head, reason = "vcs" }: Plan) =>
  Effect.gen(function* () {
    const staysDetached = head !== undefined && head.before.ref === null && head.after.ref === null
    const updates = staysDetached ? [...refs, { name: "HEAD", from: head.before.id, to: head.after.id }] : refs
    // One of git's transactions cannot delete `x` and create `x/y`.
    const folders = parentsOf(updates.map(({ name }) => name))
    const first = updates.some(({ name }) => folders.has(name)) ? updates.filter(({ to }) => to === null) : []
    for (const some of [first, updates.filter((update) => !first.includes(update))]) {
      yield* Effect.catchIf(swapRefs(git, some, reason), failedWith(/but expected|reference already exists/), () =>
        repoError("Locked", "Another process moved a branch meanwhile; try again."),
      )
    }
    if (head === undefined || head.before.ref === head.after.ref) return
    if (head.after.ref !== null) yield* attachHead(git, head.after.ref, reason)
    else if (head.after.id !== null) yield* detachHead(git, head.after.id, reason)
  })

/**
 * The entries that are not checked out, since they are outside a sparse checkout or have `skip-worktree` and no file. A
 * version that differs from the planned index is always checked out.
 */
const skipWorktreePaths = (
  { writer, workingCopy }: TransactionContext,
  plan: Plan,
  index: ReadonlyMap<string, IndexedPath>,
) =>
  Effect.gen(function* () {
    const disk = folderAt(writer.fs, writer.client.root)
    const staged = checkouts(plan).filter((entry) =>
      sameEntry(entry, entryIn(plan.index?.get(entry.path) ?? stagesOf(entry))),
    )
    const absent = yield* tryDisk(() =>
      staged.filter(({ path }) => disk.stat(path) === undefined && !plan.discards?.has(path)),
    )
    const skipped = absent.filter(({ path }) => index.get(path)?.flags.includes("skip-worktree"))
    const added = absent.filter(({ path }) => !index.get(path)?.stages.length)
    const outside =
      added.length > 0 && (yield* workingCopy.isSparse)
        ? yield* outsideSparse(writer.git, writer.client, yield* scratchDirectory(writer.fs), added)
        : []
    return new Set([...skipped.map(({ path }) => path), ...outside])
  }).pipe(Effect.scoped)

const deepestFirst = <A>(entries: Iterable<readonly [string, A]>) => [...entries].sort(([a], [b]) => (a < b ? 1 : -1))

/** Removes those of some directories that hold nothing but each other. */
export const removeIfEmpty = (disk: WritableFolder, dirs: Iterable<string>): void => {
  for (const dir of [...dirs].sort().reverse()) if (disk.isEmptyDirectory(dir)) disk.unlink(dir)
}

/** Writes a plan's literal contents and its directories, and removes the files that it drops or that are to be `written`. */
export const putContents = (disk: WritableFolder, plan: Plan, written: ReadonlyArray<TreeEntry> = []): void => {
  const [files, directories] = [plan.files ?? [], deepestFirst(plan.directories ?? [])]
  for (const [path, version] of files) if (version === null && disk.isNonDirectory(path)) disk.unlink(path)
  for (const { path } of written) disk.unlink(path)
  // A directory gets its final mode for others at once, and stays writable to us until its files are in.
  for (const [dir, mode] of directories.toReversed()) if (mode !== null) disk.setMode(dir, mode | 0o700)
  for (const [path, version] of files) if (version !== null && isContent(version)) disk.write(path, version)
  for (const [dir, mode] of directories) if (mode !== null) disk.setMode(dir, mode)
}

/**
 * Removes what the checkouts replace, and writes the literal contents. No process runs between its check and its
 * writes.
 */
const writeContents = ({ writer, workingCopy }: TransactionContext, plan: Plan, written: ReadonlyArray<TreeEntry>) =>
  Effect.gen(function* () {
    const files = [...(plan.files ?? [])]
    const changed = yield* tryDisk(() => workingCopy.changedSince(files.map(([path]) => path)))
    if (changed.length > 0) {
      return yield* repoError("Dirty", `Another program changed ${listedRaw(changed)} meanwhile; try again.`)
    }
    yield* tryDisk(() => putContents(writableFolder(writer.fs, writer.client.root), plan, written))
  })

const writeIntents = (
  { client, fs }: GitContext,
  git: WritePlumbing,
  entries: ReadonlyArray<IndexedPath & { readonly name: string }>,
) =>
  Effect.gen(function* () {
    const intents = entries.flatMap(({ name, stages: [stage = ""] }) => (stage.endsWith("N") ? [{ name, stage }] : []))
    if (intents.length === 0) return
    const dir = yield* scratchDirectory(fs)
    yield* tryDisk(() => {
      for (const { name, stage } of intents) {
        const kind = stage.startsWith(SYMLINK) ? "link" : "file"
        writableFolder(fs, dir).write(name, {
          kind,
          mode: stage.startsWith("100755") ? 0o755 : 0o644,
          bytes: Buffer.from("-"),
        })
      }
    })
    yield* markIntentToAdd(
      git,
      client,
      dir,
      intents.map(({ name }) => name),
    )
  }).pipe(Effect.scoped)

const writeWorkingCopy = (tools: TransactionContext, plan: Plan, git: WritePlumbing) =>
  Effect.gen(function* () {
    const { writer, workingCopy } = tools
    const index = yield* workingCopy.index([...indexPaths(plan), ...(plan.files?.keys() ?? [])])
    const skipped = yield* skipWorktreePaths(tools, plan, index)
    const before = folderAt(writer.fs, writer.client.root)
    const written = yield* tryDisk(() =>
      checkouts(plan).filter(
        ({ path, mode }) => !skipped.has(path) && !(mode === SUBMODULE && before.stat(path)?.isDirectory()),
      ),
    )
    yield* setEntries(git, written)
    yield* writeContents(tools, plan, written)
    if (written.length > 0) {
      yield* checkOutFiles(
        git,
        written.map(({ path }) => path),
      )
    }
    const removed = [...(plan.files ?? [])].flatMap(([path, version]) => (version === null ? [path] : []))
    const submodules = removed.filter((path) => entryIn(index.get(path)?.stages)?.mode === SUBMODULE)
    const emptied = plan.directories
      ? [...plan.directories].flatMap(([dir, mode]) => (mode === null ? [dir] : []))
      : [...submodules, ...parentsOf(removed)]
    yield* tryDisk(() => removeIfEmpty(writableFolder(writer.fs, writer.client.root), emptied))

    const checkedOut = new Map(
      written.map((entry): [string, IndexedPath] => [entry.path, { stages: stagesOf(entry), flags: [] }]),
    )
    const final = [...new Set([...indexPaths(plan), ...checkedOut.keys()])].map((name) => {
      const { stages = [], flags = skipped.has(name) ? (["skip-worktree"] as const) : [] } = index.get(name) ?? {}
      const wanted = plan.index?.get(name) ?? stages
      return { name, stages: wanted, flags: entryIn(wanted) === null ? [] : (plan.hidden?.get(name) ?? flags) }
    })
    // The entry of a file that is checked out pushes those above and under it out of the index.
    const isDisplaced = overlapping([...checkedOut.keys()])
    const pending = final.filter(({ name, ...after }) => {
      if (!checkedOut.has(name) && after.stages.length > 0 && isDisplaced(name)) return true
      const { stages = [], flags = [] } = checkedOut.get(name) ?? index.get(name) ?? {}
      return isChange<IndexedPath>({ before: { stages, flags }, after })
    })
    yield* Effect.zipRight(writeIndex(git, pending, writer.client), writeIntents(writer, git, pending))
    const isStale = pending.length === 0 && [...(plan.files?.values() ?? [])].some((it) => it !== null && isContent(it))
    if (isStale) yield* Effect.ignore(refreshIndex(git))
    return final
  })

const writeOperationFiles = ({ client, fs }: GitWriter, files: Contents) =>
  tryDisk(() => {
    const disk = writableFolder(fs, client.gitDir)
    for (const [name, content] of files) if (content === null) disk.remove(name)
    for (const [name, content] of files) if (content !== null) disk.write(name, content)
  })

/** The ids in the stash once a plan has been applied, newest first. */
export const stashAfter = (ids: ReadonlyArray<string>, { stash = new Map(), stashOrder = [] }: Plan) => {
  const pushed = [...stash].flatMap(([id, message]) => (message === null ? [] : [id])).reverse()
  const all = [...pushed, ...ids.filter((id) => stash.get(id) !== null)]
  return all.toSorted((a, b) => stashOrder.indexOf(a) - stashOrder.indexOf(b))
}

/** git adds entries only on top, so all from the lowest misplaced one are pushed again. */
const sortStash = ({ client, git }: GitWriter, stashOrder: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const now = yield* client.stashes
    const messages = new Map(now.map(({ id, message }) => [id, message]))
    const ids = [...messages.keys()]
    const wanted = stashAfter(ids, { stashOrder })
    const misplaced = wanted.slice(0, wanted.findLastIndex((id, at) => id !== ids[at]) + 1)
    for (const id of misplaced.slice(0, -1).reverse()) {
      yield* Effect.zipRight(client.stashDrop(id), pushStashEntry(git, id, messages.get(id) ?? ""))
    }
  })

/** Returns the index entries that it set. Steps that can be refused run first, and the most destructive ones last. */
export const applyPlan = (
  tools: TransactionContext,
  plan: Plan,
): RepoEffect<ReadonlyArray<IndexedPath & { readonly name: string }>> =>
  Effect.gen(function* () {
    const { writer, workingCopy, lock } = tools
    const { client, git } = writer
    const { stash = new Map(), worktrees = new Map(), config = new Map(), operationFiles = new Map() } = plan
    const touchesWorkingCopy = indexPaths(plan).length + (plan.files?.size ?? 0) + (plan.directories?.size ?? 0) > 0
    if (touchesWorkingCopy) yield* lock.hold
    yield* workingCopy.store.flush
    for (const [path, worktree] of worktrees) if (worktree === null) yield* discardWorktree(git, path)
    yield* moveRefs(writer, plan)
    for (const [id, message] of stash) {
      if (message === null) continue
      // An expired reflog empties the stash and leaves its ref, and git logs no move to the same commit.
      const isLeftOver = (yield* readRef(writer, "refs/stash")) === id && (yield* client.stashes).length === 0
      yield* Effect.zipRight(isLeftOver ? deleteRef(git, "refs/stash") : Effect.void, pushStashEntry(git, id, message))
    }
    const index = touchesWorkingCopy ? yield* lock.update((git) => writeWorkingCopy(tools, plan, git)) : []
    workingCopy.forgetIndex()
    yield* writeOperationFiles(writer, operationFiles)
    // `AUTO_MERGE` tells an abort what the operation itself staged, and is now out of date.
    if (operationFiles.size > 0 && index.length > 0) {
      yield* swapRefs(git, [{ name: "AUTO_MERGE", from: null, to: null }], "vcs")
    }
    for (const [key, values] of config) {
      yield* client.unsetConfig(key)
      for (const value of values) yield* client.setConfig(key, value, { add: true })
    }
    for (const [path, worktree] of worktrees) if (worktree !== null) yield* restoreWorktree(writer, path, worktree)
    for (const [id, message] of stash) if (message === null) yield* client.stashDrop(id)
    if (plan.stashOrder !== undefined) yield* sortStash(writer, plan.stashOrder)
    return index
  }).pipe(Effect.scoped, Effect.uninterruptible)
