// Opens and edits pull requests. Labels, assignees and reviewers each have a route of their own.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { ResolvedAssignment } from "../common/assignments.js"
import { names } from "../common/wire.js"
import { type ForgeEffect, onStatus, orNotice, refuse } from "../ForgeEffect.js"
import type { NewPullRequest } from "../model.js"
import type { EditAdapter } from "../review/edit.js"
import { alreadyOpen, splitSource } from "../review/pulls.js"
import { namesOf, type Reviewers, requestReviews, resolveReviewers } from "../review/reviewers.js"
import type { RepoApi } from "../transport/api.js"
import { applyLabels, assignmentFields, labelsForNew, lookups } from "./metadata.js"
import { Pull, patchPull, readPull, toPullRequest } from "./pull.js"
import { viewRepository } from "./repositories.js"
import { requireUnmoved } from "./server.js"
import { splittingStack } from "./stacks.js"

export const reviewersFor = (repo: RepoApi, typed: ReadonlyArray<string>): ForgeEffect<Reviewers> =>
  resolveReviewers(lookups(repo).account, repo.repository.owner, typed)

/** Undefined when there is nothing to assign. */
const assign = (
  { api, path }: RepoApi,
  number: number,
  assigned: ResolvedAssignment,
): ForgeEffect<unknown> | undefined =>
  assigned.assignees === undefined && assigned.milestone === undefined
    ? undefined
    : api.send({ method: "PATCH", path: path("issues", number), body: assignmentFields(assigned) })

const open = (repo: RepoApi, { title, body, source, target: into, draft }: NewPullRequest): ForgeEffect<Pull> =>
  Effect.gen(function* () {
    const base = into ?? (yield* viewRepository(repo)).defaultBranch
    const { qualifier, branch } = splitSource(source)
    // Only its full name tells a fork apart from this repository when one organisation owns both.
    const from = qualifier?.includes("/")
      ? { head: `${qualifier.split("/")[0]}:${branch}`, head_repo: qualifier }
      : { head: source.trim() }
    return yield* repo.api
      .json(Pull, { method: "POST", path: repo.path("pulls"), body: { title, body, ...from, base, draft } })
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

export const editAdapter = (repo: RepoApi): EditAdapter<Pull> => ({
  lookups: lookups(repo),
  findReviewers: (typed) => reviewersFor(repo, typed),

  create: (wanted, assigned, reviewers) =>
    Effect.gen(function* () {
      const labels = yield* labelsForNew(repo, wanted.labels)
      const opened = yield* open(repo, wanted)
      const { number } = opened
      const applied = yield* applyLabels(repo, opened, labels).pipe(
        orNotice(`Pull request #${number} was opened without its labels`, names(opened.labels)),
      )
      return {
        pull: { ...toPullRequest(opened), labels: applied },
        assign: assign(repo, number, assigned),
        requestReviews: namesOf(reviewers).length === 0 ? undefined : requestReviews(repo, number, [], reviewers),
      }
    }),

  save: (pull, { title, body, target: base }, assigned, reviewers) =>
    Effect.gen(function* () {
      const { number } = pull
      if (reviewers) yield* requestReviews(repo, number, toPullRequest(pull).requestedReviewers, reviewers)
      yield* assign(repo, number, assigned) ?? Effect.void
      const fields = { title, body, base: base === pull.base.ref ? undefined : base }
      const hasFields = Object.values(fields).some((value) => value !== undefined)
      const last = hasFields ? patchPull(repo, number, fields) : readPull(repo, number)
      const leavesStack = pull.stack !== null && fields.base !== undefined
      return yield* leavesStack ? splittingStack(repo, number, last) : last
    }),

  markReady: (pull) =>
    Effect.gen(function* () {
      yield* requireUnmoved(repo, pull.base.repo?.full_name)
      yield* repo.api.graphql(Ready, {
        graphql: `mutation($id: ID!) {
            markPullRequestReadyForReview(input: { pullRequestId: $id }) { pullRequest { isDraft } }
          }`,
        variables: { id: pull.node_id },
      })
      return yield* readPull(repo, pull.number)
    }),
})
