// Commits as the tools list them.
import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"

const { id, changeId, parents, author, date, committed, subject, body, conflicted, files } = Model.Commit.fields

/** A commit in full. */
export const CommitItem = Schema.Struct({
  id,
  changeId,
  parents,
  author,
  date,
  committer: Schema.String,
  committerEmail: Schema.String,
  committed,
  subject,
  body,
  refs: Schema.Array(Schema.String),
  conflicted,
  files,
})
export interface CommitItem extends Schema.Schema.Type<typeof CommitItem> {}

/** A commit by its short id and its subject. */
export const BriefItem = Schema.Struct({ id, subject, files })
export interface BriefItem extends Schema.Schema.Type<typeof BriefItem> {}

/** What a log lists. */
export const LogItem = Schema.Union(CommitItem, BriefItem)
export type LogItem = typeof LogItem.Type

/** The item of a commit that was read with `refs`. */
export const commitItem = (commit: Model.Commit): CommitItem => ({
  id: commit.id,
  changeId: commit.changeId,
  parents: commit.parents,
  author: commit.author,
  date: commit.date,
  committer: commit.committer.name,
  committerEmail: commit.committer.email,
  committed: commit.committed,
  subject: commit.subject,
  body: commit.body,
  refs: commit.refs ?? [],
  conflicted: commit.conflicted,
  ...(commit.files && { files: commit.files }),
})

/** The brief item of a commit that was read with `shortIds`. */
export const briefItem = ({ id, shortId = id, subject, files }: Model.Commit): BriefItem => ({
  id: shortId,
  subject,
  ...(files && { files }),
})

/** Brief items with the `parents` that a graph joins them by. */
export const linkedBriefItems = (commits: ReadonlyArray<Model.Commit>): ReadonlyArray<BriefItem> => {
  const short = new Map(commits.map(({ id, shortId }) => [id, shortId]))
  return commits.map((commit) => ({ ...briefItem(commit), parents: commit.parents.map((id) => short.get(id) ?? id) }))
}
