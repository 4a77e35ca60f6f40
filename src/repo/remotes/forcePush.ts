// Each ref is leased at the id that the remote has just reported, so what was checked is exactly what is replaced.

import * as Effect from "effect/Effect"
import type { CredentialError } from "../../credentials/CredentialProvider.js"
import type { PushDestination, RemoteState } from "../../git/client/push.js"
import { commitsOnlyIn, withoutCopies } from "../../git/plumbing/history.js"
import { isTrunkName, shortName } from "../../git/plumbing/refs.js"
import { branchName } from "../../git/refName.js"
import { isTrunk } from "../branches/trunks.js"
import { idSet, listCommits, signatureSet } from "../compare/commits.js"
import { isSquashedInto } from "../compare/squashed.js"
import type { GitContext } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import { type Failure, hasReason, listed, quoted, repoError } from "../RepoError.js"
import { type Lineage, sinceLastSync } from "./lineage.js"
import { lostCommits } from "./lostCommits.js"
import { type Pusher, pickBranch, pickDestination, refIfDifferent } from "./push.js"
import type { ForcePushed, ForcePushOptions } from "./remotes.js"
import { pushTarget, remoteLabel, requireDefaultPush } from "./target.js"

interface RestoreTips {
  readonly theirs: string
  readonly ours: string
  readonly trunk: string | undefined
}

/**
 * The commits that the push would bring back after someone removed them from the remote branch, perhaps for holding a
 * secret. Only removals since the local branch was last in sync count. `formerTips` are the remote's, oldest first.
 */
const restoredCommits = (
  { git }: GitContext,
  lineage: Lineage,
  { theirs, ours, trunk }: RestoreTips,
  formerTips: ReadonlyArray<string>,
) =>
  Effect.gen(function* () {
    const staying = trunk === undefined ? [theirs] : [theirs, trunk]
    const removedFrom = (tips: ReadonlyArray<string>) => Effect.map(commitsOnlyIn(git, tips, staying), signatureSet)
    if (formerTips.every((tip) => tip === theirs)) return []
    const removed = yield* removedFrom(formerTips)
    if (removed.size === 0) return []

    const replaced = signatureSet(yield* commitsOnlyIn(git, [theirs], [ours]))
    const restored = (yield* commitsOnlyIn(git, [ours], staying)).filter(
      ({ signature, isMerge }) => !isMerge && removed.has(signature) && !replaced.has(signature),
    )
    if (restored.length === 0) return []

    // An older removal was the user's own, or they have picked the commit again on purpose.
    const localTips = (yield* lineage.moves).map(({ to }) => to)
    const sinceSync = yield* removedFrom(sinceLastSync(localTips, [...formerTips, theirs]))
    return restored.filter(({ signature }) => sinceSync.has(signature))
  })

/** One branch of a forced push. */
interface ForcedBranch extends Pick<ForcePushOptions, "expected" | "delete"> {
  readonly name: string
}

interface PlannedBranch extends ForcedBranch {
  readonly target: string
  /** The local branch's commit. Only a deletion can do without. */
  readonly id: string | null
}

const expectedId = (text: string) =>
  /^[0-9a-f]{7,64}$/i.test(text)
    ? Effect.succeed(text.toLowerCase())
    : repoError("Invalid", `${quoted(text)} is no commit id; give at least 7 digits of the remote's tip as expected.`)

/** The restored commits of the local branches that this one is stacked on, which the push publishes too. */
const restoredBelow = (
  pusher: Pusher,
  remote: string,
  { theirs, ours, trunk }: RestoreTips,
  pushed: ReadonlyArray<ForcedBranch>,
) =>
  Effect.gen(function* () {
    const others = (yield* pusher.branches).filter(
      ({ name }) => !isTrunk(name, null) && !pushed.some((branch) => branch.name === name),
    )
    if (others.length === 0) return undefined
    const beyondTrunk = (tip: string) => commitsOnlyIn(pusher.store.git, [tip], trunk === undefined ? [] : [trunk])
    const own = idSet(yield* beyondTrunk(ours))
    for (const { name, id } of others.filter(({ id }) => own.has(id))) {
      const lineage = yield* pusher.lineage(name)
      const formerTips = yield* lineage.remoteTips(remote, name)
      const last = formerTips.at(-1)
      if (last === undefined) continue
      const restored = yield* restoredCommits(pusher.store, lineage, { theirs: last, ours: id, trunk }, formerTips)
      const commits = restored.length === 0 ? [] : withoutCopies(restored, yield* beyondTrunk(theirs))
      if (commits.length > 0) return { name, commits }
    }
    return undefined
  })

const rejected = (message: string) => repoError("Rejected", message)

/** Refuses unless the remote's branch can be replaced or deleted without losing someone's work. */
const requireSafe = (
  pusher: Pusher,
  to: PushDestination,
  state: RemoteState,
  { name, target, id, expected, delete: isDeletion }: PlannedBranch,
  all: ReadonlyArray<PlannedBranch>,
) =>
  Effect.gen(function* () {
    const where = `${shortName(target)} on ${remoteLabel(to)}`
    const theirs = state.ids.get(target)
    if (state.head === null ? isTrunkName(target) : state.head === target) {
      return yield* rejected(`${where} is the default branch, and is never forced; revert and push instead.`)
    }
    if (theirs === undefined && (isDeletion || expected !== undefined)) {
      return yield* repoError("NotFound", `There is no branch ${where}; fetch to see what the remote has.`)
    }
    if (theirs === undefined || (expected !== undefined && theirs.startsWith(expected))) return
    if (expected !== undefined) {
      return yield* rejected(`${where} is at ${theirs}, not at ${expected}; fetch and look at what is new.`)
    }

    const { client } = pusher.store
    if (isTrunk(shortName(target), null) && (isDeletion || id === null || !(yield* client.isAncestor(theirs, id)))) {
      const instead = isDeletion ? "" : "pull and push instead, or "
      return yield* rejected(
        `${where} is a trunk, so others may build on it; ${instead}give ${theirs} as expected to ${isDeletion ? "delete" : "replace"} it.`,
      )
    }

    const trunk = state.ids.get("HEAD")
    const others = [trunk, ...all.map((branch) => branch.id)].filter((other) => typeof other === "string")
    const lineage = yield* pusher.lineage(name)
    const lost =
      id === null
        ? yield* commitsOnlyIn(pusher.store.git, [theirs], others)
        : yield* lostCommits(pusher.store, lineage, { theirs, ours: id, others, trunk })
    if (lost.length === 0) {
      if (id === null || isDeletion || typeof to !== "string") return
      const formerTips = yield* lineage.remoteTips(to, shortName(target))
      const tips = { theirs, ours: id, trunk }
      const commits = yield* restoredCommits(pusher.store, lineage, tips, formerTips)
      const restored =
        commits.length > 0 ? { name: shortName(target), commits } : yield* restoredBelow(pusher, to, tips, all)
      if (restored === undefined) return
      return yield* rejected(
        `Someone took commits off ${restored.name} on ${remoteLabel(to)}, and that removal would be lost: ${listCommits(restored.commits)}; drop them, or give ${theirs} as expected to bring them back.`,
      )
    }
    if (isDeletion && trunk !== undefined && (yield* isSquashedInto(pusher.store, theirs, trunk))) return
    const keep = isDeletion ? "check that branch out to keep them" : "pull or cherry-pick them"
    return yield* rejected(
      `${where} has commits that would be lost: ${listCommits(lost)}; fetch and ${keep}, or give ${theirs} as expected to discard them.`,
    )
  })

/** Replaces or deletes remote branches, all or none. They go to the remote of the first. */
const forcePushAll = (
  pusher: Pusher,
  branches: ReadonlyArray<ForcedBranch>,
  remote: string | undefined,
): Effect.Effect<ReadonlyArray<ForcePushed>, Failure | CredentialError> =>
  Effect.gen(function* () {
    const { client } = pusher.store
    if (branches[0] === undefined) return []
    const settings = yield* client.listConfig
    const to = yield* pickDestination(pusher, settings, remote, branches[0].name)
    const plan = yield* Effect.forEach(branches, (branch) =>
      Effect.gen(function* () {
        const local = pusher.branchId(yield* branchName(branch.name))
        const isAbsent = hasReason("NotFound")
        return {
          ...branch,
          expected: branch.expected === undefined ? undefined : yield* expectedId(branch.expected),
          id: yield* branch.delete ? Effect.catchIf(local, isAbsent, () => Effect.succeed(null)) : local,
          target: yield* pushTarget(client, settings, to, branch.name),
        }
      }),
    )
    const targets = plan.map(({ target }) => target)
    if (new Set(targets).size < targets.length) {
      const names = listed(plan.map(({ name }) => name))
      return yield* repoError("Invalid", `Some of ${names} go to the same branch of ${remoteLabel(to)}; push only one.`)
    }
    const state = yield* client.remoteState(to, targets, { fetch: true })
    yield* Effect.forEach(plan, (branch) => requireSafe(pusher, to, state, branch, plan))

    const updates = plan.map(({ name, id, target, delete: isDeletion }) => ({
      target,
      forceIfAt: state.ids.get(target) ?? null,
      // By id, since the branch may have moved since it was checked.
      ...(isDeletion || id === null ? { source: null } : { source: id, branch: { name, id } }),
    }))
    const outcomes = yield* pusher.send(settings, to, updates)
    return plan.map(({ name, target }, index) => ({
      remote: remoteLabel(to),
      branch: name,
      ...refIfDifferent(name, target),
      id: updates[index]?.source ?? null,
      previousId: state.ids.get(target) ?? null,
      outcome: outcomes[index] ?? "forced",
    }))
  }).pipe(mapGitErrors)

export const forcePushBranches = (pusher: Pusher, names: ReadonlyArray<string>, remote: string | undefined) => {
  const branches = names.map((name) => ({ name }))
  return forcePushAll(pusher, branches, remote)
}

/** Replaces or deletes one remote branch. */
export const forcePush = (pusher: Pusher, { branch, remote, ...options }: ForcePushOptions) =>
  Effect.gen(function* () {
    if (options.delete && branch === undefined) return yield* repoError("Invalid", "Name the branch to delete.")
    const name = yield* pickBranch(pusher, branch)
    if (branch === undefined) {
      const settings = yield* mapGitErrors(pusher.store.client.listConfig)
      const to = yield* pickDestination(pusher, settings, remote, name)
      yield* mapGitErrors(requireDefaultPush(pusher, settings, to, name))
    }
    const [pushed] = yield* forcePushAll(pusher, [{ ...options, name }], remote)
    return yield* Effect.orDie(Effect.fromNullable(pushed))
  })
