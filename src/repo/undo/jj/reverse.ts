// Takes back checkpoints on jj. jj goes back first, with no new file tracked. Then the disk, and git where it shares the
// files, get what the checkpoints have, whatever jj has made of them.

import { randomUUID } from "node:crypto"
import { posix } from "node:path"
import * as Effect from "effect/Effect"
import { fromRaw, toRaw } from "../../../git/plumbing/rawPaths.js"
import { matchingIgnoreRules } from "../../../git/plumbing/untracked.js"
import { TracksNewFiles, TransactionMark } from "../../../jj/command.js"
import type { Jj, Operation } from "../../../jj/Jj.js"
import { SNAPSHOT_NOTE, toMark } from "../../../jj/operations.js"
import { commitId } from "../../../jj/quote.js"
import { untrack } from "../../../jj/rewrite.js"
import { BY_CHECKPOINT, isPush, restoreNote, workingCopyAt } from "../../../jj/transaction.js"
import * as Feedback from "../../../process/Feedback.js"
import { failedWith } from "../../../process/retry.js"
import type { OwnHeading } from "../../checkpoint/checkpoints.js"
import { latestOperation } from "../../checkpoint/jj.js"
import { look } from "../../checkpoint/look.js"
import type { RepoEffect } from "../../common.js"
import { tryDisk } from "../../folder.js"
import { mapGitErrors } from "../../git/errors.js"
import { mapJjErrors } from "../../jj/errors.js"
import { changesWorkspaces, commandsIn, isPassive, operationsSince, upTo, workspaceName } from "../../jj/operations.js"
import { parseSavedPosition, savePosition } from "../../jj/savedPosition.js"
import { writeDisk, writeInGit } from "../../jj/transaction/restored.js"
import { type Changes, changesAnything, combine, type Entry, isChange } from "../../journal/entry.js"
import { restorableFiles } from "../../journal/timeline.js"
import { removeStaleIndexFiles } from "../../transaction/indexLock.js"
import { openWorkingCopy } from "../../transaction/workingCopy.js"
import { planDirectories, planFiles, planIndex } from "../git/files.js"
import { planConfig, planRefs, planStash } from "../git/refs.js"
import { restoreObjects } from "../git/reverse.js"
import { noticeStaysPushed, undoRefused } from "../undo.js"
import type { JjHistory } from "./entries.js"
import { movedRefs } from "./log.js"
import { optionsFor, outlastSnapshots, revertKeepingLater } from "./revert.js"

/** A workspace with its checkpoints, and the client that can change it. */
export interface WritableHistory extends JjHistory {
  readonly jj: Jj
}

/** What to take back, just after a checkpoint. */
export interface Reversal {
  /** One entry, or several as one. */
  readonly entry: Entry
  readonly heading: OwnHeading & { readonly kind: "undo" | "redo" }
  /** Whether nothing has come after it, so that all returns to the state before it. */
  readonly isLatest: boolean
  /** Whether a checkpoint saw that state. Otherwise git's head, refs and index are left to jj. */
  readonly isSeen: boolean
  /** The directories with the copies of writes that git's backend made here. */
  readonly dirs?: ReadonlyArray<string>
}

const FRESH = { isResumed: false }

/** What has changed since the latest checkpoint. */
const unrecorded = ({ source, checkpoints }: JjHistory): RepoEffect<Changes | undefined> =>
  Effect.flatMap(tryDisk(checkpoints.state), (state) =>
    Effect.map(look(source, state, null), (found) => found?.outside.at(-1)?.changes),
  )

/** Takes back an entry's changes to git's own state, where git shares the files. */
const reverseGit = ({ source, checkpoints }: JjHistory, entry: Entry): RepoEffect<void> =>
  Effect.gen(function* () {
    if (source.colocated === null || !changesAnything({ ...entry, files: [], directories: [], jj: undefined })) return
    const writer = yield* source.colocated
    const workingCopy = openWorkingCopy(writer)
    // On jj a commit changes no file, and so is in no undo's way.
    const refs = yield* planRefs(workingCopy, { ...entry, paths: [] }, FRESH)
    yield* restoreObjects(writer, checkpoints, { entry, dirs: [], ...FRESH })
    yield* writeInGit(writer, {
      ...refs,
      ...(yield* planStash(writer, entry, FRESH)),
      ...(yield* planConfig(writer, entry, FRESH)),
      ...(yield* planIndex(workingCopy, entry)),
      reason: `vcs undo: ${entry.description}`,
      operationFiles: yield* planFiles(writer, writer.client.gitDir, entry.operationFiles, [], FRESH),
    })
  }).pipe(mapGitErrors)

/** An entry without what jj keeps in step by itself. A ref stays in it if jj has not moved it since. */
const besideJj = (entry: Entry, byJj: Changes | undefined): Entry => ({
  ...entry,
  head: { before: entry.head.after, after: entry.head.after },
  refs: entry.refs.filter(({ name }) => byJj?.refs.some((moved) => moved.name === name) !== true),
  index: [],
  hidden: [],
  operationFiles: [],
})

const marked = (note: string) => Effect.provideService(TransactionMark, toMark(randomUUID().slice(0, 8), note))

export const withoutNewFiles = <A>(commands: RepoEffect<A>): RepoEffect<A> =>
  mapJjErrors(Effect.provideService(commands, TracksNewFiles, false))

/** Has jj take in the edits and what git did, so that no later command adds an operation of its own. */
export const catchUp = ({ jj }: WritableHistory): RepoEffect<void> =>
  Effect.catchIf(
    Effect.asVoid(jj.operations.current),
    failedWith(/working copy is stale/),
    () => jj.workspaces.updateStale,
  )

/** Refuses if the files of an entry that moved the working copy would return to another line of work. */
const requireSameLine = ({ view }: JjHistory, { head, files }: Entry, start: string) =>
  Effect.gen(function* () {
    if (head.before.id === head.after.id || files.length === 0) return
    const [[old], line] = [
      yield* view.commits({ revset: workingCopyAt(start) }),
      yield* view.commits({ revset: `${commitId(head.before.id ?? "0".repeat(40))}..@ | @` }),
    ]
    if (line.some(({ changeId }) => changeId === old?.changeId)) return
    yield* undoRefused("the working copy has moved on since; undo the later operations first", "NotMerged")
  })

/** The branches that the commands among some operations have moved. */
const branchesMovedBy = (history: JjHistory, operations: ReadonlyArray<Operation>) =>
  Effect.forEach(
    operations.filter((it) => !isPassive(it) && !changesWorkspaces(it)),
    (it) => movedRefs(history, it.parents[0] ?? it.id, it.id),
  )

/** Takes back jj's part. Null if there was none, and otherwise the refs that other workspaces have moved. */
const reverseOperations = (
  history: WritableHistory,
  { entry, heading, isLatest }: Reversal,
): RepoEffect<ReadonlySet<string> | null> =>
  Effect.gen(function* () {
    const { jj } = history
    if (entry.jj === undefined) return null
    const [before, after] = [entry.jj.before.operation, entry.jj.after.operation]
    if (before === (isLatest ? yield* latestOperation(history) : after)) return null
    const since = operationsSince(history, before)
    const [known, here] = yield* Effect.all([since, workspaceName(history)], { concurrency: 2 })
    if (known === null && heading.rewinds === undefined) {
      return yield* Effect.as(Feedback.notice("jj's own log has been cleared, so its commits stay as they are."), null)
    }
    if (known === null)
      return yield* undoRefused("jj's own log has been cleared; restore files from then instead", "NotFound")
    const isOwn = (it: Operation) => (it.workspace === here || it.parents.length > 1) && !changesWorkspaces(it)
    const commands = commandsIn(upTo(known, after), here)
    if (isLatest ? !known.some(isOwn) : commands.length === 0) return null

    const idBefore = yield* latestOperation(history)
    yield* catchUp(history)
    const all = (yield* latestOperation(history)) === idBefore ? known : ((yield* since) ?? known)
    const oldest = commands.at(-1)
    const taken = isLatest || oldest === undefined ? all : all.slice(0, all.findIndex(({ id }) => id === oldest.id) + 1)
    const target = isLatest ? before : (oldest?.parents[0] ?? before)
    const hasLater =
      !isLatest && taken.some((it) => isOwn(it) && !it.snapshot && !commands.some(({ id }) => id === it.id))
    const options = optionsFor(taken)
    if (!hasLater && taken.every(isOwn)) {
      yield* marked(restoreNote({ kind: heading.kind, target, note: BY_CHECKPOINT }))(
        jj.operations.restore(target, options),
      )
    } else {
      const own = hasLater ? commands : taken.filter(isOwn)
      if (own.some(({ parents }) => parents.length > 1)) {
        return yield* undoRefused(
          "jj commands ran at the same time in several workspaces; name a later moment",
          "Unsupported",
        )
      }
      yield* marked(BY_CHECKPOINT)(revertKeepingLater(jj, own, options))
      if (hasLater) yield* requireSameLine(history, entry, target)
      if (taken.some(changesWorkspaces)) yield* Feedback.notice("No other workspace was made or removed.")
    }
    if ((isLatest ? taken : commands).some(isPush)) yield* noticeStaysPushed
    const others = isLatest && history.layout.colocated ? taken.filter((it) => !isOwn(it)) : []
    return new Set((yield* branchesMovedBy(history, others)).flat().map(({ name }) => name))
  }).pipe(withoutNewFiles)

/** Untracks the files that jj took in while an ignore rule was gone, now that it is back. */
const untrackIgnored = ({ jj, view, source }: WritableHistory, { files, jj: operations }: Entry): RepoEffect<void> =>
  Effect.gen(function* () {
    if (operations === undefined || !files.some(({ name }) => posix.basename(name) === ".gitignore")) return
    const addedSince = (from: string) =>
      Effect.map(view.files.changes({ from, to: "@" }), (all) =>
        all.flatMap((it) => (it.kind === "added" ? it.path : [])),
      )
    const uncommitted = new Set(yield* addedSince("first_parent(@)"))
    const added = (yield* addedSince(workingCopyAt(operations.before.operation))).filter((path) =>
      uncommitted.has(path),
    )
    const ignored = added.length === 0 ? [] : yield* matchingIgnoreRules(yield* source.workTree, added.map(toRaw))
    const paths = Array.from(ignored, fromRaw)
    if (paths.length > 0) yield* mapJjErrors(marked(SNAPSHOT_NOTE)(untrack(jj, paths)))
  }).pipe(
    Effect.catchAll(({ message }) =>
      Feedback.notice(`Check the status for ignored files that jj still tracks: ${message}`),
    ),
  )

/** Returns to the latest checkpoint, after a reversal has failed. */
const rollBack = (history: WritableHistory, entry: Entry): RepoEffect<void> =>
  Effect.gen(function* () {
    const target = (yield* tryDisk(history.checkpoints.state))?.metadata.jj?.operation
    const [since, here] = [
      target === undefined ? null : yield* operationsSince(history, target),
      yield* workspaceName(history),
    ]
    const own = since?.filter(({ transaction }) => transaction !== null) ?? []
    const start = own.at(-1)?.parents[0]
    if (start !== undefined && since?.every(({ workspace }) => workspace === here)) {
      const restore = history.jj.operations.restore(start, optionsFor(since))
      yield* withoutNewFiles(
        Effect.zipRight(catchUp(history), marked(restoreNote({ kind: "rollback", target: start, note: "" }))(restore)),
      )
    }
    const changes = yield* unrecorded(history)
    if (changes === undefined) return
    yield* writeDisk(history.source, { files: new Map(), directories: new Map() }, changes)
    if (start !== undefined) yield* reverseGit(history, { ...entry, ...changes })
  })

/** Takes back an entry, and records that. If it fails, nothing has changed. */
export const applyReversal = (history: WritableHistory, reversal: Reversal): RepoEffect<void> =>
  Effect.gen(function* () {
    const { source, checkpoints } = history
    const { heading, isLatest, isSeen, dirs = [] } = reversal
    const entry = { ...reversal.entry, files: yield* restorableFiles(source, reversal.entry) }
    const objects = yield* source.objects
    if (source.colocated !== null) yield* removeStaleIndexFiles(objects)
    const files = yield* planFiles(objects, source.root, entry.files, dirs, FRESH)
    const directories = yield* planDirectories(objects, source.root, entry, files)

    const apply = Effect.gen(function* () {
      const others = yield* reverseOperations(history, reversal)
      const hasJjRun = others !== null
      const byJj = hasJjRun ? yield* unrecorded(history) : undefined
      const both = byJj === undefined ? entry : combine(entry, byJj)
      const exact = { ...entry, ...both, refs: both.refs.filter(({ name }) => !others?.has(name)) }
      yield* reverseGit(history, !hasJjRun && isSeen ? entry : isLatest && isSeen ? exact : besideJj(entry, byJj))
      yield* writeDisk(source, { files, directories }, byJj)
      if (!isLatest) yield* untrackIgnored(history, entry)
      const position = entry.jj && { before: entry.jj.before.position, after: entry.jj.after.position }
      if (position !== undefined && isChange(position) && (isSeen || position.before !== null)) {
        yield* savePosition(history, parseSavedPosition(position.before ?? ""))
      }
      return hasJjRun
    })
    const hasJjRun = yield* Effect.tapErrorCause(apply, () =>
      Effect.catchAll(
        Effect.zipRight(
          rollBack(history, entry),
          checkpoints.takeOwn({ kind: "write", description: heading.description, unlisted: true }),
        ),
        ({ message }) => Feedback.notice(`It could not be taken back: ${message}`),
      ),
    )
    yield* checkpoints.takeOwn(heading)
    if (hasJjRun) yield* Effect.ignore(outlastSnapshots(history.jj))
  }).pipe(Effect.uninterruptible)
