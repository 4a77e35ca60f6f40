// One pull request: its JSON, and what the model makes of it.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type ForgeEffect, orNullIfMissing } from "../ForgeEffect.js"
import type * as Model from "../model.js"
import { many, maybe } from "../transport/api.js"
import type { GiteaRepo } from "./server.js"
import * as Wire from "./wire.js"

const Side = Schema.Struct({
  /** The branch's name, which `ref` loses when the branch is deleted. */
  label: Wire.MaybeText,
  ref: Wire.MaybeText,
  sha: Wire.MaybeText,
  repo_id: maybe(Schema.Int),
  repo: maybe(Schema.Struct({ full_name: Schema.String, default_branch: Wire.MaybeText })),
})

export const Pull = Schema.Struct({
  ...Wire.Item.fields,
  merged: Wire.MaybeFlag,
  merged_at: Wire.MaybeText,
  mergeable: Wire.MaybeFlag,
  merge_base: Wire.MaybeText,
  merge_commit_sha: Wire.MaybeText,
  requested_reviewers: many(Schema.NullOr(Wire.Account)),
  requested_reviewers_teams: many(Schema.Unknown),
  head: Side,
  base: Side,
})
export type Pull = typeof Pull.Type

/** A draft is a pull request whose title starts so, unless the server is set up with other words. */
export const draftPrefix = /^(?:(?:WIP:|\[WIP\])\s*)+/i

const isFromFork = ({ head, base }: Pull): boolean => head.repo_id !== base.repo_id

export const toSummary = (
  pull: Wire.Item & Pick<Pull, "merged"> & Partial<Pick<Pull, "head" | "base">>,
): Model.PullRequestSummary => ({
  ...Wire.toItem(pull),
  ...(pull.merged && { state: "merged" }),
  draft: pull.draft ?? draftPrefix.test(pull.title),
  sourceBranch: pull.head?.label || null,
  targetBranch: pull.base?.label || null,
})

/** Only what this JSON shows: `withDetails` adds the awaited reviewers, and `view` the mergeability. */
export const toPullRequest = (pull: Pull): Model.PullRequest => {
  const summary = toSummary(pull)
  const waiting = summary.state === "open" && summary.draft
  return {
    ...summary,
    body: pull.body ?? "",
    head: pull.head.sha || null,
    fromFork: isFromFork(pull),
    fork: isFromFork(pull) ? (pull.head.repo?.full_name ?? null) : null,
    mergeability: waiting ? "blocked" : "unknown",
    mergeDetail: waiting ? "draft" : null,
    retargetTo: null,
    mergeCommit: pull.merge_commit_sha || null,
    assignees: Wire.logins(pull.assignees),
    requestedReviewers: [],
    milestone: pull.milestone?.title ?? null,
  }
}

export const readPull = ({ api, path }: GiteaRepo, number: number): ForgeEffect<Pull> =>
  api.get(Pull, path("pulls", number))

export const headRef = (number: number): string => `refs/pull/${number}/head`

const Refs = Schema.Array(Schema.Struct({ object: Schema.Struct({ sha: Schema.String }) }))

/** `head.sha` follows the branch even after the pull request is merged or closed. Its own ref does not. */
export const readHead = ({ api, path }: GiteaRepo, pull: Pull): ForgeEffect<string | null> =>
  pull.state === "open" || pull.head.ref === headRef(pull.number)
    ? Effect.succeed(pull.head.sha || null)
    : api.get(Refs, path("git", "refs", `pull/${pull.number}/head`)).pipe(
        Effect.map(([ref]) => ref?.object.sha ?? null),
        orNullIfMissing,
      )

export const readDiff = ({ api, path }: GiteaRepo, number: number): ForgeEffect<string> =>
  Effect.map(api.send({ method: "GET", path: path("pulls", `${number}.diff`) }), ({ body }) => body)
