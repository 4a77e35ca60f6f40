// Labels, assignees and milestones. Gitea silently drops a label that is unknown or that the account may not set.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Lookups, matchLabels, type ResolvedAssignment, toLabel } from "../common/assignments.js"
import { type ForgeEffect, orElseOn, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { Forge } from "../service.js"
import { findAccount } from "./repositories.js"
import type { GiteaRepo } from "./server.js"
import * as Wire from "./wire.js"

export const Labels = Schema.Array(Wire.Label)

interface FoundLabel extends Wire.Label {
  /** Whether the server can filter by it: it splits names at commas, and requires all of the repository's labels of one name. */
  readonly filterable: boolean
}

const Described = Schema.Array(Schema.Struct({ ...Wire.Label.fields, description: Wire.MaybeText }))

/** The labels of the repository, and those of its organisation. */
const ownAndInherited = ({ api, path, repository }: GiteaRepo) =>
  Effect.all(
    [
      Listing.all(api.list(Described, path("labels"))),
      Listing.all(api.list(Described, ["orgs", repository.owner, "labels"])).pipe(
        orElseOn(["NotFound", "Forbidden"], []),
      ),
    ],
    { concurrency: "unbounded" },
  )

export const labels = (repo: GiteaRepo): Forge["labels"] => ({
  list: Listing.fromAll(Effect.map(ownAndInherited(repo), (lists) => lists.flat().map(toLabel))),
})

/** Finds each name among the labels of the repository and of its organisation. */
export const findLabels = (repo: GiteaRepo, wanted: ReadonlyArray<string>): ForgeEffect<ReadonlyArray<FoundLabel>> =>
  Effect.gen(function* () {
    if (wanted.length === 0) return []
    const [own, inherited] = yield* ownAndInherited(repo)
    const all = [...own, ...inherited]
    const known = all.map((label, index) => ({
      ...label,
      filterable:
        index < own.length && !label.name.includes(",") && all.filter(({ name }) => name === label.name).length === 1,
    }))
    const distinct = known.filter((label, index) => all.findIndex(({ name }) => name === label.name) === index)
    return yield* matchLabels(distinct, wanted)
  })

/** The ids to create an issue or a pull request with. */
export const labelsForNew = (repo: GiteaRepo, wanted: ReadonlyArray<string> = []): ForgeEffect<ReadonlyArray<number>> =>
  Effect.gen(function* () {
    const labels = yield* findLabels(repo, wanted)
    if (labels.length > 0 && (yield* repo.details).permissions?.push === false) {
      return yield* refuse("Forbidden", "Gitea drops the labels of an account without write access; leave them out.")
    }
    return labels.map(({ id }) => id)
  })

const Milestones = Schema.Array(Schema.Struct({ id: Schema.Int, title: Schema.String }))

export const lookups = (repo: GiteaRepo): Lookups => ({
  account: findAccount(repo),
  milestones: Listing.map(repo.api.list(Milestones, repo.path("milestones"), { state: "all" }), ({ id, title }) => ({
    id,
    name: title,
  })),
})

// Gitea removes the old assignees first, and only then fails on one who cannot see the repository.
const requireAssignable = ({ api, path, details }: GiteaRepo, names: ReadonlyArray<string>): ForgeEffect<void> =>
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
  repo: GiteaRepo,
  { assignees, milestone }: ResolvedAssignment,
): ForgeEffect<{ readonly assignees: ReadonlyArray<string> | undefined; readonly milestone: number | undefined }> => {
  const names = assignees?.map(({ username }) => username)
  return Effect.as(requireAssignable(repo, names ?? []), {
    assignees: names,
    milestone: milestone === null ? 0 : milestone?.id,
  })
}
