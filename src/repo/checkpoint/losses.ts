// Tells which of some outside changes destroyed work. Every change can be undone; these are the ones to warn about, so an
// ordinary edit, a stash, a rename or an amend must not count.

import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Conflict from "../../diff/Conflict.js"
import { withLf } from "../../git/plumbing/attributes.js"
import { readCommit } from "../../git/plumbing/commitObjects.js"
import { abandonedCommits, commitsOnlyIn, withoutCopies } from "../../git/plumbing/history.js"
import { entryIn, isEmptyBlob } from "../../git/plumbing/indexState.js"
import { objectId } from "../../git/plumbing/objectStore.js"
import { fromRaw, toRaw } from "../../git/plumbing/rawPaths.js"
import { stashBranch } from "../../git/plumbing/refs.js"
import { SUBMODULE } from "../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../common.js"
import { folderAt, tryDisk } from "../folder.js"
import { branchesInUse } from "../git/context.js"
import { parseSavedPosition } from "../jj/savedPosition.js"
import type { Copies } from "../journal/copies.js"
import { type Change, type Changes, type FileState, isChange } from "../journal/entry.js"
import { idsIn } from "../journal/objects.js"
import { changedBetween, filesInCommit } from "../reader.js"
import { previousValues } from "../transaction/rollback.js"
import { listedAt } from "./indexListing.js"
import type { Look } from "./look.js"
import { itemAt } from "./scan.js"

/** How many branches, stash entries and new files are searched for a content. */
const MAX_TIPS = 30

type Commits = ReadonlyArray<string>

/** Shorter text that is replaced by another is an edit. */
const MIN_LETTERS = 8

/** A shorter file that loses most of its length has been edited. */
const MIN_BYTES_TO_CUT = 256

const linesOf = (bytes: Buffer | null): ReadonlySet<string> =>
  new Set((bytes?.toString("latin1") ?? "").split("\n").flatMap((line) => line.trim() || []))

const wordsOf = (bytes: Buffer): ReadonlyArray<string> => bytes.toString().match(/[\p{L}\p{N}]+/gu) ?? []

/** Whether a file's new content has next to nothing of the old. */
const isReplaced = (before: Buffer, after: Buffer): boolean => {
  if (after.length < 1024 && after.toString().trim() === "") return true
  if (before.length >= MIN_BYTES_TO_CUT && after.length < before.length / 4) return true
  // Programs write most binary files anew.
  if (before.includes(0)) return false
  const [old, now] = [wordsOf(before), new Set(wordsOf(after))]
  return old.join("").length >= MIN_LETTERS && old.filter((word) => now.has(word)).length < old.length / 4
}

/** Whether a new file has all the lines of one that is gone, as after a move and an edit. */
const isEditOf = (before: Buffer, after: Buffer): boolean => {
  const now = linesOf(after)
  return [...linesOf(before)].every((line) => now.has(line))
}

/** The stash commits that a rebase or a merge holds while it is in progress. */
const autostashes = (copies: Copies, files: Iterable<readonly [string, FileState | null]>): ReadonlyArray<string> =>
  [...files].flatMap(([name, file]) => (/autostash$/i.test(name) ? idsIn(file && copies.get(file.id)) : []))

/** Whether `after` has none of the lines that `before` had added to `base`. */
const dropsEdits = (base: Buffer | null, before: Buffer, after: Buffer | null): boolean => {
  const [committed, now] = [linesOf(base), linesOf(after)]
  const added = [...linesOf(before)].filter((line) => !committed.has(line))
  return added.length > 0 && !added.some((line) => now.has(line))
}

const orNothing = <A>(read: RepoEffect<A>, nothing: A): Effect.Effect<A> => Effect.orElseSucceed(read, () => nothing)

/** The blobs that the head, the stash and the branches now have at some paths. */
const keptBlobs = ({ context, metadata }: Look, changes: Changes, paths: ReadonlyArray<string>, others: Commits) =>
  Effect.gen(function* () {
    const stashes = yield* Effect.forEach(metadata.stash.slice(0, MAX_TIPS), ([id]) =>
      Effect.map(readCommit(context.store, id), ({ parents }) => [id, ...parents.slice(1)]),
    )
    const moved = changes.refs.map(({ name, after }) => [name, after] as const)
    const branches = [...moved, ...metadata.refs].flatMap(([name, id]) => (name.startsWith("refs/heads/") && id) || [])
    const tips = new Set([metadata.head.id, ...others, ...stashes.flat(), ...branches.slice(0, MAX_TIPS)])
    const found = yield* Effect.forEach(tips, (tip) => filesInCommit(context, tip, paths))
    return new Set(found.flatMap((entries) => Array.from(entries.values(), ({ id }) => id)))
  })

const lostPaths = (look: Look, copies: Copies, changes: Changes, others: Commits): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { context, rows } = look
    const replaced = changes.files.flatMap(({ name, before, after }) =>
      before?.kind === "file" && before.id !== after?.id && !isEmptyBlob(` ${before.id}`)
        ? [{ name, before, after }]
        : [],
    )
    const unstaged = changes.index.flatMap(({ name, before, after }) => {
      const id = entryIn(before)?.id
      return id === undefined || before[0]?.startsWith(SUBMODULE) || isEmptyBlob(before[0]) ? [] : [{ name, id, after }]
    })
    const paths = [...replaced, ...unstaged].map(({ name }) => name)
    const base = yield* orNothing(filesInCommit(context, changes.head.before.id, paths), new Map())
    const files = replaced.filter(({ name, before }) => before.id !== base.get(name)?.id)
    // Staging a newer version is no loss.
    const staged = unstaged.filter(
      ({ name, id, after }) =>
        id !== base.get(name)?.id && after.length < 2 && entryIn(after)?.id === base.get(name)?.id,
    )
    if (files.length + staged.length === 0) return []

    const blob = (id: string | undefined) =>
      id ? orNothing<Buffer | null>(context.store.read(id), null) : Effect.succeed(null)
    const contentOf = (id: string) =>
      Effect.suspend(() => Effect.orElse(Effect.fromNullable(copies.get(id)), () => blob(id)))
    const head = yield* filesInCommit(
      context,
      changes.head.after.id,
      files.map(({ name }) => name),
    )
    const wasStaged = new Map(changes.index.map(({ name, before }) => [name, entryIn(before)?.id]))
    const idOf = (bytes: Buffer) => objectId(context.client.objectFormat, "blob", bytes)
    /** The ids that git may store a content under: as it is, and with LF. */
    const storedIds = (bytes: Buffer) => [idOf(bytes), idOf(withLf(bytes))]

    const added = changes.files
      .flatMap(({ before, after }) => (before === null && after !== null ? after.id : []))
      .slice(0, MAX_TIPS)
      .flatMap((id) => copies.get(id) ?? [])

    // While a merge or the like is stopped, rewriting a file with markers is how it gets resolved.
    const isStopped =
      changes.operation.after !== null || parseSavedPosition(changes.jj?.after.position ?? "")?.stopped !== undefined

    /** The ids of the content that a change has thrown away. */
    const discarded = ({ name, before, after }: Change<FileState | null>) =>
      Effect.gen(function* () {
        const old = before && (yield* contentOf(before.id))
        if (old === null || after?.kind === "unsaved") return []
        const [ids, committed] = [storedIds(old), yield* blob(base.get(name)?.id)]
        const isInLfs = (bytes: Buffer) =>
          committed?.includes(`sha256:${createHash("sha256").update(bytes).digest("hex")}`)
        if (isInLfs(old) || ids.includes(base.get(name)?.id ?? "")) return []
        if (isStopped && after !== null && Conflict.regions(Conflict.parse(old)).length > 0) return []
        const now = after && (yield* contentOf(after.id))
        if (after === null || now === null) return added.some((bytes) => isEditOf(old, bytes)) ? [] : ids
        const newIds = storedIds(now)
        const is = (id: string | undefined) => newIds.includes(id ?? "")
        if (ids.some(is)) return []
        const isReset = isInLfs(now) || is(base.get(name)?.id) || is(wasStaged.get(name)) || is(stagedNow.get(name))
        return isReset || (is(head.get(name)?.id) ? dropsEdits(committed, old, now) : isReplaced(old, now)) ? ids : []
      })
    const inIndex = listedAt(look.metadata.index, new Set(paths))
    // What `git checkout -- FILE` brings back, which was staged before.
    const stagedNow = new Map(
      Array.from(inIndex, ([name, { stages }]) => [name, wasStaged.has(name) ? undefined : entryIn(stages)?.id]),
    )

    const suspects = [
      ...(yield* Effect.forEach(files, (change) =>
        Effect.map(discarded(change), (ids) => ({ name: change.name, ids })),
      )),
      ...staged.map(({ name, id }) => ({ name, ids: [id] })),
    ].filter(({ ids }) => ids.length > 0)
    if (suspects.length === 0) return []
    const kept = yield* keptBlobs(
      look,
      changes,
      suspects.map(({ name }) => name),
      others,
    )
    for (const [, item] of rows.values()) kept.add(item.slice(item.lastIndexOf(" ") + 1))
    for (const { stages } of inIndex.values()) for (const line of stages) kept.add(line.split(" ")[1] ?? "")
    for (const { name } of staged) {
      const bytes = copies.get(itemAt(rows, name)?.file?.id ?? "none")
      if (bytes !== null) for (const id of storedIds(bytes)) kept.add(id)
    }
    return suspects.filter(({ ids }) => !ids.some((id) => kept.has(id))).map(({ name }) => name)
  })

/** Whether a dropped stash entry's changes are on disk, as after a pop, here or in the worktree that made it. */
const isApplied = ({ context, rows }: Look, changes: Changes, id: string): Effect.Effect<boolean> =>
  Effect.gen(function* () {
    const { parents, message } = yield* readCommit(context.store, id)
    const [base = null, , untracked] = parents
    const stashed = [
      ...(yield* changedBetween(context, base, id)),
      ...(untracked === undefined ? [] : yield* changedBetween(context, null, untracked)),
    ]
    const written = new Set(changes.files.map(({ name }) => name))
    const isHere = stashed.every(({ path, after }) => {
      const item = itemAt(rows, path)
      return item?.file?.id === after?.id || (written.has(path) && item?.file !== undefined && item.place !== "git")
    })
    const elsewhere = isHere ? null : (yield* branchesInUse(context, {})).get(stashBranch(fromRaw(message)))
    if (elsewhere == null) return isHere
    const disk = folderAt(context.fs, elsewhere)
    return yield* tryDisk(() =>
      stashed.every(({ path, before }) => {
        const bytes = disk.read(path)?.bytes
        return (bytes && objectId(context.client.objectFormat, "blob", bytes)) !== before?.id
      }),
    )
  }).pipe((read) => orNothing(read, false))

/** Whether the files still have all that some abandoned commits changed, as after a soft reset or a squash merge. */
const areOnDisk = ({ context, rows }: Look, changes: Changes, tip: string, isCurrent: boolean) =>
  Effect.gen(function* () {
    const head = changes.head.after.id
    const base = head === null ? null : yield* context.client.mergeBase(tip, head)
    const written = new Set(changes.files.map(({ name }) => name))
    const changed = yield* changedBetween(context, base, tip)
    const isKept = ({ path, after }: (typeof changed)[number]) =>
      itemAt(rows, path)?.file?.id === after?.id || (isCurrent && !written.has(path))
    return changed.length > 0 && changed.every(isKept)
  }).pipe((read) => orNothing(read, false))

/** Whether a ref's move has left commits that no new one replaces, as those of a rebase, an amend or a squash do. */
const dropsCommits = ({ context: { git } }: Look, abandoned: ReadonlySet<string>, from: string, to: string) =>
  Effect.zipWith(commitsOnlyIn(git, [from], [to]), commitsOnlyIn(git, [to], [from]), (left, added) => {
    if (added.some(({ tree }) => tree === left[0]?.tree)) return false
    return withoutCopies(left, added).some(({ id, isMerge }) => abandoned.has(id) && !isMerge)
  })

const lostRefs = (look: Look, copies: Copies, changes: Changes, others: Commits): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { context, metadata } = look
    const { before, after } = changes.head
    const detached = before.ref === null && changes.operation.before === null && isChange(changes.head)
    const moves = [
      ...changes.refs.filter(({ name }) => /^refs\/(heads|tags)\//.test(name)),
      ...(detached ? [{ name: "HEAD", before: before.id, after: after.id }] : []),
    ].flatMap(({ name, before, after }) => (before === null ? [] : [{ name, from: before, to: after }]))
    const tips = new Set(metadata.refs.map(([, id]) => id))
    const isAdvance = ({ name, from, to }: (typeof moves)[number]) =>
      to === null || name.startsWith("refs/tags/")
        ? Effect.succeed(false)
        : Effect.map(readCommit(context.store, to), ({ parents }) => parents.includes(from))
    const left = yield* Effect.filter(
      moves.filter(({ from }) => !tips.has(from)),
      isAdvance,
      { negate: true },
    )
    const kept = [metadata.head.id ?? [], others, ...metadata.stash.map(([id]) => id)].flat()
    const starts = left.map(({ from }) => from)
    const unreachable = starts.length === 0 ? [] : yield* abandonedCommits(context.git, starts, kept)
    const abandoned = new Set(unreachable.map(({ id }) => id))
    const lost = yield* Effect.filter(left, ({ name, from, to }) =>
      Effect.gen(function* () {
        if ((yield* context.client.objectInfo(from))?.type !== "commit") return true
        if (!abandoned.has(from) || (to !== null && !(yield* dropsCommits(look, abandoned, from, to)))) return false
        return !(yield* areOnDisk(look, changes, from, name === before.ref && name === after.ref))
      }),
    )
    const dropped = [
      ...changes.stash.flatMap(({ name, after }) => (after === null ? name : [])),
      ...autostashes(copies, previousValues(changes.operationFiles)).filter((id) => !kept.includes(id)),
    ]
    const areApplied = yield* Effect.every(dropped, (id) => isApplied(look, changes, id))
    return [...lost.map(({ name }) => name), ...(areApplied ? [] : ["refs/stash"])]
  })

/** The paths, and the refs by their full names, whose content these changes left nowhere else, nor in the `others`. All are raw. */
export const findLosses = (
  look: Look,
  copies: Copies,
  changes: Changes,
  others: Commits = [],
): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const held = [...others, ...autostashes(copies, look.metadata.operationFiles)]
    const paths = new Set(yield* lostPaths(look, copies, changes, held))
    return [...[...paths].sort(), ...(yield* lostRefs(look, copies, changes, held)).map(toRaw)]
  })
