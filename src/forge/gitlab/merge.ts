// Merge, close, reopen and update the branch. GitLab's settings can silently override a merge, so they are read first.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { type ForgeEffect, onStatus, poll, refuse } from "../ForgeEffect.js"
import { ForgeError } from "../ForgeError.js"
import type { MergeOptions, QueueEntry } from "../model.js"
import { type MergeAdapter, type MergeOutcome, type PreparedMerge, scheduled } from "../review/merge.js"
import { noticeStillUpdating, requireDeletable } from "../review/pulls.js"
import { sanitize } from "../transport/status.js"
import { readBranch } from "./branches.js"
import { autoMergeWaits, checks } from "./checks.js"
import { isBeingChecked, readWhen, toMergeCommit, toPullRequest, updateMergeRequest } from "./pull.js"
import { listReviews } from "./reviews.js"
import type { ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

type Strategy = MergeOptions["strategy"]

// A request chooses only whether to squash. The project's method does the rest: only `ff` makes no merge commit.
const strategiesOf = ({ merge_method, squash_option }: Wire.Project): ReadonlyArray<Strategy> => {
  const unsquashed = merge_method === "ff" ? "rebase" : "merge"
  return squash_option === "always" ? ["squash"] : squash_option === "never" ? [unsquashed] : [unsquashed, "squash"]
}

const requireDeletableBranch = (project: ProjectApi, request: Wire.MergeRequest): ForgeEffect<void> =>
  Effect.gen(function* () {
    const name = request.source_branch
    yield* requireDeletable(toPullRequest(request), null)
    const branch = yield* readBranch(project, name)
    if (branch === null) return
    if (branch.default) yield* requireDeletable(toPullRequest(request), name)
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

const sendMerge = ({ api, path }: ProjectApi, request: Wire.MergeRequest, options: MergeOptions) =>
  api
    .json(Wire.MergeRequest, {
      method: "PUT",
      path: path("merge_requests", request.iid, "merge"),
      body: {
        sha: request.sha ?? undefined,
        squash: options.strategy === "squash",
        // Left out, the author's "delete source branch" checkbox would decide.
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
        const cause = detail === null || detail === "mergeable" ? "" : `: ${sanitize(detail)}`
        const next = detail === "need_rebase" ? "rebase the branch first" : "look at what blocks the merge request"
        return new ForgeError({
          reason: "Conflict",
          message: `GitLab would not merge (${status}${cause}); ${next}.`,
          status,
        })
      }),
    )

/** The merge call ignores `squash: false`, so the merge request's setting is changed, and restored on a refusal. */
const withSquash = <A>(
  project: ProjectApi,
  request: Wire.MergeRequest,
  squash: boolean,
  merging: ForgeEffect<A>,
): ForgeEffect<A> => {
  // A branch rule can override that setting.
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
      // Without a response the merge may be scheduled, and the setting must then stay.
      error._tag === "ForgeError" && error.reason !== "Unavailable" && error.reason !== "Undecodable"
        ? Effect.ignore(updateMergeRequest(project, request.iid, { squash: !squash }))
        : Effect.void,
    ),
  )
}

/** The setting for trains stays on, without effect, when merged-results pipelines are turned off. */
const hasTrain = (settings: Wire.Project): boolean =>
  settings.merge_trains_enabled === true && settings.merge_pipelines_enabled !== false

const TrainEntry = Schema.Struct({ status: Schema.String })

export const queueEntry = ({ api, path }: ProjectApi, number: number): ForgeEffect<QueueEntry | null> =>
  api.get(TrainEntry, path("merge_trains", "merge_requests", number)).pipe(
    Effect.map(({ status }) => (status.endsWith("merged") ? null : { state: status, position: null })),
    // An edition without trains returns 403.
    onStatus([403, 404], () => Effect.succeed(null)),
  )

/** The merge call would skip the train, and on older servers so would its auto-merge. */
const joinTrain = (
  project: ProjectApi,
  request: Wire.MergeRequest,
  options: MergeOptions,
  waits: boolean,
): ForgeEffect<MergeOutcome> =>
  Effect.gen(function* () {
    // The train's request has no field for the branch, so the merge request's own setting is changed.
    const remove_source_branch = options.deleteBranch ?? false
    if ((request.force_remove_source_branch ?? false) !== remove_source_branch) {
      yield* updateMergeRequest(project, request.iid, { remove_source_branch })
    }
    const squash = options.strategy === "squash"
    // Renamed in 17.11. GitLab refuses these when there is nothing to wait for.
    const body = {
      sha: request.sha ?? undefined,
      squash,
      ...(waits && { auto_merge: true, when_pipeline_succeeds: true }),
    }
    const path = project.path("merge_trains", "merge_requests", request.iid)
    yield* withSquash(project, request, squash, project.api.send({ method: "POST", path, body }))
    return scheduled
  })

const send = (
  project: ProjectApi,
  settings: Wire.Project,
  request: Wire.MergeRequest,
  options: MergeOptions,
): ForgeEffect<MergeOutcome> =>
  Effect.gen(function* () {
    const squash = options.strategy === "squash"
    const after = yield* withSquash(project, request, squash, sendMerge(project, request, options))
    if (after.state !== "merged" && after.state !== "locked" && !after.merge_when_pipeline_succeeds) {
      const cause = after.merge_error === null ? "" : ` (${sanitize(after.merge_error)})`
      return yield* refuse("Conflict", `GitLab did not merge${cause}; look at what blocks the merge request.`)
    }
    if (squash && settings.merge_method !== "ff") {
      yield* Feedback.notice("This project's merge method adds a merge commit on top of the squashed commit.")
    }
    return after.state === "merged" ? { outcome: "merged", mergeCommit: toMergeCommit(after) } : scheduled
  })

const prepareMerge = (
  project: ProjectApi,
  number: number,
  options: MergeOptions,
): ForgeEffect<PreparedMerge<Wire.MergeRequest>> =>
  Effect.gen(function* () {
    const settings = yield* project.details
    const allowed = strategiesOf(settings)
    if (!allowed.includes(options.strategy)) {
      const message = `The project's merge settings would override "${options.strategy}"; use ${allowed.join(" or ")}.`
      return yield* refuse("Conflict", message)
    }
    const request = yield* readWhen(project, number, (request) => !isBeingChecked(request))
    const { mergeability } = toPullRequest(request)
    const join = (waits: boolean) => joinTrain(project, request, options, waits)
    return {
      json: request,
      defaultBranch: settings.default_branch,
      queue: Effect.succeed(hasTrain(settings) ? { name: "merge train", alreadyJoined: false, join } : null),
      gate: Effect.succeed({
        checks: checks(project, request),
        reviews: listReviews(project, number),
        isBlocked: mergeability !== "mergeable",
        survivesPush: false,
        autoMergeWaits: (seen) =>
          Effect.succeed({ ...autoMergeWaits(settings, request, seen), forOtherRule: mergeability === "blocked" }),
      }),
      send: (waits) => send(project, settings, request, { ...options, auto: waits }),
    }
  })

const rebaseBranch = ({ api, path }: ProjectApi, before: Wire.MergeRequest): ForgeEffect<Wire.MergeRequest> =>
  Effect.gen(function* () {
    const route = path("merge_requests", before.iid)
    yield* api.send({ method: "PUT", path: [...route, "rebase"] })
    // The merge request learns of its new head only after the rebase has ended.
    const unfinished = ({ rebase_in_progress, sha, merge_error }: Wire.MergeRequest) =>
      rebase_in_progress === true || (sha === before.sha && merge_error === null)
    const read = api.get(Wire.MergeRequest, route, { include_rebase_in_progress: true })
    const after = yield* poll(read, { while: unfinished, seconds: 30 })
    if (unfinished(after)) return yield* Effect.as(noticeStillUpdating, after)
    if (after.sha !== before.sha) return after
    const cause = `GitLab did not rebase #${before.iid} (${sanitize(after.merge_error ?? "")})`
    return yield* refuse("Conflict", `${cause}; check it out, merge or rebase there, and push.`)
  })

export const mergeAdapter = (project: ProjectApi): MergeAdapter<Wire.MergeRequest> => ({
  prepareMerge: (number, options) => prepareMerge(project, number, options),
  prepareUpdate: (number, rebase) =>
    Effect.gen(function* () {
      const { api, path } = project
      if (!rebase) return yield* api.unsupported("pulls.updateBranch:merge", "ask for a rebase")
      const json = yield* api.get(Wire.MergeRequest, path("merge_requests", number), {
        include_diverged_commits_count: true,
      })
      return { json, isBehind: Effect.succeed(json.diverged_commits_count !== 0), send: rebaseBranch(project, json) }
    }),
  requireDeletable: (request) => requireDeletableBranch(project, request),
  setState: ({ iid }, state) =>
    updateMergeRequest(project, iid, { state_event: state === "open" ? "reopen" : "close" }),
})
