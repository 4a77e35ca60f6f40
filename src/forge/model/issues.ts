import * as Schema from "effect/Schema"
import type { ForgeEffect } from "../ForgeEffect.js"
import type { Listing } from "../listing.js"
import { Flag, item, MaybeCount, MaybeText, Text, Texts } from "./fields.js"

/** Whether something belongs to an issue or to a pull request. */
export const ItemKind = Schema.Literal("issue", "pull_request")
export type ItemKind = typeof ItemKind.Type

/** A comment. In lists, tools cut long bodies and set `truncated`. */
export const Comment = Schema.Struct({
  id: Text,
  author: MaybeText,
  body: Text,
  createdAt: Text,
  url: MaybeText,
  truncated: Schema.optional(Flag),
})
export interface Comment extends Schema.Schema.Type<typeof Comment> {}

/** The assignees and the milestone of an issue or pull request. An unknown name is an error, and changes nothing. */
export interface Assignment {
  /** User names, or `@me`. They replace the present ones. A list of only blank names changes nothing. */
  readonly assignees?: ReadonlyArray<string> | undefined
  /** A title. `none` clears it, unless a milestone has that title. */
  readonly milestone?: string | undefined
}

/**
 * What the items of a list must all have. A user is a name or `@me`, and a milestone is a title.
 * The assignee or milestone `none` means those without one, unless there is one of that name.
 */
export interface ItemFilter {
  readonly labels?: ReadonlyArray<string> | undefined
  readonly author?: string | undefined
  readonly assignee?: string | undefined
  readonly milestone?: string | undefined
}

/** What to change. What is left out stays as it is; an empty body clears it. */
export interface Edit extends Assignment {
  readonly title?: string | undefined
  readonly body?: string | undefined
}

/** What issues and pull requests share. An unknown label is an error, and changes nothing. */
export interface Conversations<Summary, Whole> {
  /** Finds them in this repository by their words, and by qualifiers such as `label:`. */
  readonly search: (query: string) => Listing<Summary>
  /** One of them, with its body. */
  readonly view: (number: number) => ForgeEffect<Whole>
  /** The conversation, oldest first, without system notes or review threads. */
  readonly comments: (number: number) => Listing<Comment>
  /** One comment of the conversation, whole. */
  readonly viewComment: (number: number, commentId: string) => ForgeEffect<Comment>
  /** Changes the given fields. */
  readonly edit: (number: number, edit: Edit) => ForgeEffect<Whole>
  /** Adds a comment to the conversation. */
  readonly comment: (number: number, body: string) => ForgeEffect<Comment>
  /** Returns the labels that it has afterwards. */
  readonly addLabels: (number: number, labels: ReadonlyArray<string>) => ForgeEffect<ReadonlyArray<string>>
  /** Returns the labels that it still has. */
  readonly removeLabels: (number: number, labels: ReadonlyArray<string>) => ForgeEffect<ReadonlyArray<string>>
}

/** An issue in a list. */
export const IssueSummary = Schema.Struct({ ...item, state: Schema.Literal("open", "closed") })
export interface IssueSummary extends Schema.Schema.Type<typeof IssueSummary> {}

/** An issue. */
export const Issue = Schema.Struct({
  ...IssueSummary.fields,
  body: Text,
  assignees: Texts,
  milestone: MaybeText,
  commentCount: MaybeCount,
})
export interface Issue extends Schema.Schema.Type<typeof Issue> {}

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
  /** Opens an issue. */
  readonly create: (issue: NewIssue) => ForgeEffect<Issue>
  /** Closes an issue. */
  readonly close: (number: number) => ForgeEffect<Issue>
  /** Opens a closed issue again. */
  readonly reopen: (number: number) => ForgeEffect<Issue>
}

/** A label that issues and pull requests can have. */
export const Label = Schema.Struct({ name: Text, description: MaybeText })
export interface Label extends Schema.Schema.Type<typeof Label> {}

/** An issue or pull request template in a list. */
export const TemplateSummary = Schema.Struct({ kind: ItemKind, name: Text, path: Text })
export interface TemplateSummary extends Schema.Schema.Type<typeof TemplateSummary> {}

/** A template and its text. */
export const Template = Schema.Struct({ ...TemplateSummary.fields, content: Text })
export interface Template extends Schema.Schema.Type<typeof Template> {}
