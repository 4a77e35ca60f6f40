// The checks around each jj call: for what git has done that jj does not see, and for aliases that change our revsets.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { aliasNames } from "../../jj/status.js"
import type { ProcessError } from "../../process/ProcessError.js"
import type { RepoEffect } from "../common.js"
import { type Failure, repoError } from "../RepoError.js"
import { mapJjErrors, translate } from "./errors.js"
import { positionFile } from "./savedPosition.js"
import type { Workspace } from "./workspace.js"

/** The branch that git's HEAD names: the current one before jj took over, or an unborn one. */
export const attachedBranch = ({ fs, layout }: Workspace): Effect.Effect<string | null> =>
  Effect.match(fs.readFileString(join(layout.headDir, "HEAD")), {
    onFailure: () => null,
    onSuccess: (text) => /^ref: refs\/heads\/(.+)/.exec(text)?.[1] ?? null,
  })

/** Whether git has switched branch since the position was saved. The head cannot tell if both are at one commit. */
export const switchedByGit = (workspace: Workspace): Effect.Effect<boolean> => {
  const modified = (path: string) => Effect.flatMap(workspace.fs.stat(path), ({ mtime }) => mtime)
  return Effect.zipWith(
    modified(join(workspace.layout.headDir, "HEAD")),
    modified(positionFile(workspace)),
    (head, saved) => head > saved,
  ).pipe(Effect.orElseSucceed(() => false))
}

// A rebase comes first, since it can stop in a merge or a cherry-pick.
const operationFiles = Object.entries({
  "rebase-merge": "rebase",
  "rebase-apply": "rebase or am",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
})

/** jj takes git's conflict markers for edits, and even a read can delete git's record of what is in progress. */
const requireGitIdle = ({ fs, layout }: Workspace): RepoEffect<void> =>
  Effect.gen(function* () {
    if (!layout.colocated) return
    const names = yield* Effect.orElseSucceed(fs.readDirectory(layout.headDir), (): ReadonlyArray<string> => [])
    const [, kind] = operationFiles.find(([file]) => names.includes(file)) ?? []
    if (kind === undefined) return
    return yield* repoError(
      "InProgress",
      `A git ${kind} is in progress, which jj would spoil; continue or abort it with git.`,
    )
  })

/** Wraps every call that runs jj on the working copy: refuses during a git operation, and maps jj's errors. */
export const onWorkingCopy =
  (workspace: Workspace) =>
  <A, E extends { readonly _tag: string }>(call: Effect.Effect<A, E>) =>
    mapJjErrors(Effect.zipRight(requireGitIdle(workspace), call))

/** The same for a stream. */
export const streamOnWorkingCopy =
  (workspace: Workspace) =>
  <A>(stream: Stream.Stream<A, Failure>): Stream.Stream<A, Failure> =>
    Stream.mapError(Stream.unwrap(Effect.as(requireGitIdle(workspace), stream)), translate)

const functionsInUse = new Set(
  `at_operation bookmarks change_id coalesce commit_id conflicts description empty files first_parent heads none parents
   present remote_bookmarks root roots signed tags tracked_remote_bookmarks visible_heads working_copies`.split(/\s+/),
)

/** Refuses an alias that replaces a function which our revsets call. No flag brings the built-in one back. */
export const refuseShadowingAliases = (aliases: ReadonlyArray<string>): RepoEffect<void> => {
  const name = aliases.find((alias) => functionsInUse.has(alias))
  return name === undefined
    ? Effect.void
    : repoError("Unsupported", `A revset alias replaces jj's own ${name}(); give the alias another name.`)
}

/** An alias with another number of parameters fails a command before it can list the aliases. */
export const explainAliasFailure = (error: ProcessError): RepoEffect<never> => {
  const misfit = error._tag === "ProcessExit" ? /Function `(\w+)`: Expected/.exec(error.stderr)?.slice(1) : undefined
  return Effect.zipRight(refuseShadowingAliases(misfit ?? []), Effect.fail(error))
}

/** Checks the aliases concurrently with a read. One that calls `locate` needs no check, since that includes it. */
export const withAliasCheck =
  ({ view }: Workspace) =>
  <A>(read: Effect.Effect<A, Failure>): RepoEffect<A> =>
    view.config.get("revset-aliases").pipe(
      Effect.flatMap((table) => refuseShadowingAliases(aliasNames(table ?? ""))),
      Effect.zipRight(Effect.exit(read), { concurrent: true }),
      Effect.flatten,
    )

/** Runs such a read on the working copy. */
export const query =
  (workspace: Workspace) =>
  <A>(read: RepoEffect<A>): RepoEffect<A> =>
    onWorkingCopy(workspace)(withAliasCheck(workspace)(read))
