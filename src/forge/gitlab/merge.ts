// Merge, close and reopen. GitLab's settings can override a merge without a word, so they are read first.

import * as Effect from "effect/Effect"
import * as Feedback from "../../process/Feedback.js"
import type { Answer } from "../answer.js"
import { onStatus, refuse } from "../answer.js"
import { ForgeError } from "../ForgeError.js"
import type { Merged, MergeOptions, PullRequest } from "../model.js"
import {
  deleteSource,
  keptUntilMerged,
  requireLiveTarget,
  requireReopenable,
  requireUnneeded,
  withTargetChecked,
} from "../review/branches.js"
import {
  requireClosable,
  requireCoherent,
  requireDeletable,
  requireHead,
  requireNoMessage,
  requireOpen,
} from "../review/pulls.js"
import { type Evidence, requireGreen } from "../review/verdict.js"
import { quotable } from "../transport/status.js"
import { branches, readBranch } from "./branches.js"
import { awaited, checks } from "./checks.js"
import { isBeingChecked, readMergeRequest, readWhen, toMergeCommit, toPull, updateMergeRequest } from "./pull.js"
import { hasTrain, joinTrain } from "./queue.js"
import { listReviews } from "./reviews.js"
import type { Project } from "./server.js"
import { completed } from "./view.js"
import * as Wire from "./wire.js"

type Strategy = MergeOptions["strategy"]

// A request chooses only whether to squash. The project's method does the rest: only `ff` makes no merge commit.
const strategiesOf = ({ merge_method, squash_option }: Wire.Project): ReadonlyArray<Strategy> => {
  const unsquashed = merge_method === "ff" ? "rebase" : "merge"
  return squash_option === "always" ? ["squash"] : squash_option === "never" ? [unsquashed] : [unsquashed, "squash"]
}

/** Refuses beforehand to delete a branch that must stay. */
const requireDeletableBranch = (project: Project, request: Wire.MergeRequest): Answer<void> =>
  Effect.gen(function* () {
    const name = request.source_branch
    yield* requireDeletable(toPull(request), null)
    const branch = yield* readBranch(project, name)
    if (branch === null) return
    if (branch.default) yield* requireDeletable(toPull(request), name)
    if (branch.protected || branch.can_push === false) {
      return yield* refuse("Forbidden", `The branch ${name} is protected from this account; leave it undeleted.`)
    }
    if (branch.commit.id === request.sha) return
    return yield* refuse("Conflict", `The branch ${name} has moved past the merge request; look at its new commits.`)
  })

/** GitLab takes a commit's message whole, so a message alone gets the merge request's title. */
const commitMessage = (request: Wire.MergeRequest, { strategy, title, message }: MergeOptions) => {
  if ((title ?? message) === undefined) return {}
  const whole = [title?.trim() ?? request.title, message].filter(Boolean).join("\n\n")
  return strategy === "squash" ? { squash_commit_message: whole } : { merge_commit_message: whole }
}

const sendMerge = ({ api, path }: Project, request: Wire.MergeRequest, options: MergeOptions) =>
  api
    .json(Wire.MergeRequest, {
      method: "PUT",
      path: path("merge_requests", request.iid, "merge"),
      body: {
        sha: request.sha ?? undefined,
        squash: options.strategy === "squash",
        // Left out, the author's "delete source branch" box would decide.
        should_remove_source_branch: (options.auto && options.deleteBranch) ?? false,
        ...commitMessage(request, options),
        // Renamed in 17.11. A server that knew neither name would merge at once.
        ...(options.auto ? { auto_merge: true, merge_when_pipeline_succeeds: true } : {}),
      },
    })
    .pipe(
      onStatus([401, 405, 406, 422], (error) => {
        const { status } = error
        // A moved project answers every write with 405.
        if (error.message.includes("moved project")) return error
        // The same token has just read the merge request, so this 401 is about the role.
        if (status === 401) {
          const message = `GitLab answered 401: the account may not merge into ${request.target_branch}; ask a maintainer.`
          return new ForgeError({ reason: "Forbidden", message, status })
        }
        const detail = request.detailed_merge_status
        const cause = detail === null || detail === "mergeable" ? "" : `: ${quotable(detail)}`
        const next = detail === "need_rebase" ? "rebase the branch first" : "look at what blocks the merge request"
        return new ForgeError({
          reason: "Conflict",
          message: `GitLab would not merge (${status}${cause}); ${next}.`,
          status,
        })
      }),
    )

/** The merge call ignores `squash: false`, so the merge request's own box is set first, and put back on a refusal. */
const withSquash = <A>(
  project: Project,
  request: Wire.MergeRequest,
  squash: boolean,
  merging: Answer<A>,
): Answer<A> => {
  // A branch rule can override the box.
  const unlessOverridden = ({ squash_on_merge, target_branch }: Wire.MergeRequest) =>
    (squash_on_merge ?? squash) === squash
      ? merging
      : refuse(
          "Conflict",
          `A rule of ${target_branch} ${squash ? "forbids" : "requires"} squashing; change the strategy.`,
        )
  if ((request.squash ?? false) === squash) return unlessOverridden(request)
  return Effect.flatMap(updateMergeRequest(project, request.iid, { squash }), (updated) =>
    Effect.tapError(unlessOverridden(updated), (error) =>
      // Without an answer the merge may be scheduled, and the box must then stay.
      error._tag === "ForgeError" && error.reason !== "Unavailable" && error.reason !== "Undecodable"
        ? Effect.ignore(updateMergeRequest(project, request.iid, { squash: !squash }))
        : Effect.void,
    ),
  )
}

/** A train has no way to be told about the branch, so the merge request's own box is set. */
const board = (project: Project, request: Wire.MergeRequest, options: MergeOptions, waits: boolean): Answer<Merged> =>
  Effect.gen(function* () {
    yield* requireNoMessage(options)
    const remove_source_branch = options.deleteBranch ?? false
    if ((request.force_remove_source_branch ?? false) !== remove_source_branch) {
      yield* updateMergeRequest(project, request.iid, { remove_source_branch })
    }
    const squash = options.strategy === "squash"
    yield* withSquash(project, request, squash, joinTrain(project, request, { squash, waits }))
    return { number: request.iid, outcome: "scheduled", mergeCommit: null, head: request.sha, url: request.web_url }
  })

/** Whether the merge has to wait, for the pipeline or for another rule. */
const judge = (
  project: Project,
  settings: Wire.Project,
  request: Wire.MergeRequest,
  options: MergeOptions,
): Answer<boolean> =>
  Effect.gen(function* () {
    const pull = toPull(request)
    yield* requireLiveTarget(yield* withTargetChecked(branches(project), pull, settings.default_branch))
    if (hasTrain(settings) && !options.auto) {
      const message = `${request.target_branch} takes changes through a merge train; ask for an auto-merge to join it.`
      return yield* refuse("Conflict", message)
    }
    const evidence: Evidence = {
      checks: checks(project, request),
      reviews: listReviews(project, request.iid),
      isBlocked: pull.mergeability !== "mergeable",
      outlivesPush: false,
      awaited: (seen) =>
        Effect.succeed({
          ...awaited(settings, request, seen),
          otherwise: hasTrain(settings) || pull.mergeability === "blocked",
        }),
    }
    const { pending } = yield* requireGreen(request.iid, evidence, options)
    return options.auto === true && (pending || pull.mergeability !== "mergeable")
  })

export const merge = (project: Project, number: number, options: MergeOptions): Answer<Merged> =>
  Effect.gen(function* () {
    yield* requireCoherent(options)
    const settings = yield* project.details
    const allowed = strategiesOf(settings)
    if (!allowed.includes(options.strategy)) {
      const message = `The project's merge settings would override "${options.strategy}"; use ${allowed.join(" or ")}.`
      return yield* refuse("Conflict", message)
    }
    const request = yield* readWhen(project, number, (request) => !isBeingChecked(request))
    const before = toPull(request)
    yield* requireOpen(before, "merge")
    if (options.expectedHead !== undefined) yield* requireHead(request.sha, options.expectedHead)
    if (options.deleteBranch) yield* requireDeletableBranch(project, request)
    if (options.deleteBranch && options.auto) yield* requireUnneeded(branches(project), before)
    const waits = !options.bypass && (yield* judge(project, settings, request, options))
    if (!options.bypass && hasTrain(settings)) return yield* board(project, request, options, waits)
    const squash = options.strategy === "squash"
    const after = yield* withSquash(project, request, squash, sendMerge(project, request, { ...options, auto: waits }))
    if (after.state !== "merged" && after.state !== "locked" && !after.merge_when_pipeline_succeeds) {
      const cause = after.merge_error === null ? "" : ` (${quotable(after.merge_error)})`
      return yield* refuse("Conflict", `GitLab did not merge${cause}; look at what blocks the merge request.`)
    }
    if (squash && settings.merge_method !== "ff") {
      yield* Feedback.notice("This project's merge method adds a merge commit on top of the squashed commit.")
    }
    const outcome = after.state === "merged" ? "merged" : "scheduled"
    if (options.deleteBranch && !waits) {
      yield* outcome === "merged"
        ? deleteSource(branches(project), { ...before, state: "merged" })
        : keptUntilMerged(before)
    }
    return { number, outcome, mergeCommit: toMergeCommit(after), head: request.sha, url: after.web_url }
  })

const setState = (project: Project, number: number, state_event: "close" | "reopen"): Answer<PullRequest> =>
  Effect.flatMap(updateMergeRequest(project, number, { state_event }), (after) =>
    after.state === (state_event === "close" ? "closed" : "opened")
      ? completed(project, after)
      : refuse("Conflict", `GitLab left the merge request ${after.state}; look at its present state.`),
  )

export const close = (project: Project, number: number, deleteBranch: boolean): Answer<PullRequest> =>
  Effect.gen(function* () {
    const request = yield* readMergeRequest(project, number)
    yield* requireClosable(toPull(request))
    if (deleteBranch) yield* requireDeletableBranch(project, request)
    const closed = yield* setState(project, number, "close")
    if (deleteBranch) yield* deleteSource(branches(project), closed)
    return closed
  })

export const reopen = (project: Project, number: number): Answer<PullRequest> =>
  Effect.gen(function* () {
    const pull = yield* completed(project, yield* readMergeRequest(project, number))
    if (pull.state === "open") return pull
    yield* requireReopenable(branches(project), pull)
    return yield* setState(project, number, "reopen")
  })
