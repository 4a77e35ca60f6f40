import { join } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Conflict from "../../diff/Conflict.js"
import { byPath } from "../../files/relativePaths.js"
import { sameEntry } from "../../git/plumbing/treeObjects.js"
import { commitId } from "../../jj/quote.js"
import type { RepoEffect } from "../common.js"
import { requireStoredAsIs } from "../jj/attributes.js"
import type { JjContext, JjWriter } from "../jj/context.js"
import { locate, type Position, touchedPaths, writtenPaths } from "../jj/position.js"
import { onWorkingCopy } from "../jj/preconditions.js"
import { orRoot } from "../jj/revisions.js"
import { write } from "../jj/transaction/transaction.js"
import { contentAt } from "../jj/workspace.js"
import { quoted, repoError } from "../RepoError.js"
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
import { conflictedCommit, DIRECTORY, stage, type Version, writeEdit, writeVersion } from "./jj/write.js"
import { leftoverMarkers, makesLines, noRegions, type Parts, selectRegion, toRegions, withNewLines } from "./regions.js"
import { toSides } from "./sides.js"

interface Terms {
  readonly sides: ReadonlyArray<Version>
  readonly bases: ReadonlyArray<Version>
}

export const PICK_A_SIDE = "pick a side, and commit the file afterwards"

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
export const readConflict = (context: JjContext, position: Position, path: string) =>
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

/** The paths that were conflicted when the operation stopped. An abandoned operation log takes that commit with it. */
export const conflictsOfStop = (
  { view }: JjContext,
  { saved: { stopped } }: Position,
): Effect.Effect<ReadonlyArray<string>> =>
  stopped?.conflicted === undefined
    ? Effect.succeed([])
    : Effect.match(view.files.conflicts({ revision: commitId(stopped.conflicted) }), {
        onFailure: () => [],
        onSuccess: (found) => found.map(({ path }) => path),
      })

/** The files that were resolved at this stop, and have been written again since. */
export const editedAtStop = (context: JjContext, position: Position): Effect.Effect<ReadonlyArray<string>> => {
  const written = writtenPaths(position.status.changes).filter((path) => !position.conflicts.includes(path))
  return written.length === 0
    ? Effect.succeed([])
    : Effect.map(conflictsOfStop(context, position), (paths) => written.filter((path) => paths.includes(path)))
}

/** Refuses an edit of a file that the stopped commit has nothing to do with, or that has brought markers back. */
export const requireFinished = (writer: JjWriter, position: Position, path: string): RepoEffect<void> =>
  Effect.gen(function* () {
    const changes = yield* writer.view.files.changes({ from: orRoot(position.head), to: "@-", paths: [path] })
    if (changes.length === 0 && !(yield* conflictsOfStop(writer, position)).includes(path))
      return yield* notConflicted(path)
    const content = yield* Effect.orElseSucceed(writer.fs.readFile(join(writer.jj.root, path)), () => "")
    yield* requireNoLeftovers(
      path,
      Conflict.regions(Conflict.parse(content)).length === 0 ? [] : leftoverMarkers(content, {}),
    )
    yield* requireStoredAsIs(writer, position, [path], PICK_A_SIDE)
  })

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

/** Conflicts, on jj. */
export const jjConflicts = (context: JjContext): ConflictReads & ConflictWrites => ({
  conflicts: onWorkingCopy(context)(Effect.flatMap(locate(context), (position) => conflictsAt(context, position))),
  conflictRegions: (path, options) => onWorkingCopy(context)(conflictRegions(context, path, options)),
  conflictSides: onWorkingCopy(context)(
    Effect.flatMap(locate(context), (position) => Effect.map(stopFacts(context, position), toSides)),
  ),
  resolvedPaths: onWorkingCopy(context)(
    Effect.gen(function* () {
      const position = yield* locate(context)
      if (position.operation === null) return []
      return Arr.difference(
        Arr.union(yield* conflictsOfStop(context, position), position.status.resolved),
        position.conflicts,
      )
    }),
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
