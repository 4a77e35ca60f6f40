import * as Schema from "effect/Schema"
import type { Answer } from "../answer.js"
import type { Listing } from "../listing.js"
import type { Assignment, Conversations, ItemFilter } from "./conversations.js"
import { item, MaybeCount, MaybeText, Text, Texts } from "./fields.js"

/** An issue in a list. */
export const IssueSummary = Schema.Struct({ ...item, state: Schema.Literal("open", "closed") })
export type IssueSummary = typeof IssueSummary.Type

/** An issue. */
export const Issue = Schema.Struct({
  ...IssueSummary.fields,
  body: Text,
  assignees: Texts,
  milestone: MaybeText,
  commentCount: MaybeCount,
})
export type Issue = typeof Issue.Type

/** An issue to open. */
export interface NewIssue extends Assignment {
  readonly title: string
  readonly body?: string | undefined
  readonly labels?: ReadonlyArray<string> | undefined
}

/** Issues, never pull requests. */
export interface Issues extends Conversations<IssueSummary, Issue> {
  /** Newest first. Default: open. */
  readonly list: (
    options?: ItemFilter & { readonly state?: "open" | "closed" | "all" | undefined },
  ) => Listing<IssueSummary>
  readonly create: (issue: NewIssue) => Answer<Issue>
  readonly close: (number: number) => Answer<Issue>
  readonly reopen: (number: number) => Answer<Issue>
}
