// Opens and edits pull requests. Labels, assignees and reviewers each have a route of their own.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Answer, onStatus, orNotice, refuse } from "../answer.js"
import type { Assigned } from "../common/assignments.js"
import { names } from "../common/wire.js"
import type { NewPullRequest } from "../model.js"
import type { EditAdapter } from "../review/edit.js"
import { alreadyOpen, splitSource } from "../review/pulls.js"
import { askReviewers, namesOf, type Reviewers, resolveReviewers } from "../review/reviewers.js"
import { applyLabels, assignmentFields, labelsForNew, lookups } from "./metadata.js"
import { Pull, patchPull, readPull, toPullRequest } from "./pull.js"
import { viewRepository } from "./repositories.js"
import { requireUnmoved, type Target } from "./server.js"
import { splittingStack } from "./stacks.js"

export const reviewersFor = (target: Target, typed: ReadonlyArray<string>): Answer<Reviewers> =>
  resolveReviewers(lookups(target).account, target.repository.owner, typed)

/** Undefined when there is nothing to assign. */
const assign = ({ api, path }: Target, number: number, assigned: Assigned): Answer<unknown> | undefined =>
  assigned.assignees === undefined && assigned.milestone === undefined
    ? undefined
    : api.send({ method: "PATCH", path: path("issues", number), body: assignmentFields(assigned) })

const open = (target: Target, { title, body, source, target: into, draft }: NewPullRequest): Answer<Pull> =>
  Effect.gen(function* () {
    const base = into ?? (yield* viewRepository(target)).defaultBranch
    const { qualifier, branch } = splitSource(source)
    // Only its full name tells a fork apart from this repository when one organisation owns both.
    const from = qualifier?.includes("/")
      ? { head: `${qualifier.split("/")[0]}:${branch}`, head_repo: qualifier }
      : { head: source.trim() }
    return yield* target.api
      .json(Pull, { method: "POST", path: target.path("pulls"), body: { title, body, ...from, base, draft } })
      .pipe(
        onStatus([422], (error) => {
          if (/already exists/.test(error.message)) return alreadyOpen(source, base)
          const missing = /field (head|base); code invalid/.exec(error.message)?.[1]
          if (missing === undefined) return error
          return refuse("NotFound", `GitHub has no branch ${missing === "head" ? source : base}; push it first.`)
        }),
      )
  })

const Ready = Schema.Struct({
  markPullRequestReadyForReview: Schema.Struct({ pullRequest: Schema.Struct({ isDraft: Schema.Literal(false) }) }),
})

export const editAdapter = (target: Target): EditAdapter<Pull> => ({
  lookups: lookups(target),
  findReviewers: (typed) => reviewersFor(target, typed),

  create: (wanted, assigned, reviewers) =>
    Effect.gen(function* () {
      const labels = yield* labelsForNew(target, wanted.labels)
      const opened = yield* open(target, wanted)
      const { number } = opened
      const applied = yield* applyLabels(target, opened, labels).pipe(
        orNotice(`Pull request #${number} was opened without its labels`, names(opened.labels)),
      )
      return {
        pull: { ...toPullRequest(opened), labels: applied },
        assign: assign(target, number, assigned),
        requestReviews: namesOf(reviewers).length === 0 ? undefined : askReviewers(target, number, [], reviewers),
      }
    }),

  save: (pull, { title, body, target: base }, assigned, reviewers) =>
    Effect.gen(function* () {
      const { number } = pull
      if (reviewers) yield* askReviewers(target, number, toPullRequest(pull).requestedReviewers, reviewers)
      yield* assign(target, number, assigned) ?? Effect.void
      const fields = { title, body, base: base === pull.base.ref ? undefined : base }
      const hasFields = Object.values(fields).some((value) => value !== undefined)
      const last = hasFields ? patchPull(target, number, fields) : readPull(target, number)
      const leavesStack = pull.stack !== null && fields.base !== undefined
      return yield* leavesStack ? splittingStack(target, number, last) : last
    }),

  markReady: (pull) =>
    Effect.gen(function* () {
      yield* requireUnmoved(target, pull.base.repo?.full_name)
      yield* target.api.graphql(Ready, {
        graphql: `mutation($id: ID!) {
            markPullRequestReadyForReview(input: { pullRequestId: $id }) { pullRequest { isDraft } }
          }`,
        variables: { id: pull.node_id },
      })
      return yield* readPull(target, pull.number)
    }),
})
