// A merge request's checks are the jobs and external statuses of its head pipeline.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { type Answer, orNullIfMissing } from "../answer.js"
import * as Listing from "../listing.js"
import type { Check, Checks } from "../model.js"
import { isUnexplained, summariseChecks } from "../review/checks.js"
import type { RestRequest } from "../transport/service.js"
import { Job, jobsOf, toCheckState } from "./ci.js"
import { readMergeRequest } from "./pull.js"
import { orNullIfWithheld, type Project } from "./server.js"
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

/** The head pipeline stays that of an older commit until a push gets its own. */
const isCurrent = (
  { api }: Project,
  request: Wire.MergeRequest,
  pipeline: Wire.Pipeline,
  commit: RestRequest["path"],
): Answer<boolean> => {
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

export const checks = (project: Project, number: number): Answer<Checks> =>
  Effect.gen(function* () {
    const { api } = project
    const request = yield* readMergeRequest(project, number)
    const { sha: head, head_pipeline: pipeline, target_project_id } = request
    const none = (why: string) => Effect.as(Feedback.notice(why), summariseChecks(head, []))
    if (pipeline === undefined)
      return yield* none("The project's pipelines are turned off or hidden from this account.")
    if (pipeline === null) return summariseChecks(head, [])

    // A fork's pipeline runs in the fork.
    const projectId = pipeline.project_id ?? target_project_id
    const commit = ["projects", projectId, "repository", "commits", pipeline.sha]
    if (!(yield* isCurrent(project, request, pipeline, commit))) {
      return yield* none(`The latest pipeline (${pipeline.id}) ran on an older commit, not on the head.`)
    }

    const query = { pipeline_id: pipeline.id, ref: pipeline.ref ?? undefined }
    const [jobs, statuses] = yield* Effect.zip(
      jobsOf(project, ["projects", projectId], pipeline.id),
      orNullIfWithheld(Listing.all(api.list(Schema.Array(Job), [...commit, "statuses"], query))),
      { concurrent: true },
    )
    // Statuses repeat the jobs, and older servers add those of the commit's earlier pipelines: the last of a name counts.
    const external = new Map(statuses?.toSorted((a, b) => a.id - b.id).map((status) => [status.name, status]))
    for (const { name } of jobs) external.delete(name)
    const found = [
      ...jobs.map((job) => toCheck(job, job.hasLog && projectId === target_project_id ? String(job.id) : null)),
      ...Array.from(external.values(), (status) => toCheck(status, null)),
    ]

    // A pipeline can fail or wait for a reason that no visible job shows, such as an invalid configuration.
    const state = toCheckState(pipeline)
    const whole = { name: "pipeline", state, description: pipeline.yaml_errors, url: pipeline.web_url, jobId: null }
    return summariseChecks(head, isUnexplained(whole, found) ? [...found, whole] : found)
  })
