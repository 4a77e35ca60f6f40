import * as Schema from "effect/Schema"
import type { Paint } from "./text.js"

/** How one model looks: as a row of a table, or as a block of text. Undefined if the value is not that model. */
export interface View {
  readonly schema: Schema.Schema.AnyNoContext
  /** The one operation whose answer it is for. Without it, it is for every other that answers with this model. */
  readonly operation?: string
  readonly form: "row" | "block"
  readonly show: (value: unknown, paint: Paint) => ReadonlyArray<string> | undefined
}

export const row = <A, I>(
  schema: Schema.Schema<A, I>,
  cells: (value: A, paint: Paint) => ReadonlyArray<string>,
): View => ({
  schema,
  form: "row",
  show: (value, paint) => (Schema.is(schema)(value) ? cells(value, paint) : undefined),
})

export const block = <A, I>(schema: Schema.Schema<A, I>, text: (value: A, paint: Paint) => string): View => ({
  ...row(schema, (value, paint) => [text(value, paint)]),
  form: "block",
})

/** The answer of one operation, which says what happened where its model alone cannot. */
export const answerOf = <A, I>(
  operation: string,
  schema: Schema.Schema<A, I>,
  text: (value: A, paint: Paint) => string,
): View => ({ ...block(schema, text), operation })
