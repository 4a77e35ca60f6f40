import * as Schema from "effect/Schema"
import { Flag, MaybeText, Text } from "./fields.js"

/** A kind of forge. Forgejo and Codeberg are `gitea`. */
export const Platform = Schema.Literal("github", "gitlab", "gitea")
export type Platform = typeof Platform.Type

/** Who requests go out as. `source` says where the token came from, such as `GH_TOKEN` or `gh login`. A token that may not read its own account has no `username`. */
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
