// What is asked of and done to files with no backend's program.
import { randomUUID } from "node:crypto"
import { dirname, join } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"

/** Puts what `write` makes at a file's path in one step, so that a failure halfway leaves the old file whole. */
const replaceFile = (
  fs: FileSystem,
  file: string,
  write: (draft: string) => Effect.Effect<void, PlatformError>,
): Effect.Effect<void, PlatformError> =>
  Effect.suspend(() => {
    const draft = join(dirname(file), `.vcs-${randomUUID()}`)
    return fs.makeDirectory(dirname(file), { recursive: true }).pipe(
      Effect.zipRight(write(draft)),
      Effect.zipRight(fs.rename(draft, file)),
      Effect.tapError(() => Effect.ignore(fs.remove(draft))),
      Effect.uninterruptible,
    )
  })

/** Returns once a file, opened as `r+`, or a directory, opened as `r`, would outlast a power cut. */
const sync = (fs: FileSystem, path: string, flag: "r" | "r+"): Effect.Effect<void, PlatformError> =>
  Effect.scoped(Effect.flatMap(fs.open(path, { flag }), (file) => file.sync))

/** Replaces a file in one step, with its permissions, and returns once a power cut would leave the new content. */
export const writeSynced = (fs: FileSystem, file: string, bytes: Uint8Array): Effect.Effect<void, PlatformError> =>
  replaceFile(fs, file, (draft) =>
    Effect.all([
      fs.writeFile(draft, bytes),
      sync(fs, draft, "r+"),
      Effect.ignore(Effect.flatMap(fs.stat(file), ({ mode }) => fs.chmod(draft, mode))),
    ]),
  ).pipe(
    // Not every system can sync a directory.
    Effect.zipRight(Effect.ignore(sync(fs, dirname(file), "r"))),
  )
