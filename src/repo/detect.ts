import { dirname, join, resolve } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { currentFiles, type Files } from "../files/Files.js"
import { realPath } from "../files/paths.js"
import type { Backend } from "./common.js"
import { type RepoError, repoError } from "./RepoError.js"

/** The name of the git directory through which hooks are shown a jj workspace. */
export const JJ_AS_WORKTREE = "vcs-toolkit-worktree"

/** Whether a directory is itself the root of such a repository. For git that includes a bare one. */
export const hasRepository = (fs: Files, dir: string, backend: Backend): boolean => {
  const has = (name: string) => fs.existsSync(join(dir, name))
  return backend === "jj" ? has(".jj") : has(".git") || ["HEAD", "objects", "refs"].every(has)
}

/** The backend of the nearest repository at or above `dir`. A colocated one has both, and is jj's. */
export const detect = (dir: string): Effect.Effect<Backend, RepoError, FileSystem> =>
  Effect.gen(function* () {
    const fs = yield* currentFiles
    const start = yield* Effect.orElseSucceed(realPath(fs, dir), () => null)
    if (start === null || !fs.probe(start)?.isDirectory()) {
      return yield* repoError("NotARepository", `${resolve(dir)} is not a directory that can be read; check the path.`)
    }
    for (let level = start; ; level = dirname(level)) {
      if (hasRepository(fs, level, "jj")) return "jj"
      if (hasRepository(fs, level, "git")) return "git"
      if (level === dirname(level)) break
    }
    const next = "name a directory that is, or make one with `vcs init`"
    return yield* repoError("NotARepository", `${start} is not in a git or jj repository; ${next}.`)
  })
