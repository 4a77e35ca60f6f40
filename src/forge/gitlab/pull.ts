// Reads and updates one merge request, and maps it to the model.

import { type ForgeEffect, poll } from "../ForgeEffect.js"
import type { PullRequest, PullRequestSummary } from "../model.js"
import { toItem } from "./issues.js"
import type { ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

export const readMergeRequest = ({ api, path }: ProjectApi, number: number): ForgeEffect<Wire.MergeRequest> =>
  api.get(Wire.MergeRequest, path("merge_requests", number))

export const updateMergeRequest = (
  { api, path }: ProjectApi,
  number: number,
  body: object,
): ForgeEffect<Wire.MergeRequest> =>
  api.json(Wire.MergeRequest, { method: "PUT", path: path("merge_requests", number), body })

/** GitLab works out diffs and mergeability in the background, so this polls for up to five seconds. */
export const readWhen = (
  project: ProjectApi,
  number: number,
  ready: (request: Wire.MergeRequest) => boolean,
): ForgeEffect<Wire.MergeRequest> =>
  poll(readMergeRequest(project, number), {
    while: (request) => toState(request) === "open" && !ready(request),
    seconds: 5,
    intervalSeconds: 1,
  })

/** `locked` is an open merge request in the middle of being merged. */
export const toState = ({ state }: Wire.MergeRequest): PullRequest["state"] =>
  state === "merged" || state === "closed" ? state : "open"

export const isDraft = (request: Wire.MergeRequest): boolean => request.draft ?? request.work_in_progress ?? false

export const isFromFork = (request: Wire.MergeRequest): boolean =>
  request.source_project_id !== request.target_project_id

export const isBeingChecked = (request: Wire.MergeRequest): boolean =>
  /^(checking|unchecked|preparing|approvals_syncing)$|_recheck/.test(mergeDetail(request) ?? "")

const mergeDetail = (request: Wire.MergeRequest): string | null => request.detailed_merge_status ?? request.merge_status

const toMergeability = (request: Wire.MergeRequest): PullRequest["mergeability"] => {
  const detail = request.detailed_merge_status
  if (toState(request) !== "open" || isBeingChecked(request)) return "unknown"
  // GitLab flags a conflict also when there is nothing to merge.
  if (request.sha === null || detail === "commits_status") return "blocked"
  // The detail names only the first obstacle, so a draft's conflict shows in the flag alone.
  if (detail === "conflict" || request.has_conflicts) return "conflicting"
  if (detail === "need_rebase") return "behind"
  if (detail !== null) return detail === "mergeable" ? "mergeable" : "blocked"
  // Before 15.6 the status speaks of conflicts only.
  if (request.merge_status !== "can_be_merged") return "unknown"
  return isDraft(request) ? "blocked" : "mergeable"
}

/** A fast-forward makes no merge commit: the target moves to the squashed commit, or to the head. */
export const toMergeCommit = (request: Wire.MergeRequest): string | null =>
  request.state === "merged" ? (request.merge_commit_sha ?? request.squash_commit_sha ?? request.sha) : null

export const toSummary = (request: Wire.MergeRequest): PullRequestSummary => ({
  ...toItem(request),
  state: toState(request),
  draft: isDraft(request),
  sourceBranch: request.source_branch,
  targetBranch: request.target_branch,
})

/** Only what this JSON shows: `withDetails` adds the fork and narrows the reviewers. */
export const toPullRequest = (request: Wire.MergeRequest): PullRequest => ({
  ...toSummary(request),
  body: request.description ?? "",
  head: request.sha,
  fromFork: isFromFork(request),
  fork: null,
  mergeability: toMergeability(request),
  mergeDetail: mergeDetail(request),
  retargetTo: null,
  mergeCommit: toMergeCommit(request),
  assignees: Wire.usernames(request.assignees),
  requestedReviewers: Wire.usernames(request.reviewers),
  milestone: request.milestone?.title ?? null,
})
