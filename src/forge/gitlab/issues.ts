// Issues, and the comments and labels that merge requests share with them.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { parseQuery } from "../common/query.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Comment, Conversations, Issue, IssueSummary, Issues } from "../model.js"
import { issueEdits } from "../review/edit.js"
import type { RestRequest } from "../transport/service.js"
import { assignmentFields, changeLabels, joinLabels, lookups, noticeDroppedLabels, resolveLabels } from "./metadata.js"
import { escapeBody, escapeOptionalBody } from "./quickActions.js"
import { type ItemQuery, listItems } from "./search.js"
import type { ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

export const toItem = (item: Wire.Item): Omit<IssueSummary, "state"> => ({
  number: item.iid,
  title: item.title,
  author: item.author?.username ?? null,
  labels: item.labels,
  url: item.web_url,
  createdAt: item.created_at,
  updatedAt: item.updated_at,
})

export const toComment = (note: Wire.Note, itemUrl: string): Comment => ({
  id: String(note.id),
  author: note.author?.username ?? null,
  body: note.body,
  createdAt: note.created_at,
  url: `${itemUrl}#note_${note.id}`,
})

/** Adds a note, as text, to the item or discussion at `parent`. */
export const postNote = ({ api }: ProjectApi, parent: RestRequest["path"], body: string): ForgeEffect<Wire.Note> =>
  Effect.flatMap(escapeBody(body), (body) =>
    api.json(Wire.Note, { method: "POST", path: [...parent, "notes"], body: { body } }),
  )

export const conversations = (
  project: ProjectApi,
  kind: "issues" | "merge_requests",
): Omit<Conversations<never, never>, "search" | "view" | "edit"> => {
  const { api, path } = project
  const itemUrl = (number: number) => Effect.map(project.webUrl, (url) => `${url}/-/${kind}/${number}`)
  const one = (number: number, note: ForgeEffect<Wire.Note>) =>
    Effect.zipWith(itemUrl(number), note, (url, note) => toComment(note, url))
  // An issue's notes can be resolvable too, but it has no review threads to show them in.
  const inConversation = (note: Wire.Note) => !note.system && (kind === "issues" || !note.resolvable)
  return {
    comments: (number) => {
      const query = { sort: "asc", order_by: "created_at", activity_filter: "only_comments" }
      const notes = Listing.filter(
        api.list(Schema.Array(Wire.Note), path(kind, number, "notes"), query),
        inConversation,
        "conversation",
      )
      return Listing.unwrap(Effect.map(itemUrl(number), (url) => Listing.map(notes, (note) => toComment(note, url))))
    },
    viewComment: (number, id) => one(number, api.get(Wire.Note, path(kind, number, "notes", id))),
    comment: (number, body) => one(number, postNote(project, path(kind, number), body)),
    addLabels: (number, labels) => changeLabels(project, path(kind, number), "add_labels", labels),
    removeLabels: (number, labels) => changeLabels(project, path(kind, number), "remove_labels", labels),
  }
}

const WireIssue = Schema.Struct({
  ...Wire.Item.fields,
  user_notes_count: Wire.MaybeInt,
})

const toSummary = (issue: Wire.Item): IssueSummary => ({
  ...toItem(issue),
  state: issue.state === "closed" ? "closed" : "open",
})

const toIssue = (issue: typeof WireIssue.Type): Issue => ({
  ...toSummary(issue),
  body: issue.description ?? "",
  assignees: Wire.usernames(issue.assignees),
  milestone: issue.milestone?.title ?? null,
  commentCount: issue.user_notes_count,
})

export const issues = (project: ProjectApi): Issues => {
  const { api, path } = project
  const find = (query: ItemQuery) => Listing.map(listItems(project, "issues", Wire.Item, query), toSummary)
  const view: Issues["view"] = (number) => Effect.map(api.get(WireIssue, path("issues", number)), toIssue)
  const update = (number: number, body: object) =>
    Effect.map(api.json(WireIssue, { method: "PUT", path: path("issues", number), body }), toIssue)

  return {
    ...conversations(project, "issues"),
    list: ({ state = "open", ...filter } = {}) => find({ ...filter, state }),
    search: (query) => Listing.unwrap(Effect.map(parseQuery(query), find)),
    view,
    ...issueEdits({
      lookups: lookups(project),
      create: ({ title, body, labels }, assigned) =>
        Effect.gen(function* () {
          const names = yield* resolveLabels(project, labels)
          const description = yield* escapeOptionalBody(body)
          const fields = { title, description, labels: joinLabels(names), ...assignmentFields(assigned) }
          const issue = yield* api.json(WireIssue, { method: "POST", path: path("issues"), body: fields })
          yield* noticeDroppedLabels(issue, names)
          return toIssue(issue)
        }),
      save: (number, { title, body }, assigned) =>
        Effect.flatMap(escapeOptionalBody(body), (description) => {
          const fields = { title, description, ...assignmentFields(assigned) }
          // GitLab refuses an edit that has no field.
          return Object.values(fields).every((value) => value === undefined) ? view(number) : update(number, fields)
        }),
      setState: (number, state) => update(number, { state_event: state === "open" ? "reopen" : "close" }),
    }),
  }
}
