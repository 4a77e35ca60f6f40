import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { ArgumentRefused } from "../../process/ProcessError.js"
import { filePath } from "../arguments.js"
import { flag } from "../command.js"
import type { ClientContext } from "../location.js"
import { checkDestination, missingPaths, removeEmptyDirectories } from "../plumbing/newPaths.js"
import { unusable } from "../scratch.js"
import { argv, type Done, FROM_STDIN, pathspecs, write } from "../write.js"

/** What `remove` does to the files on disk. */
export interface RemoveOptions {
  /** Only stops tracking them. */
  readonly keepFiles?: boolean | undefined
  /** Also removes those with uncommitted changes, which are lost. */
  readonly force?: boolean | undefined
}

/** Moving and removing tracked files. Each stages what it did. */
export interface FileWrites {
  /** Renames a file or directory, or moves it into `to` if that is a directory or ends with `/`. A list always moves into `to`. Nothing is overwritten. */
  readonly move: (from: string | ReadonlyArray<string>, to: string) => Done
  /** Deletes tracked files or directories. If one has uncommitted changes, none is deleted. */
  readonly remove: (paths: ReadonlyArray<string>, options?: RemoveOptions) => Done
}

export const fileWrites = ({ git, fs, root }: ClientContext): FileWrites => ({
  move: (from, to) =>
    Effect.gen(function* () {
      const sources = yield* Effect.forEach([from].flat(), filePath)
      if (sources.length === 0)
        return yield* new ArgumentRefused({ label: "list of paths", value: "", problem: "is empty" })
      const target = yield* checkDestination(fs, root, to)
      const dir = join(root, typeof from === "string" && !to.endsWith("/") ? dirname(target) : target)
      const made = yield* missingPaths(fs, dir)
      yield* Effect.mapError(fs.makeDirectory(dir, { recursive: true }), unusable("destination", to)).pipe(
        Effect.zipRight(write(git, argv("mv", "--", ...sources, target))),
        Effect.onError(() => removeEmptyDirectories(fs, made)),
      )
    }),
  remove: (paths, { keepFiles, force } = {}) =>
    Effect.flatMap(pathspecs(paths), (stdin) => {
      const flags = [...flag("--cached", keepFiles), ...flag("--force", force)]
      return write(git, argv("rm", "--quiet", "-r", ...flags, ...FROM_STDIN), { stdin })
    }),
})
