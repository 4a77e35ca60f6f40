// A merge request's checks are the jobs and external statuses of its head pipeline.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type ForgeEffect, orNullIfMissing, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Check, Checks } from "../model.js"
import { type CheckHistory, isUnexplained, pendingIfExpected, summariseChecks } from "../review/checks.js"
import type { AutoMergeWaits } from "../review/gate.js"
import type { RestRequest } from "../transport/service.js"
import { Job, jobsOf, toCheckState } from "./ci.js"
import { toState, toSummary } from "./pull.js"
import { orNullIfDenied, type ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

const toCheck = (job: Job, jobId: string | null): Check => {
  const state = toCheckState(job)
  const tolerated = state === "skipped" && job.status === "failed" ? "failed, which is allowed" : null
  return {
    name: job.name,
    state,
    description: tolerated ?? (job.status === "manual" ? "manual" : (job.description ?? job.failure_reason)),
    url: job.web_url ?? job.target_url,
    jobId,
  }
}

/** The pipeline that a trigger job started, where it fails or waits and no listed job shows that. */
const downstream = (trigger: Job, found: ReadonlyArray<Check>): ReadonlyArray<Check> => {
  const { name, allow_failure, downstream_pipeline: started, web_url: url } = trigger
  // What is left to start by hand, such as another project's deployment, checks nothing.
  if (!started?.status || started.status === "manual") return []
  const state = toCheckState({ status: started.status, allow_failure })
  const whole = { name: `${name} / pipeline`, state, description: started.status, url, jobId: null }
  const shown = found.filter((check) => check.name === name || check.name.startsWith(`${name} / `))
  return isUnexplained(whole, shown) ? [whole] : []
}

/** The head pipeline stays that of an older commit until a push gets its own. */
const isCurrent = (
  { api }: ProjectApi,
  request: Wire.MergeRequest,
  pipeline: Wire.Pipeline,
  commit: RestRequest["path"],
): ForgeEffect<boolean> => {
  if (pipeline.sha === request.sha) return Effect.succeed(true)
  const kind = /^refs\/merge-requests\/\d+\/(merge|train)$/.exec(pipeline.ref ?? "")?.[1]
  if (kind === undefined) return Effect.succeed(false)
  // A train's commit may be squashed or rebased, so its parents say nothing. A push takes the merge request off the
  // train, and a success from before that must not count.
  if (kind === "train") {
    return Effect.succeed(
      pipeline.status !== "success" || request.state !== "opened" || !!request.merge_when_pipeline_succeeds,
    )
  }
  // Merged results are a commit of GitLab's making, which has the head as a parent.
  return Effect.map(
    orNullIfMissing(api.get(Wire.Commit, commit)),
    (made) => made?.parent_ids.some((parent) => parent === request.sha) ?? false,
  )
}

const history = ({ api, path, details }: ProjectApi, request: Wire.MergeRequest): CheckHistory => {
  const hasPipelines = ({ iid }: Wire.MergeRequest) =>
    Effect.map(
      api.get(Schema.Array(Schema.Unknown), path("merge_requests", iid, "pipelines"), { per_page: 1 }),
      (pipelines) => pipelines.length > 0,
    )
  return {
    earlier: request.detailed_merge_status?.startsWith("ci_") ? Effect.succeed(true) : hasPipelines(request),
    others: (state) =>
      Listing.map(
        api.list(Schema.Array(Wire.MergeRequest), path("merge_requests"), {
          state: state === "open" ? "opened" : "merged",
          order_by: "updated_at",
        }),
        (other) => ({ ...toSummary(other), hasChecks: hasPipelines(other) }),
      ),
    // A path of the project's own may lie in another project.
    configured: Effect.flatMap(details, ({ ci_config_path }) =>
      ci_config_path
        ? Effect.succeed(true)
        : Effect.as(
            api.get(Schema.Unknown, path("repository", "files", ".gitlab-ci.yml"), { ref: request.sha ?? "HEAD" }),
            true,
          ),
    ),
  }
}

/** What an auto-merge waits for: the head's pipeline while it runs, and any pipeline if one must succeed. */
export const autoMergeWaits = (
  settings: Wire.Project,
  request: Wire.MergeRequest,
  { checks }: Checks,
): Omit<AutoMergeWaits, "forOtherRule"> => {
  const mustSucceed = settings.only_allow_merge_if_pipeline_succeeds === true
  const status = request.head_pipeline?.status ?? ""
  const isHeld = mustSucceed
    ? status !== "success"
    : /^(created|waiting_for_resource|preparing|pending|running)$/.test(status)
  // A trigger job that has ended does not hold its pipeline back for its child.
  const isDetached = ({ name }: Check) =>
    checks.some((trigger) => trigger.state !== "pending" && name.startsWith(`${trigger.name} / `))
  return { forCheck: (check) => isHeld && !isDetached(check), forStart: mustSucceed }
}

export const checks = (project: ProjectApi, request: Wire.MergeRequest): ForgeEffect<Checks> =>
  Effect.gen(function* () {
    const { api } = project
    const { sha: head, head_pipeline: pipeline, target_project_id } = request
    const none = summariseChecks(head, [])
    const isOpen = toState(request) === "open"
    if (pipeline === undefined) {
      if ((yield* project.details).builds_access_level === "disabled") return none
      return yield* refuse(
        "Forbidden",
        "The project's pipelines are hidden from this account; use one that may see them.",
      )
    }
    if (pipeline === null) return isOpen ? yield* pendingIfExpected(request.iid, none, history(project, request)) : none

    // A fork's pipeline runs in the fork.
    const projectId = pipeline.project_id ?? target_project_id
    const commit = ["projects", projectId, "repository", "commits", pipeline.sha]
    if (!(yield* isCurrent(project, request, pipeline, commit))) return isOpen ? { ...none, state: "pending" } : none

    const query = { pipeline_id: pipeline.id, ref: pipeline.ref ?? undefined }
    const [jobs, statuses] = yield* Effect.zip(
      jobsOf(project, ["projects", projectId], pipeline.id),
      orNullIfDenied(Listing.all(api.list(Schema.Array(Job), [...commit, "statuses"], query))),
      { concurrent: true },
    )
    // Statuses repeat the jobs, and older servers add those of the commit's earlier pipelines: the last of a name counts.
    const external = new Map(statuses?.toSorted((a, b) => a.id - b.id).map((status) => [status.name, status]))
    for (const { name } of jobs) external.delete(name)
    const listed = jobs.map((job) =>
      toCheck(job, job.hasLog && projectId === target_project_id ? String(job.id) : null),
    )
    const found = [
      ...listed,
      ...jobs.flatMap((job) => downstream(job, listed)),
      ...Array.from(external.values(), (status) => toCheck(status, null)),
    ]

    // A pipeline can fail or wait for a reason that no visible job shows, such as an invalid configuration.
    const state = toCheckState(pipeline)
    const whole = { name: "pipeline", state, description: pipeline.yaml_errors, url: pipeline.web_url, jobId: null }
    const seen = summariseChecks(head, isUnexplained(whole, found) ? [...found, whole] : found)
    // `[skip ci]` leaves a pipeline without jobs, and the head untested.
    return isOpen && seen.checks.length === 0 ? { ...seen, state: "pending" } : seen
  })
