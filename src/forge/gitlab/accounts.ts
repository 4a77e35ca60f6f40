import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { accountFinder, accountName, type FindAccount } from "../common/names.js"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import type { User } from "../model.js"
import { orNullIfDenied, type ServerApi } from "./server.js"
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
