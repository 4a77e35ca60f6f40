// A file as it was at a moment of the operation log, on both backends.

import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Files } from "../../files/Files.js"
import { toRaw } from "../../git/plumbing/rawPaths.js"
import { folderAt, tryDisk } from "../folder.js"
import type { Unchecked } from "../guard.js"
import { parseWhen } from "../journal/when.js"
import { describeGaps, type IgnoreReads, ignoredAmong, type Past, requireAlone } from "../past.js"
import { quoted, repoError } from "../RepoError.js"
import type { FileReads, ReadFileOptions } from "./files.js"

type Reads = Unchecked<Pick<FileReads, "readFile" | "streamFile">>

/** A backend's reads of a file, which then also take `at`. */
export const withPastFiles = (backend: Reads & IgnoreReads, past: Past, fs: Files): Reads => {
  /** The bytes that were on disk, or a link's target. */
  const fileAt = (path: string, at: string | Date, { rev, hideIgnored }: ReadFileOptions) =>
    Effect.gen(function* () {
      yield* requireAlone("at", { rev })
      const [name, when] = [toRaw(path), yield* parseWhen(at)]
      const [change] = yield* past.timeline.filesSince(when, (other) => other === name)
      const [gap] = change === undefined ? yield* describeGaps(past, when, [path]) : []
      if (gap !== undefined) return yield* repoError("NotFound", gap)
      const content = change === undefined ? yield* tryDisk(() => folderAt(fs, past.root).read(name)) : change.before
      if (content === null || content.kind === "directory") {
        return yield* repoError(
          "UnknownPath",
          `There was no file at ${quoted(path)} then; a diff at that moment lists the files that have changed since.`,
        )
      }
      if (hideIgnored && (yield* ignoredAmong(backend, past, [change ?? { name, isIgnored: false }])).size > 0) {
        return yield* repoError("Invalid", `The file ${quoted(path)} is ignored, so it can be restored but not shown.`)
      }
      return content.bytes
    })
  return {
    readFile: (path, options) =>
      options?.at === undefined ? backend.readFile(path, options) : fileAt(path, options.at, options),
    streamFile: (path, options) =>
      options?.at === undefined
        ? backend.streamFile(path, options)
        : Stream.fromEffect(fileAt(path, options.at, options)),
  }
}
