// Issues. Pull requests share their numbers and the routes of their comments and labels, so each operation
// first reads the item to see that it is of the kind that was asked for.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { matchesFilter, resolveFilter } from "../common/assignments.js"
import { Comment, Issue, type Item, logins, names, toComment, toIssue, toItem } from "../common/wire.js"
import { type Failure, type ForgeEffect, orNotice, orNullIfMissing, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import type { Conversations } from "../model.js"
import { issueEdits } from "../review/edit.js"
import type { RepoApi } from "../transport/api.js"
import { applyLabels, assignmentFields, LabelList, labelsForNew, lookups, resolveLabels } from "./metadata.js"
import { searchItems } from "./search.js"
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

export const issues = (repo: RepoApi): Model.Issues => {
  const { api, path, repository } = repo

  // GitHub redirects to a transferred issue, so the response may come from another repository.
  const reader = (onMoved: (sentence: string) => Effect.Effect<void, Failure>) => (number: number) =>
    Effect.gen(function* () {
      const issue = yield* api.get(Issue, path("issues", number))
      if (issue.pull_request !== null) {
        return yield* refuse("NotFound", `#${number} is a pull request, not an issue; use the pull request operations.`)
      }
      const [owner, name] = issue.html_url.split("/").slice(-4)
      if (`${owner}/${name}`.toLowerCase() !== `${repository.owner}/${repository.name}`.toLowerCase()) {
        yield* onMoved(`Issue #${number} is now ${owner}/${name}#${issue.number}; use that repository and number.`)
      }
      return issue
    })
  const read = reader(Feedback.notice)
  const readForWrite = reader((sentence) => refuse("Invalid", sentence))

  const update = (number: number, body: object) =>
    readForWrite(number).pipe(
      Effect.zipRight(api.json(Issue, { method: "PATCH", path: path("issues", number), body })),
      Effect.map(toIssue),
    )

  return {
    ...conversations(repo, { read, readForWrite, hasReviewComments: false }),
    list: ({ state = "open", ...filter } = {}) =>
      Listing.unwrap(
        Effect.gen(function* () {
          const labels = yield* resolveLabels(repo, filter.labels ?? [])
          const wanted = yield* resolveFilter(lookups(repo), filter)
          const { author, assignee, milestone } = wanted
          const query = {
            state,
            // The filter splits at commas and has keywords, so such a label is matched here only.
            labels: labels.filter((label) => !/,|^(none|\*)$/i.test(label)).join(",") || undefined,
            creator: author?.username,
            // The user called none is among those who have any assignee.
            assignee: assignee === null ? "none" : assignee?.username.replace(/^none$/i, "*"),
            milestone: milestone === null ? "none" : milestone?.id,
            sort: "created",
            direction: "desc",
          }
          const matching = Listing.filter(
            api.list(Schema.Array(Issue), path("issues"), query),
            (issue) =>
              issue.pull_request === null &&
              labels.every((label) => names(issue.labels).includes(label)) &&
              matchesFilter(wanted, logins(issue.assignees), issue.milestone),
            [labels, assignee],
          )
          return Listing.map(matching, toItem)
        }),
      ),
    search: (query) => Listing.map(searchItems(repo, "issue", query), toItem),
    view: (number) => Effect.map(read(number), toIssue),
    ...issueEdits({
      lookups: lookups(repo),
      create: ({ title, body, labels: wanted }, assigned) =>
        Effect.gen(function* () {
          const labels = yield* labelsForNew(repo, wanted)
          const fields = { title, body, labels, ...assignmentFields(assigned) }
          const issue = yield* api.json(Issue, { method: "POST", path: path("issues"), body: fields })
          // Without push access GitHub drops the labels of a new issue, though a triager may add them afterwards.
          const applied = yield* applyLabels(repo, issue, labels).pipe(
            orNotice(`Issue #${issue.number} was created without its labels`, names(issue.labels)),
          )
          return { ...toIssue(issue), labels: applied }
        }),
      save: (number, { title, body }, assigned) => update(number, { title, body, ...assignmentFields(assigned) }),
      setState: (number, state) => update(number, { state }),
    }),
  }
}
