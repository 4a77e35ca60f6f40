import * as Schema from "effect/Schema"
import * as Listing from "../listing.js"
import type { Refs } from "../model.js"
import type { Target } from "./server.js"
import * as Wire from "./wire.js"

// A repository without commits answers null.
const Branches = Schema.NullOr(
  Schema.Array(
    Schema.Struct({ name: Schema.String, commit: Schema.Struct({ id: Schema.String }), protected: Wire.flag }),
  ),
)
const Tags = Schema.NullOr(
  Schema.Array(Schema.Struct({ name: Schema.String, commit: Schema.Struct({ sha: Schema.String }) })),
)

const open = <A>(items: ReadonlyArray<A> | null) => ({ items: items ?? [] })

export const refs = ({ counted, path }: Target): Refs => ({
  list: (kind) =>
    kind === "tag"
      ? Listing.map(counted(Tags, open, path("tags")), ({ name, commit }) => ({
          name,
          id: commit.sha,
          protected: null,
        }))
      : Listing.map(counted(Branches, open, path("branches")), (ref) => ({
          name: ref.name,
          id: ref.commit.id,
          protected: ref.protected,
        })),
})
