// Reads the files that a scan has found, and copies each content that the head commit lacks.

import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { objectId } from "../../git/plumbing/objectStore.js"
import type { RepoEffect } from "../common.js"
import { folderAt, tryDisk } from "../folder.js"
import type { ObjectContext } from "../git/context.js"
import type { Copies } from "../journal/copies.js"
import { type FileState, limits } from "../journal/entry.js"
import { filesInCommit } from "../reader.js"
import type { FoundFile, Rows } from "./scan.js"
import type { Source } from "./source.js"
import { formatItem, type Metadata, type Place } from "./state.js"

/** Past these, converted files are too many to copy, as when every one has CRLF or is in LFS. */
const FEW_CONVERTED = { files: 1000, bytes: limits.bytesOfCleanFile }

const SMALL_FILE = 2 ** 18

const sizeOf = (files: ReadonlyArray<FoundFile>): number => files.reduce((sum, { stat }) => sum + stat.size, 0)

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

    const [added, known] = Arr.partition(files, ({ path }) => committed.has(path))
    // Where there is much to read, as at first, git knows sooner whether a large file has edits.
    const largest = sizeOf(known) > limits.bytesOfWrite ? SMALL_FILE : limits.bytesOfFile
    const differing: Array<FoundFile> = []
    yield* inBatches(known, (file) => {
      const state = file.stat.size > largest ? undefined : read(file)?.state
      if (state !== undefined && state.id === committed.get(file.path)?.id) set(file, state, "git")
      else differing.push(file)
    })
    const areFew = differing.length <= FEW_CONVERTED.files && sizeOf(differing) <= FEW_CONVERTED.bytes
    const paths = differing.map(({ path }) => path)
    const unedited = areFew ? new Set() : yield* Effect.orElseSucceed(source.unedited(paths, metadata), () => new Set())
    const [edited, converted] = Arr.partition(differing, ({ path }) => unedited.has(path))
    for (const file of converted) {
      set(file, { kind: "checkout", id: committed.get(file.path)?.id ?? "", mode: file.stat.mode & 0o777 }, "git")
    }

    let [room, used] = [limits.bytesOfWrite, 0]
    const smallestFirst = [...edited, ...added].sort((a, b) => a.stat.size - b.stat.size)
    yield* inBatches(smallestFirst, (file) => {
      const { stat, isIgnored } = file
      const found = stat.size > room ? null : read(file)
      const put = ({ state, bytes }: NonNullable<typeof found>) => {
        used += saving?.put(state.id, bytes, { mode: state.mode, isIgnored }) ?? 0
        room -= stat.size
        return state
      }
      // A home that cannot be written is no reason to leave the other files unsaved.
      const state = found && (isIgnored ? Option.getOrNull(Option.liftThrowable(put)(found)) : put(found))
      set(file, state ?? { kind: "unsaved", id: "", mode: stat.mode & 0o777 }, isIgnored ? "ignored" : "copy")
    })
    return used
  })
