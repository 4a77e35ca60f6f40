// The types and models that several topics share.
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Failure } from "./RepoError.js"

/** The result of a repository's method. */
export type RepoEffect<A> = Effect.Effect<A, Failure>

export const Text = Schema.String
export const MaybeText = Schema.NullOr(Schema.String)
export const MaybeCount = Schema.NullOr(Schema.Int)
export const Texts = Schema.Array(Schema.String)

/** The version control system behind a repository. */
export const Backend = Schema.Literal("git", "jj")
export type Backend = typeof Backend.Type

/** A multi-step operation that has stopped halfway. */
export const InProgress = Schema.Literal("merge", "rebase", "am", "cherryPick", "revert", "bisect")
export type InProgress = typeof InProgress.Type

/** The author of a commit. */
export const Person = Schema.Struct({ name: Text, email: Text })
export interface Person extends Schema.Schema.Type<typeof Person> {}

/** A tag or branch and the commit that it points to. */
export const Ref = Schema.Struct({ name: Text, id: Text })
export interface Ref extends Schema.Schema.Type<typeof Ref> {}

/** Where the working copy is now, and the head that it left. */
export const Moved = Schema.Struct({ branch: MaybeText, head: MaybeText, previousHead: MaybeText })
export interface Moved extends Schema.Schema.Type<typeof Moved> {}
