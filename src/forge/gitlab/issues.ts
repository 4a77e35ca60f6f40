import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { noticeUnassigned, requireAssigned, resolveAssignment } from "../common/assignments.js"
import { parseQuery } from "../common/query.js"
import * as Listing from "../listing.js"
import type { Issue, IssueSummary, Issues } from "../model.js"
import { assignmentFields, lookups } from "./assignments.js"
import { conversations, toItem } from "./conversations.js"
import { existingLabels, joinLabels, noticeDroppedLabels } from "./labels.js"
import { asOptionalText } from "./quickActions.js"
import { type ItemQuery, listItems } from "./search.js"
import type { Project } from "./server.js"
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

export const issues = (project: Project): Issues => {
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
    create: ({ title, body, labels, ...assignment }) =>
      Effect.gen(function* () {
        const names = yield* existingLabels(project, labels)
        const assigned = yield* resolveAssignment(lookups(project), assignment)
        const description = yield* asOptionalText(body)
        const issue = yield* api.json(WireIssue, {
          method: "POST",
          path: path("issues"),
          body: { title, description, labels: joinLabels(names), ...assignmentFields(assigned) },
        })
        yield* noticeDroppedLabels(issue, names)
        yield* noticeUnassigned(assigned, toIssue(issue))
        return toIssue(issue)
      }),
    edit: (number, { title, body, ...assignment }) =>
      Effect.gen(function* () {
        const assigned = yield* resolveAssignment(lookups(project), assignment)
        const fields = { title, description: yield* asOptionalText(body), ...assignmentFields(assigned) }
        // GitLab refuses an edit that has no field.
        if (Object.values(fields).every((value) => value === undefined)) return yield* view(number)
        const issue = yield* update(number, fields)
        yield* requireAssigned(assigned, issue)
        return issue
      }),
    close: (number) => update(number, { state_event: "close" }),
    reopen: (number) => update(number, { state_event: "reopen" }),
  }
}
