// Issues, and what pull requests share with them: one sequence of numbers, and the `issues` routes.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { matchesFilter, resolveFilter } from "../common/assignments.js"
import { parseQuery } from "../common/query.js"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import type { Comment, Conversations, ItemFilter, ItemKind } from "../model.js"
import { issueEdits } from "../review/edit.js"
import type { RestRequest } from "../transport/service.js"
import { assignmentFields, findLabels, Labels, labelsForNew, lookups } from "./metadata.js"
import { lineComments } from "./reviews.js"
import type { GiteaRepo } from "./server.js"
import * as Wire from "./wire.js"

export const listItems = (
  repo: GiteaRepo,
  kind: ItemKind,
  {
    state = "all",
    text,
    ...filter
  }: ItemFilter & { readonly state?: "open" | "closed" | "all"; readonly text?: string },
): Listing.Listing<Wire.Issue> =>
  Listing.unwrap(
    Effect.gen(function* () {
      const labels = yield* findLabels(repo, filter.labels ?? [])
      const wanted = yield* resolveFilter(lookups(repo), filter)
      const { author, assignee, milestone } = wanted
      // Gitea splits a milestone at commas, and has no filter for none.
      const isMatchedHere = assignee === null || milestone === null || milestone?.name.includes(",") === true
      const there = Wire.names(labels.filter(({ filterable }) => filterable))
      const here = Wire.names(labels.filter(({ filterable }) => !filterable))
      const listed = repo.api.list(Schema.Array(Wire.Issue), repo.path("issues"), {
        type: kind === "issue" ? "issues" : "pulls",
        state,
        q: text || undefined,
        labels: there.join(",") || undefined,
        created_by: author?.username,
        assigned_by: assignee?.username,
        milestones: isMatchedHere ? undefined : milestone?.name,
      })
      if (here.length === 0 && !isMatchedHere) return listed
      const hasAll = (item: Wire.Issue) =>
        here.every((name) => Wire.names(item.labels).includes(name)) &&
        matchesFilter(wanted, Wire.logins(item.assignees), item.milestone)
      return Listing.filter(listed, hasAll, [here, wanted])
    }),
  )

export const searchItems = (repo: GiteaRepo, kind: ItemKind, query: string): Listing.Listing<Wire.Issue> =>
  Listing.unwrap(Effect.map(parseQuery(query), (parsed) => listItems(repo, kind, parsed)))

const maxTitle = 255

/** Creates or edits. Gitea cuts a long title, sooner if its characters are wide. */
export const writeItem = <A extends Wire.Item, I>(
  { api }: GiteaRepo,
  schema: Schema.Schema<A, I>,
  request: RestRequest & { readonly body: { readonly title?: string | undefined; readonly [field: string]: unknown } },
): ForgeEffect<A> =>
  Effect.gen(function* () {
    const title = request.body.title?.trim()
    if ([...(title ?? "")].length > maxTitle) {
      return yield* refuse("Invalid", `A title on Gitea has at most ${maxTitle} characters; put the rest in the body.`)
    }
    const item = yield* api.json(schema, { ...request, body: { ...request.body, title } })
    if (title !== undefined && item.title !== title) yield* Feedback.notice("Gitea shortened the title.")
    return item
  })

/** Reads an item, and refuses one of the other kind. */
export const readItem = ({ api, path }: GiteaRepo, kind: ItemKind, number: number): ForgeEffect<Wire.Issue> =>
  Effect.flatMap(api.get(Wire.Issue, path("issues", number)), (item) => {
    if ((item.pull_request === null) === (kind === "issue")) return Effect.succeed(item)
    const [actual, asked] = kind === "issue" ? ["a pull request", "an issue"] : ["an issue", "a pull request"]
    return refuse("NotFound", `#${number} is ${actual}, not ${asked}; use the operations for ${actual}.`)
  })

type Shared = Omit<Conversations<never, never>, "search" | "view" | "edit">

export const conversations = (repo: GiteaRepo, kind: ItemKind): Shared => {
  const { api, path } = repo
  const read = (number: number) => readItem(repo, kind, number)

  // This route ignores paging, and answers 500 for a number that does not exist.
  const comments = (number: number) =>
    read(number).pipe(
      Effect.zipRight(api.get(Schema.Array(Wire.Comment), path("issues", number, "comments"))),
      Effect.map((all) => all.map(Wire.toComment)),
    )

  return {
    comments: (number) => Listing.fromAll(comments(number)),
    // The route for one comment serves any issue's, and none of a review's.
    viewComment: (number, commentId) =>
      Effect.gen(function* () {
        const isIt = ({ id }: Comment) => id === commentId
        const inThreads = kind === "issue" ? Effect.succeed([]) : lineComments(repo, number)
        const comment = (yield* comments(number)).find(isIt) ?? (yield* inThreads).map(Wire.toComment).find(isIt)
        if (comment !== undefined) return comment
        return yield* refuse(
          "NotFound",
          `#${number} has no comment ${JSON.stringify(commentId)}; take an id from its comments.`,
        )
      }),
    comment: (number, body) =>
      read(number).pipe(
        Effect.zipRight(
          api.json(Wire.Comment, { method: "POST", path: path("issues", number, "comments"), body: { body } }),
        ),
        Effect.map(Wire.toComment),
      ),
    addLabels: (number, wanted) =>
      Effect.gen(function* () {
        const item = yield* read(number)
        const missing = (yield* findLabels(repo, wanted)).filter(({ name }) => !Wire.names(item.labels).includes(name))
        if (missing.length === 0) return Wire.names(item.labels)
        const body = { labels: missing.map(({ id }) => id) }
        return Wire.names(yield* api.json(Labels, { method: "POST", path: path("issues", number, "labels"), body }))
      }),
    removeLabels: (number, wanted) =>
      Effect.gen(function* () {
        const { labels } = yield* read(number)
        const unwanted = Wire.names(yield* findLabels(repo, wanted))
        for (const { id, name } of labels) {
          if (unwanted.includes(name)) yield* api.send({ method: "DELETE", path: path("issues", number, "labels", id) })
        }
        return Wire.names(labels).filter((name) => !unwanted.includes(name))
      }),
  }
}

export const issues = (repo: GiteaRepo): Model.Issues => {
  const { path } = repo

  const patch = (number: number, body: object) =>
    readItem(repo, "issue", number).pipe(
      Effect.zipRight(
        writeItem(repo, Wire.Issue, { method: "PATCH", path: path("issues", number), body: { ...body } }),
      ),
      Effect.map(Wire.toIssue),
    )

  return {
    ...conversations(repo, "issue"),
    list: ({ state = "open", ...filter } = {}) =>
      Listing.map(listItems(repo, "issue", { ...filter, state }), Wire.toItem),
    search: (query) => Listing.map(searchItems(repo, "issue", query), Wire.toItem),
    view: (number) => Effect.map(readItem(repo, "issue", number), Wire.toIssue),
    ...issueEdits({
      lookups: lookups(repo),
      create: ({ title, body, labels: wanted }, assigned) =>
        Effect.gen(function* () {
          const labels = yield* labelsForNew(repo, wanted)
          const fields = { title, body, labels, ...(yield* assignmentFields(repo, assigned)) }
          return Wire.toIssue(
            yield* writeItem(repo, Wire.Issue, { method: "POST", path: path("issues"), body: fields }),
          )
        }),
      save: (number, { title, body }, assigned) =>
        Effect.flatMap(assignmentFields(repo, assigned), (fields) => patch(number, { title, body, ...fields })),
      setState: (number, state) => patch(number, { state }),
    }),
  }
}
