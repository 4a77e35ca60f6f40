import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isKnown, type Narrowed } from "../../repo/knownPaths.js"
import { RepoError } from "../../repo/RepoError.js"
import type { Repo } from "../../repo/service.js"

/** Fails if no file was ever at any of the paths. That is slow to learn, so it is for empty answers only. */
const requireKnown = (repo: Repo, input: Narrowed): Effect.Effect<void, RepoError> =>
  Effect.gen(function* () {
    const { paths = [] } = input
    if (paths.length === 0 || paths.some((path) => path === "." || path === repo.root)) return
    if (yield* isKnown(repo, input)) return
    return yield* new RepoError({
      reason: "UnknownPath",
      message: `No changed or committed file is at ${JSON.stringify(paths[0])}; give a path from the root, not a pattern or an ignored file.`,
    })
  })

/** The list, unless it is empty because its paths are unknown. */
export const listAbout = <A, E>(repo: Repo, input: Narrowed, read: Effect.Effect<ReadonlyArray<A>, E>) =>
  Effect.tap(read, (items) => (items.length > 0 ? Effect.void : requireKnown(repo, input)))

/** The same for a stream. */
export const streamAbout = <A, E>(repo: Repo, input: Narrowed, read: Stream.Stream<A, E>) =>
  input.paths === undefined ? read : Stream.orElseIfEmptyStream(read, () => Stream.execute(requireKnown(repo, input)))
