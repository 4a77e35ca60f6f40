// Branches, as pull requests need them.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type ForgeEffect, onStatus, orNullIfMissing } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Branches } from "../review/branches.js"
import { matchesQualifier, openFirst, splitSource } from "../review/pulls.js"
import { many, maybe, type RepoApi } from "../transport/api.js"
import { Pull, patchPull, readPull, toSummary } from "./pull.js"

const Branch = Schema.Struct({
  name: Schema.String,
  commit: Schema.Struct({ sha: Schema.String }),
  protected: maybe(Schema.Boolean),
  protection: maybe(
    Schema.Struct({
      required_status_checks: maybe(
        Schema.Struct({ enforcement_level: maybe(Schema.String), contexts: many(Schema.String) }),
      ),
    }),
  ),
})

/** Null for a branch that does not exist, also when its old name redirects to its new one. */
export const readBranch = ({ api, path }: RepoApi, name: string): ForgeEffect<typeof Branch.Type | null> =>
  api.get(Branch, path("branches", name)).pipe(
    Effect.map((branch) => (branch.name === name ? branch : null)),
    orNullIfMissing,
  )

export const listPulls = (
  { api, path }: RepoApi,
  query: { readonly state: string; readonly head?: string; readonly base?: string },
): Listing.Listing<Pull> =>
  api.list(Schema.Array(Pull), path("pulls"), { ...query, sort: "created", direction: "desc" })

export const branches = (repo: RepoApi): Branches => ({
  read: (name) =>
    Effect.map(
      readBranch(repo, name),
      (branch) => branch && { tip: branch.commit.sha, isProtected: !!branch.protected },
    ),
  delete: (name) =>
    repo.api
      .send({ method: "DELETE", path: repo.path("git", "refs", "heads", ...name.split("/")) })
      .pipe(onStatus([422], (error) => (/does not exist/i.test(error.message) ? Effect.void : Effect.fail(error)))),
  pullsFrom: (source, { state = "all" } = {}) => {
    const { qualifier, branch } = splitSource(source)
    // A deleted fork still has its owner.
    const isIt = ({ head, base }: Pull) =>
      head.ref === branch &&
      matchesQualifier(qualifier, head.repo?.full_name ?? `${head.user?.login}/`, base.repo?.full_name ?? "")
    // GitHub ignores a head filter that it cannot read, such as one without an owner, and lists everything.
    const head = `${qualifier?.split("/")[0] ?? repo.repository.owner}:${branch}`
    return Effect.map(Listing.all(listPulls(repo, { state, head })), (found) =>
      openFirst(found.filter(isIt).map(toSummary)),
    )
  },
  openInto: (base) =>
    Effect.map(Listing.all(listPulls(repo, { state: "open", base })), (open) => open.map(({ number }) => number)),
  headOf: (number) => Effect.map(readPull(repo, number), ({ head }) => head.sha),
  retarget: (number, base) => patchPull(repo, number, { base }),
})
