// The `paths` of a read: where they start, and the error for one that never existed.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isKnown, type PathQuery } from "../../repo/knownPaths.js"
import { RepoError } from "../../repo/RepoError.js"
import type { Repo } from "../../repo/service.js"
import type { Session } from "../session.js"

/** Fails if no file was ever at any of the paths. That is slow to learn, so it is for empty answers only. */
const requireKnown = (repo: Repo, input: PathQuery): Effect.Effect<void, RepoError> =>
  Effect.gen(function* () {
    const { paths = [] } = input
    if (paths.length === 0 || paths.some((path) => path === "." || path === repo.root)) return
    if (yield* isKnown(repo, input)) return
    return yield* new RepoError({
      reason: "UnknownPath",
      message: `No changed or committed file is at ${JSON.stringify(paths[0])}; give a path from the root, not a pattern or an ignored file.`,
    })
  })

/** Turns an empty list into an error if its paths are unknown. */
export const checkPathsIfEmpty = <A, E>(repo: Repo, input: PathQuery, read: Effect.Effect<ReadonlyArray<A>, E>) =>
  Effect.tap(read, (items) => (items.length > 0 ? Effect.void : requireKnown(repo, input)))

/** The same for a stream. */
export const checkPathsIfEmptyStream = <A, E>(repo: Repo, input: PathQuery, read: Stream.Stream<A, E>) =>
  input.paths === undefined ? read : Stream.orElseIfEmptyStream(read, () => Stream.execute(requireKnown(repo, input)))

/** The directory that a command runs in, or the root if that is none of the repository's. */
export const currentDirectory = (repo: Repo, { settings }: Session): Effect.Effect<string> =>
  Effect.orElseSucceed(repo.resolveFile(settings.repo ?? "."), () => repo.root)

/** The paths that were given, or else the current directory, where `git grep` and `git ls-files` start. */
export const pathsOrHere = (repo: Repo, session: Session, paths: ReadonlyArray<string> | undefined) =>
  paths !== undefined
    ? Effect.succeed(paths)
    : Effect.map(currentDirectory(repo, session), (here) => (here === repo.root ? undefined : [here]))
