// Opens and edits pull requests. Labels, assignees and reviewers each have a route of their own.
import * as Effect from "effect/Effect"
import { type Answer, onStatus, orNotice, refuse } from "../answer.js"
import { type Assigned, noticeUnassigned, requireAssigned, resolveAssignment } from "../common/assignments.js"
import type { NewPullRequest, PullEdit, PullRequest } from "../model.js"
import { requireRetargetable, requireRetargeted } from "../review/branches.js"
import { alreadyOpen, splitSource } from "../review/pulls.js"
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
import { editBody } from "./conversations.js"
import { applyLabels, labelsForNew } from "./labels.js"
import { Pull, patchPull, readPull, toPullRequest } from "./pull.js"
import { viewRepository } from "./repositories.js"
import type { Target } from "./server.js"
import { splittingStack } from "./stacks.js"
import { names } from "./wire.js"

export const reviewersFor = (target: Target, typed: ReadonlyArray<string>): Answer<Reviewers> =>
  resolveReviewers(lookups(target).account, target.repository.owner, typed)

const isEmpty = ({ assignees, milestone }: Assigned): boolean => assignees === undefined && milestone === undefined

const assign = ({ api, path }: Target, number: number, assigned: Assigned): Answer<unknown> =>
  isEmpty(assigned)
    ? Effect.void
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

export const create = (target: Target, wanted: NewPullRequest): Answer<PullRequest> =>
  Effect.gen(function* () {
    const labels = yield* labelsForNew(target, wanted.labels)
    const assigned = yield* resolveAssignment(lookups(target), wanted)
    const reviewers = yield* reviewersFor(target, wanted.reviewers ?? [])
    const opened = yield* open(target, wanted)
    const { number } = opened
    const without = <A>(what: string, fallback: A) =>
      orNotice(`Pull request #${number} was opened without its ${what}`, fallback)
    const applied = yield* applyLabels(target, opened, labels).pipe(without("labels", names(opened.labels)))
    if (isEmpty(assigned) && namesOf(reviewers).length === 0) return { ...toPullRequest(opened), labels: applied }

    const succeeds = (what: string, step: Answer<unknown>) => without(what, false)(Effect.as(step, true))
    const isAssigned = yield* succeeds("assignees or milestone", assign(target, number, assigned))
    const isAsked = yield* succeeds("reviewers", askReviewers(target.api, target.path("pulls", number), [], reviewers))
    const pull = toPullRequest(
      yield* readPull(target, number).pipe(orNotice(`#${number} was opened, but not read back`, opened)),
    )
    if (isAssigned) yield* noticeUnassigned(assigned, pull)
    if (isAsked) yield* noticeUnasked(reviewers, number, pull.requestedReviewers)
    return pull
  })

export const edit = (target: Target, number: number, change: PullEdit): Answer<PullRequest> =>
  Effect.gen(function* () {
    const text = yield* editBody(change)
    const assigned = yield* resolveAssignment(lookups(target), change)
    const reviewers = yield* reviewersOfEdit((typed) => reviewersFor(target, typed), change)
    // This read also keeps the `issues` route from reaching an issue.
    const read = yield* readPull(target, number)
    const before = toPullRequest(read)
    if (change.target !== undefined) yield* requireRetargetable(branches(target), before, change.target)
    if (reviewers) yield* askReviewers(target.api, target.path("pulls", number), before.requestedReviewers, reviewers)
    yield* assign(target, number, assigned)
    const fields = { ...text, base: change.target === read.base.ref ? undefined : change.target }
    const hasFields = Object.values(fields).some((value) => value !== undefined)
    const last = hasFields ? patchPull(target, number, fields) : readPull(target, number)
    const leavesStack = read.stack !== null && fields.base !== undefined
    const pull = toPullRequest(yield* leavesStack ? splittingStack(target, number, last) : last)
    yield* requireRetargeted(pull, change.target)
    yield* requireAssigned(assigned, pull)
    yield* requireAsked(reviewers, number, pull.requestedReviewers)
    return pull
  })
