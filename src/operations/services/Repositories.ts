// Where an operation gets its `Repo`.

import { basename, dirname, isAbsolute, join, resolve } from "node:path"
import { CommandExecutor } from "@effect/platform/CommandExecutor"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Arr from "effect/Array"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { currentFiles, type Files } from "../../files/Files.js"
import { realPath } from "../../files/paths.js"
import * as Git from "../../git/Git.js"
import * as Feedback from "../../process/Feedback.js"
import * as Runner from "../../process/Runner.js"
import { mapGitErrors } from "../../repo/git/errors.js"
import * as Repo from "../../repo/Repo.js"
import { hasReason } from "../../repo/RepoError.js"
import { directoriesOf, type Settings } from "../settings.js"
import { makeResourceMap } from "./resourceMap.js"
import { pickWorktree } from "./worktrees.js"

// A deleted directory's inode is often given to the next one, whose birth then tells them apart.
const stampOf = (fs: Files, path: string): string => {
  const stats = fs.probe(path)
  return stats === undefined ? "" : `${stats.dev}:${stats.ino}:${stats.birthtimeNs}`
}

const stampsFrom = (fs: Files, level: string): string => {
  const [jj, git] = [stampOf(fs, join(level, ".jj")), stampOf(fs, join(level, ".git"))]
  if (jj !== "" || git !== "") return `${level} ${jj} ${git}`
  // A bare repository's, or only a directory of that name: the repository above counts too.
  const objects = stampOf(fs, join(level, "objects"))
  return level === dirname(level) ? objects : objects + stampsFrom(fs, dirname(level))
}

/** A text that changes when the repository at or above `dir` is replaced, or jj starts or stops managing it. */
export const identityOf = (fs: Files, dir: string): string =>
  // Opening the repository says what is wrong with a path that leads nowhere.
  fs.existsSync(dir) ? stampsFrom(fs, fs.resolved(dir)) : ""

/** The repositories that are served. */
export interface Repositories {
  /** The first of them, or the repository, worktree or submodule that a call names. */
  readonly open: (worktree?: string | undefined) => Effect.Effect<Repo.Repo, Repo.Failure, Scope.Scope>
  /** The repository of a directory that the agent's host names, served or not. Never for a call's argument. */
  readonly at: (dir: string) => Effect.Effect<Repo.Repo, Repo.Failure, Scope.Scope>
  /** Those that can be opened now. A notice says why another cannot. */
  readonly all: Effect.Effect<ReadonlyArray<Repo.Repo>, never, Scope.Scope>
  /** Whether they were opened under the hardened profile. */
  readonly hardened: boolean
}

/** The tag of the served repositories. */
export const Repositories: Context.Tag<Repositories, Repositories> = Context.GenericTag("vcs-toolkit/Repositories")

/** The directories that a call's client works in, for a server that has no repository of its own. */
export class ClientRoots extends Context.Reference<ClientRoots>()("vcs-toolkit/ClientRoots", {
  defaultValue: (): ReadonlyArray<string> => [],
}) {}

const isOutside = hasReason("NotARepository")

type OpenEffect<A> = Effect.Effect<A, Repo.Failure, Repositories | Scope.Scope>

/** The repository that a call acts on. */
export const openRepo = (worktree?: string): OpenEffect<Repo.Repo> =>
  Effect.flatMap(Repositories, ({ open }) => open(worktree))

/** The same, or null outside any repository. */
export const openRepoIfAny = (worktree?: string): OpenEffect<Repo.Repo | null> =>
  Effect.catchIf(
    openRepo(worktree),
    (error) => isOutside(error) && worktree === undefined,
    () => Effect.succeed(null),
  )

/** Serves the provided `Repo`. */
export const layerFromRepo: Layer.Layer<Repositories, never, Repo.Repo> = Layer.effect(
  Repositories,
  Effect.map(Repo.Repo, (repo) => ({
    open: (worktree) => (worktree === undefined ? Effect.succeed(repo) : repo.worktree(worktree)),
    at: repo.worktree,
    all: Effect.succeed([repo]),
    hardened: false,
  })),
)

type Needs = Runner.Runner | CommandExecutor | FileSystem

/** The repository at `dir`, or the one that the settings' `gitDir` and `workTree` put in its place. */
const repoLayer = (dir: string, { gitDir, workTree }: Settings): Layer.Layer<Repo.Repo, Repo.Failure, Needs> => {
  if (gitDir === undefined && workTree === undefined) return Repo.layer(dir)
  const store = resolve(dir, gitDir ?? ".")
  // An ordinary repository that is only named in this way may be jj's, and keeps its own working tree.
  const isOrdinary = basename(store) === ".git" && resolve(dir, workTree ?? dirname(store)) === dirname(store)
  return isOrdinary
    ? Repo.layer(dirname(store))
    : Layer.provide(Repo.layerGit, Git.layerSeparate(dir, { gitDir, workTree }))
}

/** Serves what is on disk. A repository is opened by its first call, and again once another has taken its place. */
export const layer = (settings: Settings): Layer.Layer<Repositories, never, Needs> =>
  Layer.scoped(
    Repositories,
    Effect.gen(function* () {
      const fs = yield* currentFiles
      // A call's own context may hold a runner too, which is not the hardened one.
      const platform = Context.pick(Runner.Runner, CommandExecutor, FileSystem)(yield* Effect.context<Needs>())
      const named = directoriesOf(settings)
      const settingsOf = (dir: string): Settings => (dir === named[0] ? settings : {})
      const cache = yield* makeResourceMap((dir: string) =>
        Layer.build(repoLayer(dir, settingsOf(dir))).pipe(
          Effect.map(Context.get(Repo.Repo)),
          mapGitErrors,
          Effect.provide(platform),
        ),
      )
      const at = (dir: string) =>
        Effect.suspend(() => cache(dir, identityOf(fs, resolve(dir, settingsOf(dir).gitDir ?? "."))))

      // A client's root may well be a folder of notes.
      const directories = Effect.flatMap(ClientRoots, (roots) =>
        Effect.filter(roots, (root) =>
          Effect.match(at(root), { onFailure: (error) => !isOutside(error), onSuccess: () => true }),
        ),
      ).pipe(Effect.map((roots) => (Arr.isNonEmptyArray(roots) ? roots : named)))

      const first = Effect.flatMap(directories, ([dir]) => at(dir))
      const all = Effect.gen(function* () {
        const [failures, repos] = yield* Effect.partition(yield* directories, at)
        if (repos.length > 0) yield* Effect.forEach(failures, ({ message }) => Feedback.notice(message))
        return Arr.dedupeWith(repos, (a, b) => a.root === b.root)
      })
      const pick = (worktree: string) =>
        Effect.gen(function* () {
          const served = yield* all
          // A relative path never changes its meaning because the first repository has gone.
          const path = isAbsolute(worktree) && served.length > 0 ? worktree : resolve((yield* first).root, worktree)
          const real = yield* Effect.orElseSucceed(realPath(fs, path), () => resolve(path))
          return yield* Effect.provide(pickWorktree(served, real, at), platform)
        })
      return {
        open: (worktree) => (worktree === undefined ? first : pick(worktree)),
        at,
        all,
        hardened: settings.trustRepo !== true,
      }
    }),
  )
