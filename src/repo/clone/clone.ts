import { dirname, join, resolve } from "node:path"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { CredentialError } from "../../credentials/CredentialProvider.js"
import { currentFiles } from "../../files/Files.js"
import * as Git from "../../git/client/create.js"
import { isEmptyDirectory, missingPaths, removeEmptyDirectories } from "../../git/plumbing/newPaths.js"
import { branchName } from "../../git/refName.js"
import { positional } from "../../process/arguments.js"
import { inSpanOf } from "../../process/spans.js"
import type { Backend } from "../common.js"
import { hasRepository } from "../detect.js"
import { mapGitErrors } from "../git/errors.js"
import { diskError, type Failure, repoError } from "../RepoError.js"

/** What to clone, and as which kind of repository. `bare`, `mirror`, `filter` and `sparse` are for git alone. */
export interface CloneOptions extends Git.CloneOptions {
  /** Default: git. */
  readonly backend?: Backend | undefined
  /** jj: whether git can work in the same directory. */
  readonly colocate?: boolean | undefined
}

type Cloning = Effect.Effect<void, Failure | CredentialError, CommandExecutor | FileSystem>

const GIT_ONLY = ["bare", "mirror", "filter", "sparse"] as const

const cloneInto = (url: string, dir: string, { backend = "git", colocate, ...options }: CloneOptions): Cloning => {
  if (backend === "jj") {
    const { branch, depth } = options
    const name = GIT_ONLY.find((name) => options[name] !== undefined && options[name] !== false)
    if (name !== undefined) {
      return repoError("Unsupported", `Only a git clone takes ${name}; leave that option out.`)
    }
    return Effect.flatMap(
      Effect.promise(() => import("./jj.js")),
      ({ cloneJj }) => cloneJj(url, dir, { colocate, branch, depth }),
    )
  }
  return colocate === undefined
    ? mapGitErrors(Git.clone(url, dir, options))
    : repoError("Unsupported", "Only a jj clone can be colocated; leave that option out.")
}

/** Clones into a directory that is absent or empty, and leaves it so after a failure or an interruption. */
export const clone = (url: string, dir: string, options: CloneOptions = {}): Cloning =>
  Effect.gen(function* () {
    const fs = yield* currentFiles
    const target = resolve(yield* positional("directory", dir))
    const made = yield* missingPaths(fs, target)
    const taken = repoError("AlreadyExists", `${target} exists and is not an empty directory; clone into another.`)

    // Making the directory claims it: of two clones into one new place, the loser has nothing to clean up.
    const claim =
      made.length === 0
        ? Effect.filterOrFail(
            isEmptyDirectory(fs, target),
            (empty) => empty,
            () => taken,
          )
        : Effect.zipRight(fs.makeDirectory(dirname(target), { recursive: true }), fs.makeDirectory(target)).pipe(
            Effect.mapError((error) =>
              error._tag === "SystemError" && error.reason === "AlreadyExists"
                ? taken
                : diskError(error, repoError("Invalid", `${target} cannot be made; check its parent directory.`)),
            ),
          )
    const cleanUp = Effect.gen(function* () {
      for (const name of yield* fs.readDirectory(target)) yield* fs.remove(join(target, name), { recursive: true })
      yield* removeEmptyDirectories(fs, made)
    })
    yield* Effect.uninterruptibleMask((restore) =>
      Effect.zipRight(
        claim,
        Effect.onError(restore(cloneInto(url, target, options)), () => Effect.ignore(cleanUp)),
      ),
    )
  }).pipe(inSpanOf("Repo.clone", { ...options, path: dir }))

/** Which kind of repository to start. */
export interface InitOptions {
  /** Default: git. */
  readonly backend?: Backend | undefined
  /** jj: whether git can work in the same directory. */
  readonly colocate?: boolean | undefined
  /** The first branch. Default: git's `init.defaultBranch`, or `main` for jj without git. */
  readonly branch?: string | undefined
  /** git: makes no working tree. */
  readonly bare?: boolean | undefined
}

/** Starts a repository in a directory, which is made if need be. With jj, a git repository there becomes colocated. */
export const init = (
  dir: string,
  { backend = "git", colocate, branch, bare }: InitOptions = {},
): Effect.Effect<void, Failure, CommandExecutor | FileSystem> =>
  Effect.gen(function* () {
    const fs = yield* currentFiles
    const root = resolve(yield* positional("directory", dir))
    if (branch !== undefined) yield* branchName(branch)
    if (backend === "git" && colocate !== undefined) {
      return yield* repoError("Unsupported", "Only a jj repository can be colocated; leave that option out.")
    }
    if (backend === "jj" && bare) {
      return yield* repoError("Unsupported", "Only a git repository can be bare; leave that option out.")
    }
    const [hasGit, hasJj] = [hasRepository(fs, root, "git"), hasRepository(fs, root, "jj")]
    // git would reinitialize it, and ignore the branch.
    if (hasJj || (hasGit && (backend === "git" || colocate === false || branch !== undefined))) {
      return yield* repoError("AlreadyExists", `${root} is already a repository; name another directory.`)
    }
    yield* Effect.mapError(fs.makeDirectory(root, { recursive: true }), (error) =>
      diskError(error, repoError("Invalid", `${root} cannot be made a directory; check the path.`)),
    )
    if (backend === "git") return yield* mapGitErrors(Git.init(root, { branch, bare }))
    const { initJj } = yield* Effect.promise(() => import("./jj.js"))
    yield* initJj(root, { colocate: hasGit || colocate, branch })
  }).pipe(inSpanOf("Repo.init", { path: dir, backend, colocate, branch, bare }))
