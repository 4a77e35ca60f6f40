// Fields that the models share.
import * as Schema from "effect/Schema"

export const Text = Schema.String
export const Flag = Schema.Boolean
export const MaybeText = Schema.NullOr(Schema.String)
export const MaybeCount = Schema.NullOr(Schema.Int)
export const Texts = Schema.Array(Schema.String)

export const item = {
  number: Schema.Int,
  title: Text,
  author: MaybeText,
  labels: Texts,
  url: Text,
  createdAt: Text,
  updatedAt: Text,
}
