import * as Effect from "effect/Effect"
import type { ProcessError } from "../process/ProcessError.js"
import type { Plumbing } from "./command.js"

const IDENTITY = {
  GIT_AUTHOR_NAME: "git stash",
  GIT_AUTHOR_EMAIL: "git@stash",
  GIT_COMMITTER_NAME: "git stash",
  GIT_COMMITTER_EMAIL: "git@stash",
}

/** Stores a commit that never enters the history, and so needs neither the user's name nor a signature. */
export const scratchCommit = (
  git: Plumbing,
  tree: string,
  parents: ReadonlyArray<string>,
  message = "",
): Effect.Effect<string, ProcessError> =>
  Effect.map(
    git.run({
      args: ["commit-tree", "--no-gpg-sign", ...parents.flatMap((id) => ["-p", id]), tree],
      stdin: `${message}\n`,
      env: IDENTITY,
    }),
    ({ stdout }) => stdout.trim(),
  )
