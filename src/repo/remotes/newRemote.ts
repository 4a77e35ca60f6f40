import * as Effect from "effect/Effect"
import { withoutCredentials } from "../../process/redact.js"
import { quoted } from "../messages.js"
import { type RepoError, repoError } from "../RepoError.js"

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
