// What the index knows about conflicted files, and the check for markers that were left in them.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import { attributesOf, mergesByLines } from "../../../git/plumbing/attributes.js"
import { convertToStored, readBlob } from "../../../git/plumbing/catFile.js"
import { conflictEntries, stagedEntry, stagedWithMarkers } from "../../../git/plumbing/indexFile.js"
import { type Entry, isRegularFile } from "../../../git/plumbing/treeObjects.js"
import { scratchDirectory, scratchObjectsEnv } from "../../../git/scratch.js"
import { mapDiskErrors } from "../../folder.js"
import type { GitContext } from "../../git/context.js"
import { type Failure, quoted, repoError } from "../../RepoError.js"
import { leftoverMarkers } from "../regions.js"
import { unnest } from "./remerge.js"

const MARKER_SIZE = 7

/** A conflicted file. It lacks a version where that side deleted it or never had it. */
export interface Stages {
  readonly path: string
  /** Whether it has been staged since, as by `git add`. */
  readonly staged: boolean
  readonly markerSize: number
  /** Whether git merges it by lines, with no driver of the user's. */
  readonly byLines: boolean
  /** Whether a filter makes the stored bytes other than those on disk. */
  readonly filtered: boolean
  /** Whether the disk has it in another encoding. It is then read and resolved as git stores it, in UTF-8. */
  readonly encoded: boolean
  readonly base?: Entry
  readonly ours?: Entry
  readonly theirs?: Entry
}

/** The files that are conflicted, or were until they were staged: all of them, or the one at `path`. */
export const listStages = (context: GitContext, path?: string): Effect.Effect<ReadonlyArray<Stages>, Failure> =>
  Effect.gen(function* () {
    const files = new Map<string, Pick<Stages, "staged" | "base" | "ours" | "theirs">>()
    for (const { path: name, stage, resolved: staged, mode, id } of yield* conflictEntries(context.git, path)) {
      const file = files.get(name) ?? { staged }
      // A current conflict is listed before the record of an earlier one.
      if (stage === 0 || file.staged !== staged) continue
      files.set(name, { ...file, [stage === 1 ? "base" : stage === 2 ? "ours" : "theirs"]: { mode, id } })
    }
    if (files.size === 0) return []
    const attributes = yield* attributesOf(
      context.git,
      ["conflict-marker-size", "merge", "filter", "working-tree-encoding"],
      [...files.keys()],
    )
    return attributes.map(({ path, value }) => ({
      staged: false,
      ...files.get(path),
      path,
      markerSize: Number(value("conflict-marker-size")) > 0 ? Number(value("conflict-marker-size")) : MARKER_SIZE,
      byLines: mergesByLines(value("merge")),
      filtered: value("filter") !== "unspecified",
      encoded: !/^(unspecified|unset|set|utf-?8|)$/i.test(value("working-tree-encoding")),
    }))
  })

/** A stage's bytes: as stored or, with `path`, as a checkout would write them there. A missing stage is empty. */
const readStage = ({ git }: GitContext, stage: Entry | undefined, path?: string) =>
  isRegularFile(stage) ? readBlob(git, stage.id, path) : Effect.succeed<Uint8Array>(new Uint8Array())

/** The three versions' bytes, as {@link readStage} gives them, and the sides without nested conflicts. */
export const readVersions = (context: GitContext, { base, ours, theirs, markerSize: size }: Stages, path?: string) =>
  Effect.all(
    {
      base: readStage(context, base, path),
      ours: Effect.map(readStage(context, ours, path), (bytes) => unnest(bytes, "ours", size)),
      theirs: Effect.map(readStage(context, theirs, path), (bytes) => unnest(bytes, "theirs", size)),
    },
    { concurrency: 3 },
  )

/** What is at a path. A link is not followed. */
export const statOnDisk = ({ fs, client: { root } }: GitContext, path: string) =>
  Effect.try(() => fs.lstatSync(join(root, path))).pipe(Effect.orElseSucceed(() => null))

/** The path by which git converts a file's versions to the form that it is read in. */
const readAs = ({ path, encoded }: Stages): string | undefined => (encoded ? undefined : path)

/** A regular file's bytes, or null. */
export const readDisk = (context: GitContext, { path, encoded }: Stages): Effect.Effect<Uint8Array | null, Failure> =>
  Effect.gen(function* () {
    const { client, fs } = context
    if (!(yield* statOnDisk(context, path))?.isFile()) return null
    const bytes = yield* mapDiskErrors(fs.readFile(join(client.root, path)))
    return encoded
      ? yield* convertToStored(
          context.git,
          scratchObjectsEnv(yield* scratchDirectory(fs), client.commonDir),
          bytes,
          path,
        )
      : bytes
  }).pipe(Effect.scoped)

/** A staged file's bytes. A deleted file, a symlink and a submodule have none. */
const readStaged = (context: GitContext, file: Stages): Effect.Effect<Uint8Array, Failure> =>
  Effect.flatMap(stagedEntry(context.git, file.path), (entry) => readStage(context, entry, readAs(file)))

/** How to read the markers in a file's content; null when nothing in it looks like one. */
export const markerOptions = (context: GitContext, file: Stages, content: Uint8Array | null) =>
  Effect.gen(function* () {
    if (content === null) return null
    const minMarkerSize = file.markerSize
    if (leftoverMarkers(content, { minMarkerSize }).length === 0) return null
    return { minMarkerSize, versions: yield* readVersions(context, file, readAs(file)) }
  })

const firstMarker = (context: GitContext, file: Stages, content: Uint8Array | null) =>
  Effect.map(markerOptions(context, file, content), (options) =>
    content === null || options === null ? undefined : leftoverMarkers(content, options)[0],
  )

/** Refuses content that still has markers. */
export const requireNoMarkers = (context: GitContext, file: Stages, content: Uint8Array | null) =>
  Effect.gen(function* () {
    const line = yield* firstMarker(context, file, content)
    if (line === undefined) return
    return yield* repoError(
      "Conflicted",
      `${quoted(file.path)} still has a conflict marker on line ${line}; resolve it to a side, or edit it and resolve it as "file".`,
    )
  })

/** Whether a file was staged without markers. git's record of its conflict can outlast the merge by far. */
export const isStagedClean = (context: GitContext, file: Stages): Effect.Effect<boolean, Failure> =>
  file.staged
    ? Effect.flatMap(readStaged(context, file), (staged) =>
        Effect.map(firstMarker(context, file, staged), (line) => line === undefined),
      )
    : Effect.succeed(false)

/** Refuses when a file that is or was conflicted would be recorded with markers. */
export const refuseMarkers = (
  context: GitContext,
  from: "disk" | "index",
  include: (path: string) => boolean = () => true,
): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    const files = (yield* listStages(context)).filter(({ path }) => include(path))
    // One search clears most of the staged files, each of which would take processes of its own.
    const staged = files.filter((file) => file.staged)
    const size = staged.reduce((least, { markerSize }) => Math.min(least, markerSize), MARKER_SIZE)
    const paths = staged.map(({ path }) => path)
    const suspect = new Set(yield* stagedWithMarkers(context.git, paths, size))
    const doubtful = files.filter((file) => !file.staged || file.filtered || suspect.has(file.path))
    const marked = yield* Effect.filter(doubtful, (it) => isStagedClean(context, it), { negate: true, concurrency: 8 })
    for (const file of marked) {
      yield* requireNoMarkers(context, file, yield* (from === "disk" ? readDisk : readStaged)(context, file))
    }
  })
