import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { totals } from "../../diff/model.js"
import { splitMessage } from "../../diff/text.js"
import * as Feedback from "../../process/Feedback.js"
import * as Listing from "../listing.js"
import type { CommitSummary, Refs } from "../model.js"
import type { Forge } from "../service.js"
import { Change, toFileDiff, toFileStat } from "./diffs.js"
import type { ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

const toCommitSummary = (commit: typeof Wire.Commit.Type): CommitSummary => ({
  id: commit.id,
  parents: commit.parent_ids,
  author: { name: commit.author_name, email: commit.author_email },
  date: commit.authored_date,
  subject: splitMessage(commit.message).subject,
  url: commit.web_url,
})

const Comparison = Schema.Struct({
  commits: Schema.Array(Wire.Commit),
  diffs: Schema.Array(Change),
  compare_timeout: Wire.MaybeFlag,
})

export const commits = ({ api, path }: ProjectApi): Forge["commits"] => {
  const commits = path("repository", "commits")
  return {
    list: ({ rev, path } = {}) =>
      Listing.unwrap(
        Effect.gen(function* () {
          // An unknown revision would give an empty list.
          const tip = rev === undefined ? undefined : yield* api.get(Wire.Commit, [...commits, rev], { stats: false })
          // Left out, `follow` would add the commits of a file's earlier names.
          const query = { ref_name: tip?.id, path, follow: path === undefined ? undefined : false }
          return Listing.map(api.list(Schema.Array(Wire.Commit), commits, query), toCommitSummary)
        }),
      ),
    view: (sha) =>
      Effect.gen(function* () {
        const commit = yield* api.get(Wire.Commit, [...commits, sha])
        const files = (yield* Listing.all(api.list(Schema.Array(Change), [...commits, commit.id, "diff"]))).map(
          toFileStat,
        )
        const { additions, deletions } = totals(files)
        if (additions + deletions < (commit.stats?.total ?? 0)) {
          yield* Feedback.notice("GitLab's diff limits left out part of this commit; fetch it to see every change.")
        }
        return { ...toCommitSummary(commit), body: splitMessage(commit.message).body, files }
      }),
    compare: (from, to) =>
      Effect.gen(function* () {
        const found = yield* api.get(Comparison, path("repository", "compare"), { from, to })
        if (found.compare_timeout) {
          yield* Feedback.notice(
            "GitLab's diff limits left out part of the changes; fetch the commits to see them all.",
          )
        }
        const commits = found.commits.map(toCommitSummary).reverse()
        return { commits, totalCommits: commits.length, files: found.diffs.map(toFileDiff) }
      }),
  }
}

const RefPage = Schema.Array(
  Schema.Struct({
    name: Wire.Text,
    commit: Schema.NullOr(Schema.Struct({ id: Wire.Text })),
    target: Wire.MaybeText,
    protected: Wire.MaybeFlag,
  }),
)

export const refs = ({ api, path }: ProjectApi): Refs => ({
  list: (kind) =>
    Listing.map(api.list(RefPage, path("repository", kind === "tag" ? "tags" : "branches")), (ref) => ({
      name: ref.name,
      // A tag can name a tree or a blob.
      id: ref.commit?.id ?? ref.target ?? "",
      protected: ref.protected,
    })),
})
