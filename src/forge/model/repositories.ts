// Repositories and their owners, commits, files and releases.

import * as Schema from "effect/Schema"
import { FileDiff, FileStat } from "../../diff/model.js"
import { named } from "../../named.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import type { Listing } from "../listing.js"
import { Flag, MaybeCount, MaybeText, Text, Texts } from "./fields.js"

/** The address of a repository. On GitLab, `owner` may hold subgroups: `group/sub`. */
export interface RepositoryName {
  readonly owner: string
  readonly name: string
}

/** A repository in a list. */
export const RepositorySummary = Schema.Struct({
  fullName: Text,
  description: MaybeText,
  private: Schema.NullOr(Flag),
  fork: Schema.NullOr(Flag),
  archived: Schema.NullOr(Flag),
  defaultBranch: MaybeText,
  url: Text,
})
export interface RepositorySummary extends Schema.Schema.Type<typeof RepositorySummary> {}

/** A repository. */
export const Repository = Schema.Struct({
  ...RepositorySummary.fields,
  cloneUrl: Text,
  stars: MaybeCount,
  /** The full name of the repository that this one is a fork of. */
  parent: MaybeText,
  viewerRole: Schema.NullOr(Schema.Literal("admin", "maintain", "write", "triage", "read")),
})
export interface Repository extends Schema.Schema.Type<typeof Repository> {}

/** A kind of forge. Forgejo and Codeberg are `gitea`. */
export const Platform = Schema.Literal("github", "gitlab", "gitea")
export type Platform = typeof Platform.Type

/**
 * Who requests go out as. `source` says where the token came from, such as `GH_TOKEN` or `gh login`.
 * A token that may not read its own account has no `username`.
 */
export const AuthStatus = Schema.Struct({ authenticated: Flag, username: MaybeText, source: MaybeText })
export interface AuthStatus extends Schema.Schema.Type<typeof AuthStatus> {}

/** An account. */
export const User = Schema.Struct({
  username: Text,
  name: MaybeText,
  bio: MaybeText,
  location: MaybeText,
  url: Text,
  createdAt: MaybeText,
})
export interface User extends Schema.Schema.Type<typeof User> {}

/** A release in a list. */
export const ReleaseSummary = Schema.Struct({
  tag: Text,
  title: MaybeText,
  draft: Flag,
  prerelease: Flag,
  author: MaybeText,
  publishedAt: MaybeText,
  url: MaybeText,
})
export interface ReleaseSummary extends Schema.Schema.Type<typeof ReleaseSummary> {}

/** A file that is attached to a release. */
export const Asset = Schema.Struct({ name: Text, url: Text })
export interface Asset extends Schema.Schema.Type<typeof Asset> {}

/** A release. */
export const Release = Schema.Struct({
  ...ReleaseSummary.fields,
  notes: Text,
  assets: Schema.Array(named<Asset>(Asset)),
  /** Of a draft: the branch or commit at which publishing makes a tag that does not exist yet. */
  target: Schema.optional(Text),
})
export interface Release extends Schema.Schema.Type<typeof Release> {}

/** The fields of a release that can be set. */
export interface ReleaseFields {
  readonly title?: string | undefined
  readonly notes?: string | undefined
  readonly draft?: boolean | undefined
  readonly prerelease?: boolean | undefined
}

/** Releases, by tag. */
export interface Releases {
  /** The releases, without their notes and assets. */
  readonly list: Listing<ReleaseSummary>
  /** A release with its notes and assets. */
  readonly view: (tag: string) => ForgeEffect<Release>
  /** A tag that does not exist yet is made at the commit that `target` now names. Default: the default branch. */
  readonly create: (
    tag: string,
    options?: ReleaseFields & { readonly target?: string | undefined },
  ) => ForgeEffect<Release>
  /** Changes the given fields. `draft: false` publishes. */
  readonly edit: (tag: string, fields: ReleaseFields) => ForgeEffect<Release>
  /** Attaches files from the disk under their own names, one after another. It never replaces an asset. */
  readonly upload: (tag: string, files: ReadonlyArray<string>) => ForgeEffect<Release>
  /** Keeps the tag, and returns the release as it was. */
  readonly delete: (tag: string) => ForgeEffect<Release>
}

/** The author of a commit. */
export const Person = Schema.Struct({ name: Text, email: Text })
export interface Person extends Schema.Schema.Type<typeof Person> {}

/** A commit in a list. */
export const CommitSummary = Schema.Struct({
  id: Text,
  parents: Texts,
  author: named<Person>(Person),
  date: Text,
  subject: Text,
  url: MaybeText,
})
export interface CommitSummary extends Schema.Schema.Type<typeof CommitSummary> {}

/** A commit with its message and its files. */
export const Commit = Schema.Struct({
  ...CommitSummary.fields,
  body: Text,
  files: Schema.Array(named<FileStat>(FileStat)),
})
export interface Commit extends Schema.Schema.Type<typeof Commit> {}

/** What one revision has since its merge base with another, as a pull request would show it. */
export const Comparison = Schema.Struct({
  /** Newest first. GitHub gives at most 250. */
  commits: Schema.Array(named<CommitSummary>(CommitSummary)),
  totalCommits: Schema.Int,
  files: Schema.Array(named<FileDiff>(FileDiff)),
})
export interface Comparison extends Schema.Schema.Type<typeof Comparison> {}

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
export interface Ref extends Schema.Schema.Type<typeof Ref> {}

/** Branches and tags, in the forge's order. */
export interface Refs {
  /** The branches or the tags, each with its commit. */
  readonly list: (kind: "branch" | "tag") => Listing<Ref>
}

/** A file that a code search found. */
export const CodeMatch = Schema.Struct({ path: Text, url: MaybeText, fragments: Texts })
export interface CodeMatch extends Schema.Schema.Type<typeof CodeMatch> {}
