/** A typed client for git 2.38 or later, whose answers do not depend on the user's configuration or language. */

import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { currentFiles } from "../files/Files.js"
import * as Hardened from "../hardened/Hardened.js"
import type { ProcessError } from "../process/ProcessError.js"
import * as Runner from "../process/Runner.js"
import type { SeparateOptions } from "./client/separate.js"
import { hookRepository } from "./hookRepository.js"
import { openAt, openSeparate } from "./open.js"
import { Git } from "./service.js"

export type { FilesOptions, PathsOptions, PatternSyntax, RevOptions } from "./arguments.js"
export type { Applied, ApplyOptions } from "./client/apply.js"
export type { BlameOptions, BlameRun } from "./client/blame.js"
export type { Branch, NewBranchOptions } from "./client/branches.js"
export type { CleanOptions } from "./client/checkout.js"
export type { CommitDetails } from "./client/commit.js"
export { type CloneOptions, clone, type InitOptions, init } from "./client/create.js"
export type { DiffOptions, FullPatchOptions, PatchOptions, StatOptions } from "./client/diff.js"
export type { FetchOptions } from "./client/fetch.js"
export type { RemoveOptions } from "./client/files.js"
export type { InProgress } from "./client/inProgress.js"
export type { CherryPickOptions, MergeOptions, PickOptions, Resumable, TrialMerge } from "./client/integrate.js"
export type { Commit, LogOptions } from "./client/log.js"
export type { LogPatterns } from "./client/logFilters.js"
export type { RemoteOrUrl } from "./client/network.js"
export type { AddNoteOptions, FetchNotesOptions, Note, NoteOptions, NotesOptions } from "./client/notes.js"
export type { Blob } from "./client/objects.js"
export type { PushOptions, PushOutcome } from "./client/push.js"
export type { GitReads } from "./client/reads.js"
export type { Remote } from "./client/remotes.js"
export type { ShortIdOptions } from "./client/revisions.js"
export type { Match, SearchOptions } from "./client/search.js"
export type { SeparateOptions } from "./client/separate.js"
export type { FetchedMergeBase, MergeBaseOptions } from "./client/shallow.js"
export type { IndexedFile, StagedContent, StageOptions } from "./client/staged.js"
export type { Stash } from "./client/stash.js"
export type { ConflictKind, Status, StatusEntry, StatusOptions } from "./client/status.js"
export type { Submodule, SubmoduleAddOptions, SubmoduleStatus, SubmoduleUpdateOptions } from "./client/submodules.js"
export type { DescribeOptions, Description, NewTagOptions } from "./client/tags.js"
export type { Worktree, WorktreeTarget } from "./client/worktrees.js"
export type { GitWrites } from "./client/writes.js"
export type { Location } from "./location.js"
export type { ObjectInfo } from "./plumbing/catFile.js"
export type { ConfigEntry } from "./plumbing/config.js"
export type { Person } from "./plumbing/mailmap.js"
export type { ReflogEntry } from "./plumbing/reflogs.js"
export type { Ref } from "./plumbing/refs.js"
export type { TreeEntry } from "./plumbing/treeObjects.js"
export { isValidBranchName, isValidTagName } from "./refName.js"
export { Git, type RunOptions } from "./service.js"

/** Opens the repository that holds `dir`, or that `dir` is. */
export const make = (dir: string): Effect.Effect<Git, ProcessError, CommandExecutor | FileSystem | Scope.Scope> =>
  Effect.gen(function* () {
    const hooked = yield* hookRepository(yield* Runner.current, yield* currentFiles, dir)
    return yield* hooked === null ? openAt(dir) : openSeparate(hooked.workTree, hooked)
  })

/** The client for the repository that holds `dir`. */
export const layer = (dir: string): Layer.Layer<Git, ProcessError, CommandExecutor | FileSystem> =>
  Layer.scoped(Git, make(dir))

/** The client for the repository that `git --git-dir --work-tree` finds from `dir`, such as one for dotfiles. */
export const layerSeparate = (
  dir: string,
  options: SeparateOptions,
): Layer.Layer<Git, ProcessError, CommandExecutor | FileSystem> => Layer.scoped(Git, openSeparate(dir, options))

/** As `layer`, for a repository whose own settings must not start programs. */
export const layerHardened = (
  dir: string,
  trust?: Hardened.Trust,
): Layer.Layer<Git, ProcessError, CommandExecutor | FileSystem> => Layer.provide(layer(dir), Hardened.layer(trust))
