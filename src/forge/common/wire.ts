// The JSON that GitHub and Gitea share, since Gitea's API copies GitHub's. Gitea writes an absent text as "".
import * as Schema from "effect/Schema"
import type * as Model from "../model.js"
import { many, maybe } from "../transport/api.js"

export const MaybeText = maybe(Schema.String)
export const MaybeFlag = maybe(Schema.Boolean)
export const Account = Schema.Struct({ login: Schema.String })
export const Label = Schema.Struct({ name: Schema.String })

export const logins = (accounts: ReadonlyArray<typeof Account.Type | null>): ReadonlyArray<string> =>
  accounts.flatMap((account) => account?.login ?? [])

export const names = (labels: ReadonlyArray<typeof Label.Type>): ReadonlyArray<string> => labels.map(({ name }) => name)

/** What issues and pull requests share. */
export const Item = Schema.Struct({
  number: Schema.Int,
  title: Schema.String,
  body: MaybeText,
  state: Schema.String,
  draft: MaybeFlag,
  user: maybe(Account),
  labels: many(Label),
  assignees: many(Schema.NullOr(Account)),
  milestone: maybe(Schema.Struct({ title: Schema.String })),
  html_url: Schema.String,
  created_at: Schema.String,
  updated_at: Schema.String,
})
export type Item = typeof Item.Type

export const toItem = (item: Item): Model.IssueSummary => ({
  number: item.number,
  title: item.title,
  state: item.state === "open" ? "open" : "closed",
  author: item.user?.login ?? null,
  labels: names(item.labels),
  url: item.html_url,
  createdAt: item.created_at,
  updatedAt: item.updated_at,
})

/** An issue, or a pull request as the issue and search routes show it. GitHub has `merged_at`, and Gitea the flags. */
export const Issue = Schema.Struct({
  ...Item.fields,
  comments: maybe(Schema.Int),
  pull_request: maybe(Schema.Struct({ merged_at: MaybeText, merged: MaybeFlag, draft: MaybeFlag })),
})
export type Issue = typeof Issue.Type

export const toIssue = (issue: Issue): Model.Issue => ({
  ...toItem(issue),
  body: issue.body ?? "",
  assignees: logins(issue.assignees),
  milestone: issue.milestone?.title ?? null,
  commentCount: issue.comments,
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
  url: comment.html_url || null,
})

export const Asset = Schema.Struct({
  id: maybe(Schema.Int),
  name: Schema.String,
  state: MaybeText,
  browser_download_url: Schema.String,
})

export const Release = Schema.Struct({
  id: Schema.Int,
  tag_name: Schema.String,
  name: MaybeText,
  body: MaybeText,
  draft: Schema.Boolean,
  prerelease: Schema.Boolean,
  author: maybe(Account),
  published_at: MaybeText,
  html_url: MaybeText,
  target_commitish: MaybeText,
  immutable: MaybeFlag,
  assets: many(Asset),
})
export type Release = typeof Release.Type

export const toReleaseSummary = (release: Release): Model.ReleaseSummary => ({
  tag: release.tag_name,
  title: release.name || null,
  draft: release.draft,
  prerelease: release.prerelease,
  author: release.author?.login ?? null,
  publishedAt: release.published_at,
  url: release.html_url,
})

export const toRelease = (release: Release): Model.Release => ({
  ...toReleaseSummary(release),
  notes: release.body ?? "",
  assets: release.assets.map(({ name, browser_download_url }) => ({ name, url: browser_download_url })),
  ...(release.draft && release.target_commitish ? { target: release.target_commitish } : {}),
})
