// Lists and searches of issues, and of pull requests as the `issues` route shows them.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { resolveFilter } from "../common/assignments.js"
import { parseQuery } from "../common/query.js"
import * as Listing from "../listing.js"
import type { ItemFilter, ItemKind } from "../model.js"
import { lookups } from "./assignments.js"
import { findLabels } from "./labels.js"
import type { Target } from "./server.js"
import * as Wire from "./wire.js"

export const listItems = (
  target: Target,
  kind: ItemKind,
  {
    state = "all",
    text,
    ...filter
  }: ItemFilter & { readonly state?: "open" | "closed" | "all"; readonly text?: string },
): Listing.Listing<Wire.Issue> =>
  Listing.unwrap(
    Effect.gen(function* () {
      const labels = yield* findLabels(target, filter.labels ?? [])
      const { author, assignee, milestone } = yield* resolveFilter(lookups(target), filter)
      const there = Wire.names(labels.filter(({ filterable }) => filterable))
      const here = Wire.names(labels.filter(({ filterable }) => !filterable))
      const listed = target.api.list(Schema.Array(Wire.Issue), target.path("issues"), {
        type: kind === "issue" ? "issues" : "pulls",
        state,
        q: text || undefined,
        labels: there.join(",") || undefined,
        created_by: author?.username,
        assigned_by: assignee?.username,
        // Gitea splits this at commas, and tries each part as a title before it tries it as an id.
        milestones: milestone?.name.includes(",") ? milestone.id : milestone?.name,
      })
      if (here.length === 0) return listed
      return Listing.filter(listed, (item) => here.every((name) => Wire.names(item.labels).includes(name)), here)
    }),
  )

export const searchItems = (target: Target, kind: ItemKind, query: string): Listing.Listing<Wire.Issue> =>
  Listing.unwrap(Effect.map(parseQuery(query), (parsed) => listItems(target, kind, parsed)))
