import * as Schema from "effect/Schema"
import { FileDiff, FileStat } from "../../diff/model.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import type { Listing } from "../listing.js"
import { Flag, MaybeText, Text, Texts } from "./fields.js"

/** A commit in a list. */
export const CommitSummary = Schema.Struct({
  id: Text,
  parents: Texts,
  author: Schema.Struct({ name: Text, email: Text }),
  date: Text,
  subject: Text,
  url: MaybeText,
})
export type CommitSummary = typeof CommitSummary.Type

/** A commit with its message and its files. */
export const Commit = Schema.Struct({ ...CommitSummary.fields, body: Text, files: Schema.Array(FileStat) })
export type Commit = typeof Commit.Type

/** What one revision has since its merge base with another, as a pull request would show it. */
export const Comparison = Schema.Struct({
  /** Newest first. GitHub gives at most 250. */
  commits: Schema.Array(CommitSummary),
  totalCommits: Schema.Int,
  files: Schema.Array(FileDiff),
})
export type Comparison = typeof Comparison.Type

/** The files of a commit, read without a clone. `rev` defaults to the default branch. */
export interface Files {
  /** A file's exact bytes. */
  readonly view: (path: string, options?: { readonly rev?: string | undefined }) => ForgeEffect<Uint8Array>
  /** The paths of all files, or of those at or under `paths`. */
  readonly list: (options?: {
    readonly rev?: string | undefined
    readonly paths?: ReadonlyArray<string> | undefined
  }) => Listing<string>
}

/** A branch or a tag, with its commit. `protected` is null where the forge does not say. */
export const Ref = Schema.Struct({ name: Text, id: Text, protected: Schema.NullOr(Flag) })
export type Ref = typeof Ref.Type

/** Branches and tags, in the forge's order. */
export interface Refs {
  readonly list: (kind: "branch" | "tag") => Listing<Ref>
}

/** A file that a code search found. */
export const CodeMatch = Schema.Struct({ path: Text, url: MaybeText, fragments: Texts })
export type CodeMatch = typeof CodeMatch.Type
