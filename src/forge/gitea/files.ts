import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { filesOf, notAFile, segmentsOf } from "../common/files.js"
import { type ForgeEffect, onStatus, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Files, TemplateSummary } from "../model.js"
import type { Forge } from "../service.js"
import { many } from "../transport/api.js"
import { emptyWithoutCommits, type GiteaRepo } from "./server.js"
import * as Wire from "./wire.js"

const Entry = Schema.Struct({ type: Schema.String, size: Schema.Int, content: Wire.MaybeText, target: Wire.MaybeText })
const Contents = Schema.Union(Entry, Schema.Array(Schema.Unknown))
const Settings = Schema.Struct({ default_git_trees_per_page: Schema.Int.pipe(Schema.positive()) })
const TreeEntry = Schema.Struct({ path: Schema.String, type: Schema.String, mode: Schema.String, sha: Schema.String })
const Tree = Schema.Struct({ tree: many(TreeEntry), total_count: Schema.Int })

/** Every entry of a commit's tree. This list has a page size of its own. */
export const treeOf = ({ api, path }: GiteaRepo, rev: string): Listing.Listing<typeof TreeEntry.Type> =>
  Listing.unwrap(
    Effect.map(api.get(Settings, ["settings", "api"]), ({ default_git_trees_per_page: size }) => {
      const address = path("git", "trees", rev)
      const fetch = (page: number) =>
        api.get(Tree, address, { recursive: true, per_page: size, page }).pipe(
          Effect.map(({ tree, total_count: total }) => ({ items: tree, total, more: page * size < total })),
          onStatus([400], () =>
            refuse("NotFound", `There is no revision ${JSON.stringify(rev)}; check that it was pushed.`),
          ),
        )
      return Listing.paged(size, fetch, api.bookmarks(address))
    }),
  )

export const files = (repo: GiteaRepo): Files => ({
  // As base64, which no transport alters.
  view: (file, { rev } = {}) =>
    Effect.gen(function* () {
      const entry = yield* repo.api.get(Contents, repo.path("contents", ...segmentsOf(file)), { ref: rev })
      if (!("type" in entry) || entry.type === "submodule") return yield* notAFile(file)
      if (entry.type === "symlink") return Buffer.from(entry.target ?? "")
      if (entry.content || entry.size === 0) return Buffer.from(entry.content ?? "", "base64")
      return yield* refuse("Invalid", `This Gitea does not give a file of ${entry.size} bytes; read it from a clone.`)
    }),
  list: ({ rev, paths } = {}) =>
    Listing.unwrap(
      Effect.map(repo.details, ({ empty, default_branch }) =>
        empty ? Listing.fromAll(Effect.succeed([])) : filesOf(treeOf(repo, rev ?? default_branch ?? "HEAD"), paths),
      ),
    ),
})

const IssueTemplates = Schema.NullOr(Schema.Array(Schema.Struct({ name: Schema.String, file_name: Schema.String })))
const Directory = Schema.Array(Schema.Struct({ name: Schema.String, path: Schema.String, type: Schema.String }))

const templateFolders = [".forgejo", ".gitea", ".github"]

export const templates = (repo: GiteaRepo): Forge["templates"] => {
  const { api, path } = repo

  const forIssues: ForgeEffect<ReadonlyArray<TemplateSummary>> = Effect.map(
    api.get(IssueTemplates, path("issue_templates")),
    (found) => (found ?? []).map(({ name, file_name }) => ({ kind: "issue", name, path: file_name })),
  )

  // No route lists these: they are files in known places.
  const forPulls: ForgeEffect<ReadonlyArray<TemplateSummary>> = Effect.gen(function* () {
    const root = yield* api.get(Directory, path("contents"))
    const nested = yield* Effect.forEach(
      root.filter(({ name, type }) => type === "dir" && templateFolders.includes(name)),
      ({ name }) => api.get(Directory, path("contents", name)),
      { concurrency: "unbounded" },
    )
    return [root, ...nested]
      .flat()
      .filter(({ name, type }) => type === "file" && /^pull_request_template\.(md|ya?ml)$/i.test(name))
      .map(({ name, path }) => ({ kind: "pull_request", name, path }))
  })

  const list: Forge["templates"]["list"] = ({ kind } = {}) => {
    const wanted = kind === undefined ? [forIssues, forPulls] : [kind === "issue" ? forIssues : forPulls]
    const found = Effect.map(Effect.all(wanted, { concurrency: "unbounded" }), (lists) => lists.flat())
    return emptyWithoutCommits(repo, Listing.fromAll(found))
  }

  return {
    list,
    view: (file) =>
      Effect.gen(function* () {
        const template = (yield* Listing.all(list())).find(({ path }) => path === file)
        if (template === undefined) {
          return yield* refuse("NotFound", `${JSON.stringify(file)} is not a template; take a path from their list.`)
        }
        const { body } = yield* api.send({ method: "GET", path: path("raw", ...file.split("/")) })
        return { ...template, content: body }
      }),
  }
}
