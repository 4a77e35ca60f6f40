import * as Effect from "effect/Effect"
import { commitAsRebaseHead, isReplayTodo, readRebaseHead, rebaseOnto } from "../../../git/client/integrate.js"
import { hasStaged, uncommittedChanges } from "../../../git/plumbing/changes.js"
import { COPIED_NOTES } from "../../../git/plumbing/commitObjects.js"
import { commitsOnlyIn, commitsUnmatchedIn, type Summary } from "../../../git/plumbing/history.js"
import { listTips, localRefs, REWRITE_REASON, readRef, shortName } from "../../../git/plumbing/refs.js"
import { retryLockContention } from "../../../process/retry.js"
import { isTrunk, requireUnpushed } from "../../branches/trunks.js"
import type { Ref, RepoEffect } from "../../common.js"
import {
  branchesInUse,
  currentBranch,
  type GitContext,
  type GitWriter,
  operationInProgress,
  stateFile,
} from "../../git/context.js"
import { unknownRevision } from "../../git/errors.js"
import { filesOfSequence } from "../../git/footprints.js"
import { refuseDroppingMergeChanges } from "../../git/mergeChanges.js"
import { resolve } from "../../git/revisions.js"
import { startOfRebase } from "../../git/stopped.js"
import { treeOf } from "../../reader.js"
import { movesLoggedAs } from "../../transaction/ownChanges.js"
import type { Transaction } from "../../transaction/transaction.js"
import type { Integration, RebaseRequest } from "../integrate.js"
import {
  editsForbidRebase,
  notAnAncestor,
  noticeEditsStashed,
  OF_RESTACK,
  withConflicts,
  withRewritten,
} from "../results.js"
import { rebaseRules, requireDefaultStrategy } from "../settings.js"
import { planReplay, type Replay } from "../todo.js"
import { type Autostash, popEdits, restoreBytes, stashEdits } from "./autostash.js"
import { noteResolutions } from "./memory.js"
import { abort, beginIntegration, gitAutostashFiles, report, reportStarted, stagedTree } from "./steps.js"

/** The other branches that the rebase in progress will move. git lists each as three lines: ref, old id and new id. */
const othersOfRebase = (context: GitContext): Effect.Effect<ReadonlyArray<Ref>> =>
  Effect.map(stateFile(context, "rebase-merge/update-refs"), (text) =>
    Array.from((text ?? "").matchAll(/^refs\/heads\/(.+)\n(\w+)/gm), ([, name = "", id = ""]) => ({ name, id })),
  )

/** The footprint, in refs, of a rebase of the current branch and some others. */
const refsFootprint = (context: GitContext, others: ReadonlyArray<Ref>) =>
  Effect.map(currentBranch(context), (own) => {
    const ref = own === null ? null : `refs/heads/${own}`
    return {
      refs: [
        ...(ref === null ? [] : [ref]),
        ...others.map(({ name }) => `refs/heads/${name}`),
        "refs/notes/",
        "refs/rewritten/",
      ],
      ...movesLoggedAs(
        context,
        new RegExp(`^(${REWRITE_REASON}: )?rebase( \\(|: )|^rewritten during rebase$|${COPIED_NOTES.source}`),
        ref,
      ),
    }
  })

const finish = (
  tx: Transaction,
  result: Integration,
  others: ReadonlyArray<Ref>,
  stashed: Autostash | null,
  replayed?: ReadonlySet<string>,
): RepoEffect<Integration> =>
  Effect.gen(function* () {
    // A rebase that was begun with git can also stop without conflicts.
    if ((yield* operationInProgress(tx)) === "rebase")
      return yield* Effect.as(stashed === null ? Effect.void : noticeEditsStashed, result)
    const popped = yield* popEdits(tx, result.previousHead)
    if (stashed !== null && popped.conflicts.length === 0) yield* restoreBytes(tx, stashed)
    const now = others.length === 0 ? [] : yield* tx.client.branches
    return withConflicts(yield* withRewritten(tx.git, result, { before: others, now }, replayed), popped)
  })

export const abortRebase = (tx: Transaction): RepoEffect<void> =>
  Effect.gen(function* () {
    const start = yield* startOfRebase(tx)
    yield* abort(tx, "rebase", (yield* refsFootprint(tx, [])).refs)
    yield* popEdits(tx, start)
  })

/** Runs a command that starts a rebase. `todo` predicts its instructions, for the footprint. */
export const runRebase = (
  tx: Transaction,
  { head, todo, others }: { readonly head: string; readonly todo: string; readonly others: ReadonlyArray<Ref> },
  command: (writer: GitWriter) => RepoEffect<"completed" | "conflicts">,
  replayed?: ReadonlySet<string>,
): RepoEffect<Integration> =>
  Effect.gen(function* () {
    const stashed = yield* stashEdits(tx, head, ({ tracked }) => tracked)
    const base = yield* treeOf(tx, head)
    const footprint = {
      ...(yield* refsFootprint(tx, others)),
      files: yield* filesOfSequence(tx, base, todo),
      base,
      operation: true,
      resets: "always" as const,
    }
    const ended = yield* retryLockContention(tx.run(footprint, command))
    return yield* finish(
      tx,
      yield* (others.length === 0 ? reportStarted : report)(tx, head, ended),
      others,
      stashed,
      replayed,
    )
  })

/** The todo list of a linear rebase. */
const linearTodo = (commits: ReadonlyArray<Summary>): string =>
  commits.flatMap(({ id, isMerge }) => (isMerge ? [] : `pick ${id}`)).join("\n")

/** The todo list of a rebase that keeps merges, as far as it affects the files. */
const mergesTodo = ({ steps, tip }: Replay): string =>
  [...steps.flatMap(({ id, parents }) => [`reset ${parents[0]}`, `pick ${id}`, `label ${id}`]), `reset ${tip}`].join(
    "\n",
  )

/** The other branches at these commits that `--update-refs` may move: no trunk, and none that is checked out. */
const branchesOn = (tx: Transaction, ids: ReadonlySet<string>): RepoEffect<ReadonlyArray<Ref>> =>
  Effect.gen(function* () {
    const [held, { ref: own }] = [yield* branchesInUse(tx, {}), yield* tx.head]
    return (yield* localRefs(tx.git, ["refs/heads"])).flatMap(([ref, id]) =>
      ids.has(id) && ref !== own && !held.has(ref) && !isTrunk(shortName(ref), null)
        ? { name: shortName(ref), id }
        : [],
    )
  })

/** The remotes' branches with the current one's name, if that is a trunk's. */
const pushedTrunks = (tx: Transaction): RepoEffect<ReadonlyArray<Ref>> =>
  Effect.gen(function* () {
    const branch = yield* currentBranch(tx)
    if (branch === null) return []
    const { remoteBranches, defaults } = yield* listTips(tx.git)
    const namesakes = remoteBranches.filter(({ ref }) => shortName(ref).replace(/^[^/]+\//, "") === branch)
    const isShared = isTrunk(branch, null) || namesakes.some(({ ref }) => defaults.includes(ref))
    return isShared ? namesakes.map(({ ref, id }) => ({ name: shortName(ref), id })) : []
  })

/** Replays the current branch on a revision. */
export const rebase = (tx: Transaction, onto: string, request: RebaseRequest): RepoEffect<Integration> =>
  Effect.gen(function* () {
    const { client, git } = tx
    const { from, omit = new Set() } = request
    const { id, head, base } = yield* beginIntegration(tx, onto)
    if (head === null) return yield* unknownRevision("HEAD")
    const after = from === undefined ? undefined : yield* resolve(client, from)
    if (from !== undefined && !(yield* client.isAncestor(from, head))) return yield* notAnAncestor(from)
    const all = (yield* commitsOnlyIn(git, [head], [after ?? id])).toReversed()
    const isOnTop = base === id && (after ?? id) === id && omit.size === 0
    if (isOnTop && !all.some((it) => it.isMerge)) return yield* report(tx, head, "upToDate")
    const settings = request.settings ?? (yield* client.listConfig)
    const { merges, updateRefs, autoStash } = rebaseRules(settings)
    if (isOnTop && merges === "keep") return yield* report(tx, head, "upToDate")
    if (!autoStash && (yield* uncommittedChanges(git, [], "no")).length > 0) return yield* editsForbidRebase()

    const [unmatched, trunks] = yield* Effect.all([commitsUnmatchedIn(git, head, after ?? id), pushedTrunks(tx)], {
      concurrency: 2,
    })
    yield* requireUnpushed(tx, trunks, { head, onto: id })
    const kept = unmatched.filter((it) => !omit.has(it.id)).reverse()
    const ids = new Set(kept.map((it) => it.id))
    const to = { onto: id, base: after ?? base, cousins: merges === "cousins" }
    const replay = merges === "flatten" ? null : planReplay(all, to, (id) => !ids.has(id))
    // git merges a moved merge's parents afresh.
    const isUnmoved = (id: string) => replay?.kept.has(id) && !replay.steps.some((step) => step.id === id)
    const own = after === undefined ? all : yield* commitsOnlyIn(git, [head], [after, id])
    const redone = own.filter((it) => it.isMerge && ids.has(it.id) && !isUnmoved(it.id))
    yield* refuseDroppingMergeChanges(tx, redone, id)
    const todo = `reset ${id}\n${replay === null ? linearTodo(kept) : mergesTodo(replay)}`
    const others = updateRefs ? yield* branchesOn(tx, ids) : []
    const only = omit.size === 0 ? undefined : [...ids]
    if (ids.size > 0) yield* requireDefaultStrategy(settings)
    return yield* runRebase(
      tx,
      { head, todo, others },
      ({ git }) => rebaseOnto(git, id, { after, merges, updateRefs, only }),
      new Set(all.flatMap(({ id }) => (omit.has(id) ? [] : id))),
    )
  })

/** git takes the lines that start with "#" out of the message of a commit that stopped on conflicts. */
const keepMessage = (writer: GitWriter) =>
  Effect.gen(function* () {
    const exists = (name: string) => Effect.map(stateFile(writer, `rebase-merge/${name}`), (text) => text !== null)
    // With the second file, the rebase is to amend the head commit and not to add one.
    if (!(yield* exists("stopped-sha")) || (yield* exists("amend")) || !(yield* hasStaged(writer.git))) return
    if (/^#/m.test(yield* readRebaseHead(writer.git))) yield* commitAsRebaseHead(writer.git)
  })

/** The remaining todo list of the rebase in progress. git's apply backend keeps none, so it is worked out. */
const restOfRebase = (tx: Transaction, start: string | null) =>
  Effect.gen(function* () {
    const [todo, stopped] = [yield* stateFile(tx, "rebase-merge/git-rebase-todo"), yield* readRef(tx, "REBASE_HEAD")]
    if (todo !== null || start === null || stopped === null) return todo ?? ""
    return linearTodo((yield* commitsUnmatchedIn(tx.git, start, stopped)).toReversed())
  })

/** Goes on with the rebase in progress, whose conflicts are resolved. */
export const continueRebase = (tx: Transaction): RepoEffect<Integration> =>
  Effect.gen(function* () {
    const [start, others] = [yield* startOfRebase(tx), yield* othersOfRebase(tx)]
    // git refuses to go on beside an unstaged edit. One to a file that is staged too may be part of the resolution.
    const stashed =
      start === null ? null : yield* stashEdits(tx, start, ({ tracked, entry }) => tracked && entry === null)
    const base = yield* stagedTree(tx)
    const files = yield* filesOfSequence(tx, base, yield* restOfRebase(tx, start))
    const footprint = {
      ...(yield* refsFootprint(tx, others)),
      ...(yield* gitAutostashFiles(tx)),
      files,
      base,
      operation: true,
      resets: "always" as const,
    }
    const resolveAsBefore = yield* noteResolutions(tx, base)
    const replayed = isReplayTodo((yield* stateFile(tx, "rebase-merge/done")) ?? "") ? OF_RESTACK : undefined
    const ended = yield* tx.run(footprint, (writer) =>
      Effect.zipRight(keepMessage(writer), writer.client.continue("rebase")),
    )
    if (ended === "conflicts" && (yield* resolveAsBefore)) return yield* continueRebase(tx)
    return yield* finish(tx, yield* report(tx, start, ended), others, stashed, replayed)
  })
