import * as Effect from "effect/Effect"
import * as Diff from "../../diff/Diff.js"
import type { Answer } from "../answer.js"
import { fits, resolveFilter } from "../common/assignments.js"
import * as Listing from "../listing.js"
import type { PullFilter, Pulls } from "../model.js"
import type { PullReader } from "../review/branches.js"
import { pullEdits } from "../review/edit.js"
import { pullMerges } from "../review/merge.js"
import { isTeam, namesOf, without } from "../review/reviewers.js"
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
import type { Target } from "./server.js"
import { completed, view } from "./view.js"
import * as Wire from "./wire.js"

/** The server filters by author and milestone only, and to it merged is a kind of closed. */
const matching = (target: Target, { state = "open", reviewer, ...filter }: PullFilter): Answer<Listing.Listing<Pull>> =>
  Effect.gen(function* () {
    const labels = Wire.names(yield* findLabels(target, filter.labels ?? []))
    const wanted = yield* resolveFilter(lookups(target), filter)
    const { author, assignee, milestone } = wanted
    const reviewers = namesOf(yield* reviewersFor(target, reviewer === undefined ? [] : [reviewer]))
    const listed = listPulls(target, {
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
        fits(wanted, Wire.logins(pull.assignees), pull.milestone),
      [state, labels, wanted, reviewers],
    )
    // A list's items name the users who were ever asked, and no teams.
    const users = reviewers.filter((name) => !isTeam(name))
    const awaits = (pull: Pull) =>
      without(users, Wire.logins(pull.requested_reviewers)).length > 0
        ? Effect.succeed(false)
        : Effect.map(openRequests(target, pull.number), (awaited) => without(reviewers, awaited).length === 0)
    return reviewers.length === 0 ? found : Listing.filterEffect(found, awaits, reviewers)
  })

const reader = (target: Target): PullReader<Pull> => ({
  branches: branches(target),
  read: (number) => readPull(target, number),
  toPullRequest,
  withDetails: (pull) => completed(target, pull),
})

export const pulls = (target: Target): Pulls => ({
  ...conversations(target, "pull_request"),
  ...pullEdits(reader(target), editAdapter(target)),
  ...pullMerges(reader(target), mergeAdapter(target)),
  list: (filter = {}) => Listing.map(Listing.unwrap(matching(target, filter)), toSummary),
  search: (query) =>
    Listing.map(searchItems(target, "pull_request", query), (item) =>
      toSummary({ ...item, draft: null, merged: null, ...item.pull_request }),
    ),
  forBranch: branches(target).pullsFrom,
  intoBranch: branches(target).openInto,
  linkStack: () => target.api.unsupported("pulls.linkStack", "target each pull request at the branch below it"),
  view: (number) => view(target, number),
  files: (number) => Listing.fromAll(Effect.map(readDiff(target, number), fileStats)),
  diff: (number) => Listing.fromAll(Effect.map(readDiff(target, number), (diff) => Diff.parse(diff))),
  reviews: (number) => reviews(target, number),
  review: (number, submitted) => review(target, number, submitted),
  checks: (number) => Effect.flatMap(readPull(target, number), (pull) => checks(target, pull)),
  queueEntry: () => Effect.succeed(null),
  headRef,
})
