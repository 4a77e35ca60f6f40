// Merges and rebases that stop, as git's do. jj makes every commit at once, conflicts included. The working copy then
// sits on the first conflicted one, which plays the part of git's index: each resolution is squashed into it.

import * as Effect from "effect/Effect"
import { changeId, commitId, union } from "../../../jj/quote.js"
import type { Answer } from "../../common.js"
import { conflictsAt } from "../../conflicts/jj.js"
import type { Context, Writer } from "../../jj/context.js"
import { afterCommit } from "../../jj/hooks.js"
import { type Stopped, writePin } from "../../jj/pin.js"
import { locate, moved, type Position } from "../../jj/position.js"
import { mergeBase, orRoot, resolve } from "../../jj/revisions.js"
import { advance, carry, isAnchored, isBlank, requireIdle, switchTo } from "../../jj/steps.js"
import { repoError } from "../../RepoError.js"
import { requireNoConflicts } from "../../refusals.js"
import type { Integration } from "../integrate.js"
import { noticeEditsAside, noticeSkipped } from "../results.js"
import { shelterEdits } from "./autostash.js"

type Plan = Omit<Stopped, "at">

// A fetch can bring back the old version of a rebased change, but not on top of `onto`.
const tipOf = ({ tip, onto }: Plan): string => `(${changeId(tip)} & ${commitId(onto)}::)`

/** The new commits. A rebase that keeps merges can leave some of the old head's among them. */
export const madeBy = (plan: Plan, oldHead: string | null): string =>
  plan.operation === "merge" ? tipOf(plan) : `((${commitId(plan.onto)} | ${orRoot(oldHead)})..${tipOf(plan)})`

/** The move from where the operation began, however often it has stopped since. */
const since = (from: Position, to: Pick<Position, "branch" | "head">) => ({
  ...moved(from, to),
  previousHead: from.pin.head,
})

export const upToDate = (from: Position): Integration => ({
  outcome: "upToDate",
  ...moved(from, from),
  conflicts: [],
})

export const complete = (writer: Writer, from: Position): Answer<Integration> =>
  Effect.map(advance(writer, from), ({ id }) => ({
    outcome: "completed",
    ...since(from, { branch: from.branch, head: id }),
    conflicts: [],
  }))

/** Runs the `post-commit` hook if a merge or pick has made a commit. */
export const committed =
  (writer: Writer) =>
  (result: Integration): Answer<void> =>
    result.outcome === "completed" && result.head !== result.previousHead ? afterCommit(writer, result) : Effect.void

/** The originals of copied commits, unless something else still leads to them. */
export const orphans = (onto: string, head: string): string =>
  `(${commitId(onto)}..${commitId(head)}) & mutable() ~ ::${union([
    `visible_heads() ~ ${commitId(head)}`,
    "bookmarks()",
    "remote_bookmarks()",
    "working_copies()",
  ])}`

/** Stops at the next conflicted commit, or finishes. */
export const proceed = (writer: Writer, from: Position, plan: Plan): Answer<Integration> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    const [here, made] = [yield* locate(writer), madeBy(plan, from.pin.head)]
    const [next] = yield* view.commits({ revset: `roots(${made} & conflicts())` })
    if (next !== undefined) {
      const later = { from: commitId(next.id), to: tipOf(plan) }
      const isRebase = plan.operation === "rebase" && plan.pick === undefined
      const sheltered = isRebase ? yield* shelterEdits(writer, here, from.pin, later) : here
      if (sheltered !== here) yield* noticeEditsAside
      yield* carry(writer, sheltered, commitId(next.id))
      yield* writePin(writer, { branch: from.branch, head: from.pin.head, stopped: { ...plan, at: next.changeId } })
      const there = yield* locate(writer)
      return { outcome: "conflicts", ...since(from, there), conflicts: yield* conflictsAt(writer, there) }
    }
    if (here.status.parent?.changeId !== plan.tip) yield* carry(writer, here, tipOf(plan))
    if (plan.operation === "rebase") {
      for (const { name, to } of plan.followers ?? []) {
        yield* jj.bookmarks.set(name, `${changeId(to)} & ${made}`, { allowBackwards: true })
      }
      const emptied = `${made} & empty() ~ ${union(plan.keep.map(changeId))}`
      if (plan.pick !== undefined && (yield* view.count(emptied)) > 0) yield* noticeSkipped
      yield* jj.abandon(emptied, { retainBookmarks: true })
    }
    // Every commit picked onto an unborn branch became empty.
    if (from.pin.head === null && (yield* locate(writer)).head === null) {
      yield* writePin(writer, { branch: from.branch, head: null })
      return upToDate(from)
    }
    const done = yield* complete(writer, from)
    if (plan.copied && from.pin.head !== null) yield* jj.abandon(orphans(plan.onto, from.pin.head))
    return done
  })

/** Checks that an integration can start, and takes the bookmarks off a blank working copy, where jj puts new ones. */
export const beginAt = (writer: Writer, position: Position): Answer<Position> =>
  Effect.gen(function* () {
    yield* requireIdle(position)
    yield* requireNoConflicts(position.conflicts)
    const { head, status } = position
    if (!isAnchored(position)) return position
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
export const begin = (writer: Writer, position: Position, rev: string) =>
  Effect.gen(function* () {
    yield* requireIdle(position)
    const { id } = yield* resolve(writer, rev)
    const { head, status } = position
    const base = head === null ? null : yield* mergeBase(writer, head, id)
    const from = yield* beginAt(writer, position)
    return { from, id: from !== position && id === status.workingCopy.id ? (head ?? id) : id, base }
  })

export const fastForward = (writer: Writer, from: Position, id: string) =>
  Effect.zipRight(switchTo(writer, from, id), complete(writer, from))

export const parentChange = ({ view }: Context): Answer<string> =>
  Effect.flatMap(view.commits({ revset: "@-" }), ([parent]) =>
    parent === undefined ? Effect.dieMessage("The working copy has no parent.") : Effect.succeed(parent.changeId),
  )
