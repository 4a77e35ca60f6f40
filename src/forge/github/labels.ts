import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Answer } from "../answer.js"
import { refuse } from "../answer.js"
import { LabelPage, spellLabels, toLabel } from "../common/labels.js"
import * as Listing from "../listing.js"
import type { Forge } from "../service.js"
import { viewRepository } from "./repositories.js"
import type { Target } from "./server.js"
import { type Item, Label, names } from "./wire.js"

type Labels = ReadonlyArray<string>

export const LabelList = Schema.Array(Label)

export const labels = ({ api, path }: Target): Forge["labels"] => ({
  list: Listing.map(api.list(LabelPage, path("labels")), toLabel),
})

export const knownLabels = (target: Target, wanted: Labels): Answer<Labels> => spellLabels(labels(target).list, wanted)

/** The labels for a new item, refused beforehand where GitHub would make the item and drop them. */
export const labelsForNew = (target: Target, wanted: Labels = []): Answer<Labels> =>
  Effect.gen(function* () {
    const labels = yield* knownLabels(target, wanted)
    if (labels.length > 0 && (yield* viewRepository(target)).viewerRole === "read") {
      return yield* refuse("Forbidden", "This account may not set labels in this repository; leave them out.")
    }
    return labels
  })

/** Adds the known labels that an item lacks, and answers those that it then has. */
export const applyLabels = ({ api, path }: Target, item: typeof Item.Type, labels: Labels): Answer<Labels> =>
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
