/** A typed client for git 2.38 or later, whose answers do not depend on the user's configuration or language. */

import { resolve } from "node:path"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import * as CredentialProvider from "../credentials/CredentialProvider.js"
import { currentFiles } from "../files/Files.js"
import * as Hardened from "../hardened/Hardened.js"
import type { ProcessError } from "../process/ProcessError.js"
import * as Runner from "../process/Runner.js"
import { requireVersion } from "../process/version.js"
import { commands } from "./command.js"
import { locate } from "./location.js"
import { gitReads } from "./reads.js"
import { locateSeparate, type SeparateOptions } from "./separate.js"
import { Git } from "./service.js"
import { gitWrites } from "./writes.js"

export type { Applied, ApplyOptions } from "./apply.js"
export type { FilesOptions, PathsOptions, RevOptions } from "./arguments.js"
export type { BlameOptions, BlameRun } from "./blame.js"
export type { Branch, NewBranchOptions } from "./branches.js"
export type { ObjectInfo } from "./catFile.js"
export type { CleanOptions } from "./checkout.js"
export type { CommitDetails } from "./commit.js"
export type { ConfigEntry } from "./config.js"
export { type CloneOptions, clone, type InitOptions, init } from "./create.js"
export type { DescribeOptions, Description } from "./describe.js"
export type { DiffOptions, PatchOptions, StatOptions } from "./diff.js"
export type { FetchOptions } from "./fetch.js"
export type { RemoveOptions } from "./files.js"
export type { InProgress } from "./inProgress.js"
export type { CherryPickOptions, MergeOptions, PickOptions, Resumable } from "./integrate.js"
export type { Location } from "./location.js"
export type { Commit, LogOptions } from "./log.js"
export type { LogPatterns } from "./logFilters.js"
export type { Person } from "./mailmap.js"
export type { TrialMerge } from "./mergeTree.js"
export type { Blob } from "./objects.js"
export type { PatternSyntax } from "./patterns.js"
export type { PushOptions, PushOutcome } from "./push.js"
export type { GitReads } from "./reads.js"
export type { ReflogEntry } from "./reflog.js"
export type { Ref } from "./refs.js"
export type { Remote } from "./remotes.js"
export type { Match, SearchOptions } from "./search.js"
export type { SeparateOptions } from "./separate.js"
export { Git, type RunOptions } from "./service.js"
export type { Stash } from "./stash.js"
export type { ConflictKind, Status, StatusEntry, StatusOptions } from "./status.js"
export type { Submodule, SubmoduleAddOptions, SubmoduleStatus, SubmoduleUpdateOptions } from "./submodules.js"
export type { TreeEntry } from "./trees.js"
export type { Worktree, WorktreeTarget } from "./worktrees.js"
export type { GitWrites } from "./writes.js"

/** Opens the repository that holds `dir`, or that `dir` is. */
export const make = (dir: string): Effect.Effect<Git, ProcessError, CommandExecutor | FileSystem | Scope.Scope> =>
  Effect.gen(function* () {
    const runner = yield* Runner.current
    const provider = yield* CredentialProvider.current
    const fs = yield* currentFiles
    const probe = yield* Effect.cached(
      Effect.flatMap(runner.run({ program: "git", args: ["--version"] }), ({ stdout }) =>
        requireVersion("git", stdout, [2, 38]),
      ),
    )

    const open: Git["at"] = (start) =>
      Effect.gen(function* () {
        // A git that is too old also fails to locate, and its version is the better explanation.
        const [version, located] = yield* Effect.zip(probe, Effect.either(locate(runner, fs, start)), {
          concurrent: true,
        })
        const location = yield* located
        const git = commands(runner, location.root, location.bare ? location.gitDir : undefined)
        const context = { ...location, git, fs, provider, environment: runner.environment }
        return {
          ...location,
          ...(yield* gitReads(context)),
          ...gitWrites(context),
          version,
          at: (other) => open(resolve(location.root, other)),
          run: (args, options) => Effect.map(git.run({ ...options, args }), ({ stdout }) => stdout.replace(/\n$/, "")),
          runRaw: (args, options) => git.run({ ...options, args, okExitCodes: options?.okExitCodes ?? "any" }),
        }
      })

    return yield* open(resolve(dir))
  })

/** The client for the repository that holds `dir`. */
export const layer = (dir: string): Layer.Layer<Git, ProcessError, CommandExecutor | FileSystem> =>
  Layer.scoped(Git, make(dir))

/** The client for the repository that `git --git-dir --work-tree` finds from `dir`, such as one for dotfiles. */
export const layerSeparate = (
  dir: string,
  options: SeparateOptions,
): Layer.Layer<Git, ProcessError, CommandExecutor | FileSystem> =>
  Layer.scoped(
    Git,
    Effect.flatMap(Runner.current, (runner) => locateSeparate(runner, resolve(dir), options)).pipe(
      Effect.flatMap(({ root, runner }) => Effect.provideService(make(root), Runner.Runner, runner)),
    ),
  )

/** As `layer`, for a repository whose own settings must not start programs. */
export const layerHardened = (
  dir: string,
  trust?: Hardened.Trust,
): Layer.Layer<Git, ProcessError, CommandExecutor | FileSystem> => Layer.provide(layer(dir), Hardened.layer(trust))
