// Users, and their projects.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { makeFork, splitFullName } from "../common/forks.js"
import { accountFinder, accountName, type FindAccount } from "../common/names.js"
import { type ForgeEffect, orNullIfMissing, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Repository, RepositorySummary, User } from "../model.js"
import type { Forge } from "../service.js"
import { makeProjectApi, orNullIfDenied, type ProjectApi, type ServerApi } from "./server.js"
import * as Wire from "./wire.js"

const WireUser = Schema.Struct({
  id: Schema.Int,
  username: Wire.Text,
  name: Wire.MaybeText,
  bio: Wire.MaybeText,
  location: Wire.MaybeText,
  web_url: Wire.Text,
  created_at: Wire.MaybeText,
})

export const userNamed = ({ api }: ServerApi, username: string): ForgeEffect<typeof WireUser.Type> =>
  Effect.gen(function* () {
    // A blank filter would list everyone.
    const [found] = username === "" ? [] : yield* api.get(Schema.Array(WireUser), ["users"], { username })
    return found ?? (yield* refuse("NotFound", `GitLab has no user "${username}"; check the name.`))
  })

export const findAccount = (server: ServerApi): FindAccount =>
  accountFinder(server.api.get(Schema.Struct({ id: Schema.Int, username: Wire.Text }), ["user"]), (name) =>
    userNamed(server, name),
  )

export const viewUser = (server: ServerApi, typed: string): ForgeEffect<User> =>
  Effect.gen(function* () {
    const found = yield* userNamed(server, accountName(typed))
    const user = (yield* orNullIfDenied(server.api.get(WireUser, ["users", found.id]))) ?? found
    return {
      username: user.username,
      name: user.name,
      bio: user.bio || null,
      location: user.location || null,
      url: user.web_url,
      createdAt: user.created_at,
    }
  })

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

export const viewRepository = ({ details }: ProjectApi): ForgeEffect<Repository> =>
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

const Groups = Schema.Array(Schema.Struct({ id: Schema.Int, full_path: Wire.Text }))

/** The address of a group or a user. There GitLab takes a name of digits for an id, so such a one is looked up. */
const namespaceOf = (server: ServerApi, owner: string): ForgeEffect<readonly ["groups" | "users", string | number]> =>
  Effect.gen(function* () {
    const { api } = server
    if (!/^-?\d+$/.test(owner)) {
      const group = yield* orNullIfMissing(
        api.send({ method: "GET", path: ["groups", owner], query: { with_projects: false } }),
      )
      return [group === null ? "users" : "groups", owner]
    }
    const groups = yield* Listing.all(
      api.list(Groups, ["groups"], { search: owner, all_available: true, top_level_only: true }),
    )
    const group = groups.find(({ full_path }) => full_path === owner)
    return group === undefined ? ["users", (yield* userNamed(server, owner)).id] : ["groups", group.id]
  })

export const listRepositories = (server: ServerApi, typed?: string): Listing.Listing<RepositorySummary> => {
  const { api, viewer } = server
  const Projects = Schema.Array(Wire.Project)
  const projects = Effect.gen(function* () {
    // Asking who the viewer is makes an anonymous caller fail, where the list alone would not.
    if (typed === undefined) return yield* Effect.as(viewer, api.list(Projects, ["projects"], { owned: true }))
    const owner = accountName(typed)
    const [kind, id] = yield* namespaceOf(server, owner)
    return api.list(
      Projects,
      [kind, id, "projects"],
      kind === "groups" ? { include_subgroups: true, with_shared: false } : undefined,
    )
  })
  return Listing.map(Listing.unwrap(projects), toSummary)
}

export const fork = (project: ProjectApi): Forge["repositories"]["fork"] =>
  makeFork(project.repository, {
    viewer: project.viewer,
    view: (other) => viewRepository(makeProjectApi(project, other)),
    create: (namespace_path) =>
      Effect.map(
        project.api.json(Wire.Project, { method: "POST", path: project.path("fork"), body: { namespace_path } }),
        (made) => splitFullName(made.path_with_namespace),
      ),
    isReady: (made) =>
      Effect.flatMap(makeProjectApi(project, made).details, ({ import_status, path_with_namespace }) =>
        import_status === "failed"
          ? refuse(
              "Unavailable",
              `GitLab made ${path_with_namespace} but failed to copy the commits; delete it and fork again.`,
            )
          : Effect.succeed(import_status !== "scheduled" && import_status !== "started"),
      ),
  })
