// Opens and edits pull requests.
import * as Effect from "effect/Effect"
import * as Feedback from "../../process/Feedback.js"
import { type Answer, failedAs, orNotice, refuse, said } from "../answer.js"
import { noticeUnassigned, requireAssigned, resolveAssignment } from "../common/assignments.js"
import type { NewPullRequest, PullEdit, PullRequest } from "../model.js"
import { requireRetargetable, requireRetargeted } from "../review/branches.js"
import { alreadyOpen, type DraftMark, splitSource, titleFor } from "../review/pulls.js"
import {
  askReviewers,
  namesOf,
  noticeUnasked,
  type Reviewers,
  requireAsked,
  resolveReviewers,
  reviewersOfEdit,
} from "../review/reviewers.js"
import { assignmentFields, lookups } from "./assignments.js"
import { branches } from "./branches.js"
import { writeItem } from "./conversations.js"
import { initialLabels } from "./labels.js"
import { draftPrefix, Pull, readPull, toPullRequest, toSummary } from "./pull.js"
import { awaitedReviewers } from "./reviews.js"
import type { Target } from "./server.js"
import { completed } from "./view.js"

const DRAFT: DraftMark = { pattern: draftPrefix, prefix: "WIP: " }

// A server can be set up with other prefixes, which only its answer reveals.
const noticeDraft = ({ draft }: PullRequest, expected: boolean): Effect.Effect<void> =>
  draft === expected
    ? Effect.void
    : Feedback.notice(`By its title, this server counts the pull request as ${draft ? "a draft" : "ready"}.`)

export const reviewersFor = (target: Target, typed: ReadonlyArray<string>): Answer<Reviewers> =>
  resolveReviewers(lookups(target).account, target.repository.owner, typed)

const patch = (target: Target, number: number, body: { readonly title?: string | undefined }): Answer<PullRequest> =>
  Effect.flatMap(writeItem(target, Pull, { method: "PATCH", path: target.path("pulls", number), body }), (pull) =>
    completed(target, pull),
  )

/** Gitea 1.25 knows a fork by its owner alone, and so cannot name one that this repository's owner has. */
const headFor = ({ repository }: Target, source: string): string => {
  const { qualifier, branch } = splitSource(source)
  const [owner] = qualifier?.split("/") ?? []
  return owner === undefined || owner.toLowerCase() === repository.owner.toLowerCase()
    ? source.trim()
    : `${owner}:${branch}`
}

export const create = (target: Target, wanted: NewPullRequest): Answer<PullRequest> =>
  Effect.gen(function* () {
    const title = yield* titleFor(DRAFT, wanted.title, wanted.draft)
    const assigned = yield* resolveAssignment(lookups(target), wanted)
    const reviewers = yield* reviewersFor(target, wanted.reviewers ?? [])
    const fields = {
      title,
      body: wanted.body,
      head: headFor(target, wanted.source),
      base: wanted.target ?? (yield* target.details).default_branch,
      labels: yield* initialLabels(target, wanted.labels),
      ...(yield* assignmentFields(target, assigned)),
    }
    const missing = `Gitea found no branch ${JSON.stringify(fields.head)} or ${JSON.stringify(fields.base)} there`
    const opened = yield* writeItem(target, Pull, { method: "POST", path: target.path("pulls"), body: fields }).pipe(
      Effect.catchIf(failedAs("NotFound"), () =>
        refuse("NotFound", `${missing}; push the source first, and check the target and the repository.`),
      ),
      Effect.catchIf(said(/already exists/), () => alreadyOpen(fields.head, fields.base ?? "its target")),
    )
    const { number } = opened
    const pull = toPullRequest(opened)
    yield* noticeDraft(pull, draftPrefix.test(title))
    yield* noticeUnassigned(assigned, pull)
    // Asked for apart, since a reviewer whom Gitea refuses would fail the creation after it has happened.
    const asking = askReviewers(target.api, target.path("pulls", number), [], reviewers)
    const isAsked = yield* Effect.as(asking, true).pipe(
      orNotice(`Pull request #${number} was opened without all of its reviewers`, false),
    )
    const latest = namesOf(reviewers).length === 0 ? Effect.succeed(opened) : readPull(target, number)
    const after = yield* Effect.flatMap(latest, (now) => completed(target, now)).pipe(
      orNotice(`#${number} was opened, but not read back`, pull),
    )
    if (isAsked) yield* noticeUnasked(reviewers, number, after.requestedReviewers)
    return after
  })

export const edit = (target: Target, number: number, change: PullEdit): Answer<PullRequest> =>
  Effect.gen(function* () {
    const read = yield* readPull(target, number)
    const before = toPullRequest(read)
    if (change.target !== undefined) yield* requireRetargetable(branches(target), before, change.target)
    const assigned = yield* resolveAssignment(lookups(target), change)
    const reviewers = yield* reviewersOfEdit((typed) => reviewersFor(target, typed), change)
    // A new title without the prefix would mark a draft as ready.
    const mark = { ...DRAFT, prefix: draftPrefix.exec(before.title)?.[0] ?? DRAFT.prefix }
    const fields = {
      title:
        change.title === undefined ? undefined : yield* titleFor(mark, change.title, draftPrefix.test(before.title)),
      body: change.body,
      base: change.target,
      ...(yield* assignmentFields(target, assigned)),
    }
    if (reviewers) {
      yield* askReviewers(target.api, target.path("pulls", number), yield* awaitedReviewers(target, read), reviewers)
    }
    // The route of pull requests takes a milestone of 0 for none given.
    if (assigned.milestone === null) {
      yield* target.api.send({ method: "PATCH", path: target.path("issues", number), body: { milestone: 0 } })
    }
    const pull = yield* patch(target, number, fields)
    yield* noticeDraft(pull, before.draft)
    yield* requireRetargeted(pull, change.target)
    yield* requireAssigned(assigned, pull)
    yield* requireAsked(reviewers, number, pull.requestedReviewers)
    return pull
  })

export const markReady = (target: Target, number: number): Answer<PullRequest> =>
  Effect.flatMap(readPull(target, number), (pull) => {
    if (!toSummary(pull).draft) return completed(target, pull)
    return draftPrefix.test(pull.title)
      ? patch(target, number, { title: pull.title.replace(draftPrefix, "") })
      : refuse("Unsupported", "This server marks drafts with a prefix of its own; edit it out of the title.")
  })
