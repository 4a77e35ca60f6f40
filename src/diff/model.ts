import * as Schema from "effect/Schema"

/** What happened to a file between two versions. */
export const ChangeKind = Schema.Literal("added", "modified", "deleted", "renamed", "copied", "typeChanged")
export type ChangeKind = typeof ChangeKind.Type

/** The letter by which git shows each kind of change. */
export const statusLetters: Readonly<Record<ChangeKind, string>> = {
  added: "A",
  modified: "M",
  deleted: "D",
  renamed: "R",
  copied: "C",
  typeChanged: "T",
}

/** One changed file, by name. */
export const ChangedFile = Schema.Struct({
  path: Schema.String,
  /** Set for a rename or a copy. */
  oldPath: Schema.NullOr(Schema.String),
  kind: ChangeKind,
})
export interface ChangedFile extends Schema.Schema.Type<typeof ChangedFile> {}

/** One changed file, without its patch. Line counts are null for a binary file, or when a forge withholds them. */
export const FileStat = Schema.Struct({
  ...ChangedFile.fields,
  binary: Schema.Boolean,
  additions: Schema.NullOr(Schema.Int),
  deletions: Schema.NullOr(Schema.Int),
})
export interface FileStat extends Schema.Schema.Type<typeof FileStat> {}

/** One changed file, with its counts if they were asked for. */
export const StatOrName = Schema.Union(FileStat, ChangedFile)

/** A file whose content was not looked at. */
export const uncounted = ({ path, oldPath, kind }: ChangedFile): FileStat => ({
  path,
  oldPath,
  kind,
  binary: false,
  additions: null,
  deletions: null,
})

/** One changed file. */
export const FileDiff = Schema.Struct({
  ...FileStat.fields,
  /** The file's part of a git-style unified diff, from its `diff --git` line on. */
  patch: Schema.String,
  /** Present only when `patch` is incomplete: the whole patch's size in bytes, or null if a forge withheld it. */
  fullPatchBytes: Schema.optional(Schema.NullOr(Schema.Int)),
})
export interface FileDiff extends Schema.Schema.Type<typeof FileDiff> {}

/** The sums over the files of a diff. */
export const DiffTotals = Schema.Struct({ files: Schema.Int, additions: Schema.Int, deletions: Schema.Int })
export interface DiffTotals extends Schema.Schema.Type<typeof DiffTotals> {}

/** Adds up the files of a diff. */
export const totals = (files: ReadonlyArray<FileStat>): DiffTotals => ({
  files: files.length,
  additions: files.reduce((sum, file) => sum + (file.additions ?? 0), 0),
  deletions: files.reduce((sum, file) => sum + (file.deletions ?? 0), 0),
})
