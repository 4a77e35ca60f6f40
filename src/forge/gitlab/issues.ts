import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { parseQuery } from "../common/query.js"
import * as Listing from "../listing.js"
import type { Issue, IssueSummary, Issues } from "../model.js"
import { issueEdits } from "../review/edit.js"
import { conversations, toItem } from "./conversations.js"
import { assignmentFields, joinLabels, lookups, noticeDroppedLabels, resolveLabels } from "./metadata.js"
import { escapeOptionalBody } from "./quickActions.js"
import { type ItemQuery, listItems } from "./search.js"
import type { ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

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
    }),
    close: (number) => update(number, { state_event: "close" }),
    reopen: (number) => update(number, { state_event: "reopen" }),
  }
}
