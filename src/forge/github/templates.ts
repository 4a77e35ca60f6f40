// Templates are files on the default branch, found by their names in any letter case.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Answer, onStatus, refuse } from "../answer.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import type { Forge } from "../service.js"
import type { RepoApi } from "../transport/api.js"

const folders = /^(\.github|docs|\.github\/issue_template|(\.github\/|docs\/)?pull_request_template)$/i
const issueTemplate =
  /^(\.github\/issue_template\/(?!config\.ya?ml$)[^/]+\.(md|ya?ml)|(\.github\/|docs\/)?issue_template(\.md|\.txt)?)$/i
const pullTemplate = /^(\.github\/|docs\/)?pull_request_template(\.md|\.txt|\/[^/]+\.(md|txt))?$/i

const templateAt = (path: string): Model.TemplateSummary | null => {
  const kind = issueTemplate.test(path) ? "issue" : pullTemplate.test(path) ? "pull_request" : null
  return kind === null ? null : { kind, name: path.slice(path.lastIndexOf("/") + 1), path }
}

const Folder = Schema.Array(Schema.Struct({ path: Schema.String, type: Schema.String }))
// A file over 1 MB comes with the encoding "none" and no content.
const File = Schema.Struct({ encoding: Schema.String, content: Schema.String })

export const templates = ({ api, path }: RepoApi): Forge["templates"] => {
  const under = (folder: ReadonlyArray<string>): Answer<ReadonlyArray<Model.TemplateSummary>> =>
    Effect.gen(function* () {
      const entries = yield* api.get(Folder, path("contents", ...folder))
      const nested = yield* Effect.forEach(
        entries.filter((entry) => entry.type === "dir" && folders.test(entry.path)),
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
        const file = yield* api.get(File, path("contents", ...template.path.split("/")))
        if (file.encoding !== "base64") {
          return yield* refuse("Invalid", "The template is larger than 1 MB; read it from a clone.")
        }
        return { ...template, content: Buffer.from(file.content, "base64").toString() }
      }),
  }
}
