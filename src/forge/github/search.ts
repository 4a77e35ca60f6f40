// Searches that cannot leave their repository. GitHub adds up scopes, and `a OR b` would undo ours for `b`.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { itemQualifiers, termsOf } from "../common/query.js"
import { Issue, MaybeText } from "../common/wire.js"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Forge } from "../service.js"
import { many, maybe, type RepoApi } from "../transport/api.js"
import { listWithTotal, RESULT_CAP } from "./server.js"

const MAX_TEXT = 256
const widening = /^-?((repo|org|user|owner|enterprise):[^:]|(is|type):"?(issue|pr|pull-request)"?$)/i
const narrowing = new RegExp(
  `^-?(${itemQualifiers}|path|filename|extension|language|size):("[^"\\\\]+"|[^\\s"():\\\\]+)$`,
)
const operator = /^(AND|OR|NOT)$/

const asText = (term: string): string =>
  /^[\p{L}\p{N}_]+$/u.test(term) && !operator.test(term) ? term : `"${term.replace(/["\\]/g, " ").trim()}"`

/** Qualifiers that narrow a search pass as they are. Every other word or "quoted phrase" is text to find. */
const scopedQuery = ({ repository }: RepoApi, scope: ReadonlyArray<string>, query: string): ForgeEffect<string> =>
  Effect.gen(function* () {
    const fullName = `${repository.owner}/${repository.name}`
    if (!/^[\w.-]+\/[\w.-]+$/.test(fullName)) {
      return yield* refuse("Invalid", `${JSON.stringify(fullName)} cannot be a repository on GitHub; check its name.`)
    }
    const terms = termsOf(query)
    const wider = terms.find((term) => widening.test(term))
    if (wider !== undefined) {
      const message = `A search covers one kind of item in one repository; remove ${wider}, or quote it to find that text.`
      return yield* refuse("Invalid", message)
    }
    const qualifiers = terms.filter((term) => narrowing.test(term))
    const words = terms.filter((term) => !narrowing.test(term) && /[^\s"\\]/.test(term))
    if (qualifiers.length + words.length === 0) return yield* refuse("Invalid", "The query is blank; say what to find.")
    if (words.join(" ").length > MAX_TEXT) {
      return yield* refuse("Invalid", `GitHub searches for at most ${MAX_TEXT} characters; shorten the query.`)
    }
    if (words.some((word) => operator.test(word))) {
      yield* Feedback.notice("AND, OR and NOT were searched for as words; a result matches every word of the query.")
    }
    return [`repo:${fullName}`, ...scope, ...qualifiers, ...words.map(asText)].join(" ")
  })

const search = <A, I>(
  repo: RepoApi,
  index: { readonly name: string; readonly scope: ReadonlyArray<string>; readonly accept?: string },
  item: Schema.Schema<A, I>,
  query: string,
): Listing.Listing<A> =>
  Listing.unwrap(
    Effect.map(scopedQuery(repo, index.scope, query), (q) =>
      listWithTotal(
        repo.api,
        Schema.Struct({
          total_count: Schema.Int,
          incomplete_results: maybe(Schema.Boolean),
          items: Schema.Array(item),
        }),
        { path: ["search", index.name], query: { q }, accept: index.accept },
        ({ items, incomplete_results }) =>
          incomplete_results
            ? Effect.as(Feedback.notice("GitHub ran out of time for this search, so results may be missing."), items)
            : Effect.succeed(items),
        RESULT_CAP,
      ),
    ),
  )

export const searchItems = (repo: RepoApi, kind: "issue" | "pr", query: string): Listing.Listing<Issue> =>
  search(repo, { name: "issues", scope: [`is:${kind}`] }, Issue, query)

const CodeMatch = Schema.Struct({
  path: Schema.String,
  html_url: MaybeText,
  text_matches: many(Schema.Struct({ fragment: MaybeText })),
})

export const code = (repo: RepoApi): Forge["code"] => ({
  search: (query) =>
    Listing.map(
      search(repo, { name: "code", scope: [], accept: "application/vnd.github.text-match+json" }, CodeMatch, query),
      (match) => ({
        path: match.path,
        url: match.html_url,
        fragments: match.text_matches.flatMap(({ fragment }) => fragment ?? []),
      }),
    ),
})
