import * as Effect from "effect/Effect"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import { issueEdits } from "../review/edit.js"
import { conversations, readItem, writeItem } from "./conversations.js"
import { assignmentFields, labelsForNew, lookups } from "./metadata.js"
import { listItems, searchItems } from "./search.js"
import type { GiteaRepo } from "./server.js"
import * as Wire from "./wire.js"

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
    }),
    close: (number) => patch(number, { state: "closed" }),
    reopen: (number) => patch(number, { state: "open" }),
  }
}
