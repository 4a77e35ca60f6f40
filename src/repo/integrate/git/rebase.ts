// Uncommitted edits wait in the stash. git's own autostash is in no list, so gc or a refusing hook can strand it.
import * as Effect from "effect/Effect"
import { hasStaged } from "../../../git/changes.js"
import { commitsOnlyIn } from "../../../git/compare.js"
import { commitAsStopped, type Integrated, stoppedCommitText } from "../../../git/integrate.js"
import { retryLockContention } from "../../../process/retry.js"
import type { Answer, Ref } from "../../common.js"
import { type Context, currentBranch, operation, rebasedBranch } from "../../git/context.js"
import { orTakeBack, removeHalfWritten } from "../../git/edits.js"
import { explained, unknownRevision } from "../../git/errors.js"
import { resolve } from "../../git/revisions.js"
import { bringBack, putAside, stashable } from "../../stash/git.js"
import { rebaseStashMessage } from "../../stash/stash.js"
import { saveDifferences, saveRefs } from "../../undo/recording.js"
import type { Integration, RebaseOptions } from "../integrate.js"
import { notAnAncestor, noticeEditsAside, returnEdits, withRewritten } from "../results.js"
import { abort } from "./abort.js"
import { requireRoomToRebase } from "./ignored.js"
import { endsToJoin, report, reportStarted, stateFile } from "./steps.js"

/** Brings back the edits that were put aside to rebase this commit, if any were. */
const restoreEdits = (context: Context, start: string | null) =>
  Effect.gen(function* () {
    if (start === null || (yield* context.client.objectInfo("refs/stash")) === null) return []
    const message = rebaseStashMessage(yield* currentBranch(context), start)
    return yield* returnEdits(yield* context.client.stashes, message, (stash) => explained(bringBack(context, stash)))
  })

const restoreUnlessStopped = (context: Context, start: string | null) =>
  Effect.flatMap(operation(context), (kind) => (kind === "rebase" ? Effect.void : restoreEdits(context, start)))

/** The head commit from before the rebase that is in progress. */
const startOfRebase = (context: Context) =>
  Effect.flatMap(stateFile(context, "rebase-merge/orig-head"), (id) =>
    id === null ? stateFile(context, "rebase-apply/orig-head") : Effect.succeed(id),
  )

/** The other branches that the rebase in progress will move. git lists each as three lines: ref, old id and new id. */
const othersOfRebase = (context: Context): Effect.Effect<ReadonlyArray<Ref>> =>
  Effect.map(stateFile(context, "rebase-merge/update-refs"), (text) =>
    Array.from((text ?? "").matchAll(/^refs\/heads\/(.+)\n(\w+)/gm), ([, name = "", id = ""]) => ({ name, id })),
  )

/** Saves for an undo what ending the rebase in progress can change. */
const saveEnd = (context: Context, start: string | null) =>
  Effect.gen(function* () {
    if (start !== null) yield* saveDifferences(context, "HEAD", start)
    const own = yield* rebasedBranch(context)
    const others = (yield* othersOfRebase(context)).map(({ name }) => name)
    yield* saveRefs((own === null ? others : [own, ...others]).map((name) => `refs/heads/${name}`))
  })

const finish = (context: Context, result: Integration, others: ReadonlyArray<Ref>): Answer<Integration> =>
  Effect.gen(function* () {
    // A rebase that was begun with git can also stop without conflicts.
    if ((yield* operation(context)) === "rebase") return result
    const conflicts = yield* restoreEdits(context, result.previousHead)
    const now = others.length === 0 ? [] : yield* context.client.branches
    const done = yield* withRewritten(context.git, result, { before: others, now })
    return conflicts.length === 0 ? done : { ...done, outcome: "conflicts", conflicts }
  })

/** Gives up the rebase in progress. */
export const abortRebase = (context: Context): Answer<void> =>
  Effect.gen(function* () {
    const start = yield* startOfRebase(context)
    yield* saveEnd(context, start)
    yield* abort(context, "rebase")
    yield* restoreEdits(context, start)
  })

/** Runs a command that starts a rebase at `onto`, with the edits put aside. Unless it answers, it is taken back. */
export const runRebase = (
  context: Context,
  { head, onto, others }: { readonly head: string; readonly onto: string; readonly others: ReadonlyArray<Ref> },
  command: Integrated,
  onConflicts: Answer<void> = Effect.void,
): Answer<Integration> =>
  Effect.gen(function* () {
    const { client } = context
    const edits = (yield* stashable(context)).filter(({ tracked }) => tracked)
    const message = rebaseStashMessage(yield* currentBranch(context), head)

    const takeBack = Effect.gen(function* () {
      if ((yield* operation(context)) !== "rebase") return
      if ((yield* client.resolveCommit("HEAD")) === head)
        yield* removeHalfWritten(context, head, onto, Effect.succeed(onto))
      yield* abortRebase(context)
    })
    const run = Effect.gen(function* () {
      if (edits.length > 0) yield* putAside(context, head, edits, message)
      const ended = yield* orTakeBack(command, () => takeBack).pipe(retryLockContention)
      if (ended === "conflicts") yield* orTakeBack(onConflicts, () => takeBack)
      if (ended === "conflicts" && edits.length > 0) yield* noticeEditsAside
      return yield* finish(context, yield* (others.length === 0 ? reportStarted : report)(context, head, ended), others)
    })
    return yield* orTakeBack(run, () => restoreUnlessStopped(context, head))
  })

/** Replays the current branch on a revision. */
export const rebase = (context: Context, onto: string, { from }: RebaseOptions): Answer<Integration> =>
  Effect.gen(function* () {
    const { client, git } = context
    const { id, head, base } = yield* endsToJoin(context, onto)
    if (head === null) return yield* unknownRevision("HEAD")
    const after = from === undefined ? undefined : yield* resolve(client, from)
    if (from !== undefined && !(yield* client.isAncestor(from, head))) return yield* notAnAncestor(from)
    if (base === id && (after ?? id) === id && !(yield* commitsOnlyIn(git, [head], [id])).some((it) => it.isMerge)) {
      return yield* report(context, head, "upToDate")
    }
    yield* requireRoomToRebase(context, head, id)
    yield* Effect.all([saveDifferences(context, head, id), saveDifferences(context, base, head)])
    return yield* runRebase(context, { head, onto: id, others: [] }, client.rebase(id, { after }))
  })

/** git takes the lines that start with "#" out of the message of a commit that stopped on conflicts. */
const keepMessage = (context: Context) =>
  Effect.gen(function* () {
    const exists = (name: string) => Effect.map(stateFile(context, `rebase-merge/${name}`), (text) => text !== null)
    // With the second file, the rebase is to amend the head commit and not to add one.
    if (!(yield* exists("stopped-sha")) || (yield* exists("amend")) || !(yield* hasStaged(context.git))) return
    if (/^#/m.test(yield* stoppedCommitText(context.git))) yield* commitAsStopped(context.git)
  })

/** Goes on with the rebase in progress, whose conflicts are resolved. */
export const continueRebase = (context: Context): Answer<Integration> =>
  Effect.gen(function* () {
    const start = yield* startOfRebase(context)
    const others = yield* othersOfRebase(context)
    yield* saveEnd(context, start)
    // git refuses to go on beside an unstaged edit. One to a file that is staged too may be part of the resolution.
    const edits = (yield* stashable(context)).filter(({ tracked, entry }) => tracked && entry === null)
    if (start !== null && edits.length > 0) {
      const message = rebaseStashMessage(yield* currentBranch(context), start)
      yield* putAside(context, yield* resolve(context.client, "HEAD"), edits, message)
    }
    yield* keepMessage(context)
    const run = context.client.continue("rebase").pipe(
      Effect.flatMap((ended) => report(context, start, ended)),
      Effect.flatMap((result) => finish(context, result, others)),
    )
    const sayIfStopped = Effect.flatMap(operation(context), (kind) =>
      kind === "rebase" && edits.length > 0 ? noticeEditsAside : Effect.void,
    )
    return yield* Effect.ensuring(
      orTakeBack(run, () => restoreUnlessStopped(context, start)),
      Effect.ignore(sayIfStopped),
    )
  })
