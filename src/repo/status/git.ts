import * as Effect from "effect/Effect"
import type * as Git from "../../git/Git.js"
import { defaultBranchCandidates, TRUNK_NAMES } from "../../git/plumbing/refs.js"
import { formatVersion } from "../../process/version.js"
import type { RepoEffect } from "../common.js"
import { currentBranch, type GitContext, operationInProgress, requireWorkingTree } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import { autostashOf } from "../git/stopped.js"
import {
  defaultBranchAmong,
  type Info,
  type Snapshot,
  type SnapshotWithPaths,
  type StatusEntry,
  type StatusOptions,
  type StatusReads,
} from "./status.js"

const kindOf = ({ index, worktree, conflict }: Git.StatusEntry): StatusEntry["kind"] => {
  if (conflict !== null) return "conflicted"
  // The answer is about the file on disk, whatever was staged before it went or changed its type.
  if (worktree === "deleted" || (worktree === "typeChanged" && index === "modified")) return worktree
  return index ?? worktree ?? "modified"
}

/** In path order. A file that is on disk but removed from the index is listed twice: as deleted, then as untracked. */
export const toEntries = (records: ReadonlyArray<Git.StatusEntry>): ReadonlyArray<StatusEntry> =>
  records
    .map((record) => {
      const { path, oldPath, index, worktree, conflict } = record
      return {
        path,
        oldPath,
        kind: kindOf(record),
        staged: index !== null,
        unstaged: worktree !== null || conflict !== null,
      }
    })
    .sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path))

/** Whether a status lists untracked files. */
export const showsUntracked = (
  store: RepoEffect<GitContext>,
  { untracked = true }: StatusOptions = {},
): RepoEffect<boolean> =>
  untracked !== "configured"
    ? Effect.succeed(untracked)
    : Effect.flatMap(store, ({ client }) => mapGitErrors(client.getConfig("status.showUntrackedFiles"))).pipe(
        Effect.map((value) => !/^(no|false|off|0)$/i.test(value ?? "")),
      )

/** The default branch, on git. */
export const gitDefaultBranch = ({ git }: GitContext): RepoEffect<string | null> =>
  Effect.map(defaultBranchCandidates(git, TRUNK_NAMES), ({ heads, namesakes }) => defaultBranchAmong(heads, namesakes))

/** The snapshot and its changed paths, from one status. */
export const snapshotWithPaths = (context: GitContext): RepoEffect<SnapshotWithPaths> => {
  const git = context.client
  const bareStatus = Effect.map(
    Effect.all([git.currentBranch, git.resolveCommit("HEAD"), git.branches], { concurrency: "unbounded" }),
    ([branch, head, branches]): Git.Status => {
      const { upstream = null, ahead = null, behind = null } = branches.find(({ current }) => current) ?? {}
      return { branch, head, upstream, ahead, behind, entries: [] }
    },
  )

  return Effect.zipWith(
    git.bare ? bareStatus : git.status({ monitor: true, configured: true }),
    Effect.flatMap(git.inProgress, (operation) =>
      Effect.map(autostashOf(context, operation?.kind ?? null), (stashed) => ({ operation, stashed })),
    ),
    ({ branch, entries, ...position }, { operation, stashed }): SnapshotWithPaths => {
      const paths = [...new Set(entries.map(({ path }) => path))]
      const snapshot: Snapshot = {
        backend: "git",
        branch: branch ?? operation?.branch ?? null,
        ...position,
        dirty: paths.length > 0,
        changeCount: paths.length,
        conflicted: entries.some(({ conflict }) => conflict !== null),
        operation: operation?.kind ?? null,
        ...stashed,
      }
      return { snapshot, paths }
    },
    { concurrent: true },
  ).pipe(mapGitErrors)
}

/** The state of the working copy, on git. */
export const gitStatus = (context: GitContext): StatusReads => {
  const { client: git } = context
  return {
    info: Effect.zipWith(
      git.isShallow,
      gitDefaultBranch(context),
      (shallow, defaultBranch): Info => ({
        backend: "git",
        root: git.root,
        versions: { git: formatVersion(git.version), jj: null },
        shallow,
        bare: git.bare,
        defaultBranch,
      }),
      { concurrent: true },
    ).pipe(mapGitErrors),
    snapshot: Effect.map(snapshotWithPaths(context), ({ snapshot }) => snapshot),
    position: Effect.gen(function* () {
      const operation = yield* operationInProgress(context)
      return { branch: yield* currentBranch(context), operation, ...(yield* autostashOf(context, operation)) }
    }).pipe(mapGitErrors),
    status: (options) =>
      requireWorkingTree(context).pipe(
        Effect.zipRight(showsUntracked(Effect.succeed(context), options)),
        Effect.flatMap((untracked) =>
          git.status({ paths: options?.paths, untracked, monitor: true, configured: true }),
        ),
        Effect.map(({ entries }) => toEntries(entries)),
        mapGitErrors,
      ),
  }
}
