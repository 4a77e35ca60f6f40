import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Answer, refuse } from "../answer.js"
import * as Listing from "../listing.js"
import type { TemplateSummary } from "../model.js"
import type { Forge } from "../service.js"
import { emptyWithoutCommits, type GiteaRepo } from "./server.js"

const IssueTemplates = Schema.NullOr(Schema.Array(Schema.Struct({ name: Schema.String, file_name: Schema.String })))
const Entries = Schema.Array(Schema.Struct({ name: Schema.String, path: Schema.String, type: Schema.String }))

const folders = [".forgejo", ".gitea", ".github"]

export const templates = (repo: GiteaRepo): Forge["templates"] => {
  const { api, path } = repo

  const forIssues: Answer<ReadonlyArray<TemplateSummary>> = Effect.map(
    api.get(IssueTemplates, path("issue_templates")),
    (found) => (found ?? []).map(({ name, file_name }) => ({ kind: "issue", name, path: file_name })),
  )

  // No route lists these: they are files in known places.
  const forPulls: Answer<ReadonlyArray<TemplateSummary>> = Effect.gen(function* () {
    const root = yield* api.get(Entries, path("contents"))
    const nested = yield* Effect.forEach(
      root.filter(({ name, type }) => type === "dir" && folders.includes(name)),
      ({ name }) => api.get(Entries, path("contents", name)),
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
