// A pull, the same on both backends.
import * as Effect from "effect/Effect"
import type { CredentialError } from "../../credentials/CredentialProvider.js"
import { booleanSetting, type Settings, setting } from "../../git/plumbing/config.js"
import { commitsOnlyIn } from "../../git/plumbing/history.js"
import { shortName } from "../../git/plumbing/refs.js"
import type { RepoEffect } from "../common.js"
import type { GitContext } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import type { FastForward, Integration, MergeRequest, RebaseRequest } from "../integrate/integrate.js"
import { fastForwardOf, overriding } from "../integrate/settings.js"
import { type Failure, hasReason, quoted, repoError } from "../RepoError.js"
import type { Lineage } from "../remotes/lineage.js"
import type { Fetched, RemoteOptions } from "../remotes/remotes.js"
import { planOmissions } from "./forcePushed.js"
import type { PullOptions } from "./pull.js"

/** A branch to pull. Its remote is `.` if it is a local one. */
interface PullSource {
  readonly remote: string
  /** Its ref in this repository. */
  readonly ref: string
}

/** What a backend supplies for a pull. */
export interface Puller<R> {
  readonly store: GitContext
  readonly branch: string | null
  readonly head: string | null
  /** The upstream that the backend knows, where git's settings name none or none that it can follow. */
  readonly upstream: (settings: Settings) => RepoEffect<PullSource | null>
  readonly resolve: (rev: string) => RepoEffect<string>
  readonly lineage: (branch: string) => RepoEffect<Lineage>
  readonly fetch: (options: RemoteOptions) => Effect.Effect<Fetched, Failure | CredentialError, R>
  readonly merge: (source: string, request: MergeRequest) => Effect.Effect<Integration, Failure, R>
  readonly rebase: (onto: string, request: RebaseRequest) => Effect.Effect<Integration, Failure, R>
}

/** The upstream in git's settings, if it is a branch. */
export const configuredUpstream = (settings: Settings, branch: string | null): PullSource | null => {
  const [remote, ref] = ["remote", "merge"].map((key) => setting(settings, `branch.${branch}.${key}`))
  if (branch === null || remote === undefined || !ref?.startsWith("refs/heads/")) return null
  return { remote, ref: remote === "." ? ref : `refs/remotes/${remote}/${shortName(ref)}` }
}

/** Fetches, and gives the branch to integrate, with its previous tip if it has moved. */
const fetchSource = <R>(puller: Puller<R>, settings: Settings, { remote, branch }: PullOptions) =>
  Effect.gen(function* () {
    const before = (source: PullSource, { updated }: Fetched) => ({
      ...source,
      previousId: updated.find(({ name }) => name === shortName(source.ref))?.previousId ?? null,
    })
    if (branch !== undefined) {
      const fetched = yield* puller.fetch({ remote, branch })
      return before({ remote: fetched.remote, ref: `refs/remotes/${fetched.remote}/${branch}` }, fetched)
    }
    const key = `branch.${puller.branch}.merge`
    if (new Set(settings.filter((entry) => entry.key === key).map(({ value }) => value)).size > 1) {
      return yield* repoError("Unsupported", `${key} names several branches; name the remote and the branch to pull.`)
    }
    const upstream = yield* puller.upstream(settings)
    if (upstream === null || (remote ?? upstream.remote) !== upstream.remote) {
      const where = remote === undefined ? "" : ` on ${remote}`
      return yield* repoError(
        "NoBranch",
        `There is no upstream branch${where}; name the remote and the branch to pull.`,
      )
    }
    if (upstream.remote === ".") return { ...upstream, previousId: null }
    return before(upstream, yield* puller.fetch({ remote: upstream.remote }))
  })

/** What `branch.NAME.rebase` or else `pull.rebase` says. */
const configuredRebase = (settings: Settings, branch: string | null) => {
  const own = `branch.${branch}.rebase`
  const key = branch !== null && booleanSetting(settings, own) !== undefined ? own : "pull.rebase"
  const value = setting(settings, key) ?? ""
  if (/^(m|merges)$/.test(value)) return Effect.succeed("merges" as const)
  if (/^(true|yes|on|false|no|off|\d*)$/i.test(value)) return Effect.succeed(booleanSetting(settings, key) ?? false)
  const why = /^(i|interactive)$/.test(value) ? "needs an editor" : "is no value that git takes"
  return repoError("Unsupported", `${key} is ${quoted(value)}, which ${why}; choose to pull with a rebase or without.`)
}

/** As in git, an explicit choice of merge or rebase overrules `pull.ff=only`, and `pull.rebase` does not. */
const fastForwardFor = (settings: Settings, { rebase, fastForward }: PullOptions): FastForward | undefined => {
  const configured = fastForwardOf(settings, "pull.ff")
  return fastForward ?? (configured === "only" && rebase !== undefined ? "allow" : configured)
}

export const pull = <R>(puller: Puller<R>, options: PullOptions) =>
  Effect.gen(function* () {
    const { store, branch, head } = puller
    const own = yield* store.client.listConfig
    const fastForward = fastForwardFor(own, options)
    const wanted = options.rebase === undefined ? configuredRebase(own, branch) : Effect.succeed(options.rebase)
    const rebase = yield* fastForward === "only" ? Effect.orElseSucceed(wanted, () => true) : wanted
    const source = yield* fetchSource(puller, own, options)
    const name = shortName(source.ref)
    const id = yield* Effect.catchIf(puller.resolve(source.ref), hasReason("UnknownRevision"), () =>
      repoError("NotFound", `The upstream ${quoted(name)} does not exist; name the remote and the branch to pull.`),
    )
    // The short name reads better in a merge's message, but a tag or a local branch can have it too.
    const rev = (yield* puller.resolve(name)) === id ? name : source.ref

    const autoStash =
      booleanSetting(own, "pull.autostash") ?? (rebase ? (booleanSetting(own, "rebase.autostash") ?? true) : undefined)
    const settings = overriding(own, {
      "merge.autostash": autoStash,
      "rebase.autostash": autoStash,
      "rebase.rebasemerges": rebase === "merges" || undefined,
    })
    if (!rebase || fastForward === "only") return yield* puller.merge(rev, { fastForward, settings })
    const ahead = head === null ? [] : yield* commitsOnlyIn(store.git, [head], [id])
    if (head === null || ahead.length === 0) return yield* puller.merge(rev, { fastForward: "only", settings })
    const lineage = yield* puller.lineage(branch ?? "HEAD")
    const { omit, report } = yield* planOmissions(store, lineage, { ...source, id, head, branch, ahead })
    return yield* Effect.zipLeft(puller.rebase(rev, { omit, settings }), report)
  }).pipe(mapGitErrors)
