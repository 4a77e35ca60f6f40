// Files by their raw paths, and the writes that transactions are built from. Most calls are synchronous, because a
// write makes many short ones.

import { dirname, posix } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Files, Stats } from "../files/Files.js"
import { parentsOf } from "../files/relativePaths.js"
import { foldedRaw, rawPathIn } from "../git/plumbing/rawPaths.js"
import { ignoresCase, isWindows } from "../process/platform.js"
import { diskError, type RepoError } from "./RepoError.js"

/** Runs synchronous calls to the file system, which throw. */
export const tryDisk = <A>(run: () => A): Effect.Effect<A, RepoError> => Effect.try({ try: run, catch: diskError })

export const isFileOrLink = (stat: Stats | undefined): stat is Stats =>
  stat?.isFile() || stat?.isSymbolicLink() || false

/** A file's or link's state together with its bytes. */
export interface Content {
  /** A `checkout` is a file whose mode the umask narrows, as when git writes it. */
  readonly kind: "file" | "checkout" | "link" | "directory"
  readonly mode: number
  readonly bytes: Uint8Array
}

/** The files under one directory. No link is ever followed. */
export interface Folder {
  readonly stat: (path: string) => Stats | undefined
  /** Null for anything but a file or a link. */
  readonly read: (path: string) => Content | null
  /** The paths in a directory, or none. */
  readonly list: (path: string) => ReadonlyArray<string>
  /** The files and empty directories at or under a path. */
  readonly leaves: (path: string) => ReadonlyArray<string>
  readonly isEmptyDirectory: (path: string) => boolean
  /** Whether something is at a path, and is not a directory. */
  readonly isNonDirectory: (path: string) => boolean
  /** The files and links that stand where some paths need a parent directory. */
  readonly filesAbove: (paths: Iterable<string>) => ReadonlyArray<string>
}

/** A folder that can be changed. Only a transaction may use one. */
export interface WritableFolder extends Folder {
  /** Replaces what is there, an empty tree of directories too, in one step. */
  readonly write: (path: string, content: Content) => void
  /** Removes a file, a link or an empty tree of directories. */
  readonly unlink: (path: string) => void
  /** As `unlink`, and also removes the directories that this leaves empty, as git does. */
  readonly remove: (path: string) => void
  /** Gives a directory, which is made if need be, or a file these permissions. */
  readonly setMode: (path: string, mode: number) => void
}

// Windows lets few users make a link, and git then writes its target as a file.
const link = (fs: Files, target: Uint8Array, path: Buffer): void => {
  try {
    fs.symlinkSync(Buffer.from(target), path)
  } catch (error) {
    if (!isWindows) throw error
    fs.writeFileSync(path, target)
  }
}

/**
 * It caches which directories exist, so make a new one after another program has run. On a file system that ignores
 * case, two of `among` can be one file, which is then found only under the spelling that the disk has.
 */
export const writableFolder = (fs: Files, root: string, among: ReadonlyArray<string> = []): WritableFolder => {
  const at = rawPathIn(root)
  const directories = new Set(["."])
  const isDirectory = (path: string): boolean => {
    if (!directories.has(path) && stat(path)?.isDirectory()) directories.add(path)
    return directories.has(path)
  }
  const spellings = Arr.groupBy(ignoresCase ? among : [], (path) => `/${foldedRaw(path)}`)
  const isListed = (path: string): boolean =>
    path === "." ||
    (isListed(posix.dirname(path)) &&
      isDirectory(posix.dirname(path)) &&
      fs.readdirSync(at(posix.dirname(path)), "latin1").includes(posix.basename(path)))
  const isOtherSpelling = (path: string): boolean => {
    const twins = spellings[`/${foldedRaw(path)}`] ?? []
    return twins.length > 1 && !isListed(path) && twins.some(isListed)
  }
  const stat: Folder["stat"] = (path) =>
    isDirectory(posix.dirname(path)) && !isOtherSpelling(path)
      ? fs.lstatSync(at(path), { throwIfNoEntry: false })
      : undefined

  const isNonDirectory = (path: string): boolean => stat(path)?.isDirectory() === false

  const list: Folder["list"] = (path) =>
    isDirectory(path) ? fs.readdirSync(at(path), "latin1").map((name) => posix.join(path, name)) : []

  const leaves: Folder["leaves"] = (path) => {
    const inside = list(path)
    if (inside.length === 0) return stat(path) === undefined ? [] : [path]
    return inside.flatMap(leaves)
  }

  const unlink: WritableFolder["unlink"] = (path) => {
    const found = stat(path)
    if (found === undefined) return
    if (!found.isDirectory()) return fs.unlinkSync(at(path))
    for (const inside of list(path)) if (isDirectory(inside)) unlink(inside)
    fs.rmdirSync(at(path))
    directories.delete(path)
  }

  const makeParents = (path: string): void => {
    for (const dir of [...parentsOf([path])].reverse()) if (!isDirectory(dir)) fs.mkdirSync(at(dir))
  }

  const remove: WritableFolder["remove"] = (path) => {
    if (stat(path) === undefined) return
    unlink(path)
    for (const parent of parentsOf([path])) {
      try {
        fs.rmdirSync(at(parent))
        directories.delete(parent)
      } catch {
        return
      }
    }
  }

  return {
    stat,
    list,
    leaves,
    isEmptyDirectory: (path) => isDirectory(path) && fs.readdirSync(at(path)).length === 0,
    isNonDirectory,
    filesAbove: (paths) => [...parentsOf(paths)].filter(isNonDirectory),
    unlink,
    remove,
    setMode: (path, mode) => {
      makeParents(path)
      if (stat(path) === undefined) fs.mkdirSync(at(path), { mode })
      fs.chmodSync(at(path), mode)
    },
    read: (path) => {
      const found = stat(path)
      if (found?.isSymbolicLink()) return { kind: "link", mode: 0o777, bytes: fs.readlinkSync(at(path), "buffer") }
      return found?.isFile() ? { kind: "file", mode: found.mode & 0o777, bytes: fs.readFileSync(at(path)) } : null
    },
    write: (path, { kind, mode, bytes }) => {
      if (isDirectory(path)) unlink(path)
      makeParents(path)
      if (kind === "directory") return fs.mkdirSync(at(path), { mode })
      fs.replaceSync(at(path), (temporary) => {
        if (kind === "link") link(fs, bytes, temporary)
        else fs.writeFileSync(temporary, bytes, { mode })
        if (kind === "file") fs.chmodSync(temporary, mode)
      })
    },
  }
}

/** A folder that can only be read. */
export const folderAt: (...where: Parameters<typeof writableFolder>) => Folder = writableFolder

/** Replaces a file atomically, and makes its directory. A `durable` one keeps its mode, and outlasts a power cut. */
export const replaceFile = (
  fs: Files,
  file: string,
  content: string | Uint8Array,
  { durable = false } = {},
): Effect.Effect<void, RepoError> =>
  Effect.gen(function* () {
    const mode = durable ? fs.probe(file)?.mode : undefined
    yield* tryDisk(() => {
      fs.mkdirSync(dirname(file), { recursive: true })
      fs.replaceSync(file, (temporary) => fs.writeFileSync(temporary, content), { flush: durable })
    })
    // After the flush, which could not open a read-only file.
    if (mode !== undefined) yield* Effect.ignore(tryDisk(() => fs.chmodSync(file, Number(mode))))
    if (durable) yield* Effect.ignore(fs.flush(dirname(file), "directory"))
  }).pipe(Effect.uninterruptible)

/** Makes a directory that is open to the same users as its parent, whatever the umask, as a shared repository needs. */
export const makeSharedDirectory = (fs: Files, dir: string): Effect.Effect<void, PlatformError> =>
  fs.makeDirectory(dir).pipe(
    Effect.zipRight(fs.stat(dirname(dir))),
    Effect.flatMap(({ mode }) => fs.chmod(dir, mode)),
  )

/** A failure to read or write a file, as the repository's error. */
export const mapDiskErrors = <A, R>(effect: Effect.Effect<A, Error, R>) => Effect.mapError(effect, diskError)
