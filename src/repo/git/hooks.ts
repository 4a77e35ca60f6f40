import * as Effect from "effect/Effect"
import type { ProcessError } from "../../process/ProcessError.js"
import type { Failure, RepoError } from "../RepoError.js"
import { repoError } from "../RepoError.js"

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
