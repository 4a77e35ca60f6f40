import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import type { CredentialError } from "../../credentials/CredentialProvider.js"
import { setting } from "../../git/config.js"
import { branchName, refName, remoteName } from "../../git/refName.js"
import { deleteRef } from "../../git/refs.js"
import { argv, optional } from "../../git/write.js"
import { existingBranch } from "../branches/git.js"
import { type Context, currentBranch, requireIdle } from "../git/context.js"
import { explained } from "../git/errors.js"
import { quoted } from "../messages.js"
import type { Failure } from "../RepoError.js"
import { repoError } from "../RepoError.js"
import { saveDifferences } from "../undo/recording.js"
import { configuredUrl } from "./configuredUrl.js"
import { defaultRemote } from "./defaultRemote.js"
import { forcePush, forcePushAll } from "./forcePush.js"
import { gitLineage } from "./git/lineage.js"
import { trackPushed } from "./git/tracking.js"
import { movedRefs } from "./movedRefs.js"
import { newRemote } from "./newRemote.js"
import { findTarget, type Pusher, push, pushTags } from "./push.js"
import { cannotFastForward, type RemoteReads, type RemoteWrites } from "./remotes.js"
import { checksSubmodules, followUpstream, pinUpstream, pushDestination } from "./target.js"

/** Remotes, on git. */
export const gitRemotes = (context: Context): RemoteReads & RemoteWrites => {
  const { client, git } = context

  /** The current branch's remote, else `origin`, else the only one. */
  const currentRemote = Effect.gen(function* () {
    const branch = yield* currentBranch(context)
    const names = (yield* client.remotes).map(({ name }) => name)
    return yield* defaultRemote(names, branch === null ? null : yield* client.getConfig(`branch.${branch}.remote`))
  })

  const fetchedRefs = (remote: string) =>
    Effect.zipWith(
      client.remoteBranches,
      client.tags,
      (branches, tags) => [
        ...branches.filter(({ name }) => name.startsWith(`${remote}/`)),
        ...tags.map(({ name, id }) => ({ name: `tags/${name}`, id })),
      ],
      { concurrent: true },
    )

  // git does not fetch into the branch that is checked out, and any other fetch may overwrite FETCH_HEAD.
  const fastForwardHere = (remote: string, ref: string) =>
    Effect.suspend(() => {
      const into = `refs/vcs-toolkit/${randomUUID()}`
      return requireIdle(context).pipe(
        Effect.zipRight(client.fetchRef(remote, { ref, into })),
        Effect.zipRight(client.resolveCommit("HEAD")),
        Effect.flatMap((head) => saveDifferences(context, head, into)),
        Effect.zipRight(client.merge(into, { fastForward: "only" })),
        Effect.ensuring(Effect.ignore(deleteRef(git, into))),
      )
    })

  const pusher: Pusher = {
    store: context,
    current: Effect.zipRight(requireIdle(context), currentBranch(context)),
    branchId: (name) => existingBranch(context, name),
    tagId: (name) =>
      Effect.flatMap(client.revParse(`refs/tags/${name}^{}`), (id) =>
        id === null ? repoError("NotFound", `There is no tag ${quoted(name)}; list the tags.`) : Effect.succeed(id),
      ),
    lineage: (branch) => gitLineage(context, branch),
    destination: pushDestination,
    send: (settings, to, updates) =>
      Effect.gen(function* () {
        const outcomes = yield* explained(client.pushRefs(to, updates, { checkSubmodules: checksSubmodules(settings) }))
        // --set-upstream would also replace the upstream of each other branch in the push.
        for (const { branch, target } of updates) {
          if (branch === undefined || !target.startsWith("refs/heads/")) continue
          if (setting(settings, `branch.${branch.name}.merge`) !== undefined) continue
          yield* followUpstream(client, branch.name, typeof to === "string" ? to : to.url, target)
          if (typeof to === "string") yield* trackPushed(context, settings, to, { target, id: branch.id })
        }
        return outcomes
      }),
  }

  return {
    remotes: explained(client.remotes),
    configuredUrl: (remote) => explained(configuredUrl(client, remote)),
    pullMode: Effect.gen(function* () {
      const branch = yield* currentBranch(context)
      if ((yield* client.getConfig("pull.ff")) === "only") return "fastForward"
      const own = branch === null ? null : yield* client.getConfig(`branch.${branch}.rebase`)
      const rebase = own ?? (yield* client.getConfig("pull.rebase")) ?? "false"
      return /^(false|no|off|0)$/i.test(rebase) ? "merge" : "rebase"
    }).pipe(explained),
    addRemote: (name, url) =>
      client.remotes.pipe(
        Effect.flatMap((existing) => newRemote(existing, name, url)),
        Effect.zipLeft(client.addRemote(name, url)),
      ),
    fetch: ({ remote: given, branch } = {}) =>
      Effect.gen(function* () {
        yield* argv(optional(given, remoteName), optional(branch, branchName))
        const remote = given ?? (yield* currentRemote)
        const before = yield* fetchedRefs(remote)
        yield* client.fetch(remote, { branch, prune: branch === undefined })
        return { remote, updated: movedRefs(before, yield* fetchedRefs(remote)) }
      }),
    fetchRef: ({ remote, ref, branch, track }) =>
      Effect.gen(function* () {
        yield* argv(remoteName(remote), refName(ref), branchName(branch))
        const into = `refs/heads/${branch}`
        const isHere = (yield* currentBranch(context)) === branch && !client.bare
        const update: Effect.Effect<unknown, Failure | CredentialError> = isHere
          ? fastForwardHere(remote, ref)
          : client.fetchRef(remote, { ref, into })
        yield* Effect.catchIf(
          update,
          (error) => error._tag === "ProcessExit" && /non-fast-forward|to fast-forward/.test(error.stderr),
          () => cannotFastForward(branch, ref),
        )
        if (track) yield* pinUpstream(client, branch, remote, ref)
        else if (ref === into && (yield* client.getConfig(`branch.${branch}.merge`)) === null) {
          yield* followUpstream(client, branch, remote, ref)
        }
        return { name: branch, id: yield* existingBranch(context, branch) }
      }),
    pushTarget: (options = {}) => findTarget(pusher, options),
    push: (options = {}) => push(pusher, options),
    forcePush: (options = {}) => forcePush(pusher, options),
    forcePushBranches: (names, { remote } = {}) =>
      forcePushAll(
        pusher,
        names.map((name) => ({ name })),
        remote,
      ),
    pushTags: (names, options = {}) => pushTags(pusher, names, options),
  }
}
