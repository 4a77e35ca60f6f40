// Gitea's own JSON, beside what it shares with GitHub. Go writes an empty list as null and an absent text as "".
import * as Schema from "effect/Schema"
import { MaybeFlag, MaybeText, Issue as SharedIssue } from "../common/wire.js"
import { many, maybe } from "../transport/api.js"

export * from "../common/wire.js"

export const Label = Schema.Struct({ id: Schema.Int, name: Schema.String })
export type Label = typeof Label.Type

/** Labels are removed by id. */
export const Issue = Schema.Struct({ ...SharedIssue.fields, labels: many(Label) })
export type Issue = typeof Issue.Type

export const Repository = Schema.Struct({
  full_name: Schema.String,
  description: MaybeText,
  private: MaybeFlag,
  fork: MaybeFlag,
  archived: MaybeFlag,
  has_actions: MaybeFlag,
  empty: MaybeFlag,
  default_branch: MaybeText,
  html_url: Schema.String,
  clone_url: Schema.String,
  stars_count: maybe(Schema.Int),
  parent: maybe(Schema.Struct({ full_name: Schema.String })),
  permissions: maybe(Schema.Struct({ admin: MaybeFlag, push: MaybeFlag, pull: MaybeFlag })),
})
export type Repository = typeof Repository.Type

/** An unset time is the zero of Unix or of Go. */
export const time = (value: string | null): string | null => (value !== null && Date.parse(value) > 0 ? value : null)
