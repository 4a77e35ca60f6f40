// jj lets a revset alias replace one of its functions, and no flag brings the built-in one back.

import * as Effect from "effect/Effect"
import { aliasNames } from "../../jj/status.js"
import type { ProcessError } from "../../process/ProcessError.js"
import type { Answer } from "../common.js"
import type { Failure } from "../RepoError.js"
import { repoError } from "../RepoError.js"
import { onWorkingCopy } from "./colocated.js"
import type { Workspace } from "./workspace.js"

const functionsInUse = new Set(
  `at_operation bookmarks change_id coalesce commit_id conflicts description empty files first_parent heads none parents
   present remote_bookmarks root roots signed tags tracked_remote_bookmarks visible_heads working_copies`.split(/\s+/),
)

/** Refuses an alias that replaces a function which our revsets call. No flag brings the built-in one back. */
export const refuseShadowingAliases = (aliases: ReadonlyArray<string>): Answer<void> => {
  const name = aliases.find((alias) => functionsInUse.has(alias))
  return name === undefined
    ? Effect.void
    : repoError("Unsupported", `A revset alias replaces jj's own ${name}(); give the alias another name.`)
}

/** An alias with another number of parameters fails a command before it can list the aliases. */
export const explainAliasFailure = (error: ProcessError): Answer<never> => {
  const misfit = error._tag === "ProcessExit" ? /Function `(\w+)`: Expected/.exec(error.stderr)?.slice(1) : undefined
  return Effect.zipRight(refuseShadowingAliases(misfit ?? []), Effect.fail(error))
}

/** Checks the aliases concurrently with a read. One that calls `locate` needs no check, since that includes it. */
export const unshadowed =
  ({ view }: Workspace) =>
  <A>(read: Effect.Effect<A, Failure>): Answer<A> =>
    view.config.get("revset-aliases").pipe(
      Effect.flatMap((table) => refuseShadowingAliases(aliasNames(table ?? ""))),
      Effect.zipRight(Effect.exit(read), { concurrent: true }),
      Effect.flatten,
    )

/** Runs such a read on the working copy. */
export const query =
  (workspace: Workspace) =>
  <A>(read: Answer<A>): Answer<A> =>
    onWorkingCopy(workspace)(unshadowed(workspace)(read))
