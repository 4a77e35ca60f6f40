// Reads the files that a scan has found, and copies each content that the head commit lacks.

import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { flow } from "effect/Function"
import * as Option from "effect/Option"
import { attributesOf } from "../../git/plumbing/attributes.js"
import { objectSizes } from "../../git/plumbing/catFile.js"
import { objectId } from "../../git/plumbing/objectStore.js"
import { fromRaw, isUndecodable } from "../../git/plumbing/rawPaths.js"
import type { RepoEffect } from "../common.js"
import { folderAt, tryDisk } from "../folder.js"
import type { ObjectContext } from "../git/context.js"
import type { Copies } from "../journal/copies.js"
import { type FileState, limits } from "../journal/entry.js"
import { filesInCommit } from "../reader.js"
import type { FoundFile, Rows } from "./scan.js"
import type { Source } from "./source.js"
import { formatItem, type Metadata, type Place } from "./state.js"

/** A file that the head commit has, with its blob there. */
interface Committed extends FoundFile {
  readonly id: string
}

/** Whether files are quick enough to read, and to copy. */
const areFew = (files: ReadonlyArray<FoundFile>): boolean =>
  files.length <= limits.filesToRead && files.reduce((sum, { stat }) => sum + stat.size, 0) <= limits.bytesOfCleanFile

/**
 * The states of those committed files that git knows to have no edits, by path. That saves reading a whole checkout, at
 * first. Converted ones are left out if they are few enough to copy.
 */
const statesByGit = (source: Source, { git }: ObjectContext, metadata: Metadata, files: ReadonlyArray<Committed>) =>
  Effect.gen(function* () {
    const unedited = yield* source.unedited(
      files.map(({ path }) => path),
      metadata,
    )
    const clean = files.filter(({ path }) => unedited.has(path) && !isUndecodable(fromRaw(path)))
    if (clean.length === 0) return new Map<string, FileState>()
    const [sizes, filters] = yield* Effect.all(
      [
        objectSizes(
          git,
          clean.map(({ id }) => id),
        ),
        attributesOf(
          yield* source.workTree,
          ["filter"],
          clean.map(({ path }) => fromRaw(path)),
        ),
      ],
      { concurrency: 2 },
    )
    // Only a filter can convert a file and keep its size.
    const [converted, plain] = Arr.partition(
      clean,
      ({ stat }, at) => stat.size === sizes[at] && filters[at]?.value("filter") === "unspecified",
    )
    const as =
      (kind: FileState["kind"]) =>
      ({ path, id, stat }: Committed): readonly [string, FileState] => [
        path,
        stat.isSymbolicLink() ? { kind: "link", id, mode: 0o777 } : { kind, id, mode: stat.mode & 0o777 },
      ]
    return new Map([...plain.map(as("file")), ...(areFew(converted) ? [] : converted.map(as("checkout")))])
  })

/** Reading is synchronous, so it pauses now and then for signals and for the lock's heartbeat. */
const inBatches = (files: ReadonlyArray<FoundFile>, visit: (file: FoundFile) => void): RepoEffect<void> =>
  Effect.forEach(
    Arr.chunksOf(files, 2000),
    (batch, at) =>
      Effect.zipRight(
        at === 0 ? Effect.void : Effect.async<void>((resume) => void setImmediate(resume, Effect.void)),
        tryDisk(() => batch.forEach(visit)),
      ),
    { discard: true },
  )

/** Sets the rows of some files, and gives the room that their copies took. With no `saving`, they are only hashed. */
export const saveFiles = (
  source: Source,
  context: ObjectContext,
  { files, rows, metadata }: { files: ReadonlyArray<FoundFile>; rows: Rows; metadata: Metadata },
  saving: Copies | null,
): RepoEffect<number> =>
  Effect.gen(function* () {
    const disk = folderAt(source.fs, source.root)
    const committed = yield* filesInCommit(
      context,
      files.length === 0 ? null : metadata.head.id,
      files.map(({ path }) => path),
    )
    const set = ({ path, stamp }: FoundFile, file: FileState, place: Place) =>
      rows.set(path, [stamp, formatItem({ file, place })])
    const read = ({ path, stat, isIgnored }: FoundFile) => {
      if (stat.size > (isIgnored ? limits.bytesOfIgnoredFile : limits.bytesOfFile)) return null
      const content = Option.getOrNull(Option.liftThrowable(disk.read)(path))
      if (content === null) return null
      const id = objectId(context.client.objectFormat, "blob", content.bytes)
      return { bytes: content.bytes, state: { kind: content.kind, id, mode: content.mode } }
    }

    const known = files.flatMap((file) => {
      const entry = committed.get(file.path)
      return entry === undefined ? [] : [{ ...file, id: entry.id }]
    })
    const byGit = areFew(known)
      ? null
      : yield* Effect.orElseSucceed(statesByGit(source, context, metadata, known), () => null)
    for (const file of known) {
      const state = byGit?.get(file.path)
      if (state !== undefined) set(file, state, "git")
    }

    const hasIgnored = yield* tryDisk(() => saving?.ignoredDirectory() != null)
    let [room, used] = [limits.bytesOfWrite, 0]
    const smallestFirst = files.filter(({ path }) => !byGit?.has(path)).sort((a, b) => a.stat.size - b.stat.size)
    yield* inBatches(smallestFirst, (file) => {
      const [{ stat }, blob] = [file, committed.get(file.path)?.id]
      const found = stat.size > room && blob === undefined ? null : read(file)
      if (found !== null && found.state.id === blob) return set(file, found.state, "git")
      // Such as the backup that an editor makes of `.env`.
      const isIgnored =
        file.isIgnored || (found !== null && stat.size > 0 && hasIgnored && source.copies.isIgnored(found.state.id))
      const put = ({ state, bytes }: NonNullable<typeof found>) => {
        used += saving?.put(state.id, bytes, { mode: state.mode, isIgnored }) ?? 0
        room -= stat.size
        return state
      }
      // A home that cannot be written is no reason to leave the other files unsaved.
      const save = isIgnored ? flow(Option.liftThrowable(put), Option.getOrNull) : put
      const state = found === null || stat.size > room ? null : save(found)
      return set(file, state ?? { kind: "unsaved", id: "", mode: stat.mode & 0o777 }, isIgnored ? "ignored" : "copy")
    })
    return used
  })
