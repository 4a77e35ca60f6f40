import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { splitMessage } from "../../diff/text.js"
import * as Feedback from "../../process/Feedback.js"
import { MaybeText } from "../common/wire.js"
import { hasReason, onStatus, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import type { Forge } from "../service.js"
import { many, maybe, type RepoApi } from "../transport/api.js"
import { FILE_CAP, File, noticeFileCap, noticeNoWholeDiff, toFileDiff, toFileStat, wholeDiff } from "./diffs.js"
import { hasNextPage } from "./server.js"

// GitHub leaves out what it cannot parse of a commit.
const Signature = maybe(Schema.Struct({ name: MaybeText, email: MaybeText, date: MaybeText }))

const Commit = Schema.Struct({
  sha: Schema.String,
  html_url: MaybeText,
  parents: Schema.Array(Schema.Struct({ sha: Schema.String })),
  commit: Schema.Struct({
    message: Schema.String,
    author: Signature,
    committer: Signature,
  }),
  files: many(File),
})

const Comparison = Schema.Struct({ total_commits: Schema.Int, commits: Schema.Array(Commit), files: many(File) })
const COMPARED_FILES = 300

const toSummary = ({ sha, parents, commit, html_url }: typeof Commit.Type): Model.CommitSummary => ({
  id: sha,
  parents: parents.map((parent) => parent.sha),
  author: { name: commit.author?.name ?? "", email: commit.author?.email ?? "" },
  date: commit.author?.date ?? commit.committer?.date ?? "",
  subject: splitMessage(commit.message).subject,
  url: html_url,
})

export const commits = ({ api, path }: RepoApi): Forge["commits"] => ({
  list: (options = {}) =>
    Listing.emptyWhen(
      Listing.map(api.list(Schema.Array(Commit), path("commits"), { sha: options.rev, path: options.path }), toSummary),
      // A repository without commits is a 409.
      (error) => Effect.succeed(hasReason("Conflict")(error)),
    ),
  view: (sha) =>
    Effect.gen(function* () {
      let response = yield* api
        .send({ method: "GET", path: path("commits", sha.trim()) })
        .pipe(
          onStatus([422], () =>
            refuse("NotFound", `There is no commit ${JSON.stringify(sha)}; check that it was pushed.`),
          ),
        )
      const commit = yield* api.decode(Commit, response)
      // By id from here on, since a branch could move between requests.
      const pinned = path("commits", commit.sha)
      const listed = [...commit.files]
      for (let page = 2; hasNextPage(response); page++) {
        response = yield* api.send({ method: "GET", path: pinned, query: { page } })
        listed.push(...(yield* api.decode(Commit, response)).files)
      }
      if (listed.length >= FILE_CAP) yield* noticeFileCap
      const rough = listed.map(toFileDiff)
      const files = rough.some((file) => file.additions === null) ? yield* wholeDiff(api, pinned) : rough
      if (files === null) yield* noticeNoWholeDiff
      const { body } = splitMessage(commit.commit.message)
      return { ...toSummary(commit), body, files: (files ?? rough).map(toFileStat) }
    }),
  compare: (from, to) =>
    Effect.gen(function* () {
      const { total_commits, commits, files } = yield* api.get(Comparison, path("compare", `${from}...${to}`))
      if (files.length >= COMPARED_FILES) {
        yield* Feedback.notice(
          `GitHub compares only the first ${COMPARED_FILES} files; fetch the commits to see the others.`,
        )
      }
      return { commits: commits.map(toSummary).reverse(), totalCommits: total_commits, files: files.map(toFileDiff) }
    }),
})

const RefPage = Schema.Array(
  Schema.Struct({
    name: Schema.String,
    commit: Schema.Struct({ sha: Schema.String }),
    protected: maybe(Schema.Boolean),
  }),
)

export const refs = ({ api, path }: RepoApi): Model.Refs => ({
  list: (kind) =>
    Listing.map(api.list(RefPage, path(kind === "tag" ? "tags" : "branches")), (ref) => ({
      name: ref.name,
      id: ref.commit.sha,
      protected: ref.protected,
    })),
})
