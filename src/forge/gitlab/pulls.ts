import * as Effect from "effect/Effect"
import { parseQuery } from "../common/query.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { PullFilter, PullRequest, Pulls } from "../model.js"
import { blockIfTargetMerged, type PullReader } from "../review/branches.js"
import { pullEdits } from "../review/edit.js"
import { pullMerges } from "../review/merge.js"
import { missingFrom, namesOf } from "../review/reviewers.js"
import { branches, forkName } from "./branches.js"
import { checks } from "./checks.js"
import { conversations } from "./conversations.js"
import { listChanges, toFileDiff, toFileStat } from "./diffs.js"
import { editAdapter, reviewersFor } from "./edit.js"
import { mergeAdapter, queueEntry } from "./merge.js"
import { isFromFork, readMergeRequest, toPullRequest, toSummary } from "./pull.js"
import { awaitedReviewers, listReviews, review } from "./reviews.js"
import { listItems } from "./search.js"
import { orNullIfDenied, type ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

const matching = (
  project: ProjectApi,
  { state = "open", reviewer, ...filter }: PullFilter,
): ForgeEffect<Listing.Listing<Wire.MergeRequest>> =>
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
      Effect.map(awaitedReviewers(project, request), (awaited) => missingFrom(namesOf(reviewers), awaited).length === 0)
    return Listing.filterEffect(listed, awaits, namesOf(reviewers))
  })

/** A merge request with its fork's name and its awaited reviewers. */
const withDetails = (project: ProjectApi, request: Wire.MergeRequest): ForgeEffect<PullRequest> =>
  Effect.zipWith(
    forkName(project, isFromFork(request) ? request.source_project_id : null),
    awaitedReviewers(project, request),
    (fork, requestedReviewers) => ({ ...toPullRequest(request), fork, requestedReviewers }),
    { concurrent: true },
  )

const view = (project: ProjectApi, number: number): ForgeEffect<PullRequest> =>
  Effect.gen(function* () {
    const pull = yield* withDetails(project, yield* readMergeRequest(project, number))
    // An account that may not read branches cannot merge either.
    return (yield* orNullIfDenied(blockIfTargetMerged(branches(project), pull, null))) ?? pull
  })

const reader = (project: ProjectApi): PullReader<Wire.MergeRequest> => ({
  branches: branches(project),
  read: (number) => readMergeRequest(project, number),
  toPullRequest: toPullRequest,
  withDetails: (request) => withDetails(project, request),
})

export const pulls = (project: ProjectApi): Pulls => ({
  ...conversations(project, "merge_requests"),
  ...pullEdits(reader(project), editAdapter(project)),
  ...pullMerges(reader(project), mergeAdapter(project)),
  list: (filter = {}) => Listing.map(Listing.unwrap(matching(project, filter)), toSummary),
  search: (query) =>
    Listing.unwrap(
      Effect.map(parseQuery(query), (parsed) =>
        Listing.map(listItems(project, "merge_requests", Wire.MergeRequest, parsed), toSummary),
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
  review: (number, options) => review(project, number, options),
  queueEntry: (number) => queueEntry(project, number),
  headRef: (number) => `refs/merge-requests/${number}/head`,
})
