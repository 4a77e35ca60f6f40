import * as Effect from "effect/Effect"
import * as Conflict from "../../diff/Conflict.js"
import { toBuffer } from "../../diff/text.js"
import { overlapping } from "../../files/relativePaths.js"
import { readBlob } from "../../git/plumbing/catFile.js"
import { stageFromDisk } from "../../git/plumbing/indexFile.js"
import { stagesOf } from "../../git/plumbing/indexState.js"
import { isUndecodable, toRaw } from "../../git/plumbing/rawPaths.js"
import { type Entry, isRegularFile, SUBMODULE } from "../../git/plumbing/treeObjects.js"
import { retryLockContention } from "../../process/retry.js"
import { folderAt, tryDisk } from "../folder.js"
import { type GitContext, requireWorkingTree } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import type { Unlocked } from "../guard.js"
import { quoted, repoError } from "../RepoError.js"
import type { Transact, Transaction } from "../transaction/transaction.js"
import { type ConflictReads, type ConflictWrites, kindOf, notConflicted, type Resolution } from "./conflicts.js"
import { basesOf, remerge, resolveTo, resolveToBase, type Side, unnest } from "./git/remerge.js"
import {
  isStagedClean,
  listStages,
  markerOptions,
  readDisk,
  readVersions,
  requireNoMarkers,
  type Stages,
  statOnDisk,
} from "./git/stages.js"

/** A conflicted file as it is on disk. One that was staged with its markers still counts as conflicted. */
const readConflict = (context: GitContext, path: string) =>
  Effect.gen(function* () {
    const [file] = yield* listStages(context, path)
    if (file === undefined || (yield* isStagedClean(context, file))) {
      return yield* notConflicted(path)
    }
    if (isUndecodable(path) && (yield* statOnDisk(context, path)) === null) {
      return yield* repoError("Unsupported", `The name of ${quoted(path)} is not UTF-8; resolve and stage it with git.`)
    }
    const content = yield* readDisk(context, file)
    const options = yield* markerOptions(context, file, content)
    const marked = content &&
      options && { content, versions: options.versions, parts: Conflict.parse(content, options) }
    return { file, content, marked: marked && Conflict.regions(marked.parts).length > 0 ? marked : null }
  })

const conflictRegions = (context: GitContext, path: string) =>
  Effect.gen(function* () {
    const { file, marked } = yield* readConflict(context, path)
    const regions = Conflict.regions(marked?.parts ?? [])
    const isHidden = marked !== null && file.base !== undefined && regions.some(({ bases }) => bases.length === 0)
    const found = isHidden ? yield* basesOf(context, regions, marked.versions) : []
    return {
      path,
      kind: kindOf(file),
      regions: regions.map(({ startLine, endLine, sides, bases: [shown] }, index) => ({
        startLine,
        endLine,
        sides: sides.map(({ label, content }) => ({ label, text: toBuffer(content).toString() })),
        base: shown === undefined ? (found[index] ?? null) : toBuffer(shown.content).toString(),
      })),
    }
  })

/** One side of a file that shows no markers, keeping what merges cleanly where git merges such a file by lines. */
const sideOf = (context: Transaction, file: Stages, side: Side) =>
  Effect.gen(function* () {
    const { base, ours, theirs, [side]: chosen } = file
    if (!isRegularFile(chosen)) return chosen
    const versions = yield* readVersions(context, file)
    const parts =
      isRegularFile(ours) && isRegularFile(theirs) && file.byLines ? yield* remerge(context, versions) : null
    const id = context.store.add("blob", toBuffer(parts === null ? versions[side] : resolveTo(parts, side)))
    if (parts === null || base === undefined) return { mode: chosen.mode, id }
    return { mode: (ours?.mode === base.mode ? theirs?.mode : ours?.mode) ?? chosen.mode, id }
  })

/** Makes the index and the disk hold this version, or no file. */
const writeVersion = (tx: Transaction, path: string, version: Entry | null) =>
  Effect.gen(function* () {
    if (version !== null && version.mode !== SUBMODULE && (yield* statOnDisk(tx, path))?.isDirectory()) {
      return yield* repoError("Dirty", `A directory is in the place of ${quoted(path)}; move it away first.`)
    }
    const raw = toRaw(path)
    yield* tx.apply({
      files: new Map([[raw, version]]),
      index: new Map([[raw, stagesOf(version)]]),
      discards: new Set([raw]),
    })
  })

/** Stages a file as it is on disk, which pushes what was under its name out of the index. */
const stage = (tx: Transaction, path: string) =>
  Effect.gen(function* () {
    const raw = toRaw(path)
    const index = [...(yield* tx.index([raw])).keys()].filter(overlapping([raw]))
    yield* tx.run({ index }, ({ git }) => retryLockContention(stageFromDisk(git, [raw])))
  })

/** Gives a regular file other bytes, which are in the form that `readDisk` gives. */
const writeBytes = (tx: Transaction, { path, encoded }: Stages, resolved: Uint8Array) =>
  Effect.gen(function* () {
    const raw = toRaw(path)
    const encode = Effect.suspend(() => {
      const id = tx.store.add("blob", toBuffer(resolved))
      return Effect.zipRight(tx.store.flush, readBlob(tx.git, id, path))
    })
    const mode = yield* tryDisk(() => (folderAt(tx.fs, tx.client.root).stat(raw)?.mode ?? 0o644) & 0o777)
    const content = { kind: "file", mode, bytes: encoded ? yield* encode : resolved } as const
    yield* tx.apply({ files: new Map([[raw, content]]), discards: new Set([raw]) })
  })

/** With several merge bases git merges those first, and where they conflict there is no base to go back to. */
const requireOneBase = (context: GitContext, file: Stages) =>
  Effect.flatMap(readVersions(context, file), ({ base }) =>
    unnest(base, "ours", file.markerSize) === base
      ? Effect.void
      : repoError(
          "Conflicted",
          `${quoted(file.path)} has several bases, which disagree; resolve it to a side, or as "file".`,
        ),
  )

const toSide = (resolution: Resolution) => {
  if (typeof resolution === "string") return Effect.succeed(resolution)
  const side = (["ours", "theirs"] as const)[resolution.side]
  return side === undefined
    ? repoError("Invalid", `A git conflict has no side ${resolution.side}; use 0 for ours or 1 for theirs.`)
    : Effect.succeed(side)
}

const applyResolution = (context: Transaction, path: string, resolution: Resolution) =>
  Effect.gen(function* () {
    const side = yield* toSide(resolution)
    const { file, content, marked } = yield* readConflict(context, path)
    if (side === "file") {
      return yield* Effect.zipRight(requireNoMarkers(context, file, content), stage(context, path))
    }
    if (side === "base") yield* requireOneBase(context, file)
    if (marked === null || file[side] === undefined) {
      return yield* writeVersion(context, path, (yield* sideOf(context, file, side)) ?? null)
    }

    const { parts, versions } = marked
    const resolved = Conflict.regions(parts).some(({ ambiguous }) => ambiguous)
      ? null
      : side === "base"
        ? yield* resolveToBase(context, parts, versions)
        : unnest(resolveTo(parts, side), side, file.markerSize)
    if (resolved === null) {
      const problem = `The markers in ${quoted(path)} do not tell which lines are ${side}`
      return yield* repoError("Conflicted", `${problem}; finish editing it and resolve it as "file".`)
    }
    yield* requireNoMarkers(context, file, resolved)
    yield* Effect.zipRight(writeBytes(context, file, resolved), stage(context, path))
  })

/** Conflicts, on git. */
export const gitConflicts = (context: GitContext, transact: Transact): ConflictReads & Unlocked<ConflictWrites> => {
  const conflicts = mapGitErrors(Effect.zipRight(requireWorkingTree(context), context.client.unmerged))
  return {
    conflicts,
    conflictRegions: (path) =>
      mapGitErrors(Effect.zipRight(requireWorkingTree(context), conflictRegions(context, path))),
    resolveConflict: (path, resolution) =>
      transact((tx) =>
        requireWorkingTree(tx).pipe(
          Effect.zipRight(applyResolution(tx, path, resolution)),
          Effect.zipRight(conflicts),
          Effect.map((remaining) => ({ path, remaining: remaining.map((conflict) => conflict.path) })),
        ),
      ),
  }
}
