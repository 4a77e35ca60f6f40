// Everything that decides whether a pull request can merge, gathered at once.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { DiffTotals, totals } from "../../diff/model.js"
import { named } from "../../named.js"
import * as Feedback from "../../process/Feedback.js"
import { type ForgeEffect, hasReason } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import { Acceptable, Checks, PullRequest, QueueEntry, Review, Thread } from "../model.js"
import type { Forge } from "../service.js"
import { inForgeSpan } from "../spans.js"
import { acceptableBlockers, latestVerdicts } from "./gate.js"

/** One thing that stands between a pull request and its merge. */
export const Blocker = Schema.Struct({
  kind: Schema.Literal(
    "closed",
    "draft",
    "conflicts",
    "behind",
    "targetMerged",
    ...Acceptable.literals,
    "unresolvedThread",
    "forgeRule",
    "unknown",
  ),
  message: Schema.String,
})
export interface Blocker extends Schema.Schema.Type<typeof Blocker> {}

/** A pull request and what stands in its way. A part that could not be read is null, with a notice. */
export const Overview = Schema.Struct({
  ...PullRequest.omit("body").fields,
  blockers: Schema.Array(named<Blocker>(Blocker)),
  /** Each reviewer's standing verdict, or their latest comment if they gave none. */
  reviews: Schema.NullOr(Schema.Array(named<Review>(Review))),
  checks: Schema.NullOr(named<Checks>(Checks)),
  unresolvedThreads: Schema.NullOr(Schema.Array(named<Thread>(Thread))),
  totals: Schema.NullOr(named<DiffTotals>(DiffTotals)),
  queueEntry: Schema.NullOr(named<QueueEntry>(QueueEntry)),
  /** The open pull request from its target branch, and those into its source branch. */
  neighbours: Schema.Struct({ below: Schema.NullOr(Schema.Int), above: Schema.Array(Schema.Int) }),
})
export interface Overview extends Schema.Schema.Type<typeof Overview> {}

const blockersOf = (pull: Omit<Overview, "blockers">): ReadonlyArray<Blocker> => {
  if (pull.state === "merged") return []
  if (pull.state === "closed") return [{ kind: "closed", message: "It is closed." }]
  const blockers: Array<Blocker> = []
  const add = (kind: Blocker["kind"], message: string) => blockers.push({ kind, message })
  if (pull.draft) add("draft", "It is a draft.")
  if (pull.retargetTo) {
    add("targetMerged", `Its target ${pull.targetBranch} has already merged; retarget it to ${pull.retargetTo}.`)
  }
  if (pull.mergeability === "conflicting") add("conflicts", `It conflicts with ${pull.targetBranch}.`)
  if (pull.mergeability === "behind") add("behind", `It must be brought up to date with ${pull.targetBranch}.`)
  blockers.push(...acceptableBlockers(pull.checks, pull.reviews))
  for (const { id, path, line } of pull.unresolvedThreads ?? []) {
    const place = path === null ? "" : ` on ${path}${line === null ? "" : `:${line}`}`
    add("unresolvedThread", `The thread ${id}${place} is unresolved.`)
  }
  // The forge's rule is usually one of the above in other words. Missing approvals show nowhere else.
  if (pull.mergeability === "blocked" && (blockers.length === 0 || /approv/.test(pull.mergeDetail ?? ""))) {
    add("forgeRule", `The forge blocks it (${pull.mergeDetail ?? "no reason given"}).`)
  }
  if (blockers.length > 0) return blockers
  if (pull.mergeability === "unknown") add("unknown", "The forge has not said yet whether it can merge.")
  if ([pull.reviews, pull.checks, pull.unresolvedThreads].includes(null)) {
    add("unknown", "Its reviews, checks or threads could not be read.")
  }
  return blockers
}

// GitLab has no diff for a merge request without commits (Conflict), and a diff can be too large (Invalid).
const isUnreadable = hasReason("Unauthenticated", "Forbidden", "Unsupported", "Conflict", "Invalid")

export const ifReadable = <A>(part: string, answer: ForgeEffect<A>): ForgeEffect<A | null> =>
  Effect.catchIf(answer, isUnreadable, (error) =>
    Effect.as(Feedback.notice(`The ${part} could not be read: ${error.message}`), null),
  )

const withNeighbours = ({ pulls }: Forge, pull: PullRequest) => {
  const { state, fromFork, sourceBranch, targetBranch } = pull
  const isOpen = state === "open"
  return Effect.zipWith(
    isOpen && targetBranch !== null ? pulls.forBranch(targetBranch, { state }) : Effect.succeed([]),
    isOpen && !fromFork && sourceBranch !== null ? pulls.intoBranch(sourceBranch) : Effect.succeed([]),
    ([below], above) => ({ ...pull, neighbours: { below: below?.number ?? null, above } }),
    { concurrent: true },
  )
}

/** A pull request's state, reviews, checks, unresolved threads and size, and what blocks its merge. */
export const overview = (forge: Forge, number: number): ForgeEffect<Overview> =>
  Effect.gen(function* () {
    const [{ body: _, ...pull }, reviews, checks, unresolvedThreads, files, queueEntry] = yield* Effect.all(
      [
        Effect.flatMap(forge.pulls.view(number), (pull) => withNeighbours(forge, pull)),
        ifReadable("reviews", forge.pulls.reviews(number)),
        ifReadable("checks", forge.pulls.checks(number)),
        ifReadable("threads", Listing.all(forge.threads.list(number, { state: "unresolved" }))),
        ifReadable("changed files", Listing.all(forge.pulls.files(number))),
        ifReadable("merge queue", forge.pulls.queueEntry(number)),
      ],
      { concurrency: "unbounded" },
    )
    const parts = {
      reviews: reviews && latestVerdicts(reviews),
      checks,
      unresolvedThreads,
      totals: files && totals(files),
      queueEntry,
    }
    return { ...pull, blockers: blockersOf({ ...pull, ...parts }), ...parts }
  }).pipe(inForgeSpan(forge, "Forge.overview", { number }))
