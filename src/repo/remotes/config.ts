// The configuration of remotes and of fetches, which both backends keep in git's settings.
import * as Arr from "effect/Array"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { Git } from "../../git/Git.js"
import { isOn, type Settings, setting } from "../../git/plumbing/config.js"
import { remoteName } from "../../git/refName.js"
import * as Feedback from "../../process/Feedback.js"
import { withoutCredentials } from "../../process/invocation.js"
import type { Ref, RepoEffect } from "../common.js"
import { listed, quoted, type RepoError, repoError } from "../RepoError.js"
import type { Fetched } from "./remotes.js"

/** The preferred remote if it exists, else `origin`, else the only one. */
export const defaultRemote = (
  names: ReadonlyArray<string>,
  preferred: string | null | undefined,
): Effect.Effect<string, RepoError> => {
  const candidates = [preferred, "origin", names.length === 1 ? names[0] : null]
  const [remote] = candidates.flatMap((candidate) => names.filter((name) => name === candidate))
  if (remote !== undefined) return Effect.succeed(remote)
  return names.length === 0
    ? repoError("NotFound", "The repository has no remote; add one first.")
    : repoError("Invalid", `The repository has several remotes; name one of ${listed(names)}.`)
}

/** The remote that the result of a fetch from several names: the default one, else the first. */
export const orFirstRemote = <E>(
  remote: Effect.Effect<string, E>,
  [first]: ReadonlyArray<string>,
): Effect.Effect<string, E> => (first === undefined ? remote : Effect.orElseSucceed(remote, () => first))

export const configuredUrl = (client: Pick<Git, "getConfig">, remote: string): RepoEffect<string | null> =>
  remoteName(remote).pipe(
    Effect.flatMap((name) => client.getConfig(`remote.${name}.url`)),
    Effect.map((url) => (url === null ? null : withoutCredentials(url))),
  )

/** The remote that would be added, unless its name is taken or its URL would put a password in argv and on disk. */
export const checkNewRemote = (
  existing: ReadonlyArray<{ readonly name: string }>,
  name: string,
  url: string,
): Effect.Effect<{ readonly name: string; readonly url: string }, RepoError> => {
  if (existing.some((remote) => remote.name === name)) {
    return repoError("AlreadyExists", `There is already a remote ${quoted(name)}; choose another name.`)
  }
  if (/^[^/]*\/\/[^/:]*:[^/]+@/.test(url)) {
    return repoError("Invalid", "The URL holds a password; leave it out, and set up a credential helper.")
  }
  return Effect.succeed({ name, url: withoutCredentials(url) })
}

/** Every value of a multi-valued setting. */
export const valuesOf = (settings: Settings, key: string): ReadonlyArray<string> =>
  settings.flatMap((entry) => (entry.key === key ? (entry.value ?? []) : []))

/** The first of these switches that is set at all. */
const firstSet = (settings: Settings, ...keys: ReadonlyArray<string>): boolean | undefined => {
  const key = keys.find((it) => settings.some((entry) => entry.key === it))
  return key === undefined ? undefined : isOn(settings, key)
}

/** The remotes of a named group, or under `fetch.all` those of a plain fetch. Otherwise none. */
export const remoteGroup = (settings: Settings, given: string | undefined): ReadonlyArray<string> => {
  if (given !== undefined) {
    return valuesOf(settings, `remotes.${given.toLowerCase()}`).flatMap((names) => names.match(/\S+/g) ?? [])
  }
  const all = isOn(settings, "fetch.all")
    ? settings.flatMap(({ key }) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? [])
    : []
  const isSkipped = (name: string) => isOn(settings, `remote.${name}.skipfetchall`, `remote.${name}.skipdefaultupdate`)
  return [...new Set(all)].filter((name) => !isSkipped(name))
}

/** A refspec's destination, up to its `*`. */
const destinationOf = (refspec: string): string => /:([^*]*)/.exec(refspec)?.[1] ?? ""

const movesBranches = (refspec: string): boolean => {
  const to = destinationOf(refspec)
  if (to === "" && !refspec.includes(":*")) return false
  return to.startsWith("refs/heads/") || "refs/heads/".startsWith(to) || !/^(refs|remotes|tags)\//.test(to)
}

/** The refspecs and pruning for a plain fetch from a remote. */
export const fetchSettings = (settings: Settings, remote: string) => {
  const [allowed, refused] = Arr.partition(valuesOf(settings, `remote.${remote}.fetch`), movesBranches)
  const local = allowed.filter((refspec) => !/^($|(refs\/)?remotes\/)/.test(destinationOf(refspec)))
  const prune = firstSet(settings, `remote.${remote}.prune`, "fetch.prune")
  const pruneTags = prune === true && firstSet(settings, `remote.${remote}.prunetags`, "fetch.prunetags") === true
  const hasBranches = allowed.some((refspec) => refspec.includes(":") && !local.includes(refspec))
  const isAsSet = refused.length === 0 && hasBranches
  return {
    /** Empty where the configured ones can be used unchanged. */
    refspecs: isAsSet ? [] : hasBranches ? allowed : [`+refs/heads/*:refs/remotes/${remote}/*`, ...allowed],
    /** The refspecs that would move local branches. */
    refused,
    /** The refspecs that write other local refs, such as notes. */
    local,
    /** The refs that those write, each as a name or a prefix. */
    written: [
      ...local.map((refspec) => destinationOf(refspec).replace(refspec.includes("*") ? /[^/]*$/ : /$/, "")),
      ...(pruneTags ? ["refs/tags/"] : []),
    ],
    // By default, only remote-tracking refs are pruned.
    prune: prune ?? local.length === 0,
    pruneTags,
  }
}

/** Whether a fetch recurses into submodules. */
export const fetchesSubmodules = (settings: Settings): "always" | "onDemand" | undefined => {
  const keys = ["fetch.recursesubmodules", "submodule.recurse"]
  const key = settings.findLast((entry) => keys.includes(entry.key))?.key
  if (key === undefined || !isOn(settings, key)) return undefined
  return setting(settings, key) === "on-demand" ? "onDemand" : "always"
}

/** The refs that differ between two listings, by name. */
export const movedRefs = (before: ReadonlyArray<Ref>, after: ReadonlyArray<Ref>): Fetched["updated"] => {
  const byName = (refs: ReadonlyArray<Ref>) => new Map(refs.map(({ name, id }) => [name, id]))
  const [old, now] = [byName(before), byName(after)]
  return [...new Set([...old.keys(), ...now.keys()])]
    .sort()
    .map((name) => ({ name, id: now.get(name) ?? null, previousId: old.get(name) ?? null }))
    .filter(({ id, previousId }) => id !== previousId)
}

type TagAction = "push" | "delete"

/** Settings can make a push send tags and a fetch delete them. A server narrows this to what its user allows. */
export class TagPermissions extends Context.Reference<TagPermissions>()("vcs-toolkit/TagPermissions", {
  defaultValue: (): Readonly<Record<TagAction, boolean>> => ({ push: true, delete: true }),
}) {}

/** Whether a setting is on and allowed. One that is not allowed gets a notice. */
export const isOnAndAllowed = (key: string, action: TagAction, isOn: boolean): Effect.Effect<boolean> =>
  Effect.flatMap(TagPermissions, (allowed) =>
    !isOn || allowed[action]
      ? Effect.succeed(isOn)
      : Effect.as(Feedback.notice(`${key} was not applied, since the user has not allowed repo_tag_${action}.`), false),
  )
