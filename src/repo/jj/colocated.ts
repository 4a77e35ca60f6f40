// What git has done in the workspace that jj does not see.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Answer } from "../common.js"
import type { Failure } from "../RepoError.js"
import { repoError } from "../RepoError.js"
import { translate, translated } from "./errors.js"
import { positionFile } from "./pin.js"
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
const requireGitIdle = ({ fs, layout }: Workspace): Answer<void> =>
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
    translated(Effect.zipRight(requireGitIdle(workspace), call))

/** The same for a stream. */
export const streamOnWorkingCopy =
  (workspace: Workspace) =>
  <A>(stream: Stream.Stream<A, Failure>): Stream.Stream<A, Failure> =>
    Stream.mapError(Stream.unwrap(Effect.as(requireGitIdle(workspace), stream)), translate)
