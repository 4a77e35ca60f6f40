// Checks are commit statuses, which Actions jobs post too.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { type ForgeEffect, hasReason } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Check, Checks } from "../model.js"
import {
  anyOf,
  type CheckHistory,
  hasPullWorkflow,
  missingCheck,
  pendingIfExpected,
  SAMPLE_SIZE,
  summariseChecks,
} from "../review/checks.js"
import { many } from "../transport/api.js"
import { listPulls, readBranch, requiredChecks } from "./branches.js"
import { jobsOfCommit, toState } from "./ci.js"
import { files } from "./files.js"
import { type Pull, readHead, toSummary } from "./pull.js"
import type { GiteaRepo } from "./server.js"
import * as Wire from "./wire.js"

const Combined = Schema.Struct({
  /** Of this page alone, as is `total_count`. */
  state: Wire.MaybeText,
  statuses: many(
    Schema.Struct({
      context: Schema.String,
      status: Schema.String,
      description: Wire.MaybeText,
      target_url: Wire.MaybeText,
    }),
  ),
})

const toChecks = ({ state, statuses }: typeof Combined.Type): ReadonlyArray<Check> =>
  statuses.map(({ context, status, description, target_url }) => ({
    name: context,
    // A warning is an allowed failure only where the server's combined state lets it through.
    state: status === "warning" && (state === "success" || state === "pending") ? "skipped" : toState(status),
    description: description || null,
    url: target_url || null,
    jobId: null,
  }))

/** The latest status of each context. */
export const statuses = ({ listWithTotal, path }: GiteaRepo, sha: string): ForgeEffect<ReadonlyArray<Check>> =>
  Listing.all(listWithTotal(Combined, (page) => ({ items: toChecks(page) }), path("commits", sha, "status")))

// The numbers in a job's address are not always its ids, so a status finds its job by the address itself.
const jobPage = (url: string | null): string | undefined => /\/actions\/runs\/\d+\/jobs\/\d+/.exec(url ?? "")?.[0]

const Timeline = Schema.NullOr(
  Schema.Array(Schema.NullOr(Schema.Struct({ type: Schema.String, body: Wire.MaybeText }))),
)

const Dated = Schema.NullOr(Schema.Array(Schema.Struct({ created_at: Schema.String })))

/** A fast-forward puts the head itself on the target, whose own checks then land on it. */
const hadChecksBefore = ({ api, path }: GiteaRepo, sha: string, merged: string | null): ForgeEffect<boolean> =>
  Effect.map(api.get(Dated, path("commits", sha, "statuses"), { sort: "oldest", limit: 1 }), (first) =>
    (first ?? []).some(({ created_at }) => Date.parse(created_at) < Date.parse(merged ?? "")),
  )

const history = (repo: GiteaRepo, number: number, head: string): CheckHistory => {
  const hasChecks = (sha: string | null) =>
    sha ? Effect.map(statuses(repo, sha), (posted) => posted.length > 0) : Effect.succeed(false)
  return {
    // The event of a push holds its commits, and that of a forced push the old head. Without paging, all arrive.
    earlier: Effect.flatMap(repo.api.get(Timeline, repo.path("issues", number, "timeline")), (events) => {
      const pushed = (events ?? []).flatMap((event) =>
        event?.type === "pull_push" ? (event.body?.match(/\b[0-9a-f]{40,64}\b/g) ?? []) : [],
      )
      return anyOf(
        [...new Set(pushed)]
          .filter((sha) => sha !== head)
          .slice(-SAMPLE_SIZE)
          .map(hasChecks),
      )
    }),
    others: (state) =>
      Listing.map(listPulls(repo, { state: state === "open" ? state : "closed", sort: "recentupdate" }), (other) => ({
        ...toSummary(other),
        hasChecks: Effect.flatMap(readHead(repo, other), (sha) =>
          sha && sha === other.merge_commit_sha ? hadChecksBefore(repo, sha, other.merged_at) : hasChecks(sha),
        ),
      })),
    configured: Effect.flatMap(repo.details, ({ has_actions }) =>
      has_actions ? hasPullWorkflow(repo, files(repo), head, [".forgejo", ".gitea", ".github"]) : Effect.succeed(false),
    ),
  }
}

/** The checks as they were posted, without the ids of their jobs. */
export const postedChecks = (repo: GiteaRepo, pull: Pull): ForgeEffect<Checks> =>
  Effect.gen(function* () {
    const head = yield* readHead(repo, pull)
    if (!head) return summariseChecks(null, [])
    const [posted, branch] = yield* Effect.zip(
      statuses(repo, head),
      pull.state === "open" ? readBranch(repo, pull.base.label ?? "") : Effect.succeed(null),
      { concurrent: true },
    )
    const missing = requiredChecks(branch, posted).flatMap(([name, found]) =>
      found.length === 0 ? [missingCheck(name)] : [],
    )
    const seen = summariseChecks(head, [...posted, ...missing])
    return pull.state === "open" ? yield* pendingIfExpected(pull.number, seen, history(repo, pull.number, head)) : seen
  })

export const checks = (repo: GiteaRepo, pull: Pull): ForgeEffect<Checks> =>
  Effect.gen(function* () {
    const { head, state, checks: posted } = yield* postedChecks(repo, pull)
    const isOwn = ({ url }: Check) => url?.startsWith("/") === true && jobPage(url) !== undefined
    const jobs =
      head !== null && posted.some(isOwn)
        ? yield* Effect.catchIf(
            jobsOfCommit(repo, head),
            hasReason("Forbidden", "Unauthenticated", "Unsupported"),
            () =>
              Effect.as(
                Feedback.notice("The checks have no job ids: this server does not list runs to this account."),
                [],
              ),
          )
        : []
    const ids = new Map(jobs.map(({ id, url }) => [jobPage(url), id]))
    const linked = posted.map((check) =>
      isOwn(check)
        ? { ...check, url: `${new URL(pull.html_url).origin}${check.url}`, jobId: ids.get(jobPage(check.url)) ?? null }
        : check,
    )
    return { head, state, checks: linked }
  })
