// Labels, assignees and milestones. GitLab creates an unknown label, and ignores labels that the account may not set.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { LabelPage, type Lookups, type ResolvedAssignment, resolveLabelNames, toLabel } from "../common/assignments.js"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Forge } from "../service.js"
import type { RestRequest } from "../transport/service.js"
import { findAccount } from "./repositories.js"
import type { ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

type Names = ReadonlyArray<string>

export const labels = ({ api, path }: ProjectApi): Forge["labels"] => ({
  list: Listing.map(api.list(LabelPage, path("labels")), toLabel),
})

/** The labels as the project or one of its groups spells them. */
export const resolveLabels = (project: ProjectApi, wanted: Names = []): ForgeEffect<Names> =>
  resolveLabelNames(labels(project).list, wanted)

/** A label's name cannot hold a comma. */
export const joinLabels = (names: Names): string | undefined => names.join(",") || undefined

const ignored = (names: Names): string =>
  `GitLab ignored ${names.map((name) => JSON.stringify(name)).join(", ")}; check that the account may set labels, and give one label for each scope.`

/** The item exists by now, so missing labels give a notice and not an error. */
export const noticeDroppedLabels = (created: Wire.Item, wanted: Names): Effect.Effect<void> => {
  const dropped = wanted.filter((name) => !created.labels.includes(name))
  return dropped.length === 0 ? Effect.void : Feedback.notice(ignored(dropped))
}

export const changeLabels = (
  project: ProjectApi,
  path: RestRequest["path"],
  change: "add_labels" | "remove_labels",
  wanted: Names,
): ForgeEffect<Names> =>
  Effect.gen(function* () {
    const names = yield* resolveLabels(project, wanted)
    const { labels } = yield* project.api.json(
      Wire.Item,
      names.length === 0 ? { method: "GET", path } : { method: "PUT", path, body: { [change]: joinLabels(names) } },
    )
    const unchanged = names.filter((name) => labels.includes(name) === (change === "remove_labels"))
    return unchanged.length === 0 ? labels : yield* refuse("Forbidden", ignored(unchanged))
  })

const Milestones = Schema.Array(Schema.Struct({ id: Schema.Int, title: Schema.String }))

export const lookups = (project: ProjectApi): Lookups => ({
  account: findAccount(project),
  milestones: Listing.map(
    project.api.list(Milestones, project.path("milestones"), { include_ancestors: true }),
    ({ id, title }) => ({ id, name: title }),
  ),
})

/** Fields for creating or editing an issue or a merge request. An id of 0 clears. */
export const assignmentFields = ({ assignees, milestone }: ResolvedAssignment) => ({
  assignee_ids: assignees?.length === 0 ? [0] : assignees?.map(({ id }) => id),
  milestone_id: milestone === null ? 0 : milestone?.id,
})
