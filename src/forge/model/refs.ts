import * as Schema from "effect/Schema"
import type { Listing } from "../listing.js"
import { Flag, Text } from "./fields.js"

/** A branch or a tag, with its commit. `protected` is null where the forge does not say. */
export const Ref = Schema.Struct({ name: Text, id: Text, protected: Schema.NullOr(Flag) })
export type Ref = typeof Ref.Type

/** Branches and tags, in the forge's order. */
export interface Refs {
  readonly list: (kind: "branch" | "tag") => Listing<Ref>
}
