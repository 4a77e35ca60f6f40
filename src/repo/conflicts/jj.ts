import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Conflict from "../../diff/Conflict.js"
import { toBuffer } from "../../diff/text.js"
import { byPath } from "../../files/relativePaths.js"
import { withLf } from "../../git/plumbing/attributes.js"
import { toRaw } from "../../git/plumbing/rawPaths.js"
import { type Entry, editTree, SUBMODULE, sameEntry } from "../../git/plumbing/treeObjects.js"
import { isWindows } from "../../process/platform.js"
import type { RepoEffect } from "../common.js"
import { mapDiskErrors } from "../folder.js"
import { conversions, requireStoredAsIs, turnsToLf } from "../jj/attributes.js"
import type { JjContext, JjWriter } from "../jj/context.js"
import { locate, type Position, touchedPaths } from "../jj/position.js"
import { onWorkingCopy } from "../jj/preconditions.js"
import { orRoot } from "../jj/revisions.js"
import { restoreFiles } from "../jj/steps.js"
import { write } from "../jj/transaction/transaction.js"
import { importTree, readerOf } from "../jj/trees.js"
import { contentAt } from "../jj/workspace.js"
import { quoted, repoError } from "../RepoError.js"
import {
  type ConflictedFile,
  type ConflictedPath,
  type ConflictReads,
  type ConflictWrites,
  kindOf,
  notConflicted,
  type Resolution,
  type Resolved,
} from "./conflicts.js"
import { leftoverMarkers, requireNoLeftovers, requireUnmarked } from "./jj/markers.js"

/** A path's version in one side or base of a conflict, or null where it has none. */
type Version = Entry | null

interface Terms {
  readonly sides: ReadonlyArray<Version>
  readonly bases: ReadonlyArray<Version>
}

const PICK_A_SIDE = "pick a side, and commit the file afterwards"

const DIRECTORY = "040000"

/** The commit that has a path's conflict: the one that the operation stopped at, even once the file is edited. */
const conflictedCommit = ({ status: { parent, workingCopy }, saved }: Position, path: string): string =>
  saved.stopped !== undefined && parent?.conflicts.includes(path) ? parent.id : workingCopy.id

/** Cancels each side against an equal base, in the order that jj does, so that the sides match the markers. */
const simplify = (terms: Terms): Terms => {
  const [sides, bases] = [[...terms.sides], [...terms.bases]]
  for (let side = 0; side < sides.length; ) {
    const base = bases.findIndex((it) => sameEntry(it, sides[side] ?? null))
    if (base === -1) side++
    else {
      sides[side] = sides[base + 1] ?? null
      sides.splice(base + 1, 1)
      bases.splice(base, 1)
    }
  }
  return { sides, bases }
}

/** jj does not say which side deleted a file, but it stores each side and base as a directory of the git commit. */
const termsOf = (context: JjContext, commit: string, paths: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const { client: git } = yield* context.store
    let count = 1
    while ((yield* git.objectInfo(`${commit}:.jjconflict-side-${count}`)) !== null) count++
    const dirs = (kind: string, length: number) => Array.from({ length }, (_, n) => `.jjconflict-${kind}-${n}`)
    const [sides, bases] = [dirs("side", count), dirs("base", count - 1)]
    const wanted = [...sides, ...bases].flatMap((dir) => paths.map((path) => `${dir}/${path}`))
    const entries = yield* git.listTree({ rev: commit, paths: wanted })
    const files = new Map(entries.map((entry) => [entry.path, entry]))
    const version = (path: string): Version =>
      files.get(path) ?? (entries.some((it) => it.path.startsWith(`${path}/`)) ? { mode: DIRECTORY, id: path } : null)
    return (path: string) =>
      simplify({
        sides: sides.map((dir) => version(`${dir}/${path}`)),
        bases: bases.map((dir) => version(`${dir}/${path}`)),
      })
  })

// Of more than two sides, any that lacks the file has deleted it.
const kindOfTerms = ({ sides: [ours, ...others], bases }: Terms): ConflictedPath["kind"] =>
  kindOf({ base: bases.some(Boolean), ours, theirs: ours ? others.every(Boolean) : others.some(Boolean) })

export const conflictsAt = (context: JjContext, position: Position): RepoEffect<ReadonlyArray<ConflictedPath>> =>
  Effect.gen(function* () {
    const kinds = new Map<string, ConflictedPath["kind"]>()
    for (const commit of new Set(position.conflicts.map((path) => conflictedCommit(position, path)))) {
      const paths = position.conflicts.filter((path) => conflictedCommit(position, path) === commit)
      const terms = yield* termsOf(context, commit, paths)
      for (const path of paths) kinds.set(path, kindOfTerms(terms(path)))
    }
    return [...kinds].map(([path, kind]) => ({ path, kind })).sort(byPath)
  })

/** A conflicted path: its versions, the file as jj wrote it, and the file as it is now. */
const readConflict = (context: JjContext, position: Position, path: string) =>
  Effect.gen(function* () {
    if (!position.conflicts.includes(path)) {
      return yield* notConflicted(path)
    }
    const commit = conflictedCommit(position, path)
    const terms = (yield* termsOf(context, commit, [path]))(path)
    const marked = yield* contentAt(context, commit, path)
    const written = Conflict.parse(marked)
    const options = { minMarkerSize: Conflict.regions(written)[0]?.markerSize }
    const file = join(context.jj.root, path)
    const isLink = yield* Effect.isSuccess(context.fs.readLink(file))
    // Any other conflicted file would have been snapshotted as deleted.
    if (position.status.workingCopy.conflicts.includes(path) && !(yield* Effect.isSuccess(context.fs.access(file)))) {
      return yield* repoError(
        "Invalid",
        `${quoted(path)} is outside the sparse patterns; add it with \`jj sparse set --add\`.`,
      )
    }
    const content = isLink ? "" : yield* Effect.orElseSucceed(context.fs.readFile(file), () => "")
    const isMarked = options.minMarkerSize !== undefined
    return {
      terms,
      // jj puts markers even in a binary file, and marks a deletion as an empty side. Such a file is taken whole.
      byLines: terms.sides.every(Boolean) && !marked.includes(0),
      written,
      current: isMarked ? Conflict.parse(content, options) : [],
      leftovers: (bytes: Uint8Array | string = content) => (isMarked ? leftoverMarkers(bytes, options) : []),
    }
  })

const toText = ({ content }: Conflict.Section): string => toBuffer(content).toString()

const conflictRegions = (context: JjContext, path: string): RepoEffect<ConflictedFile> =>
  Effect.gen(function* () {
    const { terms, byLines, written, current } = yield* readConflict(context, yield* locate(context), path)
    const regions = byLines ? Conflict.regions(current) : []
    // On disk, jj labels one side as the "rebased revision" whenever it has carried uncommitted edits along.
    const labels = Conflict.regions(written)[0]?.sides.map(({ label }) => label)
    return {
      path,
      kind: kindOfTerms(terms),
      regions: regions.map(({ startLine, endLine, sides, bases: [base] }) => ({
        startLine,
        endLine,
        sides: sides.map((side, index) => ({ label: labels?.[index] ?? side.label, text: toText(side) })),
        base: base === undefined ? null : toText(base),
      })),
    }
  })

/** Has jj write the file, from a commit. Writing it directly would make the change a snapshot, which an undo keeps. */
const writeVersion = (writer: JjWriter, path: string, version: Version, bytes?: Uint8Array) =>
  Effect.gen(function* () {
    if (version === null) return yield* writer.jj.restore({ from: "root()", paths: [path] })
    if (version.mode === DIRECTORY || version.mode === SUBMODULE) {
      return yield* repoError("Unsupported", `That side of ${quoted(path)} is not a file; use \`jj restore --from\`.`)
    }
    const reader = yield* readerOf(writer)
    const { store } = reader
    const entry = { mode: version.mode, id: bytes === undefined ? version.id : store.add("blob", toBuffer(bytes)) }
    yield* writer.requireSpace(yield* store.read(entry.id))
    const tree = yield* editTree(store, store.emptyTree, new Map([[toRaw(path), entry]]))
    yield* restoreFiles(writer, [path], yield* importTree(writer, reader, tree))
  })

/** Text from the disk as a snapshot would store it. */
const asStored = (context: JjContext, { head }: Position, path: string, bytes: Buffer): RepoEffect<Buffer> =>
  Effect.gen(function* () {
    if (!bytes.includes("\r\n")) return bytes
    const byJj = ((yield* context.view.config.get("working-copy.eol-conversion")) ?? "none") !== "none"
    const byGit = Effect.exists(yield* conversions(context, [path]), (file) => turnsToLf(context, head, file, bytes))
    return byJj || (yield* byGit) ? withLf(bytes) : bytes
  })

const applyResolution = (writer: JjWriter, position: Position, path: string, resolution: Resolution) =>
  Effect.gen(function* () {
    const { terms, byLines, written, current, leftovers } = yield* readConflict(writer, position, path)
    if (resolution === "file") {
      yield* requireNoLeftovers(path, leftovers())
      if (!position.status.workingCopy.conflicts.includes(path)) {
        return yield* requireStoredAsIs(writer, position, [path], PICK_A_SIDE)
      }
      return yield* repoError("Conflicted", `${quoted(path)} holds only jj's note of the conflict; pick a side.`)
    }

    const index = typeof resolution === "object" ? resolution.side : resolution === "theirs" ? 1 : 0
    const pick = <A>(from: { readonly sides: ReadonlyArray<A>; readonly bases: ReadonlyArray<A> }) =>
      (resolution === "base" ? from.bases : from.sides)[index]
    const version = pick(terms)
    const count = terms.sides.length
    if (version === undefined || (count > 2 && typeof resolution === "string" && resolution !== "ours")) {
      return yield* repoError(
        "Invalid",
        `${quoted(path)} has ${count} sides; pick one by its index, from 0 to ${count - 1}.`,
      )
    }
    const parts = [current, written].find((it) => Conflict.regions(it).length > 0)
    if (parts === undefined || version === null || !byLines) {
      return yield* writeVersion(writer, path, version)
    }
    const resolved = Conflict.resolve(parts, (region) => pick(region)?.content ?? region.content)
    yield* requireNoLeftovers(path, leftovers(resolved))
    // Markers that were edited away may have been replaced by a link, whose mode says nothing.
    if (parts === written) return yield* writeVersion(writer, path, version, resolved)
    const { mode } = yield* mapDiskErrors(writer.fs.stat(join(writer.jj.root, path)))
    const entry = isWindows ? version : { ...version, mode: mode & 0o100 ? "100755" : "100644" }
    yield* writeVersion(writer, path, entry, yield* asStored(writer, position, path, toBuffer(resolved)))
  })

/** Refuses an edit of a file that the stopped commit does not change, or that has brought markers back. */
const requireFinished = (writer: JjWriter, position: Position, path: string): RepoEffect<void> =>
  Effect.gen(function* () {
    const changes = yield* writer.view.files.changes({ from: orRoot(position.head), to: "@-", paths: [path] })
    if (changes.length === 0) return yield* notConflicted(path)
    const content = yield* Effect.orElseSucceed(writer.fs.readFile(join(writer.jj.root, path)), () => "")
    yield* requireNoLeftovers(
      path,
      Conflict.regions(Conflict.parse(content)).length === 0 ? [] : leftoverMarkers(content, {}),
    )
    yield* requireStoredAsIs(writer, position, [path], PICK_A_SIDE)
  })

const resolveConflict = (context: JjContext, path: string, resolution: Resolution): RepoEffect<Resolved> =>
  write(context, (writer, position) =>
    Effect.gen(function* () {
      const { conflicts, status } = position
      // In a conflict that jj made by itself, saving the file has already resolved it.
      if (resolution === "file" && !conflicts.includes(path) && status.resolved.includes(path)) {
        yield* requireUnmarked(writer, position, [path])
        return { path, remaining: conflicts }
      }
      // As on git, a resolved file can be edited and resolved again, which is how to mend what a hook refuses.
      const isAgain =
        resolution === "file" &&
        position.saved.stopped !== undefined &&
        !conflicts.includes(path) &&
        touchedPaths(status.changes).includes(path)
      yield* isAgain ? requireFinished(writer, position, path) : applyResolution(writer, position, path, resolution)
      if (isAgain || conflictedCommit(position, path) !== position.status.workingCopy.id) {
        yield* writer.jj.squash({ from: "@", into: "@-", paths: [path], keepEmptied: true })
      }
      return { path, remaining: (yield* locate(writer)).conflicts }
    }),
  )

/** Conflicts, on jj. */
export const jjConflicts = (context: JjContext): ConflictReads & ConflictWrites => ({
  conflicts: onWorkingCopy(context)(Effect.flatMap(locate(context), (position) => conflictsAt(context, position))),
  conflictRegions: (path) => onWorkingCopy(context)(conflictRegions(context, path)),
  resolveConflict: (path, resolution) => resolveConflict(context, path, resolution),
})
