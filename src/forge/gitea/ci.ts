// Actions. Gitea's JSON follows GitHub's, and Forgejo's has names of its own.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type ForgeEffect, hasReason, messageMatches, onStatus, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { CheckState, Ci, CiJob, CiRun } from "../model.js"
import { many } from "../transport/api.js"
import type { RestRequest } from "../transport/service.js"
import type { GiteaRepo } from "./server.js"
import * as Wire from "./wire.js"

const progress = { id: Schema.Int, status: Schema.String, conclusion: Wire.MaybeText, html_url: Wire.MaybeText }

const GiteaRun = Schema.Struct({
  ...progress,
  event: Wire.MaybeText,
  head_sha: Schema.String,
  head_branch: Wire.MaybeText,
  /** Such as `ci.yml@refs/heads/main`. */
  path: Wire.MaybeText,
  created_at: Wire.MaybeText,
})

const ForgejoRun = Schema.Struct({
  ...progress,
  event: Wire.MaybeText,
  commit_sha: Schema.String,
  /** A branch, a tag or `#7`. */
  prettyref: Wire.MaybeText,
  workflow_id: Wire.MaybeText,
  created: Wire.MaybeText,
})

const Run = Schema.Union(GiteaRun, ForgejoRun)
const Runs = Schema.Struct({ workflow_runs: many(Run), total_count: Schema.Int })
const Job = Schema.Struct({
  ...progress,
  name: Schema.String,
  started_at: Wire.MaybeText,
  completed_at: Wire.MaybeText,
})
const Jobs = Schema.Struct({ jobs: many(Job), total_count: Schema.Int })

const states = new Map<string, CheckState>([
  ["success", "passing"],
  ["failure", "failing"],
  ["error", "failing"],
  ["warning", "failing"],
  ["skipped", "skipped"],
  ["cancelled", "cancelled"],
])

/** The state of a status, a run or a job. An unknown state has not passed. */
export const toState = (word: string): CheckState => states.get(word) ?? "pending"

const toRun = (run: typeof Run.Type): CiRun => ({
  id: String(run.id),
  state: toState(run.conclusion || run.status),
  event: run.event || null,
  url: run.html_url || null,
  ...("head_sha" in run
    ? {
        name: run.path?.split("@")[0] || null,
        branch: run.head_branch || null,
        head: run.head_sha,
        createdAt: Wire.time(run.created_at),
      }
    : {
        name: run.workflow_id || null,
        branch: run.prettyref?.replace(/^#\d+$/, "") || null,
        head: run.commit_sha,
        createdAt: Wire.time(run.created),
      }),
})

const toJob = (job: typeof Job.Type): CiJob => ({
  id: String(job.id),
  name: job.name,
  state: toState(job.conclusion || job.status),
  startedAt: Wire.time(job.started_at),
  finishedAt: Wire.time(job.completed_at),
  url: job.html_url || null,
})

const inBrowser = "use the Actions page in a browser"

const listRuns = ({ listWithTotal, path }: GiteaRepo, query: RestRequest["query"]): Listing.Listing<CiRun> =>
  listWithTotal(
    Runs,
    (body) => ({ items: body.workflow_runs.map(toRun), total: body.total_count }),
    path("actions", "runs"),
    query,
  )

const listJobs = ({ api, listWithTotal, forgejo, path }: GiteaRepo, runId: string): Listing.Listing<CiJob> => {
  const jobs = path("actions", "runs", runId, "jobs")
  return Listing.unwrap(
    Effect.map(forgejo, (forgejo) =>
      forgejo
        ? Listing.map(Listing.fromAll(api.get(Schema.Array(Job), jobs)), toJob)
        : listWithTotal(Jobs, (body) => ({ items: body.jobs.map(toJob), total: body.total_count }), jobs),
    ),
  )
}

export const jobsOfCommit = (repo: GiteaRepo, sha: string): ForgeEffect<ReadonlyArray<CiJob>> =>
  repo.requireFeature("ci.jobs", inBrowser).pipe(
    Effect.zipRight(Listing.all(listRuns(repo, { head_sha: sha }))),
    Effect.flatMap(Effect.forEach(({ id }) => Listing.all(listJobs(repo, id)), { concurrency: 4 })),
    Effect.map((jobs) => jobs.flat()),
  )

export const ci = (repo: GiteaRepo): Ci => {
  const { api, forgejo, requireFeature, path } = repo
  const viewRun = (runId: string) => Effect.map(api.get(Run, path("actions", "runs", runId)), toRun)
  // Forgejo 16 has logs but no route for one job, so its 404 would say nothing.
  const isMissing = (jobId: string) =>
    requireFeature("ci.jobs", inBrowser).pipe(
      Effect.zipRight(Effect.unlessEffect(api.send({ method: "GET", path: path("actions", "jobs", jobId) }), forgejo)),
      Effect.match({ onSuccess: () => false, onFailure: hasReason("NotFound") }),
    )
  return {
    runs: ({ branch } = {}) =>
      Listing.unwrap(
        Effect.map(Effect.zipRight(requireFeature("ci.runs", inBrowser), forgejo), (forgejo) =>
          forgejo && branch !== undefined
            ? Listing.filter(listRuns(repo, {}), (run) => run.branch === branch, branch)
            : listRuns(repo, { branch }),
        ),
      ),
    // A run that does not exist would have an empty list of jobs.
    jobs: (runId) =>
      Listing.unwrap(
        requireFeature("ci.jobs", inBrowser).pipe(Effect.zipRight(viewRun(runId)), Effect.as(listJobs(repo, runId))),
      ),
    log: (jobId) =>
      requireFeature("ci.log", inBrowser).pipe(
        Effect.zipRight(api.send({ method: "GET", path: path("actions", "jobs", jobId, "logs") })),
        Effect.map(({ body }) => body),
        // A job that does not exist is a 500, whose cause only an administrator is told.
        onStatus([500], (error) =>
          Effect.flatMap(isMissing(jobId), (missing) =>
            missing
              ? refuse("NotFound", `There is no job ${JSON.stringify(jobId)}; take an id from the jobs of a run.`)
              : error,
          ),
        ),
        Effect.catchIf(messageMatches(/job not started/), () =>
          refuse("NotFound", `Job ${jobId} has no log because it has not started; wait for a runner to take it.`),
        ),
      ),
    rerun: (runId, { failedOnly = false } = {}) =>
      Effect.gen(function* () {
        yield* requireFeature(failedOnly ? "ci.rerun:failedOnly" : "ci.rerun:all", inBrowser)
        const route = failedOnly ? "rerun-failed-jobs" : "rerun"
        yield* api.send({ method: "POST", path: path("actions", "runs", runId, route) })
        return yield* viewRun(runId)
      }),
  }
}
