// Users, and their repositories.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { makeFork, splitFullName } from "../common/forks.js"
import { accountFinder, accountName, type FindAccount } from "../common/names.js"
import { Account, MaybeFlag, MaybeText } from "../common/wire.js"
import { type ForgeEffect, onStatus, orElseOn } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import type { Forge, ForgeHost } from "../service.js"
import { type Api, maybe, type RepoApi } from "../transport/api.js"
import { makeRepoApi } from "./server.js"

const User = Schema.Struct({
  login: Schema.String,
  type: MaybeText,
  name: MaybeText,
  bio: MaybeText,
  location: MaybeText,
  html_url: Schema.String,
  created_at: MaybeText,
})

/** The token's account. An app's token, such as a workflow's, is refused by `/user` but known to GraphQL. */
export const viewer = (api: Api): ForgeEffect<string> =>
  api.get(Account, ["user"]).pipe(
    onStatus([403], (error) =>
      error.reason === "RateLimited"
        ? Effect.fail(error)
        : Effect.map(
            api.graphql(Schema.Struct({ viewer: Account }), { graphql: "query { viewer { login } }" }),
            (data) => data.viewer,
          ),
    ),
    Effect.map(({ login }) => login),
  )

export const readUser = (api: Api, username: string) => api.get(User, ["users", accountName(username)])

const Numbered = Schema.Struct({ ...Account.fields, id: Schema.Int })

export const findAccount = (api: Api): FindAccount => {
  const byName = (name: string) =>
    Effect.map(api.get(Numbered, ["users", name]), ({ id, login }) => ({ id, username: login }))
  return accountFinder(Effect.flatMap(viewer(api), byName), byName)
}

export const users = (api: Api): ForgeHost["users"] => ({
  view: (username) =>
    Effect.map(readUser(api, username), (user) => ({
      username: user.login,
      name: user.name,
      bio: user.bio,
      location: user.location,
      url: user.html_url,
      createdAt: user.created_at,
    })),
})

const Repository = Schema.Struct({
  full_name: Schema.String,
  description: MaybeText,
  private: MaybeFlag,
  fork: MaybeFlag,
  archived: MaybeFlag,
  default_branch: MaybeText,
  html_url: Schema.String,
})

const WholeRepository = Schema.Struct({
  ...Repository.fields,
  default_branch: Schema.String,
  clone_url: Schema.String,
  stargazers_count: maybe(Schema.Int),
  parent: maybe(Schema.Struct({ full_name: Schema.String })),
  permissions: maybe(
    Schema.Struct({ admin: MaybeFlag, maintain: MaybeFlag, push: MaybeFlag, triage: MaybeFlag, pull: MaybeFlag }),
  ),
})

const roles = [
  ["admin", "admin"],
  ["maintain", "maintain"],
  ["push", "write"],
  ["triage", "triage"],
  ["pull", "read"],
] as const

const toSummary = (repository: typeof Repository.Type): Model.RepositorySummary => ({
  fullName: repository.full_name,
  description: repository.description,
  private: repository.private,
  fork: repository.fork,
  archived: repository.archived,
  defaultBranch: repository.default_branch,
  url: repository.html_url,
})

export const viewRepository = ({
  api,
  path,
}: RepoApi): ForgeEffect<Model.Repository & { readonly defaultBranch: string }> =>
  Effect.map(api.get(WholeRepository, path()), (repository) => ({
    ...toSummary(repository),
    defaultBranch: repository.default_branch,
    cloneUrl: repository.clone_url,
    stars: repository.stargazers_count,
    parent: repository.parent?.full_name ?? null,
    viewerRole: roles.find(([permission]) => repository.permissions?.[permission])?.[1] ?? null,
  }))

export const repositories = (api: Api, status: ForgeEffect<Model.AuthStatus>): ForgeHost["repositories"] => {
  const page = Schema.Array(Repository)
  const own = api.list(page, ["user", "repos"], { affiliation: "owner", sort: "full_name" })
  // `users/NAME/repos` answers for any account, but never with private repositories.
  const ownedBy = (owner: string) =>
    Effect.gen(function* () {
      const { login, type } = yield* readUser(api, owner)
      if (type === "Organization") return api.list(page, ["orgs", login, "repos"], { sort: "full_name" })
      return (yield* status).username === login ? own : api.list(page, ["users", login, "repos"], { sort: "full_name" })
    })
  return {
    list: ({ owner } = {}) => Listing.map(owner === undefined ? own : Listing.unwrap(ownedBy(owner)), toSummary),
  }
}

export const fork = ({ api, path, repository }: RepoApi): Forge["repositories"]["fork"] =>
  makeFork(repository, {
    viewer: viewer(api),
    view: (other) => viewRepository(makeRepoApi(api, other)),
    create: (organization) =>
      Effect.map(api.json(Repository, { method: "POST", path: path("forks"), body: { organization } }), (made) =>
        splitFullName(made.full_name),
      ),
    isReady: (made) =>
      api
        .send({ method: "GET", path: makeRepoApi(api, made).path("commits"), query: { per_page: 1 } })
        .pipe(Effect.as(true), orElseOn(["NotFound", "Conflict"], false)),
  })
