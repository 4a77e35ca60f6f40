import * as Schema from "effect/Schema"
import * as Listing from "../listing.js"
import type { Refs } from "../model.js"
import type { Project } from "./server.js"
import * as Wire from "./wire.js"

const Page = Schema.Array(
  Schema.Struct({
    name: Wire.Text,
    commit: Schema.NullOr(Schema.Struct({ id: Wire.Text })),
    target: Wire.MaybeText,
    protected: Wire.MaybeFlag,
  }),
)

export const refs = ({ api, path }: Project): Refs => ({
  list: (kind) =>
    Listing.map(api.list(Page, path("repository", kind === "tag" ? "tags" : "branches")), (ref) => ({
      name: ref.name,
      // A tag can name a tree or a blob.
      id: ref.commit?.id ?? ref.target ?? "",
      protected: ref.protected,
    })),
})
