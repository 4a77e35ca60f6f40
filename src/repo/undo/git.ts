// Undo, redo and rewind on git.
import * as Effect from "effect/Effect"
import * as Iterable from "effect/Iterable"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { commitsOnlyIn } from "../../git/plumbing/history.js"
import { isOnRemote, shortName } from "../../git/plumbing/refs.js"
import type { Checkpoints } from "../checkpoint/checkpoints.js"
import { readHookCall, type StoredCheckpoint } from "../checkpoint/store.js"
import type { RepoEffect } from "../common.js"
import { tryDisk } from "../folder.js"
import { currentPosition, type GitContext, hasPendingIndex, requireWorkingTree } from "../git/context.js"
import { changesContent, type Entry } from "../journal/entry.js"
import { spanSince, unknownOperation } from "../journal/timeline.js"
import type { When } from "../journal/when.js"
import { listed, quoted, type RepoError, repoError } from "../RepoError.js"
import { type AfterRecovery, orNoCheckpoint, type Transact, type Transaction } from "../transaction/transaction.js"
import { describeOperation, type JournalOperation, operations, toLogEntry } from "./git/log.js"
import { wholeRebase } from "./git/rebase.js"
import { applyUndo } from "./git/reverse.js"
import { orLastWrite } from "./rebase.js"
import { joinForRewind } from "./rewind.js"
import { lostSince, nothingTo, noticeStaysPushed, type UndoBackend, type Undone, undoRefused } from "./undo.js"

const NONE = () => false

/** Whether a remote has a commit that the write added to a branch. This also finds a push with plain git. */
const isPublished = ({ git }: GitContext, { refs }: Entry) =>
  Effect.exists(refs, ({ name, before, after }) =>
    name.startsWith("refs/heads/") && before !== null && after !== null
      ? isOnRemote(git, after).pipe(
          Effect.flatMap((isThere) => (isThere ? commitsOnlyIn(git, [after], [before], 1) : Effect.succeed([]))),
          Effect.match({ onSuccess: (added) => added.length > 0, onFailure: () => false }),
        )
      : Effect.succeed(false),
  )

const noticePushed = (context: GitContext, entry: Entry, isPushedSince: boolean) =>
  Effect.whenEffect(
    noticeStaysPushed,
    entry.remote || isPushedSince ? Effect.succeed(true) : isPublished(context, entry),
  )

/** The later work that blocks the undo of an outside change is often not for an undo to take back. */
const withOtherWays = (error: RepoError, { id, kind, refs }: Entry): RepoError => {
  if (kind !== "outside") return error
  const tips = refs.flatMap(({ name, before }) =>
    before === null ? [] : `${shortName(name)} was at ${before.slice(0, 12)}`,
  )
  const ways = `restore single files at ${id}, or rewind to it${tips.length > 0 ? ` (${tips.slice(0, 3).join(", ")})` : ""}`
  return repoError(
    error.reason,
    `${error.message.replace(/(; undo the later operations first)?\.$/, "")}; you can ${ways}.`,
  )
}

const reverse = (tx: Transaction, checkpoints: Checkpoints, operation: JournalOperation): RepoEffect<Undone> =>
  Effect.gen(function* () {
    const { entry, interleaved, id } = operation
    if (entry === null) {
      const problem = "is damaged, partly forgotten or from a later version"
      return yield* repoError("Unsupported", `The operation ${id} ${problem}; name an earlier one to undo that.`)
    }
    const name = quoted(entry.description)
    if (operation.undone) return yield* repoError("Invalid", `${name} has been undone already.`)
    if (entry.remote && !changesContent(entry)) {
      const why = "the remote has been changed; push a commit that reverts it, or name an earlier operation"
      return yield* repoError("Unsupported", `${name} cannot be undone, since ${why}.`)
    }
    if (interleaved.length > 0)
      return yield* undoRefused(`another program changed ${listed(interleaved)} during ${name}`)
    const all = operations(checkpoints.source, (checkpoint) => checkpoint.id === id)
    const later = yield* tryDisk(() => [...Iterable.takeWhile(all, (other) => other.id !== id)])
    const previousHead = (yield* tx.head).id
    yield* Effect.catchTag(applyUndo(tx, checkpoints, { ...operation, entry }), "RepoError", (error) =>
      withOtherWays(error, entry),
    )
    yield* noticePushed(tx, entry, entry.refs.length > 0 && later.some((other) => other.entry?.remote))
    return { undone: toLogEntry(entry, tx.client.root, true), ...(yield* currentPosition(tx)), previousHead }
  })

const rewind = (tx: Transaction, checkpoints: Checkpoints, when: When): RepoEffect<Undone> =>
  Effect.gen(function* () {
    yield* Effect.zipRight(requireWorkingTree(tx), tx.checkpoint)
    const { entries, dirs } = yield* spanSince(checkpoints, when)
    const [{ entry, undone }, previousHead] = [yield* joinForRewind(checkpoints, entries, when), (yield* tx.head).id]
    if (entry !== null) {
      yield* applyUndo(tx, checkpoints, { entry, dirs, isResumed: false, rewinds: entries.map(({ id }) => id) })
      yield* noticePushed(tx, entry, false)
    }
    return { undone, ...(yield* currentPosition(tx)), previousHead }
  })

/** The operation log, on git, where the journal and the checkpoints keep it. */
export const gitUndo = (
  context: GitContext,
  checkpoints: Checkpoints,
  transact: Transact,
  afterRecovery: AfterRecovery,
): UndoBackend => {
  const [{ source }, { root }] = [checkpoints, context.client]
  const describe = (operation: JournalOperation) => describeOperation(operation, root)
  const find = (isWanted: (checkpoint: StoredCheckpoint) => boolean, test: (operation: JournalOperation) => boolean) =>
    tryDisk(() => Option.getOrUndefined(Iterable.findFirst(operations(source, isWanted), test)))
  const byId = (id: string) =>
    Effect.gen(function* () {
      const isMeant = (it: { readonly id: string }) => it.id.startsWith(id)
      const [match, another] = yield* tryDisk(() => [...operations(source, isMeant)].filter(isMeant))
      return match === undefined || another !== undefined ? yield* unknownOperation(id) : match
    })
  const isWrite = ({ entry, isOutside }: JournalOperation) => !isOutside && (entry === null || entry.kind === "write")

  const undoLatest = (tx: Transaction) =>
    Effect.gen(function* () {
      const latest = yield* find(NONE, (operation) => isWrite(operation) && !operation.undone)
      const loss = yield* find(
        ({ isLoss }) => isLoss,
        (operation) => (operation.isOutside && !operation.undone) || operation.id === latest?.id,
      )
      if (loss?.isOutside && !latest?.isResumed) return yield* lostSince(describe(loss), latest && describe(latest))
      if (latest === undefined) return yield* nothingTo("undo")
      if (latest.entry !== null && latest.entry.outcome !== "done" && !latest.isResumed) {
        return yield* repoError(
          "Unsupported",
          `${quoted(describe(latest).description)} did not finish, so its record may hold other programs' changes too; check its paths in the operation log and undo it by its id, ${latest.id}.`,
        )
      }
      const [rebase, last] = [yield* tryDisk(() => wholeRebase(source, latest)), reverse(tx, checkpoints, latest)]
      return yield* rebase === null ? last : orLastWrite(reverse(tx, checkpoints, rebase), last)
    })

  return {
    opLog: Stream.flatMap(
      tryDisk(() => operations(source, () => true)),
      (rest) =>
        Stream.unfoldEffect(rest, () =>
          Effect.map(
            tryDisk(() => rest.next()),
            ({ done, value }) => (done ? Option.none() : Option.some([describe(value), rest] as const)),
          ),
        ),
    ),
    operation: (id) => Effect.map(byId(id), describe),
    undo: (id) =>
      transact((tx) =>
        id === undefined
          ? Effect.zipRight(orNoCheckpoint(tx.checkpoint), undoLatest(tx))
          : Effect.flatMap(byId(id), (operation) => reverse(tx, checkpoints, operation)),
      ),
    redo: transact((tx) =>
      Effect.gen(function* () {
        const isUndo = ({ entry }: JournalOperation) => entry?.kind === "undo" && entry.outcome === "done"
        const latest = yield* find(NONE, (operation) => (isWrite(operation) || isUndo(operation)) && !operation.undone)
        return yield* latest === undefined || isWrite(latest) ? nothingTo("redo") : reverse(tx, checkpoints, latest)
      }),
    ),
    rewind: (when) => transact((tx) => rewind(tx, checkpoints, when)),
    checkpoint: (cause, { unlessFirst }) =>
      afterRecovery(
        Effect.gen(function* () {
          if (hasPendingIndex(context) || (unlessFirst && (yield* tryDisk(checkpoints.state)) === null)) return null
          const { entry, missed, ...taken } = yield* Effect.zipRight(
            requireWorkingTree(context),
            checkpoints.take(cause),
          )
          return { ...taken, entry: entry && toLogEntry(entry, root), missed: missed.map((it) => toLogEntry(it, root)) }
        }),
      ),
    lastHook: tryDisk(() => readHookCall(source)),
    clearOpLog: transact((tx) => Effect.zipWith(checkpoints.clear, tx.clearJournal, (a, b) => ({ forgotten: a + b }))),
  }
}
