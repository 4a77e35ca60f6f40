import type * as Schema from "effect/Schema"

/** A model's schema as a field of another, so that editors show the field by the model's name. */
export const named = <Model>(schema: Schema.Schema<Model>): Schema.Schema<Model> => schema
