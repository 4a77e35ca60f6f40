// Writes a transaction to the journal: a draft before each step, for recovery after a kill, and the entry at the end.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { stagesOf } from "../../git/plumbing/indexState.js"
import { packUnreachable } from "../../git/plumbing/objectStore.js"
import * as Feedback from "../../process/Feedback.js"
import type { RepoEffect } from "../common.js"
import { tryDisk } from "../folder.js"
import type { GitContext } from "../git/context.js"
import { Changes, changesAnything, combine, Entry, Heading, limits, newId } from "../journal/entry.js"
import { changedPaths, committedPaths, unreferencedObjects } from "../journal/objects.js"
import {
  commitPending,
  discardPending,
  ENTRY_FILES,
  pendingDirectory,
  readEntryFile,
  readJson,
  resumePending,
  syncPending,
  writeEntryFile,
} from "../journal/store.js"
import { filesInCommit } from "../reader.js"
import { applyPlan, type TransactionContext } from "./apply.js"
import { removeStaleIndexFiles } from "./indexLock.js"
import { changesBetween, Extent, Observed, observe } from "./observe.js"
import type { WorkingCopy } from "./workingCopy.js"

/** Stored while a step runs: the changes of the earlier steps, and the state before this one. */
const Draft = Schema.Struct({ heading: Heading, done: Schema.NullOr(Changes), extent: Extent, before: Observed })
type Draft = typeof Draft.Type

// A remote's address can hold a password.
const modeFor = ({ client, fs }: GitContext, hasSettings: boolean) =>
  hasSettings ? fs.statSync(join(client.commonDir, "config")).mode : undefined

/**
 * Writes the draft. If the step can destroy the only copy of something, the draft and the copies are synced to disk.
 */
export const saveDraft = (context: GitContext, draft: Draft, synced: Set<string>): RepoEffect<void> =>
  Effect.gen(function* () {
    const { done, extent, before } = draft
    const hasSettings = before.config.length + (done?.config.length ?? 0) > 0
    // The head's own reflog keeps the commit that the current branch leaves.
    const losesRef = before.refs.some(([name, id]) => id !== null && name !== before.head.ref)
    const isSynced =
      losesRef || extent.files.length + before.stash.length + before.operationFiles.length + extent.worktrees.length > 0
    yield* tryDisk(() =>
      writeEntryFile(context.fs, pendingDirectory(context), ENTRY_FILES.draft, JSON.stringify(draft), {
        mode: modeFor(context, hasSettings),
        isSynced,
      }),
    )
    if (isSynced) yield* syncPending(context, synced)
  })

/** Copies the objects that a write has abandoned into a pack, since `git gc` would delete them. */
const packUnreferenced = (workingCopy: WorkingCopy, changes: Changes): RepoEffect<void> =>
  Effect.gen(function* () {
    const read = (id: string) => readEntryFile(workingCopy.fs, pendingDirectory(workingCopy), id)
    const [tips, { id }] = [yield* unreferencedObjects(workingCopy, changes, read), changes.head.after]
    if (tips.size === 0) return
    const pack = yield* packUnreachable(workingCopy.git, tips, id === null ? [] : [id], limits.bytesOfWrite)
    if (pack !== null)
      yield* tryDisk(() => writeEntryFile(workingCopy.fs, pendingDirectory(workingCopy), ENTRY_FILES.pack, pack))
  }).pipe(
    Effect.catchAll(({ _tag, message }) => {
      const why = _tag === "OutputTooLarge" ? "are too large to copy" : `could not be copied (${message})`
      return Feedback.notice(`The commits that this left behind ${why}, so undo works only until git gc runs.`)
    }),
  )

/** Moves a written entry into the log, without the copies of files that did not change. */
const commitEntry = (context: GitContext, entry: Entry): RepoEffect<void> => {
  const states = [
    ...[...entry.files, ...entry.operationFiles].flatMap(({ before, after }) => [before, after]),
    ...entry.worktrees
      .flatMap(({ before }) => (before === null ? [] : [...before.files, ...before.metadataFiles]))
      .map(([, state]) => state),
  ]
  const kept = new Set([ENTRY_FILES.entry, ENTRY_FILES.pack, ...states.map((state) => state?.id)])
  return commitPending(context, entry.id, (name) => kept.has(name))
}

/** Adds the entry of a write to the log. */
export const record = (
  workingCopy: WorkingCopy,
  heading: Heading & Pick<Entry, "outcome">,
  changes: Changes,
  synced = new Set<string>(),
): RepoEffect<void> =>
  Effect.gen(function* () {
    const entry: Entry = { ...heading, ...changes, paths: yield* changedPaths(workingCopy, changes), time: Date.now() }
    yield* packUnreferenced(workingCopy, changes)
    if (workingCopy.fs.existsSync(join(pendingDirectory(workingCopy), ENTRY_FILES.pack)) || changes.files.length > 0)
      yield* syncPending(workingCopy, synced)
    yield* tryDisk(() => {
      const mode = modeFor(workingCopy, entry.config.length > 0)
      writeEntryFile(workingCopy.fs, pendingDirectory(workingCopy), ENTRY_FILES.entry, JSON.stringify(entry), {
        mode,
        isSynced: true,
      })
    })
    yield* commitEntry(workingCopy, entry)
  })

const changesSince = (tools: TransactionContext, { done, extent, before }: Draft) =>
  Effect.map(observe(tools, extent, { into: pendingDirectory(tools.writer), afterStep: true }, before), (now) =>
    combine(done, changesBetween(extent, before, now)),
  )

/** A killed commit can leave the index one commit behind, and the next commit would then revert it. */
const catchUpIndex = (tools: TransactionContext, draft: Draft) =>
  Effect.gen(function* () {
    const { workingCopy } = tools
    const changes = yield* changesSince(tools, draft)
    if (draft.extent.files.length > 0 || changes.index.length > 0) return changes
    const named = new Set(draft.extent.index)
    const paths = (yield* committedPaths(workingCopy, changes)).filter((path) => named.has(path))
    if (paths.length === 0) return changes
    const committed = yield* filesInCommit(workingCopy, changes.head.after.id, paths)
    yield* applyPlan(tools, { index: new Map(paths.map((path) => [path, stagesOf(committed.get(path) ?? null)])) })
    return yield* changesSince(tools, draft)
  })

const finish = (tools: TransactionContext, draft: Draft) =>
  Effect.flatMap(catchUpIndex(tools, draft), (changes) =>
    draft.heading.remote || changesAnything(changes)
      ? record(tools.workingCopy, { ...draft.heading, outcome: "killed" }, changes)
      : discardPending(tools.writer),
  )

/**
 * Finishes the entry of a killed write, which could not roll back or record anything. If that fails, the entry's copies
 * are kept all the same.
 */
export const recover = (tools: TransactionContext): RepoEffect<void> =>
  Effect.gen(function* () {
    const { writer } = tools
    yield* removeStaleIndexFiles(writer)
    if (!(yield* resumePending(writer))) return
    const dir = pendingDirectory(writer)
    const entry = readJson(writer.fs, dir, ENTRY_FILES.entry, Entry)
    if (entry !== null) return yield* commitEntry(writer, entry)
    if (readEntryFile(writer.fs, dir, ENTRY_FILES.draft) === null) return yield* discardPending(writer)
    yield* Effect.fromNullable(readJson(writer.fs, dir, ENTRY_FILES.draft, Draft)).pipe(
      Effect.flatMap((draft) => finish(tools, draft)),
      Effect.orElse(() => commitPending(writer, newId(), () => true)),
    )
  })
