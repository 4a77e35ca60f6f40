// The one way in which a write on git reaches a ref, a setting, the index or a file. Each step is checked, saved, run
// and read back. Then the whole is recorded as one entry of the journal or, if the write fails, rolled back.

import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type * as Scope from "effect/Scope"
import { BorrowedHooks } from "../../git/command.js"
import { prepareHooks } from "../../git/plumbing/hooks.js"
import * as Feedback from "../../process/Feedback.js"
import type { Checkpoints } from "../checkpoint/checkpoints.js"
import type { RepoEffect } from "../common.js"
import { type GitWriter, hasPendingIndex } from "../git/context.js"
import { isRefusal, mapGitErrors } from "../git/errors.js"
import { Grouping, type Intent, LockHeld } from "../guard.js"
import {
  type Changes,
  changesAnything,
  combine,
  type Entry,
  firstLine,
  type Head,
  type Heading,
  isChange,
  newHeading,
  noChanges,
} from "../journal/entry.js"
import { clearStored, discardPending, openPending, pendingDirectory } from "../journal/store.js"
import { type Failure, repoError } from "../RepoError.js"
import { applyPlan, type TransactionContext } from "./apply.js"
import { type CheckedStep, checkFootprint, checkPlan, type StartedStep } from "./check.js"
import { indexLock } from "./indexLock.js"
import { type Observed, observe } from "./observe.js"
import type { Footprint, Plan } from "./plan.js"
import { appliedChanges, observedChanges, savePermissions } from "./readBack.js"
import { record, recover, saveDraft } from "./record.js"
import { rollBack } from "./rollback.js"
import { openWorkingCopy, type WorkingCopy } from "./workingCopy.js"
import { inspectWorktree } from "./worktrees.js"

/** A write in progress. Its client and its plumbing only read. */
export interface Transaction extends WorkingCopy {
  /** Keeps other programs out of the index for the scope, so that a plan stays true. git's own commands fail too. */
  readonly lockIndex: Effect.Effect<void, Failure, Scope.Scope>
  readonly apply: (plan: Plan) => RepoEffect<void>
  /** Runs commands that change no more than their footprint. They also get what was there before them. */
  readonly run: <A, E>(
    footprint: Footprint,
    command: (writer: GitWriter, before: Observed) => Effect.Effect<A, E>,
  ) => Effect.Effect<A, E | Failure>
  /** Marks the point of no return, such as a push that was sent. A later failure rolls nothing back. */
  readonly keep: Effect.Effect<void>
  /** Records what other programs have changed. A step that touches files does so by itself. */
  readonly checkpoint: RepoEffect<void>
  /** Marks the write as the undo or redo of an entry, whose description it takes. A rewind names all that it takes back. */
  readonly reverses: (
    kind: "undo" | "redo",
    entry: Pick<Entry, "id" | "description">,
    rewinds?: ReadonlyArray<string>,
  ) => Effect.Effect<void>
  /** The HEAD and the uncommitted files of the linked worktree at a path, or null. */
  readonly worktreeAt: (path: string) => ReturnType<typeof inspectWorktree>
  /** Deletes every entry of the journal, and gives their number. */
  readonly clearJournal: RepoEffect<number>
}

/** Runs one write, with the intent that its guard gave. */
export type Transact = <A, E>(
  write: (transaction: Transaction) => Effect.Effect<A, E, Scope.Scope>,
) => Effect.Effect<A, E | Failure, LockHeld>

const headingOf = ({ description, remote = false, rollsBackTo }: Intent, group: Heading["group"]): Heading => ({
  ...newHeading(description),
  group: group && { ...group, description: firstLine(group.description) },
  rollsBackTo,
  remote,
})

/** A checkpoint that fails stops no write, which saves what it destroys by itself. */
export const orNoCheckpoint = (checkpoint: RepoEffect<unknown>): Effect.Effect<void> =>
  Effect.catchAll(Effect.asVoid(checkpoint), ({ message }) =>
    Feedback.notice(`No checkpoint could be taken before this write: ${message}`),
  )

const begin = (tools: TransactionContext, checkpoints: Checkpoints, first: Heading, start: Head) => {
  const { writer, workingCopy, lock } = tools
  const [into, synced] = [pendingDirectory(writer), new Set<string>()]
  let heading = first
  let [isOpen, isKept] = [false, false]
  let done: Changes | null = null
  /** Where the head was when the next step's planning began. */
  let head = start
  let hasCheckpoint = false
  /** Reads what the latest step changed. It is cleared once that has succeeded. */
  let unread: RepoEffect<Changes> | null = null

  const collectChanges = Effect.gen(function* () {
    if (unread !== null) done = combine(done, yield* unread)
    unread = null
    workingCopy.forgetFiles()
    head = yield* workingCopy.head
  }).pipe(Effect.uninterruptible)

  // After the first step it would be too late: that step's changes would count as another program's.
  const checkpoint = Effect.suspend(() => {
    if (hasCheckpoint || isOpen || writer.client.bare || hasPendingIndex(writer)) return Effect.void
    hasCheckpoint = true
    return Effect.asVoid(checkpoints.take())
  })

  const perform = <A, E>(
    check: RepoEffect<CheckedStep>,
    act: (step: StartedStep) => Effect.Effect<A, E>,
    readBack: (step: StartedStep, exit: Exit.Exit<A, E>) => RepoEffect<Changes>,
  ) =>
    Effect.gen(function* () {
      if (unread !== null) yield* collectChanges
      const checked = yield* check
      const { files, index, head: movesHead } = checked.extent
      if (movesHead || files.length + index.length > 0) yield* orNoCheckpoint(checkpoint)
      isOpen = true
      yield* Effect.uninterruptible(openPending(writer))
      const step = { ...checked, before: yield* observe(tools, checked.extent, { into }) }
      // A plan checks each ref's old value, but a command would run from wherever HEAD is now.
      if (
        step.plan === undefined &&
        step.extent.files.length > 0 &&
        isChange({ before: head, after: step.before.head })
      ) {
        return yield* repoError("Locked", "Another process moved the head meanwhile; try again.")
      }
      const restorePermissions = yield* savePermissions(tools, step)
      yield* saveDraft(writer, { heading, done, extent: step.extent, before: step.before }, synced)
      return yield* Effect.uninterruptibleMask((restore) =>
        Effect.gen(function* () {
          const exit = yield* Effect.exit(restore(act(step)))
          if (!lock.isHeld()) workingCopy.forgetIndex()
          unread = readBack(step, exit)
          yield* Exit.isSuccess(exit)
            ? Effect.zipRight(restorePermissions, collectChanges)
            : Effect.ignore(collectChanges)
          return yield* exit
        }),
      )
    })

  const afterSuccess = { into, afterStep: true }
  /** Returns the changes that could not be rolled back. */
  const rollBackUnlessKept = (changes: Changes) =>
    isKept || !changesAnything(changes)
      ? Effect.succeed(changes)
      : Effect.catchAll(rollBack(tools, changes), ({ message }) =>
          Effect.as(Feedback.notice(`It could not be taken back: ${message}`), changes),
        )
  // A failed step is rolled back at once, so that the write can go on without it. The disk may be full, so nothing is
  // copied.
  const afterFailure = (step: StartedStep) =>
    Effect.flatMap(observedChanges(tools, step, false, { into: null, afterStep: true }), rollBackUnlessKept)

  const transaction: Transaction = {
    ...workingCopy,
    lockIndex: lock.hold,
    apply: (plan) =>
      Effect.gen(function* () {
        if ((plan.files?.size ?? 0) + (plan.index?.size ?? 0) > 0) yield* lock.hold
        yield* perform(
          checkPlan(tools, plan),
          () => applyPlan(tools, plan),
          (step, exit) =>
            Exit.isSuccess(exit) ? appliedChanges(tools, step, plan, exit.value, afterSuccess) : afterFailure(step),
        )
      }).pipe(Effect.scoped),
    run: (footprint, command) =>
      perform(
        checkFootprint(tools, footprint),
        (step) => Effect.zipRight(workingCopy.store.flush, lock.around(command(writer, step.before))),
        (step, exit) => {
          if (Exit.isSuccess(exit)) return observedChanges(tools, step, true, afterSuccess)
          const isRefused = Array.from(Cause.failures(exit.cause)).some(
            (error) => isRefusal(error) || footprint.isRefusal?.(error),
          )
          return isRefused ? Effect.succeed(noChanges(step.before)) : afterFailure(step)
        },
      ),
    keep: Effect.sync(() => {
      isKept = true
    }),
    checkpoint,
    reverses: (kind, { id, description }, rewinds) =>
      Effect.sync(() => {
        heading = { ...heading, kind, reverses: id, rewinds, description, group: null }
      }),
    worktreeAt: (path) => inspectWorktree(writer, path),
    clearJournal: clearStored(writer),
  }

  /** Tells whether it added an entry. */
  const end = (succeeded: boolean) =>
    Effect.gen(function* () {
      if (!isOpen) return false
      yield* collectChanges
      const stays = succeeded || isKept
      const left = succeeded || done === null ? done : yield* rollBackUnlessKept(done)
      const remote = heading.remote && stays
      if (left === null || !(changesAnything(left) || remote || (succeeded && heading.reverses !== null))) {
        return yield* Effect.as(discardPending(writer), false)
      }
      yield* record(workingCopy, { ...heading, remote, outcome: succeeded ? "done" : "failed" }, left, synced)
      if (!stays) yield* Feedback.notice(`Some of its changes stay; undo ${heading.id} takes them back.`)
      return true
    })

  return { transaction, end }
}

/** The transactions of one worktree. A write that cannot be recorded does not start. */
export const transactions =
  (writer: GitWriter, checkpoints: Checkpoints): Transact =>
  (write) =>
    Effect.uninterruptibleMask((restore) =>
      Effect.gen(function* () {
        const tools = { writer, workingCopy: openWorkingCopy(writer), lock: indexLock(writer) }
        yield* recover(tools)
        const [intent, group] = [yield* LockHeld, yield* Grouping]
        const part = group?.entries.get(writer.client.root) ?? 0
        const start = yield* tools.workingCopy.head
        const { transaction, end } = begin(
          tools,
          checkpoints,
          headingOf(intent, group && { id: group.id, description: group.description, part }),
          start,
        )
        const { client, git, fs } = writer
        const hooks = client.gitDir === client.commonDir ? null : (yield* prepareHooks(git, fs, client)).borrowed
        const exit = yield* Effect.exit(
          restore(Effect.scoped(Effect.provideService(write(transaction), BorrowedHooks, hooks))),
        )
        yield* Effect.matchEffect(end(Exit.isSuccess(exit)), {
          onSuccess: (added) => Effect.sync(() => added && group?.entries.set(writer.client.root, part + 1)),
          onFailure: ({ message }) => Feedback.notice(`This write could not be recorded for undo: ${message}`),
        })
        return yield* exit
      }),
    ).pipe(mapGitErrors)

/** Runs under the lock, once a killed write has its entry, so that its changes are not taken for another program's. */
export type AfterRecovery = <A>(effect: RepoEffect<A>) => Effect.Effect<A, Failure, LockHeld>

export const afterRecovery =
  (writer: GitWriter): AfterRecovery =>
  (effect) =>
    Effect.suspend(() => recover({ writer, workingCopy: openWorkingCopy(writer), lock: indexLock(writer) })).pipe(
      Effect.uninterruptible,
      Effect.zipRight(effect),
      mapGitErrors,
    )
