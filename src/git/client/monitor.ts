// Runs `git status` with git's file monitor, on a private copy of the index, since a read may not write the user's.
// Only `core.fsmonitor = true` turns this on: the monitor misses an edit made through a memory map or a hard link.
import { join } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import * as Scope from "effect/Scope"
import { NO_HOOKS } from "../../process/platform.js"
import type { Command, Plumbing } from "../command.js"
import type { ClientContext } from "../location.js"
import { exitsWithZero } from "../output.js"
import { copyIndex } from "../plumbing/indexFile.js"
import { scratchDirectory, unusable } from "../scratch.js"

// git looks again at every file that has changed since the copy was made, and the daemon forgets after five minutes.
const COPY_LIFE_MILLIS = 120_000

const config = {
  "core.fsmonitor": "true",
  "core.untrackedCache": "true",
  // git keeps its cache of untracked files only for the mode that this names.
  "status.showUntrackedFiles": "all",
  // Should the daemon have ended, git would start one that outlives us. With no threads, that one refuses to start.
  "fsmonitor.ipcThreads": "0",
  "core.hooksPath": NO_HOOKS,
  "core.splitIndex": "false",
  "index.skipHash": "true",
}

/** What is known for one version of the user's index and config. */
interface Prepared {
  readonly version: string
  readonly expires: number
  /** The private index; null when the monitor is off or cannot run. */
  readonly index: string | null
}

/** Commands that answer from the monitor where they can, and as usual otherwise. The daemon ends with the scope. */
export const withFileMonitor = (client: ClientContext): Effect.Effect<Plumbing, never, Scope.Scope> =>
  Effect.gen(function* () {
    const { git, fs, indexFile: usersIndex, commonDir } = client
    const scope = yield* Effect.scope
    const directory = yield* Effect.cached(Scope.extend(scratchDirectory(fs), scope))
    const mutex = yield* Effect.makeSemaphore(1)

    const currentVersion = Effect.map(
      Effect.forEach([usersIndex, join(commonDir, "config")], (file) => fs.stat(file), { concurrency: 2 }),
      (files) =>
        files.map(({ ino, size, mtime }) => [Option.getOrNull(ino), size, Number(Option.getOrNull(mtime))]).join(),
    )

    const isWanted = Effect.map(
      git.run({ args: ["config", "--type=bool-or-str", "--get", "core.fsmonitor"], okExitCodes: [0, 1] }),
      ({ stdout }) => stdout.trim() === "true",
    )

    // It exits with 1 when no daemon runs, and with 128 in a git that has none.
    const isWatching = exitsWithZero(git, { args: ["fsmonitor--daemon", "status"] })
    const startDaemon = Effect.zipRight(
      Scope.extend(git.open({ args: ["fsmonitor--daemon", "run"] }), scope),
      Effect.repeat(isWatching, { until: (yes) => yes, times: 7, schedule: Schedule.exponential("10 millis") }),
    )

    const makeCopy = Effect.gen(function* () {
      if (!(yield* isWanted)) return null
      if (!(yield* isWatching)) yield* startDaemon
      const [next, index] = [join(yield* directory, "next"), join(yield* directory, "index")]
      yield* copyIndex(fs, usersIndex, next)
      yield* git.run({
        // The permission to write would reach a submodule's own index too.
        args: ["status", "--porcelain=v2", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"],
        config,
        env: { GIT_INDEX_FILE: next, GIT_OPTIONAL_LOCKS: "1" },
      })
      yield* Effect.mapError(fs.rename(next, index), unusable("index", next))
      return index
    })

    let seen: string | undefined
    let prepared: Prepared | undefined
    const indexFor = (version: string) =>
      Effect.gen(function* () {
        const now = yield* Clock.currentTimeMillis
        if (prepared?.version === version && now < prepared.expires) return prepared.index
        // A copy costs a whole status, which a single command, or a read after each write, would never win back.
        const isNew = seen !== version
        seen = version
        if (isNew) return null
        const index = yield* Effect.orElseSucceed(makeCopy, () => null)
        prepared = { version, expires: now + COPY_LIFE_MILLIS, index }
        return index
      }).pipe(mutex.withPermits(1))

    const onCopy = (command: Command, index: string): Command => ({
      ...command,
      config: { ...command.config, ...config },
      env: { ...command.env, GIT_INDEX_FILE: index },
    })
    return {
      run: (command) =>
        currentVersion.pipe(
          Effect.flatMap(indexFor),
          Effect.orElseSucceed(() => null),
          Effect.flatMap((index) => git.run(index === null ? command : onCopy(command, index))),
        ),
    }
  })
