// Copies file contents into a journal entry, and loads them again. Content that the head commit has is not copied.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Files, Stats } from "../../files/Files.js"
import { readBlob, readBlobs } from "../../git/plumbing/catFile.js"
import { objectId } from "../../git/plumbing/objectStore.js"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import type { RepoEffect } from "../common.js"
import { type Content, folderAt, isFileOrLink, tryDisk } from "../folder.js"
import type { GitContext } from "../git/context.js"
import { listed, listedRaw, repoError } from "../RepoError.js"
import { filesInCommit } from "../reader.js"
import type { WorkingCopy } from "../transaction/workingCopy.js"
import { type FileState, limits } from "./entry.js"
import { readEntryFile, writeEntryFile } from "./store.js"

/** Files by their raw paths. Null stands for no file. */
type FileTable = ReadonlyArray<readonly [string, FileState | null]>

/** Where copies go. */
export interface CopyOptions {
  /** The entry's directory. With null, files are only hashed. */
  readonly into: string | null
  /** Whether the step has run, so that it is too late to refuse what cannot be copied. */
  readonly afterStep?: boolean
}

/** Where files are saved from and to. */
export interface SaveOptions extends CopyOptions {
  readonly root: string
  /** The commit whose blobs need no copy. */
  readonly committed?: { readonly workingCopy: WorkingCopy; readonly head: string | null }
  readonly withDirectories?: boolean
  /** The paths whose copies go where checkpoints keep those of ignored files. */
  readonly ignored?: ReadonlySet<string> | undefined
}

const sum = (sizes: ReadonlyArray<number>): number => sizes.reduce((total, size) => total + size, 0)

const tooLargeToSave = (files: ReadonlyArray<{ path: string; stat: Stats }>) => {
  const largestFirst = files.toSorted((a, b) => b.stat.size - a.stat.size).map(({ path }) => fromRaw(path))
  const limit = `${limits.bytesOfWrite / 2 ** 20} MiB or ${limits.filesOfWrite} files`
  return repoError(
    "Dirty",
    `This could destroy more uncommitted content than undo can save (${limit}); commit, move or delete ${listed(largestFirst)} first.`,
  )
}

/** Files with the same bytes share a copy, which is as private as the most private of them. */
const copy = (fs: Files, dir: string, id: string, { bytes, mode }: Content): void => {
  const had = fs.statSync(join(dir, id), { throwIfNoEntry: false })?.mode
  if (had === undefined) writeEntryFile(fs, dir, id, bytes, { mode })
  else if ((had & ~mode & 0o066) !== 0) fs.chmodSync(join(dir, id), had & (mode | 0o600))
}

/** Reads what is at these paths, and copies into the entry each content that git does not have. */
export const saveStates = (
  context: GitContext,
  saving: SaveOptions,
  paths: ReadonlyArray<string>,
): RepoEffect<FileTable> =>
  Effect.gen(function* () {
    if (paths.length === 0) return []
    const [{ fs }, { into, afterStep }] = [context, saving]
    const disk = folderAt(fs, saving.root, paths)
    const found = yield* tryDisk(() => paths.map((path) => ({ path, stat: disk.stat(path) })))
    const files = found.flatMap(({ path, stat }) => (isFileOrLink(stat) ? [{ path, stat }] : []))
    const { workingCopy, head = null } = saving.committed ?? {}
    const names = files.map(({ path }) => path)
    const committed = workingCopy && (yield* filesInCommit(workingCopy, head, names))
    const blobAt = (path: string) => committed?.get(path)?.id ?? ""

    const sizeIn = (dir: string) => sum(fs.readdirSync(dir).map((name) => fs.statSync(join(dir, name)).size))
    const used = afterStep || into === null ? 0 : yield* tryDisk(() => sizeIn(into))
    const fit = (some: typeof files) =>
      some.length <= limits.filesOfWrite && used + sum(some.map(({ stat }) => stat.size)) <= limits.bytesOfWrite
    const largest = fit(files) ? limits.bytesOfCleanFile : -1
    const large = files.flatMap(({ path, stat }) =>
      stat.isFile() && stat.size > largest && committed?.has(path) ? [path] : [],
    )
    const converted = workingCopy && (yield* workingCopy.entries(large, { idsOnly: true }))
    const leftToGit = new Set(large.filter((path) => converted?.get(path)?.id === blobAt(path)))
    const toCopy = files.filter(({ path }) => !leftToGit.has(path))
    const canCopy = fit(toCopy)
    if (!canCopy && !afterStep) return yield* tooLargeToSave(toCopy)

    const save = (path: string, stat: Stats | undefined): FileState | null => {
      if (stat === undefined) return null
      const mode = stat.mode & 0o777
      if (stat.isDirectory()) return saving.withDirectories ? { kind: "directory", id: "", mode } : null
      if (leftToGit.has(path)) return { kind: "checkout", id: blobAt(path), mode }
      if (!canCopy) return { kind: "unsaved", id: "", mode }
      const content = disk.read(path)
      if (content === null) return null
      const id = objectId(context.client.objectFormat, "blob", content.bytes)
      try {
        if (into !== null && id !== blobAt(path)) {
          const { copies } = context
          const isIgnored = copies && saving.ignored && (saving.ignored.has(path) || copies.isIgnored(id))
          if (isIgnored) copies.put(id, content.bytes, { isIgnored })
          else copy(fs, into, id, content)
        }
      } catch (error) {
        // An undo needs the file as the step left it only to merge later edits.
        if (!afterStep) throw error
      }
      return { kind: content.kind, id, mode: content.mode }
    }
    return yield* Effect.forEach(found, ({ path, stat }) => tryDisk(() => [path, save(path, stat)] as const))
  })

/** The content of each state, from these entries' directories, from checkpoints or from git. It refuses if none has one. */
export const loadContents = (
  { git, client, fs, copies: saved }: GitContext,
  dirs: ReadonlyArray<string>,
  table: Iterable<readonly [string, FileState | null]>,
): RepoEffect<ReadonlyMap<string, Content | null>> =>
  Effect.gen(function* () {
    const files = [...table]
    const ids = new Set(
      files.flatMap(([, state]) => (state?.kind === "file" || state?.kind === "link" ? state.id : [])),
    )
    const copies = new Map<string, Uint8Array>()
    for (const id of ids) {
      const isIt = (bytes: Uint8Array | null) => bytes !== null && objectId(client.objectFormat, "blob", bytes) === id
      const bytes = dirs.map((dir) => readEntryFile(fs, dir, id)).find(isIt) ?? [saved?.get(id) ?? null].find(isIt)
      if (bytes) copies.set(id, bytes)
    }
    const others = [...ids].filter((id) => !copies.has(id))
    const blobs = yield* readBlobs(git, others, limits.bytes)
    const load = (path: string, { kind, id, mode }: FileState): Effect.Effect<Content | undefined> => {
      if (kind === "unsaved") return Effect.succeed(undefined)
      const holding = (bytes: Uint8Array | undefined) => bytes && { kind, mode, bytes }
      if (kind === "directory") return Effect.succeed(holding(new Uint8Array()))
      if (kind !== "checkout") return Effect.succeed(holding(copies.get(id) ?? blobs.get(id)))
      return Effect.match(readBlob(git, id, fromRaw(path)), { onFailure: () => undefined, onSuccess: holding })
    }
    const missing = (path: string) =>
      repoError("NotFound", `The saved content of ${listedRaw([path])} is missing or damaged, so nothing was changed.`)
    const contents = yield* Effect.forEach(
      files,
      ([path, state]) =>
        Effect.flatMap(state === null ? Effect.succeed(null) : load(path, state), (content) =>
          content === undefined ? missing(path) : Effect.succeed([path, content] as const),
        ),
      { concurrency: 4 },
    )
    return new Map(contents)
  })
