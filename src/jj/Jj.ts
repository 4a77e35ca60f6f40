/** A typed client for Jujutsu 0.40 or later. Names are exact, paths are literal and root-relative, revisions are revsets. */

import { basename, dirname, join, resolve } from "node:path"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import * as CredentialProvider from "../credentials/CredentialProvider.js"
import { currentFiles, type Files as FileService } from "../files/Files.js"
import { realPath } from "../files/paths.js"
import { credentialEnvironment, withoutPassword } from "../git/client/credentials.js"
import { flag, type ProcessEffect } from "../git/command.js"
import type * as Git from "../git/Git.js"
import { openAt } from "../git/open.js"
import { normalizer } from "../git/pathSpellings.js"
import * as Hardened from "../hardened/Hardened.js"
import { positional } from "../process/arguments.js"
import { commandName, mergeEnvironment } from "../process/invocation.js"
import type { ProcessError } from "../process/ProcessError.js"
import * as Runner from "../process/Runner.js"
import { servicesToKeep } from "../process/spans.js"
import { atLeast, type Version } from "../process/version.js"
import { type Changes, changes } from "./changes.js"
import { type Commands, commands, numeric, type RunOptions } from "./command.js"
import { type Config, config } from "./config.js"
import { type Files, files } from "./files.js"
import { findRoot, type Layout, readLayout } from "./layout.js"
import { type History, history } from "./log.js"
import { type Operations, operations } from "./operations.js"
import { withNormalPaths } from "./paths.js"
import { type Bookmarks, bookmarks, resetConflictedGitBranches, type Tags, tags } from "./refs.js"
import { type Credentials, onlyBookmarks, type Remotes, remotes } from "./remotes.js"
import { type Status, type StatusOptions, status } from "./status.js"
import { RollbackRefused, type TransactionOptions, transaction } from "./transaction.js"
import { type Sparse, sparse, type Workspaces, workspaces } from "./worktrees.js"

export type { PathsOptions, Placement, RebaseOptions, Revsets, TransferOptions } from "./changes.js"
export type { ConfigValue, ScopeOptions } from "./config.js"
export type { AnnotatedLine, Change, Conflict, DiffOptions, RevisionOptions } from "./files.js"
export type { Commit, LogOptions, NamedCommit } from "./log.js"
export type { BookmarkMove, Operation, RestoreOptions } from "./operations.js"
export { bookmark as bookmarkRevset, quote } from "./quote.js"
export type { MoveOptions, Ref } from "./refs.js"
export type { FetchOptions, Remote } from "./remotes.js"
export type { StatusCommit, Target, Tracking } from "./status.js"
export type { Workspace } from "./worktrees.js"
export type { Layout, RunOptions, Status, StatusOptions, TransactionOptions }
export { RollbackRefused }

/** One jj workspace. Each query first snapshots the working copy, which can add an operation; see `readOnly`. */
export interface Jj extends History, Changes {
  /** The absolute path of the workspace. */
  readonly root: string
  readonly layout: ProcessEffect<Layout>
  /** Opens the git repository behind jj with this client's runner, so that it is hardened if this client is. */
  readonly store: Effect.Effect<Git.Git, ProcessError, Platform | Scope.Scope>
  /** Fails with `UnsupportedVersion` below 0.40. */
  readonly version: ProcessEffect<Version>
  readonly status: (options?: StatusOptions) => ProcessEffect<Status>
  readonly files: Files
  readonly bookmarks: Bookmarks
  readonly tags: Tags
  readonly git: Remotes
  readonly workspaces: Workspaces
  readonly sparse: Sparse
  readonly config: Config
  readonly operations: Operations
  /**
   * Rolls back what the effect did through jj if it fails or is interrupted; files saved meanwhile keep their content.
   * A transaction inside another is part of it.
   */
  readonly transaction: <A, E, R>(
    effect: Effect.Effect<A, E, R>,
    options?: TransactionOptions,
  ) => Effect.Effect<A, E | ProcessError | RollbackRefused, R>
  /** A view whose queries record nothing, and so miss the edits and git commands since jj last ran. */
  readonly readOnly: Jj
  /** A client for another workspace, with the same runner and credentials. */
  readonly at: (dir: string) => Effect.Effect<Jj>
  /** Runs any command, unguarded, and gives its stdout. Never pass it text that you do not trust. */
  readonly run: (args: ReadonlyArray<string>) => ProcessEffect<string>
  /** Like `run`, but gives the whole output, and any exit code is an answer. */
  readonly runRaw: (args: ReadonlyArray<string>, options?: RunOptions) => ProcessEffect<Runner.Output>
}

/** The tag of the client. */
export const Jj: Context.Tag<Jj, Jj> = Context.GenericTag("vcs-toolkit/Jj")

type Platform = CommandExecutor | FileSystem

interface Services {
  readonly runner: Runner.Runner
  readonly fs: FileService
  readonly credentials: Credentials
  readonly platform: Context.Context<Platform>
}

const services: Effect.Effect<Services, never, Platform> = Effect.map(
  Effect.all([Runner.current, currentFiles, CredentialProvider.current, servicesToKeep<Platform>()]),
  ([runner, fs, provider, platform]) => ({
    platform,
    runner,
    fs,
    credentials: (urls) => credentialEnvironment(provider, urls, runner.environment),
  }),
)

/**
 * To compare commits, git reads a file on disk in place of a blob if its index says that the two are the same. jj
 * rewrites that index without git's check for an edit in the second of the last one, so it can be wrong about that.
 */
const withoutIndex = (runner: Runner.Runner, gitDir: string): Runner.Runner => {
  const adapt = (invocation: Runner.Invocation): Runner.Invocation =>
    /^git (diff-tree|log)$/.test(commandName(invocation))
      ? {
          ...invocation,
          env: {
            ...invocation.env,
            GIT_INDEX_FILE: invocation.env?.GIT_INDEX_FILE ?? join(gitDir, "vcs-toolkit-no-index"),
          },
        }
      : invocation
  return {
    ...runner,
    // The index of a hook is not the store's.
    environment: mergeEnvironment(runner.environment, { GIT_INDEX_FILE: undefined }),
    run: (invocation) => runner.run(adapt(invocation)),
    stream: (invocation) => runner.stream(adapt(invocation)),
  }
}

const client = (using: Services, root: string, jj: Commands): Jj => {
  const layout = readLayout(using.fs, root)
  const store = Effect.flatMap(layout, ({ gitDir }) =>
    Effect.provideService(
      openAt(basename(gitDir) === ".git" ? dirname(gitDir) : gitDir),
      Runner.Runner,
      withoutIndex(using.runner, gitDir),
    ),
  )
  const git = (args: ReadonlyArray<string>) =>
    Effect.flatMap(store, (it) => it.run(args)).pipe(Effect.scoped, Effect.provide(using.platform))
  const core = {
    ...withNormalPaths(
      { ...changes(jj), ...history(jj), files: files(jj), sparse: sparse(jj) },
      normalizer(using.fs, root),
    ),
    version: jj.version,
    operations: operations(jj, resetConflictedGitBranches(jj, git)),
  }
  return {
    ...core,
    root,
    layout,
    store,
    status: status(jj),
    bookmarks: bookmarks(jj),
    tags: tags(jj),
    git: remotes(jj, using.credentials),
    workspaces: workspaces(jj),
    config: config(jj),
    transaction: transaction(core),
    get readOnly() {
      return client(using, root, jj.readOnly())
    },
    at: (dir) => open(using, resolve(root, dir)),
    run: (args) => Effect.map(jj.change(args), ({ stdout }) => stdout),
    runRaw: (args, options) => jj.change(args, { okExitCodes: "any", ...options }),
  }
}

const open = (using: Services, dir: string): Effect.Effect<Jj> =>
  Effect.gen(function* () {
    const real = yield* Effect.orElseSucceed(realPath(using.fs, dir), () => resolve(dir))
    const root = (yield* findRoot(using.fs, real)) ?? real
    return client(using, root, commands(using.runner, using.fs, root))
  })

/** A client for the workspace that holds `dir`. It starts no process until it is asked something. */
export const make = (dir: string): Effect.Effect<Jj, never, Platform> =>
  Effect.flatMap(services, (using) => open(using, dir))

/** The client as a layer. */
export const layer = (dir: string): Layer.Layer<Jj, never, Platform> => Layer.effect(Jj, make(dir))

/** The same client, for a repository whose own settings must not start programs. */
export const layerHardened = (dir: string, trust?: Hardened.Trust): Layer.Layer<Jj, never, Platform> =>
  Layer.provide(layer(dir), Hardened.layer(trust))

/** How a new repository is laid out. */
export interface InitOptions {
  /** Whether git shares the working copy. Default: the user's `git.colocate`, which jj defaults to true. */
  readonly colocate?: boolean | undefined
}

/** What a clone takes. */
export interface CloneOptions extends InitOptions {
  /** The branch to start on. With `depth`, no other is fetched. */
  readonly branch?: string | undefined
  readonly depth?: number | undefined
}

const colocation = ({ colocate }: InitOptions): ReadonlyArray<string> =>
  colocate === undefined ? [] : [colocate ? "--colocate" : "--no-colocate"]

const FETCH_TAGS = "remotes.origin.fetch-tags"

const destination = (dir: string) => Effect.map(positional("directory", dir), (checked) => resolve(checked))

/** Makes a repository in `dir`, which may already be a git repository. */
export const init = (dir: string, options: InitOptions = {}): Effect.Effect<Jj, ProcessError, Platform> =>
  Effect.flatMap(services, (using) =>
    commands(using.runner, using.fs, process.cwd())
      .write("git", "init", colocation(options), destination(dir))
      .pipe(Effect.zipRight(open(using, dir))),
  )

/** Clones a git repository into `dir`. Needs git 2.41 or later. */
export const clone = (
  address: string,
  dir: string,
  options: CloneOptions = {},
): Effect.Effect<Jj, ProcessError | CredentialProvider.CredentialError, Platform> =>
  withoutPassword(address, (url) =>
    Effect.gen(function* () {
      const using = yield* services
      const jj = commands(using.runner, using.fs, process.cwd())
      const version = options.branch === undefined ? null : yield* jj.version
      const isWhole = options.branch !== undefined && options.depth === undefined
      yield* jj.change(
        [
          ["git", "clone", ...colocation(options)],
          onlyBookmarks("--branch", options.branch === undefined ? [] : [options.branch]),
          flag("--branch=glob:*", isWhole),
          // From 0.44 a clone that names a branch takes only the tags that it names.
          flag("--tag=glob:*", isWhole && version !== null && atLeast(version, 0, 44)),
          numeric("--depth", options.depth, 1),
          positional("URL", url),
          destination(dir),
        ],
        { env: yield* using.credentials([url]) },
      )
      const cloned = yield* open(using, dir)
      // From 0.41 it also saves that choice of tags, for every later fetch.
      if (version !== null && atLeast(version, 0, 41) && (yield* cloned.config.get(FETCH_TAGS)) !== null) {
        yield* cloned.config.unset(FETCH_TAGS)
      }
      return cloned
    }),
  )
