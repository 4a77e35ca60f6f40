import { dirname, join, resolve } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { currentFiles } from "../files/Files.js"
import { realPath } from "../process/paths.js"
import type { Backend } from "./common.js"
import { RepoError, repoError } from "./RepoError.js"

const notARepository = (dir: string): RepoError =>
  new RepoError({
    reason: "NotARepository",
    message: `${dir} is not in a git or jj repository; name a directory that is, or make one with \`vcs init\`.`,
  })

/** The backend of the nearest repository at or above `dir`. A colocated one has both, and is jj's. */
export const detect = (dir: string): Effect.Effect<Backend, RepoError, FileSystem> =>
  Effect.gen(function* () {
    const fs = yield* currentFiles
    const start = yield* realPath(fs, dir).pipe(
      Effect.tap((real) => Effect.filterOrFail(fs.stat(real), ({ type }) => type === "Directory")),
      Effect.mapError(() =>
        repoError("NotARepository", `${resolve(dir)} is not a directory that can be read; check the path.`),
      ),
    )
    for (let level = start; ; level = dirname(level)) {
      const has = (...names: ReadonlyArray<string>) =>
        Effect.every(names, (name) => Effect.isSuccess(fs.access(join(level, name))))
      if (yield* has(".jj")) return "jj"
      if ((yield* has(".git")) || (yield* has("HEAD", "objects", "refs"))) return "git"
      if (level === dirname(level)) return yield* notARepository(start)
    }
  })
