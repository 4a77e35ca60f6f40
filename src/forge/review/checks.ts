import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type ForgeEffect, orNullIfMissing } from "../ForgeEffect.js"
import type * as Listing from "../listing.js"
import type { Check, Checks, Files } from "../model.js"
import type { RepoApi } from "../transport/api.js"

/** Sums checks up. A cancelled check has not passed, and only skipped checks are no checks. */
export const summariseChecks = (head: string | null, checks: ReadonlyArray<Check>): Checks => {
  const any = (state: Check["state"]) => checks.some((check) => check.state === state)
  const state =
    any("failing") || any("cancelled") ? "failing" : any("pending") ? "pending" : any("passing") ? "passing" : "none"
  return { head, state, checks }
}

/** A check that the target branch requires, and that nothing has reported. */
export const missingCheck = (name: string): Check => ({
  name,
  state: "pending",
  description: "Required, but not reported yet",
  url: null,
  jobId: null,
})

/** Whether a run or pipeline fails or waits for a reason that none of its visible jobs shows. */
export const isUnexplained = (whole: Check, jobs: ReadonlyArray<Check>): boolean =>
  summariseChecks(null, [...jobs, whole]).state !== summariseChecks(null, jobs).state

/** Another pull request, and whether its head has checks. */
export interface OtherPull {
  readonly number: number
  readonly state: string
  readonly updatedAt: string
  readonly hasChecks: ForgeEffect<boolean>
}

/** What shows whether a project checks its pull requests. No forge says so. */
export interface CheckHistory {
  /** Whether an earlier head of this pull request had checks. */
  readonly earlier: ForgeEffect<boolean>
  /** The latest to be updated first. The ended ones may include those that never merged. */
  readonly others: (state: "open" | "ended") => Listing.Listing<OtherPull>
  /** Whether the head holds a configuration that the forge's own CI runs for pull requests. */
  readonly configured: ForgeEffect<boolean>
}

/** How many commits or pull requests of a kind are asked for their checks. */
export const SAMPLE_SIZE = 5

/** Whether any of these reads gives true. A 404 counts as false. */
export const anyOf = (reads: ReadonlyArray<ForgeEffect<boolean>>): ForgeEffect<boolean> =>
  Effect.exists(reads, (read) => Effect.map(orNullIfMissing(read), Boolean), { concurrency: 4 })

const expectsChecks = (number: number, history: CheckHistory): ForgeEffect<boolean> =>
  Effect.gen(function* () {
    const latest = (state: "open" | "ended") =>
      Effect.map(orNullIfMissing(history.others(state).page({ limit: 20 })), (page) => page?.items ?? [])
    const [earlier, ended, open] = yield* Effect.all([anyOf([history.earlier]), latest("ended"), latest("open")], {
      concurrency: "unbounded",
    })
    if (earlier) return true
    const merged = ended.filter(({ state }) => state === "merged").slice(0, SAMPLE_SIZE)
    // An older one may date from a CI that the project has since given up.
    const since = Date.parse(merged[SAMPLE_SIZE - 1]?.updatedAt ?? "") || 0
    const unmerged = [...open, ...ended].filter(
      (other) => other.number !== number && other.state !== "merged" && Date.parse(other.updatedAt) >= since,
    )
    const reads = [...merged, ...unmerged.slice(0, SAMPLE_SIZE)].map(({ hasChecks }) => hasChecks)
    return yield* anyOf(merged.length === 0 ? [...reads, history.configured] : reads)
  })

/** CI takes a while to see a push. Until it does, an open pull request's checks are pending, and not absent. */
export const pendingIfExpected = (number: number, checks: Checks, history: CheckHistory): ForgeEffect<Checks> =>
  checks.checks.length > 0
    ? Effect.succeed(checks)
    : Effect.map(expectsChecks(number, history), (expected) => (expected ? { ...checks, state: "pending" } : checks))

const Directory = Schema.Array(Schema.Struct({ path: Schema.String }))

/** Whether an Actions workflow starts for a pull request, or for a push to any branch. */
const runsForPulls = (workflow: string): boolean => {
  const lines = workflow.split(/\r?\n/).map((line) => line.replace(/(^|\s)#.*/, ""))
  const start = lines.findIndex((line) => /^["']?on["']?\s*:/.test(line))
  if (start === -1) return false
  const end = lines.findIndex((line, index) => index > start && /^[^\s-]/.test(line))
  const events = lines.slice(start, end === -1 ? undefined : end).join("\n")
  return /\bpull_request(_target)?\b/.test(events) || (/\bpush\b/.test(events) && !/\b(branches|tags):/.test(events))
}

/** Whether a commit has such a workflow in one of these directories. */
export const hasPullWorkflow = (
  { api, path }: RepoApi,
  files: Files,
  rev: string,
  directories: ReadonlyArray<string>,
): ForgeEffect<boolean> =>
  Effect.gen(function* () {
    const listed = yield* Effect.forEach(directories, (directory) =>
      orNullIfMissing(api.get(Directory, path("contents", directory, "workflows"), { ref: rev })),
    )
    const workflows = listed.flatMap((entries) => entries ?? []).filter(({ path }) => /\.ya?ml$/.test(path))
    return yield* anyOf(
      workflows.map(({ path }) =>
        Effect.map(files.view(path, { rev }), (bytes) => runsForPulls(new TextDecoder().decode(bytes))),
      ),
    )
  })
