import * as Schema from "effect/Schema"
import type * as Stream from "effect/Stream"
import { ChangedFile } from "../../diff/model.js"
import type { RevOptions } from "../../git/arguments.js"
import type { ChangeFilters, HeaderFilters } from "../../git/client/logFilters.js"
import { MaybeText, Person, type RepoEffect, Text, Texts } from "../common.js"
import { type Guard, noPaths, type Unchecked } from "../guard.js"
import type { Failure } from "../RepoError.js"

/** One commit. */
export const Commit = Schema.Struct({
  id: Text,
  /** jj's change id; null on git. */
  changeId: MaybeText,
  parents: Texts,
  author: Person,
  date: Text,
  subject: Text,
  /** The message after its subject, without blank lines around it. */
  body: Text,
  /** The branches, remote branches and tags that point here, in that order. */
  refs: Texts,
  /** Only jj can commit conflicts. */
  conflicted: Schema.Boolean,
  /** When asked for: the changed files that the filters select. A merge is compared with its first parent. */
  files: Schema.optional(Schema.Array(ChangedFile)),
})
export interface Commit extends Schema.Schema.Type<typeof Commit> {}

/** Picks commits. A commit must pass every filter. */
export interface LogOptions extends RevOptions, ChangeFilters, Omit<HeaderFilters, "since" | "until"> {
  /** Further revisions or ranges, as git reads a list of them: `^a` leaves out the history of `a`. */
  readonly revs?: ReadonlyArray<string> | undefined
  /** ISO 8601, or words such as `2 weeks ago`. As in git, these are about the date of committing. Both are inclusive. */
  readonly since?: string | Date | undefined
  readonly until?: string | Date | undefined
  readonly firstParent?: boolean | undefined
  /** Gives each commit's `files`. */
  readonly files?: boolean | undefined
  readonly skip?: number | undefined
  readonly limit?: number | undefined
}

/** The revisions and ranges that a log is of. None means the head. */
export const revsOf = ({ rev, revs = [] }: Pick<LogOptions, "rev" | "revs">): ReadonlyArray<string> =>
  rev === undefined ? revs : [rev, ...revs]

/** A commit that a ref or a change has pointed to, with when and why it moved there. */
export const ReflogEntry = Schema.Struct({ id: Text, date: Text, description: Text })
export interface ReflogEntry extends Schema.Schema.Type<typeof ReflogEntry> {}

/** Questions about commits and their ancestry. */
export interface LogReads {
  /** The ancestors of `rev`, a range `a..b`, or on jj exactly the commits of a revset. Newest first. */
  readonly log: (options?: LogOptions) => Stream.Stream<Commit, Failure>
  /** The id of the commit that a revision names. */
  readonly resolve: (rev: string) => RepoEffect<string>
  /** Null for unrelated histories. A shallow git clone that has no common commit fails as `NotFound`. */
  readonly mergeBase: (a: string, b: string) => RepoEffect<string | null>
  /** Newest first: where a branch or the head has been. On jj, the versions of a change, by default of `@`. */
  readonly reflog: (options?: { readonly ref?: string | undefined }) => Stream.Stream<ReflogEntry, Failure>
}

/** A backend's methods, behind their guards. */
export const guardLog = (backend: Unchecked<LogReads>, { check, read, stream }: Guard): LogReads => ({
  log: (options) => stream(check.options(options), backend.log),
  resolve: (rev) => read(noPaths, () => backend.resolve(rev)),
  mergeBase: (a, b) => read(noPaths, () => backend.mergeBase(a, b)),
  reflog: (options) => stream(noPaths, () => backend.reflog(options)),
})
