import { dirname, join, resolve } from "node:path"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { CredentialError } from "../../credentials/CredentialProvider.js"
import { currentFiles } from "../../files/Files.js"
import * as Git from "../../git/create.js"
import { absent, isEmptyDirectory, removeEmpty } from "../../git/newPaths.js"
import { positional } from "../../process/guards.js"
import type { Backend } from "../common.js"
import { explained } from "../git/errors.js"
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
    ? explained(Git.clone(url, dir, options))
    : repoError("Unsupported", "Only a jj clone can be colocated; leave that option out.")
}

/** Clones into a directory that is absent or empty, and leaves it so after a failure or an interruption. */
export const clone = (url: string, dir: string, options: CloneOptions = {}): Cloning =>
  Effect.gen(function* () {
    const fs = yield* currentFiles
    const target = resolve(yield* positional("directory", dir))
    const made = yield* absent(fs, target)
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
      yield* removeEmpty(fs, made)
    })
    yield* Effect.uninterruptibleMask((restore) =>
      Effect.zipRight(
        claim,
        Effect.onError(restore(cloneInto(url, target, options)), () => Effect.ignore(cleanUp)),
      ),
    )
  })
