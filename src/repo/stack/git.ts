import * as Effect from "effect/Effect"
import { rebaseByTodo, replayTodo } from "../../git/client/integrate.js"
import type { RepoEffect } from "../common.js"
import { currentPosition, type GitContext, type GitWriter, requireReady } from "../git/context.js"
import { unknownRevision } from "../git/errors.js"
import { refuseDroppingMergeChanges } from "../git/mergeChanges.js"
import type { Unlocked } from "../guard.js"
import { runRebase } from "../integrate/git/rebase.js"
import { report } from "../integrate/git/steps.js"
import { OF_RESTACK } from "../integrate/results.js"
import type { Transact, Transaction } from "../transaction/transaction.js"
import { gitSource } from "./git/source.js"
import { fixedBases, noticeDiscarded, planRestack, type RestackStep, toRemoteTip, wouldConflict } from "./plan.js"
import { readStack, toStackBranches } from "./read.js"
import type { Restacked, RestackOptions, StackReads, StackWrites } from "./stack.js"

/** Runs the steps as one git rebase of several branches, so that plain git can continue and abort it too. */
const replay = (tx: Transaction, moves: ReadonlyArray<RestackStep>, { refuseConflicts }: RestackOptions) =>
  Effect.gen(function* () {
    const { branch, head } = yield* currentPosition(tx)
    if (head === null) return yield* unknownRevision("HEAD")
    const [start] = fixedBases(moves)
    if (start === undefined) return yield* report(tx, head, "upToDate")
    const replays = moves.map(({ member, onto }) => ({
      branch: member.name,
      onto: typeof onto === "string" ? onto : moves.indexOf(onto),
      commits: [...member.own, ...member.added].filter(({ isMerge }) => !isMerge).map(({ id }) => id),
    }))
    const todo = replayTodo(replays, { branch, id: head })
    const others = moves
      .map(({ member: { name, id, head }, onto }) => ({ name, id: onto === head ? id : head }))
      .filter(({ name }) => name !== branch)
    const command = (writer: GitWriter) =>
      Effect.tap(rebaseByTodo(writer.git, start, todo), (ended) =>
        ended === "conflicts" && refuseConflicts
          ? Effect.flatMap(tx.client.unmerged, (conflicts) => wouldConflict(conflicts.map(({ path }) => path)))
          : Effect.void,
      )
    const result = yield* runRebase(tx, { head, todo: `reset ${start}\n${todo}`, others }, command, OF_RESTACK)
    return yield* Effect.as(noticeDiscarded(moves), result)
  })

const restack = (tx: Transaction, options: RestackOptions): RepoEffect<Restacked> =>
  Effect.gen(function* () {
    yield* requireReady(tx)
    const source = yield* gitSource(tx, options)
    const { behind, moves, merged } = yield* planRestack(source, options)
    for (const { member, onto } of moves) {
      yield* refuseDroppingMergeChanges(tx, member.own, typeof onto === "string" ? onto : onto.member.head)
    }
    for (const { name, id } of moves.map(({ member }) => member).filter(({ local }) => !local)) {
      yield* tx.run({ newRefs: [`refs/heads/${name}`], config: [`branch.${name}`] }, ({ client }) =>
        Effect.zipRight(client.createBranch(name, { rev: id }), client.setUpstream(name, `${source.remote}/${name}`)),
      )
    }
    if (behind.length === 0) return { ...(yield* replay(tx, moves, options)), merged }

    // A separate rebase, so that a later forced push can see in the reflog that the remote's commits were integrated.
    const followed = yield* replay(tx, behind.map(toRemoteTip), options)
    if (moves.length === 0 || followed.outcome === "conflicts") return { ...followed, merged }
    const result = yield* replay(tx, moves, options)
    const moved = new Map([...(followed.branches ?? []), ...(result.branches ?? [])].map((it) => [it.name, it]))
    const branches = result.branches && [...moved.values()].sort((a, b) => (a.name < b.name ? -1 : 1))
    return { ...result, previousHead: followed.previousHead, ...(branches && { branches }), merged }
  })

/** Stacks, on git. */
export const gitStack = (context: GitContext, transact: Transact): StackReads & Unlocked<StackWrites> => ({
  stack: (options = {}) =>
    Effect.flatMap(gitSource(context, options), (source) => Effect.map(readStack(source, options), toStackBranches)),
  restack: (options = {}) => transact((tx) => restack(tx, options)),
})
