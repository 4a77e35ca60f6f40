// Reverting operations without losing what was saved meanwhile, which `jj undo` and `jj op restore` both lose.
import { randomUUID } from "node:crypto"
import * as Arr from "effect/Array"
import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Stream from "effect/Stream"
import type { ProcessEffect } from "../git/command.js"
import type { ProcessError } from "../process/ProcessError.js"
import type { Changes } from "./changes.js"
import { TransactionMark } from "./command.js"
import type { Files } from "./files.js"
import type { History } from "./log.js"
import { type Operation, type Operations, toMark } from "./operations.js"
import { atOperation, exact } from "./quote.js"

/** A transaction failed and was not rolled back, since that would also revert another process's operation. */
export class RollbackRefused extends Data.TaggedError("RollbackRefused")<{
  /** The operation before the transaction. */
  readonly start: string
  /** Why the transaction failed. */
  readonly cause: unknown
}> {
  override get message(): string {
    const why = this.cause instanceof Error ? ` (${this.cause.message.replace(/\.$/, "")})` : ""
    return `A change failed halfway${why} and was not rolled back because another process has used the repository since; see \`jj op log\` after ${this.start.slice(0, 12)}.`
  }
}

/** Settings of a transaction. */
export interface TransactionOptions {
  /** A short text that the transaction's entries in the operation log carry. */
  readonly note?: string | undefined
}

interface Reads extends Pick<History, "commits"> {
  readonly files: Pick<Files, "changes">
  readonly operations: Pick<Operations, "bookmarksAt" | "log">
}

interface Client extends Reads, Pick<Changes, "restore"> {
  readonly version: ProcessEffect<unknown>
  readonly operations: Operations
}

/** The note of a transaction that pushes. When git makes the push, jj records no more than an import. */
export const PUSH_NOTE = "push"

/** Whether an operation changed a remote, which nothing local can undo. */
export const isPush = ({ description, transaction }: Operation): boolean =>
  description.startsWith("push ") || (transaction?.note === PUSH_NOTE && description.startsWith("import git "))

/** The id that transactions share so that they are undone together. Default: one of its own for each. */
export class TransactionId extends Context.Reference<TransactionId>()("vcs-toolkit/JjTransactionId", {
  defaultValue: (): string | null => null,
}) {}

/** What the operation log calls the current fiber's transactions. */
export class TransactionName extends Context.Reference<TransactionName>()("vcs-toolkit/JjTransactionName", {
  defaultValue: (): string | null => null,
}) {}

/** A restore of an earlier operation. */
export interface OperationRestore {
  readonly kind: "undo" | "redo" | "rollback"
  readonly target: string
  /** What an undo has noted for its redo. */
  readonly note: string
}

/** The note of a transaction, or of a restore, that goes back by a checkpoint, which also has the files. */
export const BY_CHECKPOINT = "checkpoint"

/** The note of a transaction that goes back to an operation. A rollback is an undo with nothing for a redo. */
export const restoreNote = ({ kind, target, note }: OperationRestore): string =>
  kind === "rollback" ? `undo ${target}` : `${kind} ${target} ${note}`

/** The restore that a transaction's note stands for. */
export const parseRestoreNote = (text: string): OperationRestore | undefined => {
  const [, word, target, note] = /^(undo|redo) (\w+)(?: (.*))?$/s.exec(text) ?? []
  if (target === undefined) return undefined
  return { kind: note === undefined ? "rollback" : word === "redo" ? "redo" : "undo", target, note: note ?? "" }
}

/** Where a rollback, an undo or a redo of ours, or an undo of jj's, went back to. */
export const restoreOf = ({ transaction, description }: Operation): OperationRestore | undefined => {
  const own = parseRestoreNote(transaction?.note ?? "")
  if (own !== undefined) return own
  const [, restored] = /^undo: restore to operation (\w+)/.exec(description) ?? []
  return restored === undefined ? undefined : { kind: "undo", target: restored, note: "" }
}

/** The operation that this one went back to. */
export const undoneTo = (operation: Operation): string | undefined => restoreOf(operation)?.target

/** The revset of the working-copy commit after an operation. */
export const workingCopyAt = (operation: string): string => atOperation(operation, "@")

/** Each run of snapshots, as the operations before and after it. */
const snapshotRuns = (operations: ReadonlyArray<Operation>): ReadonlyArray<{ from: string; to: string }> => {
  const runs: Array<{ from: string; to: string }> = []
  for (const { id, parents, snapshot } of operations) {
    const [from] = parents
    if (!snapshot || from === undefined) continue
    const newer = runs.at(-1)
    if (newer?.from === id) newer.from = from
    else runs.push({ from, to: id })
  }
  return runs
}

const withoutOtherSnapshots = (
  operations: ReadonlyArray<Operation>,
  workspace: string | null,
): ReadonlyArray<Operation> =>
  operations.filter((operation) => !operation.snapshot || operation.workspace === workspace)

const pathsBetween = (jj: Reads, { from, to }: { from: string; to: string }): ProcessEffect<ReadonlyArray<string>> =>
  Effect.map(jj.files.changes({ from: workingCopyAt(from), to: workingCopyAt(to) }), (changes) =>
    changes.flatMap(({ path, oldPath }) => (oldPath === null ? [path] : [path, oldPath])),
  )

/** Files that were saved, and the operation after which they had the content to keep. */
export interface SavedFiles {
  readonly at: string
  readonly paths: ReadonlySet<string>
}

/**
 * The files that a revert keeps. A file saved after the oldest operation's transaction keeps the content that it has now. One
 * last saved inside it keeps that save, since the rest of the transaction may have overwritten it.
 */
export const savedDuring = (
  jj: Reads,
  operations: ReadonlyArray<Operation>,
  workspace: string | null,
): ProcessEffect<ReadonlyArray<SavedFiles>> =>
  Effect.gen(function* () {
    const mark = operations.at(-1)?.transaction?.id
    const later = Arr.takeWhile(operations, ({ snapshot, transaction }) => snapshot || transaction?.id !== mark)
    const sources = new Map<string, string>()
    for (const run of snapshotRuns(withoutOtherSnapshots(operations, workspace)).toReversed()) {
      const isInside = mark !== undefined && !later.some(({ id }) => id === run.to)
      const at = isInside ? run.to : (operations[0]?.id ?? run.to)
      for (const path of yield* pathsBetween(jj, run)) sources.set(path, at)
    }
    return Array.from(new Set(sources.values()), (at) => ({
      at,
      paths: new Set([...sources.keys()].filter((path) => sources.get(path) === at)),
    }))
  })

/** The saved files that have other content after an operation. */
const changedSinceSave = (
  jj: Reads,
  { at, paths }: SavedFiles,
  operation: string,
): ProcessEffect<ReadonlyArray<string>> =>
  Effect.map(pathsBetween(jj, { from: at, to: operation }), (differing) => differing.filter((path) => paths.has(path)))

/**
 * The operations back to the start of a revert that was killed before it had put the saved files back. There are
 * none if the newest real operation of `log` belongs to no such thing.
 */
export const unfinishedRevert = (jj: Reads, log: ReadonlyArray<Operation>): ProcessEffect<ReadonlyArray<Operation>> =>
  Effect.gen(function* () {
    const last = log.find(({ snapshot }) => !snapshot)
    const target = last?.transaction == null ? undefined : undoneTo(last)
    if (last === undefined || target === undefined || restoreOf(last)?.note === BY_CHECKPOINT) return []
    const count = log.findLastIndex((it) => it.transaction?.id === last.transaction?.id && undoneTo(it) === target) + 1
    const taken = Arr.takeWhile(log.slice(count), ({ id }) => id !== target)
    // Once the files are restored, an undo removes its write's changes from them, so it is enough that one step had them.
    const steps = log.slice(0, count).filter(({ snapshot }) => !snapshot)
    const isUnfinished = yield* Effect.exists(yield* savedDuring(jj, taken, last.workspace), (saved) =>
      Effect.every(steps, ({ id }) => Effect.map(changedSinceSave(jj, saved, id), Arr.isNonEmptyReadonlyArray)),
    )
    return isUnfinished ? log.slice(0, count) : []
  })

/**
 * Reverts the newest operations, given newest first, except the snapshots of other workspaces than `workspace`.
 * The files that were saved during or after them are kept.
 */
export const revertOperations = (
  jj: Client,
  operations: ReadonlyArray<Operation>,
  workspace: string | null,
): ProcessEffect<void> =>
  Effect.gen(function* () {
    const [newest] = operations
    const target = operations.at(-1)?.parents[0]
    if (newest === undefined || target === undefined) return
    const own = withoutOtherSnapshots(operations, workspace)
    const allSaved = yield* savedDuring(jj, operations, workspace)
    // A save since the log was read is in no run yet.
    const last = yield* jj.operations.current
    if (last.id !== newest.id && last.snapshot && last.parents[0] === newest.id) {
      return yield* revertOperations(jj, [last, ...operations], workspace)
    }
    const options = { keepRemotes: own.some(isPush) }
    if (own.length === operations.length) yield* jj.operations.restore(target, options)
    else yield* Effect.forEach(own, ({ id }) => jj.operations.revert(id, options))
    for (const saved of allSaved) {
      // A saved file's path can be a directory by now, and restoring it would take all that is in there.
      const paths = yield* changedSinceSave(jj, saved, "@")
      if (paths.length > 0) yield* jj.restore({ from: workingCopyAt(saved.at), paths })
    }
  })

/** The files that `jj file untrack` left on the disk between two operations. Going from one to the other deletes them. */
export const untrackedBetween = (jj: Reads, from: string, to: string): ProcessEffect<ReadonlyArray<string>> =>
  jj.operations.log().pipe(
    Stream.dropWhile(({ id }) => id !== to),
    Stream.takeWhile(({ id }) => id !== from),
    Stream.filter(({ description }) => description === "untrack paths"),
    Stream.mapConcatEffect(({ id, parents: [parent = id] }) => pathsBetween(jj, { from: parent, to: id })),
    Stream.runCollect,
    Effect.map(Arr.fromIterable),
  )

/** The start of the name of a branch that exists only to show jj a commit. */
export const TEMPORARY_BRANCH = "vcs-toolkit-"

/** Whether an operation imported what another program did with git. Any command can, so a transaction's mark is no proof. */
export const importsOthersWork = (jj: Reads, operation: Operation): ProcessEffect<boolean> =>
  Effect.gen(function* () {
    const { id, description, parents, transaction } = operation
    if (!description.startsWith("import git ")) return false
    if (transaction === null || description === "import git head") return true
    if (isPush(operation)) return false
    const [before = [], after = []] = yield* Effect.forEach([parents[0] ?? id, id], jj.operations.bookmarksAt)
    const targetsIn = (refs: typeof before, name: string) => refs.find((ref) => ref.name === name)?.targets ?? []
    const names = new Set([...before, ...after].map(({ name }) => name))
    return yield* Effect.exists(names, (name) => {
      const [old, now] = [targetsIn(before, name), targetsIn(after, name)]
      if (name.startsWith(TEMPORARY_BRANCH) || old.join() === now.join()) return Effect.succeed(false)
      // A bookmark follows the remote one that it tracks.
      const revset = atOperation(id, `tracked_remote_bookmarks(${exact(name)})`)
      return Effect.map(
        jj.commits({ revset }),
        (remote) => !remote.some((it) => now.includes(it.id) && !old.includes(it.id)),
      )
    })
  })

/** Runs an effect in a fiber of its own, where deadlines still work although this one may have been interrupted. */
export const runToCompletion = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.uninterruptible(
    Effect.flatten(Effect.flatMap(Effect.forkDaemon(Effect.interruptible(effect)), (fiber) => fiber.await)),
  )

/** Retries a step of a rollback once, since nothing comes after it. It must be safe to repeat. */
export const retryOnce = <A, E, R>(step: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.retry(step, { times: 1 })

export const transaction =
  (jj: Client) =>
  <A, E, R>(
    effect: Effect.Effect<A, E, R>,
    { note = "" }: TransactionOptions = {},
  ): Effect.Effect<A, E | ProcessError | RollbackRefused, R> =>
    Effect.uninterruptibleMask((interruptible) =>
      Effect.gen(function* () {
        if ((yield* TransactionMark) !== null) return yield* interruptible(effect)
        const start = yield* interruptible(Effect.zipRight(jj.version, jj.operations.current))
        const id = (yield* TransactionId) ?? randomUUID().slice(0, 8)
        const name = yield* TransactionName
        const marked = (note: string) => Effect.provideService(TransactionMark, toMark(id, note, name))
        const exit = yield* Effect.exit(interruptible(marked(note)(effect)))
        if (Exit.isSuccess(exit)) return exit.value

        const rollBack = Effect.gen(function* () {
          const log = Stream.takeWhile(jj.operations.log(), (operation) => operation.id !== start.id)
          const since = [...(yield* retryOnce(Stream.runCollect(log)))]
          const real = since.filter(({ snapshot }) => !snapshot)
          const withMark = real.filter((operation) => operation.transaction?.id === id)
          const mine = yield* Effect.filter(withMark, (it) => retryOnce(importsOthersWork(jj, it)), { negate: true })
          const first = mine.at(-1)
          if (first === undefined) return
          if (mine.length < real.length) {
            return yield* new RollbackRefused({ start: start.id, cause: Cause.squash(exit.cause) })
          }
          // The snapshots before the first change stay, so that their files return even if it removed them.
          yield* marked(restoreNote({ kind: "rollback", target: first.parents[0] ?? start.id, note: "" }))(
            retryOnce(revertOperations(jj, since.slice(0, since.indexOf(first) + 1), first.workspace)),
          )
        })
        yield* runToCompletion(rollBack)
        return yield* exit
      }),
    )
