// git's own lock on the index, held across several commands so that no `git add` or `git commit` lands between them.

import { join } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import { onIndex, type WritePlumbing } from "../../git/command.js"
import { inBothIndexes } from "../../git/pendingWork.js"
import { ProcessExit } from "../../process/ProcessError.js"
import type { RepoEffect } from "../common.js"
import { mapDiskErrors } from "../folder.js"
import type { GitContext, GitWriter } from "../git/context.js"
import { copyOfIndex, SCRATCH_PREFIX } from "../git/scratchIndex.js"
import { diskError, type Failure, repoError } from "../RepoError.js"

// This content tells a lock that one of our processes left when it was killed from one that git holds.
const MARK = "vcs-toolkit\n"

/** One transaction's hold on `index.lock`. Commands that would take the lock themselves fail while it lasts. */
export interface IndexLock {
  /** Holds the lock for the scope, unless it is held already. It waits about 1.5 s for another holder. */
  readonly hold: Effect.Effect<void, Failure, Scope.Scope>
  readonly isHeld: () => boolean
  /** Runs commands that lock the index themselves, and removes the lock of one that a signal kills, such as SIGXFSZ. */
  readonly around: <A, E>(commands: Effect.Effect<A, E>) => Effect.Effect<A, E>
  /** Runs commands on a copy of the index, and puts that in its place if they succeed. */
  readonly update: <A>(edit: (git: WritePlumbing) => RepoEffect<A>) => RepoEffect<A>
}

const lockFile = ({ client }: GitContext): string => `${client.indexFile}.lock`

const isTaken = (error: PlatformError): boolean => error._tag === "SystemError" && error.reason === "AlreadyExists"

export const indexLock = (writer: GitWriter): IndexLock => {
  const { fs, client } = writer
  let isHeld = false
  const remove = Effect.ignore(fs.remove(lockFile(writer)))
  const create = fs.writeFileString(lockFile(writer), MARK, { flag: "wx" }).pipe(
    // On a full disk the file is made, and stays empty.
    Effect.tapError((error) => (isTaken(error) ? Effect.void : remove)),
    Effect.tap(() => {
      isHeld = true
    }),
  )
  const release = Effect.tap(remove, () => {
    isHeld = false
  })
  const take = Effect.acquireRelease(create, () => release).pipe(
    Effect.retry({ while: isTaken, times: 6, schedule: Schedule.exponential("25 millis") }),
    Effect.mapError((error) =>
      isTaken(error)
        ? repoError(
            "Locked",
            "Another git process holds index.lock in this repository; let it finish, or remove the file if none runs.",
          )
        : diskError(error),
    ),
  )
  const hold = Effect.suspend(() => (isHeld ? Effect.void : take))
  return {
    hold,
    isHeld: () => isHeld,
    around: (commands) =>
      Effect.flatMap(Effect.isSuccess(fs.access(lockFile(writer))), (wasLocked) =>
        Effect.tapError(commands, (error) =>
          !wasLocked && error instanceof ProcessExit && error.exitCode === null ? remove : Effect.void,
        ),
      ),
    update: (edit) =>
      Effect.gen(function* () {
        yield* hold
        const next = yield* copyOfIndex(writer)
        const result = yield* edit({ ...onIndex(writer.git, next), writes: "repository" })
        // Where there was no index, git writes none for no entries.
        if (yield* mapDiskErrors(fs.exists(next))) {
          yield* inBothIndexes(writer.git, client, mapDiskErrors(fs.rename(next, client.indexFile)))
        }
        return result
      }).pipe(Effect.scoped),
  }
}

/** Removes the lock and the scratch indexes of a killed write. Under the repository lock, no live write has any. */
export const removeStaleIndexFiles = (context: GitContext): Effect.Effect<void> =>
  Effect.gen(function* () {
    const { client, fs } = context
    for (const name of yield* fs.readDirectory(client.gitDir)) {
      if (name.startsWith(SCRATCH_PREFIX)) yield* fs.remove(join(client.gitDir, name), { recursive: true })
    }
    if ((yield* fs.readFileString(lockFile(context))) === MARK) yield* fs.remove(lockFile(context))
  }).pipe(Effect.ignore)
