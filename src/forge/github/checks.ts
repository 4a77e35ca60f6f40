// A commit's checks are its check runs and its statuses, and also what has yet to report: workflow runs without jobs,
// and required checks. The combined status's own state is never used: it leaves the check runs out.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { MaybeText } from "../common/wire.js"
import { type ForgeEffect, hasReason, onStatus, orElseOn, orNullIfMissing, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import {
  anyOf,
  type CheckHistory,
  hasPullWorkflow,
  isUnexplained,
  missingCheck,
  pendingIfExpected,
  SAMPLE_SIZE,
  summariseChecks,
} from "../review/checks.js"
import { many, maybe, type RepoApi } from "../transport/api.js"
import { readBranch } from "./branches.js"
import { Execution, listJobs, listRuns, type Run, stateOf } from "./ci.js"
import { files } from "./files.js"
import { Pull, toSummary } from "./pull.js"
import { listWithTotal } from "./server.js"

const Total = Schema.Struct({ total_count: Schema.Int })
const Commits = Schema.Array(Schema.Struct({ sha: Schema.String }))
const Runs = Schema.Struct({ workflow_runs: many(Schema.Struct({ created_at: Schema.String })) })

// A fine-grained token reads only some kinds of checks.
const orNoIfHidden = (read: ForgeEffect<boolean>): ForgeEffect<boolean> => read.pipe(orElseOn(["Forbidden"], false))

/** Where GitHub shows whether a repository checks its pull requests. */
const history = (repo: RepoApi, { number, head, created_at }: Pull): CheckHistory => {
  const { api, path } = repo
  const any = (route: ReadonlyArray<string>, query = {}) =>
    orNoIfHidden(
      Effect.map(api.get(Total, path(...route), { ...query, per_page: 1 }), ({ total_count }) => total_count > 0),
    )
  const hasChecks = (sha: string) =>
    anyOf([
      any(["commits", sha, "check-runs"]),
      any(["commits", sha, "status"]),
      any(["actions", "runs"], { head_sha: sha }),
    ])
  return {
    earlier: anyOf([
      // A forced push leaves no earlier head among the commits.
      api.get(Runs, path("actions", "runs"), { branch: head.ref, event: "pull_request", per_page: 1 }).pipe(
        Effect.map(({ workflow_runs }) =>
          workflow_runs.some((run) => Date.parse(run.created_at) >= Date.parse(created_at)),
        ),
        orNoIfHidden,
      ),
      Effect.flatMap(Listing.all(api.list(Commits, path("pulls", number, "commits"))), (commits) =>
        anyOf(
          commits
            .filter(({ sha }) => sha !== head.sha)
            .slice(-SAMPLE_SIZE)
            .map(({ sha }) => hasChecks(sha)),
        ),
      ),
    ]),
    others: (state) =>
      Listing.map(
        api.list(Schema.Array(Pull), path("pulls"), {
          state: state === "open" ? state : "closed",
          sort: "updated",
          direction: "desc",
        }),
        (other) => ({ ...toSummary(other), hasChecks: hasChecks(other.head.sha) }),
      ),
    configured: orNoIfHidden(hasPullWorkflow(repo, files(repo), head.sha, [".github"])),
  }
}

const CheckRun = Schema.Struct({
  ...Execution.fields,
  name: Schema.String,
  output: maybe(Schema.Struct({ title: MaybeText })),
  app: maybe(Schema.Struct({ slug: MaybeText })),
  check_suite: maybe(Schema.Struct({ id: Schema.Int })),
})
type CheckRun = typeof CheckRun.Type
const CheckRuns = Schema.Struct({ total_count: Schema.Int, check_runs: Schema.Array(CheckRun) })

const Status = Schema.Struct({
  context: Schema.String,
  state: Schema.String,
  description: MaybeText,
  target_url: MaybeText,
})
const Statuses = Schema.Struct({ total_count: Schema.Int, statuses: Schema.Array(Status) })

const Rule = Schema.Struct({
  parameters: maybe(Schema.Struct({ required_status_checks: many(Schema.Struct({ context: Schema.String })) })),
})

/** A check, and the suite that ties it to a workflow run. */
interface Reported {
  readonly check: Model.Check
  readonly suite: number | null
}

const fromCheckRun = (run: CheckRun): Model.Check => ({
  name: run.name,
  state: stateOf(run),
  description: run.output?.title ?? null,
  url: run.html_url,
  jobId: run.app?.slug === "github-actions" ? String(run.id) : null,
})

const fromStatus = ({ context, state, description, target_url }: typeof Status.Type): Model.Check => ({
  name: context,
  state: state === "success" ? "passing" : state === "pending" ? "pending" : "failing",
  description,
  url: target_url,
  jobId: null,
})

const fromRun = (run: Run): Model.Check => {
  const unapproved = run.conclusion === "action_required" || run.status === "action_required"
  return {
    name: run.name ?? `run ${run.id}`,
    state: unapproved ? "pending" : stateOf(run),
    description: unapproved ? "Waits for a maintainer to approve it" : (run.conclusion ?? run.status),
    url: run.html_url,
    jobId: null,
  }
}

/** The runs with which a workflow started again for the same commit, branch and event, and did something. */
const rerunsOf = (run: Run, runs: ReadonlyArray<Run>): ReadonlyArray<Run> =>
  runs.filter(
    (other) =>
      other.id > run.id &&
      stateOf(other) !== "skipped" &&
      other.workflow_id === run.workflow_id &&
      other.event === run.event &&
      other.head_branch === run.head_branch,
  )

/**
 * The jobs of an earlier run stay in the list. One still counts where the later run skipped it, as a run for a new label
 * may. A job that was cancelled before its matrix was expanded has a name that no later one has.
 */
const isSuperseded = ({ check, suite }: Reported, runs: ReadonlyArray<Run>, all: ReadonlyArray<Reported>): boolean => {
  const run = runs.find(({ check_suite_id }) => suite !== null && check_suite_id === suite)
  return (run === undefined ? [] : rerunsOf(run, runs)).some((later) => {
    const again = all.find((it) => it.suite === later.check_suite_id && it.check.name === check.name)
    if (again !== undefined) return again.check.state !== "skipped" || check.state === "skipped"
    return check.state === "cancelled" || stateOf(later) === "pending"
  })
}

const unlessHidden = <A>(consequence: string, read: ForgeEffect<A>): ForgeEffect<A | null> =>
  Effect.catchIf(read, hasReason("Forbidden", "NotFound"), () => Effect.as(Feedback.notice(consequence), null))

const checkRuns = ({ api, path }: RepoApi, sha: string): ForgeEffect<ReadonlyArray<Reported>> =>
  Listing.all(
    listWithTotal(api, CheckRuns, { path: path("commits", sha, "check-runs") }, (page) =>
      Effect.succeed(page.check_runs.map((run) => ({ check: fromCheckRun(run), suite: run.check_suite?.id ?? null }))),
    ),
  )

/** Stands in for the check runs, which no fine-grained token can be granted. */
const jobsOf = (repo: RepoApi, runs: ReadonlyArray<Run>): ForgeEffect<ReadonlyArray<Reported>> =>
  Effect.forEach(
    runs,
    (run) =>
      Effect.map(Listing.all(listJobs(repo, String(run.id))), (jobs) =>
        jobs.map(({ id, name, state, url }) => ({
          check: { name, state, description: null, url, jobId: id },
          suite: run.check_suite_id,
        })),
      ),
    { concurrency: 4 },
  ).pipe(
    Effect.map((jobs) => jobs.flat()),
    Effect.zipLeft(
      Feedback.notice(
        "This token may not read check runs, so the checks of apps other than GitHub Actions are unseen.",
      ),
    ),
  )

/** In a stack, every pull request is held to the rules of the branch that the stack goes into. */
const rulesBranch = ({ stack, base }: Pull): string => (stack ?? { base }).base.ref

/** The checks that the target's protection and its rulesets require. */
export const requiredChecks = (repo: RepoApi, pull: Pull): ForgeEffect<ReadonlyArray<string>> => {
  const branch = rulesBranch(pull)
  const rules = Listing.all(repo.api.list(Schema.Array(Rule), repo.path("rules", "branches", branch))).pipe(
    // An old server has no rulesets, and neither has a private repository on the free plan.
    onStatus([403, 404], (error) =>
      error.status === 404 || /upgrade to/i.test(error.message) ? Effect.succeed([]) : Effect.fail(error),
    ),
  )
  return Effect.zipWith(
    readBranch(repo, branch),
    rules,
    (found, rules) => {
      const classic = found?.protection?.required_status_checks
      const ruled = rules.flatMap(({ parameters }) => parameters?.required_status_checks ?? [])
      const contexts = classic?.enforcement_level === "off" ? [] : (classic?.contexts ?? [])
      return [...new Set([...contexts, ...ruled.map(({ context }) => context)])]
    },
    { concurrent: true },
  )
}

/** GitHub calls a pull request unstable while any check has not passed, also one that the token may not read. */
const unreadableCheck: Model.Check = {
  name: "(unreadable)",
  state: "failing",
  description: "It has failed or not finished, and this token may not read it",
  url: null,
  jobId: null,
}

export const checks = (repo: RepoApi, pull: Pull): ForgeEffect<Model.Checks> =>
  Effect.gen(function* () {
    const { api, path } = repo
    const { sha } = pull.head
    const isOpen = pull.state === "open"
    const [visible, listed, statuses, required] = yield* Effect.all(
      [
        checkRuns(repo, sha).pipe(orElseOn(["Forbidden"], null)),
        unlessHidden(
          "The workflow runs could not be read, so one that has not started is unseen.",
          Listing.all(listRuns(repo, { head_sha: sha })),
        ),
        // An emulator may lack the route.
        orNullIfMissing(
          Listing.all(
            listWithTotal(api, Statuses, { path: path("commits", sha, "status") }, (page) =>
              Effect.succeed(page.statuses),
            ),
          ),
        ),
        unlessHidden(
          `The rules of ${rulesBranch(pull)} could not be read, so a required check that has not reported is unseen.`,
          isOpen ? requiredChecks(repo, pull) : Effect.succeed([]),
        ),
      ],
      { concurrency: "unbounded" },
    )
    if (visible === null && (listed === null || statuses === null)) {
      return yield* refuse("Forbidden", "This token may not read the checks; let it read Actions and commit statuses.")
    }
    const runs = listed ?? []
    const all = visible ?? (yield* jobsOf(repo, runs))
    const reported = all.filter((it) => !isSuperseded(it, runs, all))
    const current = runs.filter((run) => rerunsOf(run, runs).length === 0)
    const unexplained = current.flatMap((run) => {
      const whole = fromRun(run)
      const jobs = reported.filter(({ suite }) => suite === run.check_suite_id).map(({ check }) => check)
      return whole.state !== "passing" && isUnexplained(whole, jobs) ? [whole] : []
    })
    const posted = [...reported.map(({ check }) => check), ...(statuses ?? []).map(fromStatus)]
    const missing = (required ?? []).filter((name) => !posted.some((check) => check.name === name))
    const seen = summariseChecks(sha, [...posted, ...unexplained, ...missing.map(missingCheck)])
    if (
      visible === null &&
      pull.mergeable_state === "unstable" &&
      seen.state !== "failing" &&
      seen.state !== "pending"
    ) {
      return summariseChecks(sha, [...seen.checks, unreadableCheck])
    }
    return isOpen ? yield* pendingIfExpected(pull.number, seen, history(repo, pull)) : seen
  })
