// Where a branch is pushed: where `git push` would send it if it were checked out. The jj backend obeys the same settings.
import * as Effect from "effect/Effect"
import { isOn, type Settings, setting } from "../../git/config.js"
import type { PushDestination } from "../../git/push.js"
import { isTrunkName } from "../../git/refs.js"
import type { Git, GitReader } from "../../git/service.js"
import * as Feedback from "../../process/Feedback.js"
import { withoutCredentials } from "../../process/redact.js"
import { type RepoError, repoError } from "../RepoError.js"
import { defaultRemote } from "./defaultRemote.js"

/** A destination as answers and messages name it. */
export const label = (to: PushDestination): string => (typeof to === "string" ? to : withoutCredentials(to.url))

/** Whether git would look at submodules before this push. Where it would push them too, we refuse until they are. */
export const checksSubmodules = (settings: Settings): boolean =>
  isOn(settings, "push.recursesubmodules", "submodule.recurse")

/**
 * The first of `branch.<name>.pushRemote`, `own`, `remote.pushDefault`, `branch.<name>.remote` and `tracked`, else the
 * default remote. As in git, a setting that names no remote is a URL.
 */
export const pushDestination = (
  settings: Settings,
  names: ReadonlyArray<string>,
  branch: string | null,
  { own, tracked }: { readonly own?: string | undefined; readonly tracked?: string | null | undefined } = {},
): Effect.Effect<PushDestination, RepoError> => {
  const ofBranch = (key: string) => (branch === null ? undefined : setting(settings, `branch.${branch}.${key}`))
  // "." is this repository, the upstream of a branch that follows another local one.
  const configured = [ofBranch("pushremote"), own, setting(settings, "remote.pushdefault"), ofBranch("remote")].find(
    (value) => value !== undefined && value !== "" && value !== ".",
  )
  if (configured === undefined) return defaultRemote(names, tracked)
  return Effect.succeed(names.includes(configured) ? configured : { url: configured })
}

/** The ref that a push refspec gives a branch, if it covers it. Its `+` is not obeyed. */
const mapped = (refspec: string, branch: string): ReadonlyArray<string> => {
  const ref = `refs/heads/${branch}`
  const [source = "", target] = refspec.replace(/^\+/, "").split(":")
  const [prefix = "", suffix] = source.split("*")
  if (suffix !== undefined) {
    const covers = ref.length >= prefix.length + suffix.length && ref.startsWith(prefix) && ref.endsWith(suffix)
    return covers ? [(target || source).replace("*", () => ref.slice(prefix.length, ref.length - suffix.length))] : []
  }
  if (!["HEAD", "@", branch, `heads/${branch}`, ref].includes(source)) return []
  if (!target) return [ref]
  return [target.startsWith("refs/") ? target : `refs/heads/${target.replace(/^heads\//, "")}`]
}

/** The full ref on the remote that a branch is pushed to. */
export const pushTarget = (client: GitReader, settings: Settings, to: PushDestination, branch: string) =>
  Effect.gen(function* () {
    const same = `refs/heads/${branch}`
    const remote = typeof to === "string" ? to : to.url
    const refspecs = settings.filter(({ key }) => key === `remote.${remote}.push`)
    const [first, ...others] = new Set(refspecs.flatMap(({ value }) => mapped(value ?? "", branch)))
    if (others.length > 0) {
      yield* Feedback.notice(`remote.${label(to)}.push also names ${others.join(", ")}; only ${first} was pushed to.`)
    }
    if (first !== undefined) return first

    const ofBranch = (key: string) => setting(settings, `branch.${branch}.${key}`)
    const upstream = ofBranch("remote") === remote ? ofBranch("merge") : undefined
    if (upstream === undefined || upstream === same || !upstream.startsWith("refs/heads/")) return same
    // This is how a pull request's checkout says where its commits go.
    const isPinned = ofBranch("pushremote") === remote
    if (!isPinned && !/^(upstream|tracking)$/.test(setting(settings, "push.default") ?? "")) return same
    if ((isPinned && remote !== "origin") || isTrunkName(same)) return upstream
    // A branch that starts from origin/main gets that as its upstream, with no thought of pushing there.
    if (!isTrunkName(upstream) && (yield* client.remoteState(to, [])).head !== upstream) return upstream
    yield* Feedback.notice(
      `The upstream of ${branch} is a main branch of ${label(to)}, so it was pushed under its own name instead.`,
    )
    return same
  })

/** Refuses a push that names no branch, where git would. */
export const requireDefaultPush = (settings: Settings, to: PushDestination): Effect.Effect<void, RepoError> =>
  setting(settings, "push.default") === "nothing" && setting(settings, `remote.${label(to)}.push`) === undefined
    ? repoError("Invalid", "push.default is set to nothing; name the branch to push.")
    : Effect.void

/** Makes a branch follow a remote's ref, which need not have been fetched. */
export const followUpstream = (client: Git, branch: string, remote: string, ref: string) =>
  Effect.gen(function* () {
    yield* client.setConfig(`branch.${branch}.remote`, remote)
    yield* client.setConfig(`branch.${branch}.merge`, ref)
    const rebases = /^(remote|always)$/.test((yield* client.getConfig("branch.autoSetupRebase")) ?? "")
    if (rebases) yield* client.setConfig(`branch.${branch}.rebase`, "true")
  })

/** Makes a branch follow, and push to, a branch of a remote, whatever their names. */
export const pinUpstream = (client: Git, branch: string, remote: string, ref: string) =>
  Effect.zipRight(followUpstream(client, branch, remote, ref), client.setConfig(`branch.${branch}.pushRemote`, remote))
