// Saving files' bytes in an entry, and getting them back. Bytes that the head commit has are left to git.

import { existsSync, readdirSync, type Stats, statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { changes } from "../../../git/changes.js"
import { committedSlots } from "../../../git/indexState.js"
import { objectId } from "../../../git/objectStore.js"
import { readBlob } from "../../../git/objects.js"
import { readBlobs } from "../../../git/packs.js"
import { fromRaw, isGarbled } from "../../../git/rawPaths.js"
import type { Answer } from "../../common.js"
import { attempt, type Content, folder } from "../../folder.js"
import type { Context } from "../../git/context.js"
import { listed } from "../../messages.js"
import { repoError } from "../../RepoError.js"
import { type FileState, limits } from "./entry.js"
import { readPart, writePart } from "./store.js"

/** Files by their raw paths. Null stands for no file. */
export type FileTable = ReadonlyArray<readonly [string, FileState | null]>

/** Where files are saved from and to. */
export interface Saving {
  readonly root: string
  /** The entry's directory. */
  readonly into: string
  /** The commit whose blobs need no copy. */
  readonly head: string | null
  /** Whether the write has run, so that it is too late to refuse what is too large. */
  readonly isOver?: boolean
  readonly withEmptyDirectories?: boolean
}

const sum = (sizes: ReadonlyArray<number>): number => sizes.reduce((total, size) => total + size, 0)

const tooMuch = (files: ReadonlyArray<{ path: string; stat: Stats }>) => {
  const largestFirst = files.toSorted((a, b) => b.stat.size - a.stat.size).map(({ path }) => fromRaw(path))
  const limit = `${limits.bytesOfWrite / 2 ** 20} MiB or ${limits.filesOfWrite} files`
  return repoError(
    "Dirty",
    `This could destroy more uncommitted content than undo can save (${limit}); commit, move or delete ${listed(largestFirst)} first.`,
  )
}

/** Reads what is at these paths, and copies into the entry each content that git does not have. */
export const saveStates = (context: Context, saving: Saving, paths: ReadonlyArray<string>): Answer<FileTable> =>
  Effect.gen(function* () {
    if (paths.length === 0) return []
    const { git, client } = context
    const disk = folder(saving.root, paths)
    const found = yield* attempt(() => paths.map((path) => ({ path, stat: disk.stat(path) })))
    const files = found.flatMap(({ path, stat }) => (stat?.isFile() || stat?.isSymbolicLink() ? [{ path, stat }] : []))
    const names = files.map(({ path }) => path)
    const committed = saving.head === null || files.length === 0 ? null : yield* committedSlots(git, saving.head, names)
    const blobAt = (path: string) => committed?.get(path)?.split(" ")[1] ?? ""

    const sizeOf = (name: string) => statSync(join(saving.into, name)).size
    const used = saving.isOver ? 0 : yield* attempt(() => sum(readdirSync(saving.into).map(sizeOf)))
    const fit = (some: typeof files) =>
      some.length <= limits.filesOfWrite && used + sum(some.map(({ stat }) => stat.size)) <= limits.bytesOfWrite
    const largest = fit(files) ? limits.bytesOfCleanFile : -1
    const leftToGit = new Set(
      files.flatMap(({ path, stat }) => (stat.isFile() && stat.size > largest && committed?.has(path) ? [path] : [])),
    )
    if (leftToGit.size > 0) {
      const asked = Array.from(leftToGit, fromRaw)
      for (const { path } of yield* changes(git, asked.some(isGarbled) ? [] : asked)) leftToGit.delete(path)
    }
    const toCopy = files.filter(({ path }) => !leftToGit.has(path))
    const canCopy = fit(toCopy)
    if (!canCopy && !saving.isOver) return yield* tooMuch(toCopy)

    const save = (path: string, stat: Stats | undefined): FileState | null => {
      if (stat === undefined) return null
      const mode = stat.mode & 0o777
      if (stat.isDirectory()) return saving.withEmptyDirectories ? { kind: "directory", id: "", mode } : null
      if (leftToGit.has(path)) return { kind: "checkout", id: blobAt(path), mode }
      if (!canCopy) return { kind: "unsaved", id: "", mode }
      const content = disk.read(path)
      if (content === null) return null
      const id = objectId(client.objectFormat, "blob", content.bytes)
      if (id !== blobAt(path) && !existsSync(join(saving.into, id))) {
        writePart(saving.into, id, content.bytes, mode)
      }
      return { kind: content.kind, id, mode: content.mode }
    }
    return yield* Effect.forEach(found, ({ path, stat }) => attempt(() => [path, save(path, stat)] as const))
  })

/** The content of each state, from these entries' directories or from git; undefined where neither has it. */
export const loadContents = (
  { git, client }: Context,
  dirs: ReadonlyArray<string>,
  files: FileTable,
): Answer<ReadonlyArray<Content | null | undefined>> =>
  Effect.gen(function* () {
    const ids = new Set(
      files.flatMap(([, state]) => (state?.kind === "file" || state?.kind === "link" ? state.id : [])),
    )
    const copies = new Map<string, Uint8Array>()
    for (const id of ids) {
      const bytes = dirs
        .map((dir) => readPart(dir, id))
        .find((it) => it !== null && objectId(client.objectFormat, "blob", it) === id)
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
    return yield* Effect.forEach(
      files,
      ([path, state]) => (state === null ? Effect.succeed(null) : load(path, state)),
      { concurrency: 4 },
    )
  })
