import * as Schema from "effect/Schema"
import type { Answer } from "../answer.js"
import type { Listing } from "../listing.js"
import { Comment } from "./conversations.js"
import { Flag, MaybeCount, MaybeText, Text } from "./fields.js"

/** A review conversation, with every comment in it. */
export const Thread = Schema.Struct({
  id: Text,
  path: MaybeText,
  line: MaybeCount,
  resolved: Flag,
  outdated: Schema.NullOr(Flag),
  comments: Schema.Array(Comment),
})
export type Thread = typeof Thread.Type

/** The review threads of pull requests. */
export interface Threads {
  /** Default: all. */
  readonly list: (
    number: number,
    options?: { readonly state?: "unresolved" | "resolved" | "all" | undefined },
  ) => Listing<Thread>
  readonly view: (number: number, threadId: string) => Answer<Thread>
  readonly reply: (number: number, threadId: string, body: string) => Answer<Comment>
  readonly resolve: (number: number, threadId: string) => Answer<Thread>
  readonly unresolve: (number: number, threadId: string) => Answer<Thread>
}
