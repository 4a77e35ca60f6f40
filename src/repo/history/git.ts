import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { IndexPlumbing } from "../../git/command.js"
import { stripMessage } from "../../git/history.js"
import { messageHook, preCommit } from "../../git/hooks.js"
import { setEntries, writeTree } from "../../git/indexFile.js"
import { toRaw } from "../../git/rawPaths.js"
import { differences, type Edits, editsOf, editTree } from "../../git/treeObjects.js"
import { messageText } from "../../git/write.js"
import * as Feedback from "../../process/Feedback.js"
import { stageSelection } from "../commit/git/stage.js"
import { noticeStillHeld, requireHeld } from "../commit/paths.js"
import type { Answer } from "../common.js"
import { idsOf } from "../compare/commits.js"
import { refuseMarkers } from "../conflicts/git/stages.js"
import { refusedByHook } from "../git/hooks.js"
import { indexRows, scratchIndex } from "../git/scratchIndex.js"
import type { Unlocked } from "../guard.js"
import { uncommittedPieces } from "../hunks/git.js"
import { isEmpty } from "../hunks/hunks.js"
import { diskEdits, type Piece, wholly } from "../hunks/pieces.js"
import { quoted } from "../messages.js"
import { repoError } from "../RepoError.js"
import { commitAt, treeOf } from "../reader.js"
import { gitSource } from "../stack/git/source.js"
import { checkBranches } from "../transaction/check.js"
import type { Transact } from "../transaction/transaction.js"
import { assignHunks, basesOf, inFiles, reportFor, type Targets } from "./absorb.js"
import { descendants, detach, insertAbove, insertBelow, planFor, remove, type Step } from "./git/plan.js"
import { prepare, rewrite, unchanged } from "./git/rewrite.js"
import { openSession, type Session } from "./git/session.js"
import type { AmendOptions, HistoryWrites } from "./history.js"
import { changedByHook, wouldVanish } from "./refusals.js"
import { dropRequest, pathsBetween, reorderRequest, requireSameEnds, splitRequest, squashRequest } from "./requests.js"

/** A message as `git commit -m` leaves it, where `commit.cleanup` is set. */
const cleaned = ({ git, cleanup }: Session, text: string): Answer<string> =>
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
const checkedMessage = (session: Session, text: string): Answer<string> =>
  Effect.gen(function* () {
    if (!(yield* session.hasHook("commit-msg"))) return yield* cleaned(session, text)
    const { refusal, message } = yield* messageHook(session.git, session.tx.fs, "commit-msg", yield* messageText(text))
    return yield* refusal === null ? cleaned(session, message) : refusedByHook("message", refusal)
  })

/** The tree of a scratch index, as the `pre-commit` hook leaves it. */
const checkedTree = ({ hasHook }: Session, scratch: IndexPlumbing): Answer<string> =>
  Effect.gen(function* () {
    const refusal = (yield* hasHook("pre-commit")) ? yield* preCommit(scratch) : null
    return yield* refusal === null ? writeTree(scratch) : refusedByHook("changes", refusal)
  })

/** For changes that move from the working copy into history: the new head must contain them, and no file changes. */
const endingAs = (session: Session, expected: string) => (tree: string) =>
  tree === expected
    ? Effect.succeed({ files: null })
    : Effect.flatMap(pathsBetween(session, expected, tree), wouldVanish)

const amend = (session: Session, { rev = "HEAD", untrack = [], ...options }: AmendOptions) =>
  Effect.gen(function* () {
    const { tx, head, store } = session
    const target = yield* commitAt(session, rev)
    yield* requireHeld(session, target.id, untrack)
    if (!isEmpty(options)) yield* tx.lockIndex
    const [plan, selection] = yield* Effect.all(
      [planFor(session, [target.id]), isEmpty(options) ? Effect.succeed(null) : stageSelection(tx, head.id, options)],
      { concurrency: 2 },
    )
    const selected = selection === null ? head.tree : yield* checkedTree(session, selection.scratch)
    const step = plan.stepOf(target.id)
    step.changes = [...step.changes, { from: head.tree, to: selected }]
    if (options.message !== undefined) step.message = yield* checkedMessage(session, options.message)
    const [reached, without] = [[...descendants(plan, step)], untrack.map(toRaw)]
    for (const each of reached) each.without = without

    const expected = yield* editTree(store, selected, new Map(without.map((path) => [path, null])))
    const onDisk: Edits = new Map([
      ...editsOf(yield* differences(store, head.tree, selected)),
      ...(selection?.onDisk ?? []),
    ])
    // Changes that go to another branch leave this one's files.
    const leaving = { from: selected, to: head.tree }
    const how = reached.some(({ commit }) => commit.id === head.id)
      ? { onDisk, workingCopy: endingAs(session, expected) }
      : { workingCopy: () => Effect.succeed({ files: leaving, staged: leaving }) }
    return yield* Effect.tap(rewrite(session, plan, { verb: "amend", ...how }), () =>
      noticeStillHeld(session, target, untrack),
    )
  })

const absorb = (session: Session, { paths, dryRun }: Parameters<HistoryWrites["absorb"]>[0] = {}) =>
  Effect.gen(function* () {
    const { tx, head, store } = session
    if (!dryRun) yield* tx.lockIndex
    const { pieces, editsFor } = yield* uncommittedPieces(tx, head.id, paths)
    const bases = yield* basesOf(yield* gitSource(tx, {}), head.id, session.trunks)
    const assigned = yield* assignHunks(session, pieces, { head: head.id, bases })
    const treeWith = (hunks: ReadonlyArray<Piece>) =>
      Effect.flatMap(editsFor(store, wholly(hunks)), (edits) => editTree(store, head.tree, edits))
    const planOf = (targets: Targets) =>
      Effect.gen(function* () {
        const plan = yield* planFor(session, idsOf(targets))
        for (const { id, hunks } of targets) {
          plan.stepOf(id).changes = [...plan.stepOf(id).changes, { from: head.tree, to: yield* treeWith(hunks) }]
        }
        return { plan, expected: yield* treeWith(targets.flatMap(({ hunks }) => hunks)) }
      })
    /**
     * Whether these files' hunks apply. Attributes can make git merge a file whole, so even a dry run makes the
     * commits.
     */
    const fit = (files: ReadonlyArray<string>) =>
      Effect.gen(function* () {
        const { plan, expected } = yield* planOf(inFiles(assigned.targets, files))
        const { value } = yield* Feedback.collectNotices(prepare({ ...session, signs: false }, plan))
        if (dryRun)
          yield* checkBranches(
            tx,
            value.refs.map(({ name }) => name),
            {},
          )
        return (yield* treeOf(session, value.head)) === expected
      }).pipe(
        Effect.catchIf(
          (error) => error._tag === "RepoError" && error.reason === "Conflicted",
          () => Effect.succeed(false),
        ),
      )

    const all = [...new Set(assigned.report.absorbed.map(({ path }) => path))]
    const files = all.length === 0 || (yield* fit(all)) ? all : yield* Effect.filter(all, (path) => fit([path]))
    const report = reportFor(assigned.report, files, "git")
    if (files.length > 0) yield* refuseMarkers(tx, "disk", (path) => files.includes(path))
    if (dryRun || files.length === 0) return { ...unchanged(session), ...report }

    const targets = inFiles(assigned.targets, files)
    const [{ plan, expected }, choice] = [yield* planOf(targets), wholly(targets.flatMap(({ hunks }) => hunks))]
    const scratch = yield* scratchIndex(tx, head.id, [])
    const rows = indexRows(store, yield* editsFor(store, choice))
    yield* Effect.zipRight(store.flush, setEntries(scratch, rows))
    if ((yield* checkedTree(session, scratch)) !== expected) return yield* changedByHook()
    const how = { verb: "absorb", onDisk: diskEdits(choice), workingCopy: endingAs(session, expected) }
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
          const [step, given] = [plan.stepOf(target.id), sources.map(({ id }) => plan.stepOf(id))]
          // The plan has parents before their children, which is the order that their changes need.
          const parts = new Set([step, ...given])
          step.changes = [...plan.steps].filter((each) => parts.has(each)).flatMap(({ changes }) => changes)
          step.message = message === undefined ? joined : yield* checkedMessage(session, message)
          for (const source of given) remove(plan, source, step)
          return yield* rewrite(session, plan, { verb: "squash", check: requireSameEnds(session, ids) })
        }),
      ),

    split: (rev, options) =>
      inSession((session) =>
        Effect.gen(function* () {
          const { commit, base, tree } = yield* splitRequest(session, rev, options)
          const plan = yield* planFor(session, [commit.id])
          const [rest, message] = [plan.stepOf(commit.id), yield* checkedMessage(session, options.message)]
          rest.changes = [{ from: tree, to: commit.tree }]
          const lower: Step = { commit, parents: [], changes: [{ from: base, to: tree }], message, extra: true }
          insertBelow(plan, lower, rest)
          plan.fates.set(commit.id, [lower, rest])
          return yield* rewrite(session, plan, { verb: "split" })
        }),
      ),

    reorder: (rev, placement) =>
      inSession((session) =>
        Effect.gen(function* () {
          const request = yield* reorderRequest(session, rev, placement)
          if (request === null) return unchanged(session)
          const ids = [request.moved.id, request.anchor.id]
          const plan = yield* planFor(session, ids)
          const [step, anchor] = [plan.stepOf(request.moved.id), plan.stepOf(request.anchor.id)]
          const insert = request.side === "before" ? insertBelow : insertAbove
          detach(plan, step)
          insert(plan, step, anchor)
          return yield* rewrite(session, plan, { verb: "reorder", check: requireSameEnds(session, ids) })
        }),
      ),

    drop: (rev, { keepChanges } = {}) =>
      inSession((session) =>
        Effect.gen(function* () {
          const line = yield* dropRequest(session, rev)
          const plan = yield* planFor(
            session,
            line.map(({ commit }) => commit.id),
          )
          const steps = line.map(({ commit }) => plan.stepOf(commit.id))
          const ours = steps
            .slice(-1)
            .some((step) => [...descendants(plan, step)].some(({ commit }) => commit.id === session.head.id))
          for (const { commit, parent } of line) {
            const step = plan.stepOf(commit.id)
            step.parents = step.parents.filter((_, index) => commit.parents[index] === parent)
          }
          for (const step of steps) remove(plan, step, null)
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
