import * as Effect from "effect/Effect"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import type { Issues } from "../model.js"
import { issueEdits } from "../review/edit.js"
import { conversations, readItem, writeItem } from "./conversations.js"
import { assignmentFields, initialLabels, lookups } from "./metadata.js"
import { listItems, searchItems } from "./search.js"
import type { Target } from "./server.js"
import * as Wire from "./wire.js"

const toSummary = (issue: Wire.Issue): Model.IssueSummary => ({
  ...Wire.toItem(issue),
  state: issue.state === "closed" ? "closed" : "open",
})

const toIssue = (issue: Wire.Issue): Model.Issue => ({
  ...toSummary(issue),
  body: issue.body ?? "",
  assignees: Wire.logins(issue.assignees),
  milestone: issue.milestone?.title ?? null,
  commentCount: issue.comments,
})

export const issues = (target: Target): Issues => {
  const { path } = target

  const patch = (number: number, body: object) =>
    readItem(target, "issue", number).pipe(
      Effect.zipRight(
        writeItem(target, Wire.Issue, { method: "PATCH", path: path("issues", number), body: { ...body } }),
      ),
      Effect.map(toIssue),
    )

  return {
    ...conversations(target, "issue"),
    list: ({ state = "open", ...filter } = {}) =>
      Listing.map(listItems(target, "issue", { ...filter, state }), toSummary),
    search: (query) => Listing.map(searchItems(target, "issue", query), toSummary),
    view: (number) => Effect.map(readItem(target, "issue", number), toIssue),
    ...issueEdits({
      lookups: lookups(target),
      create: ({ title, body, labels: wanted }, assigned) =>
        Effect.gen(function* () {
          const labels = yield* initialLabels(target, wanted)
          const fields = { title, body, labels, ...(yield* assignmentFields(target, assigned)) }
          return toIssue(yield* writeItem(target, Wire.Issue, { method: "POST", path: path("issues"), body: fields }))
        }),
      save: (number, { title, body }, assigned) =>
        Effect.flatMap(assignmentFields(target, assigned), (fields) => patch(number, { title, body, ...fields })),
    }),
    close: (number) => patch(number, { state: "closed" }),
    reopen: (number) => patch(number, { state: "open" }),
  }
}
