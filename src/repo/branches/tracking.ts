// Which remote branch a new branch tracks, by git's settings. The jj backend obeys the same ones.
import * as Effect from "effect/Effect"
import { addFetchedBranches } from "../../git/client/remotes.js"
import { booleanSetting, isEnabled, type Settings } from "../../git/plumbing/config.js"
import { setRef, shortName } from "../../git/plumbing/refs.js"
import type { RepoEffect } from "../common.js"
import type { GitContext, GitWriter } from "../git/context.js"

/** Of the remote branches with one name, the only one, or the one that `checkout.defaultRemote` picks. */
export const pickRemoteBranch = <A extends { readonly remote: string | null }>(
  { client }: GitContext,
  namesakes: ReadonlyArray<A>,
): RepoEffect<A | undefined> =>
  namesakes.length < 2
    ? Effect.succeed(namesakes[0])
    : Effect.map(client.getConfig("checkout.defaultRemote"), (preferred) =>
        namesakes.find(({ remote }) => remote === preferred),
      )

/** Whether a checkout may create a local branch from a remote one. */
export const mayGuess = ({ git }: GitContext): RepoEffect<boolean> => isEnabled(git, "checkout.guess", true)

/**
 * Whether a new branch may track its start point. Unless `branch.autoSetupMerge` is set, their names must match: a
 * topic that tracked `origin/main` would go on pulling that after its first push.
 */
export const mayTrack = ({ client }: GitContext, name: string, rev: string): RepoEffect<boolean> =>
  Effect.map(
    client.listConfig,
    (settings) => booleanSetting(settings, "branch.autosetupmerge") ?? rev.endsWith(`/${name}`),
  )

/** Whether a remote's fetch refspecs miss a branch, as in a single-branch clone. git then refuses it as an upstream. */
const isNotFetched = (settings: Settings, remote: string, branch: string): boolean => {
  const sources = settings
    .filter(({ key }) => key === `remote.${remote}.fetch`)
    .map(({ value }) => (value ?? "").replace(/^\+|:.*/g, ""))
  const ref = `refs/heads/${branch}`
  const covers = (source: string) =>
    source.includes("*") ? ref.startsWith(source.replace(/\*.*/, "")) : ref === source
  return sources.length > 0 && !sources.some(covers)
}

// As a pattern, because a plain name would fail each `git fetch` once that branch is gone.
const addRefspec = ({ git }: GitWriter, remote: string, branch: string) => addFetchedBranches(git, remote, `${branch}*`)

/** Lets a branch that was fetched from a remote be checked out by its name. */
export const trackFetched = (writer: GitWriter, branch: string) =>
  Effect.gen(function* () {
    const { client } = writer
    const settings = yield* client.listConfig
    for (const { name } of yield* client.remotes) {
      if (!isNotFetched(settings, name, branch)) continue
      if ((yield* client.resolveCommit(`refs/remotes/${name}/${branch}`)) !== null)
        yield* addRefspec(writer, name, branch)
    }
  })

/** Lets a branch that was just pushed be an upstream. */
export const trackPushed = (
  writer: GitWriter,
  settings: Settings,
  remote: string,
  { target, id }: { readonly target: string; readonly id: string },
) => {
  const branch = shortName(target)
  return isNotFetched(settings, remote, branch)
    ? Effect.zipRight(addRefspec(writer, remote, branch), setRef(writer.git, `refs/remotes/${remote}/${branch}`, id))
    : Effect.void
}
