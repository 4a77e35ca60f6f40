// What is in the changed files. A status only names them, and so looks the same after a second edit.

import { createHash } from "node:crypto"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../../files/Files.js"
import { cacheUntilChanged } from "../../files/untilChanged.js"

/** A changed path on disk. */
export interface FileVersion {
  /** Differs when the content, the type or the permission to run does. */
  readonly content: string
  /** When it was last written or, if it is gone, when its directory was. */
  readonly writtenAt: number
}

// Writing the same bytes again is no change, or a handler that formats would never rest. Past these limits, reading
// costs too much, and any write counts.
const MAX_HASHED_BYTES = 1024 * 1024
const MAX_HASHED_FILES = 1000

const lastWrite = (fs: Files, dir: string): number =>
  Number(fs.probe(dir)?.ctimeMs ?? (dirname(dir) === dir ? 0 : lastWrite(fs, dirname(dir))))

/** Gives a function that looks at some paths, and reads a file again only after it was written. */
export const fileVersions = (
  fs: Files,
  root: string,
): ((paths: ReadonlyArray<string>) => Effect.Effect<ReadonlyMap<string, FileVersion>>) => {
  const cache = cacheUntilChanged<string>(fs, MAX_HASHED_FILES)
  const hashOf = (file: string) =>
    cache(
      file,
      Effect.map(fs.readFile(file), (bytes) => ({
        value: createHash("sha256").update(bytes).digest("base64"),
        files: [file],
      })),
    )

  const versionOf = (file: string, mayHash: boolean): Effect.Effect<FileVersion> =>
    Effect.gen(function* () {
      const info = yield* Effect.try(() => fs.lstatSync(file))
      const writtenAt = info.ctimeMs
      if (info.isDirectory()) return { content: "directory", writtenAt }
      if (info.isSymbolicLink()) return { content: `link ${yield* fs.readLink(file)}`, writtenAt }
      const stamp = `${info.size} ${writtenAt}`
      const isHashed = mayHash && info.isFile() && info.size <= MAX_HASHED_BYTES
      const bytes = isHashed ? yield* Effect.orElseSucceed(hashOf(file), () => stamp) : stamp
      return { content: `file ${info.mode & 0o100} ${bytes}`, writtenAt }
    }).pipe(Effect.orElseSucceed(() => ({ content: "none", writtenAt: lastWrite(fs, dirname(file)) })))

  return (paths) =>
    Effect.forEach(paths.toSorted(), (path, at) =>
      Effect.map(versionOf(join(root, path), at < MAX_HASHED_FILES), (version) => [path, version] as const),
    ).pipe(Effect.map((versions) => new Map(versions)))
}
