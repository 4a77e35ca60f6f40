import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { matchesFilter, resolveFilter } from "../common/assignments.js"
import { nonBlank } from "../common/names.js"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { ItemFilter } from "../model.js"
import type { Forge } from "../service.js"
import type { RestRequest } from "../transport/service.js"
import { joinLabels, lookups, resolveLabels } from "./metadata.js"
import { orNullIfDenied, type ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

/** Which issues or merge requests to list. `text` is searched for. */
export interface ItemQuery extends ItemFilter {
  readonly state?: "open" | "closed" | "merged" | "all"
  readonly text?: string
}

// In a filter these mean "without one", "with one" and the like, so labels and milestones so named are matched here.
const isKeyword = (name: string): boolean =>
  /^(none|any|no label|(no|any) milestone|#?upcoming|#?started|.*::\*)$/i.test(name)

/** GitLab lists labels only after a login. Without one, a label is known by the items that have it. */
const usedLabels = (
  { api, path }: ProjectApi,
  kind: string,
  typed: ReadonlyArray<string>,
): ForgeEffect<ReadonlyArray<string>> =>
  Effect.forEach(nonBlank(typed.flatMap((one) => one.split(","))), (one) => {
    const name = one.trim()
    if (isKeyword(name)) return Effect.succeed(name)
    const message = `Nothing here has the label ${JSON.stringify(name)}; check its spelling and letter case, or log in to list the labels.`
    return Effect.flatMap(
      api.get(Schema.Array(Schema.Unknown), path(kind), { state: "all", labels: name, per_page: 1 }),
      (found) => (found.length > 0 ? Effect.succeed(name) : refuse("Invalid", message)),
    )
  })

/** Issues or merge requests, newest first. `more` adds to the request's query. */
export const listItems = <A extends Wire.Item, I>(
  project: ProjectApi,
  kind: "issues" | "merge_requests",
  item: Schema.Schema<A, I>,
  { state, text, labels = [], ...filter }: ItemQuery,
  more?: RestRequest["query"],
): Listing.Listing<A> =>
  Listing.unwrap(
    Effect.gen(function* () {
      const names =
        (yield* orNullIfDenied(resolveLabels(project, labels))) ?? (yield* usedLabels(project, kind, labels))
      const wanted = yield* resolveFilter(lookups(project), filter)
      const { author, assignee, milestone } = wanted
      const milestoneHere = isKeyword(milestone?.name ?? "")
      const found = project.api.list(Schema.Array(item), project.path(kind), {
        state: state === "open" ? "opened" : state,
        search: text || undefined,
        labels: joinLabels(names.filter((name) => !isKeyword(name))),
        author_id: author?.id,
        assignee_id: assignee === null ? "None" : assignee?.id,
        milestone: milestone === null ? "None" : milestoneHere ? undefined : milestone?.name,
        ...more,
      })
      if (!milestoneHere && !names.some(isKeyword)) return found
      return Listing.filter(
        found,
        (one) =>
          names.every((name) => one.labels.includes(name)) &&
          matchesFilter(wanted, Wire.usernames(one.assignees), one.milestone),
        [names, milestone?.name],
      )
    }),
  )

const Blob = Schema.Struct({ path: Wire.Text, ref: Wire.Text, data: Wire.Text })

export const code = ({ api, path, webUrl }: ProjectApi): Forge["code"] => ({
  search: (search) =>
    Listing.unwrap(
      Effect.map(webUrl, (url) => {
        const blobs = api.list(Schema.Array(Blob), path("search"), { scope: "blobs", search })
        // Each match in a file is a result of its own, so a page's last file may go on in the next.
        return Listing.mapPages(blobs, { key: "files", isItem: Schema.is(Blob) }, ({ carried, items, isLast }) => {
          const all = [...carried, ...items]
          const files = Arr.isNonEmptyArray(all) ? Arr.groupWith(all, (a, b) => a.path === b.path) : []
          return {
            items: (isLast ? files : files.slice(0, -1)).map((matches) => {
              const [{ path, ref }] = matches
              const address = `${ref}/${path}`.split("/").map(encodeURIComponent).join("/")
              return { path, url: `${url}/-/blob/${address}`, fragments: matches.map(({ data }) => data) }
            }),
            carry: files.at(-1) ?? [],
          }
        })
      }),
    ),
})
