// What several topics say, on both backends, when unfinished work or conflicts stop them.

import * as Effect from "effect/Effect"
import type { Backend, InProgress } from "./common.js"
import { listed, quoted } from "./messages.js"
import { type RepoError, repoError } from "./RepoError.js"

export const editsInTheWay = (paths: ReadonlyArray<string>): RepoError =>
  repoError("Dirty", `Uncommitted changes to ${listed(paths)} are in the way; commit or stash them first.`)

/** Refuses if there are any of these conflicted paths. */
export const requireNoConflicts = (paths: ReadonlyArray<string>): Effect.Effect<void, RepoError> =>
  paths.length === 0
    ? Effect.void
    : repoError("Conflicted", `Conflicts remain in ${listed(paths)}; resolve them first.`)

const commandNames = { merge: "merge", rebase: "rebase", am: "am", cherryPick: "cherry-pick", revert: "revert" }

/** Refuses while a merge or the like has stopped halfway. A bisection allows other work. */
export const requireNoOperation = (state: {
  readonly backend: Backend
  readonly operation: InProgress | null
}): Effect.Effect<void, RepoError> => {
  if (state.operation === null || state.operation === "bisect") return Effect.void
  const name = `${state.backend === "git" ? "git " : ""}${commandNames[state.operation]}`
  return repoError("InProgress", `A ${name} is in progress; continue or abort it first.`)
}

export const heldElsewhere = (branch: string, path: string): RepoError =>
  repoError(
    "InUse",
    `The branch ${quoted(branch)} would move, but is checked out at ${path}; work there, or switch it to another.`,
  )
