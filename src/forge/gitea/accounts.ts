import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { accountFinder, accountName, type FindAccount } from "../common/names.js"
import type { ForgeHost } from "../service.js"
import type { Api } from "../transport/api.js"
import type { ServerApi } from "./server.js"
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
