// The JSON that several groups of operations share. Go writes an empty list as null and an absent text as "".

import * as Schema from "effect/Schema"
import type * as Model from "../model.js"
import { many, maybe } from "../transport/api.js"

export const text = maybe(Schema.String)
export const flag = maybe(Schema.Boolean)

export const Account = Schema.Struct({ login: Schema.String })
export const Label = Schema.Struct({ id: Schema.Int, name: Schema.String })
export type Label = typeof Label.Type

/** The fields that issues and pull requests share. */
export const Item = Schema.Struct({
  number: Schema.Int,
  title: Schema.String,
  body: text,
  state: Schema.String,
  user: maybe(Account),
  labels: many(Label),
  assignees: many(Schema.NullOr(Account)),
  milestone: maybe(Schema.Struct({ title: Schema.String })),
  html_url: Schema.String,
  created_at: Schema.String,
  updated_at: Schema.String,
})
export type Item = typeof Item.Type

export const Issue = Schema.Struct({
  ...Item.fields,
  comments: maybe(Schema.Int),
  pull_request: maybe(Schema.Struct({ merged: flag, draft: flag })),
})
export type Issue = typeof Issue.Type

export const Comment = Schema.Struct({
  id: Schema.Int,
  user: maybe(Account),
  body: text,
  created_at: Schema.String,
  html_url: text,
})

export const Repository = Schema.Struct({
  full_name: Schema.String,
  description: text,
  private: flag,
  fork: flag,
  archived: flag,
  has_actions: flag,
  empty: flag,
  default_branch: text,
  html_url: Schema.String,
  clone_url: Schema.String,
  stars_count: maybe(Schema.Int),
  parent: maybe(Schema.Struct({ full_name: Schema.String })),
  permissions: maybe(Schema.Struct({ admin: flag, push: flag, pull: flag })),
})
export type Repository = typeof Repository.Type

export const names = (labels: ReadonlyArray<Label>): ReadonlyArray<string> => labels.map(({ name }) => name)

export const logins = (accounts: ReadonlyArray<typeof Account.Type | null>): ReadonlyArray<string> =>
  accounts.flatMap((account) => account?.login ?? [])

/** An unset time is the zero of Unix or of Go. */
export const time = (value: string | null): string | null => (value !== null && Date.parse(value) > 0 ? value : null)

export const toItem = (item: Item): Omit<Model.IssueSummary, "state"> => ({
  number: item.number,
  title: item.title,
  author: item.user?.login ?? null,
  labels: names(item.labels),
  url: item.html_url,
  createdAt: item.created_at,
  updatedAt: item.updated_at,
})

export const toComment = (comment: typeof Comment.Type): Model.Comment => ({
  id: String(comment.id),
  author: comment.user?.login ?? null,
  body: comment.body ?? "",
  createdAt: comment.created_at,
  url: comment.html_url || null,
})
