import * as Effect from "effect/Effect"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import { issueEdits } from "../review/edit.js"
import { conversations, readItem, writeItem } from "./conversations.js"
import { assignmentFields, initialLabels, lookups } from "./metadata.js"
import { listItems, searchItems } from "./search.js"
import type { Target } from "./server.js"
import * as Wire from "./wire.js"

export const issues = (target: Target): Model.Issues => {
  const { path } = target

  const patch = (number: number, body: object) =>
    readItem(target, "issue", number).pipe(
      Effect.zipRight(
        writeItem(target, Wire.Issue, { method: "PATCH", path: path("issues", number), body: { ...body } }),
      ),
      Effect.map(Wire.toIssue),
    )

  return {
    ...conversations(target, "issue"),
    list: ({ state = "open", ...filter } = {}) =>
      Listing.map(listItems(target, "issue", { ...filter, state }), Wire.toItem),
    search: (query) => Listing.map(searchItems(target, "issue", query), Wire.toItem),
    view: (number) => Effect.map(readItem(target, "issue", number), Wire.toIssue),
    ...issueEdits({
      lookups: lookups(target),
      create: ({ title, body, labels: wanted }, assigned) =>
        Effect.gen(function* () {
          const labels = yield* initialLabels(target, wanted)
          const fields = { title, body, labels, ...(yield* assignmentFields(target, assigned)) }
          return Wire.toIssue(
            yield* writeItem(target, Wire.Issue, { method: "POST", path: path("issues"), body: fields }),
          )
        }),
      save: (number, { title, body }, assigned) =>
        Effect.flatMap(assignmentFields(target, assigned), (fields) => patch(number, { title, body, ...fields })),
    }),
    close: (number) => patch(number, { state: "closed" }),
    reopen: (number) => patch(number, { state: "open" }),
  }
}
