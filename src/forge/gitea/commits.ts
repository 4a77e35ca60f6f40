import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Diff from "../../diff/Diff.js"
import { quote } from "../../diff/header.js"
import type { ChangeKind, FileDiff } from "../../diff/model.js"
import { splitMessage } from "../../diff/text.js"
import * as Feedback from "../../process/Feedback.js"
import { type ForgeEffect, messageMatches, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { CommitSummary, Refs } from "../model.js"
import type { Forge } from "../service.js"
import { many } from "../transport/api.js"
import { treeOf } from "./files.js"
import type { GiteaRepo } from "./server.js"
import * as Wire from "./wire.js"

/** The files of a diff. Gitea's own lists of files do not tell a binary one, and a commit's has no renames or counts. */
export const fileStats = (diff: string): ReadonlyArray<Diff.FileStat> =>
  Diff.parse(diff).map(({ patch: _, ...stat }) => stat)

const Commit = Schema.Struct({
  sha: Schema.String,
  html_url: Wire.MaybeText,
  parents: many(Schema.Struct({ sha: Schema.String })),
  commit: Schema.Struct({
    message: Schema.String,
    author: Schema.Struct({ name: Schema.String, email: Schema.String, date: Schema.String }),
  }),
})

// Each of these costs the server a git process for every commit.
const lean = { stat: false, verification: false, files: false }

const toSummary = ({ sha, parents, commit: { author, message }, html_url }: typeof Commit.Type): CommitSummary => ({
  id: sha,
  parents: parents.map(({ sha }) => sha),
  author: { name: author.name, email: author.email },
  date: author.date,
  subject: splitMessage(message).subject,
  url: html_url,
})

const Between = Schema.Struct({ commits: many(Commit) })

/** The commits that `to` has and `from` lacks, newest first. */
const between = ({ api, path }: GiteaRepo, from: string, to: string): ForgeEffect<ReadonlyArray<CommitSummary>> =>
  Effect.map(api.get(Between, path("compare", `${from}...${to}`)), ({ commits }) => commits.map(toSummary))

/** The files that differ between two commits. Gitea's API has no diff for that, so their trees are compared. */
const changedFiles = (repo: GiteaRepo, base: string, head: string): ForgeEffect<ReadonlyArray<FileDiff>> =>
  Effect.gen(function* () {
    const read = (id: string) =>
      Effect.map(
        Listing.all(treeOf(repo, id)),
        (tree) =>
          new Map(tree.filter(({ type }) => type !== "tree").map(({ path, mode, sha }) => [path, `${mode} ${sha}`])),
      )
    const [before, after] = yield* Effect.all([read(base), read(head)], { concurrency: 2 })
    const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
      (path) => before.get(path) !== after.get(path),
    )
    return changed.sort().map((path) => {
      const kind: ChangeKind = before.has(path) ? (after.has(path) ? "modified" : "deleted") : "added"
      const patch = `diff --git ${quote(`a/${path}`)} ${quote(`b/${path}`)}\n`
      return { path, oldPath: null, kind, binary: false, additions: null, deletions: null, patch, fullPatchBytes: null }
    })
  })

const compare = (repo: GiteaRepo, from: string, to: string): ReturnType<Forge["commits"]["compare"]> =>
  Effect.gen(function* () {
    yield* repo.requireFeature("commits.compare", "compare in a clone")
    const commits = yield* between(repo, from, to)
    if (commits.length === 0) return { commits, totalCommits: 0, files: [] }
    const ids = new Set(commits.map(({ id }) => id))
    const parents = new Set(commits.flatMap(({ parents }) => parents))
    const head = commits.find(({ id }) => !parents.has(id))
    const [first, ...others] = [...parents].filter((id) => !ids.has(id))
    if (first === undefined || head === undefined) {
      return yield* refuse("Invalid", `${from} and ${to} share no history; compare revisions that do.`)
    }
    // Where `from` was merged in along the way, the latest such commit is the merge base.
    const base = yield* Effect.reduce(others, first, (latest, other) =>
      Effect.map(between(repo, other, latest), (ahead) => (ahead.length === 0 ? other : latest)),
    )
    yield* Feedback.notice(
      "Gitea gives no patches, line counts or renames for a comparison; fetch the commits to see them.",
    )
    return { commits, totalCommits: commits.length, files: yield* changedFiles(repo, base, head.id) }
  })

export const commits = (repo: GiteaRepo): Forge["commits"] => {
  const { api, path } = repo
  return {
    compare: (from, to) => compare(repo, from, to),
    list: ({ rev, path: file } = {}) =>
      Listing.emptyWhen(
        Listing.map(api.list(Schema.Array(Commit), path("commits"), { ...lean, sha: rev, path: file }), toSummary),
        // A repository without commits is a 409, and a path without any a 404.
        (error) => Effect.succeed(messageMatches(/Repository is empty|FileCommitsCount/)(error)),
      ),
    view: (sha) =>
      Effect.gen(function* () {
        const commit = yield* api.get(Commit, path("git", "commits", sha), lean)
        const diff = yield* api.send({ method: "GET", path: path("git", "commits", `${commit.sha}.diff`) })
        return { ...toSummary(commit), body: splitMessage(commit.commit.message).body, files: fileStats(diff.body) }
      }),
  }
}

// A repository without commits answers null.
const Branches = Schema.NullOr(
  Schema.Array(
    Schema.Struct({ name: Schema.String, commit: Schema.Struct({ id: Schema.String }), protected: Wire.MaybeFlag }),
  ),
)
const Tags = Schema.NullOr(
  Schema.Array(Schema.Struct({ name: Schema.String, commit: Schema.Struct({ sha: Schema.String }) })),
)

const orEmpty = <A>(items: ReadonlyArray<A> | null) => ({ items: items ?? [] })

export const refs = ({ listWithTotal, path }: GiteaRepo): Refs => ({
  list: (kind) =>
    kind === "tag"
      ? Listing.map(listWithTotal(Tags, orEmpty, path("tags")), ({ name, commit }) => ({
          name,
          id: commit.sha,
          protected: null,
        }))
      : Listing.map(listWithTotal(Branches, orEmpty, path("branches")), (ref) => ({
          name: ref.name,
          id: ref.commit.id,
          protected: ref.protected,
        })),
})
