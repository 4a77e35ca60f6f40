import * as Schema from "effect/Schema"
import { MaybeText, Text } from "./fields.js"

/** The state of a check, a CI run or a job. A failure that is allowed is `skipped`. */
export const CheckState = Schema.Literal("passing", "failing", "pending", "skipped", "cancelled")
export type CheckState = typeof CheckState.Type

/** One check of a commit. `jobId` is set when it is a job of the forge's own CI, whose log can be read. */
export const Check = Schema.Struct({
  name: Text,
  state: CheckState,
  description: MaybeText,
  url: MaybeText,
  jobId: MaybeText,
})
export type Check = typeof Check.Type

/**
 * Every check of a pull request's head commit. With no checks the state is never `passing`: it is `pending` in a
 * project that checks its pull requests, and otherwise `none`.
 */
export const Checks = Schema.Struct({
  head: MaybeText,
  state: Schema.Literal("passing", "failing", "pending", "none"),
  checks: Schema.Array(Check),
})
export type Checks = typeof Checks.Type
