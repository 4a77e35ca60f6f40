// Plans the undo of a write's changes to files, the index and linked worktrees, keeping later edits.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import { parentsOf } from "../../../files/relativePaths.js"
import { MARKER_SIZE, mergeFile } from "../../../git/plumbing/merge.js"
import { objectId } from "../../../git/plumbing/objectStore.js"
import { readRef } from "../../../git/plumbing/refs.js"
import * as Feedback from "../../../process/Feedback.js"
import { EXECUTABLE_BIT } from "../../../process/platform.js"
import type { RepoEffect } from "../../common.js"
import { type Content, folderAt, tryDisk } from "../../folder.js"
import type { GitContext } from "../../git/context.js"
import { loadContents } from "../../journal/contents.js"
import { type Entry, type FileState, isChange, type Worktree } from "../../journal/entry.js"
import { listedRaw } from "../../RepoError.js"
import { obstaclesTo, pathActions } from "../../transaction/check.js"
import type { Contents, Plan, WholeWorktree } from "../../transaction/plan.js"
import { previousValues } from "../../transaction/rollback.js"
import type { Transaction } from "../../transaction/transaction.js"
import type { WorkingCopy } from "../../transaction/workingCopy.js"
import { loadWorktree, repositoryIdentity } from "../../transaction/worktrees.js"
import { undoRefused } from "../undo.js"

const sameBytes = (a: Content | null, b: Content | null): boolean =>
  a === null || b === null
    ? a === b
    : (a.kind === "link") === (b.kind === "link") && Buffer.compare(a.bytes, b.bytes) === 0

/** What a file must become, or undefined if a later edit clashes with the undo. */
const reverseFile = (context: GitContext, now: Content | null, after: Content | null, before: Content | null) =>
  Effect.gen(function* () {
    if (now === null || after === null || before === null) {
      return sameBytes(now, after) ? before : sameBytes(now, before) ? now : undefined
    }
    // git knows no more of a file's mode than whether it is executable.
    const isModeKept =
      after.kind === "checkout" ? ((now.mode ^ after.mode) & EXECUTABLE_BIT) === 0 : now.mode === after.mode
    const withMode = (content: Content): Content =>
      isModeKept || now.kind !== "file" || before.kind === "link"
        ? { ...before, bytes: content.bytes }
        : { ...now, bytes: content.bytes }
    if (sameBytes(now, after)) return withMode(before)
    if (sameBytes(now, before)) return withMode(now)
    if ([now, after, before].some(({ kind }) => kind === "link")) return undefined
    if (sameBytes(after, before)) return withMode(now)
    const bytes = yield* mergeFile(context.git, context.fs, {
      ours: now.bytes,
      base: after.bytes,
      theirs: before.bytes,
    })
    const clashes = bytes === null || Buffer.from(bytes).includes("<".repeat(MARKER_SIZE))
    return clashes ? undefined : withMode({ ...now, bytes })
  })

/** The files to restore under `root`. It refuses if a later edit or a new file is in the way. */
export const planFiles = (
  context: GitContext,
  root: string,
  changes: Entry["files"],
  dirs: ReadonlyArray<string>,
  { isResumed }: { readonly isResumed: boolean },
): RepoEffect<Contents> =>
  Effect.gen(function* () {
    const disk = folderAt(
      context.fs,
      root,
      changes.map(({ name }) => name),
    )
    const unsaved = changes.filter(({ after }) => after?.kind === "unsaved").map(({ name }) => name)
    if (unsaved.length > 0)
      return yield* undoRefused(`${listedRaw(unsaved)} became too large to be saved`, "Unsupported")
    const current = yield* Effect.forEach(changes, ({ name }) => tryDisk(() => disk.read(name)))
    const holds = (content: Content | null | undefined, state: FileState | null) =>
      content != null &&
      content.kind === state?.kind &&
      objectId(context.client.objectFormat, "blob", content.bytes) === state.id
    // Most files are as the write left them, and so need no second copy in memory.
    const isAsLeft = changes.map(({ after }, at) => holds(current[at], after))
    const originals = yield* loadContents(context, dirs, previousValues(changes))
    const results = yield* loadContents(
      context,
      dirs,
      changes.map(({ name, after }, at) => [name, isAsLeft[at] ? null : after]),
    )

    const targets = new Map<string, Content | null>()
    const clashing: Array<string> = []
    for (const [at, { name, after: state }] of changes.entries()) {
      const [now = null, before = null] = [current[at], originals.get(name)]
      const after =
        isAsLeft[at] && now !== null && state !== null ? { ...now, mode: state.mode } : (results.get(name) ?? null)
      // An interrupted undo may have removed a file and not yet written it.
      const target = now === null && isResumed ? before : yield* reverseFile(context, now, after, before)
      if (target === undefined) clashing.push(name)
      else if (target !== now) targets.set(name, target)
    }
    if (clashing.length > 0) {
      return yield* undoRefused(`later edits to ${listedRaw(clashing)} would be lost; move them aside first`)
    }

    const blocking = yield* tryDisk(() => obstaclesTo(disk, pathActions(targets)).filter((path) => !targets.has(path)))
    return blocking.length > 0
      ? yield* undoRefused(`${listedRaw(blocking)} is in the way; move it aside first`)
      : targets
  })

/**
 * The directories to restore or remove. One that was recreated since gets no wider permissions than it had, and one
 * whose permissions changed since is not removed.
 */
export const planDirectories = (
  { fs }: GitContext,
  root: string,
  { directories }: Entry,
  files: Contents,
): RepoEffect<Plan["directories"]> =>
  tryDisk(() => {
    const disk = folderAt(fs, root)
    const isFile = (path: string) => files.get(path) !== null && disk.isNonDirectory(path)
    const modeFor = ({ name, before, after }: NonNullable<typeof directories>[number]) => {
      const now = disk.stat(name)
      return before !== null && now?.isDirectory() && (now.mode & 0o7777) !== after
        ? now.mode & (before | 0o7700) & 0o7777
        : before
    }
    const stays = ({ name, before, after }: NonNullable<typeof directories>[number]) =>
      before === null && ((disk.stat(name)?.mode ?? 0) & 0o7777) !== after
    const free = directories?.filter((it) => !stays(it) && ![it.name, ...parentsOf([it.name])].some(isFile))
    return free && new Map(free.map((change) => [change.name, modeFor(change)]))
  })

/** The index entries to restore. */
export const planIndex = (workingCopy: WorkingCopy, entry: Entry): RepoEffect<Plan> =>
  Effect.gen(function* () {
    const current = yield* workingCopy.index([...entry.index, ...entry.files].map(({ name }) => name))
    const holds = (name: string, stages: ReadonlyArray<string>) =>
      (current.get(name)?.stages ?? []).join() === stages.join()
    const later = new Set(
      entry.index.flatMap(({ name, before, after }) => (holds(name, after) || holds(name, before) ? [] : [name])),
    )
    // Where only the index changed, as in a commit, what was staged later can stay.
    const clashing = entry.files.map(({ name }) => name).filter((name) => later.has(name))
    if (clashing.length > 0) {
      return yield* undoRefused(`changes to ${listedRaw(clashing)} have been staged; unstage them first`)
    }
    if (later.size > 0) yield* Feedback.notice(`What was staged later stays staged: ${listedRaw([...later])}.`)
    const isOwn = ({ name }: { readonly name: string }) => !later.has(name)
    return { index: previousValues(entry.index.filter(isOwn)), hidden: previousValues(entry.hidden.filter(isOwn)) }
  })

/** Whether the worktree is still there. It refuses if work has begun in it. */
const mayRemove = (tx: Transaction, path: string, made: Worktree): RepoEffect<boolean> =>
  Effect.gen(function* () {
    const found = yield* tx.worktreeAt(path)
    if (found === null) return false
    if (isChange({ before: made.head, after: found.head }))
      return yield* undoRefused(`the head of ${path} has moved since`)
    if (found.files.length > 0) return yield* undoRefused(`${path} holds ${listedRaw(found.files)}`)
    const isLocked = tx.fs.existsSync(join(tx.client.commonDir, "worktrees", made.metadata, "locked"))
    return isLocked ? yield* undoRefused(`${path} is locked`) : true
  })

const requireRestorable = (context: GitContext, entry: Entry, path: string, saved: Worktree) =>
  Effect.gen(function* () {
    const { client, fs } = context
    const metadata = join(client.commonDir, "worktrees", saved.metadata)
    if (saved.repository !== (yield* tryDisk(() => repositoryIdentity(context)))) {
      return yield* undoRefused(`${path} belonged to the repository that this one is a copy of`)
    }
    const isTaken = yield* tryDisk(() => fs.existsSync(path) && fs.readdirSync(path).length > 0)
    // A removal that did not finish has left a part of it.
    if (entry.outcome === "done" && (isTaken || fs.existsSync(metadata))) {
      return yield* undoRefused(`${isTaken ? path : metadata} exists again`)
    }
    const { ref, id } = saved.head
    if (ref === null) return
    const willBe = entry.refs.find(({ name }) => name === ref)?.before ?? (yield* readRef(context, ref))
    if (willBe !== id) return yield* undoRefused(`${ref} has moved since`)
  })

/** The worktrees to remove because the write created them, and to restore because it removed them. */
export const planWorktrees = (tx: Transaction, entry: Entry, dirs: ReadonlyArray<string>): RepoEffect<Plan> =>
  Effect.gen(function* () {
    const worktrees = new Map<string, WholeWorktree | null>()
    for (const { name, before, after } of entry.worktrees) {
      if (after !== null && (yield* mayRemove(tx, name, after))) worktrees.set(name, null)
      if (before === null) continue
      yield* requireRestorable(tx, entry, name, before)
      worktrees.set(name, yield* loadWorktree(tx, dirs, before))
    }
    return { worktrees }
  })
