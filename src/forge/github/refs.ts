import * as Schema from "effect/Schema"
import * as Listing from "../listing.js"
import type { Refs } from "../model.js"
import { maybe } from "../transport/wire.js"
import type { Target } from "./server.js"

const Page = Schema.Array(
  Schema.Struct({
    name: Schema.String,
    commit: Schema.Struct({ sha: Schema.String }),
    protected: maybe(Schema.Boolean),
  }),
)

export const refs = ({ api, path }: Target): Refs => ({
  list: (kind) =>
    Listing.map(api.list(Page, path(kind === "tag" ? "tags" : "branches")), (ref) => ({
      name: ref.name,
      id: ref.commit.sha,
      protected: ref.protected,
    })),
})
