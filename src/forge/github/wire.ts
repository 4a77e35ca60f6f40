// Pieces of GitHub's JSON that several kinds of answer share.

import * as Schema from "effect/Schema"
import type * as Model from "../model.js"
import { many, maybe } from "../transport/api.js"

export const MaybeText = maybe(Schema.String)
export const Account = Schema.Struct({ login: Schema.String })
export const Label = Schema.Struct({ name: Schema.String })

export const logins = (accounts: ReadonlyArray<typeof Account.Type>): ReadonlyArray<string> =>
  accounts.map(({ login }) => login)

export const names = (labels: ReadonlyArray<typeof Label.Type>): ReadonlyArray<string> => labels.map(({ name }) => name)

/** What issues and pull requests share. */
export const Item = Schema.Struct({
  number: Schema.Int,
  title: Schema.String,
  body: MaybeText,
  state: Schema.String,
  draft: maybe(Schema.Boolean),
  user: maybe(Account),
  labels: many(Label),
  assignees: many(Account),
  milestone: maybe(Schema.Struct({ title: Schema.String })),
  html_url: Schema.String,
  created_at: Schema.String,
  updated_at: Schema.String,
})

export const toItem = (item: typeof Item.Type): Model.IssueSummary => ({
  number: item.number,
  title: item.title,
  state: item.state === "open" ? "open" : "closed",
  author: item.user?.login ?? null,
  labels: names(item.labels),
  url: item.html_url,
  createdAt: item.created_at,
  updatedAt: item.updated_at,
})

/** An issue, or a pull request as the issue and search routes show it. */
export const Issue = Schema.Struct({
  ...Item.fields,
  comments: maybe(Schema.Int),
  pull_request: maybe(Schema.Struct({ merged_at: MaybeText })),
})

/** A comment of a conversation, which has `issue_url`, or of a review, which has `pull_request_url`. */
export const Comment = Schema.Struct({
  id: Schema.Int,
  user: maybe(Account),
  body: MaybeText,
  created_at: Schema.String,
  html_url: MaybeText,
  issue_url: MaybeText,
  pull_request_url: MaybeText,
})

export const toComment = (comment: typeof Comment.Type): Model.Comment => ({
  id: String(comment.id),
  author: comment.user?.login ?? null,
  body: comment.body ?? "",
  createdAt: comment.created_at,
  url: comment.html_url,
})
