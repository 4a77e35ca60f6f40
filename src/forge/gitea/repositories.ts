// Users, and their repositories.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { makeFork, splitFullName } from "../common/forks.js"
import { lacksScope } from "../common/host.js"
import { accountFinder, accountName, type FindAccount } from "../common/names.js"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import type { Forge, ForgeHost } from "../service.js"
import { type Api, many } from "../transport/api.js"
import type { RestRequest } from "../transport/service.js"
import { type GiteaRepo, makeRepoApi, type ServerApi } from "./server.js"
import * as Wire from "./wire.js"

const User = Schema.Struct({
  id: Schema.Int,
  login: Schema.String,
  full_name: Wire.MaybeText,
  description: Wire.MaybeText,
  location: Wire.MaybeText,
  html_url: Schema.String,
  created: Wire.MaybeText,
})

export const readUser = (api: Api, username: string) => api.get(User, ["users", accountName(username)])

const toAccount = ({ id, login }: { readonly id: number; readonly login: string }) => ({ id, username: login })

export const findAccount = ({ api, viewer }: ServerApi): FindAccount =>
  accountFinder(Effect.map(viewer, toAccount), (name) => Effect.map(readUser(api, name), toAccount))

export const users = ({ api }: ServerApi): ForgeHost["users"] => ({
  view: (username) =>
    Effect.map(readUser(api, username), (user) => ({
      username: user.login,
      name: user.full_name || null,
      bio: user.description || null,
      location: user.location || null,
      url: user.html_url,
      createdAt: Wire.time(user.created),
    })),
})

const Found = Schema.Struct({ data: many(Wire.Repository) })

const toSummary = (repository: Wire.Repository): Model.RepositorySummary => ({
  fullName: repository.full_name,
  description: repository.description || null,
  private: repository.private,
  fork: repository.fork,
  archived: repository.archived,
  defaultBranch: repository.default_branch || null,
  url: repository.html_url,
})

// The search serves users and organisations alike. `users/NAME/repos` drops hidden repositories after it has cut
// the page, and `user/repos` adds other people's.
export const repositories = ({ api, listWithTotal, viewer }: ServerApi): ForgeHost["repositories"] => {
  const search = (query: RestRequest["query"]) =>
    listWithTotal(Found, ({ data }) => ({ items: data.map(toSummary) }), ["repos", "search"], query)
  // A token without read:user cannot learn an owner's id, but the search also matches a part of the owner's name.
  const byName = (owner: string) => {
    const start = `${accountName(owner).toLowerCase()}/`
    return Listing.filter(search({ q: start }), ({ fullName }) => fullName.toLowerCase().startsWith(start), start)
  }
  return {
    list: ({ owner } = {}) =>
      Effect.map(owner === undefined ? viewer : readUser(api, owner), ({ id }) =>
        search({ uid: id, exclusive: true }),
      ).pipe(
        Effect.catchIf(lacksScope, () =>
          owner === undefined
            ? refuse("Forbidden", "This token may not read its own account; name the owner, or give it read:user.")
            : Effect.succeed(byName(owner)),
        ),
        Listing.unwrap,
      ),
  }
}

export const viewRepository = ({ details }: GiteaRepo): ForgeEffect<Model.Repository> =>
  Effect.map(details, (repository) => {
    const may = repository.permissions
    return {
      ...toSummary(repository),
      cloneUrl: repository.clone_url,
      stars: repository.stars_count,
      parent: repository.parent?.full_name ?? null,
      viewerRole: may?.admin ? "admin" : may?.push ? "write" : may?.pull ? "read" : null,
    }
  })

export const fork = (repo: GiteaRepo): Forge["repositories"]["fork"] =>
  makeFork(repo.repository, {
    viewer: Effect.map(repo.viewer, ({ login }) => login),
    view: (other) => viewRepository(makeRepoApi(repo, other)),
    create: (organization) =>
      Effect.map(
        repo.api.json(Wire.Repository, { method: "POST", path: repo.path("forks"), body: { organization } }),
        (made) => splitFullName(made.full_name),
      ),
    // Gitea answers once it has copied the commits.
    isReady: () => Effect.succeed(true),
  })
