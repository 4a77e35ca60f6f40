// Lists, opens and edits pull requests.
import * as Effect from "effect/Effect"
import * as Diff from "../../diff/Diff.js"
import * as Feedback from "../../process/Feedback.js"
import { matchesFilter, resolveFilter } from "../common/assignments.js"
import { type ForgeEffect, hasReason, messageMatches, orNotice, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { PullFilter, Pulls } from "../model.js"
import type { PullReader } from "../review/branches.js"
import { type EditAdapter, pullEdits } from "../review/edit.js"
import { pullMerges } from "../review/merge.js"
import { alreadyOpen, type DraftPrefix, splitSource, titleFor } from "../review/pulls.js"
import { isTeam, missingFrom, namesOf, type Reviewers, requestReviews, resolveReviewers } from "../review/reviewers.js"
import { branches, listPulls } from "./branches.js"
import { checks } from "./checks.js"
import { fileStats } from "./commits.js"
import { conversations, searchItems, writeItem } from "./issues.js"
import { mergeAdapter } from "./merge.js"
import { assignmentFields, findLabels, labelsForNew, lookups } from "./metadata.js"
import { draftPrefix, headRef, Pull, readDiff, readPull, toPullRequest, toSummary } from "./pull.js"
import { awaitedReviewers, openRequests, review, reviews } from "./reviews.js"
import type { GiteaRepo } from "./server.js"
import { view, withDetails } from "./view.js"
import * as Wire from "./wire.js"

const DRAFT: DraftPrefix = { pattern: draftPrefix, prefix: "WIP: " }

// A server can be set up with other prefixes, which only its response reveals.
const noticeDraft = (pull: Pull, expected: boolean): Effect.Effect<void> =>
  toSummary(pull).draft === expected
    ? Effect.void
    : Feedback.notice(`By its title, this server counts the pull request as ${expected ? "ready" : "a draft"}.`)

const reviewersFor = (repo: GiteaRepo, typed: ReadonlyArray<string>): ForgeEffect<Reviewers> =>
  resolveReviewers(lookups(repo).account, repo.repository.owner, typed)

const patch = (repo: GiteaRepo, number: number, body: { readonly title?: string | undefined }): ForgeEffect<Pull> =>
  writeItem(repo, Pull, { method: "PATCH", path: repo.path("pulls", number), body })

/** Gitea 1.25 knows a fork by its owner alone, and so cannot name one that this repository's owner has. */
const headFor = ({ repository }: GiteaRepo, source: string): string => {
  const { qualifier, branch } = splitSource(source)
  const [owner] = qualifier?.split("/") ?? []
  return owner === undefined || owner.toLowerCase() === repository.owner.toLowerCase()
    ? source.trim()
    : `${owner}:${branch}`
}

const editAdapter = (repo: GiteaRepo): EditAdapter<Pull> => ({
  lookups: lookups(repo),
  findReviewers: (typed) => reviewersFor(repo, typed),

  create: (wanted, assigned, reviewers) =>
    Effect.gen(function* () {
      const title = yield* titleFor(DRAFT, wanted.title, wanted.draft)
      const fields = {
        title,
        body: wanted.body,
        head: headFor(repo, wanted.source),
        base: wanted.target ?? (yield* repo.details).default_branch,
        labels: yield* labelsForNew(repo, wanted.labels),
        ...(yield* assignmentFields(repo, assigned)),
      }
      const missing = `Gitea found no branch ${JSON.stringify(fields.head)} or ${JSON.stringify(fields.base)} there`
      const opened = yield* writeItem(repo, Pull, { method: "POST", path: repo.path("pulls"), body: fields }).pipe(
        Effect.catchIf(hasReason("NotFound"), () =>
          refuse("NotFound", `${missing}; push the source first, and check the target and the repository.`),
        ),
        Effect.catchIf(messageMatches(/already exists/), () => alreadyOpen(fields.head, fields.base ?? "its target")),
      )
      yield* noticeDraft(opened, draftPrefix.test(title))
      const pull = toPullRequest(opened)
      // Requested separately, since a reviewer whom Gitea refuses would fail the creation after it has happened.
      if (namesOf(reviewers).length > 0)
        return { pull, requestReviews: requestReviews(repo, pull.number, [], reviewers) }
      // Gitea may have requested reviews from code owners.
      return {
        pull: yield* withDetails(repo, opened).pipe(orNotice(`#${pull.number} was opened, but not read back`, pull)),
      }
    }),

  save: (before, change, assigned, reviewers) =>
    Effect.gen(function* () {
      const { number } = before
      // A new title without the prefix would mark a draft as ready.
      const prefix = draftPrefix.exec(before.title)?.[0]
      const mark = { ...DRAFT, prefix: prefix ?? DRAFT.prefix }
      const fields = {
        title: change.title === undefined ? undefined : yield* titleFor(mark, change.title, prefix !== undefined),
        body: change.body,
        base: change.target,
        ...(yield* assignmentFields(repo, assigned)),
      }
      if (reviewers) yield* requestReviews(repo, number, yield* awaitedReviewers(repo, before), reviewers)
      // The `pulls` route ignores a milestone of 0.
      if (assigned.milestone === null) {
        yield* repo.api.send({ method: "PATCH", path: repo.path("issues", number), body: { milestone: 0 } })
      }
      return yield* Effect.tap(patch(repo, number, fields), (after) => noticeDraft(after, toSummary(before).draft))
    }),

  markReady: (pull) => {
    const title = pull.title.replace(draftPrefix, "")
    if (title === pull.title)
      return refuse("Unsupported", "This server marks drafts with a prefix of its own; edit it out of the title.")
    return title === "" ? Effect.succeed(pull) : patch(repo, pull.number, { title })
  },
})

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
