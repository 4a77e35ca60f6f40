// Merges and rebases that stop, as git's do. jj makes every commit at once, conflicts included. The working copy then
// sits on the first conflicted one, which plays the part of git's index: each resolution is squashed into it.

import * as Effect from "effect/Effect"
import { changeId, commitId, union } from "../../../jj/quote.js"
import { localTips } from "../../branches/jj/list.js"
import type { RepoEffect } from "../../common.js"
import { conflictsAt } from "../../conflicts/jj.js"
import type { JjContext, JjWriter } from "../../jj/context.js"
import { afterCommit, afterRewrite } from "../../jj/hooks.js"
import { locate, type Position, toMoved } from "../../jj/position.js"
import { localSide, mergeBase, resolve } from "../../jj/revisions.js"
import { type Stopped, type StoppedStack, savePosition } from "../../jj/savedPosition.js"
import {
  advanceBranch,
  isBlank,
  isEditingHistory,
  rebaseWorkingCopy,
  requireIdle,
  restoreFiles,
  switchTo,
} from "../../jj/steps.js"
import { bases, madeBy, type Pending, restacked, tipOf } from "../../jj/stopped.js"
import { repoError } from "../../RepoError.js"
import { requireNoConflicts } from "../../refusals.js"
import type { Aborted, Integration } from "../integrate.js"
import { noticeEditsStashed, noticeSkipped, OF_RESTACK, withRewritten } from "../results.js"
import { popEdits, stashEdits } from "./autostash.js"

export const upToDate = (from: Position): Integration => ({
  outcome: "upToDate",
  ...toMoved(from, from),
  conflicts: [],
})

export const complete = (writer: JjWriter, from: Position): RepoEffect<Integration> =>
  Effect.map(advanceBranch(writer, from), ({ id }) => ({
    outcome: "completed",
    ...toMoved(from, { branch: from.branch, head: id }),
    // From where the operation began, however often it has stopped since.
    previousHead: from.saved.head,
    conflicts: [],
  }))

/** Runs the `post-commit` hook if a merge or pick has made a commit. */
export const runPostCommit = (writer: JjWriter) => (result: Integration) =>
  result.outcome === "completed" && result.head !== result.previousHead ? afterCommit(writer, result) : Effect.void

/** The originals of copied commits, unless something else still leads to them. */
export const orphans = (onto: string, head: string): string =>
  `(${commitId(onto)}..${commitId(head)}) & mutable() ~ ::${union([
    `visible_heads() ~ ${commitId(head)}`,
    "bookmarks()",
    "remote_bookmarks()",
    "working_copies()",
  ])}`

/** Saves where an operation has stopped, and gives its conflicts. */
const recordStop = (writer: JjWriter, from: Position, stopped: Stopped): RepoEffect<Integration> =>
  Effect.gen(function* () {
    yield* savePosition(writer, { branch: from.branch, head: from.saved.head, stopped })
    const there = yield* locate(writer)
    return { outcome: "conflicts", ...toMoved(from, there), conflicts: yield* conflictsAt(writer, there) }
  })

/** Stops at the next conflicted commit, or finishes. */
export const stopOrFinish = (writer: JjWriter, from: Position, plan: Pending): RepoEffect<Integration> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    const [here, made] = [yield* locate(writer), madeBy(plan, from.saved.head)]
    const [next] = yield* view.commits({ revset: `roots(${made} & conflicts())` })
    if (next !== undefined) {
      const later = { from: commitId(next.id), to: tipOf(plan) }
      const isRebase = plan.operation === "rebase" && plan.pick === undefined
      const afterStash = isRebase ? yield* stashEdits(writer, here, from.saved, later) : here
      if (afterStash !== here) yield* noticeEditsStashed
      yield* rebaseWorkingCopy(writer, afterStash, commitId(next.id))
      return {
        ...(yield* recordStop(writer, from, { ...plan, at: next.changeId, conflicted: next.id })),
        previousHead: from.saved.head,
      }
    }
    if (here.status.parent?.changeId !== plan.tip) yield* rebaseWorkingCopy(writer, here, tipOf(plan))
    if (plan.operation === "rebase") {
      for (const { name, to } of plan.followers ?? []) {
        yield* jj.bookmarks.set(name, `${changeId(to)} & ${made}`, { allowBackwards: true })
      }
      const emptied = `${made} & empty() ~ ${union(plan.keep.map(changeId))}`
      if (plan.pick !== undefined && (yield* view.count(emptied)) > 0) yield* noticeSkipped
      yield* jj.abandon(emptied, { retainBookmarks: true })
    }
    // Every commit picked onto an unborn branch became empty.
    if (from.saved.head === null && (yield* locate(writer)).head === null) {
      yield* savePosition(writer, { branch: from.branch, head: null })
      return upToDate(from)
    }
    const done = yield* complete(writer, from)
    if (plan.copied && from.saved.head !== null) yield* jj.abandon(orphans(plan.onto, from.saved.head))
    return done
  })

/** Checks that an integration can start, and takes the bookmarks off a blank working copy, where jj puts new ones. */
export const prepareToStart = (writer: JjWriter, position: Position): RepoEffect<Position> =>
  Effect.gen(function* () {
    yield* requireIdle(position)
    yield* requireNoConflicts(position.conflicts)
    const { head, status } = position
    if (!isEditingHistory(position)) return position
    if (status.builtOn || !isBlank(position) || head === null) {
      return yield* repoError(
        "Dirty",
        "The working-copy commit has a bookmark or children; commit it or run `jj new` first.",
      )
    }
    for (const name of status.workingCopy.bookmarks)
      yield* writer.jj.bookmarks.set(name, "@-", { allowBackwards: true })
    return { ...position, status: { ...status, bookmarked: false } }
  })

/** The same for a merge or a rebase, with the revision's commit and the merge base. */
export const begin = (writer: JjWriter, position: Position, rev: string) =>
  Effect.gen(function* () {
    yield* requireIdle(position)
    const { id } = yield* resolve(writer, rev)
    const { head, status } = position
    const base = head === null ? null : yield* mergeBase(writer, head, id)
    const from = yield* prepareToStart(writer, position)
    return { from, id: from !== position && id === status.workingCopy.id ? (head ?? id) : id, base }
  })

export const fastForward = (writer: JjWriter, from: Position, id: string) =>
  Effect.zipRight(switchTo(writer, from, id), complete(writer, from))

export const parentChange = ({ view }: JjContext): RepoEffect<string> =>
  Effect.flatMap(view.commits({ revset: "@-" }), ([parent]) =>
    parent === undefined ? Effect.dieMessage("The working copy has no parent.") : Effect.succeed(parent.changeId),
  )

/** A restack under way. `tip` is the head's change. */
type RestackInProgress = Pending & { readonly stack: StoppedStack }

/** Where the head has gone: with its branch, else with its change, unless it was not in the stack. */
const newHead = ({ branch, saved: { head } }: Position, { stack, tip }: RestackInProgress): string =>
  stack.branches.some(({ name, id }) => name === branch && id === head)
    ? localSide(branch ?? "")
    : `coalesce(${changeId(tip)} & ${restacked(stack)}::, ${commitId(head ?? "")})`

/** The same for a restack, whose commits span several branches. */
export const stopOrFinishRestack = (
  writer: JjWriter,
  from: Position,
  plan: RestackInProgress,
): RepoEffect<Integration> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    const made = restacked(plan.stack)
    const here = yield* locate(writer)
    const [next] = yield* view.commits({ revset: `roots(${made} & conflicts())`, reversed: true })
    if (next !== undefined) {
      yield* isEditingHistory(here)
        ? jj.new({ onto: commitId(next.id) })
        : rebaseWorkingCopy(writer, here, commitId(next.id))
      return yield* recordStop(writer, from, { ...plan, at: next.changeId, conflicted: next.id })
    }
    const [home] = isEditingHistory(here) ? [] : yield* view.commits({ revset: newHead(from, plan) })
    if (home !== undefined && home.id !== here.status.parent?.id)
      yield* rebaseWorkingCopy(writer, here, commitId(home.id))
    yield* jj.abandon(`${made} & empty() ~ @ ~ ${union(plan.keep.map(changeId))}`, { retainBookmarks: true })
    const [head] = yield* view.commits({ revset: "first_parent(@)" })
    const now = { branch: from.branch, head: head?.id ?? null }
    yield* savePosition(writer, now)
    const popped = yield* popEdits(writer, from.saved)
    const outcome = popped.conflicts.length === 0 ? "completed" : "conflicts"
    const before = plan.stack.branches.filter(({ name, id }) => name !== from.branch || id !== from.saved.head)
    const others = { before, now: localTips(yield* view.bookmarks.list) }
    const result = { outcome, ...now, previousHead: from.saved.head, ...popped } as const
    const done = yield* withRewritten((yield* writer.store).git, result, others, OF_RESTACK)
    return yield* Effect.as(afterRewrite(writer, "rebase", done), done)
  })

/** Restores every branch, with whatever else was built on its commits. */
export const abortRestack = (writer: JjWriter, from: Position, stack: StoppedStack): RepoEffect<Aborted> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    const { branch, head } = from.saved
    yield* restoreFiles(writer, from.status.parent?.conflicts ?? [])
    const old = `(${bases(stack)}..${union(stack.branches.map(({ id }) => commitId(id)))})`
    const [made, originals] = yield* Effect.all([
      view.commits({ revset: `${restacked(stack)} ~ ${old}` }),
      view.commits({ revset: old }),
    ])
    const dropped = union(made.map(({ id }) => commitId(id)))
    for (const { name, id } of stack.branches) yield* jj.bookmarks.set(name, commitId(id), { allowBackwards: true })
    const originalOf = (id: string) =>
      originals.find(({ changeId }) => changeId === made.find((commit) => commit.id === id)?.changeId)?.id ?? id
    for (const { id, bookmarks } of made.filter(({ id }) => originalOf(id) !== id)) {
      for (const name of bookmarks.filter((name) => !stack.branches.some((it) => it.name === name))) {
        yield* jj.bookmarks.set(name, commitId(originalOf(id)), { allowBackwards: true })
      }
    }
    yield* rebaseWorkingCopy(writer, yield* locate(writer), commitId(head ?? ""))
    for (const { changeId: change, parents } of yield* view.commits({ revset: `${dropped}+ ~ ${dropped}` })) {
      const source = `${changeId(change)} & ${dropped}+`
      yield* jj.rebase({ source, onto: parents.map((id) => commitId(originalOf(id))) })
    }
    yield* jj.abandon(dropped, { retainBookmarks: true })
    const [back] = yield* view.commits({ revset: "first_parent(@)" })
    const now = { branch, head: back?.id ?? head }
    yield* savePosition(writer, now)
    yield* popEdits(writer, from.saved)
    return { aborted: "rebase", ...toMoved(from, now) }
  })
