// The contents that checkpoints have saved, each once and compressed, under its blob id. Those of ignored files are kept
// in the user's own directory, since git's often ends up in an image or an archive.

import { randomBytes } from "node:crypto"
import { basename, dirname, join } from "node:path"
import { deflateSync, inflateSync } from "node:zlib"
import * as Option from "effect/Option"
import type { Files } from "../../files/Files.js"
import { isObjectId } from "../../git/output.js"
import { stateDirectories, type Variables } from "../../process/platform.js"
import { limits } from "./entry.js"

/** The saved contents of one worktree. Its methods throw. */
export interface Copies {
  /** Saves a content unless it is there, and gives the room that this took. It is as private as `mode`. */
  readonly put: (
    id: string,
    bytes: Uint8Array,
    options?: { readonly mode?: number; readonly isIgnored?: boolean },
  ) => number
  readonly get: (id: string) => Buffer | null
  /** Whether a content is among those of ignored files. */
  readonly isIgnored: (id: string) => boolean
  /** Moves a content there, since its file has turned out to be ignored. */
  readonly hide: (id: string) => void
  /** The directories under which such contents can be, those of other repositories too. */
  readonly homes: ReadonlyArray<string>
  /** The directory with the copies of ignored files, or null if there is none yet. */
  readonly ignoredDirectory: () => string | null
  /** Deletes all but some contents, and gives the size of each that stays. */
  readonly sweep: (kept: ReadonlySet<string>) => ReadonlyMap<string, number>
  /** Deletes the copies of ignored files. The others go with the checkpoints' directory. */
  readonly clearIgnored: () => void
}

/** Where the contents of files that are not ignored are, among the checkpoints. */
export const CONTENTS_DIRECTORY = "contents"

const NAME_FILE = "name"

/** Where the copies of ignored files are kept, for all repositories. */
export const ignoredHomes = (environment: Variables): ReadonlyArray<string> =>
  stateDirectories(environment, "vcs-toolkit").map((it) => join(it, "ignored"))

/** The copies of the checkpoints in `dir`. Making this touches nothing. */
export const makeCopies = (fs: Files, dir: string, environment: NodeJS.ProcessEnv): Copies => {
  const shared = join(dir, CONTENTS_DIRECTORY)
  const homes = ignoredHomes(environment)
  const list = (path: string) => (fs.existsSync(path) ? fs.readdirSync(path).map((name) => join(path, name)) : [])
  const read = Option.liftThrowable((file: string) => fs.readFileSync(file))
  const remove = (path: string) => fs.rmSync(path, { recursive: true, force: true })

  const storedName = () => /^[0-9a-f]{32}$/.exec(Option.getOrElse(read(join(dir, NAME_FILE)), () => "").toString())?.[0]
  // A copy of the repository has the same name and another inode, so neither deletes the other's files.
  const ownName = (name: string) => `${name}-${fs.statSync(dir).ino}`
  const ownDirectories = () => {
    const name = storedName()
    return name === undefined ? [] : homes.map((home) => join(home, ownName(name)))
  }

  const openIgnored = (): string => {
    if (storedName() === undefined) {
      fs.replaceSync(join(dir, NAME_FILE), (file) => fs.writeFileSync(file, randomBytes(16).toString("hex")))
    }
    const [own] = ownDirectories()
    if (own === undefined) throw new Error("There is no home directory")
    if (fs.existsSync(own)) return own
    // Nothing else deletes the copies from a repository that is gone.
    const isExpired = (other: string) => Date.now() - fs.statSync(other).mtimeMs > limits.days * 86_400_000
    for (const other of list(dirname(own))) if (isExpired(other)) remove(other)
    fs.mkdirSync(own, { recursive: true, mode: 0o700 })
    return own
  }

  const inflated = (where: string, id: string) =>
    Option.flatMap(read(join(where, id)), (bytes) =>
      Option.liftThrowable(inflateSync)(bytes, { maxOutputLength: limits.bytes }),
    )

  return {
    put: (id, bytes, { mode = 0o666, isIgnored = false } = {}) => {
      const file = join(isIgnored ? openIgnored() : shared, id)
      const wanted = isIgnored ? 0o600 : (mode & 0o666) | 0o600
      const had = fs.lstatSync(file, { throwIfNoEntry: false })
      // A power cut can leave a file empty.
      if (had?.isFile() && had.size > 0) {
        if ((had.mode & ~wanted & 0o066) !== 0) fs.chmodSync(file, had.mode & wanted)
        return 0
      }
      const packed = deflateSync(bytes, { level: bytes.length > 2 ** 20 ? 1 : 6 })
      fs.replaceSync(file, (temporary) => fs.writeFileSync(temporary, packed, { flag: "wx", mode: wanted }))
      return packed.length
    },
    homes,
    isIgnored: (id) => ownDirectories().some((where) => fs.existsSync(join(where, id))),
    hide: (id) => {
      const packed = isObjectId(id) ? Option.getOrNull(read(join(shared, id))) : null
      if (packed === null) return
      fs.replaceSync(join(openIgnored(), id), (file) => fs.writeFileSync(file, packed, { flag: "wx", mode: 0o600 }))
      remove(join(shared, id))
    },
    get: (id) => {
      if (!isObjectId(id)) return null
      const elsewhere = () => {
        const name = storedName()
        const all = name === undefined ? [] : homes.flatMap(list).filter((it) => basename(it).startsWith(name))
        return Option.firstSomeOf(all.map((where) => inflated(where, id)))
      }
      return Option.getOrNull(Option.orElse(inflated(shared, id), elsewhere))
    },
    ignoredDirectory: () => {
      const [own] = ownDirectories()
      const age = own && fs.statSync(own, { throwIfNoEntry: false })?.mtimeMs
      if (own === undefined || typeof age !== "number") return null
      // Its date tells other repositories that it is in use.
      if (Date.now() - age > 86_400_000) fs.lutimesSync(own, new Date(), new Date())
      return own
    },
    sweep: (kept) => {
      const sizes = new Map<string, number>()
      const isReal = (where: string) => fs.lstatSync(where, { throwIfNoEntry: false })?.isDirectory() === true
      for (const file of [shared, ...ownDirectories()].filter(isReal).flatMap(list)) {
        if (kept.has(basename(file))) sizes.set(basename(file), fs.lstatSync(file).size)
        else remove(file)
      }
      return sizes
    },
    clearIgnored: () => ownDirectories().forEach(remove),
  }
}
