// Reviews and their threads. Gitea has no thread object: a thread is the comments on one line, with the first one's id.

import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Diff from "../../diff/Diff.js"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import type { Thread, Threads } from "../model.js"
import { rangeStart, validateReview } from "../review/pulls.js"
import { maybe } from "../transport/api.js"
import { type Pull, readDiff, readPull } from "./pull.js"
import type { GiteaRepo } from "./server.js"
import * as Wire from "./wire.js"

const Review = Schema.Struct({
  id: Schema.Int,
  user: maybe(Wire.Account),
  team: maybe(Schema.Struct({ name: Schema.String })),
  state: Schema.String,
  body: Wire.MaybeText,
  official: Wire.MaybeFlag,
  dismissed: Wire.MaybeFlag,
  stale: Wire.MaybeFlag,
  comments_count: maybe(Schema.Int),
  submitted_at: Wire.MaybeText,
  html_url: Wire.MaybeText,
})
export type Review = typeof Review.Type

// Any other word, such as GitHub's APPROVE, would start a pending review.
const events = { approve: "APPROVED", request_changes: "REQUEST_CHANGES", comment: "COMMENT" }

/** Not a pending review, nor a request for one. */
const isSubmitted = ({ state }: Review): boolean => Object.values(events).includes(state)

const toReview = ({ id, user, state, dismissed, body, submitted_at, html_url }: Review): Model.Review => ({
  id: String(id),
  author: user?.login ?? null,
  state: dismissed
    ? "dismissed"
    : state === events.approve
      ? "approved"
      : state === events.request_changes
        ? "changesRequested"
        : "commented",
  body: body ?? "",
  submittedAt: Wire.time(submitted_at),
  url: html_url || null,
})

// Other people's pending reviews are dropped after the page is cut, so a short page is not the last.
export const allReviews = ({ listWithTotal, path }: GiteaRepo, number: number): ForgeEffect<ReadonlyArray<Review>> =>
  Effect.map(
    Listing.all(
      listWithTotal(Schema.Array(Schema.NullOr(Review)), (items) => ({ items }), path("pulls", number, "reviews")),
    ),
    (all) => all.filter((review) => review !== null),
  )

export const reviews = (repo: GiteaRepo, number: number): ForgeEffect<ReadonlyArray<Model.Review>> =>
  Effect.map(allReviews(repo, number), (all) => all.filter(isSubmitted).map(toReview))

/** A request for review is listed among the reviews until that review is given. */
export const openRequests = (repo: GiteaRepo, number: number): ForgeEffect<ReadonlyArray<string>> =>
  Effect.map(allReviews(repo, number), (all) =>
    all
      .filter(({ state }) => state === "REQUEST_REVIEW")
      .flatMap(({ user, team }) => (team ? `${repo.repository.owner}/${team.name}` : (user?.login ?? []))),
  )

/** `requested_reviewers` also holds everyone who has reviewed. */
export const awaitedReviewers = (repo: GiteaRepo, pull: Pull): ForgeEffect<ReadonlyArray<string>> =>
  pull.requested_reviewers.length + pull.requested_reviewers_teams.length === 0
    ? Effect.succeed([])
    : openRequests(repo, pull.number)

// Gitea takes a comment on any path and line, and then has nowhere to show it.
const requireInDiff = (files: ReadonlyArray<Diff.FileDiff>, path: string, line: number): ForgeEffect<void> => {
  const file = files.find((file) => file.path === path)
  const name = JSON.stringify(path)
  if (file === undefined)
    return refuse("Invalid", `The pull request does not change ${name}; comment on one of its files.`)
  return Diff.hunks(file.patch).some(({ newStart, newLines }) => line >= newStart && line < newStart + newLines)
    ? Effect.void
    : refuse("Invalid", `Line ${line} of ${name} is not in the diff; comment on a line that the diff shows.`)
}

export const review = (
  repo: GiteaRepo,
  number: number,
  { kind, body, comments = [] }: Model.NewReview,
): ForgeEffect<Model.Review> =>
  Effect.gen(function* () {
    yield* validateReview({ kind, body, comments })
    if (comments.some((comment) => rangeStart(comment) !== undefined)) {
      yield* repo.requireFeature("pulls.review:startLine", "comment on one line")
    }
    const pull = yield* readPull(repo, number)
    // Gitea would store the comments first, and refuse the verdict afterwards.
    if (pull.state !== "open" && kind !== "comment") {
      return yield* refuse("Conflict", `#${number} is no longer open; only a comment can be added.`)
    }
    const pending = (yield* allReviews(repo, number)).filter(({ state }) => state === "PENDING")
    const viewer = pending.length > 0 ? (yield* repo.viewer).login : null
    if (pending.some(({ user }) => user?.login === viewer)) {
      const message = `This account has a pending review of #${number}, which would be published too; submit or delete it first.`
      return yield* refuse("Conflict", message)
    }
    if (comments.length > 0) {
      const files = Diff.parse(yield* readDiff(repo, number))
      for (const { path, line } of comments) yield* requireInDiff(files, path, line)
    }
    const fields = {
      event: events[kind],
      body,
      comments: comments.map(({ path, line, body }) => ({ path, new_position: line, body })),
    }
    return toReview(
      yield* repo.api.json(Review, { method: "POST", path: repo.path("pulls", number, "reviews"), body: fields }),
    )
  })

const LineComment = Schema.Struct({
  ...Wire.Comment.fields,
  pull_request_review_id: Schema.Int,
  path: Schema.String,
  /** The line in the new version, or 0 when `original_position` has one in the old. */
  position: Schema.Int,
  original_position: Schema.Int,
  /** The commit that last changed the line, which tells a rewritten line from the one it replaced. */
  commit_id: Wire.MaybeText,
  resolver: maybe(Wire.Account),
})
type Comments = Arr.NonEmptyReadonlyArray<typeof LineComment.Type>

/** Each review's first comment on the line carries a resolved mark of its own. */
const firstOfEachReview = (comments: Comments) =>
  Arr.dedupeWith(comments, (a, b) => a.pull_request_review_id === b.pull_request_review_id)

const toThread = (comments: Comments): Thread => ({
  id: String(comments[0].id),
  path: comments[0].path,
  line: comments[0].position || comments[0].original_position || null,
  resolved: firstOfEachReview(comments).every(({ resolver }) => resolver !== null),
  outdated: null,
  comments: comments.map(Wire.toComment),
})

/** The comments of every submitted review, oldest first. */
export const lineComments = (repo: GiteaRepo, number: number): ForgeEffect<ReadonlyArray<typeof LineComment.Type>> =>
  Effect.gen(function* () {
    const lists = yield* Effect.forEach(
      (yield* allReviews(repo, number)).filter((review) => isSubmitted(review) && review.comments_count !== 0),
      ({ id }) => repo.api.get(Schema.Array(LineComment), repo.path("pulls", number, "reviews", id, "comments")),
      { concurrency: 4 },
    )
    return lists.flat().sort((a, b) => a.id - b.id)
  })

export const threads = (repo: GiteaRepo): Threads => {
  const { api, requireFeature, path } = repo

  const all = (number: number): ForgeEffect<ReadonlyArray<Comments>> =>
    Effect.map(lineComments(repo, number), (comments) =>
      Object.values(Arr.groupBy(comments, (on) => `${on.commit_id}:${on.position}:${on.original_position}:${on.path}`)),
    )

  const find = (number: number, threadId: string): ForgeEffect<Comments> =>
    Effect.flatMap(all(number), (threads) => {
      const thread = threads.find(([first]) => String(first.id) === threadId)
      return thread === undefined
        ? refuse("NotFound", `#${number} has no thread ${JSON.stringify(threadId)}; take an id from its threads.`)
        : Effect.succeed(thread)
    })

  const mark = (action: "resolve" | "unresolve") => (number: number, threadId: string) =>
    Effect.gen(function* () {
      yield* requireFeature(`threads.${action}`, `${action} the conversation in a browser`)
      const comments = yield* find(number, threadId)
      const resolved = action === "resolve"
      for (const { id, resolver } of firstOfEachReview(comments)) {
        if ((resolver !== null) === resolved) continue
        yield* api.send({ method: "POST", path: path("pulls", "comments", id, action) })
      }
      return { ...toThread(comments), resolved }
    })

  return {
    list: (number, { state = "all" } = {}) =>
      Listing.fromAll(
        Effect.map(all(number), (threads) =>
          threads.map(toThread).filter(({ resolved }) => state === "all" || resolved === (state === "resolved")),
        ),
      ),
    view: (number, threadId) => Effect.map(find(number, threadId), toThread),
    reply: (number, threadId, body) =>
      Effect.gen(function* () {
        yield* requireFeature("threads.reply", "submit a review with a comment on the same line")
        const last = Arr.lastNonEmpty(yield* find(number, threadId))
        const request = (yield* repo.forgejo)
          ? {
              path: path("pulls", number, "reviews", last.pull_request_review_id, "comments"),
              body: { body, path: last.path, new_position: last.position, old_position: last.original_position },
            }
          : { path: path("pulls", number, "comments", last.id, "replies"), body: { body } }
        return Wire.toComment(yield* api.json(Wire.Comment, { method: "POST", ...request }))
      }),
    resolve: mark("resolve"),
    unresolve: mark("unresolve"),
  }
}
