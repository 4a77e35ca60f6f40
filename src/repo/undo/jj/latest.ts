// Undo and redo of the latest write or jj command, by jj's own log.

import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { overlapping } from "../../../files/relativePaths.js"
import type { Operation } from "../../../jj/Jj.js"
import { untrack } from "../../../jj/rewrite.js"
import {
  importsOthersWork,
  isPush,
  type OperationRestore,
  restoreNote,
  restoreOf,
  revertOperations,
  type SavedFiles,
  savedDuring,
  TransactionId,
  undoneTo,
  unfinishedRevert,
  untrackedBetween,
  workingCopyAt,
} from "../../../jj/transaction.js"
import type { RepoEffect } from "../../common.js"
import type { JjContext, JjWriter } from "../../jj/context.js"
import { changesWorkspaces, isRootOperation, operationsSince, workspaceName } from "../../jj/operations.js"
import { locate, type Position, toMoved } from "../../jj/position.js"
import { parseSavedPosition, savePosition } from "../../jj/savedPosition.js"
import { restoreTagObjects } from "../../jj/tagObjects.js"
import { namedInLog } from "../../jj/transaction/transaction.js"
import type { Workspace } from "../../jj/workspace.js"
import { listed, quoted, repoError } from "../../RepoError.js"
import { nothingTo, type Undone, undoRefused } from "../undo.js"
import { planLaterEdits } from "./laterEdits.js"
import { nameOf, toEntry } from "./log.js"

export type Verb = "undo" | "redo"

/**
 * The log down to the latest operation that is no snapshot and is not undone yet. A transaction counts as one, from its
 * start. For a redo, an undo counts as such an operation.
 */
export const latestUndoable = ({ view }: Workspace, verb: Verb, isPassed = ({ snapshot }: Operation) => snapshot) =>
  Effect.gen(function* () {
    const seen: Array<Operation> = []
    let skipTo: string | undefined
    let first: Operation | undefined
    yield* Stream.runForEachWhile(view.operations.log(), (operation) =>
      Effect.sync(() => {
        if (operation.id === skipTo) skipTo = undefined
        if (!isPassed(operation) && skipTo === undefined) {
          if (first !== undefined && operation.transaction?.id !== first.transaction?.id) return false
          skipTo = verb === "redo" && restoreOf(operation)?.kind === "undo" ? undefined : undoneTo(operation)
          if (skipTo === undefined) first = operation
        }
        seen.push(operation)
        return first === undefined || first.transaction !== null
      }),
    )
    return { first, seen }
  })

// An undo that was rolled back would still count as one, and the next would go a step too far.
const restoreOperation = (
  context: JjContext,
  from: Position,
  to: OperationRestore,
  body: (writer: JjWriter) => RepoEffect<void>,
) =>
  context.transact(from, restoreNote(to), body).pipe(Effect.provideService(TransactionId, null), Effect.uninterruptible)

/** An undo that was killed halfway has left edits off the disk. This first reverts that undo, which restores them. */
const latestAfterRecovery = (workspace: JjContext, from: Position, verb: Verb, here: string | null) =>
  Effect.gen(function* () {
    const found = yield* latestUndoable(workspace, "undo")
    const unfinished = yield* unfinishedRevert(workspace.view, found.seen)
    const begun = unfinished.at(-1)
    if (begun?.parents[0] !== undefined && begun.workspace === here) {
      yield* restoreOperation(workspace, from, { kind: "rollback", target: begun.parents[0], note: "" }, ({ jj }) =>
        revertOperations(jj, unfinished, here),
      )
    } else if (verb === "undo") return found
    return yield* latestUndoable(workspace, verb)
  })

/**
 * Whether an operation is part of an init or a clone, or all that `jj op abandon` has left. Adding a workspace later
 * runs in no workspace either.
 */
export const isSetUp = ({ workspace, description, parents }: Operation): boolean =>
  parents.some(isRootOperation) ||
  description.startsWith("check out git remote's ") ||
  (workspace === null && !/^add workspace '(?!default')/.test(description))

/** Refuses if a later edit is to a file where the earlier state has a directory, or the other way round. */
const refuseDirectoryClash = ({ view }: Workspace, { at, paths }: SavedFiles, target: string): RepoEffect<void> =>
  Effect.gen(function* () {
    const changes = yield* view.files.changes({ from: workingCopyAt(target), to: workingCopyAt(at) })
    const returning = changes
      .flatMap(({ kind, path, oldPath }) => (kind === "deleted" ? path : kind === "renamed" ? (oldPath ?? []) : []))
      .filter((path) => !paths.has(path))
    const added = changes.flatMap(({ kind, path, oldPath }) => (kind === "added" || oldPath !== null ? path : []))
    const clashing = added.filter((path) => paths.has(path)).filter(overlapping(returning))
    if (clashing.length === 0) return
    return yield* undoRefused(`earlier files would return in the place of ${listed(clashing)}; move that aside first`)
  })

/** Reverts some operations, newest first, of which the oldest began a write or is a jj command. */
const revertFrom = (
  workspace: JjContext,
  { from, here, first }: { readonly from: Position; readonly here: string | null; readonly first: Operation },
  operations: ReadonlyArray<Operation>,
  kind: OperationRestore["kind"],
): RepoEffect<void> =>
  Effect.gen(function* () {
    const { view } = workspace
    const target = first.parents[0] ?? first.id
    const real = operations.filter(({ snapshot }) => !snapshot)
    const own = real.filter((it) => it === first || (it.transaction && it.transaction.id === first.transaction?.id))
    const undo = restoreOf(first)
    const cannot = (why: string) => repoError("Unsupported", `${quoted(nameOf(first))} cannot be undone, since ${why}.`)
    if (real.some(isPush)) {
      return yield* repoError(
        "Unsupported",
        "A push cannot be undone, since the remote has been changed; push a commit that reverts it.",
      )
    }
    // jj never saw the files before git committed them, and would take them off the disk.
    if (yield* Effect.exists(own, (operation) => importsOthersWork(view, operation))) {
      return yield* cannot("it records what git did; take that back with git")
    }
    if (operations.some(({ parents }) => parents.length > 1)) {
      return yield* cannot("commands ran at the same time; pick an operation for `jj op restore`")
    }
    if (real.some(changesWorkspaces)) {
      return yield* cannot("it made or removed a directory; create or remove the worktree instead")
    }
    if (real.some((operation) => operation.workspace !== here)) return yield* cannot("it ran in another workspace")

    for (const saved of yield* savedDuring(view, operations, here))
      yield* refuseDirectoryClash(workspace, saved, target)

    const mergeEdits = yield* planLaterEdits(workspace, { operations, last: own[0] ?? first, target, workspace: here })

    const untracked = undo === undefined ? [] : yield* untrackedBetween(view, undo.target, target)
    yield* restoreOperation(workspace, from, { kind, target, note: JSON.stringify(from.saved) }, (writer) =>
      Effect.gen(function* () {
        if (untracked.length > 0) yield* untrack(writer.jj, untracked)
        yield* revertOperations(writer.jj, operations, here)
        yield* mergeEdits(writer)
        yield* restoreTagObjects(
          writer,
          own.map(({ transaction }) => transaction?.note ?? ""),
        )
        const saved = parseSavedPosition(undo?.note ?? first.transaction?.note ?? "")
        if (saved !== null) yield* savePosition(writer, saved)
      }),
    )
  })

/** Takes back the latest write or jj command, or with `redo` the latest undo. */
export const reverseLatest = (workspace: JjContext, verb: Verb): RepoEffect<Undone> =>
  Effect.gen(function* () {
    const from = yield* locate(workspace)
    const here = yield* workspaceName(workspace)
    const { first, seen } = yield* latestAfterRecovery(workspace, from, verb, here)
    if (first?.parents[0] === undefined || isSetUp(first)) return yield* nothingTo(verb)
    if (verb === "redo" && restoreOf(first) === undefined) return yield* nothingTo(verb)
    const operations = seen.slice(0, seen.indexOf(first) + 1)
    const name = `${verb}: ${nameOf(first).replace(/^undo: /, "")}`
    yield* namedInLog(name)(revertFrom(workspace, { from, here, first }, operations, verb))
    const redone = verb === "redo" ? (yield* latestUndoable(workspace, "undo")).first : undefined
    const about = redone
      ? { description: `undo: ${nameOf(redone)}`, undoes: redone.id }
      : { description: nameOf(first) }
    return {
      undone: { ...toEntry(first, workspace.view.root, true), ...about },
      ...toMoved(from, yield* locate(workspace)),
    }
  })

/** Takes back the operations of a transaction that came after the one with the id `start`. */
export const rollBackSince = (workspace: JjContext, start: string, transaction: string): RepoEffect<void> =>
  Effect.gen(function* () {
    const from = yield* locate(workspace)
    const since = (yield* operationsSince(workspace, start)) ?? []
    const own = since.filter((it) => !it.snapshot && it.transaction?.id === transaction)
    const [last, first] = [own[0], own.at(-1)]
    // A first step that fails rolls itself back.
    if (last === undefined || first === undefined || undoneTo(last) === first.parents[0]) return
    const here = yield* workspaceName(workspace)
    yield* revertFrom(workspace, { from, here, first }, since.slice(0, since.indexOf(first) + 1), "rollback")
  })
