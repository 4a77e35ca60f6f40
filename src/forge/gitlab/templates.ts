import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { orNullIfMissing, refuse } from "../answer.js"
import * as Listing from "../listing.js"
import { ItemKind, type TemplateSummary } from "../model.js"
import type { Forge } from "../service.js"
import type { ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

const folders: Readonly<Record<ItemKind, string>> = {
  issue: ".gitlab/issue_templates",
  pull_request: ".gitlab/merge_request_templates",
}

const asTemplate = (path: string): TemplateSummary | null => {
  const [, folder, name] = /^(.+)\/([^/]+)\.md$/.exec(path) ?? []
  const kind = ItemKind.literals.find((kind) => folders[kind] === folder)
  return kind === undefined || name === undefined ? null : { kind, name, path }
}

const Tree = Schema.Array(Schema.Struct({ path: Wire.Text, type: Wire.Text }))
const File = Schema.Struct({ content: Schema.StringFromBase64 })

export const templates = ({ api, path, webUrl }: ProjectApi): Forge["templates"] => ({
  list: ({ kind } = {}) =>
    Listing.fromAll(
      Effect.gen(function* () {
        // A missing folder is a 404 since 17.7, which must not hide a missing project.
        yield* webUrl
        const trees = yield* Effect.forEach(kind === undefined ? ItemKind.literals : [kind], (kind) =>
          orNullIfMissing(Listing.all(api.list(Tree, path("repository", "tree"), { path: folders[kind] }))),
        )
        return trees.flat().flatMap((entry) => (entry?.type === "blob" ? (asTemplate(entry.path) ?? []) : []))
      }),
    ),
  view: (file) => {
    const template = asTemplate(file)
    return template === null
      ? refuse("NotFound", `${file} is not a template; take a path from the list of templates.`)
      : Effect.map(api.get(File, path("repository", "files", file), { ref: "HEAD" }), ({ content }) => ({
          ...template,
          content,
        }))
  },
})
