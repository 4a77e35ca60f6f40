import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { CheckState, Ci, CiJob, CiRun } from "../model.js"
import { maybe } from "../transport/api.js"
import type { RestRequest } from "../transport/service.js"
import { branches } from "./branches.js"
import { orNullIfDenied, type ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

/** A job, a trigger job or a commit status. */
export const Job = Schema.Struct({
  id: Schema.Int,
  name: Wire.Text,
  status: Wire.Text,
  allow_failure: Wire.MaybeFlag,
  description: Wire.MaybeText,
  failure_reason: Wire.MaybeText,
  started_at: Wire.MaybeText,
  finished_at: Wire.MaybeText,
  web_url: Wire.MaybeText,
  target_url: Wire.MaybeText,
  pipeline: maybe(Schema.Struct({ project_id: Wire.MaybeInt })),
  downstream_pipeline: maybe(Schema.Struct({ id: Schema.Int, project_id: Wire.MaybeInt, status: Wire.MaybeText })),
})
export type Job = typeof Job.Type

/** A manual job holds its pipeline up unless it is allowed to fail. An unknown status has not passed. */
export const toCheckState = (run: { readonly status: string; readonly allow_failure?: boolean | null }): CheckState => {
  switch (run.status) {
    case "success":
      return "passing"
    case "skipped":
      return "skipped"
    case "failed":
      return run.allow_failure ? "skipped" : "failing"
    case "canceled":
    case "canceling":
      return run.allow_failure ? "skipped" : "cancelled"
    case "manual":
      return run.allow_failure ? "skipped" : "pending"
    default:
      return "pending"
  }
}

/** A job, with the pipeline that it is in. */
type Listed = Job & { readonly hasLog: boolean; readonly pipelineId: string }

/**
 * A pipeline's jobs, oldest first. A trigger job has no log, and is followed by the jobs of its child pipeline, whose
 * failure it need not share. Another project's pipeline is not followed.
 */
export const jobsOf = (
  project: ProjectApi,
  root: RestRequest["path"],
  id: string | number,
): ForgeEffect<ReadonlyArray<Listed>> =>
  Effect.gen(function* () {
    // 19.2 renames `bridges` to `trigger_jobs`, and keeps the old route, which every version has.
    const list = (kind: "jobs" | "bridges") =>
      Listing.all(
        Listing.map(project.api.list(Schema.Array(Job), [...root, "pipelines", id, kind]), (job) => ({
          ...job,
          hasLog: kind === "jobs",
          pipelineId: String(id),
        })),
      )
    const withChildren = (job: Listed): ForgeEffect<ReadonlyArray<Listed>> => {
      const child = job.downstream_pipeline
      if (child === null || child.project_id === null || child.project_id !== job.pipeline?.project_id)
        return Effect.succeed([job])
      return Effect.map(jobsOf(project, root, child.id), (jobs) => [
        job,
        ...jobs.map((inner) => ({
          ...inner,
          name: `${job.name} / ${inner.name}`,
          allow_failure: inner.allow_failure || job.allow_failure,
        })),
      ])
    }
    const own = (yield* Effect.all([list("jobs"), list("bridges")], { concurrency: 2 })).flat()
    return (yield* Effect.forEach(
      own.sort((a, b) => a.id - b.id),
      withChildren,
      { concurrency: 4 },
    )).flat()
  })

/** Newest first. A merge request's pipelines run on refs of their own, which the filter for a branch leaves out. */
const pipelinesOf = (project: ProjectApi, branch: string | undefined): Listing.Listing<Wire.Pipeline> => {
  const list = (path: RestRequest["path"], query?: RestRequest["query"]) =>
    project.api.list(Schema.Array(Wire.Pipeline), project.path(...path), query)
  const onRef = list(["pipelines"], { ref: branch })
  if (branch === undefined) return onRef
  return Listing.unwrap(
    Effect.gen(function* () {
      const requests = (yield* orNullIfDenied(branches(project).pullsFrom(branch))) ?? []
      const ofRequests = yield* Effect.forEach(
        requests,
        ({ number }) => Listing.all(list(["merge_requests", number, "pipelines"])),
        { concurrency: 4 },
      )
      const others = ofRequests.flat().filter(({ ref }) => ref !== branch)
      if (others.length === 0) return onRef
      const options = { key: others.map(({ id }) => id), isItem: Schema.is(Wire.Pipeline) }
      return Listing.mapPages(onRef, options, ({ carried, items, isLast }) => {
        const [above, below] = [carried[0]?.id ?? Number.POSITIVE_INFINITY, isLast ? 0 : (items.at(-1)?.id ?? 0)]
        const between = others.filter(({ id }) => id < above && id > below)
        return { items: [...items, ...between].sort((a, b) => b.id - a.id), carry: items.slice(-1) }
      })
    }),
  )
}

const toRun = (pipeline: Wire.Pipeline): CiRun => ({
  id: String(pipeline.id),
  name: pipeline.name,
  state: toCheckState(pipeline),
  branch: pipeline.ref,
  head: pipeline.sha,
  event: pipeline.source,
  createdAt: pipeline.created_at,
  url: pipeline.web_url,
})

const toJob = (job: Job): CiJob => ({
  id: String(job.id),
  name: job.name,
  state: toCheckState(job),
  startedAt: job.started_at,
  finishedAt: job.finished_at,
  url: job.web_url,
})

export const ci = (project: ProjectApi): Ci => {
  const { api, path } = project
  return {
    runs: ({ branch } = {}) => Listing.map(pipelinesOf(project, branch), toRun),
    jobs: (id) => Listing.map(Listing.fromAll(jobsOf(project, path(), id)), toJob),
    log: (id) => Effect.map(api.send({ method: "GET", path: path("jobs", id, "trace") }), ({ body }) => body),
    rerun: (id, { failedOnly } = {}) =>
      Effect.gen(function* () {
        if (failedOnly === false) return yield* api.unsupported("ci.rerun:all", "rerun only the failed jobs")
        const jobs = yield* jobsOf(project, path(), id)
        // A retry leaves out the jobs that passed.
        if (!failedOnly && jobs.some(({ status }) => status === "success")) {
          return yield* api.unsupported("ci.rerun:all", "rerun only the failed jobs")
        }
        // With nothing to retry GitLab reports success all the same.
        const failed = jobs.filter(({ status }) => status === "failed" || status === "canceled")
        if (failed.length === 0) {
          return yield* refuse("Conflict", "The pipeline has no failed or cancelled job, so there is nothing to rerun.")
        }
        const retry = (id: string) => api.json(Wire.Pipeline, { method: "POST", path: path("pipelines", id, "retry") })
        // A retry does not reach into child pipelines.
        yield* Effect.forEach(new Set(failed.map((job) => job.pipelineId).filter((other) => other !== id)), retry)
        return toRun(yield* retry(id))
      }),
  }
}
