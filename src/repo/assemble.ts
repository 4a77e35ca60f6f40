// Turns a backend into a `Repo`, by adding path checks, the lock, watching and spans.

import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { currentFiles, type Files } from "../files/Files.js"
import { realPath } from "../files/paths.js"
import { type BatchBackend, makeBatch } from "./batch.js"
import { guardBranches } from "./branches/branches.js"
import { guardCommit } from "./commit/commit.js"
import type { Backend } from "./common.js"
import { confinement } from "./confinement.js"
import { guardConflicts } from "./conflicts/conflicts.js"
import { guardDiff } from "./diff/diff.js"
import { withPastDiffs } from "./diff/past.js"
import { guardFiles } from "./files/files.js"
import { withPastFiles } from "./files/past.js"
import { type AroundWrite, grouped, makeGuard, type Unchecked, type Unlocked } from "./guard.js"
import { guardHistory } from "./history/history.js"
import { guardHunks } from "./hunks/hunks.js"
import { guardIntegrate } from "./integrate/integrate.js"
import { refusingPatterns } from "./knownPaths.js"
import { type Lock, makeLock } from "./lock.js"
import { guardLog } from "./log/log.js"
import { guardOverview } from "./overview/overview.js"
import type { Past } from "./past.js"
import { guardPatch } from "./patch/patch.js"
import { guardPull } from "./pull/pull.js"
import { type Failure, repoError } from "./RepoError.js"
import { guardRemotes } from "./remotes/remotes.js"
import { guardRestore, type RestoreBackend } from "./restore/restore.js"
import type { Feature, Repo, RepoReads, RepoWrites } from "./service.js"
import { tracedRepo } from "./spans.js"
import { guardStack } from "./stack/stack.js"
import { guardStash } from "./stash/stash.js"
import { guardStatus } from "./status/status.js"
import { followingRewrites } from "./successors.js"
import { guardTags } from "./tags/tags.js"
import { guardUndo, type UndoBackend, type UndoWrites } from "./undo/undo.js"
import { watch } from "./watch/observe.js"
import type { Watchable } from "./watch/watch.js"
import { guardWorktrees } from "./worktrees/worktrees.js"

const toRepo = (backend: RepoBackend, fs: Files, lock: Lock): Repo => {
  const { root, storeDir } = backend
  const methods = {
    ...backend.methods,
    ...followingRewrites(backend.methods, { fs, storeDir, store: backend.store }),
    ...withPastDiffs(backend.methods, backend),
    ...withPastFiles(backend.methods, backend, fs),
  }
  const check = confinement(fs, root, storeDir)
  const guard = makeGuard(root, check, lock, backend.aroundWrite)
  const batch = makeBatch(backend, lock)
  const lookups = { ...guardStatus(methods, guard), ...guardLog(methods, guard), ...guardFiles(methods, guard) }
  // For the reads that filter by paths, where a glob given as a path would just match nothing.
  const filtering = { ...guard, check: { ...check, options: refusingPatterns(check, fs, root, lookups) } }
  const branches = guardBranches(methods, guard)
  const guarded = {
    ...guardStatus(methods, filtering),
    ...guardDiff(methods, filtering),
    ...guardLog(methods, filtering),
    ...guardFiles(methods, filtering),
    ...guardCommit(methods, guard, batch, branches.createBranch),
    ...guardHunks(methods, guard),
    ...guardHistory(methods, guard),
    ...guardPatch(methods, guard),
    ...guardRestore(methods, guard, backend.timeline),
    ...branches,
    ...guardStash(methods, filtering),
    ...guardTags(methods, guard),
    ...guardRemotes(methods, guard),
    ...guardPull(methods, guard),
    ...guardIntegrate(methods, guard),
    ...guardConflicts(methods, guard),
    ...guardWorktrees(methods, guard),
    ...guardStack(methods, guard),
    ...guardOverview(methods, guard),
    ...guardUndo(methods, guard),
  }
  const portable = tracedRepo({
    ...guarded,
    backend: backend.backend,
    root,
    supports: (feature) => backend.features[feature],
    exclusive: (effect, { description } = {}) =>
      lock(description === undefined ? effect : grouped(description, () => effect)),
    batch,
    resolveFile: check.target,
    watch: (options) => watch(fs, backend, guarded, options),
    worktree: (path) =>
      Effect.gen(function* () {
        const wanted = yield* check.worktree(path)
        const listed = yield* Effect.forEach(yield* guarded.worktrees, ({ path }) => Effect.option(realPath(fs, path)))
        const other = listed.some((own) => own._tag === "Some" && own.value === wanted)
          ? yield* backend.at(wanted)
          : null
        // The list still names a directory that was deleted and now holds something else.
        if (other?.root === wanted && other.storeDir === storeDir) return toRepo(other, fs, lock)
        return yield* repoError(
          "NotFound",
          `${wanted} is not a worktree of this repository; list the worktrees to see their paths.`,
        )
      }),
  })
  return { ...portable, ...backend.client }
}

/** The repository that a backend serves. */
export const assemble = (backend: RepoBackend): Effect.Effect<Repo, never, FileSystem> =>
  Effect.flatMap(currentFiles, (fs) => Effect.map(makeLock(fs, backend.storeDir), (lock) => toRepo(backend, fs, lock)))

/**
 * What one version control system supplies for a `Repo`. Locking and watching are added around it, and paths reach
 * it checked: files are normalised, root-relative and inside the repository, and worktrees are absolute.
 */
export interface RepoBackend extends Watchable, Past, Pick<BatchBackend, "savepoint"> {
  readonly backend: Backend
  readonly client: Pick<Repo, "git" | "jj">
  /** The metadata directory that all worktrees share. The repository lock lives there. */
  readonly storeDir: string
  readonly features: Readonly<Record<Feature, boolean>>
  readonly methods: Unchecked<RepoReads> & Unlocked<Omit<RepoWrites, keyof UndoWrites>> & UndoBackend & RestoreBackend
  readonly aroundWrite: AroundWrite
  /** The backend of another worktree, with the same runner and settings. */
  readonly at: (root: string) => Effect.Effect<RepoBackend, Failure, Scope.Scope>
}
