import * as Schema from "effect/Schema"
import { named } from "../../named.js"
import { MaybeText, type RepoEffect, Text, Texts } from "../common.js"
import { type Guard, noPaths, type Unchecked, type Unlocked } from "../guard.js"
import { quoted, type RepoError, repoError } from "../RepoError.js"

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
  startLine: Schema.Int,
  endLine: Schema.Int,
  /** Ours, then theirs; jj can have more. */
  sides: Schema.Array(Schema.Struct({ label: Text, text: Text })),
  /** Null when the markers do not show it. */
  base: MaybeText,
})
export interface ConflictRegion extends Schema.Schema.Type<typeof ConflictRegion> {}

/** A conflicted file. It has no regions when it is binary or one side deleted it. */
export const ConflictedFile = Schema.Struct({
  ...ConflictedPath.fields,
  regions: Schema.Array(named<ConflictRegion>(ConflictRegion)),
  /** In a stop: what happened to a file that shows no regions and what each choice does, or what is left out. */
  note: Schema.optional(Text),
  /** In a stop: whether regions are left out, which `conflictRegions` gives. */
  truncated: Schema.optional(Schema.Boolean),
})
export interface ConflictedFile extends Schema.Schema.Type<typeof ConflictedFile> {}

/** A resolved path, and the paths that are still conflicted. */
export const Resolved = Schema.Struct({ path: Text, remaining: Texts })
export interface Resolved extends Schema.Schema.Type<typeof Resolved> {}

/** How to settle a conflicted file: every region to one side, or `file` to accept it as edited. */
export type Resolution = "ours" | "theirs" | "base" | "file" | { readonly side: number }

/** Questions about conflicts. */
export interface ConflictReads {
  /** The paths that have unresolved conflicts. */
  readonly conflicts: RepoEffect<ReadonlyArray<ConflictedPath>>
  /** One file's conflicts, each with its sides. */
  readonly conflictRegions: (path: string) => RepoEffect<ConflictedFile>
}

/** Resolving conflicts. */
export interface ConflictWrites {
  /** `{ side }` counts from 0, which is ours. */
  readonly resolveConflict: (path: string, resolution: Resolution) => RepoEffect<Resolved>
}

/** A backend's methods, behind their guards. */
export const guardConflicts = (
  backend: Unchecked<ConflictReads> & Unlocked<ConflictWrites>,
  { check, read, write }: Guard,
): ConflictReads & ConflictWrites => ({
  conflicts: read(noPaths, () => backend.conflicts),
  conflictRegions: (path) => read(check.file(path), backend.conflictRegions),
  resolveConflict: (path, resolution) =>
    write({ description: `resolve ${path}` }, check.file(path), (path) => backend.resolveConflict(path, resolution)),
})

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
