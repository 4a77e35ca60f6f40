// The title and the description of a new pull request.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { orNotice } from "../forge/answer.js"
import * as Listing from "../forge/listing.js"
import type { Forge } from "../forge/service.js"
import type { Repo } from "../repo/service.js"
import type { Answer, Entry } from "./survey.js"

const LONGEST_TITLE = 250
const DEFAULT_TEMPLATE = /(^|\/)(pull_request_template(\.md|\.txt)?|merge_request_templates\/default\.md)$/i

/** The template that the forge's own form starts with. */
export const defaultTemplate = ({ templates }: Forge): Effect.Effect<string> =>
  Effect.gen(function* () {
    const all = yield* Listing.all(templates.list({ kind: "pull_request" }))
    const found = all.find(({ path }) => DEFAULT_TEMPLATE.test(path))
    return found === undefined ? "" : (yield* templates.view(found.path)).content
  }).pipe(orNotice("The pull request template could not be read", ""))

/** The first commit gives the title and the text. Several are listed. */
export const describe = (
  repo: Repo,
  { name, id, base, commits }: Entry,
  template: string,
): Answer<{ readonly title: string; readonly body: string }> =>
  Effect.map(Stream.runCollect(repo.log({ rev: base === null ? id : `${base}..${id}`, limit: commits })), (log) => {
    const own = [...log].filter(({ parents }) => parents.length < 2).reverse()
    const subjects = own.length < 2 ? "" : own.map(({ subject }) => `- ${subject}`).join("\n")
    return {
      title: [...(own[0]?.subject || name)].slice(0, LONGEST_TITLE).join(""),
      body: [own[0]?.body.trim(), subjects, template.trim()].filter(Boolean).join("\n\n"),
    }
  })
