/** The one service for files. It is to `FileSystem` what `Runner` is to `CommandExecutor`. */
import { randomUUID } from "node:crypto"
import * as node from "node:fs"
import { dirname, join } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"

/**
 * Node's own calls, which throw. `FileSystem` has no `lstat`, no change time and no name that is not UTF-8, and a
 * write makes thousands of short calls, each of which would wait for the thread pool.
 */
const nodeCalls = () => ({
  accessSync: node.accessSync,
  chmodSync: node.chmodSync,
  closeSync: node.closeSync,
  createReadStream: node.createReadStream,
  existsSync: node.existsSync,
  lstatSync: node.lstatSync,
  lutimesSync: node.lutimesSync,
  mkdirSync: node.mkdirSync,
  openSync: node.openSync,
  readdirSync: node.readdirSync,
  readFileSync: node.readFileSync,
  readlinkSync: node.readlinkSync,
  readSync: node.readSync,
  renameSync: node.renameSync,
  rmdirSync: node.rmdirSync,
  rmSync: node.rmSync,
  statSync: node.statSync,
  symlinkSync: node.symlinkSync,
  unlinkSync: node.unlinkSync,
  writeFileSync: node.writeFileSync,
  /** `FileSystem.watch` gives no event for a name that it cannot stat. */
  watchDirectory: node.watch,
})

const ACCESS = { read: node.constants.R_OK, write: node.constants.W_OK, execute: node.constants.X_OK }

export type { Dirent, FSWatcher, Stats } from "node:fs"

export interface ReplaceOptions {
  /** Syncs the content to the disk first, so that a power cut never leaves an empty file under the name. */
  readonly flush?: boolean | undefined
  /** The temporary file's name, for a caller that removes what a kill has left. Default: a new one. */
  readonly temporary?: string | undefined
}

/** `FileSystem`, with what it lacks. A path that is a `Buffer` is taken as bytes. */
export interface Files extends FileSystem, Readonly<ReturnType<typeof nodeCalls>> {
  /** What is at a path, following links. Undefined for anything that cannot be read. */
  readonly probe: (path: string) => node.BigIntStats | undefined
  /** The path as the system resolves it, or as given when it leads nowhere. */
  readonly resolved: (path: string) => string
  /** Whether this process may read, write or run a file. */
  readonly may: (access: keyof typeof ACCESS, path: string | Buffer) => boolean
  /** A directory's entries with their types, or none if it cannot be read. Names are in `encoding`. */
  readonly entries: (dir: string | Buffer, encoding?: "utf8" | "latin1") => Effect.Effect<ReadonlyArray<node.Dirent>>
  /** Returns once a file, or the names in a directory, would outlast a power cut. */
  readonly flush: (path: string, kind: "file" | "directory") => Effect.Effect<void, PlatformError>
  /** The atomic write: renames what `write` makes at a temporary path into place. It throws, and then leaves nothing. */
  readonly replaceSync: (file: string | Buffer, write: (temporary: Buffer) => void, options?: ReplaceOptions) => void
}

/** The tag of the service. Providing one is optional: see {@link currentFiles}. */
export const Files: Context.Tag<Files, Files> = Context.GenericTag("vcs-toolkit/Files")

const orUndefined = <A>(call: () => A): A | undefined => Option.getOrUndefined(Option.liftThrowable(call)())

const replaceSync: Files["replaceSync"] = (file, write, { flush, temporary = `.vcs-${randomUUID()}` } = {}) => {
  const draft = Buffer.from(join(dirname(Buffer.from(file).toString("latin1")), temporary), "latin1")
  try {
    write(draft)
    if (flush) {
      const descriptor = node.openSync(draft, "r+")
      try {
        node.fsyncSync(descriptor)
      } finally {
        node.closeSync(descriptor)
      }
    }
    node.renameSync(draft, file)
  } finally {
    node.rmSync(draft, { force: true })
  }
}

/** Adds to a `FileSystem`. */
export const makeFiles = (fs: FileSystem): Files => ({
  ...fs,
  ...nodeCalls(),
  probe: (path) => orUndefined(() => node.statSync(path, { bigint: true, throwIfNoEntry: false })),
  resolved: (path) => orUndefined(() => node.realpathSync.native(path)) ?? path,
  may: (access, path) => Option.isSome(Option.liftThrowable(node.accessSync)(path, ACCESS[access])),
  entries: (dir, encoding = "utf8") =>
    Effect.async((resume) =>
      node.readdir(dir, { withFileTypes: true, encoding }, (error, found) =>
        resume(Effect.succeed(error ? [] : found)),
      ),
    ),
  flush: (path, kind) => {
    const flushed = Effect.scoped(
      Effect.flatMap(fs.open(path, { flag: kind === "file" ? "r+" : "r" }), (it) => it.sync),
    )
    // Windows and some network file systems sync no directory.
    return kind === "file" ? flushed : Effect.ignore(flushed)
  },
  replaceSync,
})

/** The provided service, or one on the context's `FileSystem`. */
export const currentFiles: Effect.Effect<Files, never, FileSystem> = Effect.flatMap(
  Effect.serviceOption(Files),
  Option.match({ onNone: () => Effect.map(FileSystem, makeFiles), onSome: Effect.succeed }),
)
