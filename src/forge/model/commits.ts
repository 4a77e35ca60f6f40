import * as Schema from "effect/Schema"
import { FileDiff, FileStat } from "../../diff/model.js"
import { MaybeText, Text, Texts } from "./fields.js"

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
