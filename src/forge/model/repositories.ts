import * as Schema from "effect/Schema"
import { Flag, MaybeCount, MaybeText, Text } from "./fields.js"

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
export type RepositorySummary = typeof RepositorySummary.Type

/** A repository. */
export const Repository = Schema.Struct({
  ...RepositorySummary.fields,
  cloneUrl: Text,
  stars: MaybeCount,
  /** The full name of the repository that this one is a fork of. */
  parent: MaybeText,
  viewerRole: Schema.NullOr(Schema.Literal("admin", "maintain", "write", "triage", "read")),
})
export type Repository = typeof Repository.Type

/** A kind of forge. Forgejo and Codeberg are `gitea`. */
export const Platform = Schema.Literal("github", "gitlab", "gitea")
export type Platform = typeof Platform.Type

/**
 * Who requests go out as. `source` says where the token came from, such as `GH_TOKEN` or `gh login`.
 * A token that may not read its own account has no `username`.
 */
export const AuthStatus = Schema.Struct({ authenticated: Flag, username: MaybeText, source: MaybeText })
export type AuthStatus = typeof AuthStatus.Type

/** An account. */
export const User = Schema.Struct({
  username: Text,
  name: MaybeText,
  bio: MaybeText,
  location: MaybeText,
  url: Text,
  createdAt: MaybeText,
})
export type User = typeof User.Type
