/** A git or jj repository, through the operations that mean the same on both. */

import { basename } from "node:path"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import { currentFiles } from "../files/Files.js"
import * as Git from "../git/Git.js"
import { hookRepository } from "../git/hookRepository.js"
import { namedIndex } from "../git/inherited.js"
import { openAt, openSeparate } from "../git/open.js"
import * as Hardened from "../hardened/Hardened.js"
import type { Jj } from "../jj/Jj.js"
import * as Runner from "../process/Runner.js"
import { inSpanOf } from "../process/spans.js"
import { assemble } from "./assemble.js"
import { detect, JJ_AS_WORKTREE } from "./detect.js"
import { gitBackend } from "./git/backend.js"
import { mapGitErrors } from "./git/errors.js"
import type { Failure } from "./RepoError.js"
import { Repo } from "./service.js"

export { type CloneOptions, clone, type InitOptions, init } from "./clone/clone.js"
export { MAX_PATHS } from "./confinement.js"
export * from "./model.js"
export { type Failure, RepoError, type RepoErrorReason } from "./RepoError.js"
export * from "./service.js"

const fromGit = (git: Git.Git) =>
  Effect.gen(function* () {
    const runner = Option.getOrUndefined(yield* Effect.serviceOption(Runner.Runner))
    return yield* assemble(gitBackend(git, yield* currentFiles, runner?.environment ?? process.env))
  })

// Loaded on demand, so that a git repository does not pay for them at start-up.
const loadJj = Effect.promise(() => import("../jj/Jj.js"))
const fromJj = (jj: Jj) =>
  Effect.promise(() => import("./jj/backend.js")).pipe(
    Effect.flatMap(({ jjBackend }) => jjBackend(jj)),
    Effect.flatMap(assemble),
  )

/** A jj workspace as git shows it to a commit's hook, since only git knows what is being committed. Null elsewhere. */
const asInCommitHook = (jj: Jj) =>
  Effect.gen(function* () {
    const [{ environment }, fs] = [yield* Runner.current, yield* currentFiles]
    if (!environment.GIT_INDEX_FILE) return null
    const layout = yield* Effect.orElseSucceed(jj.layout, () => null)
    if (layout === null) return null
    const { GIT_DIR, GIT_WORK_TREE } = environment
    const isShown = GIT_DIR !== undefined && GIT_WORK_TREE === jj.root
    if (!isShown && !layout.colocated) return null
    const place = { root: jj.root, gitDir: isShown ? GIT_DIR : layout.headDir }
    if (namedIndex(fs, environment, place, true) === null) return null
    const git = yield* mapGitErrors(
      isShown ? openSeparate(jj.root, { gitDir: GIT_DIR, workTree: jj.root }) : Git.make(jj.root),
    )
    // It keeps jj's lock, which the write that started the hook may hold.
    return yield* assemble({ ...gitBackend(git, fs, environment), storeDir: layout.repoDir })
  })

/**
 * Opens the nearest repository at or above `dir`. One that jj manages is opened through jj, except in a hook of one of
 * its commits.
 */
export const make = (dir: string): Effect.Effect<Repo, Failure, CommandExecutor | FileSystem | Scope.Scope> =>
  Effect.gen(function* () {
    const fs = yield* currentFiles
    const hooked = yield* mapGitErrors(hookRepository(yield* Runner.current, fs, dir))
    if (hooked !== null && basename(hooked.gitDir) !== JJ_AS_WORKTREE) {
      return yield* Effect.flatMap(mapGitErrors(openSeparate(hooked.workTree, hooked)), fromGit)
    }
    if ((yield* detect(dir)) === "git") return yield* Effect.flatMap(mapGitErrors(openAt(dir)), fromGit)
    const jj = yield* (yield* loadJj).make(dir)
    return (yield* asInCommitHook(jj)) ?? (yield* fromJj(jj))
  }).pipe(inSpanOf("Repo.make", { path: dir }))

/** The nearest repository at or above `dir`. */
export const layer = (dir: string): Layer.Layer<Repo, Failure, CommandExecutor | FileSystem> =>
  Layer.scoped(Repo, make(dir))

/** The same, for a repository whose own settings must not start programs. */
export const layerHardened = (
  dir: string,
  trust?: Hardened.Trust,
): Layer.Layer<Repo, Failure, CommandExecutor | FileSystem> => Layer.provide(layer(dir), Hardened.layer(trust))

/** The repository of the provided git client, even where jj manages it too. */
export const layerGit: Layer.Layer<Repo, never, Git.Git | FileSystem> = Layer.effect(
  Repo,
  Effect.flatMap(Git.Git, fromGit),
)

/** The repository of the provided jj client. */
export const layerJj: Layer.Layer<Repo, Failure, Jj | CommandExecutor | FileSystem> = Layer.scoped(
  Repo,
  Effect.flatMap(loadJj, (module) => Effect.flatMap(module.Jj, fromJj)),
)
