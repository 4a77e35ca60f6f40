// The checkpoints of a jj workspace as a history. Our own writes are in it too, unlisted, so that it has no gaps.

import * as Effect from "effect/Effect"
import * as Iterable from "effect/Iterable"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { objectStore } from "../../../git/plumbing/objectStore.js"
import { toRaw } from "../../../git/plumbing/rawPaths.js"
import { SUBMODULE, SYMLINK, type Entry as TreeEntry } from "../../../git/plumbing/treeObjects.js"
import type { Operation } from "../../../jj/Jj.js"
import { commitId } from "../../../jj/quote.js"
import { workingCopyAt } from "../../../jj/transaction.js"
import type { Checkpoints } from "../../checkpoint/checkpoints.js"
import type { JjSource } from "../../checkpoint/jj.js"
import { listCheckpoints, readCheckpoint } from "../../checkpoint/store.js"
import type { RepoEffect } from "../../common.js"
import { tryDisk } from "../../folder.js"
import type { JjContext } from "../../jj/context.js"
import { mapJjErrors } from "../../jj/errors.js"
import { isPassive, isRootOperation } from "../../jj/operations.js"
import { onWorkingCopy } from "../../jj/preconditions.js"
import { parseSavedPosition } from "../../jj/savedPosition.js"
import { combineAll, type Entry, type FileState, firstLine, newHeading, noChanges } from "../../journal/entry.js"
import { makeTimeline, type Span, spanSince, type Timeline, unknownOperation } from "../../journal/timeline.js"
import type { When } from "../../journal/when.js"
import { repoError } from "../../RepoError.js"
import { changedBetween, isConflictData } from "../../reader.js"
import { orNoCheckpoint } from "../../transaction/transaction.js"

/** A workspace with its checkpoints. */
export interface JjHistory extends JjContext {
  readonly source: JjSource
  readonly checkpoints: Checkpoints
}

/** Runs a write that jj's own log shows. A checkpoint on each side tells its changes from those of other programs. */
export const betweenCheckpoints = <A, E extends { readonly _tag: string }>(
  history: JjHistory,
  description: string,
  write: Effect.Effect<A, E>,
) => {
  const { checkpoints } = history
  const after = Effect.ignore(
    checkpoints.takeOwn({ kind: "write", description: firstLine(description), unlisted: true }),
  )
  // Without the one before, the one after would claim other programs' changes.
  const before = Effect.isSuccess(Effect.tapError(checkpoints.take(), (error) => orNoCheckpoint(Effect.fail(error))))
  return onWorkingCopy(history)(Effect.flatMap(before, (isTaken) => (isTaken ? Effect.ensuring(write, after) : write)))
}

/** An entry, and whether a later one has taken it back. */
export interface Recorded {
  readonly entry: Entry
  readonly undone: boolean
}

/** The entries, newest first. Each is read only when it is asked for. */
export function* recorded({ source }: JjHistory): Generator<Recorded> {
  const undone = new Set<string | null>()
  for (const stored of listCheckpoints(source)) {
    const entry = readCheckpoint(source, stored)
    if (entry === null) continue
    if (!undone.has(entry.id)) for (const id of entry.rewinds ?? [entry.reverses]) undone.add(id)
    yield { entry, undone: undone.has(entry.id) }
  }
}

export const findRecorded = (history: JjHistory, test: (entry: Entry) => boolean): RepoEffect<Recorded | undefined> =>
  tryDisk(() => Option.getOrUndefined(Iterable.findFirst(recorded(history), ({ entry }) => test(entry))))

/** Whether an id, or the start of one, is a checkpoint's. Otherwise it can be one of jj's. */
export const isCheckpoint = ({ source }: JjHistory, id: string): RepoEffect<boolean> =>
  tryDisk(() => listCheckpoints(source).some((stored) => stored.id.startsWith(id)))

/** jj's log, newest first, down to the operation whose id starts so. */
export const logDownTo = ({ view }: JjContext, id: string) =>
  Effect.gen(function* () {
    const log = [...(yield* Stream.runCollect(Stream.takeUntil(view.operations.log(), (it) => it.id.startsWith(id))))]
    const operation = log.at(-1)
    return operation?.id.startsWith(id) ? { log, operation } : yield* unknownOperation(id)
  })

const toState = (entry: TreeEntry | null): FileState | null =>
  entry && {
    kind: entry.mode === SYMLINK ? "link" : "file",
    id: entry.id,
    mode: entry.mode === SYMLINK ? 0o777 : (entry.mode === "100755" ? 0o777 : 0o666) & ~process.umask(),
  }

/** What jj has recorded between two operations, as an entry. Conflicted files are left to jj. */
export const entryBetween = (history: JjHistory, first: Operation, end: string): RepoEffect<Entry> =>
  Effect.gen(function* () {
    const { view } = history
    const start = first.parents[0] ?? first.id
    const [[from], [to]] = yield* Effect.all(
      [view.commits({ revset: workingCopyAt(start) }), view.commits({ revset: workingCopyAt(end) })],
      { concurrency: 2 },
    )
    const conflicts = yield* Effect.forEach([from, to], (commit) =>
      commit?.conflict ? view.files.conflicts({ revision: commitId(commit.id) }) : Effect.succeed([]),
    )
    const conflicted = new Set(conflicts.flat().map(({ path }) => toRaw(path)))
    const store = objectStore(yield* history.store)
    const files = (yield* changedBetween({ store }, from?.id ?? null, to?.id ?? null))
      .filter(({ path }) => !isConflictData(path) && !conflicted.has(path))
      .filter(({ before, after }) => before?.mode !== SUBMODULE && after?.mode !== SUBMODULE)
      .map(({ path, before, after }) => ({ name: path, before: toState(before), after: toState(after) }))
    const saved = parseSavedPosition(first.transaction?.note ?? "")
    const position = saved && JSON.stringify(saved)
    const headOf = (commit: typeof from) => ({ ref: null, id: commit?.parents[0] ?? null })
    return {
      ...newHeading(first.description, first.author, Date.parse(first.date)),
      ...noChanges({ head: headOf(from), operation: null }),
      head: { before: headOf(from), after: headOf(to) },
      kind: "outside",
      outcome: "done",
      id: first.id,
      files,
      directories: undefined,
      paths: files.map(({ name }) => name),
      jj: { before: { operation: start, position }, after: { operation: end, position: null } },
    }
  })

/** A span whose start no checkpoint may have seen. Only jj then knows where the head and the refs were. */
export interface JjSpan extends Span {
  readonly isSeen: boolean
}

/** All since a moment. That can also be just before one of jj's operations, when the files were as jj had them. */
export const spanOnJj = (history: JjHistory, when: When): RepoEffect<JjSpan> =>
  Effect.gen(function* () {
    const { checkpoints } = history
    if ("time" in when || (yield* isCheckpoint(history, when.id))) {
      return { ...(yield* spanSince(checkpoints, when)), isSeen: true }
    }
    const { log, operation } = yield* logDownTo(history, when.id)
    if ([operation.id, ...operation.parents].some(isRootOperation)) {
      return yield* repoError("NotFound", "jj's log has no state before its first operation; name a later one.")
    }
    const later = new Set(log.map(({ id }) => id))
    const isLater = ({ entry }: Recorded) => later.has(entry.jj?.after.operation ?? "")
    const entries = yield* tryDisk(() => Array.from(Iterable.takeWhile(recorded(history), isLater), (it) => it.entry))
    const [oldest, state] = [entries.at(-1), yield* tryDisk(checkpoints.state)]
    const seenAt = oldest?.jj?.before.operation ?? state?.metadata.jj?.operation ?? log[0]?.id ?? operation.id
    const span = { entries: entries.reverse(), dirs: [] }
    // A checkpoint came just before each of our writes.
    if (oldest !== undefined && oldest.kind !== "outside" && !later.has(seenAt)) {
      const all = yield* logDownTo(history, seenAt)
      if (all.log.slice(log.length, -1).every(isPassive)) return { ...span, isSeen: true }
    }
    // Before the first checkpoint, only a later snapshot tells of the edits that it found.
    const ends = later.has(seenAt) ? new Set([seenAt, log[0]?.id ?? seenAt]) : [seenAt]
    const [first = yield* unknownOperation(when.id), ...more] = yield* Effect.forEach(ends, (end) =>
      entryBetween(history, operation, end),
    )
    // Where a checkpoint has the same bytes, it also has the permissions.
    const known = new Map(combineAll(span.entries)?.files.map(({ name, before }) => [name, before]))
    const files = [...new Map([first, ...more].flatMap((it) => it.files).map((it) => [it.name, it])).values()].filter(
      ({ name, before }) => !known.has(name) || known.get(name)?.id !== before?.id,
    )
    return { entries: [{ ...first, files, directories: [] }, ...span.entries], dirs: [], isSeen: false }
  })

/** The files' past, on jj. */
export const jjTimeline = (history: JjHistory): Timeline => {
  const timeline = makeTimeline(history.checkpoints, (when) => mapJjErrors(spanOnJj(history, when)))
  return {
    ...timeline,
    filesOf: (id, wanted) =>
      Effect.flatMap(isCheckpoint(history, id), (is) => (is ? timeline.filesOf(id, wanted) : Effect.succeed(null))),
  }
}
