import * as Schema from "effect/Schema"
import type * as Stream from "effect/Stream"
import { ChangedFile } from "../../diff/model.js"
import type { RevOptions } from "../../git/arguments.js"
import type { ChangeFilters, HeaderFilters } from "../../git/client/logFilters.js"
import type { ShortIdOptions } from "../../git/client/revisions.js"
import { named } from "../../named.js"
import { MaybeText, Person, type RepoEffect, Text, Texts } from "../common.js"
import { type Guard, noPaths, type Unchecked } from "../guard.js"
import type { Failure } from "../RepoError.js"

/** One commit. */
export const Commit = Schema.Struct({
  id: Text,
  /** With `shortIds`: the id, cut as far as `core.abbrev` allows and it stays unambiguous. */
  shortId: Schema.optional(Text),
  /** jj's change id; null on git. */
  changeId: MaybeText,
  parents: Texts,
  author: named<Person>(Person),
  /** When the author wrote it. A rebase keeps this. */
  date: Text,
  /** Who made this commit: after a rebase or a cherry-pick, not always its author. */
  committer: named<Person>(Person),
  /** When they made it, with their offset. */
  committed: Text,
  subject: Text,
  /** The message after its subject, without blank lines around it. */
  body: Text,
  /** With `refs`: the branches, remote branches and tags that point here, in that order. */
  refs: Schema.optional(Texts),
  /** Only jj can commit conflicts. */
  conflicted: Schema.Boolean,
  /** When asked for: the changed files that the filters select. A merge is compared with its first parent. */
  files: Schema.optional(Schema.Array(named<ChangedFile>(ChangedFile))),
})
export interface Commit extends Schema.Schema.Type<typeof Commit> {}

/** The names of a commit that take time to find, and so are left out unless asked for. */
export interface NameOptions {
  /** Gives each commit's `refs`, for which every ref is read. */
  readonly refs?: boolean | undefined
  /** Gives each commit's `shortId`. */
  readonly shortIds?: boolean | undefined
}

/** Picks commits. A commit must pass every filter. */
export interface LogOptions extends RevOptions, NameOptions, ChangeFilters, Omit<HeaderFilters, "since" | "until"> {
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
  /** Oldest first. As in git, `skip` and `limit` choose the commits before, from the newest. */
  readonly reverse?: boolean | undefined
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
  /** The same id, cut as far as it stays unambiguous, as `git rev-parse --short` does. Default: the head's. */
  readonly shortId: (rev?: string, options?: ShortIdOptions) => RepoEffect<string>
  /** Null for unrelated histories. A shallow clone that may lack the true one fails as `NotFound`. */
  readonly mergeBase: (a: string, b: string) => RepoEffect<string | null>
  /** Newest first: where a branch or the head has been. On jj, the versions of a change, by default of `@`. */
  readonly reflog: (options?: { readonly ref?: string | undefined }) => Stream.Stream<ReflogEntry, Failure>
}

/** A backend's methods, behind their guards. */
export const guardLog = (backend: Unchecked<LogReads>, { check, read, stream }: Guard): LogReads => ({
  log: (options) => stream(check.options(options), backend.log),
  resolve: (rev) => read(noPaths, () => backend.resolve(rev)),
  shortId: (rev, options) => read(noPaths, () => backend.shortId(rev, options)),
  mergeBase: (a, b) => read(noPaths, () => backend.mergeBase(a, b)),
  reflog: (options) => stream(noPaths, () => backend.reflog(options)),
})
