// git's own lock on the index, held across several commands so that no `git add` or `git commit` lands between them.
import { join } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import { copyIndex } from "../../git/indexFile.js"
import type { Environment } from "../../process/Runner.js"
import { type Failure, repoError } from "../RepoError.js"
import { type Context, onDisk } from "./context.js"

// The content tells a lock that a killed process of ours left from one that git holds.
const MARK = "vcs-toolkit\n"

/** How the name of a scratch index's directory starts. */
export const SCRATCH_PREFIX = "vcs-index-"

/** The index, while its lock is held. Commands that would take the lock themselves fail meanwhile. */
export interface LockedIndex {
  /**
   * Runs commands on a copy of the index, and puts that in its place if they succeed. If they end by moving the head to
   * `head`, the next write does so for a process that was killed in between.
   */
  readonly update: <A, E>(
    edit: (env: Environment) => Effect.Effect<A, E>,
    head?: string,
  ) => Effect.Effect<A, E | Failure>
}

const lockFile = ({ client }: Context): string => join(client.gitDir, "index.lock")

const isTaken = (error: PlatformError): boolean => error._tag === "SystemError" && error.reason === "AlreadyExists"

/** A copy of the index that lasts for the scope, and the environment that makes git use it. */
export const indexCopy = ({ fs, client }: Context, label: string) =>
  Effect.gen(function* () {
    const prefix = `${SCRATCH_PREFIX}${label}-`
    const file = join(yield* onDisk(fs.makeTempDirectoryScoped({ directory: client.gitDir, prefix })), "index")
    yield* copyIndex(fs, join(client.gitDir, "index"), file)
    return { GIT_INDEX_FILE: file }
  })

/** Holds `index.lock` for the scope. It waits about 1.5 s for another holder. */
export const lockIndex = (context: Context): Effect.Effect<LockedIndex, Failure, Scope.Scope> => {
  const { fs, client } = context
  const take = Effect.acquireRelease(fs.writeFileString(lockFile(context), MARK, { flag: "wx" }), () =>
    Effect.ignore(fs.remove(lockFile(context))),
  )
  return take.pipe(
    Effect.retry({ while: isTaken, times: 6, schedule: Schedule.exponential("25 millis") }),
    Effect.mapError((error) =>
      isTaken(error)
        ? repoError(
            "Locked",
            "Another git process holds index.lock in this repository; let it finish, or remove the file if none runs.",
          )
        : repoError("Invalid", `The index cannot be locked (${error.message}).`),
    ),
    Effect.as({
      update: (edit, head) =>
        Effect.gen(function* () {
          const env = yield* indexCopy(context, head === undefined ? "next" : `for-${head}`)
          const result = yield* edit(env)
          yield* onDisk(fs.rename(env.GIT_INDEX_FILE, join(client.gitDir, "index")))
          return result
        }).pipe(Effect.scoped),
    } satisfies LockedIndex),
  )
}

/** Whether the lock is one of ours. Under the repository lock, only a killed process can have left one. */
export const isLockAbandoned = (context: Context): Effect.Effect<boolean, PlatformError> =>
  Effect.map(context.fs.readFileString(lockFile(context)), (content) => content === MARK)
