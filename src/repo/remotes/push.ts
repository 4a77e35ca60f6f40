// The rules of a push, for both backends. Each backend supplies its branches and a way to send refs.
import * as Effect from "effect/Effect"
import type { CredentialError } from "../../credentials/CredentialProvider.js"
import type { PushDestination, PushOutcome, PushWrites, RefUpdate } from "../../git/client/push.js"
import type { Plumbing } from "../../git/command.js"
import { addsPointers } from "../../git/plumbing/attributes.js"
import type { Settings } from "../../git/plumbing/config.js"
import { commitsOnlyIn } from "../../git/plumbing/history.js"
import { shortName } from "../../git/plumbing/refs.js"
import { branchName, remoteName, tagName } from "../../git/refName.js"
import type { Ref, RepoEffect } from "../common.js"
import { listCommits } from "../compare/commits.js"
import type { GitContext } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import { type Failure, quoted, repoError } from "../RepoError.js"
import type { Lineage } from "./lineage.js"
import { lostCommits } from "./lostCommits.js"
import type { Pushed, PushedTags, PushOptions, RemoteOptions } from "./remotes.js"
import { pushTarget, remoteLabel, requireDefaultPush, sendOptions } from "./target.js"

/** One ref to send, and the local branch that it comes from, if any. */
export interface Update extends RefUpdate {
  readonly branch?: { readonly name: string; readonly id: string } | undefined
  /** The commit of a tag. */
  readonly tagged?: string | undefined
}

/** What a backend gives to a push. */
export interface Pusher {
  /** The git repository that has the commits and the settings. */
  readonly store: GitContext
  /** The current branch. Refuses in the middle of a rebase, when it still has its old commits. */
  readonly current: RepoEffect<string | null>
  readonly branches: RepoEffect<ReadonlyArray<Ref>>
  readonly branchId: (name: string) => RepoEffect<string>
  /** A tag's commit, once git has a ref for that tag. */
  readonly tagId: (name: string) => RepoEffect<string>
  readonly lineage: (branch: string) => RepoEffect<Lineage>
  readonly destination: (
    settings: Settings,
    names: ReadonlyArray<string>,
    branch: string | null,
  ) => RepoEffect<PushDestination>
  /** Sends all the refs or none. */
  readonly send: (
    settings: Settings,
    to: PushDestination,
    updates: ReadonlyArray<Update>,
  ) => Effect.Effect<ReadonlyArray<PushOutcome>, Failure | CredentialError>
  /** Tells what sending one ref would do. */
  readonly dryRun: (settings: Settings, to: PushDestination, update: Update) => ReturnType<Pusher["send"]>
}

/** A push by git that changes nothing. A branch goes by its id, since on jj git may lack its ref. */
export const dryRunPush = (
  client: Pick<PushWrites, "pushRefs">,
  settings: Settings,
  to: PushDestination,
  update: Update,
) =>
  Effect.flatMap(sendOptions(settings), (options) =>
    mapGitErrors(
      client.pushRefs(to, [{ ...update, source: update.branch?.id ?? update.source }], {
        ...options,
        dryRun: true,
        skipHooks: true,
      }),
    ),
  )

/** The read-only part, which tells where a branch goes. */
export type Router = Pick<Pusher, "store" | "current" | "destination">

/** The branch that was named, else the current one. */
export const pickBranch = (pusher: Router, name: string | undefined): RepoEffect<string> =>
  name !== undefined
    ? branchName(name)
    : Effect.flatMap(pusher.current, (current) =>
        current === null
          ? repoError("NoBranch", "There is no current branch; name one, or create one first.")
          : Effect.succeed(current),
      )

/** The remote that was named, else where the settings send a branch. */
export const pickDestination = (pusher: Router, settings: Settings, given: string | undefined, branch: string | null) =>
  Effect.gen(function* () {
    if (given !== undefined) yield* remoteName(given)
    const names = (yield* mapGitErrors(pusher.store.client.remotes)).map(({ name }) => name)
    if (given === undefined) return yield* pusher.destination(settings, names, branch)
    if (names.includes(given)) return given
    return yield* repoError("NotFound", `There is no remote ${quoted(given)}; list the remotes.`)
  })

/** A result names the remote's ref only where that is not the branch of the same name. */
export const refIfDifferent = (branch: string, ref: string): { readonly ref?: string } =>
  ref === `refs/heads/${branch}` ? {} : { ref }

/** Where `push` would send a branch. */
export const findTarget = (pusher: Router, options: RemoteOptions) =>
  Effect.gen(function* () {
    const { client } = pusher.store
    const name = yield* pickBranch(pusher, options.branch)
    const settings = yield* mapGitErrors(client.listConfig)
    const to = yield* pickDestination(pusher, settings, options.remote, name)
    return { remote: remoteLabel(to), ref: yield* mapGitErrors(pushTarget(client, settings, to, name)) }
  })

/** Advice for a rejected push of a rewritten branch, where a merge would duplicate commits. Null for any other. */
const rewriteAdvice = (pusher: Pusher, to: PushDestination, { branch, target }: BranchUpdate) =>
  Effect.gen(function* () {
    const { store } = pusher
    const { head, ids } = yield* store.client.remoteState(to, [target], { fetch: true })
    const theirs = ids.get(target)
    if (theirs === undefined) return null
    const lost = yield* lostCommits(store, yield* pusher.lineage(branch.name), { theirs, ours: branch.id, others: [] })
    if (lost.length === (yield* commitsOnlyIn(store.git, [theirs], [branch.id])).length) return null
    const rewritten = `${branch.name} was rewritten after it was pushed (non-fast-forward)`
    if (head === target)
      return `${rewritten}, and the default branch is never forced; fetch and rebase onto it, or undo.`
    return lost.length === 0
      ? `${rewritten}; force-push it, since a merge would double its commits.`
      : `${rewritten}, and ${shortName(target)} on ${remoteLabel(to)} also has ${listCommits(lost)}; fetch, cherry-pick those, and force-push.`
  })

type BranchUpdate = Effect.Effect.Success<ReturnType<typeof branchUpdate>>

const branchUpdate = (pusher: Pusher, settings: Settings, to: PushDestination, name: string) =>
  Effect.gen(function* () {
    const id = yield* pusher.branchId(name)
    const target = yield* mapGitErrors(pushTarget(pusher.store.client, settings, to, name))
    return { source: `refs/heads/${name}`, target, branch: { name, id } }
  })

const withAdvice = (pusher: Pusher, to: PushDestination, update: BranchUpdate | undefined) =>
  Effect.catchAll((error: Failure | CredentialError) =>
    update === undefined || !/non-fast-forward|stale info/.test(error.message)
      ? Effect.fail(error)
      : Effect.flatMap(
          Effect.orElseSucceed(rewriteAdvice(pusher, to, update), () => null),
          (advice) => Effect.fail(advice === null ? error : repoError("Rejected", advice)),
        ),
  )

const unforced = (outcome: PushOutcome | undefined): Pushed["outcome"] =>
  outcome === "created" || outcome === "upToDate" ? outcome : "updated"

const pushed = (to: PushDestination, { branch, target }: BranchUpdate, outcome: PushOutcome | undefined): Pushed => ({
  remote: remoteLabel(to),
  branch: branch.name,
  ...refIfDifferent(branch.name, target),
  id: branch.id,
  outcome: unforced(outcome),
})

/** Pushes one branch, never by force. */
export const push = (pusher: Pusher, options: PushOptions): Effect.Effect<Pushed, Failure | CredentialError> =>
  Effect.gen(function* () {
    const isHead = options.branch === "HEAD"
    const name = yield* pickBranch(pusher, isHead ? undefined : options.branch)
    const settings = yield* mapGitErrors(pusher.store.client.listConfig)
    // Of a missing branch and a missing remote, the branch is the one to name.
    const to = yield* Effect.tapError(pickDestination(pusher, settings, options.remote, name), () =>
      pusher.branchId(name),
    )
    if (options.branch === undefined) yield* mapGitErrors(requireDefaultPush(pusher, settings, to, name))
    // git sends `HEAD` to the branch of the same name, whatever the settings say.
    const update = yield* branchUpdate(pusher, isHead ? [] : settings, to, name)
    const [outcome] = yield* options.dryRun
      ? pusher.dryRun(settings, to, update)
      : pusher.send(settings, to, [update]).pipe(withAdvice(pusher, to, update))
    return pushed(to, update, outcome)
  })

/** Pushes tags, and a branch if one is named: all or none, and never by force. */
export const pushTags = (
  pusher: Pusher,
  names: ReadonlyArray<string>,
  { branch, remote }: RemoteOptions,
): Effect.Effect<PushedTags, Failure | CredentialError> =>
  Effect.gen(function* () {
    if (names.length === 0) return yield* repoError("Invalid", "There is no tag to push; name at least one.")
    const tags = yield* Effect.forEach(new Set(names.map((name) => name.replace(/^refs\/tags\//, ""))), (name) =>
      Effect.all({ name: tagName(name), id: Effect.suspend(() => pusher.tagId(name)) }),
    )
    const settings = yield* mapGitErrors(pusher.store.client.listConfig)
    const name = yield* branch === undefined ? Effect.orElseSucceed(pusher.current, () => null) : branchName(branch)
    const to = yield* pickDestination(pusher, settings, remote, name)
    const update = branch === undefined ? undefined : yield* branchUpdate(pusher, settings, to, branch)
    const updates = tags.map(({ name, id }) => ({
      source: `refs/tags/${name}`,
      target: `refs/tags/${name}`,
      tagged: id,
    }))
    const outcomes = yield* pusher
      .send(settings, to, update === undefined ? updates : [...updates, update])
      .pipe(withAdvice(pusher, to, update))
    return {
      remote: remoteLabel(to),
      tags: tags.map((tag, index) => ({ ...tag, outcome: unforced(outcomes[index]) })),
      branch: update === undefined ? null : pushed(to, update, outcomes.at(-1)),
    }
  })

/** The commits that some updates send. */
export const tipsOf = (updates: ReadonlyArray<Update>): ReadonlyArray<string> =>
  updates.flatMap(({ branch, tagged }) => branch?.id ?? tagged ?? [])

/** The commits to upload LFS objects for: all of these, if they add a pointer that the remote is not known to have. */
export const lfsUploads = (git: Plumbing, to: PushDestination, tips: ReadonlyArray<string>) =>
  Effect.map(addsPointers(git, tips, typeof to === "string" ? to : null), (adds) => (adds ? tips : []))

/** Sends a branch by name, as hooks expect, unless it has moved since it was checked or git lacks it: then by id. */
export const withSource = (idOf: (ref: string) => RepoEffect<string | null>, update: Update): RepoEffect<Update> =>
  Effect.gen(function* () {
    if (update.branch === undefined) return update
    const [ref, id] = [`refs/heads/${update.branch.name}`, update.branch.id]
    return { ...update, source: (yield* idOf(ref)) === id ? ref : id }
  })
