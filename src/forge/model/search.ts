import * as Schema from "effect/Schema"
import { MaybeText, Text, Texts } from "./fields.js"

/** A file that a code search found. */
export const CodeMatch = Schema.Struct({ path: Text, url: MaybeText, fragments: Texts })
export type CodeMatch = typeof CodeMatch.Type
