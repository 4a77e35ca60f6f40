// `git commit --only` needs new files staged first, takes quadratic time, and fails on a file that became a directory.
// So the commit is made from a scratch index, and the real one learns of it only once it exists.
import * as Effect from "effect/Effect"
import { cleanupFlags, commitFlags, committerVariables, commitWithMessage } from "../../git/client/commit.js"
import { flag } from "../../git/command.js"
import { readCommit } from "../../git/plumbing/commitObjects.js"
import { indexMatchesHead } from "../../git/plumbing/indexFile.js"
import { stagesOf } from "../../git/plumbing/indexState.js"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import { shortName, swapRefs } from "../../git/plumbing/refs.js"
import type { Edits } from "../../git/plumbing/treeObjects.js"
import { literals, messageText } from "../../git/write.js"
import { isNothingToCommit, type ProcessError } from "../../process/ProcessError.js"
import { restage } from "../git/carry.js"
import { type GitWriter, requireWorkingTree } from "../git/context.js"
import type { Unlocked } from "../guard.js"
import { selectsNothing } from "../hunks/hunks.js"
import { repoError } from "../RepoError.js"
import { changedBetween, treeOf } from "../reader.js"
import { hookRefusal } from "../refusals.js"
import type { OwnHead } from "../transaction/plan.js"
import type { Transact, Transaction } from "../transaction/transaction.js"
import type { CommitOptions, CommitWrites } from "./commit.js"
import { nothingIn, stageSelection } from "./git/select.js"

/**
 * Another git command can move HEAD without the index lock, just before ours reads it. Our commit then reverts that
 * one's changes, so it is rolled back. Commits that a hook added on top lose nothing.
 */
const requireNothingLost = (tx: Transaction, { git }: GitWriter, head: string | null) =>
  Effect.gen(function* () {
    const { id } = yield* tx.head
    const [parent] = id === null || id === head ? [] : (yield* readCommit(tx.store, id)).parents
    if (parent === undefined || parent === head) return
    const committed = new Set((yield* changedBetween(tx, head, id)).map(({ path }) => path))
    if ((yield* changedBetween(tx, head, parent)).every(({ path }) => committed.has(path))) return
    yield* swapRefs(git, [{ name: "HEAD", from: id, to: parent }], "vcs undo: a commit that failed")
    return yield* repoError("Locked", "Another process moved the head during the commit; try again.")
  })

/** Brings the real index up to date with the new head. A partly committed file keeps its other staged hunks. */
const updateIndex = (tx: Transaction, head: string | null, inPart: Edits) =>
  Effect.gen(function* () {
    const { id } = yield* tx.head
    if (id === null || id === head) return null
    const changed = yield* changedBetween(tx, head, id)
    const parts = changed.filter(({ path }) => inPart.has(path))
    const whole = changed.map(({ path, after }) => [path, stagesOf(after)] as const)
    yield* tx.apply({ index: new Map([...whole, ...(yield* restage(tx, yield* treeOf(tx, head), parts, inPart))]) })
    return { id, paths: changed.map(({ path }) => fromRaw(path)) }
  })

const commit = (tx: Transaction, options: CommitOptions) =>
  Effect.gen(function* () {
    const { paths = [], message, allowEmpty } = options
    yield* Effect.all([
      requireWorkingTree(tx),
      selectsNothing(options) && !allowEmpty ? literals(paths) : Effect.void,
      messageText(message),
    ])
    yield* tx.lockIndex
    const { ref, id: head } = yield* tx.head
    const { scratch, taken, onDisk } = yield* stageSelection(tx, head, options)
    const explain = (error: ProcessError) =>
      isNothingToCommit(error) ? nothingIn(paths) : hookRefusal("commit")(error)
    // A commit that is interrupted in its post-commit hook still exists. After a refusal, a new head is someone else's.
    let exists = false
    const ownHead: OwnHead = ({ now }, succeeded) =>
      Effect.gen(function* () {
        if (succeeded) return now
        exists = yield* indexMatchesHead(scratch)
        return exists ? yield* Effect.as(tx.keep, now) : null
      })
    const flags = [
      ...(yield* cleanupFlags(tx.git, message)),
      ...commitFlags(options),
      ...flag("--allow-empty", allowEmpty),
    ]
    const record = tx.run({ index: taken, head: ownHead }, (writer) =>
      commitWithMessage(writer.git, message, flags, {
        ...committerVariables(options),
        GIT_INDEX_FILE: scratch.file,
      }).pipe(Effect.catchAll(explain), Effect.zipRight(Effect.uninterruptible(requireNothingLost(tx, writer, head)))),
    )
    const made = yield* Effect.uninterruptibleMask((restore) =>
      restore(record).pipe(
        Effect.onError(() => (exists ? Effect.ignore(updateIndex(tx, head, onDisk)) : Effect.void)),
        Effect.zipRight(updateIndex(tx, head, onDisk)),
      ),
    )
    if (made === null) return yield* repoError("Rejected", "A hook took the commit back; check the repository's hooks.")
    return { ...made, changeId: null, branch: ref === null ? null : shortName(ref) }
  })

/** Commits, on git. */
export const gitCommit = (transact: Transact): Unlocked<CommitWrites> => ({
  commit: (options) => transact((tx) => commit(tx, options)),
})
