import * as Effect from "effect/Effect"
import { noticeUnassigned, requireAssigned, resolveAssignment } from "../common/assignments.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import type { Issues } from "../model.js"
import { assignmentFields, lookups } from "./assignments.js"
import { conversations, readItem, writeItem } from "./conversations.js"
import { initialLabels } from "./labels.js"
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
    create: ({ title, body, labels: wanted, ...assignment }) =>
      Effect.gen(function* () {
        const labels = yield* initialLabels(target, wanted)
        const assigned = yield* resolveAssignment(lookups(target), assignment)
        const fields = { title, body, labels, ...(yield* assignmentFields(target, assigned)) }
        const issue = toIssue(
          yield* writeItem(target, Wire.Issue, { method: "POST", path: path("issues"), body: fields }),
        )
        yield* noticeUnassigned(assigned, issue)
        return issue
      }),
    edit: (number, { title, body, ...assignment }) =>
      Effect.gen(function* () {
        const assigned = yield* resolveAssignment(lookups(target), assignment)
        const issue = yield* patch(number, { title, body, ...(yield* assignmentFields(target, assigned)) })
        yield* requireAssigned(assigned, issue)
        return issue
      }),
    close: (number) => patch(number, { state: "closed" }),
    reopen: (number) => patch(number, { state: "open" }),
  }
}
