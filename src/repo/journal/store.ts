// The journal on disk: one directory for each entry, whose name holds the age and size that the limits need.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Files } from "../../files/Files.js"
import { makeSharedDirectory, mapDiskErrors, tryDisk } from "../folder.js"
import type { GitContext } from "../git/context.js"
import type { RepoError } from "../RepoError.js"
import { Entry, limits } from "./entry.js"

/** The journal's directory, in a worktree's own metadata. */
export const JOURNAL_DIRECTORY = "vcs-journal"

/** The names of an entry's files, besides the contents, which go by their ids. */
export const ENTRY_FILES = { entry: "entry.json", draft: "draft.json", pack: "objects.pack" }

/** The file that is being written, which a kill can leave behind. */
export const TEMPORARY = "next"

const NAME = /^(\d{9})-([0-9a-f]{12})-(\d+)-(\d+)$/

/** A worktree's own metadata. */
type Place = Pick<GitContext, "fs"> & { readonly client: { readonly gitDir: string } }

const journalDirectory = ({ client }: Place): string => join(client.gitDir, JOURNAL_DIRECTORY)

/** Where the entry of the write in progress is made. */
export const pendingDirectory = (context: GitContext): string => join(journalDirectory(context), "pending")

/** An entry's directory, and what its name says. */
export interface StoredEntry {
  readonly dir: string
  readonly number: number
  readonly id: string
  readonly time: number
  readonly bytes: number
}

/** The entries, newest first. */
export const listStored = (context: Place): ReadonlyArray<StoredEntry> => {
  const [{ fs }, journal] = [context, journalDirectory(context)]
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
export const readEntryFile = (fs: Files, dir: string, name: string): Buffer | null =>
  Option.getOrNull(Option.liftThrowable(() => fs.readFileSync(join(dir, name)))())

/** A JSON file of an entry, or null if it is damaged or of another version. */
export const readJson = <A, I>(fs: Files, dir: string, name: string, schema: Schema.Schema<A, I>): A | null =>
  Option.getOrNull(Schema.decodeOption(Schema.parseJson(schema))(readEntryFile(fs, dir, name)?.toString() ?? ""))

export const readEntry = (fs: Files, { dir }: StoredEntry): Entry | null => readJson(fs, dir, ENTRY_FILES.entry, Entry)

/** Writes a file of an entry in one step. A copy is readable by no more users than its original, whose `mode` it gets. */
export const writeEntryFile = (
  fs: Files,
  dir: string,
  name: string,
  data: string | Uint8Array,
  { mode = 0o666, isSynced = false }: { readonly mode?: number | undefined; readonly isSynced?: boolean } = {},
): void =>
  fs.replaceSync(
    join(dir, name),
    (temporary) => fs.writeFileSync(temporary, data, { flag: "wx", mode: (mode & 0o666) | 0o600 }),
    { flush: isSynced, temporary: TEMPORARY },
  )

/** Makes the pending entry's copies, and the names of all its files, outlast a power cut. It adds to `synced`. */
export const syncPending = (context: GitContext, synced: Set<string>): Effect.Effect<void, RepoError> =>
  Effect.gen(function* () {
    const [{ fs }, dir] = [context, pendingDirectory(context)]
    const copies = fs.readdirSync(dir).filter((name) => name !== ENTRY_FILES.draft && !synced.has(name))
    // Run concurrently, they share the file system's flushes.
    yield* Effect.forEach(copies, (name) => fs.flush(join(dir, name), "file"), { concurrency: 16, discard: true })
    const directories = [dir, journalDirectory(context), context.client.gitDir]
    yield* Effect.forEach(directories, (path) => fs.flush(path, "directory"), { concurrency: 3 })
    for (const name of copies) synced.add(name)
  }).pipe(mapDiskErrors)

const remove = ({ fs }: GitContext, path: string): void => fs.rmSync(path, { recursive: true, force: true })

/** Creates the pending entry's directory, unless it exists. */
export const openPending = (context: GitContext): Effect.Effect<void, RepoError> =>
  Effect.forEach(
    [journalDirectory(context), pendingDirectory(context)],
    (dir) => Effect.unless(makeSharedDirectory(context.fs, dir), () => context.fs.existsSync(dir)),
    { discard: true },
  ).pipe(mapDiskErrors)

/** Whether a write has left its entry unfinished. A file that it was in the middle of is removed. */
export const resumePending = (context: GitContext): Effect.Effect<boolean, RepoError> =>
  tryDisk(() => {
    // Old entries get deleted, so never follow a link that may have come with the repository.
    if (context.fs.lstatSync(journalDirectory(context), { throwIfNoEntry: false })?.isDirectory() === false)
      remove(context, journalDirectory(context))
    const found = context.fs.lstatSync(pendingDirectory(context), { throwIfNoEntry: false })
    if (found === undefined) return false
    remove(context, found.isDirectory() ? join(pendingDirectory(context), TEMPORARY) : pendingDirectory(context))
    return found.isDirectory()
  })

/** The draft goes first, so that what a kill leaves is not taken for a write that began. */
export const discardPending = (context: GitContext): Effect.Effect<void, RepoError> =>
  tryDisk(() => {
    remove(context, join(pendingDirectory(context), ENTRY_FILES.draft))
    remove(context, pendingDirectory(context))
  })

// Renamed first, so that a kill leaves no half of an entry in the log.
const deleteEntries = (context: GitContext, entries: ReadonlyArray<StoredEntry>): void => {
  const trash = join(journalDirectory(context), "trash")
  remove(context, trash)
  for (const { dir } of entries.toReversed()) {
    context.fs.renameSync(dir, trash)
    remove(context, trash)
  }
}

/** Moves the pending entry into the log with the files that `keeps` accepts, and deletes the entries past a limit. */
export const commitPending = (
  context: GitContext,
  id: string,
  keeps: (name: string) => boolean,
): Effect.Effect<void, RepoError> =>
  tryDisk(() => {
    const pending = pendingDirectory(context)
    const now = Math.floor(Date.now() / 1000)
    let bytes = 0
    for (const name of context.fs.readdirSync(pending)) {
      if (keeps(name)) bytes += context.fs.statSync(join(pending, name)).size
      else remove(context, join(pending, name))
    }
    const older = listStored(context)
    const number = String((older[0]?.number ?? 0) + 1).padStart(9, "0")
    context.fs.renameSync(pending, join(journalDirectory(context), `${number}-${id}-${now}-${bytes}`))
    const firstPast = older.findIndex((entry, count) => {
      bytes += entry.bytes
      return count + 2 > limits.entries || bytes > limits.bytes || now - entry.time > limits.days * 86_400
    })
    if (firstPast !== -1) deleteEntries(context, older.slice(firstPast))
  })

/** Deletes every entry, and returns their number. */
export const clearStored = (context: GitContext): Effect.Effect<number, RepoError> =>
  tryDisk(() => {
    const entries = listStored(context)
    deleteEntries(context, entries)
    return entries.length
  })
