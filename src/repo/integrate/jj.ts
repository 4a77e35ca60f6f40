import * as Effect from "effect/Effect"
import { editTree } from "../../git/plumbing/treeObjects.js"
import { commitId } from "../../jj/quote.js"
import type { RepoEffect } from "../common.js"
import { requireUnmarked } from "../conflicts/jj/markers.js"
import { storedByGit } from "../jj/attributes.js"
import type { JjContext, JjWriter } from "../jj/context.js"
import { COMMIT_HOOKS, runHooksOnCommits, setCommitTree } from "../jj/hooks.js"
import { locate, type Position, toMoved, writtenPaths } from "../jj/position.js"
import { query } from "../jj/preconditions.js"
import { orRoot } from "../jj/revisions.js"
import { savePosition } from "../jj/savedPosition.js"
import { isEditingHistory, newWorkingCopy, rebaseWorkingCopy, requireIdentity, restoreFiles } from "../jj/steps.js"
import { rewrite, write } from "../jj/transaction/transaction.js"
import { readerOf } from "../jj/trees.js"
import { repoError } from "../RepoError.js"
import { treeOf } from "../reader.js"
import { requireNoConflicts } from "../refusals.js"
import type { Aborted, Integration, IntegrationReads, IntegrationWrites } from "./integrate.js"
import { popEdits } from "./jj/autostash.js"
import { finishMerge, merge, mergeMessage, tryMerge } from "./jj/merge.js"
import { cherryPick, revert } from "./jj/pick.js"
import { finishRebase, rebase } from "./jj/rebase.js"
import { abortRestack, complete, madeBy, runPostCommit, stopOrFinish, stopOrFinishRestack } from "./jj/steps.js"

const continueInProgress = (writer: JjWriter, from: Position): RepoEffect<Integration> =>
  Effect.gen(function* () {
    if (from.operation === null) return yield* repoError("NothingInProgress", "No merge or rebase is in progress.")
    yield* requireNoConflicts(from.conflicts)
    const stack = from.saved.stopped?.stack
    if (from.saved.stopped !== undefined) {
      if (stack !== undefined) return yield* stopOrFinishRestack(writer, from, { ...from.saved.stopped, stack })
      const { stopped } = from.saved
      if (from.operation === "rebase") {
        return yield* finishRebase(writer, from, yield* stopOrFinish(writer, from, stopped), stopped.followers)
      }
      yield* runHooksOnCommits(writer, from, COMMIT_HOOKS, from.operation === "merge" ? "@-" : "@- ~ empty()")
      const result = yield* Effect.tap(stopOrFinish(writer, from, stopped), runPostCommit(writer))
      return from.operation === "merge" ? yield* finishMerge(writer, from, result) : result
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
