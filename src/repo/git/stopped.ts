// Where an operation that has stopped began, and the edits that it has put aside.
import * as Effect from "effect/Effect"
import { isObjectId } from "../../git/output.js"
import { readRef } from "../../git/plumbing/refs.js"
import type { InProgress, RepoEffect } from "../common.js"
import { autostashAmong } from "../stashMessages.js"
import { currentPosition, type GitContext, stateFile } from "./context.js"

/** The head commit from before the rebase that is in progress. */
export const startOfRebase = (context: GitContext): Effect.Effect<string | null> =>
  Effect.flatMap(stateFile(context, "rebase-merge/orig-head"), (id) =>
    id === null ? stateFile(context, "rebase-apply/orig-head") : Effect.succeed(id),
  )

/** The commit of git's own autostash, in an operation that plain git began. */
export const gitAutostash = (context: GitContext): RepoEffect<string | undefined> =>
  Effect.gen(function* () {
    const files = yield* Effect.forEach(["rebase-merge", "rebase-apply"], (dir) =>
      stateFile(context, `${dir}/autostash`),
    )
    return (
      [...files, yield* readRef(context, "MERGE_AUTOSTASH")].find((id) => id !== null && isObjectId(id)) ?? undefined
    )
  })

/** The stash in which uncommitted edits wait for an operation to end, as a field. */
export const autostashOf = (
  context: GitContext,
  operation: InProgress | null,
): RepoEffect<{ readonly autostash?: string }> =>
  Effect.gen(function* () {
    if (operation !== "rebase" && operation !== "merge") return {}
    const own = yield* gitAutostash(context)
    if (own !== undefined) return { autostash: own }
    if ((yield* readRef(context, "refs/stash")) === null) return {}
    const { branch, head } = yield* currentPosition(context)
    const start = operation === "rebase" ? yield* startOfRebase(context) : head
    return autostashAmong(yield* context.client.stashes, operation, branch, start)
  })
