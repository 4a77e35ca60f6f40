import * as Schema from "effect/Schema"
import type { Assigned, Lookups } from "../common/assignments.js"
import * as Listing from "../listing.js"
import { findAccount } from "./accounts.js"
import type { Project } from "./server.js"

const Milestones = Schema.Array(Schema.Struct({ id: Schema.Int, title: Schema.String }))

export const lookups = (project: Project): Lookups => ({
  account: findAccount(project),
  milestones: Listing.map(
    project.api.list(Milestones, project.path("milestones"), { include_ancestors: true }),
    ({ id, title }) => ({ id, name: title }),
  ),
})

/** Fields for creating or editing an issue or a merge request. An id of 0 clears. */
export const assignmentFields = ({ assignees, milestone }: Assigned) => ({
  assignee_ids: assignees?.length === 0 ? [0] : assignees?.map(({ id }) => id),
  milestone_id: milestone === null ? 0 : milestone?.id,
})
