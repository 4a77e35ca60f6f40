import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { accountFinder, accountName, type FindAccount } from "../common/names.js"
import { Account, MaybeText } from "../common/wire.js"
import { type ForgeEffect, onStatus } from "../ForgeEffect.js"
import type { ForgeHost } from "../service.js"
import type { Api } from "../transport/api.js"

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
