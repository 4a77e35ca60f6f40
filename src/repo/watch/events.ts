// File events from one plain watcher for each directory. On Linux, Node's recursive watcher follows every single file,
// ignored ones too, and `FileSystem.watch` can neither say when it has started nor list a directory's subdirectories.

import { basename, join, sep } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Files, FSWatcher } from "../../files/Files.js"
import { JOURNAL_DIRECTORY } from "../journal/store.js"
import { LOCK_DIRECTORY } from "../lock.js"

/** Where to listen. */
export interface WatchedDirectories {
  /** The working copy, or null for a bare repository. */
  readonly root: string | null
  /** The absolute directories that hold committed files. */
  readonly known: ReadonlySet<string>
  readonly metadata: ReadonlyArray<string>
}

/** Running watchers. */
export interface FileEvents {
  /** Opens at each event. */
  readonly changed: Effect.Latch
  /** Follows the directories that came or went since the last call. */
  readonly refresh: Effect.Effect<void>
}

// Unknown directories are new or ignored. Watching some covers the new ones, and the limit keeps `node_modules` out.
const UNKNOWN_PER_WALK = 500
const bulk = new Set(["objects", "logs", "lfs", "modules", "hooks", "rr-cache", LOCK_DIRECTORY, JOURNAL_DIRECTORY])

export const fileEvents = (
  fs: Files,
  { root, known, metadata }: WatchedDirectories,
): Effect.Effect<FileEvents, never, Scope.Scope> =>
  Effect.gen(function* () {
    const changed = yield* Effect.makeLatch(false)
    const watchers = new Map<string, FSWatcher>()
    const pending = new Set([...metadata, ...(root === null ? [] : [root])])

    const isMetadata = (dir: string) => metadata.some((top) => dir === top || dir.startsWith(top + sep))
    const matters = (dir: string, name: string): boolean => {
      if (metadata.includes(join(dir, name))) return true
      if (!isMetadata(dir)) return name !== ".git" && basename(dir) !== ".jj"
      // Reads take locks too, and a lock that becomes the new file shows under that file's name.
      return !/(^|\.)lock$/.test(name) && !(metadata.includes(dir) && bulk.has(name))
    }

    const drop = (top: string) => {
      for (const [dir, watcher] of watchers) {
        if (dir !== top && !dir.startsWith(top + sep)) continue
        watcher.close()
        watchers.delete(dir)
      }
    }

    // A directory that is gone, unreadable or past the system's limit on watchers is left to the fallback poll.
    const enter = (dir: string) =>
      Effect.gen(function* () {
        if (watchers.has(dir) || !(yield* Effect.try(() => fs.lstatSync(dir))).isDirectory()) return []
        const watcher = yield* Effect.try(() =>
          fs.watchDirectory(dir, (event, name) => {
            if (name !== null && !matters(dir, name)) return
            if (name !== null && event === "rename") pending.add(join(dir, name))
            changed.unsafeOpen()
          }),
        )
        watcher.on("error", () => changed.unsafeOpen())
        watchers.set(dir, watcher)
        const children = (yield* fs.entries(dir)).filter((entry) => entry.isDirectory() && matters(dir, entry.name))
        return children.map(({ name }) => join(dir, name))
      }).pipe(
        Effect.orElseSucceed((): ReadonlyArray<string> => []),
        Effect.uninterruptible,
      )

    const refresh = Effect.gen(function* () {
      const queue = [...pending]
      pending.clear()
      for (const path of queue) if (watchers.has(path)) drop(path)
      let allowance = UNKNOWN_PER_WALK
      for (const dir of queue) {
        for (const child of yield* enter(dir)) {
          if (known.has(child) || isMetadata(child) || allowance-- > 0) queue.push(child)
        }
      }
    })

    yield* Effect.addFinalizer(() => Effect.sync(() => watchers.forEach((watcher) => watcher.close())))
    return { changed, refresh }
  })
