// Takes back some of jj's operations for an undo or a rewind. The files on disk are put right afterwards.

import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Commit, Jj, Operation } from "../../../jj/Jj.js"
import { changeId, commitId, union } from "../../../jj/quote.js"
import { isPush, workingCopyAt } from "../../../jj/transaction.js"
import { onlyAt } from "../../checkpoint/jjReview.js"
import type { RepoEffect } from "../../common.js"
import { listed } from "../../RepoError.js"
import { undoRefused } from "../undo.js"

/** What is known about the remotes goes back only if nothing has been heard of them since. */
export const optionsFor = (operations: ReadonlyArray<Operation>) => ({
  keepRemotes: operations.some((it) => isPush(it) || /^(fetch from|import git refs)|git remote/.test(it.description)),
})

const changesOf = ({ readOnly }: Jj, ids: ReadonlyArray<string>) =>
  Effect.map(readOnly.commits({ revset: union(ids.map(commitId)) }), (all) =>
    all
      .map((it) => it.changeId)
      .sort()
      .join(),
  )

/** Gives the later version of a change what a revert has brought back in an old one, and abandons that. */
const joinVersions = (jj: Jj, old: Commit, left: Commit, wasWorkingCopy: boolean): RepoEffect<void> =>
  Effect.gen(function* () {
    const later = `(${changeId(old.changeId)} ~ ${commitId(old.id)})`
    const [now, another] = yield* jj.readOnly.commits({ revset: later })
    if (now === undefined) return
    const isReworded = old.description !== left.description
    const isEdited = !wasWorkingCopy && !isReworded && old.parents.join() === left.parents.join()
    if (another !== undefined || isEdited || (isReworded && now.description !== left.description)) {
      return yield* undoRefused(
        `the change ${old.changeId.slice(0, 12)} has been rewritten since; rewind instead`,
        "NotMerged",
      )
    }
    if ((yield* changesOf(jj, old.parents)) !== (yield* changesOf(jj, left.parents))) {
      yield* jj.rebase({ source: later, onto: old.parents.length === 0 ? "root()" : old.parents.map(commitId) })
    }
    if (isReworded) yield* jj.describe(old.description, { revision: later })
    const children = `children(${commitId(old.id)})`
    if ((yield* jj.readOnly.count(children)) > 0) yield* jj.rebase({ source: children, onto: later })
    for (const { name, remote, targets } of yield* jj.readOnly.bookmarks.list) {
      if (remote === null && targets.includes(old.id)) yield* jj.bookmarks.set(name, later, { allowBackwards: true })
    }
    yield* jj.abandon(commitId(old.id))
  })

/** Returns to the earlier working copy from one that the reverted operations began, if it has since got only edits. */
const leaveNewChange = (jj: Jj, before: string, after: string): RepoEffect<void> =>
  Effect.gen(function* () {
    const revsets = [
      workingCopyAt(before),
      `${workingCopyAt(after)} & ${onlyAt(after, before)}`,
      "@ & visible_heads() ~ bookmarks()",
    ]
    const found = yield* Effect.forEach(revsets, (revset) => jj.readOnly.commits({ revset }), { concurrency: 3 })
    const [old, made, now] = found.map(([commit]) => commit)
    if (old === undefined || made === undefined || now === undefined || old.changeId === made.changeId) return
    if (now.changeId !== made.changeId || now.description !== made.description) return
    yield* Effect.zipRight(jj.edit(changeId(old.changeId)), jj.abandon(`${commitId(now.id)} & ::visible_heads()`))
  })

/**
 * Reverts some operations, newest first, and keeps those that came later. By itself, jj would leave two versions of each
 * change that both have rewritten, as every snapshot does.
 */
export const revertKeepingLater = (
  jj: Jj,
  operations: ReadonlyArray<Operation>,
  options: ReturnType<typeof optionsFor>,
): RepoEffect<void> =>
  Effect.gen(function* () {
    const [view, after, before] = [jj.readOnly, operations[0]?.id, operations.at(-1)?.parents[0]]
    if (after === undefined || before === undefined) return
    const conflicted = Effect.map(view.bookmarks.list, (all) => all.flatMap((it) => (it.conflict ? it.name : [])))
    const known = new Set(yield* conflicted)
    for (const { id } of operations) yield* jj.operations.revert(id, options)
    const twice = yield* view.commits({ revset: `divergent() & ${onlyAt(before, after)}` })
    const left = twice.length === 0 ? [] : yield* view.commits({ revset: onlyAt(after, before) })
    const [workingCopy] = twice.length === 0 ? [] : yield* view.commits({ revset: workingCopyAt(before) })
    for (const old of twice) {
      const version = left.find((it) => it.changeId === old.changeId)
      if (version !== undefined) yield* joinVersions(jj, old, version, old.id === workingCopy?.id)
    }
    yield* leaveNewChange(jj, before, after)
    const moved = (yield* conflicted).filter((name) => !known.has(name))
    if (moved.length > 0)
      yield* undoRefused(`${listed(moved)} has changed since; undo the later operations first`, "NotMerged")
  })

/**
 * A commit's id holds its time to the second, and jj fails where it makes a commit again. So this waits if the next
 * snapshot could repeat one of this second.
 */
export const outlastSnapshots = ({ readOnly: view }: Jj): RepoEffect<void> =>
  Effect.gen(function* () {
    const second = Math.floor(Date.now() / 1000) * 1000
    const recent = yield* Stream.runCollect(
      Stream.takeWhile(view.operations.log({ limit: 20 }), ({ date }) => Date.parse(date) >= second),
    )
    const starts = [...recent].flatMap(({ snapshot, parents }) => (snapshot ? parents.map(workingCopyAt) : []))
    if (starts.length === 0 || (yield* view.count(`@ & ${union(starts)}`)) === 0) return
    yield* Effect.promise(() => new Promise((done) => setTimeout(done, Math.max(0, second + 1000 - Date.now()))))
  })
