// Gitea has no thread object. A thread is the comments on one line, and its id is that of its first comment.

import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Thread, Threads } from "../model.js"
import { maybe } from "../transport/api.js"
import { allReviews, isSubmitted } from "./reviews.js"
import type { GiteaRepo } from "./server.js"
import * as Wire from "./wire.js"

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
