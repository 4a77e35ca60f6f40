// Branches, as pull requests need them.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { matchesGlob } from "../../diff/glob.js"
import { type ForgeEffect, orNullIfMissing } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Check } from "../model.js"
import type { Branches } from "../review/branches.js"
import { matchesQualifier, openFirst, splitSource } from "../review/pulls.js"
import { many, maybe } from "../transport/api.js"
import type { RestRequest } from "../transport/service.js"
import { Pull, readHead, readPull, toSummary } from "./pull.js"
import { emptyWithoutCommits, type GiteaRepo } from "./server.js"
import * as Wire from "./wire.js"

const Branch = Schema.Struct({
  name: Schema.String,
  commit: Schema.Struct({ id: Schema.String }),
  protected: Wire.MaybeFlag,
  required_approvals: maybe(Schema.Int),
  enable_status_check: Wire.MaybeFlag,
  status_check_contexts: many(Schema.String),
  /** Empty for all but the repository's admins. */
  effective_branch_protection_name: Wire.MaybeText,
})
export type Branch = typeof Branch.Type

/** Null for a branch that does not exist, also when its old name redirects to its new one. */
export const readBranch = ({ api, path }: GiteaRepo, name: string): ForgeEffect<Branch | null> =>
  api.get(Branch, path("branches", name)).pipe(
    Effect.map((branch) => (branch.name === name ? branch : null)),
    orNullIfMissing,
  )

/** Each pattern that a branch requires, with the checks that it covers. Without patterns, every check is required. */
export const requiredChecks = (
  branch: Branch | null,
  posted: ReadonlyArray<Check>,
): ReadonlyArray<readonly [pattern: string, checks: ReadonlyArray<Check>]> =>
  branch?.enable_status_check
    ? (branch.status_check_contexts.length > 0 ? branch.status_check_contexts : ["*"]).map((pattern) => [
        pattern,
        // Gitea's star crosses slashes.
        posted.filter(({ name }) => matchesGlob(pattern.replace(/(?<!\\)\*/g, "**"), name)),
      ])
    : []

/** Whether the target has commits that the head lacks. `merge_base` would be stale for a moment after a push. */
export const isBehind = ({ api, path }: GiteaRepo, { base, head }: Pull): ForgeEffect<boolean> => {
  const query = { sha: base.sha ?? "", not: head.sha ?? "", limit: 1, stat: false, verification: false, files: false }
  return Effect.map(api.get(Schema.Array(Schema.Unknown), path("commits"), query), (commits) => commits.length > 0)
}

export const listPulls = (repo: GiteaRepo, query: RestRequest["query"]): Listing.Listing<Pull> =>
  emptyWithoutCommits(repo, repo.api.list(Schema.Array(Pull), repo.path("pulls"), query))

export const branches = (repo: GiteaRepo): Branches => ({
  read: (name) =>
    Effect.map(
      readBranch(repo, name),
      (branch) => branch && { tip: branch.commit.id, isProtected: !!branch.protected },
    ),
  delete: (name) => repo.api.send({ method: "DELETE", path: repo.path("branches", name) }),
  // The list has no filter for the source, and `pulls/BASE/HEAD` answers the oldest match alone.
  pullsFrom: (source, { state = "all" } = {}) => {
    const { qualifier, branch } = splitSource(source)
    const isIt = ({ head, base }: Pull) =>
      head.label === branch &&
      head.repo !== null &&
      matchesQualifier(qualifier, head.repo.full_name, base.repo?.full_name ?? "")
    return Effect.map(Listing.all(Listing.filter(listPulls(repo, { state }), isIt)), (found) =>
      openFirst(found.map(toSummary)),
    )
  },
  // Older servers ignore the filter.
  openInto: (name) =>
    Effect.map(Listing.all(listPulls(repo, { state: "open", base_branch: name })), (open) =>
      open.filter(({ base }) => base.label === name).map(({ number }) => number),
    ),
  headOf: (number) => Effect.flatMap(readPull(repo, number), (pull) => readHead(repo, pull)),
  retarget: (number, base) => repo.api.send({ method: "PATCH", path: repo.path("pulls", number), body: { base } }),
})
