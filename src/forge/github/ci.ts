// The runs and jobs of GitHub Actions.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { MaybeText } from "../common/wire.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import { maybe, type RepoApi } from "../transport/api.js"
import { listWithTotal, numericId, RESULT_CAP } from "./server.js"

/** What runs, jobs and check runs share. */
export const Execution = Schema.Struct({
  id: Schema.Int,
  status: MaybeText,
  conclusion: MaybeText,
  html_url: MaybeText,
})

const conclusions: Readonly<Record<string, Model.CheckState>> = {
  success: "passing",
  neutral: "skipped",
  skipped: "skipped",
  cancelled: "cancelled",
  stale: "cancelled",
}

/** Any other conclusion, known (`timed_out`, `action_required`) or not, has not passed. */
export const stateOf = ({ status, conclusion }: typeof Execution.Type): Model.CheckState =>
  status !== "completed" || conclusion === null ? "pending" : (conclusions[conclusion] ?? "failing")

const Run = Schema.Struct({
  ...Execution.fields,
  name: MaybeText,
  head_branch: MaybeText,
  head_sha: Schema.String,
  event: MaybeText,
  created_at: MaybeText,
  workflow_id: maybe(Schema.Int),
  check_suite_id: maybe(Schema.Int),
})
export type Run = typeof Run.Type
const Runs = Schema.Struct({ total_count: Schema.Int, workflow_runs: Schema.Array(Run) })

const Job = Schema.Struct({ ...Execution.fields, name: Schema.String, started_at: MaybeText, completed_at: MaybeText })
const Jobs = Schema.Struct({ total_count: Schema.Int, jobs: Schema.Array(Job) })

const toRun = (run: typeof Run.Type): Model.CiRun => ({
  id: String(run.id),
  name: run.name,
  state: stateOf(run),
  branch: run.head_branch,
  head: run.head_sha,
  event: run.event,
  createdAt: run.created_at,
  url: run.html_url,
})

const toJob = (job: typeof Job.Type): Model.CiJob => ({
  id: String(job.id),
  name: job.name,
  state: stateOf(job),
  // A job that waits for a runner already has a start time.
  startedAt: job.status === "queued" ? null : job.started_at,
  finishedAt: job.completed_at,
  url: job.html_url,
})

export const listRuns = (
  { api, path }: RepoApi,
  query: { readonly branch?: string | undefined; readonly head_sha?: string | undefined },
): Listing.Listing<typeof Run.Type> =>
  listWithTotal(
    api,
    Runs,
    { path: path("actions", "runs"), query },
    (page) => Effect.succeed(page.workflow_runs),
    (query.branch ?? query.head_sha) === undefined ? undefined : RESULT_CAP,
  )

export const listJobs = ({ api, path }: RepoApi, runId: string): Listing.Listing<Model.CiJob> =>
  listWithTotal(api, Jobs, { path: path("actions", "runs", runId, "jobs") }, ({ jobs }) =>
    Effect.succeed(jobs.map(toJob)),
  )

export const viewRun = ({ api, path }: RepoApi, runId: string): ForgeEffect<Model.CiRun> =>
  Effect.flatMap(numericId("run", runId), (id) => Effect.map(api.get(Run, path("actions", "runs", id)), toRun))

export const ci = (repo: RepoApi): Model.Ci => {
  const { api, path } = repo
  return {
    runs: ({ branch } = {}) => Listing.map(listRuns(repo, { branch }), toRun),
    jobs: (runId) => Listing.unwrap(Effect.map(numericId("run", runId), (id) => listJobs(repo, id))),
    // The response is a redirect to a short-lived address, which the transport follows without the token.
    log: (jobId) =>
      numericId("job", jobId).pipe(
        Effect.flatMap((id) => api.send({ method: "GET", path: path("actions", "jobs", id, "logs") })),
        Effect.map(({ body }) => body),
      ),
    rerun: (runId, { failedOnly } = {}) =>
      Effect.gen(function* () {
        // Read first: just after the request, the run can still show its last attempt's conclusion.
        const run = yield* viewRun(repo, runId)
        yield* api.send({
          method: "POST",
          path: path("actions", "runs", run.id, failedOnly ? "rerun-failed-jobs" : "rerun"),
        })
        return { ...run, state: "pending" }
      }),
  }
}
