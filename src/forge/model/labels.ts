import * as Schema from "effect/Schema"
import { MaybeText, Text } from "./fields.js"

/** A label that issues and pull requests can have. */
export const Label = Schema.Struct({ name: Text, description: MaybeText })
export type Label = typeof Label.Type
