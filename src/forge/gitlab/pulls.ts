import * as Effect from "effect/Effect"
import type { Answer } from "../answer.js"
import { parseQuery } from "../common/query.js"
import * as Listing from "../listing.js"
import type { PullFilter, Pulls } from "../model.js"
import { namesOf, without } from "../review/reviewers.js"
import { branches } from "./branches.js"
import { checks } from "./checks.js"
import { conversations } from "./conversations.js"
import { listChanges, toFileDiff, toFileStat } from "./diffs.js"
import { create, edit, markReady, reviewersFor } from "./edit.js"
import { close, merge, reopen } from "./merge.js"
import { readMergeRequest, toPullSummary } from "./pull.js"
import { queueEntry } from "./queue.js"
import { awaitedReviewers, listReviews, review } from "./reviews.js"
import { listItems } from "./search.js"
import type { Project } from "./server.js"
import { updateBranch } from "./update.js"
import { view } from "./view.js"
import * as Wire from "./wire.js"

const matching = (
  project: Project,
  { state = "open", reviewer, ...filter }: PullFilter,
): Answer<Listing.Listing<Wire.MergeRequest>> =>
  Effect.map(reviewersFor(project, reviewer === undefined ? [] : [reviewer]), (reviewers) => {
    const listed = listItems(
      project,
      "merge_requests",
      Wire.MergeRequest,
      { ...filter, state },
      { reviewer_id: reviewers.users[0]?.id },
    )
    if (reviewers.users.length === 0) return listed
    // GitLab's filter keeps those who have reviewed.
    const awaits = (request: Wire.MergeRequest) =>
      Effect.map(awaitedReviewers(project, request), (awaited) => without(namesOf(reviewers), awaited).length === 0)
    return Listing.filterEffect(listed, awaits, namesOf(reviewers))
  })

export const pulls = (project: Project): Pulls => ({
  ...conversations(project, "merge_requests"),
  list: (filter = {}) => Listing.map(Listing.unwrap(matching(project, filter)), toPullSummary),
  search: (query) =>
    Listing.unwrap(
      Effect.map(parseQuery(query), (parsed) =>
        Listing.map(listItems(project, "merge_requests", Wire.MergeRequest, parsed), toPullSummary),
      ),
    ),
  forBranch: branches(project).pullsFrom,
  intoBranch: branches(project).openInto,
  linkStack: () => project.api.unsupported("pulls.linkStack", "target each pull request at the branch below it"),
  view: (number) => view(project, number),
  files: (number) => Listing.map(listChanges(project, number, "pulls.files"), toFileStat),
  diff: (number) => Listing.map(listChanges(project, number, "pulls.diff"), toFileDiff),
  reviews: (number) => listReviews(project, number),
  checks: (number) => Effect.flatMap(readMergeRequest(project, number), (request) => checks(project, request)),
  create: (wanted) => create(project, wanted),
  edit: (number, change) => edit(project, number, change),
  markReady: (number) => markReady(project, number),
  review: (number, options) => review(project, number, options),
  merge: (number, options) => merge(project, number, options),
  close: (number, { deleteBranch = false } = {}) => close(project, number, deleteBranch),
  reopen: (number) => reopen(project, number),
  updateBranch: (number, { rebase = false } = {}) => updateBranch(project, number, rebase),
  queueEntry: (number) => queueEntry(project, number),
  headRef: (number) => `refs/merge-requests/${number}/head`,
})
