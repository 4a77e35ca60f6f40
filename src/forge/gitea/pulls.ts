import * as Effect from "effect/Effect"
import * as Diff from "../../diff/Diff.js"
import { matchesFilter, resolveFilter } from "../common/assignments.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { PullFilter, Pulls } from "../model.js"
import type { PullReader } from "../review/branches.js"
import { pullEdits } from "../review/edit.js"
import { pullMerges } from "../review/merge.js"
import { isTeam, missingFrom, namesOf } from "../review/reviewers.js"
import { branches, listPulls } from "./branches.js"
import { checks } from "./checks.js"
import { fileStats } from "./commits.js"
import { conversations } from "./conversations.js"
import { editAdapter, reviewersFor } from "./edit.js"
import { mergeAdapter } from "./merge.js"
import { findLabels, lookups } from "./metadata.js"
import { headRef, type Pull, readDiff, readPull, toPullRequest, toSummary } from "./pull.js"
import { openRequests, review, reviews } from "./reviews.js"
import { searchItems } from "./search.js"
import type { GiteaRepo } from "./server.js"
import { view, withDetails } from "./view.js"
import * as Wire from "./wire.js"

/** The server filters by author and milestone only, and to it merged is a kind of closed. */
const matching = (
  repo: GiteaRepo,
  { state = "open", reviewer, ...filter }: PullFilter,
): ForgeEffect<Listing.Listing<Pull>> =>
  Effect.gen(function* () {
    const labels = Wire.names(yield* findLabels(repo, filter.labels ?? []))
    const wanted = yield* resolveFilter(lookups(repo), filter)
    const { author, assignee, milestone } = wanted
    const reviewers = namesOf(yield* reviewersFor(repo, reviewer === undefined ? [] : [reviewer]))
    const listed = listPulls(repo, {
      state: state === "merged" ? "closed" : state,
      poster: author?.username,
      milestone: milestone?.id,
    })
    const isPlain = (author ?? labels[0] ?? reviewers[0]) === undefined && assignee === undefined && milestone !== null
    if ((state === "open" || state === "all") && isPlain) return listed
    const found = Listing.filter(
      listed,
      (pull) =>
        (state === "all" || toSummary(pull).state === state) &&
        labels.every((name) => Wire.names(pull.labels).includes(name)) &&
        // Older servers ignore `poster`.
        (author === undefined || pull.user?.login === author.username) &&
        matchesFilter(wanted, Wire.logins(pull.assignees), pull.milestone),
      [state, labels, wanted, reviewers],
    )
    // A list's items name the users who were ever asked, and no teams.
    const users = reviewers.filter((name) => !isTeam(name))
    const awaits = (pull: Pull) =>
      missingFrom(users, Wire.logins(pull.requested_reviewers)).length > 0
        ? Effect.succeed(false)
        : Effect.map(openRequests(repo, pull.number), (awaited) => missingFrom(reviewers, awaited).length === 0)
    return reviewers.length === 0 ? found : Listing.filterEffect(found, awaits, reviewers)
  })

const reader = (repo: GiteaRepo): PullReader<Pull> => ({
  branches: branches(repo),
  read: (number) => readPull(repo, number),
  toPullRequest,
  withDetails: (pull) => withDetails(repo, pull),
})

export const pulls = (repo: GiteaRepo): Pulls => ({
  ...conversations(repo, "pull_request"),
  ...pullEdits(reader(repo), editAdapter(repo)),
  ...pullMerges(reader(repo), mergeAdapter(repo)),
  list: (filter = {}) => Listing.map(Listing.unwrap(matching(repo, filter)), toSummary),
  search: (query) =>
    Listing.map(searchItems(repo, "pull_request", query), (item) =>
      toSummary({ ...item, draft: null, merged: null, ...item.pull_request }),
    ),
  forBranch: branches(repo).pullsFrom,
  intoBranch: branches(repo).openInto,
  linkStack: () => repo.api.unsupported("pulls.linkStack", "target each pull request at the branch below it"),
  view: (number) => view(repo, number),
  files: (number) => Listing.fromAll(Effect.map(readDiff(repo, number), fileStats)),
  diff: (number) => Listing.fromAll(Effect.map(readDiff(repo, number), (diff) => Diff.parse(diff))),
  reviews: (number) => reviews(repo, number),
  review: (number, submitted) => review(repo, number, submitted),
  checks: (number) => Effect.flatMap(readPull(repo, number), (pull) => checks(repo, pull)),
  queueEntry: () => Effect.succeed(null),
  headRef,
})
