// Files by their raw paths. These calls go to node:fs because `FileSystem` has no `lstat`, and takes no name that is
// not UTF-8. They are synchronous because there are many and each is short.

import { randomUUID } from "node:crypto"
import * as fs from "node:fs"
import { posix } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { foldedRaw } from "../git/rawPaths.js"
import { ignoresCase, isWindows } from "../process/platform.js"
import { rawPathIn } from "./disk.js"
import { parentsOf } from "./paths.js"
import { diskError, type RepoError } from "./RepoError.js"

/** Runs calls to the file system. */
export const attempt = <A>(run: () => A): Effect.Effect<A, RepoError> => Effect.try({ try: run, catch: diskError })

/** A file's or link's state together with its bytes. */
export interface Content {
  /** A `checkout` is a file whose mode the umask narrows, as when git writes it. */
  readonly kind: "file" | "checkout" | "link" | "directory"
  readonly mode: number
  readonly bytes: Uint8Array
}

/** The files under one directory. No link is ever followed. */
export interface Folder {
  readonly stat: (path: string) => fs.Stats | undefined
  /** Null for anything but a file or a link. */
  readonly read: (path: string) => Content | null
  /** The paths in a directory, or none. */
  readonly list: (path: string) => ReadonlyArray<string>
  /** The path itself or, for a directory with entries, all under it that has none. */
  readonly leaves: (path: string) => ReadonlyArray<string>
  readonly isEmptyDirectory: (path: string) => boolean
}

/** The same with the means to change them, which only a transaction may use. */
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
const link = (target: Uint8Array, path: Buffer): void => {
  try {
    fs.symlinkSync(Buffer.from(target), path)
  } catch (error) {
    if (!isWindows) throw error
    fs.writeFileSync(path, target)
  }
}

/**
 * It remembers which directories exist, so make a new one after another program has run. Where two of `among` are
 * one file, as after a rename that changed only the case, the file is there only under the name that the disk has.
 */
export const writableFolder = (root: string, among: ReadonlyArray<string> = []): WritableFolder => {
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
  const isAnothers = (path: string): boolean => {
    const twins = spellings[`/${foldedRaw(path)}`] ?? []
    return twins.length > 1 && !isListed(path) && twins.some(isListed)
  }
  const stat: Folder["stat"] = (path) =>
    isDirectory(posix.dirname(path)) && !isAnothers(path)
      ? fs.lstatSync(at(path), { throwIfNoEntry: false })
      : undefined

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
      const draft = at(posix.join(posix.dirname(path), `.vcs-${randomUUID()}`))
      try {
        if (kind === "link") link(bytes, draft)
        else fs.writeFileSync(draft, bytes, { mode })
        if (kind === "file") fs.chmodSync(draft, mode)
        fs.renameSync(draft, at(path))
      } finally {
        fs.rmSync(draft, { force: true })
      }
    },
  }
}

/** The same, for reading. */
export const folder: (...where: Parameters<typeof writableFolder>) => Folder = writableFolder
