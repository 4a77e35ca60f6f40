// Where a branch is pushed: where `git push` would send it if it were checked out. jj obeys the same settings.
import * as Effect from "effect/Effect"
import type { PushDestination } from "../../git/client/push.js"
import { isOn, type Settings, setting } from "../../git/plumbing/config.js"
import { isTrunkName } from "../../git/plumbing/refs.js"
import type { Git, GitReader } from "../../git/service.js"
import * as Feedback from "../../process/Feedback.js"
import { withoutCredentials } from "../../process/invocation.js"
import type { Ref, RepoEffect } from "../common.js"
import type { GitContext } from "../git/context.js"
import { listed, type RepoError, repoError } from "../RepoError.js"
import { defaultRemote, isOnAndAllowed, valuesOf } from "./config.js"

/** A destination as results and messages name it. */
export const remoteLabel = (to: PushDestination): string => (typeof to === "string" ? to : withoutCredentials(to.url))

/** A destination as git's settings name it. */
export const nameOrUrl = (to: PushDestination): string => (typeof to === "string" ? to : to.url)

/** What the settings add to a push. Where git would push submodules too, we refuse until they are pushed. */
export const sendOptions = (settings: Settings) =>
  setting(settings, "push.recursesubmodules") === "only"
    ? repoError("Unsupported", "push.recurseSubmodules=only pushes the submodules alone; push in each of them instead.")
    : Effect.map(isOnAndAllowed("push.followTags", "push", isOn(settings, "push.followtags")), (followTags) => ({
        checkSubmodules: isOn(settings, "push.recursesubmodules", "submodule.recurse"),
        followTags,
      }))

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

/** The ref that a push refspec maps a branch to, if it matches. A leading `+` is ignored. */
const applyRefspec = (refspec: string, branch: string): ReadonlyArray<string> => {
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

const refspecsOf = (settings: Settings, to: PushDestination): ReadonlyArray<string> =>
  valuesOf(settings, `remote.${nameOrUrl(to)}.push`)

/** The full ref on the remote that a branch is pushed to. */
export const pushTarget = (client: GitReader, settings: Settings, to: PushDestination, branch: string) =>
  Effect.gen(function* () {
    const same = `refs/heads/${branch}`
    const remote = nameOrUrl(to)
    const [first] = refspecsOf(settings, to).flatMap((refspec) => applyRefspec(refspec, branch))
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
      `The upstream of ${branch} is a main branch of ${remoteLabel(to)}, so it was pushed under its own name instead.`,
    )
    return same
  })

/** A backend's repository, and its local branches. */
interface LocalRepo {
  readonly store: GitContext
  readonly branches: RepoEffect<ReadonlyArray<Ref>>
}

/** The other local branches that differ from the remote's branch of the same name. */
const otherMatching = ({ store: { client }, branches }: LocalRepo, to: PushDestination, branch: string) =>
  Effect.gen(function* () {
    const others = (yield* branches).filter(({ name }) => name !== branch)
    const refs = others.map(({ name }) => `refs/heads/${name}`)
    const { ids } = yield* client.remoteState(to, refs)
    return others.filter(({ name, id }) => (ids.get(`refs/heads/${name}`) ?? id) !== id).map(({ name }) => name)
  })

/** Refuses a push that names no branch, where git would send nothing, or something else than the current one. */
export const requireDefaultPush = (local: LocalRepo, settings: Settings, to: PushDestination, branch: string) =>
  Effect.gen(function* () {
    const refuse = (why: string) => repoError("Invalid", `${why}; name the branch to push.`)
    const [remote, refspecs] = [`remote.${remoteLabel(to)}`, refspecsOf(settings, to)]
    if (isOn(settings, `${remote}.mirror`))
      return yield* refuse(`${remote}.mirror would force every ref onto the remote`)
    const mode = refspecs.length === 0 ? setting(settings, "push.default") : undefined
    if (mode === "nothing") return yield* refuse("push.default is set to nothing")
    if (mode === "matching" || refspecs.some((refspec) => /^\+?:$/.test(refspec))) {
      const others = yield* otherMatching(local, to, branch)
      const key = mode === "matching" ? "push.default=matching" : `${remote}.push`
      return yield* others.length === 0 ? Effect.void : refuse(`${key} would push ${listed(others)} too`)
    }
    if (refspecs.length === 0) return
    const [first, ...more] = new Set(refspecs.flatMap((refspec) => applyRefspec(refspec, branch)))
    if (first === undefined) return yield* refuse(`${remote}.push leaves ${branch} out`)
    if (more.length > 0) return yield* refuse(`${remote}.push would send ${branch} to ${listed(more)} too`)
    const wider = refspecs.filter((refspec) => refspec.includes("*") || applyRefspec(refspec, branch).length === 0)
    if (wider.length === 0) return
    yield* Feedback.notice(
      `Of ${listed(wider)} in ${remote}.push, only ${branch} is pushed; name each other branch or tag.`,
    )
  })

/** Sets a branch's upstream, which need not have been fetched. */
export const configureUpstream = (client: Git, branch: string, remote: string, ref: string) =>
  Effect.gen(function* () {
    yield* client.setConfig(`branch.${branch}.remote`, remote)
    yield* client.setConfig(`branch.${branch}.merge`, ref)
    const rebases = /^(remote|always)$/.test((yield* client.getConfig("branch.autoSetupRebase")) ?? "")
    if (rebases) yield* client.setConfig(`branch.${branch}.rebase`, "true")
  })

/** Sets a branch's upstream and makes it the push target too, even if their names differ. */
export const setPushUpstream = (client: Git, branch: string, remote: string, ref: string) =>
  Effect.zipRight(
    configureUpstream(client, branch, remote, ref),
    client.setConfig(`branch.${branch}.pushRemote`, remote),
  )
