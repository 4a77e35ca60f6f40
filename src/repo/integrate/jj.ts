import * as Effect from "effect/Effect"
import { editTree } from "../../git/treeObjects.js"
import { messageText } from "../../git/write.js"
import { commitId } from "../../jj/quote.js"
import type { Answer } from "../common.js"
import { requireUnmarked } from "../conflicts/jj/markers.js"
import { query } from "../jj/aliases.js"
import { storedByGit } from "../jj/attributes.js"
import type { Context, Writer } from "../jj/context.js"
import { expandPrevious } from "../jj/gitSpellings.js"
import { afterMerge, COMMIT_HOOKS, checkMade, holdTo, MERGE_HOOKS } from "../jj/hooks.js"
import { writePin } from "../jj/pin.js"
import { locate, moved, type Position, written } from "../jj/position.js"
import { carry, isAnchored, isBlank, leave, requireIdentity, requireUntouched, restoreFiles } from "../jj/steps.js"
import { rewrite, write } from "../jj/transaction/transaction.js"
import { readerOf } from "../jj/trees.js"
import { quoted } from "../messages.js"
import type * as Model from "../model.js"
import { repoError } from "../RepoError.js"
import { treeOf } from "../reader.js"
import { requireNoConflicts } from "../refusals.js"
import { abortRestack, proceedRestack } from "../stack/jj/stopped.js"
import type { IntegrationReads, IntegrationWrites, MergeOptions } from "./integrate.js"
import { restoreEdits } from "./jj/edits.js"
import { cherryPick, revert } from "./jj/pick.js"
import { finishRebase, rebase } from "./jj/rebase.js"
import { begin, committed, complete, fastForward, madeBy, parentChange, proceed, upToDate } from "./jj/steps.js"
import { tryMerge } from "./jj/trial.js"
import { notFastForward } from "./results.js"

/** The message that git would write. */
const mergeMessage = ({ view }: Context, { branch }: Position, source: string): Answer<string> =>
  Effect.map(view.bookmarks.list, (refs) => {
    const ref = refs.find(({ name, remote }) => source === (remote === null ? name : `${remote}/${name}`))
    const kind = ref === undefined ? "commit" : ref.remote === null ? "branch" : "remote-tracking branch"
    return `Merge ${kind} '${source}'${branch === "main" || branch === "master" ? "" : ` into ${branch ?? "HEAD"}`}`
  })

const merge = (writer: Writer, position: Position, source: string, options: MergeOptions): Answer<Model.Integration> =>
  Effect.gen(function* () {
    const { jj } = writer
    const { from, id, base } = yield* begin(writer, position, source)
    if (base === id) return upToDate(from)
    if (from.head === null || (base === from.head && options.fastForward !== "never"))
      return yield* fastForward(writer, from, id)
    if (options.fastForward === "only") return yield* notFastForward(source)
    if (base === null) return yield* repoError("Invalid", `${quoted(source)} shares no history with the head commit.`)
    yield* Effect.zipRight(requireIdentity(from), requireUntouched(writer, from, base, id))
    const parents = [from.head, id].map(commitId)
    const message = yield* options.message === undefined
      ? Effect.flatMap(expandPrevious(writer, source), (name) => mergeMessage(writer, from, name))
      : messageText(options.message)
    if (isBlank(from)) yield* Effect.zipRight(jj.new({ onto: parents, message }), jj.new())
    else yield* jj.new({ after: parents, before: "@", message, edit: false })
    yield* checkMade(writer, from, MERGE_HOOKS, "@-")
    const tip = yield* parentChange(writer)
    return yield* proceed(writer, from, { operation: "merge", tip, onto: id, copied: false, keep: [] })
  })

const continueInProgress = (writer: Writer, from: Position): Answer<Model.Integration> =>
  Effect.gen(function* () {
    if (from.operation === null) return yield* repoError("NothingInProgress", "No merge or rebase is in progress.")
    yield* requireNoConflicts(from.conflicts)
    const stack = from.pin.stopped?.stack
    if (from.pin.stopped !== undefined) {
      if (stack !== undefined) return yield* proceedRestack(writer, from, { ...from.pin.stopped, stack })
      if (from.operation === "rebase")
        return yield* finishRebase(writer, from, yield* proceed(writer, from, from.pin.stopped))
      yield* checkMade(writer, from, COMMIT_HOOKS, from.operation === "merge" ? "@-" : "@- ~ empty()")
      return yield* Effect.tap(proceed(writer, from, from.pin.stopped), committed(writer))
    }
    yield* Effect.zipRight(requireUnmarked(writer, from, from.status.resolved), requireIdentity(from))
    const { id, description, parents } = from.status.workingCopy
    const reader = yield* readerOf(writer)
    const stored = yield* storedByGit(writer, from, written(from.status.changes))
    yield* writer.jj.commit({
      message: description || (yield* mergeMessage(writer, from, parents.slice(1).join(" "))),
    })
    yield* holdTo(
      writer,
      reader,
      "@-",
      stored.size === 0 ? null : yield* editTree(reader.store, yield* treeOf(reader, id), stored),
    )
    yield* checkMade(writer, from, COMMIT_HOOKS, "@-")
    return yield* Effect.tap(complete(writer, from), committed(writer))
  })

const abortInProgress = (writer: Writer, from: Position): Answer<Model.Aborted> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    const { branch, head, stopped } = from.pin
    if (from.operation === null || head === null) return { aborted: null, ...moved(from, from) }
    if (stopped?.stack !== undefined) return yield* abortRestack(writer, from, stopped.stack)
    if (stopped === undefined) {
      if (isAnchored(from)) {
        return yield* repoError(
          "InUse",
          "This merge commit has a bookmark or children; leave it with `jj new`, or drop it with `jj abandon`.",
        )
      }
      yield* leave(writer, from, head)
      const { workingCopy, changes } = from.status
      if (changes.length === 0 && workingCopy.description !== "") yield* jj.abandon(commitId(workingCopy.id))
    } else {
      const made = yield* view.commits({ revset: madeBy(stopped) })
      yield* restoreFiles(writer, from.status.parent?.conflicts ?? [])
      yield* carry(writer, yield* locate(writer), commitId(head))
      for (const name of made.flatMap(({ bookmarks }) => bookmarks)) {
        yield* jj.bookmarks.set(name, commitId(head), { allowBackwards: true })
      }
      yield* jj.abandon(madeBy(stopped))
    }
    yield* writePin(writer, { branch, head })
    if (from.operation === "rebase") yield* restoreEdits(writer, from.pin)
    return { aborted: from.operation, ...moved(from, { branch, head }) }
  })

/** Merges, rebases and picks, on jj. */
export const jjIntegrate = (context: Context): IntegrationReads & IntegrationWrites => ({
  tryMerge: (source) => query(context)(tryMerge(context, source)),
  merge: (source, options = {}) =>
    write(context, (writer, position) =>
      Effect.tap(merge(writer, position, source, options), (result) =>
        result.outcome === "completed" ? afterMerge(writer, result) : Effect.void,
      ),
    ),
  rebase: (onto, options = {}) => rewrite(context, (writer, position) => rebase(writer, position, onto, options)),
  cherryPick: (revs) => write(context, (writer, position) => cherryPick(writer, position, revs)),
  revert: (rev, options = {}) => write(context, (writer, position) => revert(writer, position, rev, options)),
  continueInProgress: rewrite(context, (writer, position) => continueInProgress(writer, position)),
  abortInProgress: write(context, (writer, position) => abortInProgress(writer, position)),
})
