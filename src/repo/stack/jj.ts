import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { commitsOnlyIn, hasCopy, type Summary } from "../../git/plumbing/history.js"
import { atOperation, changeId, commitId, union } from "../../jj/quote.js"
import type { RepoEffect } from "../common.js"
import { refuseDroppingMergeChanges } from "../git/mergeChanges.js"
import { stashEdits } from "../integrate/jj/autostash.js"
import { stopOrFinishRestack } from "../integrate/jj/steps.js"
import { noticeEditsStashed } from "../integrate/results.js"
import type { JjContext, JjWriter } from "../jj/context.js"
import { runPreRebase } from "../jj/hooks.js"
import { locate, type Position, toMoved } from "../jj/position.js"
import { onWorkingCopy } from "../jj/preconditions.js"
import { localSide, orRoot } from "../jj/revisions.js"
import {
  advanceBranch,
  isEditingHistory,
  refuseOverwritingEdits,
  requireIdentity,
  requireIdle,
  requireNotCheckedOut,
  switchTo,
} from "../jj/steps.js"
import { rewrite } from "../jj/transaction/transaction.js"
import { repoError } from "../RepoError.js"
import { jjSource } from "./jj/source.js"
import { fixedBases, noticeDiscarded, planRestack, type RestackStep, toRemoteTip, wouldConflict } from "./plan.js"
import { readStack, type StackMember, toStackBranches } from "./read.js"
import { trunksOf } from "./source.js"
import type { Restacked, RestackOptions, StackReads, StackWrites } from "./stack.js"

/** Copies commits, in their order, onto a revset, and gives the last copy. */
const copyAll = ({ jj, view }: JjWriter, commits: ReadonlyArray<Summary>, start: string): RepoEffect<string> =>
  Effect.reduce(commits, start, (onto, { id }) =>
    Effect.gen(function* () {
      const before = yield* view.operations.current
      yield* jj.duplicate(commitId(id), { onto })
      const [made] = yield* view.commits({ revset: `(${onto})+ ~ ${atOperation(before.id, `(${onto})+`)} ~ @` })
      return made === undefined ? yield* Effect.dieMessage("jj made no copy.") : commitId(made.id)
    }),
  )

/**
 * Moves one branch. Earlier steps have rewritten its commits, so they are found by change id. Those not in `changeOf`
 * are copied: a trunk has them too, or they lie under merged ones.
 */
const moveBranch = (writer: JjWriter, { member, onto }: RestackStep, changeOf: ReadonlyMap<string, string>) =>
  Effect.gen(function* () {
    const { name, added } = member
    const [own, shared] = Arr.partition(member.own, ({ id }) => !changeOf.has(id))
    const parent = typeof onto === "string" ? commitId(onto) : localSide(onto.member.name)
    const copied = shared.filter(({ isMerge }) => !isMerge)
    const to = yield* copyAll(writer, copied, parent)
    const roots = own.filter(({ parents }) => !own.some(({ id }) => parents.includes(id)))
    const changes = union(roots.map(({ id }) => changeId(changeOf.get(id) ?? "")))
    if (own.length > 0)
      yield* writer.jj.rebase({ source: `roots(${changes} & ::${localSide(name)} ~ ::${to})`, onto: to })
    // A merge of the parent's former tip would bring that along.
    const now = (id: string) => `(${changeId(changeOf.get(id) ?? "")} & ::${localSide(name)})`
    for (const { id, parents } of own.filter((commit) => commit.isMerge && !roots.includes(commit))) {
      if (!parents.some((parent) => member.outdated.includes(parent))) continue
      const sides = parents.map((parent) => (own.some((it) => it.id === parent) ? now(parent) : to))
      yield* writer.jj.rebase({ source: now(id), onto: Arr.dedupe(sides) })
    }
    if (own.length > 0 && added.length === 0) return
    const top = yield* copyAll(writer, added, own.length > 0 ? localSide(name) : to)
    yield* writer.jj.bookmarks.set(name, top, { allowBackwards: true })
  })

/** A fetch moves a bookmark but not the working copy. This moves that too, if the branch has kept its commit. */
const catchUp = (writer: JjWriter, from: Position, members: ReadonlyArray<StackMember>): RepoEffect<Position> =>
  Effect.gen(function* () {
    const { branch, head, pinned, status } = from
    const member = members.find(({ name, pushed }) => name === branch && pushed)
    if (member === undefined || head === null || !pinned || isEditingHistory(from)) return from
    if (status.targets.some(({ name, ancestor }) => name === branch && ancestor)) return from
    const [left] = yield* commitsOnlyIn((yield* writer.store).git, [head], [member.id], 1)
    if (left !== undefined && !hasCopy(member.own, left)) return from
    yield* switchTo(writer, from, member.id)
    yield* advanceBranch(writer, from)
    return yield* locate(writer)
  })

const restack = (writer: JjWriter, position: Position, options: RestackOptions): RepoEffect<Restacked> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    yield* requireIdle(position)
    const source = yield* jjSource(writer, position, options)
    const { members, behind, merged, ...plan } = yield* planRestack(source, options)
    const from = yield* catchUp(writer, position, members)
    const onlyFollows = behind.filter(({ name }) => !plan.moves.some(({ member }) => member.name === name))
    const moves = [...onlyFollows.map(toRemoteTip), ...plan.moves]
    const [onto] = fixedBases(moves)
    if (onto === undefined) {
      return {
        outcome: from === position ? "upToDate" : "completed",
        ...toMoved(position, from),
        conflicts: [],
        merged,
      }
    }

    // After `jj edit`, or with a bookmark on it, the working-copy commit is the one to come back to.
    const home = isEditingHistory(from) ? from.status.workingCopy : from.status.parent
    if (home === null) return yield* repoError("NoBranch", "The working copy is on no commit; check out a branch.")
    yield* Effect.zipRight(requireIdentity(from), runPreRebase(writer, from, onto))
    const start = { ...from, saved: { branch: from.branch, head: home.id } }
    const refs = yield* view.bookmarks.list
    let here = from
    for (const { member, onto } of moves) {
      yield* requireNotCheckedOut(writer, member.name)
      // An edit to a file of the stack would come along to a conflicted commit, and end up in its resolution.
      for (const to of isEditingHistory(from) ? [] : [member.head, ...(typeof onto === "string" ? [onto] : [])]) {
        here = yield* stashEdits(writer, here, start.saved, { from: orRoot(member.base), to: commitId(to) })
        if (to === onto) yield* refuseOverwritingEdits(writer, here, member.base, onto)
      }
      // An untracked remote bookmark is immutable. Tracking one that differs leaves the local bookmark conflicted.
      const untracked = refs.find(
        ({ name, remote, tracked }) => name === member.name && remote === source.remote && !tracked,
      )
      if (untracked?.remote) yield* jj.bookmarks.track(member.name, untracked.remote)
      if (untracked !== undefined || member.head !== member.id) {
        yield* jj.bookmarks.set(member.name, commitId(member.head), { allowBackwards: true })
      }
    }
    const trunks = union(trunksOf(source, { asOnRemote: false }).map(({ id }) => commitId(id)))
    const ranges = plan.moves.map(({ member }) => `(${commitId(member.base ?? "")}..${commitId(member.head)})`)
    const own = `(${union(ranges)} ~ ::${trunks})`
    const [commits, empty] = yield* Effect.all(
      [view.commits({ revset: own }), view.commits({ revset: `${own} & empty()` })],
      { concurrency: 2 },
    )
    const changeOf = new Map(commits.map(({ id, changeId }) => [id, changeId]))
    for (const move of plan.moves) {
      const { member, onto } = move
      const shared = member.own.filter(({ id }) => !changeOf.has(id))
      yield* refuseDroppingMergeChanges(source.store, shared, typeof onto === "string" ? onto : onto.member.head)
      yield* moveBranch(writer, move, changeOf)
    }

    const stack = { onto: fixedBases(moves), branches: moves.map(({ member: { name, id } }) => ({ name, id })) }
    const result = yield* stopOrFinishRestack(writer, start, {
      operation: "rebase",
      tip: home.changeId,
      onto,
      copied: false,
      keep: empty.map((it) => it.changeId),
      stack,
    })
    const isStopped = result.outcome === "conflicts" && result.branches === undefined
    if (isStopped && options.refuseConflicts) return yield* wouldConflict(result.conflicts.map(({ path }) => path))
    yield* noticeDiscarded(plan.moves)
    if (isStopped && here !== from) yield* noticeEditsStashed
    return { ...result, previousHead: position.head, merged }
  })

/** Stacks, on jj. */
export const jjStack = (context: JjContext): StackReads & StackWrites => ({
  stack: (options = {}) =>
    locate(context).pipe(
      Effect.flatMap((position) => jjSource(context, position, options)),
      Effect.flatMap((source) => readStack(source, options)),
      Effect.map(toStackBranches),
      onWorkingCopy(context),
    ),
  restack: (options = {}) => rewrite(context, (writer, position) => restack(writer, position, options)),
})
