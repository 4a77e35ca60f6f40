import * as Effect from "effect/Effect"
import * as Conflict from "../../diff/Conflict.js"
import { takeBoth } from "../../diff/conflict/both.js"
import { toBuffer } from "../../diff/text.js"
import { overlapping } from "../../files/relativePaths.js"
import { readBlob } from "../../git/plumbing/catFile.js"
import { stageFromDisk } from "../../git/plumbing/indexFile.js"
import { stagesOf } from "../../git/plumbing/indexState.js"
import type { MergeInputs } from "../../git/plumbing/merge.js"
import { isUndecodable, toRaw } from "../../git/plumbing/rawPaths.js"
import { type Entry, isRegularFile, SUBMODULE } from "../../git/plumbing/treeObjects.js"
import * as Feedback from "../../process/Feedback.js"
import { retryLockContention } from "../../process/retry.js"
import type { RepoEffect } from "../common.js"
import { folderAt, tryDisk } from "../folder.js"
import { type GitContext, operationInProgress, requireWorkingTree } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import type { Unlocked } from "../guard.js"
import { quoted, repoError } from "../RepoError.js"
import type { Transact, Transaction } from "../transaction/transaction.js"
import {
  type ConflictReads,
  type ConflictWrites,
  kindOf,
  notConflicted,
  type RegionOptions,
  type Resolution,
  type ResolveOptions,
  toResolved,
} from "./conflicts.js"
import { editedSince } from "./git/edited.js"
import { stopFacts } from "./git/facts.js"
import { inDiff3, originalOf } from "./git/original.js"
import { remerge, resolveTo, resolveToBase, type Side, unnest, withBases } from "./git/remerge.js"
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
import {
  makesLines,
  type NewLines,
  noRegions,
  type Parts,
  type Selection,
  selectRegion,
  toRegions,
  unclearSides,
  withNewLines,
} from "./regions.js"
import { toSides } from "./sides.js"

/** A file's content, and its regions if it has any. */
export const readMarkers = (context: GitContext, file: Stages) =>
  Effect.gen(function* () {
    const content = yield* readDisk(context, file)
    const options = yield* markerOptions(context, file, content)
    const marked = content && options && { versions: options.versions, parts: Conflict.parse(content, options) }
    const hasRegions = marked !== null && Conflict.regions(marked.parts).length > 0
    return { file, content, versions: options?.versions, marked: hasRegions ? marked : null }
  })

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
    return yield* readMarkers(context, file)
  })

const conflictRegions = (context: GitContext, path: string, options?: RegionOptions) =>
  Effect.gen(function* () {
    const { file, marked } = yield* readConflict(context, path)
    if (marked === null) return { path, kind: kindOf(file), regions: [] }
    const { versions } = marked
    const parts = file.base === undefined ? marked.parts : yield* withBases(context, marked.parts, versions)
    const original = yield* originalOf(context, file, versions)
    return { path, kind: kindOf(file), regions: toRegions(original, parts, options) }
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

/** Stages files as they are on disk, which pushes what was under their names out of the index. */
export const stage = (tx: Transaction, paths: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    if (paths.length === 0) return
    const raw = paths.map(toRaw)
    const index = [...(yield* tx.index(raw)).keys()].filter(overlapping(raw))
    yield* tx.run({ index }, ({ git }) => retryLockContention(stageFromDisk(git, raw)))
  })

/** Gives a regular file other bytes, which are in the form that `readDisk` gives. */
export const writeBytes = (tx: Transaction, { path, encoded }: Stages, resolved: Uint8Array) =>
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

const toSide = (resolution: Exclude<Resolution, NewLines | "file">) => {
  if (typeof resolution === "string") return Effect.succeed(resolution)
  const side = (["ours", "theirs"] as const)[resolution.side]
  return side === undefined
    ? repoError("Invalid", `A git conflict has no side ${resolution.side}; use 0 for ours or 1 for theirs.`)
    : Effect.succeed(side)
}

const withSide = (context: GitContext, file: Stages, parts: Parts, versions: MergeInputs, side: Side) =>
  Effect.gen(function* () {
    const resolved = Conflict.regions(parts).some(({ ambiguous }) => ambiguous)
      ? null
      : side === "base"
        ? yield* resolveToBase(context, parts, versions)
        : unnest(resolveTo(parts, side), side, file.markerSize)
    return resolved ?? (yield* unclearSides(file.path, side))
  })

/** Both sides of the selected regions, by the bounds of their conflicts and not of the markers. */
const withBoth = (
  context: GitContext,
  file: Stages,
  current: Parts,
  versions: MergeInputs,
  { parts, left }: Selection,
) =>
  Effect.gen(function* () {
    const chosen = Conflict.regions(parts)
    const merges = { original: originalOf(context, file, versions), diff3: inDiff3(context, file, versions) }
    const taken = chosen.some(({ ambiguous }) => ambiguous)
      ? null
      : takeBoth({ ...(yield* Effect.all(merges, { concurrency: 2 })), current }, chosen)
    if (taken === null) return yield* unclearSides(file.path, "whose")
    if (taken.settled.length > chosen.length) {
      yield* Feedback.notice(
        `Regions ${taken.settled.join(", ")} of ${quoted(file.path)} are parts of one conflict, so they took both sides together.`,
      )
    }
    return { resolved: taken.bytes, left: left.filter((number) => !taken.settled.includes(number)) }
  })

/** Gives the numbers of the regions that stay open. */
const applyResolution = (tx: Transaction, path: string, resolution: Resolution, { region }: ResolveOptions = {}) =>
  Effect.gen(function* () {
    if (resolution === "file") {
      const [again] =
        (yield* operationInProgress(tx)) === null ? [] : yield* editedSince(tx, yield* listStages(tx, path))
      const { file, content } = yield* again === undefined ? readConflict(tx, path) : readMarkers(tx, again)
      return yield* Effect.as(Effect.zipRight(requireNoMarkers(tx, file, content), stage(tx, [path])), [])
    }
    const { file, marked } = yield* readConflict(tx, path)
    const choice = makesLines(resolution) ? resolution : yield* toSide(resolution)
    if (choice === "base") yield* requireOneBase(tx, file)
    if (marked === null || (!makesLines(choice) && region === undefined && file[choice] === undefined)) {
      if (makesLines(choice) || region !== undefined) return yield* noRegions(path)
      return yield* Effect.as(writeVersion(tx, path, (yield* sideOf(tx, file, choice)) ?? null), [])
    }

    const { versions } = marked
    const selection: Selection =
      region === undefined
        ? { parts: marked.parts, left: [] }
        : yield* selectRegion(path, yield* originalOf(tx, file, versions), marked.parts, region)
    const { resolved, left } = yield* choice === "both"
      ? withBoth(tx, file, marked.parts, versions, selection)
      : Effect.map(
          makesLines(choice)
            ? withNewLines(path, selection.parts, choice, region !== undefined)
            : withSide(tx, file, selection.parts, versions, choice),
          (resolved) => ({ resolved, left: selection.left }),
        )
    if (left.length === 0) yield* requireNoMarkers(tx, file, resolved)
    yield* writeBytes(tx, file, resolved)
    if (left.length === 0) yield* stage(tx, [path])
    return left
  })

/** Conflicts, on git. */
export const gitConflicts = (context: GitContext, transact: Transact): ConflictReads & Unlocked<ConflictWrites> => {
  const inWorkingTree = <A>(read: RepoEffect<A>) => mapGitErrors(Effect.zipRight(requireWorkingTree(context), read))
  const conflicts = inWorkingTree(context.client.unmerged)
  return {
    conflicts,
    conflictRegions: (path, options) => inWorkingTree(conflictRegions(context, path, options)),
    conflictSides: inWorkingTree(Effect.map(stopFacts(context), toSides)),
    resolvedPaths: inWorkingTree(
      Effect.gen(function* () {
        const files = (yield* operationInProgress(context)) === null ? [] : yield* listStages(context)
        return files.filter(({ staged }) => staged).map(({ path }) => path)
      }),
    ),
    resolveConflict: (path, resolution, options) =>
      transact((tx) =>
        Effect.gen(function* () {
          yield* requireWorkingTree(tx)
          const paths = [path].flat()
          const open = yield* Effect.forEach(paths, (path) => applyResolution(tx, path, resolution, options))
          return toResolved(
            paths,
            open,
            (yield* conflicts).map(({ path }) => path),
          )
        }),
      ),
  }
}
