import { randomUUID } from "node:crypto"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { PushDestination } from "../../git/client/push.js"
import { type Settings, setting } from "../../git/plumbing/config.js"
import { deleteRef, readRef } from "../../git/plumbing/refs.js"
import { branchName, refName, remoteName } from "../../git/refName.js"
import type { Git } from "../../git/service.js"
import { argv, optional } from "../../git/write.js"
import * as Feedback from "../../process/Feedback.js"
import { existingBranch } from "../branches/git.js"
import { trackPushed } from "../branches/tracking.js"
import { currentBranch, type GitContext, requireIdle } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import { resolve } from "../git/revisions.js"
import type { Unlocked } from "../guard.js"
import { merge } from "../integrate/git/merge.js"
import { listed, quoted, repoError } from "../RepoError.js"
import type { Transact, Transaction } from "../transaction/transaction.js"
import {
  checkNewRemote,
  configuredUrl,
  defaultRemote,
  fetchesSubmodules,
  fetchSettings,
  isOnAndAllowed,
  movedRefs,
  orFirstRemote,
  remoteGroup,
} from "./config.js"
import { forcePush, forcePushBranches } from "./forcePush.js"
import { gitLineage } from "./git/lineage.js"
import {
  dryRunPush,
  findTarget,
  lfsUploads,
  type Pusher,
  push,
  pushTags,
  tipsOf,
  type Update,
  withSource,
} from "./push.js"
import { cannotFastForward, type FetchOptions, type RemoteReads, type RemoteWrites } from "./remotes.js"
import { configureUpstream, nameOrUrl, pushDestination, remoteLabel, sendOptions, setPushUpstream } from "./target.js"

/** Whether the repository uses LFS, and git-lfs's own `pre-push` hook will not run, as under husky. */
const lacksLfsHook = ({ client, fs }: GitContext, settings: Settings) =>
  Effect.gen(function* () {
    if (!(yield* Effect.isSuccess(fs.access(join(client.commonDir, "lfs"))))) return false
    const hook = yield* Effect.orElseSucceed(fs.readFileString(join(client.commonDir, "hooks/pre-push")), () => "")
    return setting(settings, "core.hookspath") !== undefined || !/^git lfs pre-push/m.test(hook)
  })

const send = (tx: Transaction, settings: Settings, to: PushDestination, updates: ReadonlyArray<Update>) =>
  Effect.gen(function* () {
    const sent = yield* Effect.forEach(updates, (update) => withSource((ref) => readRef(tx, ref), update))
    const tips = tipsOf(updates)
    const options = {
      ...(yield* sendOptions(settings)),
      uploadLfs: tips.length > 0 && (yield* lacksLfsHook(tx, settings)) ? yield* lfsUploads(tx.git, to, tips) : [],
    }
    const outcomes = yield* mapGitErrors(
      tx.run({}, ({ client }) => Effect.zipLeft(client.pushRefs(to, sent, options), tx.keep)),
    )
    const remote = nameOrUrl(to)
    // A URL's credentials are not for the repository's config.
    if (remote !== remoteLabel(to)) return outcomes
    // --set-upstream would also replace the upstream of each other branch in the push.
    for (const { branch, target } of updates) {
      if (branch === undefined || !target.startsWith("refs/heads/")) continue
      if (setting(settings, `branch.${branch.name}.merge`) !== undefined) continue
      yield* tx.run({ config: [`branch.${branch.name}`, `remote.${remote}`] }, (writer) =>
        Effect.zipRight(
          configureUpstream(writer.client, branch.name, remote, target),
          typeof to === "string" ? trackPushed(writer, settings, to, { target, id: branch.id }) : Effect.void,
        ),
      )
    }
    return outcomes
  })

/** An undo leaves remote-tracking refs alone, so only the user's own refs that the fetch writes are saved. */
const fetchFrom = (tx: Transaction, settings: Settings, remote: string, { branch, everyBranch }: FetchOptions) =>
  Effect.gen(function* () {
    const submodules = fetchesSubmodules(settings)
    if (branch !== undefined || everyBranch) {
      return yield* tx.run({}, ({ client }) =>
        client.fetch(remote, { branch, submodules, prune: branch === undefined }),
      )
    }
    const { refspecs, refused, written, prune, ...asked } = fetchSettings(settings, remote)
    const pruneTags = yield* isOnAndAllowed("fetch.pruneTags", "delete", asked.pruneTags)
    yield* tx.run({ refs: written }, ({ client }) => client.fetch(remote, { refspecs, prune, pruneTags, submodules }))
    if (refused.length === 0) return
    yield* Feedback.notice(
      `A fetch moves no local branch, so ${listed(refused)} of remote.${remote}.fetch was not applied; pull, or move the branch.`,
    )
  })

/** Fetches a ref under a name of its own, since any other fetch may overwrite FETCH_HEAD. No local branch moves yet. */
const fetchCommit = (tx: Transaction, remote: string, ref: string) =>
  tx.run({}, ({ client, git }) => {
    const into = `refs/vcs-toolkit/${randomUUID()}`
    return client
      .fetchRef(remote, { ref, into })
      .pipe(
        Effect.zipRight(resolve(client, into)),
        Effect.ensuring(Effect.ignore(Effect.retry(deleteRef(git, into), { times: 1 }))),
      )
  })

const fetchRef = (tx: Transaction, { remote, ref, branch, track }: Parameters<RemoteWrites["fetchRef"]>[0]) =>
  Effect.gen(function* () {
    yield* argv(remoteName(remote), refName(ref), branchName(branch))
    const name = `refs/heads/${branch}`
    const isHere = Effect.map(currentBranch(tx), (current) => current === branch && !tx.client.bare)
    if (yield* isHere) yield* requireIdle(tx)
    const [id, from] = [yield* fetchCommit(tx, remote, ref), yield* readRef(tx, name)]
    const isAhead = (a: string, b: string | null) => (b === null ? Effect.succeed(true) : tx.client.isAncestor(b, a))
    if (yield* isAhead(id, from)) {
      if (yield* isHere) yield* merge(tx, id, { fastForward: "only" })
      else if (id !== from) yield* tx.apply({ refs: [{ name, from, to: id }], reason: `fetch ${remote} ${ref}` })
    } else if (from === null || !(yield* isHere) || !(yield* isAhead(from, id)))
      return yield* cannotFastForward(branch, ref)
    if (track || (ref === name && (yield* tx.client.getConfig(`branch.${branch}.merge`)) === null)) {
      yield* tx.run({ config: [`branch.${branch}`] }, ({ client }) =>
        (track ? setPushUpstream : configureUpstream)(client, branch, remote, ref),
      )
    }
    return { name: branch, id: yield* existingBranch(tx, branch) }
  })

/** Remotes, on git. */
export const gitRemotes = (context: GitContext, transact: Transact): RemoteReads & Unlocked<RemoteWrites> => {
  const { client } = context

  /** The current branch's remote, else `origin`, else the only one. */
  const currentRemote = Effect.gen(function* () {
    const branch = yield* currentBranch(context)
    const names = (yield* client.remotes).map(({ name }) => name)
    return yield* defaultRemote(names, branch === null ? null : yield* client.getConfig(`branch.${branch}.remote`))
  })

  const fetchedRefs = Effect.zipWith(
    client.remoteBranches,
    client.tags,
    (branches, tags) => [...branches, ...tags.map(({ name, id }) => ({ name: `tags/${name}`, id }))],
    { concurrent: true },
  )

  const source: Omit<Pusher, "send" | "dryRun"> = {
    store: context,
    current: Effect.zipRight(requireIdle(context), currentBranch(context)),
    branches: client.branches,
    branchId: (name) => existingBranch(context, name),
    tagId: (name) =>
      Effect.flatMap(client.revParse(`refs/tags/${name}^{}`), (id) =>
        id === null ? repoError("NotFound", `There is no tag ${quoted(name)}; list the tags.`) : Effect.succeed(id),
      ),
    lineage: (branch) => gitLineage(context, branch),
    destination: pushDestination,
  }

  const pushing = <A, E>(use: (pusher: Pusher) => Effect.Effect<A, E>) =>
    transact((tx) =>
      use({
        ...source,
        send: (settings, to, updates) => send(tx, settings, to, updates),
        dryRun: (settings, to, update) => tx.run({}, ({ client }) => dryRunPush(client, settings, to, update)),
      }),
    )

  /** Runs a fetch that moves only what an undo leaves alone. */
  const fetching = <A, E>(given: string | undefined, fetch: (client: Git, remote: string) => Effect.Effect<A, E>) =>
    transact((tx) =>
      Effect.flatMap(given === undefined ? currentRemote : remoteName(given), (remote) =>
        tx.run({}, ({ client }) => fetch(client, remote)),
      ),
    )

  const ifShallow = <E, R>(fetch: Effect.Effect<void, E, R>) =>
    Effect.asVoid(Effect.whenEffect(fetch, mapGitErrors(client.isShallow)))

  return {
    remotes: mapGitErrors(client.remotes),
    configuredUrl: (remote) => mapGitErrors(configuredUrl(client, remote)),
    addRemote: (name, url) =>
      transact((tx) =>
        client.remotes.pipe(
          Effect.flatMap((existing) => checkNewRemote(existing, name, url)),
          Effect.zipLeft(tx.run({ config: [`remote.${name}`] }, ({ client }) => client.addRemote(name, url))),
        ),
      ),
    fetch: ({ remote: given, branch, everyBranch } = {}) =>
      transact((tx) =>
        Effect.gen(function* () {
          yield* argv(optional(given, remoteName), optional(branch, branchName))
          const [settings, before] = yield* Effect.all([client.listConfig, fetchedRefs], { concurrency: 2 })
          const several = branch === undefined ? remoteGroup(settings, given) : []
          const remote = given ?? (yield* orFirstRemote(currentRemote, several))
          for (const each of several.length > 0 ? several : [remote])
            yield* fetchFrom(tx, settings, each, { branch, everyBranch })
          return { remote, updated: movedRefs(before, yield* fetchedRefs) }
        }),
      ),
    deepen: (commits, { remote } = {}) => ifShallow(fetching(remote, (git, from) => git.deepen(from, commits))),
    unshallow: ({ remote } = {}) => ifShallow(fetching(remote, (git, from) => git.unshallow(from))),
    fetchMergeBase: ({ remote, branch, rev = "HEAD" } = {}) =>
      Effect.flatMap(resolve(client, rev), (id) =>
        fetching(remote, (git, from) => git.fetchMergeBase(from, { branch, rev: id })),
      ),
    fetchRef: (options) => transact((tx) => fetchRef(tx, options)),
    pushTarget: (options = {}) => findTarget(source, options),
    push: (options = {}) => pushing((pusher) => push(pusher, options)),
    forcePush: (options = {}) => pushing((pusher) => forcePush(pusher, options)),
    forcePushBranches: (names, { remote } = {}) => pushing((pusher) => forcePushBranches(pusher, names, remote)),
    pushTags: (names, options = {}) => pushing((pusher) => pushTags(pusher, names, options)),
  }
}
