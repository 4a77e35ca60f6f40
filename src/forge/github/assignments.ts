import * as Schema from "effect/Schema"
import type { Assigned, Lookups } from "../common/assignments.js"
import * as Listing from "../listing.js"
import { findAccount } from "./accounts.js"
import type { Target } from "./server.js"

const Milestones = Schema.Array(Schema.Struct({ number: Schema.Int, title: Schema.String }))

export const lookups = ({ api, path }: Target): Lookups => ({
  account: findAccount(api),
  milestones: Listing.map(api.list(Milestones, path("milestones"), { state: "all" }), ({ number, title }) => ({
    id: number,
    name: title,
  })),
})

/** Fields for the `issues` routes. The `pulls` routes lack them, so a pull request is assigned through these too. */
export const assignmentFields = ({ assignees, milestone }: Assigned) => ({
  assignees: assignees?.map(({ username }) => username),
  milestone: milestone === null ? null : milestone?.id,
})
