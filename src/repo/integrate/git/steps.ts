// What merges, rebases and picks share, on git.

import * as Effect from "effect/Effect"
import { revision } from "../../../git/arguments.js"
import { abortFirstPick } from "../../../git/client/integrate.js"
import { onIndex } from "../../../git/command.js"
import { uncommittedChanges } from "../../../git/plumbing/changes.js"
import { changedEntries } from "../../../git/plumbing/diffTree.js"
import { conflictEntries, refreshIndex, writeTree } from "../../../git/plumbing/indexFile.js"
import { stagedAgainst } from "../../../git/plumbing/indexState.js"
import { fromRaw, toRaw } from "../../../git/plumbing/rawPaths.js"
import { readHead, readRef } from "../../../git/plumbing/refs.js"
import { differences, filesAt } from "../../../git/plumbing/treeObjects.js"
import { PRIVATE_INDEX } from "../../../git/plumbing/untracked.js"
import * as Feedback from "../../../process/Feedback.js"
import { branchId } from "../../branches/git.js"
import type { InProgress, RepoEffect } from "../../common.js"
import { currentPosition, type GitContext, requireReady, stateFile } from "../../git/context.js"
import { checkoutFootprint } from "../../git/footprints.js"
import { commonAncestor, resolveQuickly } from "../../git/revisions.js"
import { copyOfIndex } from "../../git/scratchIndex.js"
import { gitAutostash, startOfRebase } from "../../git/stopped.js"
import { listed, quoted, type RepoError, repoError } from "../../RepoError.js"
import { treeOf } from "../../reader.js"
import type { Footprint, OwnHead } from "../../transaction/plan.js"
import type { Transaction } from "../../transaction/transaction.js"
import type { Integration } from "../integrate.js"

/** Checks that a merge or rebase can start, and gives the revision's commit, the head and their merge base. */
export const beginIntegration = (context: GitContext, rev: string) =>
  Effect.gen(function* () {
    yield* Effect.zipRight(revision(rev), requireReady(context))
    const [id, head] = [yield* resolveQuickly(context, rev), (yield* readHead(context)).id]
    const branch = yield* Effect.orElseSucceed(branchId(context, rev), () => null)
    if (branch !== null && branch !== id) {
      yield* Feedback.notice(`${quoted(rev)} was read as the tag; write heads/${rev} for the branch.`)
    }
    return { id, head, base: head === null ? null : yield* commonAncestor(context, "HEAD", rev) }
  })

/** The result of an operation that has ended or stopped. */
export const report = (
  context: GitContext,
  previousHead: string | null,
  outcome: Integration["outcome"],
): RepoEffect<Integration> =>
  Effect.gen(function* () {
    const now = yield* currentPosition(context)
    const conflicts = outcome === "conflicts" ? yield* context.client.unmerged : []
    if (outcome === "conflicts" && conflicts.length === 0) {
      yield* Feedback.notice(
        "git resolved the conflicts as they were resolved before; look at the changes, and continue.",
      )
    }
    return { outcome, ...now, previousHead, conflicts }
  })

/** The same for one that began in this call, and so may have had nothing to do. */
export const reportStarted = (context: GitContext, previousHead: string | null, outcome: Integration["outcome"]) =>
  Effect.map(
    report(context, previousHead, outcome),
    (result): Integration =>
      outcome === "completed" && result.head === previousHead ? { ...result, outcome: "upToDate" } : result,
  )

/** The head before the cherry-pick or revert sequence in progress: null if unborn, and undefined without a sequence. */
export const startOfSequence = (context: GitContext): Effect.Effect<string | null | undefined> =>
  Effect.map(stateFile(context, "sequencer/head"), (id) => (id === null ? undefined : /^0+$/.test(id) ? null : id))

/** The tree of an index without conflicts. */
export const stagedTree = (context: GitContext): RepoEffect<string> =>
  Effect.scoped(
    Effect.flatMap(copyOfIndex(context), (file) => writeTree(onIndex(context.git, file, { config: PRIVATE_INDEX }))),
  )

/** The files that git's own autostash restores at the end of an operation that plain git began. */
export const gitAutostashFiles = (context: GitContext): RepoEffect<Pick<Footprint, "unknownFiles" | "index">> =>
  Effect.gen(function* () {
    const id = yield* gitAutostash(context)
    // git gc may have deleted it.
    const changed = id ? yield* Effect.orElseSucceed(changedEntries(context.git, `${id}^`, id), () => []) : []
    const paths = changed.map(({ path }) => path)
    return { unknownFiles: paths, index: paths }
  })

export const stagedInTheWay = (): RepoError =>
  repoError("Dirty", "Staged changes would end up in the new commit; commit or stash them first.")

const anywhere: OwnHead = ({ now }) => Effect.succeed(now)

/** The commit that an abort returns to. A sequence stays where it is if the head was moved by hand meanwhile. */
const startOf = (tx: Transaction, kind: InProgress, head: string | null) =>
  Effect.gen(function* () {
    if (kind === "rebase") return (yield* startOfRebase(tx)) ?? head
    if ((yield* stateFile(tx, `${kind === "am" ? "rebase-apply" : "sequencer"}/abort-safety`)) !== head) return head
    if (kind === "am") return (yield* readRef(tx, "ORIG_HEAD")) ?? head
    const start = yield* startOfSequence(tx)
    return start === undefined ? head : start
  })

/** Ending a bisection is a checkout, which keeps edits. */
const endBisection = (tx: Transaction, head: string | null) =>
  Effect.gen(function* () {
    const name = (yield* stateFile(tx, "BISECT_START")) ?? "HEAD"
    const start = (yield* tx.client.resolveCommit(`refs/heads/${name}`)) ?? (yield* tx.client.resolveCommit(name))
    const written = yield* checkoutFootprint(tx, head, start ?? head)
    yield* tx.run({ ...written, refs: ["refs/bisect/"], head: anywhere, operation: true }, ({ client }) =>
      client.abort("bisect"),
    )
  })

/**
 * Aborts an operation. git's aborts reset more than the operation brought: each staged edit and, in a rebase, every
 * edit. Here an edit stays, staged or not, unless the abort has to change that same file.
 */
export const abort = (tx: Transaction, kind: InProgress, refs: Footprint["refs"] = []): RepoEffect<void> =>
  Effect.gen(function* () {
    const { client, git, store } = tx
    const head = (yield* tx.head).id
    if (kind === "bisect") return yield* endBisection(tx, head)
    const start = yield* startOf(tx, kind, head)
    const [tree, target] = [yield* treeOf(tx, head), yield* treeOf(tx, start)]
    // What git put in the index when it stopped. Without it, all that is staged may be the operation's.
    const merged = yield* readRef(tx, "AUTO_MERGE")
    const [changed, conflicts, staged] = yield* Effect.all(
      [uncommittedChanges(git, []), conflictEntries(git), stagedAgainst(git, client, merged ?? head)],
      { concurrency: 3 },
    )
    const conflicted = new Set(conflicts.map(({ path }) => toRaw(path)))
    const stagedPaths = staged.map(({ name }) => name)
    const brought = new Set([
      ...(merged === null ? stagedPaths : (yield* differences(store, tree, merged)).map(({ path }) => path)),
      ...(yield* differences(store, tree, target)).map(({ path }) => path),
      ...conflicts.flatMap(({ path, resolved }) => (resolved ? [] : [toRaw(path)])),
    ])
    const entries = yield* filesAt(store, target, brought)
    const footprint = {
      ...(yield* gitAutostashFiles(tx)),
      files: Array.from(brought, (path) => ({ path, after: entries.get(path) ?? null })),
      discards: brought,
      resets: "always" as const,
      refs,
      head: anywhere,
      operation: true,
    }
    // git takes a file whose times alone have changed for an edited one, and refuses.
    const before = yield* tx.run(footprint, ({ client, git }, before) =>
      Effect.ignore(refreshIndex(git)).pipe(
        Effect.zipRight(kind === "cherryPick" && start === null ? abortFirstPick(git, target) : client.abort(kind)),
        Effect.as(before),
        Effect.uninterruptible,
      ),
    )

    const [index, hidden] = [new Map(before.index), new Map(before.hidden)]
    const edited = new Set([...changed.flatMap(({ path, unstaged }) => (unstaged ? [path] : [])), ...stagedPaths])
    const lost = before.files.flatMap(([path, state]) => {
      const isOverlooked = state !== null && (hidden.has(path) || (index.get(path)?.length === 0 && entries.has(path)))
      return brought.has(path) && !conflicted.has(path) && (edited.has(path) || isOverlooked) ? [fromRaw(path)] : []
    })
    if (lost.length > 0)
      yield* Feedback.notice(`The changes to ${listed(lost)} went with the abort; undo brings them back.`)
  })
