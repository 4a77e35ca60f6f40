// What Gitea's JSON of a pull request leaves out. Its `mergeable` looks at no rule. After a push to either branch it
// looks for conflicts in the background, and until it has done so it answers exactly as it does for a conflict.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { type ForgeEffect, orElseOn, poll } from "../ForgeEffect.js"
import type { PullRequest } from "../model.js"
import { blockIfTargetMerged } from "../review/branches.js"
import { type Branch, branches, isBehind, readBranch, requiredChecks } from "./branches.js"
import { statuses } from "./checks.js"
import { type Pull, readHead, readPull, toPullRequest, toSummary } from "./pull.js"
import { allReviews, awaitedReviewers } from "./reviews.js"
import type { GiteaRepo } from "./server.js"
import * as Wire from "./wire.js"

type Mergeability = Pick<PullRequest, "mergeability" | "mergeDetail">

const Protection = Schema.Struct({
  block_on_outdated_branch: Wire.MaybeFlag,
  block_on_rejected_reviews: Wire.MaybeFlag,
  block_on_official_review_requests: Wire.MaybeFlag,
  ignore_stale_approvals: Wire.MaybeFlag,
})

const mergeable: Mergeability = { mergeability: "mergeable", mergeDetail: null }
const blocked = (mergeDetail: string): Mergeability => ({ mergeability: "blocked", mergeDetail })

/** The whole of a branch's rule, or null for an account that is no admin. */
const readProtection = ({ api, path }: GiteaRepo, { effective_branch_protection_name: name }: Branch) =>
  name
    ? api.get(Protection, path("branch_protections", name)).pipe(orElseOn(["Forbidden"], null))
    : Effect.succeed(null)

export const checkProtection = (repo: GiteaRepo, pull: Pull): ForgeEffect<Mergeability> =>
  Effect.gen(function* () {
    const branch = yield* readBranch(repo, pull.base.label ?? "")
    if (!branch?.protected) return mergeable
    const [rule, reviews, posted, behind] = yield* Effect.all(
      [
        readProtection(repo, branch),
        allReviews(repo, pull.number),
        branch.enable_status_check && pull.head.sha ? statuses(repo, pull.head.sha) : Effect.succeed([]),
        isBehind(repo, pull),
      ],
      { concurrency: "unbounded" },
    )
    const official = (state: string) => reviews.filter((one) => one.state === state && one.official && !one.dismissed)
    const approvals = official("APPROVED").filter(({ stale }) => !(stale && rule?.ignore_stale_approvals))
    if (approvals.length < (branch.required_approvals ?? 0)) return blocked("approvals required")
    const unmet = requiredChecks(branch, posted).some(
      ([, checks]) => checks.length === 0 || checks.some(({ state }) => state !== "passing" && state !== "skipped"),
    )
    if (unmet) return blocked("status checks required")

    const optional: ReadonlyArray<readonly [keyof typeof Protection.Type, boolean, Mergeability]> = [
      ["block_on_outdated_branch", behind, { mergeability: "behind", mergeDetail: "outdated branch" }],
      ["block_on_rejected_reviews", official("REQUEST_CHANGES").length > 0, blocked("changes requested")],
      ["block_on_official_review_requests", official("REQUEST_REVIEW").length > 0, blocked("review awaited")],
    ]
    const verdict = optional.find(([setting, applies]) => applies && (rule === null || rule[setting]))?.[2]
    if (verdict !== undefined && rule === null) {
      yield* Feedback.notice(
        `Only an admin can read whether the protection of ${branch.name} blocks on this (${verdict.mergeDetail}); a merge may still pass.`,
      )
    }
    return verdict ?? mergeable
  })

/** A pull request with its true head and its awaited reviewers. */
export const withDetails = (repo: GiteaRepo, pull: Pull): ForgeEffect<PullRequest> =>
  Effect.zipWith(
    readHead(repo, pull),
    awaitedReviewers(repo, pull),
    (head, requestedReviewers) => ({ ...toPullRequest(pull), head, requestedReviewers }),
    { concurrent: true },
  )

const isUndecided = (pull: Pull): boolean => pull.state === "open" && !toSummary(pull).draft

const mergeabilityOf = (repo: GiteaRepo, pull: Pull): ForgeEffect<Mergeability | null> => {
  if (!isUndecided(pull)) return Effect.succeed(null)
  if (pull.mergeable) return checkProtection(repo, pull)
  // A branch that holds all of its target cannot conflict with it.
  return Effect.succeed(pull.merge_base === pull.base.sha ? null : { mergeability: "conflicting", mergeDetail: null })
}

export const view = (repo: GiteaRepo, number: number): ForgeEffect<PullRequest> =>
  Effect.gen(function* () {
    const pull = yield* poll(readPull(repo, number), {
      while: (pull) => isUndecided(pull) && !pull.mergeable,
      seconds: 3,
    })
    const [whole, verdict] = yield* Effect.zip(withDetails(repo, pull), mergeabilityOf(repo, pull), {
      concurrent: true,
    })
    return yield* blockIfTargetMerged(branches(repo), { ...whole, ...verdict }, pull.base.repo?.default_branch ?? null)
  })
