import * as Schema from "effect/Schema"
import { MaybeText, Text } from "./fields.js"

/** A submitted review. */
export const Review = Schema.Struct({
  id: MaybeText,
  author: MaybeText,
  state: Schema.Literal("approved", "changesRequested", "commented", "dismissed"),
  body: Text,
  submittedAt: MaybeText,
  url: MaybeText,
})
export type Review = typeof Review.Type

/** A comment on a line of a file's new version, or on the lines from `startLine` to it. */
export interface LineComment {
  readonly path: string
  readonly line: number
  readonly startLine?: number | undefined
  readonly body: string
}

/** A review to submit. */
export interface NewReview {
  readonly kind: "approve" | "request_changes" | "comment"
  readonly body?: string | undefined
  readonly comments?: ReadonlyArray<LineComment> | undefined
}
