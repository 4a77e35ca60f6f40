// git and jj recreate files and directories with the umask's permissions. This restores the modes of private ones, also
// when a later write brings them back.

import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Files } from "../../files/Files.js"
import { isWindows } from "../../process/platform.js"
import type { RepoEffect } from "../common.js"
import { folderAt, replaceFile, tryDisk, writableFolder } from "../folder.js"

// The file is untrusted: it may have come with the repository.
const InsidePath = Schema.String.pipe(Schema.filter((path) => !/(^|\/)\.{0,2}(\/|$)|\0/.test(path)))

const Entries = Schema.Array(Schema.Tuple(InsidePath, Schema.Int))

const Modes = Schema.Struct({ version: Schema.Literal(1), files: Entries, directories: Entries })

const NONE: typeof Modes.Type = { version: 1, files: [], directories: [] }

const decode = Schema.decodeOption(Schema.parseJson(Modes))

// Under a strict umask, every file that ever left the disk would be listed.
const MAX_ABSENT = 10_000

/** Whether a mode denies what a new file or directory usually allows. */
export const isPrivate = (mode: number): boolean => (mode & 0o044) !== 0o044

/** A new mode, minus the group and other permissions that the old one lacked. Old read access allows execution. */
const narrowed = (mode: number, old: number): number => mode & (~0o077 | old | ((old & 0o044) >> 2))

/** Narrows files or directories to the modes that they had. Tells whether that changed any. */
export const keepPrivate = (
  fs: Files,
  root: string,
  modes: typeof Entries.Type,
  isKind: "isFile" | "isDirectory",
): boolean => {
  const disk = writableFolder(fs, root)
  let changed = false
  for (const [path, old] of modes) {
    const stat = disk.stat(path)
    if (!stat?.[isKind]()) continue
    const mode = isKind === "isFile" ? narrowed(stat.mode, old) : stat.mode & (~0o077 | old)
    if (mode === stat.mode) continue
    disk.setMode(path, mode & 0o7777)
    changed = true
  }
  return changed
}

/** A working copy, and the file that remembers its private paths. */
export interface ModesFile {
  readonly fs: Files
  readonly root: string
  readonly file: string
  /** Makes the directory of that file. */
  readonly prepare?: RepoEffect<void>
}

/**
 * Records which of these raw paths are private, and gives the effect that makes them so again. That tells whether it
 * changed a file. It leaves the paths alone whose modes the write `sets` itself.
 */
export const savePrivateModes = (
  { fs, root, file, prepare = Effect.void }: ModesFile,
  paths: ReadonlyArray<string>,
  sets: (path: string) => boolean = () => false,
): RepoEffect<RepoEffect<boolean>> =>
  Effect.gen(function* () {
    if (isWindows) return Effect.succeed(false)
    const text = yield* Effect.orElseSucceed(fs.readFileString(file), () => "")
    const stored = Option.getOrElse(decode(text), () => NONE)
    const modes = yield* tryDisk(() => {
      const disk = folderAt(fs, root)
      const found = paths.map((path) => ({ path, stat: disk.stat(path) }))
      // A private file can return after a directory or a link has had its place.
      const updated = (entries: typeof Entries.Type, isKind: "isFile" | "isDirectory") => [
        ...entries.filter(([path]) => !disk.stat(path)?.[isKind]()).slice(-MAX_ABSENT),
        ...found.flatMap(({ path, stat }) =>
          stat?.[isKind]() && isPrivate(stat.mode) ? [[path, stat.mode & 0o777] as const] : [],
        ),
      ]
      return {
        ...NONE,
        files: updated(stored.files, "isFile"),
        directories: updated(stored.directories, "isDirectory"),
      }
    })
    if (JSON.stringify(modes) !== JSON.stringify(stored)) {
      yield* Effect.zipRight(prepare, replaceFile(fs, file, `${JSON.stringify(modes)}\n`, { durable: true }))
    }
    return tryDisk(() => {
      const unset = (entries: typeof Entries.Type) => entries.filter(([path]) => !sets(path))
      keepPrivate(fs, root, unset(modes.directories), "isDirectory")
      return keepPrivate(fs, root, unset(modes.files), "isFile")
    })
  })
