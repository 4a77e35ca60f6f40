// Paths come from people and agents. Each spelling of a path inside the repository is accepted, and nothing else.

import { dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../files/Files.js"
import { foldCase, fromRoot, resolveLinks, within } from "../files/paths.js"
import { parentsOf } from "../files/relativePaths.js"
import type { PathsOptions } from "../git/arguments.js"
import { isWindows } from "../process/platform.js"
import { type Failure, hasReason, type RepoError, repoError } from "./RepoError.js"

/** The most paths that one operation takes. */
export const MAX_PATHS = 100_000

type PathCheck<A> = Effect.Effect<A, RepoError>

/** The path checks of one repository. */
export interface Confinement {
  /** Root-relative with `/`, and `.` for the root. It looks at the disk only for an absolute path outside the root. */
  readonly normalize: (path: string) => PathCheck<string>
  /** Normalises, and refuses a path whose directories lead out through a symlink. The path itself may be a symlink. */
  readonly files: (paths: ReadonlyArray<string>) => PathCheck<ReadonlyArray<string>>
  /** As `files`, for one path. A backend that opens it must not follow a symlink there. */
  readonly file: (path: string) => PathCheck<string>
  /** The absolute path of a file that is to be opened. Not even the file itself may be a symlink that leads out. */
  readonly target: (path: string) => PathCheck<string>
  /** As `files`, for the `paths` of some options. */
  readonly options: <O extends PathsOptions>(options: O | undefined) => PathCheck<O | undefined>
  /** A committed file is not read from the disk, so symlinks there matter only to explain why it was not found. */
  readonly explainUnknown: (path: string) => (error: Failure) => Effect.Effect<never, Failure>
  /** The real, absolute path of a directory given relative to the root. */
  readonly worktree: (path: string) => PathCheck<string>
  /** The same, where a new worktree may go. */
  readonly newWorktree: (path: string) => PathCheck<string>
}

// As on the file systems that ignore case, and trailing dots and spaces.
const metadata = /(^|\/)\.(git|jj)[. ]*(\/|$)/i

const invalid = (path: string, problem: string): RepoError =>
  repoError("Invalid", `The path ${JSON.stringify(path.slice(0, 200))} ${problem}.`)

const wellFormed = (path: string): PathCheck<string> => {
  if (path === "") return invalid(path, 'is empty; name a file, or "." for all of them')
  return path.includes("\0") ? invalid(path, "holds a NUL character; remove it") : Effect.succeed(path)
}

export const confinement = (fs: Files, root: string, storeDir: string): Confinement => {
  const real = (path: string) => resolveLinks(fs, path)

  // A dotfiles repository keeps its git directory inside the working tree, under any name.
  const store = within(root, storeDir)
  const isMetadata = (path: string): boolean =>
    metadata.test(foldCase(path)) ||
    (store !== null && store !== "." && `${foldCase(path)}/`.startsWith(`${foldCase(store)}/`))

  const accept = (given: string, inside: string | null): PathCheck<string> => {
    if (inside === null) return invalid(given, "is outside the repository; give one relative to its root")
    return isMetadata(inside)
      ? invalid(given, "is in the repository's own metadata; name a file of the project")
      : Effect.succeed(inside)
  }

  const normalizer = (resolved: typeof real) => (path: string) =>
    Effect.flatMap(Effect.zipRight(wellFormed(path), fromRoot(root, path, resolved)), (inside) => accept(path, inside))
  const normalize = normalizer(real)

  const staysInside = (path: string): PathCheck<void> =>
    Effect.flatMap(real(join(root, path)), (target) => {
      const inside = within(root, target)
      return inside === null || isMetadata(inside)
        ? invalid(path, "leads out of the repository's files through a symlink; name a file inside")
        : Effect.void
    })

  const worktree: Confinement["worktree"] = (path) => Effect.flatMap(wellFormed(path), () => real(resolve(root, path)))

  const files: Confinement["files"] = (paths) =>
    Effect.gen(function* () {
      if (paths.length > MAX_PATHS) {
        const message = `${paths.length} paths are more than the limit of ${MAX_PATHS}; name their directories instead.`
        return yield* repoError("Invalid", message)
      }
      const normal = yield* Effect.forEach(paths, normalizer(yield* Effect.cachedFunction(real)))
      // One system call for each distinct directory, and more only for one that may lead elsewhere.
      const mayBeAlias = (dir: string) =>
        isWindows ? Effect.succeed(true) : Effect.isSuccess(fs.readLink(join(root, dir)))
      yield* Effect.forEach(parentsOf(normal), (dir) => Effect.whenEffect(staysInside(dir), mayBeAlias(dir)), {
        concurrency: 16,
        discard: true,
      })
      return normal
    })

  return {
    normalize,
    files,
    file: (path) => Effect.zipRight(files([path]), normalize(path)),
    target: (path) => Effect.map(Effect.tap(normalize(path), staysInside), (inside) => join(root, inside)),
    options: (options) =>
      options?.paths === undefined
        ? Effect.succeed(options)
        : Effect.map(files(options.paths), (paths) => ({ ...options, paths })),
    explainUnknown: (path) => (error) =>
      hasReason("UnknownPath")(error) ? Effect.zipRight(files([path]), Effect.fail(error)) : Effect.fail(error),
    worktree,
    newWorktree: (path) =>
      Effect.tap(worktree(path), (target) => {
        const steps = within(dirname(root), target)
        if (steps === null || steps === ".") {
          return invalid(path, `is not under ${dirname(root)}, where new worktrees go; use one such as "../name"`)
        }
        return metadata.test(foldCase(steps)) || within(storeDir, target) !== null
          ? invalid(path, `is in a repository's own metadata; use one such as "../name"`)
          : Effect.void
      }),
  }
}
