// Branches, as merge requests need them.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type ForgeEffect, orNullIfMissing, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Branches } from "../review/branches.js"
import { matchesQualifier, openFirst, splitSource } from "../review/pulls.js"
import type { RestRequest } from "../transport/service.js"
import { isFromFork, readMergeRequest, toSummary, updateMergeRequest } from "./pull.js"
import { orNullIfDenied, type ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

const Branch = Schema.Struct({
  commit: Schema.Struct({ id: Wire.Text }),
  protected: Wire.MaybeFlag,
  default: Wire.MaybeFlag,
  can_push: Wire.MaybeFlag,
})

export const readBranch = ({ api, path }: ProjectApi, name: string): ForgeEffect<typeof Branch.Type | null> =>
  orNullIfMissing(api.get(Branch, path("repository", "branches", name)))

const listMergeRequests = (
  { api, path }: ProjectApi,
  query: RestRequest["query"],
): Listing.Listing<Wire.MergeRequest> => api.list(Schema.Array(Wire.MergeRequest), path("merge_requests"), query)

/** The full name of the fork that a merge request comes from, unless it is gone or hidden. */
export const forkName = ({ api }: ProjectApi, id: number | null): ForgeEffect<string | null> =>
  id === null
    ? Effect.succeed(null)
    : Effect.map(
        orNullIfDenied(orNullIfMissing(api.get(Wire.Project, ["projects", id]))),
        (fork) => fork?.path_with_namespace ?? null,
      )

/** A source's branch, and a test of a fork's full name. The test is null for this project's own branch. */
export const parseSource = ({ repository }: ProjectApi, source: string) => {
  const { qualifier, branch } = splitSource(source)
  const home = `${repository.owner}/${repository.name}`
  const isFork = (fullName: string) => matchesQualifier(qualifier, fullName, home)
  return { qualifier, branch, isFork: isFork(home) ? null : isFork }
}

export const branches = (project: ProjectApi): Branches => ({
  read: (name) =>
    Effect.map(
      readBranch(project, name),
      (branch) => branch && { tip: branch.commit.id, isProtected: !!(branch.protected || branch.default) },
    ),
  delete: (name) =>
    orNullIfMissing(project.api.send({ method: "DELETE", path: project.path("repository", "branches", name) })),
  pullsFrom: (source, { state } = {}) =>
    Effect.gen(function* () {
      const { branch, isFork } = parseSource(project, source)
      // GitLab takes a blank filter for none.
      if (branch === "") return yield* refuse("Invalid", "The branch name is blank; name a branch.")
      const query = { source_branch: branch, state: state === "open" ? "opened" : undefined }
      const named = yield* Listing.all(listMergeRequests(project, query))
      if (isFork === null) return openFirst(named.filter((request) => !isFromFork(request)).map(toSummary))
      const forks = yield* Effect.filter(
        new Set(named.filter(isFromFork).map((request) => request.source_project_id)),
        (id) => Effect.map(forkName(project, id), (name) => name !== null && isFork(name)),
        { concurrency: 4 },
      )
      return openFirst(named.filter((request) => forks.includes(request.source_project_id)).map(toSummary))
    }),
  openInto: (name) =>
    Effect.map(Listing.all(listMergeRequests(project, { state: "opened", target_branch: name })), (open) =>
      open.map(({ iid }) => iid),
    ),
  headOf: (number) => Effect.map(readMergeRequest(project, number), ({ sha }) => sha),
  retarget: (number, target_branch) => updateMergeRequest(project, number, { target_branch }),
})
