import * as Effect from "effect/Effect"
import { revision } from "../../git/arguments.js"
import { moveOtherBranch } from "../../git/client/branches.js"
import { resetBranch } from "../../git/client/checkout.js"
import { isEnabled } from "../../git/plumbing/config.js"
import { postCheckout } from "../../git/plumbing/hooks.js"
import { configuredSorting, sortedNames } from "../../git/plumbing/refOrder.js"
import { branchesWith, readHead, readRef } from "../../git/plumbing/refs.js"
import { differences, SUBMODULE } from "../../git/plumbing/treeObjects.js"
import { branchName, refName } from "../../git/refName.js"
import * as Feedback from "../../process/Feedback.js"
import type { RepoEffect } from "../common.js"
import { isSquashedInto } from "../compare/squashed.js"
import { planCarryingEdits } from "../git/carry.js"
import {
  currentBranch,
  currentPosition,
  type GitContext,
  type GitWriter,
  rebasedBranch,
  requireIdle,
  requireReady,
  requireWorkingTree,
} from "../git/context.js"
import { mapGitErrors, unknownRevision } from "../git/errors.js"
import { checkoutFootprint } from "../git/footprints.js"
import { expandPrevious, resolve, resolveQuickly } from "../git/revisions.js"
import type { Unlocked } from "../guard.js"
import type { Head } from "../journal/entry.js"
import { quoted, repoError } from "../RepoError.js"
import { treeOf } from "../reader.js"
import { asList, BY_NAME, inOrderOf, matchingRefs, refListCache } from "../refLists.js"
import { headEndsAt } from "../transaction/ownChanges.js"
import type { Footprint } from "../transaction/plan.js"
import type { Transact, Transaction } from "../transaction/transaction.js"
import { type Branch, type BranchReads, type BranchWrites, editsConflict, remoteBranch } from "./branches.js"
import { mayGuess, mayTrack, pickRemoteBranch, trackFetched } from "./tracking.js"

const listBranches = (context: GitContext): BranchReads["listBranches"] => {
  const { client, git } = context
  const last = refListCache<ReadonlyArray<Branch>>(context.fs)
  const local = Effect.zipWith(client.branches, rebasedBranch(context), (branches, rebased) =>
    branches.map((branch) => ({
      ...branch,
      current: branch.current || branch.name === rebased,
      upstreamGone: branch.upstream !== null && branch.ahead === null,
    })),
  ).pipe(mapGitErrors)

  const all = refListCache<ReadonlyArray<Branch>>(context.fs)(client, null, local)

  return ({ remote, pattern, contains, sort, sortKeys } = {}) =>
    Effect.gen(function* () {
      const ids = yield* Effect.forEach(asList(contains), (rev) => resolve(client, rev))
      const kind = remote ? "remotes" : "heads"
      const sorting = sort === "name" ? BY_NAME : yield* mapGitErrors(configuredSorting(git, kind, sortKeys))
      const list = Effect.gen(function* () {
        const found = matchingRefs(remote ? (yield* client.remoteBranches).map(remoteBranch) : yield* all, pattern)
        const branches = sorting.keys.length === 0 ? found : inOrderOf(found, yield* sortedNames(git, kind, sorting))
        if (ids.length === 0) return branches
        const having = yield* branchesWith(git, ids, kind)
        return branches.filter(({ name }) => having.has(name))
      })
      return yield* last(client, [remote, pattern, ids, sorting], mapGitErrors(list))
    })
}

const refOf = (name: string): string => `refs/heads/${name}`

/** The commit of a branch, or null when there is no such branch. */
export const branchId = (context: GitContext, name: string) =>
  Effect.flatMap(branchName(name), () => readRef(context, refOf(name)))

/** The commit of a branch that must exist. */
export const existingBranch = (context: GitContext, name: string) =>
  Effect.gen(function* () {
    const id = yield* branchId(context, name)
    if (id !== null) return id
    return yield* refOf(name) === (yield* readHead(context)).ref
      ? repoError("NotFound", `The branch ${quoted(name)} has no commits yet; commit first.`)
      : repoError("NotFound", `There is no branch ${quoted(name)}; list the branches.`)
  })

/** The start point to give git for a new branch. git sets up tracking only from a ref's name, never from an id. */
export const branchStartPoint = (context: GitContext, name: string, rev: string | undefined, id: string | null) =>
  Effect.gen(function* () {
    if (rev === undefined) return { useSettings: true }
    const useSettings = (yield* Effect.isSuccess(refName(rev))) && (yield* mayTrack(context, name, rev))
    return { rev: useSettings ? rev : (id ?? undefined), useSettings }
  })

const hookFailed = (said: string) => Feedback.notice(`The switch was made, but the post-checkout hook failed: ${said}`)

const recursesIntoSubmodules = ({ git }: GitContext, files: NonNullable<Footprint["files"]>): RepoEffect<boolean> =>
  files.some(({ after }) => after?.mode === SUBMODULE) ? isEnabled(git, "submodule.recurse") : Effect.succeed(false)

/** Runs a git switch. Its exit code is the post-checkout hook's, although that runs after the switch is made. */
const switchTo = (
  tx: Transaction,
  target: Head,
  command: (writer: GitWriter) => RepoEffect<void>,
  more: Footprint = {},
) =>
  Effect.gen(function* () {
    const { files, spares } = yield* checkoutFootprint(tx, (yield* tx.head).id, target.id)
    const recurses = yield* recursesIntoSubmodules(tx, files)
    yield* tx.run({ ...more, files, spares, recurses, head: headEndsAt(target) }, (writer) =>
      Effect.catchTag(command(writer), "ProcessExit", (error) =>
        Effect.flatMap(tx.head, ({ ref, id }) =>
          error.exitCode === 1 && ref === target.ref && (ref !== null || id === target.id)
            ? hookFailed(error.message)
            : Effect.fail(error),
        ),
      ),
    )
  })

/** git creates the branch from a remote one, if just one remote has it or `checkout.defaultRemote` picks one. */
const switchToRemote = (tx: Transaction, name: string) =>
  Effect.gen(function* () {
    const remotes = (yield* tx.client.remotes).map(({ name }) => name)
    if (!(yield* mayGuess(tx))) return yield* unknownRevision(name)
    const all = yield* Effect.forEach(remotes, (remote) =>
      Effect.map(readRef(tx, `refs/remotes/${remote}/${name}`), (id) => ({ remote, id })),
    )
    const found = yield* pickRemoteBranch(
      tx,
      all.filter(({ id }) => id !== null),
    )
    const id = found?.id ?? (yield* tx.head).id
    yield* tx.run({ config: remotes.map((remote) => `remote.${remote}`) }, (writer) => trackFetched(writer, name))
    const made = { newRefs: [refOf(name)], config: [`branch.${name}`] }
    yield* switchTo(tx, { ref: refOf(name), id }, ({ client }) => client.switchBranch(name), made)
  })

const checkout = (tx: Transaction, typed: string) =>
  Effect.gen(function* () {
    const reference = yield* expandPrevious(tx, typed)
    yield* Effect.all([requireWorkingTree(tx), revision(reference), requireIdle(tx)])
    const before = yield* currentPosition(tx)
    if (![before.branch, "HEAD", "@"].includes(reference)) {
      const name = reference.replace(/^refs\/heads\//, "")
      const couldBeBranch = yield* Effect.isSuccess(branchName(name))
      const id = couldBeBranch ? yield* branchId(tx, name) : null
      yield* id !== null
        ? switchTo(tx, { ref: refOf(name), id }, ({ client }) => client.switchBranch(name))
        : Effect.matchEffect(resolve(tx.client, reference), {
            onSuccess: (id) => switchTo(tx, { ref: null, id }, ({ client }) => client.detach(id)),
            onFailure: (error) =>
              couldBeBranch && error._tag === "RepoError" ? switchToRemote(tx, name) : Effect.fail(error),
          })
    }
    return { ...(yield* currentPosition(tx)), previousHead: before.head }
  })

const moveCurrentBranch = (tx: Transaction, name: string, from: string, to: string) =>
  Effect.gen(function* () {
    yield* requireReady(tx)
    const moved = { from: yield* treeOf(tx, from), to: yield* treeOf(tx, to) }
    // Only git's own checkout reaches into submodules.
    if (yield* recursesIntoSubmodules(tx, yield* differences(tx.store, moved.from, moved.to))) {
      return yield* switchTo(tx, { ref: refOf(name), id: to }, ({ git }) => resetBranch(git, name, to))
    }
    yield* tx.lockIndex.pipe(
      Effect.zipRight(planCarryingEdits(tx, { head: moved.from, files: moved, staged: moved, refusal: editsConflict })),
      Effect.flatMap((plan) =>
        tx.apply({ ...plan, refs: [{ name: refOf(name), from, to }], reason: `branch: Reset to ${to}` }),
      ),
      Effect.scoped,
    )
    const refusal = yield* postCheckout(tx.git, from, to)
    if (refusal !== null) yield* hookFailed(refusal)
  })

/** git alone would refuse a branch that is merged here but not into its upstream. */
const isMerged = (context: GitContext, id: string) =>
  Effect.exists(["HEAD", "@{upstream}"], (rev) =>
    Effect.gen(function* () {
      const into = yield* context.client.resolveCommit(rev)
      return (
        into !== null && ((yield* context.client.isAncestor(id, into)) || (yield* isSquashedInto(context, id, into)))
      )
    }),
  )

/** Branches, on git. */
export const gitBranches = (context: GitContext, transact: Transact): BranchReads & Unlocked<BranchWrites> => ({
  currentBranch: mapGitErrors(currentBranch(context)),
  listBranches: listBranches(context),
  checkout: (reference) => transact((tx) => checkout(tx, reference)),
  // git never rewrites a commit when a file is saved, so new work always starts as a child of what is checked out.
  newChild: (reference) => transact((tx) => checkout(tx, reference)),
  createBranch: (name, { rev, checkout } = {}) =>
    transact((tx) =>
      Effect.gen(function* () {
        const made = { newRefs: [refOf(yield* branchName(name))], config: [`branch.${name}`] }
        const id = checkout && rev === undefined ? (yield* tx.head).id : yield* resolveQuickly(tx, rev ?? "HEAD")
        const start = yield* branchStartPoint(tx, name, rev, id)
        if (!checkout) yield* tx.run(made, ({ client }) => client.createBranch(name, start))
        else {
          yield* Effect.zipRight(requireWorkingTree(tx), requireIdle(tx))
          yield* switchTo(tx, { ref: refOf(name), id }, ({ client }) => client.switchToNewBranch(name, start), made)
        }
        return { name, id }
      }),
    ),
  deleteBranch: (name, { force } = {}) =>
    transact((tx) =>
      Effect.gen(function* () {
        const id = yield* existingBranch(tx, name)
        const options = { force: force || (yield* isMerged(tx, id)) }
        yield* tx.run({ refs: [refOf(name)], config: [`branch.${name}`] }, ({ client }) =>
          client.deleteBranch(name, options),
        )
        return { name, id }
      }),
    ),
  moveBranch: (name, rev) =>
    transact((tx) =>
      Effect.gen(function* () {
        const [previousId, id] = [yield* existingBranch(tx, name), yield* resolveQuickly(tx, rev)]
        yield* tx.client.bare || name !== (yield* currentBranch(tx))
          ? tx.run({ refs: [refOf(name)] }, ({ git }) => moveOtherBranch(git, name, id))
          : moveCurrentBranch(tx, name, previousId, id)
        return { name, id, previousId }
      }),
    ),
  renameBranch: (oldName, name) =>
    transact((tx) =>
      Effect.gen(function* () {
        yield* Effect.zipRight(branchName(name), branchName(oldName))
        const [id, isCurrent] = [yield* branchId(tx, oldName), (yield* tx.head).ref === refOf(oldName)]
        // The current branch can be renamed before its first commit, when it has no ref yet.
        if (id === null && !isCurrent) yield* existingBranch(tx, oldName)
        const footprint = {
          newRefs: [oldName, name].map(refOf),
          config: [oldName, name].map((it) => `branch.${it}`),
          head: isCurrent ? headEndsAt({ ref: refOf(name), id }) : undefined,
        }
        yield* tx.run(footprint, ({ client }) => Effect.uninterruptible(client.renameBranch(oldName, name)))
        return { name, id }
      }),
    ),
})
