// What it takes to resolve a stop's conflicts without reading a file, within bounds.
import * as Effect from "effect/Effect"
import { isLockFile } from "../../diff/lockFiles.js"
import type { RepoEffect } from "../common.js"
import type { Guard, Unchecked } from "../guard.js"
import {
  type ConflictedFile,
  type ConflictedPath,
  type ConflictReads,
  type ConflictRegion,
  guardConflictReads,
  type Stop,
} from "./conflicts.js"

/** Each file that is read takes a few processes. */
const limits = { files: 10, notes: 20, context: 2, regions: 30, bytes: 12_000, bytesOfRegion: 4000 }

const LOCK_FILE = "A lock file: take either side, then regenerate it with its package manager before you continue."

const wholeFile: Record<ConflictedPath["kind"], string> = {
  bothModified:
    "Both sides changed it, and it has no markers (it is binary, a link, or edited already): ours or theirs takes that version, and file takes it as it is now.",
  bothAdded:
    "Both sides added it, and it has no markers (it is binary, a link, or edited already): ours or theirs takes that version, and file takes it as it is now.",
  bothDeleted: "Both sides deleted or renamed it: either side deletes it.",
  addedByUs: "Only ours has it under this name: ours keeps it, and theirs deletes it.",
  addedByThem: "Only theirs has it under this name: theirs keeps it, and ours deletes it.",
  deletedByUs: "Ours deleted it and theirs changed it: ours deletes it, and theirs keeps the changed file.",
  deletedByThem: "Theirs deleted it and ours changed it: theirs deletes it, and ours keeps the changed file.",
}

const withoutRegions = (file: ConflictedPath): ConflictedFile => ({
  ...file,
  regions: [],
  note: isLockFile(file.path) ? LOCK_FILE : wholeFile[file.kind],
})

const mayShowRegions = ({ path, kind }: ConflictedPath): boolean =>
  (kind === "bothModified" || kind === "bothAdded") && !isLockFile(path)

/** The markers' own labels, such as `HEAD`, say less than the words that pick the sides. */
const relabelled = (region: ConflictRegion): ConflictRegion => ({
  ...region,
  sides: region.sides.map(({ text }, index) => ({ label: ["ours", "theirs"][index] ?? `side ${index}`, text })),
})

/** Keeps the regions that fit in one answer, each of them whole. */
const bounded = (files: ReadonlyArray<ConflictedFile>): ReadonlyArray<ConflictedFile> => {
  const room = { ...limits }
  const fits = (region: ConflictRegion): boolean => {
    const bytes = Buffer.byteLength(JSON.stringify(region))
    if (room.regions === 0 || bytes > Math.min(room.bytes, limits.bytesOfRegion)) return false
    room.regions--
    room.bytes -= bytes
    return true
  }
  return files.map((file) => {
    const regions = file.regions.map(relabelled).filter(fits)
    const left = file.regions.length - regions.length
    if (left === 0) return { ...file, regions }
    return { ...file, regions, truncated: true, note: `Not shown: ${left} of its ${file.regions.length} regions.` }
  })
}

const describeFiles = (reads: ConflictReads, all: ReadonlyArray<ConflictedPath>) => {
  const chosen = new Set(all.slice(0, limits.notes).filter(mayShowRegions).slice(0, limits.files))
  const describe = (file: ConflictedPath, index: number): Effect.Effect<ConflictedFile> => {
    if (!mayShowRegions(file) && index < limits.notes) return Effect.succeed(withoutRegions(file))
    const unread = { ...file, regions: [], truncated: true }
    if (!chosen.has(file)) return Effect.succeed(unread)
    return Effect.match(reads.conflictRegions(file.path, { context: limits.context }), {
      onFailure: ({ message }) => ({ ...unread, note: message }),
      onSuccess: (read) => (read.regions.length === 0 ? withoutRegions(file) : read),
    })
  }
  return Effect.map(Effect.forEach(all, describe, { concurrency: 4 }), bounded)
}

const describeStop = (reads: ConflictReads, conflicts: ReadonlyArray<ConflictedPath>): RepoEffect<Stop> =>
  Effect.zipWith(reads.conflictSides, describeFiles(reads, conflicts), (sides, files) => ({ ...sides, files }), {
    concurrent: true,
  })

/** Every conflicted file, with its regions or a note in their place. One that lacks some is marked `truncated`. */
export const describeConflicts = (reads: ConflictReads): RepoEffect<ReadonlyArray<ConflictedFile>> =>
  Effect.gen(function* () {
    const all = yield* reads.conflicts
    if (all.length === 0) return []
    const { ours, theirs, files } = yield* describeStop(reads, all)
    return files.map(({ path, kind, ...rest }, index) => ({
      path,
      kind,
      ...(index < limits.notes && { ours, theirs }),
      ...rest,
    }))
  })

/** Adds `stop` to the result of a write that has ended on conflicts. The write stands even if they cannot be read. */
export const withStop =
  (backend: Unchecked<ConflictReads>, guard: Pick<Guard, "check" | "read">) =>
  <A extends { readonly outcome: string; readonly conflicts: ReadonlyArray<ConflictedPath> }, E, R>(
    write: Effect.Effect<A, E, R>,
  ): Effect.Effect<A, E, R> =>
    Effect.flatMap(write, (result) =>
      result.outcome === "conflicts"
        ? Effect.match(describeStop(guardConflictReads(backend, guard), result.conflicts.slice(0, limits.notes)), {
            onFailure: () => result,
            onSuccess: (stop) => ({ ...result, stop }),
          })
        : Effect.succeed(result),
    )
