import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { named } from "../../named.js"
import { InProgress, MaybeText, type RepoEffect, Text, Texts } from "../common.js"
import { type Guard, noPaths, type Unchecked, type Unlocked } from "../guard.js"
import { listed, quoted, type RepoError, repoError } from "../RepoError.js"

/** A conflicted path. */
export const ConflictedPath = Schema.Struct({
  path: Text,
  kind: Schema.Literal(
    "bothModified",
    "bothAdded",
    "bothDeleted",
    "addedByUs",
    "addedByThem",
    "deletedByUs",
    "deletedByThem",
  ),
})
export interface ConflictedPath extends Schema.Schema.Type<typeof ConflictedPath> {}

/** The lines between one set of conflict markers, which are on `startLine` and `endLine`. */
export const ConflictRegion = Schema.Struct({
  /** Its number in the file, from 0. It holds while other regions are settled. */
  region: Schema.optional(Schema.Int),
  startLine: Schema.Int,
  endLine: Schema.Int,
  /** With `context`: the lines above it. */
  before: Schema.optional(Text),
  /** Ours, then theirs; jj can have more. */
  sides: Schema.Array(Schema.Struct({ label: Text, text: Text })),
  /** Null when the markers do not show it. */
  base: MaybeText,
  /** With `context`: the lines below it. */
  after: Schema.optional(Text),
})
export interface ConflictRegion extends Schema.Schema.Type<typeof ConflictRegion> {}

/** A conflicted file. It has no regions when it is binary or one side deleted it. */
export const ConflictedFile = Schema.Struct({
  ...ConflictedPath.fields,
  /** In an overview: what each side is, in plain words. */
  ours: Schema.optional(Text),
  theirs: Schema.optional(Text),
  regions: Schema.Array(named<ConflictRegion>(ConflictRegion)),
  /** In a stop: what happened to a file that shows no regions and what each choice does, or what is left out. */
  note: Schema.optional(Text),
  /** In a stop: whether regions are left out, which `conflictRegions` gives. */
  truncated: Schema.optional(Schema.Boolean),
})
export interface ConflictedFile extends Schema.Schema.Type<typeof ConflictedFile> {}

/** What has stopped on conflicts, and what `ours` and `theirs` are in it, in plain words. */
export const ConflictSides = Schema.Struct({
  /** Null when there is nothing to continue, as after a stash that conflicts. */
  operation: Schema.NullOr(InProgress),
  /** In a rebase: which commit it is at, from 1, and of how many. */
  step: Schema.optional(Schema.Int),
  steps: Schema.optional(Schema.Int),
  ours: Text,
  theirs: Text,
})
export interface ConflictSides extends Schema.Schema.Type<typeof ConflictSides> {}

/** What it takes to resolve the conflicts that a write has stopped on. */
export const Stop = Schema.Struct({
  ...ConflictSides.fields,
  /** The first 20 conflicted files. */
  files: Schema.Array(named<ConflictedFile>(ConflictedFile)),
  /** In a tool's answer: the tools that lead on. */
  next: Schema.optional(Text),
})
export interface Stop extends Schema.Schema.Type<typeof Stop> {}

/** A resolved path, and the paths that are still conflicted. */
export const Resolved = Schema.Struct({
  path: Text,
  /** All of them, if there were several. `path` is the first. */
  paths: Schema.optional(Texts),
  /** After one region: the numbers of those that are still open in these files, if any are. */
  openRegions: Schema.optional(Schema.Array(Schema.Int)),
  remaining: Texts,
})
export interface Resolved extends Schema.Schema.Type<typeof Resolved> {}

/**
 * How to settle a conflicted file: its regions to one side, to `both` with ours first, or one region to a `text`.
 * `file` accepts it as edited.
 */
export type Resolution =
  "ours" | "theirs" | "base" | "both" | "file" | { readonly side: number } | { readonly text: string }

/** What to settle. */
export interface ResolveOptions {
  /** Only the region with this number. The file stays conflicted until its last region is settled. */
  readonly region?: number | undefined
}

/** How to show regions. */
export interface RegionOptions {
  /** How many lines to give above and below each. Default: none. */
  readonly context?: number | undefined
}

/** Questions about conflicts. */
export interface ConflictReads {
  /** The paths that have unresolved conflicts. */
  readonly conflicts: RepoEffect<ReadonlyArray<ConflictedPath>>
  /** One file's conflicts, each with its sides. */
  readonly conflictRegions: (path: string, options?: RegionOptions) => RepoEffect<ConflictedFile>
  /** What `ours` and `theirs` are in the current conflicts, and how far a rebase is. */
  readonly conflictSides: RepoEffect<ConflictSides>
  /** The paths that were conflicted when the operation in progress stopped, and are resolved now. */
  readonly resolvedPaths: RepoEffect<ReadonlyArray<string>>
}

/** Resolving conflicts. */
export interface ConflictWrites {
  /** Of several paths, all are resolved or none. `{ side }` counts from 0, which is ours. */
  readonly resolveConflict: (
    path: string | ReadonlyArray<string>,
    resolution: Resolution,
    options?: ResolveOptions,
  ) => RepoEffect<Resolved>
}

export const guardConflictReads = (
  backend: Unchecked<ConflictReads>,
  { check, read }: Pick<Guard, "check" | "read">,
): ConflictReads => ({
  conflicts: read(noPaths, () => backend.conflicts),
  conflictRegions: (path, options) => read(check.file(path), (path) => backend.conflictRegions(path, options)),
  conflictSides: read(noPaths, () => backend.conflictSides),
  resolvedPaths: read(noPaths, () => backend.resolvedPaths),
})

const requireSensible = (paths: ReadonlyArray<string>, resolution: Resolution, { region }: ResolveOptions = {}) => {
  if (paths.length === 0) return repoError("Invalid", "Name a file to resolve.")
  return resolution === "file" && region !== undefined
    ? repoError("Invalid", '"file" accepts a whole file; leave the region out, or give a side or a text for it.')
    : Effect.void
}

/** A backend's methods, behind their guards. */
export const guardConflicts = (
  backend: Unchecked<ConflictReads> & Unlocked<ConflictWrites>,
  guard: Guard,
): ConflictReads & ConflictWrites => ({
  ...guardConflictReads(backend, guard),
  resolveConflict: (path, resolution, options) => {
    const paths = [path].flat()
    const part = options?.region === undefined ? "" : `region ${options.region} of `
    return guard.write(
      { description: `resolve ${part}${paths.length === 1 ? paths[0] : listed(paths)}` },
      Effect.zipRight(requireSensible(paths, resolution, options), guard.check.files(paths)),
      (paths) => backend.resolveConflict([...new Set(paths)], resolution, options),
    )
  },
})

/** The answer of a resolution. `open` has the numbers of the regions that it left in each file. */
export const toResolved = (
  paths: ReadonlyArray<string>,
  open: ReadonlyArray<ReadonlyArray<number>>,
  remaining: ReadonlyArray<string>,
): Resolved => {
  const openRegions = [...new Set(open.flat())].sort((a, b) => a - b)
  return {
    path: paths[0] ?? "",
    ...(paths.length > 1 && { paths }),
    ...(openRegions.length > 0 && { openRegions }),
    remaining,
  }
}

type Versions = Partial<Record<"base" | "ours" | "theirs", unknown>>

/** The kind of a conflict, by which of its versions exist. */
export const kindOf = ({ base, ours, theirs }: Versions): ConflictedPath["kind"] => {
  if (ours && theirs) return base ? "bothModified" : "bothAdded"
  if (ours) return base ? "deletedByThem" : "addedByUs"
  if (theirs) return base ? "deletedByUs" : "addedByThem"
  return "bothDeleted"
}

export const notConflicted = (path: string): RepoError =>
  repoError("Invalid", `${quoted(path)} is not conflicted; list the conflicts to see what is.`)
