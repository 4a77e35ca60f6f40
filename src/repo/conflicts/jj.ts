import { randomUUID } from "node:crypto"
import { join } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Conflict from "../../diff/Conflict.js"
import { toBuffer } from "../../diff/text.js"
import { byPath } from "../../files/relativePaths.js"
import { withLf } from "../../git/plumbing/attributes.js"
import { addTemporaryCommit } from "../../git/plumbing/commitObjects.js"
import { toRaw } from "../../git/plumbing/rawPaths.js"
import { type Entry, editTree, SUBMODULE, sameEntry } from "../../git/plumbing/treeObjects.js"
import { commitId } from "../../jj/quote.js"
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
import { requireNoConflicts } from "../refusals.js"
import {
  type ConflictedFile,
  type ConflictedPath,
  type ConflictReads,
  type ConflictWrites,
  kindOf,
  notConflicted,
  type RegionOptions,
  type Resolution,
  type ResolveOptions,
  toResolved,
} from "./conflicts.js"
import { stopFacts } from "./jj/facts.js"
import { requireNoLeftovers, requireUnmarked } from "./jj/markers.js"
import { type Memory, memoryLimits, recall, remember, toMemory } from "./memory.js"
import {
  leftoverMarkers,
  makesLines,
  noRegions,
  type Parts,
  requireNoSeparators,
  selectRegion,
  toRegions,
  withNewLines,
} from "./regions.js"
import { toSides } from "./sides.js"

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
    const content = isLink ? null : yield* Effect.orElseSucceed(context.fs.readFile(file), () => null)
    const isMarked = options.minMarkerSize !== undefined
    return {
      terms,
      // jj puts markers even in a binary file, and marks a deletion as an empty side. Such a file is taken whole.
      byLines: terms.sides.every(Boolean) && !marked.includes(0),
      written,
      content,
      current: isMarked ? Conflict.parse(content ?? "", options) : [],
      leftovers: (bytes: Uint8Array | string = content ?? "") => (isMarked ? leftoverMarkers(bytes, options) : []),
    }
  })

const MAX_VERSIONS = 100

/** A file before any of its regions was settled. A conflict of the working-copy commit itself shrinks with each. */
const originalOf = (context: JjContext, position: Position, path: string, written: Parts): RepoEffect<Parts> =>
  Effect.gen(function* () {
    const { id, changeId } = position.status.workingCopy
    if (conflictedCommit(position, path) !== id) return written
    const versions = yield* context.view.evolog(commitId(id), { limit: MAX_VERSIONS })
    const own = versions.filter((version) => version.changeId === changeId)
    const first = Arr.takeWhile(own, ({ conflict }) => conflict).at(-1)
    if (first === undefined || first.id === id) return written
    const parts = Conflict.parse(yield* Effect.orElseSucceed(contentAt(context, first.id, path), () => ""))
    return Conflict.regions(parts).length > Conflict.regions(written).length ? parts : written
  })

const conflictRegions = (context: JjContext, path: string, options?: RegionOptions): RepoEffect<ConflictedFile> =>
  Effect.gen(function* () {
    const position = yield* locate(context)
    const { terms, byLines, written, current } = yield* readConflict(context, position, path)
    const regions = byLines ? toRegions(yield* originalOf(context, position, path, written), current, options) : []
    // On disk, jj labels one side as the "rebased revision" whenever it has carried uncommitted edits along.
    const labels = Conflict.regions(written)[0]?.sides.map(({ label }) => label)
    return {
      path,
      kind: kindOfTerms(terms),
      regions: regions.map((region) => ({
        ...region,
        sides: region.sides.map((side, index) => ({ ...side, label: labels?.[index] ?? side.label })),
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

/**
 * Gives the working-copy commit a file that still has regions. Written as text, it would count as resolved, so jj makes
 * the conflict anew, from a merge of its versions.
 */
const writeConflict = (writer: JjWriter, path: string, mode: string, bytes: Uint8Array) =>
  Effect.gen(function* () {
    const parts = Conflict.parse(bytes)
    if (Conflict.regions(parts).some(({ sides }) => sides.length > 2)) {
      return yield* repoError("Unsupported", `${quoted(path)} has over two sides; resolve it as a whole, or edit it.`)
    }
    const reader = yield* readerOf(writer)
    const { store } = reader
    const commit = (pick: (region: Conflict.Region) => Conflict.Section | undefined, note: string, parent?: string) => {
      const id = store.add("blob", toBuffer(Conflict.resolve(parts, (it) => pick(it)?.content ?? new Uint8Array())))
      const tree = editTree(store, store.emptyTree, new Map([[toRaw(path), { mode, id }]]))
      return Effect.map(tree, (tree) => addTemporaryCommit(store, tree, parent === undefined ? [] : [parent], note))
    }
    const base = yield* commit(({ bases }) => bases[0], `base\n\n${randomUUID()}`)
    const sides = yield* Effect.forEach(["ours", "theirs"], (name, n) => commit(({ sides }) => sides[n], name, base))
    yield* writer.requireSpace(bytes)
    yield* importTree(writer, reader, store.emptyTree, sides)
    yield* writer.jj.new({ onto: sides.map(commitId), edit: false })
    yield* restoreFiles(writer, [path], `${commitId(base)}++`)
    yield* writer.jj.abandon(`${commitId(base)}::`)
  })

/** Replaces the file on disk with an edit of it. With `isOpen`, that still has regions. */
const writeEdit = (
  writer: JjWriter,
  position: Position,
  path: string,
  version: Entry,
  bytes: Uint8Array,
  isOpen: boolean,
) =>
  Effect.gen(function* () {
    const stat = yield* mapDiskErrors(writer.fs.stat(join(writer.jj.root, path)))
    const mode = isWindows ? version.mode : stat.mode & 0o100 ? "100755" : "100644"
    const stored = yield* asStored(writer, position, path, toBuffer(bytes))
    yield* isOpen && conflictedCommit(position, path) === position.status.workingCopy.id
      ? writeConflict(writer, path, mode, stored)
      : writeVersion(writer, path, { ...version, mode }, stored)
  })

/** Gives the numbers of the regions that stay open. */
const applyResolution = (
  writer: JjWriter,
  position: Position,
  path: string,
  resolution: Resolution,
  { region }: ResolveOptions = {},
) =>
  Effect.gen(function* () {
    const { terms, byLines, written, current, leftovers } = yield* readConflict(writer, position, path)
    if (resolution === "file") {
      yield* requireNoLeftovers(path, leftovers())
      if (!position.status.workingCopy.conflicts.includes(path)) {
        return yield* Effect.as(requireStoredAsIs(writer, position, [path], PICK_A_SIDE), [])
      }
      return yield* repoError("Conflicted", `${quoted(path)} holds only jj's note of the conflict; pick a side.`)
    }

    const side = makesLines(resolution) ? "ours" : resolution
    const index = typeof side === "object" ? side.side : side === "theirs" ? 1 : 0
    const pick = <A>(from: { readonly sides: ReadonlyArray<A>; readonly bases: ReadonlyArray<A> }) =>
      (side === "base" ? from.bases : from.sides)[index]
    const count = terms.sides.length
    const chosen = pick(terms)
    if (chosen === undefined || (count > 2 && typeof side === "string" && side !== "ours")) {
      return yield* repoError(
        "Invalid",
        `${quoted(path)} has ${count} sides; pick one by its index, from 0 to ${count - 1}.`,
      )
    }
    const version = region === undefined ? chosen : (chosen ?? terms.sides[0] ?? null)
    const needsRegions = makesLines(resolution) || region !== undefined
    const marked = (needsRegions ? [current] : [current, written]).find((it) => Conflict.regions(it).length > 0)
    if (marked === undefined || version === null || !byLines) {
      return yield* needsRegions ? noRegions(path) : Effect.as(writeVersion(writer, path, version), [])
    }
    const { parts, left } =
      region === undefined
        ? { parts: marked, left: [] }
        : yield* selectRegion(path, yield* originalOf(writer, position, path, written), marked, region)
    const resolved = makesLines(resolution)
      ? yield* withNewLines(path, parts, resolution, region !== undefined)
      : Conflict.resolve(parts, (region) => pick(region)?.content ?? region.content)
    if (left.length === 0) yield* requireNoLeftovers(path, leftovers(resolved))
    // Markers that were edited away may have been replaced by a link, whose mode says nothing.
    yield* marked === written
      ? writeVersion(writer, path, version, resolved)
      : writeEdit(writer, position, path, version, resolved, left.length > 0)
    return left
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

/** Moves resolved files into the commit that the operation stopped at. */
const stage = ({ jj }: JjWriter, paths: ReadonlyArray<string>): RepoEffect<void> =>
  paths.length === 0 ? Effect.void : jj.squash({ from: "@", into: "@-", paths, keepEmptied: true })

const resolveFile = (
  writer: JjWriter,
  position: Position,
  path: string,
  resolution: Resolution,
  options?: ResolveOptions,
) =>
  Effect.gen(function* () {
    const { conflicts, status, saved } = position
    if (resolution === "file" && !conflicts.includes(path)) {
      // In a conflict that jj made by itself, saving the file has already resolved it.
      if (status.resolved.includes(path)) {
        return yield* Effect.as(requireUnmarked(writer, position, [path]), { left: [], staged: [] })
      }
      // As on git, a resolved file can be edited and resolved again, which is how to mend what a hook refuses.
      if (saved.stopped !== undefined && touchedPaths(status.changes).includes(path)) {
        return yield* Effect.as(requireFinished(writer, position, path), { left: [], staged: [path] })
      }
    }
    const left = yield* applyResolution(writer, position, path, resolution, options)
    return {
      left,
      staged: left.length === 0 && conflictedCommit(position, path) !== status.workingCopy.id ? [path] : [],
    }
  })

/** Takes the files whose markers were edited away, and refuses if any other is conflicted. Gives the new position. */
export const acceptEdited = (writer: JjWriter, position: Position): RepoEffect<Position> =>
  Effect.gen(function* () {
    const { conflicts, status } = position
    if (conflicts.length === 0) return position
    const changed = conflicts.filter((path) => !status.workingCopy.conflicts.includes(path))
    const read = (path: string) =>
      Effect.map(readConflict(writer, position, path), ({ content, written, current, leftovers }) =>
        content !== null && Conflict.regions(written).length > 0 && Conflict.regions(current).length === 0
          ? [{ path, content, written, leftovers }]
          : [],
      )
    const edited = (yield* Effect.forEach(changed, read, { concurrency: 4 })).flat()
    yield* requireNoConflicts(conflicts.filter((path) => !edited.some((it) => it.path === path)))
    for (const { path, content, written, leftovers } of edited) {
      yield* Effect.zipRight(requireNoLeftovers(path, leftovers()), requireNoSeparators(path, written, content))
    }
    yield* Effect.zipRight(requireStoredAsIs(writer, position, conflicts, PICK_A_SIDE), stage(writer, conflicts))
    return yield* locate(writer)
  })

/** The rebase's memory, with the resolutions of the stop that it was continued from. */
export const memoryAfter = (context: JjContext, { saved: { stopped }, status }: Position): RepoEffect<Memory> =>
  Effect.gen(function* () {
    const [earlier, conflicted, resolvedIn] = [toMemory(stopped?.memory), stopped?.conflicted, status.parent?.id]
    if (conflicted === undefined || resolvedIn === undefined) return earlier
    // An abandoned operation log takes the conflicted commit with it.
    const found = yield* Effect.orElseSucceed(
      context.view.files.conflicts({ revision: commitId(conflicted) }),
      () => [],
    )
    const read = ({ path }: { readonly path: string }) =>
      Effect.map(contentAt(context, conflicted, path), (bytes) => ({
        path,
        original: Conflict.parse(bytes),
        resolvedIn,
      }))
    const files = yield* Effect.forEach(found.slice(0, memoryLimits.files), read, { concurrency: 4 })
    return yield* remember(yield* context.store, earlier, files)
  })

/** Resolves the conflicts that the memory knows, and gives the files that had any. */
export const resolveAsBefore = (
  writer: JjWriter,
  position: Position,
  memory: Memory,
): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const [paths, whole]: [Array<string>, Array<string>] = [[], []]
    const own = position.status.parent?.conflicts ?? []
    for (const path of memory.regions.length === 0 ? [] : own.slice(0, memoryLimits.files)) {
      const file = yield* Effect.orElseSucceed(readConflict(writer, position, path), () => null)
      const version = file?.byLines ? file.terms.sides[0] : null
      const known = file && version ? yield* recall(yield* writer.store, memory, path, file.current) : null
      if (!version || known === null) continue
      yield* writeEdit(writer, position, path, version, known.bytes, !known.isWhole)
      paths.push(path)
      if (known.isWhole) whole.push(path)
    }
    return yield* Effect.as(stage(writer, whole), paths)
  })

/** Conflicts, on jj. */
export const jjConflicts = (context: JjContext): ConflictReads & ConflictWrites => ({
  conflicts: onWorkingCopy(context)(Effect.flatMap(locate(context), (position) => conflictsAt(context, position))),
  conflictRegions: (path, options) => onWorkingCopy(context)(conflictRegions(context, path, options)),
  conflictSides: onWorkingCopy(context)(
    Effect.flatMap(locate(context), (position) => Effect.map(stopFacts(context, position), toSides)),
  ),
  resolveConflict: (path, resolution, options) =>
    write(context, (writer, position) =>
      Effect.gen(function* () {
        const paths = [path].flat()
        const files = yield* Effect.forEach(paths, (path) => resolveFile(writer, position, path, resolution, options))
        yield* stage(
          writer,
          files.flatMap(({ staged }) => staged),
        )
        return toResolved(
          paths,
          files.map(({ left }) => left),
          (yield* locate(writer)).conflicts,
        )
      }),
    ),
})
