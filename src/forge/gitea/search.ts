// Lists and searches of issues, and of pull requests as the `issues` route shows them.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { matchesFilter, resolveFilter } from "../common/assignments.js"
import { parseQuery } from "../common/query.js"
import * as Listing from "../listing.js"
import type { ItemFilter, ItemKind } from "../model.js"
import { findLabels, lookups } from "./metadata.js"
import type { GiteaRepo } from "./server.js"
import * as Wire from "./wire.js"

export const listItems = (
  repo: GiteaRepo,
  kind: ItemKind,
  {
    state = "all",
    text,
    ...filter
  }: ItemFilter & { readonly state?: "open" | "closed" | "all"; readonly text?: string },
): Listing.Listing<Wire.Issue> =>
  Listing.unwrap(
    Effect.gen(function* () {
      const labels = yield* findLabels(repo, filter.labels ?? [])
      const wanted = yield* resolveFilter(lookups(repo), filter)
      const { author, assignee, milestone } = wanted
      // Gitea splits a milestone at commas, and has no filter for none.
      const isMatchedHere = assignee === null || milestone === null || milestone?.name.includes(",") === true
      const there = Wire.names(labels.filter(({ filterable }) => filterable))
      const here = Wire.names(labels.filter(({ filterable }) => !filterable))
      const listed = repo.api.list(Schema.Array(Wire.Issue), repo.path("issues"), {
        type: kind === "issue" ? "issues" : "pulls",
        state,
        q: text || undefined,
        labels: there.join(",") || undefined,
        created_by: author?.username,
        assigned_by: assignee?.username,
        milestones: isMatchedHere ? undefined : milestone?.name,
      })
      if (here.length === 0 && !isMatchedHere) return listed
      const hasAll = (item: Wire.Issue) =>
        here.every((name) => Wire.names(item.labels).includes(name)) &&
        matchesFilter(wanted, Wire.logins(item.assignees), item.milestone)
      return Listing.filter(listed, hasAll, [here, wanted])
    }),
  )

export const searchItems = (repo: GiteaRepo, kind: ItemKind, query: string): Listing.Listing<Wire.Issue> =>
  Listing.unwrap(Effect.map(parseQuery(query), (parsed) => listItems(repo, kind, parsed)))
