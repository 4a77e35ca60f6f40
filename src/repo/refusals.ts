// What several topics say, on both backends, when unfinished work, conflicts or a hook stop them.

import * as Effect from "effect/Effect"
import type { ProcessError } from "../process/ProcessError.js"
import type { Backend, InProgress } from "./common.js"
import { type Failure, listed, quoted, type RepoError, repoError } from "./RepoError.js"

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

export const checkedOutElsewhere = (branch: string, path: string): RepoError =>
  repoError(
    "InUse",
    `The branch ${quoted(branch)} would move, but is checked out at ${path}; work there, or switch it to another.`,
  )

/** The error for a hook that failed, with its output. */
export const refusedByHook = (what: string, printed: string): RepoError => {
  const said = printed.trim().slice(-4000)
  return repoError(
    "Rejected",
    said === ""
      ? `A hook refused the ${what} and gave no reason; run the repository's hooks to see what they need.`
      : `A hook refused the ${what}; fix what it reports and try again: ${said}`,
  )
}

/** For a commit, exit code 1 is a hook's refusal even when it printed nothing, unless git gives a cause of its own. */
export const hookRefusal =
  (what: string) =>
  (error: ProcessError): Effect.Effect<never, Failure> =>
    error._tag === "ProcessExit" &&
    error.exitCode === 1 &&
    !/^(error: Error building trees|Aborting commit due to empty commit message\.)$/m.test(error.stderr)
      ? refusedByHook(what, error.stderr)
      : Effect.fail(error)
