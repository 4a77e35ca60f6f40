import { resolve } from "node:path"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { currentFiles } from "../../files/Files.js"
import * as Git from "../../git/create.js"
import { branchName } from "../../git/refName.js"
import { positional } from "../../process/guards.js"
import type { Backend } from "../common.js"
import { hasRepository } from "../detect.js"
import { explained } from "../git/errors.js"
import { diskError, type Failure, repoError } from "../RepoError.js"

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
    if (backend === "git") return yield* explained(Git.init(root, { branch, bare }))
    const { initJj } = yield* Effect.promise(() => import("./jj.js"))
    yield* initJj(root, { colocate: hasGit || colocate, branch })
  })
