import * as Schema from "effect/Schema"
import { ItemKind } from "./conversations.js"
import { Text } from "./fields.js"

/** An issue or pull request template in a list. */
export const TemplateSummary = Schema.Struct({ kind: ItemKind, name: Text, path: Text })
export type TemplateSummary = typeof TemplateSummary.Type

/** A template and its text. */
export const Template = Schema.Struct({ ...TemplateSummary.fields, content: Text })
export type Template = typeof Template.Type
