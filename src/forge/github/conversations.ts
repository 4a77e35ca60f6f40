// Comments and labels. Issues and pull requests share these routes and one sequence of numbers, so each operation
// first reads the item to see that it is of the kind that was asked for.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Comment, type Item, names, toComment } from "../common/wire.js"
import { type ForgeEffect, orNullIfMissing, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Conversations } from "../model.js"
import type { RepoApi } from "../transport/api.js"
import { applyLabels, LabelList, resolveLabels } from "./metadata.js"
import { numericId } from "./server.js"

/** How to read an item of one kind, and where its comments can be. */
interface Kind {
  readonly read: (number: number) => ForgeEffect<Item>
  readonly readForWrite: (number: number) => ForgeEffect<Item>
  readonly hasReviewComments: boolean
}

export const conversations = (
  repo: RepoApi,
  { read, readForWrite, hasReviewComments }: Kind,
): Omit<Conversations<never, never>, "search" | "view" | "edit"> => {
  const { api, path } = repo
  return {
    comments: (number) =>
      Listing.unwrap(
        Effect.as(
          read(number),
          Listing.map(api.list(Schema.Array(Comment), path("issues", number, "comments")), toComment),
        ),
      ),
    viewComment: (number, commentId) =>
      Effect.gen(function* () {
        const id = yield* numericId("comment", commentId)
        yield* read(number)
        // These routes take no number, so they would answer with a comment of any item.
        for (const route of hasReviewComments ? ["issues", "pulls"] : ["issues"]) {
          const comment = yield* api.get(Comment, path(route, "comments", id)).pipe(orNullIfMissing)
          if (comment && (comment.issue_url ?? comment.pull_request_url)?.endsWith(`/${number}`))
            return toComment(comment)
        }
        return yield* refuse("NotFound", `#${number} has no comment ${id}; take the id from its comments.`)
      }),
    comment: (number, body) =>
      readForWrite(number).pipe(
        Effect.zipRight(
          api.json(Comment, { method: "POST", path: path("issues", number, "comments"), body: { body } }),
        ),
        Effect.map(toComment),
      ),
    addLabels: (number, wanted) =>
      Effect.flatMap(Effect.all([readForWrite(number), resolveLabels(repo, wanted)]), ([item, labels]) =>
        applyLabels(repo, item, labels),
      ),
    removeLabels: (number, unwanted) =>
      Effect.gen(function* () {
        let present = names((yield* readForWrite(number)).labels)
        for (const label of yield* resolveLabels(repo, unwanted)) {
          // Removing a label that the item lacks is 404.
          if (!present.includes(label)) continue
          present = names(
            yield* api.json(LabelList, { method: "DELETE", path: path("issues", number, "labels", label) }),
          )
        }
        return present
      }),
  }
}
