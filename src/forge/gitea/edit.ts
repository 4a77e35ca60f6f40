// Opens and edits pull requests.

import * as Effect from "effect/Effect"
import * as Feedback from "../../process/Feedback.js"
import { type ForgeEffect, hasReason, messageMatches, orNotice, refuse } from "../ForgeEffect.js"
import type { EditAdapter } from "../review/edit.js"
import { alreadyOpen, type DraftPrefix, splitSource, titleFor } from "../review/pulls.js"
import { namesOf, type Reviewers, requestReviews, resolveReviewers } from "../review/reviewers.js"
import { writeItem } from "./conversations.js"
import { assignmentFields, labelsForNew, lookups } from "./metadata.js"
import { draftPrefix, Pull, toPullRequest, toSummary } from "./pull.js"
import { awaitedReviewers } from "./reviews.js"
import type { GiteaRepo } from "./server.js"
import { withDetails } from "./view.js"

const DRAFT: DraftPrefix = { pattern: draftPrefix, prefix: "WIP: " }

// A server can be set up with other prefixes, which only its response reveals.
const noticeDraft = (pull: Pull, expected: boolean): Effect.Effect<void> =>
  toSummary(pull).draft === expected
    ? Effect.void
    : Feedback.notice(`By its title, this server counts the pull request as ${expected ? "ready" : "a draft"}.`)

export const reviewersFor = (repo: GiteaRepo, typed: ReadonlyArray<string>): ForgeEffect<Reviewers> =>
  resolveReviewers(lookups(repo).account, repo.repository.owner, typed)

const patch = (repo: GiteaRepo, number: number, body: { readonly title?: string | undefined }): ForgeEffect<Pull> =>
  writeItem(repo, Pull, { method: "PATCH", path: repo.path("pulls", number), body })

/** Gitea 1.25 knows a fork by its owner alone, and so cannot name one that this repository's owner has. */
const headFor = ({ repository }: GiteaRepo, source: string): string => {
  const { qualifier, branch } = splitSource(source)
  const [owner] = qualifier?.split("/") ?? []
  return owner === undefined || owner.toLowerCase() === repository.owner.toLowerCase()
    ? source.trim()
    : `${owner}:${branch}`
}

export const editAdapter = (repo: GiteaRepo): EditAdapter<Pull> => ({
  lookups: lookups(repo),
  findReviewers: (typed) => reviewersFor(repo, typed),

  create: (wanted, assigned, reviewers) =>
    Effect.gen(function* () {
      const title = yield* titleFor(DRAFT, wanted.title, wanted.draft)
      const fields = {
        title,
        body: wanted.body,
        head: headFor(repo, wanted.source),
        base: wanted.target ?? (yield* repo.details).default_branch,
        labels: yield* labelsForNew(repo, wanted.labels),
        ...(yield* assignmentFields(repo, assigned)),
      }
      const missing = `Gitea found no branch ${JSON.stringify(fields.head)} or ${JSON.stringify(fields.base)} there`
      const opened = yield* writeItem(repo, Pull, { method: "POST", path: repo.path("pulls"), body: fields }).pipe(
        Effect.catchIf(hasReason("NotFound"), () =>
          refuse("NotFound", `${missing}; push the source first, and check the target and the repository.`),
        ),
        Effect.catchIf(messageMatches(/already exists/), () => alreadyOpen(fields.head, fields.base ?? "its target")),
      )
      yield* noticeDraft(opened, draftPrefix.test(title))
      const pull = toPullRequest(opened)
      // Requested separately, since a reviewer whom Gitea refuses would fail the creation after it has happened.
      if (namesOf(reviewers).length > 0)
        return { pull, requestReviews: requestReviews(repo, pull.number, [], reviewers) }
      // Gitea may have requested reviews from code owners.
      return {
        pull: yield* withDetails(repo, opened).pipe(orNotice(`#${pull.number} was opened, but not read back`, pull)),
      }
    }),

  save: (before, change, assigned, reviewers) =>
    Effect.gen(function* () {
      const { number } = before
      // A new title without the prefix would mark a draft as ready.
      const prefix = draftPrefix.exec(before.title)?.[0]
      const mark = { ...DRAFT, prefix: prefix ?? DRAFT.prefix }
      const fields = {
        title: change.title === undefined ? undefined : yield* titleFor(mark, change.title, prefix !== undefined),
        body: change.body,
        base: change.target,
        ...(yield* assignmentFields(repo, assigned)),
      }
      if (reviewers) yield* requestReviews(repo, number, yield* awaitedReviewers(repo, before), reviewers)
      // The `pulls` route ignores a milestone of 0.
      if (assigned.milestone === null) {
        yield* repo.api.send({ method: "PATCH", path: repo.path("issues", number), body: { milestone: 0 } })
      }
      return yield* Effect.tap(patch(repo, number, fields), (after) => noticeDraft(after, toSummary(before).draft))
    }),

  markReady: ({ number, title }) =>
    draftPrefix.test(title)
      ? patch(repo, number, { title: title.replace(draftPrefix, "") })
      : refuse("Unsupported", "This server marks drafts with a prefix of its own; edit it out of the title."),
})
