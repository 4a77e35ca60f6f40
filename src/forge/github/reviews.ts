import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Account, MaybeText } from "../common/wire.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import { rangeStart, validateReview } from "../review/pulls.js"
import { maybe, type RepoApi } from "../transport/api.js"

const Review = Schema.Struct({
  id: Schema.Int,
  user: maybe(Account),
  state: Schema.String,
  body: MaybeText,
  submitted_at: MaybeText,
  html_url: MaybeText,
})

const reviewStates: Readonly<Record<string, Model.Review["state"]>> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changesRequested",
  DISMISSED: "dismissed",
}

const toReview = (review: typeof Review.Type): Model.Review => ({
  id: String(review.id),
  author: review.user?.login ?? null,
  state: reviewStates[review.state] ?? "commented",
  body: review.body ?? "",
  submittedAt: review.submitted_at,
  url: review.html_url,
})

export const reviews = ({ api, path }: RepoApi, number: number): ForgeEffect<ReadonlyArray<Model.Review>> =>
  Effect.map(Listing.all(api.list(Schema.Array(Review), path("pulls", number, "reviews"))), (reviews) =>
    reviews.filter(({ state }) => state !== "PENDING").map(toReview),
  )

export const review = ({ api, path }: RepoApi, number: number, submitted: Model.NewReview): ForgeEffect<Model.Review> =>
  Effect.gen(function* () {
    yield* validateReview(submitted)
    const comments = (submitted.comments ?? []).map((comment) => {
      const { path, line, body } = comment
      const start_line = rangeStart(comment)
      return { path, line, body, side: "RIGHT", ...(start_line !== undefined && { start_line, start_side: "RIGHT" }) }
    })
    const body = { event: submitted.kind.toUpperCase(), body: submitted.body, comments }
    return toReview(yield* api.json(Review, { method: "POST", path: path("pulls", number, "reviews"), body }))
  })
