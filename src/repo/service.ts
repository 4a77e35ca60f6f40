import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type * as Stream from "effect/Stream"
import type { Git } from "../git/service.js"
import type { Jj } from "../jj/Jj.js"
import type { BranchReads, BranchWrites } from "./branches/branches.js"
import type { CommitWrites } from "./commit/commit.js"
import type { ConflictReads, ConflictWrites } from "./conflicts/conflicts.js"
import type { DiffReads } from "./diff/diff.js"
import type { FileReads } from "./files/files.js"
import type { HistoryWrites } from "./history/history.js"
import type { HunkReads } from "./hunks/hunks.js"
import type { IntegrationReads, IntegrationWrites } from "./integrate/integrate.js"
import type { LogReads } from "./log/log.js"
import type * as Model from "./model.js"
import type { OverviewReads } from "./overview/overview.js"
import type { PatchWrites } from "./patch/patch.js"
import type { PullWrites } from "./pull/pull.js"
import type { Failure, RepoError } from "./RepoError.js"
import type { RemoteReads, RemoteWrites } from "./remotes/remotes.js"
import type { RestoreWrites } from "./restore/restore.js"
import type { StackReads, StackWrites } from "./stack/stack.js"
import type { StashReads, StashWrites } from "./stash/stash.js"
import type { StatusReads } from "./status/status.js"
import type { TagReads, TagWrites } from "./tags/tags.js"
import type { UndoReads, UndoWrites } from "./undo/undo.js"
import type { WorktreeReads, WorktreeWrites } from "./worktrees/worktrees.js"

/** What a repository can be asked. */
export interface RepoReads
  extends BranchReads,
    ConflictReads,
    DiffReads,
    FileReads,
    HunkReads,
    IntegrationReads,
    LogReads,
    OverviewReads,
    RemoteReads,
    StashReads,
    StackReads,
    StatusReads,
    TagReads,
    UndoReads,
    WorktreeReads {}

/** How a repository can be changed. Each write holds the repository lock. */
export interface RepoWrites
  extends BranchWrites,
    CommitWrites,
    ConflictWrites,
    HistoryWrites,
    IntegrationWrites,
    PatchWrites,
    PullWrites,
    RemoteWrites,
    RestoreWrites,
    StashWrites,
    StackWrites,
    TagWrites,
    UndoWrites,
    WorktreeWrites {}

/** What only some backends can do. */
export type Feature = "tagMessage"

/** A git or jj repository, through what means the same on both. */
export interface Repo extends RepoReads, RepoWrites {
  /** Which of the two manages it. */
  readonly backend: Model.Backend
  /** The absolute path of the working copy, or of a bare repository. */
  readonly root: string
  /** The typed client, for what only git can do; null on jj. Its writes take the lock only inside `exclusive`. */
  readonly git: Git | null
  /** The typed client, for what only jj can do; null on git. */
  readonly jj: Jj | null
  /** Whether this backend can do something that the other may not. */
  readonly supports: (feature: Feature) => boolean
  /** Holds the repository lock across several writes. With a `description`, they are one operation for `undo`. */
  readonly exclusive: <A, E, R>(
    effect: Effect.Effect<A, E, R>,
    options?: { readonly description?: string | undefined },
  ) => Effect.Effect<A, E | RepoError, R>
  /**
   * Makes an effect's local writes one: if it fails, all are taken back, and otherwise one `undo` does that. A write
   * that could not be taken back, such as a push, is refused.
   */
  readonly batch: <A, E, R>(
    effect: Effect.Effect<A, E, R>,
    options?: Model.BatchOptions,
  ) => Effect.Effect<A, E | Failure, R>
  /** The absolute path of a file in the working copy. One that is, or links to, metadata or anything outside is refused. */
  readonly resolveFile: (path: string) => Effect.Effect<string, RepoError>
  /** The same repository, seen from another of its own worktrees. */
  readonly worktree: (path: string) => Effect.Effect<Repo, Failure, Scope.Scope>
  /** Changes from the moment that the stream starts. Watching writes nothing, and on jj records no operation. */
  readonly watch: (options?: Model.WatchOptions) => Stream.Stream<Model.Change, Failure>
}

/** The tag of the repository. */
export const Repo: Context.Tag<Repo, Repo> = Context.GenericTag("vcs-toolkit/Repo")
