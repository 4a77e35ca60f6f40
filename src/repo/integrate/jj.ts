import * as Effect from "effect/Effect"
import { splitMessage } from "../../diff/text.js"
import { editTree } from "../../git/plumbing/treeObjects.js"
import { commitId } from "../../jj/quote.js"
import type { RepoEffect } from "../common.js"
import { acceptEdited, memoryAfter, resolveAsBefore } from "../conflicts/jj/continue.js"
import { requireUnmarked } from "../conflicts/jj/markers.js"
import { conflictsAt } from "../conflicts/jj.js"
import { noticeRecalled } from "../conflicts/memory.js"
import { storedByGit } from "../jj/attributes.js"
import type { JjContext, JjWriter } from "../jj/context.js"
import { COMMIT_HOOKS, runHooksOnCommits, setCommitTree } from "../jj/hooks.js"
import { locate, type Position, toMoved, writtenPaths } from "../jj/position.js"
import { query } from "../jj/preconditions.js"
import { orRoot } from "../jj/revisions.js"
import { type Stopped, savePosition } from "../jj/savedPosition.js"
import { stashes } from "../jj/stashes.js"
import { isEditingHistory, newWorkingCopy, rebaseWorkingCopy, requireIdentity, restoreFiles } from "../jj/steps.js"
import { madeBy } from "../jj/stopped.js"
import { rewrite, write } from "../jj/transaction/transaction.js"
import { readerOf } from "../jj/trees.js"
import { repoError } from "../RepoError.js"
import { treeOf } from "../reader.js"
import type { Aborted, Integration, IntegrationReads, IntegrationWrites } from "./integrate.js"
import { popEdits } from "./jj/autostash.js"
import { finishMerge, merge, mergeMessage, tryMerge } from "./jj/merge.js"
import { cherryPick, revert } from "./jj/pick.js"
import { finishRebase, rebase } from "./jj/rebase.js"
import { abortRestack, complete, runPostCommit, stopOrFinish, stopOrFinishRestack } from "./jj/steps.js"
import { noticingEditsBack } from "./results.js"

/** Goes on with a rebase or a restack, past each stop whose conflicts it has seen resolved. */
const continueRebase = (writer: JjWriter, from: Position, stopped: Stopped): RepoEffect<Integration> =>
  Effect.gen(function* () {
    const { stack, followers } = stopped
    const result =
      stack === undefined
        ? yield* finishRebase(writer, from, yield* stopOrFinish(writer, from, stopped), followers)
        : yield* stopOrFinishRestack(writer, from, { ...stopped, stack })
    if (result.outcome !== "conflicts") return result
    const there = yield* locate(writer)
    if (there.saved.stopped === undefined) return result
    const memory = yield* memoryAfter(writer, from)
    const next = { ...there.saved.stopped, memory }
    yield* savePosition(writer, { ...there.saved, stopped: next })
    const paths = yield* resolveAsBefore(writer, there, memory)
    if (paths.length === 0) return result
    yield* noticeRecalled(paths, splitMessage(there.status.parent?.description ?? "").subject)
    const now = yield* locate(writer)
    return now.conflicts.length === 0
      ? yield* continueRebase(writer, now, next)
      : { ...result, conflicts: yield* conflictsAt(writer, now) }
  })

const continueInProgress = (writer: JjWriter, position: Position): RepoEffect<Integration> =>
  Effect.gen(function* () {
    if (position.operation === null) return yield* repoError("NothingInProgress", "No merge or rebase is in progress.")
    const from = yield* acceptEdited(writer, position)
    if (from.saved.stopped !== undefined) {
      const { stopped } = from.saved
      const sayingSo = (continuing: RepoEffect<Integration>) =>
        noticingEditsBack(stashes(writer), from.status.changes.length > 0 && from.operation === "rebase", continuing)
      if (from.operation === "rebase") return yield* sayingSo(continueRebase(writer, from, stopped))
      yield* runHooksOnCommits(writer, from, COMMIT_HOOKS, from.operation === "merge" ? "@-" : "@- ~ empty()")
      const result = yield* Effect.tap(stopOrFinish(writer, from, stopped), runPostCommit(writer))
      return from.operation === "merge" ? yield* sayingSo(finishMerge(writer, from, result)) : result
    }
    yield* Effect.zipRight(requireUnmarked(writer, from, from.status.resolved), requireIdentity(from))
    const { id, description, parents } = from.status.workingCopy
    const reader = yield* readerOf(writer)
    const stored = yield* storedByGit(writer, from, writtenPaths(from.status.changes))
    yield* writer.jj.commit({
      message: description || (yield* mergeMessage(writer, from, parents.slice(1).join(" "))),
    })
    yield* setCommitTree(
      writer,
      reader,
      "@-",
      stored.size === 0 ? null : yield* editTree(reader.store, yield* treeOf(reader, id), stored),
    )
    yield* runHooksOnCommits(writer, from, COMMIT_HOOKS, "@-")
    return yield* Effect.tap(complete(writer, from), runPostCommit(writer))
  })

const abortInProgress = (writer: JjWriter, from: Position): RepoEffect<Aborted> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    const { branch, head, stopped } = from.saved
    if (from.operation === null) return { aborted: null, ...toMoved(from, from) }
    if (stopped?.stack !== undefined) return yield* abortRestack(writer, from, stopped.stack)
    if (stopped === undefined) {
      if (isEditingHistory(from)) {
        return yield* repoError(
          "InUse",
          "This merge commit has a bookmark or children; leave it with `jj new`, or drop it with `jj abandon`.",
        )
      }
      if (head === null) return { aborted: null, ...toMoved(from, from) }
      yield* newWorkingCopy(writer, from, head)
      const { workingCopy, changes } = from.status
      if (changes.length === 0 && workingCopy.description !== "") yield* jj.abandon(commitId(workingCopy.id))
    } else {
      const made = yield* view.commits({ revset: madeBy(stopped, head) })
      yield* restoreFiles(writer, from.status.parent?.conflicts ?? [])
      yield* rebaseWorkingCopy(writer, yield* locate(writer), orRoot(head))
      for (const name of made.flatMap(({ bookmarks }) => bookmarks)) {
        yield* jj.bookmarks.set(name, orRoot(head), { allowBackwards: true })
      }
      yield* jj.abandon(madeBy(stopped, head))
    }
    yield* savePosition(writer, { branch, head })
    if (from.operation === "rebase" || from.operation === "merge") {
      yield* popEdits(writer, from.saved, from.operation)
    }
    return { aborted: from.operation, ...toMoved(from, { branch, head }) }
  })

/** Merges, rebases and picks, on jj. */
export const jjIntegrate = (context: JjContext): IntegrationReads & IntegrationWrites => ({
  tryMerge: (source) => query(context)(tryMerge(context, source)),
  merge: (source, options = {}) => write(context, (writer, position) => merge(writer, position, source, options)),
  rebase: (onto, options = {}) => rewrite(context, (writer, position) => rebase(writer, position, onto, options)),
  cherryPick: (revs, options = {}) => write(context, (writer, position) => cherryPick(writer, position, revs, options)),
  revert: (rev, options = {}) => write(context, (writer, position) => revert(writer, position, rev, options)),
  continueInProgress: rewrite(context, (writer, position) => continueInProgress(writer, position)),
  abortInProgress: write(context, (writer, position) => abortInProgress(writer, position)),
})
