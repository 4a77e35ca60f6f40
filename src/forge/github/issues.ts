import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { matchesFilter, resolveFilter } from "../common/assignments.js"
import { Issue, logins, names, toIssue, toItem } from "../common/wire.js"
import { type Failure, orNotice, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import { issueEdits } from "../review/edit.js"
import type { RepoApi } from "../transport/api.js"
import { conversations } from "./conversations.js"
import { applyLabels, assignmentFields, labelsForNew, lookups, resolveLabels } from "./metadata.js"
import { searchItems } from "./search.js"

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
    }),
    close: (number) => update(number, { state: "closed" }),
    reopen: (number) => update(number, { state: "open" }),
  }
}
