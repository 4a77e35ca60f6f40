// Reading and checking the configuration of remotes. Both backends keep it in git's settings.
import * as Effect from "effect/Effect"
import type { Settings } from "../../git/config.js"
import type { Git } from "../../git/Git.js"
import { remoteName } from "../../git/refName.js"
import { withoutCredentials } from "../../process/redact.js"
import type { Answer } from "../common.js"
import { listed, quoted } from "../messages.js"
import { type RepoError, repoError } from "../RepoError.js"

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
export const orFirst = <E>(
  remote: Effect.Effect<string, E>,
  [first]: ReadonlyArray<string>,
): Effect.Effect<string, E> => (first === undefined ? remote : Effect.orElseSucceed(remote, () => first))

export const configuredUrl = (client: Pick<Git, "getConfig">, remote: string): Answer<string | null> =>
  remoteName(remote).pipe(
    Effect.flatMap((name) => client.getConfig(`remote.${name}.url`)),
    Effect.map((url) => (url === null ? null : withoutCredentials(url))),
  )

/** The remote that would be added, unless its name is taken or its URL would put a password in argv and on disk. */
export const newRemote = (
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
