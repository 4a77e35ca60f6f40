// A pull request as GitHub sends it, and what that means.

import * as Schema from "effect/Schema"
import { Account, Item, logins, MaybeText, toItem } from "../common/wire.js"
import { type ForgeEffect, poll } from "../ForgeEffect.js"
import type * as Model from "../model.js"
import { many, maybe, type RepoApi } from "../transport/api.js"

const Side = Schema.Struct({
  ref: Schema.String,
  sha: Schema.String,
  user: maybe(Account),
  /** Null once a fork is deleted. */
  repo: maybe(Schema.Struct({ full_name: Schema.String, default_branch: MaybeText })),
})

export const Pull = Schema.Struct({
  ...Item.fields,
  node_id: Schema.String,
  head: Side,
  base: Side,
  merged_at: MaybeText,
  merge_commit_sha: MaybeText,
  mergeable: maybe(Schema.Boolean),
  mergeable_state: MaybeText,
  changed_files: maybe(Schema.Int),
  requested_reviewers: many(Account),
  requested_teams: many(Schema.Struct({ slug: Schema.String })),
  stack: maybe(Schema.Struct({ base: Schema.Struct({ ref: Schema.String }) })),
})
export type Pull = typeof Pull.Type

export const readPull = ({ api, path }: RepoApi, number: number): ForgeEffect<Pull> =>
  api.get(Pull, path("pulls", number))

/** GitHub works mergeability out in the background, and starts when it is first asked. */
export const readWithMergeability = (repo: RepoApi, number: number): ForgeEffect<Pull> =>
  poll(readPull(repo, number), {
    while: (pull) => pull.state === "open" && mergeability(pull) === "unknown",
    seconds: 4,
  })

export const patchPull = ({ api, path }: RepoApi, number: number, body: object): ForgeEffect<Pull> =>
  api.json(Pull, { method: "PATCH", path: path("pulls", number), body })

const isFromFork = ({ head, base }: Pull): boolean => head.repo === null || head.repo.full_name !== base.repo?.full_name

const mergeStates: Readonly<Record<string, Model.PullRequest["mergeability"]>> = {
  clean: "mergeable",
  has_hooks: "mergeable",
  // Only checks that are not required are failing or pending.
  unstable: "mergeable",
  behind: "behind",
  blocked: "blocked",
}

const mergeability = (pull: Pull): Model.PullRequest["mergeability"] => {
  if (pull.state !== "open" || pull.mergeable === null) return "unknown"
  if (!pull.mergeable) return "conflicting"
  return pull.draft ? "blocked" : (mergeStates[pull.mergeable_state ?? ""] ?? "unknown")
}

export const toSummary = (pull: Pull): Model.PullRequestSummary => ({
  ...toItem(pull),
  ...(pull.merged_at !== null && { state: "merged" }),
  draft: pull.draft ?? false,
  sourceBranch: pull.head.ref,
  targetBranch: pull.base.ref,
})

export const toPullRequest = (pull: Pull): Model.PullRequest => ({
  ...toSummary(pull),
  body: pull.body ?? "",
  head: pull.head.sha,
  fromFork: isFromFork(pull),
  fork: isFromFork(pull) ? (pull.head.repo?.full_name ?? null) : null,
  mergeability: mergeability(pull),
  mergeDetail: pull.mergeable_state,
  retargetTo: null,
  // Until the merge, this field names a trial merge that is on no branch.
  mergeCommit: pull.merged_at === null ? null : pull.merge_commit_sha,
  assignees: logins(pull.assignees),
  requestedReviewers: [
    ...logins(pull.requested_reviewers),
    ...pull.requested_teams.map(({ slug }) => `${pull.base.user?.login}/${slug}`),
  ],
  milestone: pull.milestone?.title ?? null,
})
