import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Answer, orElseOn, refuse } from "../answer.js"
import { filesOf, leadsTo, notAFile, segmentsOf } from "../common/files.js"
import { MaybeText } from "../common/wire.js"
import * as Listing from "../listing.js"
import type { Files } from "../model.js"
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
): Answer<ReadonlyArray<TreeEntry>> =>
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

export const files = (repo: RepoApi): Files => {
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
