// Labels, assignees and milestones.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { LabelPage, type Lookups, type ResolvedAssignment, resolveLabelNames, toLabel } from "../common/assignments.js"
import { type Item, Label, names } from "../common/wire.js"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Forge } from "../service.js"
import type { RepoApi } from "../transport/api.js"
import { findAccount, viewRepository } from "./repositories.js"

type Labels = ReadonlyArray<string>

export const LabelList = Schema.Array(Label)

export const labels = ({ api, path }: RepoApi): Forge["labels"] => ({
  list: Listing.map(api.list(LabelPage, path("labels")), toLabel),
})

export const resolveLabels = (repo: RepoApi, wanted: Labels): ForgeEffect<Labels> =>
  resolveLabelNames(labels(repo).list, wanted)

/** The labels for a new item, refused beforehand where GitHub would make the item and drop them. */
export const labelsForNew = (repo: RepoApi, wanted: Labels = []): ForgeEffect<Labels> =>
  Effect.gen(function* () {
    const labels = yield* resolveLabels(repo, wanted)
    if (labels.length > 0 && (yield* viewRepository(repo)).viewerRole === "read") {
      return yield* refuse("Forbidden", "This account may not set labels in this repository; leave them out.")
    }
    return labels
  })

/** Adds the known labels that an item lacks, and returns those that it then has. */
export const applyLabels = ({ api, path }: RepoApi, item: Item, labels: Labels): ForgeEffect<Labels> =>
  Effect.gen(function* () {
    const lacking = (present: Labels) => labels.filter((label) => !present.includes(label))
    const before = names(item.labels)
    if (lacking(before).length === 0) return before
    const body = { labels: lacking(before) }
    const after = names(
      yield* api.json(LabelList, { method: "POST", path: path("issues", item.number, "labels"), body }),
    )
    if (lacking(after).length === 0) return after
    return yield* refuse(
      "Forbidden",
      `GitHub dropped the labels ${JSON.stringify(lacking(after))}; check the account's role.`,
    )
  })

const Milestones = Schema.Array(Schema.Struct({ number: Schema.Int, title: Schema.String }))

export const lookups = ({ api, path }: RepoApi): Lookups => ({
  account: findAccount(api),
  milestones: Listing.map(api.list(Milestones, path("milestones"), { state: "all" }), ({ number, title }) => ({
    id: number,
    name: title,
  })),
})

/** Fields for the `issues` routes. The `pulls` routes lack them, so a pull request is assigned through these too. */
export const assignmentFields = ({ assignees, milestone }: ResolvedAssignment) => ({
  assignees: assignees?.map(({ username }) => username),
  milestone: milestone === null ? null : milestone?.id,
})
