import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { filesOf, notAFile, segmentsOf } from "../common/files.js"
import { hasReason, orNullIfMissing, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import { type Files, ItemKind, type TemplateSummary } from "../model.js"
import type { Forge } from "../service.js"
import type { ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

const File = Schema.Struct({ content: Wire.Text })
const Tree = Schema.Array(Schema.Struct({ path: Wire.Text, type: Wire.Text }))

/** The segments that all the paths start with. */
const commonStart = (paths: ReadonlyArray<string>): ReadonlyArray<string> => {
  const [first = [], ...others] = paths.map(segmentsOf)
  const end = first.findIndex((segment, index) => others.some((other) => other[index] !== segment))
  return end === -1 ? first : first.slice(0, end)
}

export const files = ({ api, path, details }: ProjectApi): Files => {
  const tree = path("repository", "tree")
  // For any other path, GitLab answers 404 or, before 17.7, an empty list.
  const isDirectory = (segments: ReadonlyArray<string>, ref: string | undefined) =>
    segments.length === 0
      ? Effect.succeed(true)
      : Effect.map(orNullIfMissing(api.get(Tree, tree, { path: segments.join("/"), ref, per_page: 1 })), (entries) =>
          Boolean(entries?.length),
        )
  return {
    view: (file, { rev: ref = "HEAD" } = {}) =>
      Effect.gen(function* () {
        const segments = segmentsOf(file)
        if (segments.length === 0) return yield* notAFile(file)
        const { content } = yield* api
          .get(File, path("repository", "files", segments.join("/")), { ref })
          .pipe(
            Effect.tapError((error) =>
              hasReason("NotFound")(error)
                ? Effect.whenEffect(notAFile(file), isDirectory(segments, ref))
                : Effect.void,
            ),
          )
        return Buffer.from(content, "base64")
      }),
    list: ({ rev, paths = [] } = {}) =>
      Listing.unwrap(
        Effect.gen(function* () {
          // An unknown revision could give an empty list, and a project without commits a 404.
          const ref =
            rev === undefined
              ? undefined
              : (yield* api.get(Wire.Commit, path("repository", "commits", rev), { stats: false })).id
          if (ref === undefined && (yield* details).empty_repo) return Listing.fromAll(Effect.succeed([]))
          // A page holds only 100 entries, so the list starts as deep as it can.
          let start = commonStart(paths)
          while (!(yield* isDirectory(start, ref))) start = start.slice(0, -1)
          return filesOf(api.list(Tree, tree, { ref, path: start.join("/") || undefined, recursive: true }), paths)
        }),
      ),
  }
}

const templateFolders: Readonly<Record<ItemKind, string>> = {
  issue: ".gitlab/issue_templates",
  pull_request: ".gitlab/merge_request_templates",
}

const asTemplate = (path: string): TemplateSummary | null => {
  const [, folder, name] = /^(.+)\/([^/]+)\.md$/.exec(path) ?? []
  const kind = ItemKind.literals.find((kind) => templateFolders[kind] === folder)
  return kind === undefined || name === undefined ? null : { kind, name, path }
}

const TemplateFile = Schema.Struct({ content: Schema.StringFromBase64 })

export const templates = ({ api, path, webUrl }: ProjectApi): Forge["templates"] => ({
  list: ({ kind } = {}) =>
    Listing.fromAll(
      Effect.gen(function* () {
        // A missing folder is a 404 since 17.7, which must not hide a missing project.
        yield* webUrl
        const trees = yield* Effect.forEach(kind === undefined ? ItemKind.literals : [kind], (kind) =>
          orNullIfMissing(Listing.all(api.list(Tree, path("repository", "tree"), { path: templateFolders[kind] }))),
        )
        return trees.flat().flatMap((entry) => (entry?.type === "blob" ? (asTemplate(entry.path) ?? []) : []))
      }),
    ),
  view: (file) => {
    const template = asTemplate(file)
    return template === null
      ? refuse("NotFound", `${file} is not a template; take a path from the list of templates.`)
      : Effect.map(api.get(TemplateFile, path("repository", "files", file), { ref: "HEAD" }), ({ content }) => ({
          ...template,
          content,
        }))
  },
})
