// Undo, redo and rewind on jj. Its own log serves for the latest write or command, and the checkpoints for all else.

import * as Effect from "effect/Effect"
import * as Iterable from "effect/Iterable"
import { toRaw } from "../../git/plumbing/rawPaths.js"
import type { Operation } from "../../jj/Jj.js"
import { BY_CHECKPOINT, isPush, workingCopyAt } from "../../jj/transaction.js"
import * as Feedback from "../../process/Feedback.js"
import type { BatchBackend } from "../batch.js"
import { latestOperation } from "../checkpoint/jj.js"
import { listCheckpoints, readHookCall } from "../checkpoint/store.js"
import type { Moved, RepoEffect } from "../common.js"
import { tryDisk } from "../folder.js"
import { mapJjErrors } from "../jj/errors.js"
import { commandsIn, workspaceName } from "../jj/operations.js"
import { locate, toMoved, touchedPaths } from "../jj/position.js"
import { onWorkingCopy } from "../jj/preconditions.js"
import { readSavedPosition, savePosition } from "../jj/savedPosition.js"
import { changesContent, combineAll, type Entry, isChange } from "../journal/entry.js"
import { unknownOperation } from "../journal/timeline.js"
import type { When } from "../journal/when.js"
import { quoted, repoError } from "../RepoError.js"
import { orNoCheckpoint } from "../transaction/transaction.js"
import { toLogEntry } from "./git/log.js"
import {
  betweenCheckpoints,
  entryBetween,
  findRecorded,
  isCheckpoint,
  type JjHistory,
  logDownTo,
  recorded,
  spanOnJj,
} from "./jj/entries.js"
import { isSetUp, latestUndoable, reverseLatest, rollBackSince, type Verb } from "./jj/latest.js"
import { entryOf, lineOf, opLog, toEntry } from "./jj/log.js"
import { wholeRebase } from "./jj/rebase.js"
import { applyReversal, catchUp, type Reversal, type WritableHistory, withoutNewFiles } from "./jj/reverse.js"
import { orLastWrite } from "./rebase.js"
import { joinForRewind } from "./rewind.js"
import { lostSince, nothingTo, type UndoBackend, type Undone, undoRefused } from "./undo.js"

/** Runs a change to the position. It is read without a snapshot, which would alter what has just been restored. */
const moving = (history: JjHistory, change: RepoEffect<void>): RepoEffect<Moved> =>
  Effect.gen(function* () {
    const position = locate({ ...history, jj: history.view })
    const from = yield* position
    return toMoved(from, yield* Effect.zipRight(change, position))
  })

const undoneAlready = (description: string) => repoError("Invalid", `${quoted(description)} has been undone already.`)

const reverse = (
  history: WritableHistory,
  entry: Entry,
  how: Omit<Reversal, "entry" | "heading">,
  rewinds?: ReadonlyArray<string>,
) =>
  Effect.gen(function* () {
    const kind = entry.kind === "undo" ? "redo" : "undo"
    const heading = { kind, description: entry.description, reverses: entry.id, rewinds } as const
    const moved = yield* moving(history, applyReversal(history, { entry, heading, ...how }))
    return { undone: toLogEntry(entry, history.view.root, true), ...moved }
  })

/** Takes back a checkpoint. Where jj has since only recorded what it found, that goes back with it. */
const reverseCheckpoint = (history: WritableHistory, entry: Entry): RepoEffect<Undone> =>
  Effect.gen(function* () {
    const isIdle = ({ kind, unlisted, commands }: Entry) => kind === "outside" && unlisted && commands?.length === 0
    // Only jj's own log can take back its import of a head that git moved. Later edits stay on disk through that.
    const isImported = entry.kind === "outside" && isChange(entry.head) && entry.commands?.length === 0
    const isEdit = (it: Entry) =>
      isImported &&
      it.kind === "outside" &&
      it.commands?.length === 0 &&
      !changesContent({ ...it, files: [], index: [] })
    const later = yield* tryDisk(() => [
      ...Iterable.takeWhile(
        Iterable.map(recorded(history), (it) => it.entry),
        (it) => it.id !== entry.id && (isIdle(it) === true || isEdit(it)),
      ),
    ])
    const isLatest = (yield* tryDisk(() => listCheckpoints(history.source)))[later.length]?.id === entry.id
    const withoutEdits = later.reverse().map((it) => ({ ...it, files: [], directories: [] }))
    const whole = isLatest ? { ...entry, ...combineAll([entry, ...withoutEdits]) } : entry
    return yield* reverse(history, whole, { isLatest, isSeen: true })
  })

const byOwnLog = (history: JjHistory, verb: Verb) => betweenCheckpoints(history, verb, reverseLatest(history, verb))

/** This workspace's latest operation that a verb would take back, and the checkpoints that have come since it began. */
const recentFor = (history: JjHistory, verb: Verb) =>
  Effect.gen(function* () {
    const here = yield* workspaceName(history)
    const { first, seen } = yield* latestUndoable(history, verb, (it) => commandsIn([it], here).length === 0)
    const ids = new Set((first === undefined ? seen : seen.slice(0, seen.indexOf(first) + 1)).map(({ id }) => id))
    const all = yield* tryDisk(() => [
      ...Iterable.takeWhile(recorded(history), ({ entry }) => ids.has(entry.jj?.after.operation ?? "")),
    ])
    const entries = all.flatMap(({ entry, undone }) => (undone || entry.unlisted ? [] : entry))
    return { first: first && !isSetUp(first) ? first : undefined, entries }
  })

/** Whether an entry has lost something that would stay lost if an operation were taken back. */
const staysLost = ({ view }: JjHistory, { lost = [], commands = [], files }: Entry, first: Operation | undefined) =>
  Effect.gen(function* () {
    if (lost.length === 0) return false
    const isOnDisk = new Set(files.map(({ name }) => name))
    if (first === undefined || !commands.includes(first.id)) return commands.length === 0
    const between = { from: workingCopyAt(first.parents[0] ?? first.id), to: workingCopyAt(first.id) }
    const returning = new Set(touchedPaths(yield* view.files.changes(between)).map(toRaw))
    const isAbandoned = (name: string) => commands.length === 1 && !isOnDisk.has(name) && !name.startsWith("refs/")
    return lost.some((name) => !returning.has(name) && !isAbandoned(name))
  })

const undoLatest = (history: WritableHistory): RepoEffect<Undone> =>
  Effect.gen(function* () {
    const { root } = history.view
    yield* orNoCheckpoint(history.checkpoints.take())
    const { first, entries } = yield* recentFor(history, "undo")
    const isReverting = first?.transaction?.note === BY_CHECKPOINT
    const own =
      entries.find(({ kind }) => kind === "write") ??
      (isReverting ? entries.findLast(({ kind }) => kind !== "outside") : undefined)
    const later = own === undefined ? entries : entries.slice(0, entries.indexOf(own))
    const loss = yield* Effect.findFirst(later, (entry) => staysLost(history, entry, own ? undefined : first))
    if (loss._tag === "Some") {
      const { id, description, commands } = loss.value
      if (own === undefined && first !== undefined && commands?.includes(first.id)) {
        const more = `${quoted(description)} has lost more than its last jj command would bring back`
        return yield* undoRefused(
          `${more}; undo ${id} takes back all of it, and undo ${first.id.slice(0, 12)} only that`,
        )
      }
      return yield* lostSince(toLogEntry(loss.value, root), own ? toLogEntry(own, root) : first && toEntry(first, root))
    }
    if (own !== undefined) return yield* reverseCheckpoint(history, own)
    const rebase = first === undefined ? null : yield* wholeRebase(history, first)
    const last = byOwnLog(history, "undo")
    return yield* rebase === null ? last : orLastWrite(reverse(history, rebase, { isLatest: true, isSeen: true }), last)
  })

const redo = (history: WritableHistory): RepoEffect<Undone> =>
  Effect.gen(function* () {
    yield* history.checkpoints.take()
    const latest = (yield* recentFor(history, "redo")).entries.find(({ kind }) => kind === "undo" || kind === "write")
    if (latest === undefined) return yield* byOwnLog(history, "redo")
    return yield* latest.kind === "write" ? nothingTo("redo") : reverseCheckpoint(history, latest)
  })

const undoOperation = (history: WritableHistory, id: string): RepoEffect<Undone> =>
  Effect.gen(function* () {
    const [{ operation }, { first }] = [yield* logDownTo(history, id), yield* latestUndoable(history, "undo")]
    const { transaction } = operation
    if (first?.id === operation.id || (transaction !== null && transaction.id === first?.transaction?.id)) {
      return yield* byOwnLog(history, "undo")
    }
    const isPlain = transaction === null && !isPush(operation) && !isSetUp(operation)
    if (!isPlain || commandsIn([operation], yield* workspaceName(history)).length === 0) {
      return yield* repoError(
        "Unsupported",
        "On jj this can be undone only as the latest operation; undo the later ones first, or rewind to it.",
      )
    }
    if ((yield* lineOf(history, id)).entry.undone) return yield* undoneAlready(operation.description)
    return yield* reverse(history, yield* entryBetween(history, operation, operation.id), {
      isLatest: false,
      isSeen: false,
    })
  })

const undoById = (history: WritableHistory, id: string): RepoEffect<Undone> =>
  Effect.gen(function* () {
    yield* history.checkpoints.take()
    if (!(yield* isCheckpoint(history, id))) return yield* undoOperation(history, id)
    const found = yield* findRecorded(history, (entry) => entry.id.startsWith(id) && !entry.unlisted)
    if (found === undefined) return yield* unknownOperation(id)
    const { undone } = found.entry.standsForCommands ? (yield* lineOf(history, id)).entry : found
    return yield* undone ? undoneAlready(found.entry.description) : reverseCheckpoint(history, found.entry)
  })

const rewind = (history: WritableHistory, when: When): RepoEffect<Undone> =>
  Effect.gen(function* () {
    const { checkpoints } = history
    yield* checkpoints.take()
    if ("id" in when && !(yield* isCheckpoint(history, when.id))) {
      // The files of such a moment are compared with a snapshot.
      yield* Effect.zipRight(
        Effect.ignore(onWorkingCopy(history)(withoutNewFiles(catchUp(history)))),
        checkpoints.take(),
      )
    }
    const { entries, isSeen, dirs } = yield* spanOnJj(history, when)
    const { entry, undone } = yield* joinForRewind(checkpoints, entries, when)
    if (entry === null) return { undone, ...(yield* moving(history, Effect.void)) }
    return {
      ...(yield* reverse(
        history,
        entry,
        { isLatest: true, isSeen, dirs },
        entries.map(({ id }) => id),
      )),
      undone,
    }
  })

/** The start of a batch. Some writes change only the saved position, of which jj's log knows nothing. */
export const jjSavepoint =
  (history: WritableHistory): BatchBackend["savepoint"] =>
  ({ id, description }) =>
    Effect.zipWith(latestOperation(history), readSavedPosition(history), (start, saved) =>
      betweenCheckpoints(
        history,
        description,
        Effect.zipRight(rollBackSince(history, start, id), savePosition(history, saved)),
      ),
    ).pipe(mapJjErrors)

/** The operation log, on jj. */
export const jjUndo = (history: WritableHistory): UndoBackend => {
  const { checkpoints, source } = history
  /** Where jj's own log tells all about an entry, its latest command stands for it. */
  const shown = (entry: Entry | null) => {
    const [command] = entry?.commands ?? []
    if (!entry?.unlisted) return Effect.succeed(entry && toLogEntry(entry, source.root))
    return command === undefined ? Effect.succeed(null) : Effect.map(lineOf(history, command), (line) => line.entry)
  }
  return {
    lastHook: tryDisk(() => readHookCall(source)),
    checkpoint: (cause, { unlessFirst }) =>
      Effect.gen(function* () {
        if (unlessFirst && (yield* tryDisk(checkpoints.state)) === null) return null
        const taken = yield* checkpoints.take(cause)
        const missed = (yield* Effect.forEach(taken.missed, shown)).flatMap((it) =>
          it === null || it.undone ? [] : it,
        )
        return { ...taken, entry: yield* shown(taken.entry), missed }
      }),
    rewind: (when) => rewind(history, when),
    opLog: opLog(history),
    operation: (id) => entryOf(history, id),
    undo: (id) => (id === undefined ? undoLatest(history) : undoById(history, id)),
    redo: redo(history),
    clearOpLog: Effect.zipLeft(
      Effect.map(checkpoints.clear, (forgotten) => ({ forgotten })),
      Feedback.notice("jj's own log stays, with its snapshots; clear it with `jj op abandon ..@-` and `jj util gc`."),
    ),
  }
}
