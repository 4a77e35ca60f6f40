import * as Effect from "effect/Effect"
import { listed } from "../messages.js"
import { RepoError } from "../RepoError.js"

/** The preferred remote if it exists, else `origin`, else the only one. */
export const defaultRemote = (
  names: ReadonlyArray<string>,
  preferred: string | null | undefined,
): Effect.Effect<string, RepoError> => {
  const candidates = [preferred, "origin", names.length === 1 ? names[0] : null]
  const [remote] = candidates.flatMap((candidate) => names.filter((name) => name === candidate))
  if (remote !== undefined) return Effect.succeed(remote)
  return names.length === 0
    ? new RepoError({ reason: "NotFound", message: "The repository has no remote; add one first." })
    : new RepoError({ reason: "Invalid", message: `The repository has several remotes; name one of ${listed(names)}.` })
}

/** The remote that names a fetch from several: the default one, if there is one. */
export const orFirst = <E>(
  remote: Effect.Effect<string, E>,
  [first]: ReadonlyArray<string>,
): Effect.Effect<string, E> => (first === undefined ? remote : Effect.orElseSucceed(remote, () => first))
