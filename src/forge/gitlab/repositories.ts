import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Answer, orNullIfMissing, refuse } from "../answer.js"
import { accountName } from "../common/accounts.js"
import { forker, splitFullName } from "../common/forks.js"
import * as Listing from "../listing.js"
import type { Repository, RepositorySummary } from "../model.js"
import type { Forge } from "../service.js"
import { makeProject, type Project, type Server } from "./server.js"
import * as Wire from "./wire.js"

const toSummary = (project: Wire.Project): RepositorySummary => ({
  fullName: project.path_with_namespace,
  description: project.description || null,
  private: project.visibility === null ? null : project.visibility !== "public",
  // The short form that anonymous callers get has neither `archived` nor a parent.
  fork: project.forked_from_project !== null || (project.archived === null ? null : false),
  archived: project.archived,
  defaultBranch: project.default_branch,
  url: project.web_url,
})

const roles: ReadonlyArray<readonly [number, Repository["viewerRole"]]> = [
  [50, "admin"],
  [40, "maintain"],
  [30, "write"],
  [15, "triage"],
  [10, "read"],
]

export const viewRepository = ({ details }: Project): Answer<Repository> =>
  Effect.map(details, (project) => {
    const { project_access, group_access } = project.permissions ?? {}
    const level = Math.max(project_access?.access_level ?? 0, group_access?.access_level ?? 0)
    return {
      ...toSummary(project),
      cloneUrl: project.http_url_to_repo,
      stars: project.star_count,
      parent: project.forked_from_project?.path_with_namespace ?? null,
      viewerRole: roles.find(([least]) => level >= least)?.[1] ?? null,
    }
  })

export const listRepositories = ({ api, viewer }: Server, typed?: string): Listing.Listing<RepositorySummary> => {
  const Projects = Schema.Array(Wire.Project)
  const projects = Effect.gen(function* () {
    // Asking who the viewer is makes an anonymous caller fail, where the list alone would not.
    if (typed === undefined) return yield* Effect.as(viewer, api.list(Projects, ["projects"], { owned: true }))
    const owner = accountName(typed)
    const group = yield* orNullIfMissing(
      api.send({ method: "GET", path: ["groups", owner], query: { with_projects: false } }),
    )
    return group === null
      ? api.list(Projects, ["users", owner, "projects"])
      : api.list(Projects, ["groups", owner, "projects"], { include_subgroups: true, with_shared: false })
  })
  return Listing.map(Listing.unwrap(projects), toSummary)
}

export const fork = (project: Project): Forge["repositories"]["fork"] =>
  forker(project.repository, {
    viewer: project.viewer,
    view: (other) => viewRepository(makeProject(project, other)),
    create: (namespace_path) =>
      Effect.map(
        project.api.json(Wire.Project, { method: "POST", path: project.path("fork"), body: { namespace_path } }),
        (made) => splitFullName(made.path_with_namespace),
      ),
    isReady: (made) =>
      Effect.flatMap(makeProject(project, made).details, ({ import_status, path_with_namespace }) =>
        import_status === "failed"
          ? refuse(
              "Unavailable",
              `GitLab made ${path_with_namespace} but failed to copy the commits; delete it and fork again.`,
            )
          : Effect.succeed(import_status !== "scheduled" && import_status !== "started"),
      ),
  })
