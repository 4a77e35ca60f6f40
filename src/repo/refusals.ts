// What several topics say, on both backends, when uncommitted work or conflicts stop them.
import * as Effect from "effect/Effect"
import { listed } from "./messages.js"
import { type RepoError, repoError } from "./RepoError.js"

export const editsInTheWay = (paths: ReadonlyArray<string>): RepoError =>
  repoError("Dirty", `Uncommitted changes to ${listed(paths)} are in the way; commit or stash them first.`)

/** Refuses if there are any of these conflicted paths. */
export const requireNoConflicts = (paths: ReadonlyArray<string>): Effect.Effect<void, RepoError> =>
  paths.length === 0
    ? Effect.void
    : repoError("Conflicted", `Conflicts remain in ${listed(paths)}; resolve them first.`)
