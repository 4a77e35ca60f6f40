import * as Effect from "effect/Effect"
import { commitMsg, preCommit } from "../../git/hooks.js"
import { setEntries, writeTree } from "../../git/indexFile.js"
import { toRaw } from "../../git/rawPaths.js"
import { isTrunkName } from "../../git/refs.js"
import { differences, type Edits, editsOf, editTree } from "../../git/treeObjects.js"
import { messageText } from "../../git/write.js"
import type { Environment } from "../../process/Runner.js"
import { stageSelection } from "../commit/git/stage.js"
import type { Answer } from "../common.js"
import { refuseMarkers } from "../conflicts/git/stages.js"
import type { Context } from "../git/context.js"
import { refusedByHook } from "../git/hooks.js"
import { lockIndex } from "../git/indexLock.js"
import { indexRows } from "../git/restage.js"
import { scratchIndex } from "../git/scratchIndex.js"
import { uncommittedPieces } from "../hunks/git.js"
import { isEmpty } from "../hunks/hunks.js"
import { diskEdits, wholly } from "../hunks/pieces.js"
import { repoError } from "../RepoError.js"
import { commitAt } from "../reader.js"
import { assignHunks } from "./absorb.js"
import { descendants, detach, insertAbove, insertBelow, planFor, remove, type Step } from "./git/plan.js"
import { rewrite, unchanged } from "./git/rewrite.js"
import { openSession, type Session } from "./git/session.js"
import type { AmendOptions, HistoryWrites } from "./history.js"
import { wouldVanish } from "./refusals.js"
import {
  dropRequest,
  noticeOtherEnd,
  noticeStillHeld,
  pathsBetween,
  reorderRequest,
  requireHeld,
  splitRequest,
  squashRequest,
} from "./requests.js"

/** A new message, as the `commit-msg` hook leaves it. */
const checkedMessage = ({ git, fs, mayHaveHook }: Session, text: string): Answer<string> =>
  Effect.gen(function* () {
    if (!(yield* mayHaveHook("commit-msg"))) return yield* messageText(text)
    const { refusal, message } = yield* commitMsg(git, fs, yield* messageText(text))
    return yield* refusal === null ? messageText(message) : refusedByHook("message", refusal)
  })

/** The tree of a scratch index, as the `pre-commit` hook leaves it. */
const checkedTree = ({ git, mayHaveHook }: Session, env: Environment): Answer<string> =>
  Effect.gen(function* () {
    const refusal = (yield* mayHaveHook("pre-commit")) ? yield* preCommit(git, env) : null
    return yield* refusal === null ? writeTree(git, env) : refusedByHook("changes", refusal)
  })

/** For changes that go from the files into the head's history: the head must end with them, and the files stay. */
const endingAs = (session: Session, expected: string) => (tree: string) =>
  tree === expected
    ? Effect.succeed({ files: null })
    : Effect.flatMap(pathsBetween(session, expected, tree), wouldVanish)

const amend = (session: Session, { rev = "HEAD", untrack = [], ...options }: AmendOptions) =>
  Effect.gen(function* () {
    const { head, store } = session
    const target = yield* commitAt(session, rev)
    yield* requireHeld(session, target.id, untrack)
    const index = isEmpty(options) ? undefined : yield* lockIndex(session)
    const [plan, selection] = yield* Effect.all(
      [
        planFor(session, [target.id]),
        index === undefined ? Effect.succeed(null) : stageSelection(session, store, Effect.succeed(head.id), options),
      ],
      { concurrency: 2 },
    )
    const selected = selection === null ? head.tree : yield* checkedTree(session, selection.env)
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
    return yield* Effect.tap(rewrite(session, plan, { verb: "amend", index, ...how }), () =>
      noticeStillHeld(session, target, untrack),
    )
  })

/** Where this branch's own commits end: at the remotes' default branches or, without any, at a local trunk. */
const basesOf = ({ defaults, branches }: Session): ReadonlyArray<string> => {
  const trunks = branches.filter(({ ref, current }) => !current && isTrunkName(ref))
  return (defaults.length > 0 ? defaults : trunks).map(({ id }) => id)
}

const absorb = (session: Session, { paths, dryRun }: Parameters<HistoryWrites["absorb"]>[0] = {}) =>
  Effect.gen(function* () {
    const { git, head, store } = session
    const index = dryRun ? undefined : yield* lockIndex(session)
    const { pieces, editsFor } = yield* uncommittedPieces(session, head.id, paths)
    const { targets, report } = yield* assignHunks(session, pieces, { head: head.id, bases: basesOf(session) })
    if (dryRun || targets.length === 0) return { ...unchanged(session), ...report }

    const all = wholly(targets.flatMap(({ hunks }) => hunks))
    const onDisk = diskEdits(all)
    yield* refuseMarkers(session, "disk", (path) => onDisk.has(toRaw(path)))
    const plan = yield* planFor(
      session,
      targets.map(({ id }) => id),
    )
    for (const { id, hunks } of targets) {
      const to = yield* editTree(store, head.tree, yield* editsFor(store, wholly(hunks)))
      plan.stepOf(id).changes = [...plan.stepOf(id).changes, { from: head.tree, to }]
    }
    const edits = yield* editsFor(store, all)
    const env = yield* scratchIndex(session, head.id, [])
    yield* Effect.zipRight(store.flush, setEntries(git, indexRows(store, edits), env))
    const expected = yield* editTree(store, head.tree, edits)
    if ((yield* checkedTree(session, env)) !== expected) {
      return yield* repoError("Rejected", "The pre-commit hook changed the files; look at them, and absorb again.")
    }
    const workingCopy = endingAs(session, expected)
    return { ...(yield* rewrite(session, plan, { verb: "absorb", index, onDisk, workingCopy })), ...report }
  })

/** Rewrites, on git. */
export const gitHistory = (context: Context): HistoryWrites => {
  const inSession = <A, E, R>(body: (session: Session) => Effect.Effect<A, E, R>) =>
    Effect.scoped(Effect.flatMap(openSession(context), body))
  return {
    amend: (options) => inSession((session) => amend(session, options)),
    absorb: (options) => inSession((session) => absorb(session, options)),

    squash: (rev, { into, message } = {}) =>
      inSession((session) =>
        Effect.gen(function* () {
          const { target, sources, joined } = yield* squashRequest(session, rev, into)
          const plan = yield* planFor(session, [target.id, ...sources.map(({ id }) => id)])
          const [step, given] = [plan.stepOf(target.id), sources.map(({ id }) => plan.stepOf(id))]
          // The plan has parents before their children, which is the order that their changes need.
          const parts = new Set([step, ...given])
          step.changes = [...plan.steps].filter((each) => parts.has(each)).flatMap(({ changes }) => changes)
          step.message = message === undefined ? joined : yield* checkedMessage(session, message)
          for (const source of given) remove(plan, source, step)
          const result = yield* rewrite(session, plan, { verb: "squash" })
          return yield* Effect.as(noticeOtherEnd(session, result.previousHead, result.head), result)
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
          const plan = yield* planFor(session, [request.moved.id, request.anchor.id])
          const [step, anchor] = [plan.stepOf(request.moved.id), plan.stepOf(request.anchor.id)]
          const insert = request.side === "before" ? insertBelow : insertAbove
          detach(plan, step)
          insert(plan, step, anchor)
          const result = yield* rewrite(session, plan, { verb: "reorder" })
          return yield* Effect.as(noticeOtherEnd(session, result.previousHead, result.head), result)
        }),
      ),

    drop: (rev, { keepChanges } = {}) =>
      inSession((session) =>
        Effect.gen(function* () {
          const commits = yield* dropRequest(session, rev)
          const plan = yield* planFor(
            session,
            commits.map(({ id }) => id),
          )
          const steps = commits.map(({ id }) => plan.stepOf(id))
          const ours = steps
            .slice(-1)
            .some((step) => [...descendants(plan, step)].some(({ commit }) => commit.id === session.head.id))
          const [first, last] = [steps[0]?.changes[0], steps.at(-1)?.changes[0]]
          for (const step of steps) remove(plan, step, null)
          // The files have this branch's changes already, and get those of another.
          const files = ours || !first || !last ? null : { from: first.from, to: last.to }
          const workingCopy = keepChanges ? () => Effect.succeed({ files }) : undefined
          return yield* rewrite(session, plan, { verb: "drop", workingCopy })
        }),
      ),
  }
}
