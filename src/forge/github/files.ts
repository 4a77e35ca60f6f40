import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { filesOf, leadsTo, notAFile, segmentsOf } from "../common/files.js"
import { MaybeText } from "../common/wire.js"
import { type ForgeEffect, onStatus, orElseOn, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import type { Forge } from "../service.js"
import type { RepoApi } from "../transport/api.js"
import { viewRepository } from "./repositories.js"

const Entry = Schema.Struct({
  type: Schema.String,
  sha: Schema.String,
  encoding: MaybeText,
  content: MaybeText,
  target: MaybeText,
})
const Contents = Schema.Union(Entry, Schema.Array(Schema.Unknown))
const Blob = Schema.Struct({ content: Schema.String })
const TreeEntry = Schema.Struct({ path: Schema.String, type: Schema.String, sha: MaybeText })
type TreeEntry = typeof TreeEntry.Type
const Tree = Schema.Struct({ tree: Schema.Array(TreeEntry), truncated: Schema.Boolean })

/** GitHub cuts a tree at 100,000 entries. A larger one is read by its directories, as far as the paths lead there. */
const entriesOf = (
  repo: RepoApi,
  id: string,
  paths: ReadonlyArray<string>,
  prefix = "",
): ForgeEffect<ReadonlyArray<TreeEntry>> =>
  Effect.gen(function* () {
    const read = (query?: { readonly recursive: string }) => repo.api.get(Tree, repo.path("git", "trees", id), query)
    const placed = (entry: TreeEntry) => ({ ...entry, path: prefix + entry.path })
    const whole = yield* read({ recursive: "1" })
    if (!whole.truncated) return whole.tree.map(placed)
    const top = yield* read()
    if (top.truncated)
      return yield* refuse("Invalid", `GitHub cannot list all of ${prefix || "the root"}; list it in a clone.`)
    const below = yield* Effect.forEach(
      top.tree.map(placed),
      (entry) =>
        entry.type === "tree" && entry.sha !== null && leadsTo(paths, entry.path)
          ? entriesOf(repo, entry.sha, paths, `${entry.path}/`)
          : Effect.succeed([entry]),
      { concurrency: 4 },
    )
    return below.flat()
  })

export const files = (repo: RepoApi): Model.Files => {
  const { api, path } = repo
  return {
    // As base64, which no transport alters.
    view: (file, { rev } = {}) =>
      Effect.gen(function* () {
        const entry = yield* api.get(Contents, path("contents", ...segmentsOf(file)), { ref: rev })
        if (!("type" in entry) || entry.type === "submodule") return yield* notAFile(file)
        if (entry.type === "symlink") return Buffer.from(entry.target ?? "")
        // Beyond 1 MB the content is left out.
        const { content } = entry.encoding === "base64" ? entry : yield* api.get(Blob, path("git", "blobs", entry.sha))
        return Buffer.from(content ?? "", "base64")
      }),
    list: ({ rev, paths } = {}) => {
      const entries = Effect.gen(function* () {
        const at = rev ?? (yield* viewRepository(repo)).defaultBranch
        return yield* entriesOf(repo, at, paths ?? [])
      })
      // A repository without commits is a 409.
      const tree = entries.pipe(orElseOn(["Conflict"], []))
      return filesOf(Listing.fromAll(tree), paths)
    },
  }
}

// Templates are files on the default branch, found by their names in any letter case.
const templateFolders = /^(\.github|docs|\.github\/issue_template|(\.github\/|docs\/)?pull_request_template)$/i
const issueTemplate =
  /^(\.github\/issue_template\/(?!config\.ya?ml$)[^/]+\.(md|ya?ml)|(\.github\/|docs\/)?issue_template(\.md|\.txt)?)$/i
const pullTemplate = /^(\.github\/|docs\/)?pull_request_template(\.md|\.txt|\/[^/]+\.(md|txt))?$/i

const templateAt = (path: string): Model.TemplateSummary | null => {
  const kind = issueTemplate.test(path) ? "issue" : pullTemplate.test(path) ? "pull_request" : null
  return kind === null ? null : { kind, name: path.slice(path.lastIndexOf("/") + 1), path }
}

const Folder = Schema.Array(Schema.Struct({ path: Schema.String, type: Schema.String }))
// A file over 1 MB comes with the encoding "none" and no content.
const TemplateFile = Schema.Struct({ encoding: Schema.String, content: Schema.String })

export const templates = ({ api, path }: RepoApi): Forge["templates"] => {
  const under = (folder: ReadonlyArray<string>): ForgeEffect<ReadonlyArray<Model.TemplateSummary>> =>
    Effect.gen(function* () {
      const entries = yield* api.get(Folder, path("contents", ...folder))
      const nested = yield* Effect.forEach(
        entries.filter((entry) => entry.type === "dir" && templateFolders.test(entry.path)),
        (entry) => under(entry.path.split("/")),
        { concurrency: "unbounded" },
      )
      return [
        ...entries.flatMap((entry) => (entry.type === "dir" ? [] : (templateAt(entry.path) ?? []))),
        ...nested.flat(),
      ]
    })

  // An empty repository has no root folder, which is 404 just as a missing repository is.
  const all = under([]).pipe(onStatus([404], () => Effect.as(api.send({ method: "GET", path: path() }), [])))

  return {
    list: ({ kind } = {}) =>
      Listing.fromAll(
        Effect.map(all, (found) =>
          found
            .filter((template) => kind === undefined || template.kind === kind)
            .sort((a, b) => a.kind.localeCompare(b.kind) || a.path.localeCompare(b.path)),
        ),
      ),
    view: (typed) =>
      Effect.gen(function* () {
        const template = templateAt(typed.trim().replace(/^\.?\//, ""))
        if (template === null) {
          return yield* refuse("NotFound", `${JSON.stringify(typed)} is not a template; take a path from their list.`)
        }
        const file = yield* api.get(TemplateFile, path("contents", ...template.path.split("/")))
        if (file.encoding !== "base64") {
          return yield* refuse("Invalid", "The template is larger than 1 MB; read it from a clone.")
        }
        return { ...template, content: Buffer.from(file.content, "base64").toString() }
      }),
  }
}
