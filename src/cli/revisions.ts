// Tells a revision from a path, as far as a command line can.
import { resolve } from "node:path"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { withoutPath } from "../git/revisionSyntax.js"
import type { Failure } from "../operations/OperationError.js"
import { openRepo } from "../operations/services/Repositories.js"
import { makeSession } from "../operations/session.js"
import { isPresent } from "../process/paths.js"
import { endsOf } from "../repo/git/revisions.js"
import type { Repo } from "../repo/service.js"
import { commandSettings, firstValue } from "./flags.js"
import type { FlagValues, Services } from "./Subcommand.js"

/** Opens the repository, or the worktree or submodule, that a line is about. */
export const openRepository = (given: FlagValues): Effect.Effect<Repo, Failure, Services> =>
  Effect.gen(function* () {
    const settings = yield* commandSettings(given)
    const { services } = yield* makeSession(settings)
    const worktree = firstValue(given, "worktree")
    return yield* Effect.provide(openRepo(worktree ? resolve(settings.repo ?? ".", worktree) : undefined), services)
  })

/** Whether a word is a revision or starts with one, as `main..topic` and `HEAD:a` do. A file's name never is. */
export const isRevision = (
  word: string,
  given: FlagValues,
  repository: Effect.Effect<Repo, Failure, Services>,
): Effect.Effect<boolean, Failure, Services> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem.FileSystem
    const isIn = (dir = ".") => isPresent(fs, resolve(dir, word))
    const rev = withoutPath(word)
    const ends = endsOf(rev).filter((end) => rev.includes(end))
    if (rev === "" || ends.some((end) => /^[./\\]/.test(end)) || (yield* isIn((yield* commandSettings(given)).repo))) {
      return false
    }
    const repo = yield* repository
    if (yield* isIn(repo.root)) return false
    // The read will say what is wrong with one that is no path either.
    if (/^:\/|^\^|[@^]\{/.test(rev)) return true
    if (yield* Effect.exists(ends, (end) => Effect.isSuccess(repo.resolve(end)))) return true
    // A revset need not be one commit.
    return repo.backend === "jj" && (yield* Effect.isSuccess(Stream.runDrain(repo.log({ rev: word, limit: 1 }))))
  })
