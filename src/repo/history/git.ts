import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { IndexPlumbing } from "../../git/command.js"
import { stripMessage } from "../../git/plumbing/commitObjects.js"
import { messageHook, preCommit } from "../../git/plumbing/hooks.js"
import { setEntries, writeTree } from "../../git/plumbing/indexFile.js"
import { toRaw } from "../../git/plumbing/rawPaths.js"
import { differences, type Edits, editsOf, editTree } from "../../git/plumbing/treeObjects.js"
import { messageText } from "../../git/write.js"
import * as Feedback from "../../process/Feedback.js"
import { stageSelection } from "../commit/git/select.js"
import { noticeStillInParent, requireInCommit } from "../commit/paths.js"
import type { RepoEffect } from "../common.js"
import { idsOf } from "../compare/commits.js"
import { refuseMarkers } from "../conflicts/git/stages.js"
import { indexRows, scratchIndex } from "../git/scratchIndex.js"
import type { Unlocked } from "../guard.js"
import { uncommittedHunks } from "../hunks/git.js"
import { selectsNothing } from "../hunks/hunks.js"
import { chooseAll, diskEdits, type FileHunk } from "../hunks/select.js"
import { hasReason, quoted, repoError } from "../RepoError.js"
import { commitAt, treeOf } from "../reader.js"
import { refusedByHook } from "../refusals.js"
import { gitSource } from "../stack/git/source.js"
import { checkBranches } from "../transaction/check.js"
import type { Transact } from "../transaction/transaction.js"
import { assignHunks, basesOf, inFiles, reportFor, type Targets } from "./absorb.js"
import { descendants, detach, insertAbove, insertBelow, type PlanNode, planFor, remove } from "./git/plan.js"
import { prepare, rewrite, unchanged } from "./git/rewrite.js"
import { openSession, type Session } from "./git/session.js"
import type { AmendOptions, HistoryWrites } from "./history.js"
import { changedByHook, wouldBeUndone } from "./refusals.js"
import { dropRequest, pathsBetween, reorderRequest, requireSameTrees, splitRequest, squashRequest } from "./requests.js"

/** A message as `git commit -m` leaves it, where `commit.cleanup` is set. */
const cleaned = ({ git, cleanup }: Session, text: string): RepoEffect<string> =>
  Effect.gen(function* () {
    if (cleanup === "verbatim") return yield* messageText(text)
    if (!["strip", "whitespace", "scissors", "default"].includes(cleanup)) {
      return yield* repoError("Invalid", `commit.cleanup is ${quoted(cleanup)}, which git does not know; correct it.`)
    }
    const message = yield* stripMessage(git, yield* messageText(text), { comments: cleanup === "strip" })
    if (message !== "") return message
    return yield* repoError("Invalid", "commit.cleanup left nothing of the message; write a line that is no comment.")
  })

/** A new message, as the `commit-msg` hook and then the settings leave it. */
const checkedMessage = (session: Session, text: string): RepoEffect<string> =>
  Effect.gen(function* () {
    if (!(yield* session.hasHook("commit-msg"))) return yield* cleaned(session, text)
    const { refusal, message } = yield* messageHook(session.git, session.tx.fs, "commit-msg", yield* messageText(text))
    return yield* refusal === null ? cleaned(session, message) : refusedByHook("message", refusal)
  })

/** The tree of a scratch index, as the `pre-commit` hook leaves it. */
const checkedTree = ({ hasHook }: Session, scratch: IndexPlumbing): RepoEffect<string> =>
  Effect.gen(function* () {
    const refusal = (yield* hasHook("pre-commit")) ? yield* preCommit(scratch) : null
    return yield* refusal === null ? writeTree(scratch) : refusedByHook("changes", refusal)
  })

/** For changes that move from the working copy into history: the new head must contain them, and no file changes. */
const expectingTree = (session: Session, expected: string) => (tree: string) =>
  tree === expected
    ? Effect.succeed({ files: null })
    : Effect.flatMap(pathsBetween(session, expected, tree), wouldBeUndone)

const amend = (session: Session, { rev = "HEAD", untrack = [], ...options }: AmendOptions) =>
  Effect.gen(function* () {
    const { tx, head, store } = session
    const target = yield* commitAt(session, rev)
    yield* requireInCommit(session, target.id, untrack)
    if (!selectsNothing(options)) yield* tx.lockIndex
    const [plan, selection] = yield* Effect.all(
      [
        planFor(session, [target.id]),
        selectsNothing(options) ? Effect.succeed(null) : stageSelection(tx, head.id, options),
      ],
      { concurrency: 2 },
    )
    const selected = selection === null ? head.tree : yield* checkedTree(session, selection.scratch)
    const node = plan.nodeOf(target.id)
    node.changes = [...node.changes, { from: head.tree, to: selected }]
    if (options.message !== undefined) node.message = yield* checkedMessage(session, options.message)
    const [reached, without] = [[...descendants(plan, node)], untrack.map(toRaw)]
    for (const each of reached) each.without = without

    const expected = yield* editTree(store, selected, new Map(without.map((path) => [path, null])))
    const onDisk: Edits = new Map([
      ...editsOf(yield* differences(store, head.tree, selected)),
      ...(selection?.onDisk ?? []),
    ])
    // Changes that go to another branch leave this one's files.
    const leaving = { from: selected, to: head.tree }
    const how = reached.some(({ commit }) => commit.id === head.id)
      ? { onDisk, workingCopy: expectingTree(session, expected) }
      : { workingCopy: () => Effect.succeed({ files: leaving, staged: leaving }) }
    return yield* Effect.tap(rewrite(session, plan, { verb: "amend", ...how }), () =>
      noticeStillInParent(session, target, untrack),
    )
  })

const absorb = (session: Session, { paths, dryRun }: Parameters<HistoryWrites["absorb"]>[0] = {}) =>
  Effect.gen(function* () {
    const { tx, head, store } = session
    if (!dryRun) yield* tx.lockIndex
    const { fileHunks, editsFor } = yield* uncommittedHunks(tx, head.id, paths)
    const bases = yield* basesOf(yield* gitSource(tx, {}), head.id, session.trunks)
    const assigned = yield* assignHunks(session, fileHunks, { head: head.id, bases })
    const treeWith = (hunks: ReadonlyArray<FileHunk>) =>
      Effect.flatMap(editsFor(store, chooseAll(hunks)), (edits) => editTree(store, head.tree, edits))
    const planOf = (targets: Targets) =>
      Effect.gen(function* () {
        const plan = yield* planFor(session, idsOf(targets))
        for (const { id, hunks } of targets) {
          plan.nodeOf(id).changes = [...plan.nodeOf(id).changes, { from: head.tree, to: yield* treeWith(hunks) }]
        }
        return { plan, expected: yield* treeWith(targets.flatMap(({ hunks }) => hunks)) }
      })
    /** Whether these files' hunks apply. Attributes affect a merge, so even a dry run makes the commits. */
    const fit = (files: ReadonlyArray<string>) =>
      Effect.gen(function* () {
        const { plan, expected } = yield* planOf(inFiles(assigned.targets, files))
        const { value } = yield* Feedback.collectNotices(prepare({ ...session, signs: false }, plan))
        const moved = value.refs.map(({ name }) => name)
        if (dryRun) yield* checkBranches(tx, moved, {})
        return (yield* treeOf(session, value.head)) === expected
      }).pipe(Effect.catchIf(hasReason("Conflicted"), () => Effect.succeed(false)))

    const all = [...new Set(assigned.report.absorbed.map(({ path }) => path))]
    const files = all.length === 0 || (yield* fit(all)) ? all : yield* Effect.filter(all, (path) => fit([path]))
    const report = reportFor(assigned.report, files, "git")
    if (files.length > 0) yield* refuseMarkers(tx, "disk", (path) => files.includes(path))
    if (dryRun || files.length === 0) return { ...unchanged(session), ...report }

    const targets = inFiles(assigned.targets, files)
    const [{ plan, expected }, choice] = [yield* planOf(targets), chooseAll(targets.flatMap(({ hunks }) => hunks))]
    const scratch = yield* scratchIndex(tx, head.id, [])
    const rows = indexRows(store, yield* editsFor(store, choice))
    yield* Effect.zipRight(store.flush, setEntries(scratch, rows))
    if ((yield* checkedTree(session, scratch)) !== expected) return yield* changedByHook()
    const how = { verb: "absorb", onDisk: diskEdits(choice), workingCopy: expectingTree(session, expected) }
    return { ...(yield* rewrite(session, plan, how)), ...report }
  })

/** Rewrites, on git. */
export const gitHistory = (transact: Transact): Unlocked<HistoryWrites> => {
  const inSession = <A, E>(body: (session: Session) => Effect.Effect<A, E, Scope.Scope>) =>
    transact((tx) => Effect.flatMap(openSession(tx), body))
  return {
    amend: (options) => inSession((session) => amend(session, options)),
    absorb: (options) => inSession((session) => absorb(session, options)),

    squash: (rev, { into, message } = {}) =>
      inSession((session) =>
        Effect.gen(function* () {
          const { target, sources, joined } = yield* squashRequest(session, rev, into)
          const ids = [target.id, ...idsOf(sources)]
          const plan = yield* planFor(session, ids)
          const [node, given] = [plan.nodeOf(target.id), sources.map(({ id }) => plan.nodeOf(id))]
          // The plan has parents before their children, which is the order that their changes need.
          const parts = new Set([node, ...given])
          node.changes = [...plan.nodes].filter((each) => parts.has(each)).flatMap(({ changes }) => changes)
          node.message = message === undefined ? joined : yield* checkedMessage(session, message)
          for (const source of given) remove(plan, source, node)
          return yield* rewrite(session, plan, { verb: "squash", check: requireSameTrees(session, ids) })
        }),
      ),

    split: (rev, options) =>
      inSession((session) =>
        Effect.gen(function* () {
          const { commit, base, tree } = yield* splitRequest(session, rev, options)
          const plan = yield* planFor(session, [commit.id])
          const [rest, message] = [plan.nodeOf(commit.id), yield* checkedMessage(session, options.message)]
          rest.changes = [{ from: tree, to: commit.tree }]
          const lower: PlanNode = { commit, parents: [], changes: [{ from: base, to: tree }], message, extra: true }
          insertBelow(plan, lower, rest)
          plan.successors.set(commit.id, [lower, rest])
          return yield* rewrite(session, plan, { verb: "split" })
        }),
      ),

    reorder: (rev, placement) =>
      inSession((session) =>
        Effect.gen(function* () {
          const request = yield* reorderRequest(session, rev, placement)
          if (request === null) return unchanged(session)
          const ids = [...request.moved, request.anchor]
          const plan = yield* planFor(session, ids)
          const [nodes, anchor] = [request.moved.map(plan.nodeOf), plan.nodeOf(request.anchor)]
          for (const node of nodes) detach(plan, node)
          // Each goes right next to the anchor, and so the farthest goes first.
          if (request.side === "before") for (const node of nodes) insertBelow(plan, node, anchor)
          else for (const node of nodes.toReversed()) insertAbove(plan, node, anchor)
          return yield* rewrite(session, plan, { verb: "reorder", check: requireSameTrees(session, ids) })
        }),
      ),

    drop: (rev, { keepChanges } = {}) =>
      inSession((session) =>
        Effect.gen(function* () {
          const line = yield* dropRequest(session, rev)
          const ids = line.map(({ commit }) => commit.id)
          const plan = yield* planFor(session, ids)
          const nodes = ids.map(plan.nodeOf)
          const ours = nodes
            .slice(-1)
            .some((node) => [...descendants(plan, node)].some(({ commit }) => commit.id === session.head.id))
          for (const { commit, parent } of line) {
            const node = plan.nodeOf(commit.id)
            node.parents = node.parents.filter((_, index) => commit.parents[index] === parent)
          }
          for (const node of nodes) remove(plan, node, null)
          // The files have this branch's changes already, and get those of another.
          const files = ours
            ? null
            : { from: yield* treeOf(session, line[0]?.parent), to: yield* treeOf(session, line.at(-1)?.commit.id) }
          const workingCopy = keepChanges ? () => Effect.succeed({ files }) : undefined
          return yield* rewrite(session, plan, { verb: "drop", workingCopy })
        }),
      ),
  }
}
