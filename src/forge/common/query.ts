// GitHub's search qualifiers, for the forges that would look for `author:alice` as text and find nothing.
import * as Effect from "effect/Effect"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import type { ItemFilter } from "../model.js"

/** The qualifiers of issues and pull requests that narrow a search on GitHub. */
export const itemQualifiers =
  "is|in|no|has|type|state|reason|label|milestone|author|assignee|mentions|commenter|involves|linked|comments|" +
  "created|updated|closed|merged|head|base|draft|status|review|reviewed-by|review-requested|team-review-requested|sort"

/** The words, "quoted phrases" and qualifiers of a query. */
export const termsOf = (query: string): ReadonlyArray<string> => query.match(/(?:"[^"]*"|\S)+/g) ?? []

const QUALIFIER = new RegExp(`^(-?(?:${itemQualifiers}|repo|org|user)):(?:"([^"]+)"|([^\\s":]+))$`, "i")

/** A search as the filter of a list, and the text that is left. */
export interface Query extends ItemFilter {
  readonly state?: "open" | "closed"
  readonly text: string
}

/** Takes the qualifiers that every forge can filter by, and refuses the others. */
export const parseQuery = (query: string): ForgeEffect<Query> =>
  Effect.reduce(termsOf(query), { text: "" }, (parsed: Query, term): ForgeEffect<Query> => {
    const [, typed, quoted, bare = ""] = QUALIFIER.exec(term) ?? []
    const name = typed?.toLowerCase()
    const value = quoted ?? bare
    const state = (["open", "closed"] as const).find((known) => known === value.toLowerCase())
    if (name === undefined) return Effect.succeed({ ...parsed, text: `${parsed.text} ${term}`.trim() })
    if (name === "label") return Effect.succeed({ ...parsed, labels: [...(parsed.labels ?? []), value] })
    if ((name === "is" || name === "state") && state && !parsed.state) return Effect.succeed({ ...parsed, state })
    if ((name === "author" || name === "assignee" || name === "milestone") && parsed[name] === undefined) {
      return Effect.succeed({ ...parsed, [name]: value })
    }
    const known = "label:, and one each of author:, assignee:, milestone: and is:open or is:closed"
    return refuse(
      "Invalid",
      `A search on this forge takes only ${known}; remove ${term}, or quote it to find that text.`,
    )
  })
