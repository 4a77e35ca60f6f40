// Places that a write is about to create, and may have to take away again.
import { dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../../files/Files.js"
import { foldCase, isPresent, within } from "../../files/paths.js"
import { ArgumentRefused } from "../../process/ProcessError.js"
import { filePath } from "../arguments.js"

/** The paths from `path` upwards that do not exist. */
export const missingPaths = (fs: Files, path: string): Effect.Effect<ReadonlyArray<string>> =>
  Effect.flatMap(isPresent(fs, path), (exists) =>
    exists || path === dirname(path)
      ? Effect.succeed([])
      : Effect.map(missingPaths(fs, dirname(path)), (above) => [path, ...above]),
  )

/** Whether a path is a directory that holds nothing. */
export const isEmptyDirectory = (fs: Files, path: string): Effect.Effect<boolean> =>
  Effect.match(fs.readDirectory(path), { onFailure: () => false, onSuccess: (names) => names.length === 0 })

/** Removes, in order, those of the directories that are empty. */
export const removeEmptyDirectories = (fs: Files, dirs: ReadonlyArray<string>): Effect.Effect<void> =>
  Effect.forEach(
    dirs,
    (dir) => Effect.whenEffect(Effect.ignore(fs.remove(dir, { recursive: true })), isEmptyDirectory(fs, dir)),
    { discard: true },
  )

/** A destination among the repository's files, from the root. git writes to one elsewhere before it objects, if it does. */
export const checkDestination = (fs: Files, root: string, value: string): Effect.Effect<string, ArgumentRefused> =>
  Effect.gen(function* () {
    const refuse = (problem: string) => new ArgumentRefused({ label: "destination", value, problem })
    const path = within(root, resolve(root, yield* filePath(value)))
    if (path === null) return yield* refuse("is outside the repository")
    const steps = path.split("/")
    if (steps.some((step) => /^\.git$/i.test(foldCase(step)))) return yield* refuse("is in git's own metadata")
    const isLink = (_: string, at: number) => Effect.isSuccess(fs.readLink(join(root, ...steps.slice(0, at + 1))))
    if (yield* Effect.exists(steps, isLink)) return yield* refuse("is a symlink, or leads through one")
    return path
  })
