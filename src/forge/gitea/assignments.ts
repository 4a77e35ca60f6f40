import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Answer, refuse } from "../answer.js"
import type { Assigned, Lookups } from "../common/assignments.js"
import * as Listing from "../listing.js"
import { findAccount } from "./accounts.js"
import type { Target } from "./server.js"
import * as Wire from "./wire.js"

const Milestones = Schema.Array(Schema.Struct({ id: Schema.Int, title: Schema.String }))

export const lookups = (target: Target): Lookups => ({
  account: findAccount(target),
  milestones: Listing.map(
    target.api.list(Milestones, target.path("milestones"), { state: "all" }),
    ({ id, title }) => ({ id, name: title }),
  ),
})

// Gitea removes the old assignees first, and only then fails on one who cannot see the repository.
const requireAssignable = ({ api, path, details }: Target, names: ReadonlyArray<string>): Answer<void> =>
  Effect.gen(function* () {
    if (names.length === 0 || !(yield* details).private) return
    const assignable = Wire.logins(yield* api.get(Schema.Array(Wire.Account), path("assignees")))
    const outsider = names.find((name) => !assignable.includes(name))
    if (outsider === undefined) return
    return yield* refuse(
      "Invalid",
      `${outsider} cannot be assigned in this private repository; give them write access.`,
    )
  })

/** Fields for creating or editing an issue or a pull request. A milestone of 0 clears. */
export const assignmentFields = (
  target: Target,
  { assignees, milestone }: Assigned,
): Answer<{ readonly assignees: ReadonlyArray<string> | undefined; readonly milestone: number | undefined }> => {
  const names = assignees?.map(({ username }) => username)
  return Effect.as(requireAssignable(target, names ?? []), {
    assignees: names,
    milestone: milestone === null ? 0 : milestone?.id,
  })
}
