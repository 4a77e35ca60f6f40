// What a call's `worktree` may pick: a served repository, a worktree of one, or a submodule of these. Nothing is
// opened before a repository that is within reach has vouched for it.

import { dirname, join } from "node:path"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { currentFiles, type Files } from "../../files/Files.js"
import { within } from "../../files/paths.js"
import * as Git from "../../git/Git.js"
import type { Failure, Repo } from "../../repo/Repo.js"
import { hasReason, repoError } from "../../repo/RepoError.js"

type LookupEffect<A> = Effect.Effect<A, Failure, CommandExecutor | FileSystem | Scope.Scope>

const worktreeOf = (repo: Repo, path: string): LookupEffect<Repo | null> =>
  Effect.catchIf(repo.worktree(path), hasReason("NotFound"), () => Effect.succeed(null))

/** The nearest checkout above `path`. */
const enclosing = (fs: Files, path: string): string | null => {
  const parent = dirname(path)
  if (parent === path) return null
  return fs.existsSync(join(parent, ".git")) ? parent : enclosing(fs, parent)
}

// jj knows no submodules, but git checks them out in a colocated repository.
const gitOf = (repo: Repo): LookupEffect<Git.Git> =>
  repo.git === null ? Git.make(repo.root) : Effect.succeed(repo.git)

const submoduleOf = (
  parent: Repo,
  path: string,
  open: (dir: string) => LookupEffect<Repo>,
): LookupEffect<Repo | null> =>
  Effect.gen(function* () {
    const git = yield* gitOf(parent)
    if (!(yield* git.submodules).some((declared) => join(parent.root, declared.path) === path)) return null
    if (!(yield* currentFiles).existsSync(join(path, ".git"))) {
      return yield* repoError(
        "NotFound",
        `The submodule ${path} is not checked out; run \`git submodule update --init\`.`,
      )
    }
    const submodule = yield* open(path)
    const { root, commonDir } = yield* gitOf(submodule)
    // Its `.git` file could name any repository on the disk.
    return root === path && [git.commonDir, path].some((dir) => within(dir, commonDir) !== null) ? submodule : null
  })

/** The repository whose root is at the real, absolute `path`, if it is within reach of those `served`. */
export const pickWorktree = (
  served: ReadonlyArray<Repo>,
  path: string,
  open: (dir: string) => LookupEffect<Repo>,
): LookupEffect<Repo> => {
  const at = (dir: string): LookupEffect<Repo | null> =>
    Effect.gen(function* () {
      const itself = served.find(({ root }) => root === dir)
      if (itself !== undefined) return itself
      for (const repo of served) {
        const worktree = yield* worktreeOf(repo, dir)
        if (worktree !== null) return worktree
      }
      const above = enclosing(yield* currentFiles, dir)
      const parent = above === null ? null : yield* at(above)
      return parent === null ? null : yield* submoduleOf(parent, dir, open)
    })
  const message =
    served.length === 1
      ? `${path} is not a worktree of this repository, nor a submodule; list the worktrees to see their paths.`
      : `${path} is not a served repository, nor a worktree or submodule of one; repo_info lists the repositories.`
  return Effect.flatMap(at(path), (repo) => (repo === null ? repoError("NotFound", message) : Effect.succeed(repo)))
}
