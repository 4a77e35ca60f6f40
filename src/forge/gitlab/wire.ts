// The shapes that several groups of operations read. States are plain strings: GitLab keeps adding values.

import * as Schema from "effect/Schema"
import { maybe } from "../transport/api.js"

export const Text = Schema.String
export const MaybeText = maybe(Text)
export const MaybeFlag = maybe(Schema.Boolean)
export const MaybeInt = maybe(Schema.Int)

export const Person = Schema.Struct({ username: Text })

export const usernames = (people: ReadonlyArray<typeof Person.Type> | null): ReadonlyArray<string> =>
  (people ?? []).map(({ username }) => username)

const Access = maybe(Schema.Struct({ access_level: Schema.Int }))

export const Project = Schema.Struct({
  id: Schema.Int,
  path_with_namespace: Text,
  description: MaybeText,
  visibility: MaybeText,
  archived: MaybeFlag,
  empty_repo: MaybeFlag,
  import_status: MaybeText,
  default_branch: MaybeText,
  web_url: Text,
  http_url_to_repo: Text,
  star_count: MaybeInt,
  forked_from_project: maybe(Schema.Struct({ path_with_namespace: Text })),
  permissions: maybe(Schema.Struct({ project_access: Access, group_access: Access })),
  builds_access_level: MaybeText,
  ci_config_path: MaybeText,
  only_allow_merge_if_pipeline_succeeds: MaybeFlag,
  merge_method: MaybeText,
  squash_option: MaybeText,
  merge_pipelines_enabled: MaybeFlag,
  merge_trains_enabled: MaybeFlag,
})
export type Project = typeof Project.Type

export const Commit = Schema.Struct({
  id: Text,
  parent_ids: Schema.Array(Text),
  author_name: Text,
  author_email: Text,
  authored_date: Text,
  message: Text,
  web_url: MaybeText,
  stats: maybe(Schema.Struct({ total: Schema.Int })),
})

export const Pipeline = Schema.Struct({
  id: Schema.Int,
  project_id: MaybeInt,
  name: MaybeText,
  status: Text,
  ref: MaybeText,
  sha: Text,
  source: MaybeText,
  created_at: MaybeText,
  web_url: MaybeText,
  yaml_errors: MaybeText,
})
export type Pipeline = typeof Pipeline.Type

/** What issues and merge requests share. */
export const Item = Schema.Struct({
  iid: Schema.Int,
  title: Text,
  description: MaybeText,
  state: Text,
  author: maybe(Person),
  assignees: maybe(Schema.Array(Person)),
  milestone: maybe(Schema.Struct({ title: Text })),
  labels: Schema.Array(Text),
  web_url: Text,
  created_at: Text,
  updated_at: Text,
})
export type Item = typeof Item.Type

export const MergeRequest = Schema.Struct({
  ...Item.fields,
  draft: MaybeFlag,
  work_in_progress: MaybeFlag,
  source_branch: Text,
  target_branch: Text,
  /** Null once the fork is deleted. */
  source_project_id: MaybeInt,
  target_project_id: Schema.Int,
  reviewers: maybe(Schema.Array(Schema.Struct({ ...Person.fields, id: MaybeInt }))),
  sha: MaybeText,
  diff_refs: maybe(Schema.Struct({ base_sha: MaybeText, start_sha: MaybeText, head_sha: MaybeText })),
  changes_count: MaybeText,
  /** Absent, rather than null, when the caller may not see pipelines. */
  head_pipeline: Schema.optional(Schema.NullOr(Pipeline)),
  detailed_merge_status: MaybeText,
  merge_status: MaybeText,
  has_conflicts: MaybeFlag,
  force_remove_source_branch: MaybeFlag,
  squash: MaybeFlag,
  squash_on_merge: MaybeFlag,
  merge_when_pipeline_succeeds: MaybeFlag,
  /** These two come only when the query asks for them. */
  diverged_commits_count: MaybeInt,
  rebase_in_progress: MaybeFlag,
  merge_error: MaybeText,
  merge_commit_sha: MaybeText,
  squash_commit_sha: MaybeText,
})
export type MergeRequest = typeof MergeRequest.Type

export const Note = Schema.Struct({
  id: Schema.Int,
  body: Text,
  author: maybe(Person),
  created_at: Text,
  system: MaybeFlag,
  resolvable: MaybeFlag,
  resolved: MaybeFlag,
  position: maybe(
    Schema.Struct({
      head_sha: MaybeText,
      old_path: MaybeText,
      new_path: MaybeText,
      old_line: MaybeInt,
      new_line: MaybeInt,
    }),
  ),
})
export type Note = typeof Note.Type
