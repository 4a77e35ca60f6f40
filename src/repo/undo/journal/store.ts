// The journal's directory: one directory for each entry, whose name tells all that is needed to keep the bounds.
import * as fs from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { makeSharedDirectory, sync } from "../../disk.js"
import { attempt } from "../../folder.js"
import { type Context, onDisk } from "../../git/context.js"
import type { RepoError } from "../../RepoError.js"
import { Entry, limits } from "./entry.js"

/** The journal's directory, in a worktree's own metadata. */
export const JOURNAL_DIRECTORY = "vcs-journal"

/** The names of an entry's files, besides the contents, which go by their ids. */
export const ENTRY_FILES = { entry: "entry.json", draft: "draft.json", pack: "objects.pack" }

const NAME = /^(\d{9})-([0-9a-f]{12})-(\d+)-(\d+)$/

const journalDirectory = ({ client }: Context): string => join(client.gitDir, JOURNAL_DIRECTORY)

/** Where the entry of the write in progress is made. */
export const pendingDirectory = (context: Context): string => join(journalDirectory(context), "pending")

/** An entry's place. */
export interface StoredEntry {
  readonly dir: string
  readonly number: number
  readonly id: string
  readonly time: number
  readonly bytes: number
}

/** The entries, newest first. */
export const listStored = (context: Context): ReadonlyArray<StoredEntry> => {
  const journal = journalDirectory(context)
  return (fs.existsSync(journal) ? fs.readdirSync(journal) : [])
    .sort()
    .reverse()
    .flatMap((name) => {
      const [, number, id, time, bytes] = NAME.exec(name) ?? []
      if (id === undefined) return []
      return [{ dir: `${journal}/${name}`, number: Number(number), id, time: Number(time), bytes: Number(bytes) }]
    })
}

/** A file of an entry, or null if it cannot be read. */
export const readEntryFile = (dir: string, name: string): Buffer | null =>
  Option.getOrNull(Option.liftThrowable(() => fs.readFileSync(join(dir, name)))())

/** A JSON file of an entry, or null if it is damaged or of another version. */
export const readJson = <A, I>(dir: string, name: string, schema: Schema.Schema<A, I>): A | null =>
  Option.getOrNull(Schema.decodeOption(Schema.parseJson(schema))(readEntryFile(dir, name)?.toString() ?? ""))

export const readEntry = ({ dir }: StoredEntry): Entry | null => readJson(dir, ENTRY_FILES.entry, Entry)

/** Writes a file of an entry in one step. A copy is readable by no more users than its original, whose `mode` it gets. */
export const writeEntryFile = (
  dir: string,
  name: string,
  data: string | Uint8Array,
  { mode = 0o666, isSynced = false }: { readonly mode?: number | undefined; readonly isSynced?: boolean } = {},
): void => {
  const next = join(dir, "next")
  try {
    const file = fs.openSync(next, "wx", (mode & 0o666) | 0o600)
    try {
      fs.writeFileSync(file, data)
      if (isSynced) fs.fsyncSync(file)
    } finally {
      fs.closeSync(file)
    }
    fs.renameSync(next, join(dir, name))
  } finally {
    fs.rmSync(next, { force: true })
  }
}

/** Makes the pending entry's copies, and the names of all its files, outlast a power cut. It adds to `synced`. */
export const syncPending = (context: Context, synced: Set<string>): Effect.Effect<void, RepoError> =>
  Effect.gen(function* () {
    const dir = pendingDirectory(context)
    const copies = fs.readdirSync(dir).filter((name) => name !== ENTRY_FILES.draft && !synced.has(name))
    // Side by side, a file system writes them all with few flushes.
    yield* Effect.forEach(copies, (name) => sync(context.fs, join(dir, name), "r+"), { concurrency: 16, discard: true })
    // Windows and some network file systems sync no directory.
    yield* Effect.forEach(
      [dir, journalDirectory(context), context.client.gitDir],
      (path) => Effect.ignore(sync(context.fs, path, "r")),
      {
        concurrency: 3,
      },
    )
    for (const name of copies) synced.add(name)
  }).pipe(onDisk)

const remove = (path: string): void => fs.rmSync(path, { recursive: true, force: true })

/** Starts the entry of a write, unless it has been. */
export const openPending = (context: Context): Effect.Effect<void, RepoError> =>
  Effect.forEach(
    [journalDirectory(context), pendingDirectory(context)],
    (dir) => Effect.unless(makeSharedDirectory(context.fs, dir), () => fs.existsSync(dir)),
    { discard: true },
  ).pipe(onDisk)

/** Whether a write has left its entry unfinished. A file that it was in the middle of is removed. */
export const resumePending = (context: Context): Effect.Effect<boolean, RepoError> =>
  attempt(() => {
    // A link may have come with the repository, and old entries are deleted.
    if (fs.lstatSync(journalDirectory(context), { throwIfNoEntry: false })?.isDirectory() === false)
      remove(journalDirectory(context))
    const found = fs.lstatSync(pendingDirectory(context), { throwIfNoEntry: false })
    if (found === undefined) return false
    remove(found.isDirectory() ? join(pendingDirectory(context), "next") : pendingDirectory(context))
    return found.isDirectory()
  })

/** The draft goes first, so that what a kill leaves is not taken for a write that began. */
export const discardPending = (context: Context): Effect.Effect<void, RepoError> =>
  attempt(() => {
    remove(join(pendingDirectory(context), ENTRY_FILES.draft))
    remove(pendingDirectory(context))
  })

// Renamed first, so that a kill leaves no half of an entry in the log.
const deleteEntries = (context: Context, entries: ReadonlyArray<StoredEntry>): void => {
  const trash = join(journalDirectory(context), "trash")
  remove(trash)
  for (const { dir } of entries.toReversed()) {
    fs.renameSync(dir, trash)
    remove(trash)
  }
}

/** Makes the pending entry the newest, with the files that `keeps`, and forgets those that are then past a limit. */
export const commitPending = (
  context: Context,
  id: string,
  keeps: (name: string) => boolean,
): Effect.Effect<void, RepoError> =>
  attempt(() => {
    const pending = pendingDirectory(context)
    const now = Math.floor(Date.now() / 1000)
    let bytes = 0
    for (const name of fs.readdirSync(pending)) {
      if (keeps(name)) bytes += fs.statSync(join(pending, name)).size
      else remove(join(pending, name))
    }
    const older = listStored(context)
    const number = String((older[0]?.number ?? 0) + 1).padStart(9, "0")
    fs.renameSync(pending, join(journalDirectory(context), `${number}-${id}-${now}-${bytes}`))
    const firstPast = older.findIndex((entry, count) => {
      bytes += entry.bytes
      return count + 2 > limits.entries || bytes > limits.bytes || now - entry.time > limits.days * 86_400
    })
    if (firstPast !== -1) deleteEntries(context, older.slice(firstPast))
  })

/** Forgets every entry, and gives their number. */
export const clearStored = (context: Context): Effect.Effect<number, RepoError> =>
  attempt(() => {
    const entries = listStored(context)
    deleteEntries(context, entries)
    return entries.length
  })
