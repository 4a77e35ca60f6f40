// Paths that can be compared. Each absolute path that is kept has gone through `realPath` or `ownSpelling`.
import { realpathSync } from "node:fs"
import { isAbsolute, relative, resolve, sep } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { ignoresCase, isWindows } from "../process/platform.js"

/** An absolute path as the disk spells it. git prints `C:/a` for `C:\a`, and keeps the case that was typed. */
export const canonicalCase = (path: string): string => {
  if (!ignoresCase) return path
  try {
    return realpathSync.native(path)
  } catch {
    return resolve(path)
  }
}

/** The one name of what is at a path. `FileSystem.realPath` alone keeps the typed case, and Windows's short names. */
export const realPath = (fs: FileSystem, path: string): Effect.Effect<string, PlatformError> =>
  Effect.map(fs.realPath(path), canonicalCase)

/** A path that starts at `dir` unless it is absolute. Not normalised: ".." after a link does not cancel it. */
export const pathFrom = (dir: string, path: string): string => (isAbsolute(path) ? path : `${dir}/${path}`)

/** Whether anything is at a path, a link that leads nowhere too. */
export const isPresent = (fs: FileSystem, path: string): Effect.Effect<boolean> =>
  Effect.isSuccess(Effect.orElse(fs.access(path), () => fs.readLink(path)))

/** A relative path with `/` between its names. */
export const withSlashes = (path: string): string => path.replaceAll(sep, "/")

/** The path from `dir`, with `/`, or null if it is outside. */
export const within = (dir: string, path: string): string | null => {
  const steps = withSlashes(relative(dir, path))
  return steps === ".." || steps.startsWith("../") || isAbsolute(steps) ? null : steps || "."
}

/** A form that the spellings of one relative path share. It is for comparing, and never names a file. */
export const foldCase = (path: string): string => {
  if (!ignoresCase) return path
  const lower = withSlashes(path).toLowerCase()
  return isWindows
    ? // A stream's name, and dots and spaces at the end, are no part of a name. `GIT~1` is short for `.git`.
      lower.replace(/:[^/]*|(?<![. ])[. ]+(?=[/:]|$)/g, "").replace(/(?<=^|\/)(git|jj)~\d(?=\/|$)/g, ".$1")
    : // HFS+ passes over these code points.
      lower.normalize("NFC").replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, "")
}

/** The lines in which git prints absolute paths. A name may hold a newline, so only one before such a path separates. */
export const splitPaths = (stdout: string): ReadonlyArray<string> => stdout.slice(0, -1).split(/\n(?=\/|[A-Za-z]:\/)/)
