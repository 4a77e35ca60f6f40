// Paths that can be compared. Each absolute path that is kept has gone through `realPath` or `ownSpelling`.
import { realpathSync } from "node:fs"
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path"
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

// The kernel's own limit on symlinks in one path.
const MAX_LINKS = 40

/** Resolves the symlinks in a path whose end, or whose link's target, may not exist. */
export const resolveLinks = (fs: FileSystem, path: string, links = 0): Effect.Effect<string> =>
  Effect.orElse(realPath(fs, path), () =>
    Effect.gen(function* () {
      if (path === dirname(path)) return path
      const parent = yield* resolveLinks(fs, dirname(path), links)
      const own = join(parent, basename(path))
      const target = yield* Effect.orElseSucceed(fs.readLink(own), () => null)
      return target === null || links === MAX_LINKS ? own : yield* resolveLinks(fs, resolve(parent, target), links + 1)
    }),
  )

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

/** Whether a path is already as git prints one. */
export const isNormal = (path: string): boolean => sep === "/" && !/(^|\/)\.{0,2}(\/|$)/.test(path)

/** Any spelling of a path as `within` gives it. Links are `resolved` only for an absolute path outside the root. */
export const fromRoot = (
  root: string,
  path: string,
  resolved: (path: string) => Effect.Effect<string>,
): Effect.Effect<string | null> => {
  const inside = isNormal(path) ? path : within(root, resolve(root, path))
  if (inside !== null || !isAbsolute(path)) return Effect.succeed(inside)
  // The caller may know the root by a name with a symlink in it, as /tmp is on macOS.
  return resolved(dirname(path)).pipe(
    Effect.map((dir) => within(root, join(dir, basename(path)))),
    Effect.filterOrElse(
      (steps) => steps !== null,
      () => Effect.map(resolved(path), (whole) => (whole === root ? "." : null)),
    ),
  )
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
