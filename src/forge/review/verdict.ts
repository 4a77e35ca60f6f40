// Nothing merges over a failing check, a pending check or a request for changes, unless the caller accepts it.
// A forge minds only what its settings require, so the rule is kept here, for all of them.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Answer, failedAs, refuse } from "../answer.js"
import type { Acceptable, Check, Checks, MergeOptions, Review } from "../model.js"

/** A blocker that a merge can accept. */
interface Objection {
  readonly kind: Acceptable
  readonly message: string
}

// A later comment does not withdraw an approval or a request for changes.
export const standing = (reviews: ReadonlyArray<Review>): ReadonlyArray<Review> => {
  const byAuthor = new Map<string | null, Review>()
  for (const review of reviews) {
    const earlier = byAuthor.get(review.author)?.state ?? "commented"
    if (review.state !== "commented" || earlier === "commented") byAuthor.set(review.author, review)
  }
  return [...byAuthor.values()]
}

const objectionTo = ({ name, state }: Check): ReadonlyArray<Objection> => {
  if (state === "failing") return [{ kind: "failingCheck", message: `The check ${name} is failing.` }]
  if (state === "cancelled") return [{ kind: "failingCheck", message: `The check ${name} was cancelled.` }]
  return state === "pending" ? [{ kind: "pendingCheck", message: `The check ${name} has not finished.` }] : []
}

const notStarted: Objection = { kind: "pendingCheck", message: "Its checks have not started." }

/** What the checks and the reviews hold against a merge. */
export const objections = (checks: Checks | null, reviews: ReadonlyArray<Review> | null): ReadonlyArray<Objection> => [
  ...(checks?.state === "pending" && checks.checks.length === 0 ? [notStarted] : []),
  ...(checks?.checks ?? []).flatMap(objectionTo),
  ...standing(reviews ?? [])
    .filter(({ state }) => state === "changesRequested")
    .map(
      ({ author }): Objection => ({
        kind: "changesRequested",
        message: `${author ?? "A reviewer"} asked for changes.`,
      }),
    ),
]

/** The blockers that `accept` does not name. */
export const unaccepted = <Blocker extends { readonly kind: string }>(
  blockers: ReadonlyArray<Blocker>,
  accept: MergeOptions["accept"] = [],
): ReadonlyArray<Blocker> => blockers.filter(({ kind }) => !accept.some((accepted) => accepted === kind))

/** What the forge's auto-merge would wait for. */
export interface Awaited {
  readonly check: (check: Check) => boolean
  /** Whether it waits for checks that have not started. */
  readonly start: boolean
  /** Whether a queue, or a rule that is not about checks, holds the pull request back. */
  readonly otherwise: boolean
}

/** How to read what decides a merge. The checks are those of the head that the merge will pin. */
export interface Evidence {
  readonly checks: Answer<Checks>
  readonly reviews: Answer<ReadonlyArray<Review>>
  readonly awaited: (checks: Checks) => Answer<Awaited>
}

const SHOWN = 5

const told = (found: ReadonlyArray<Objection>): string => {
  const rest = found.length > SHOWN ? [`Its overview has ${found.length - SHOWN} more.`] : []
  return [...found.slice(0, SHOWN).map(({ message }) => message), ...rest].join(" ")
}

/**
 * Refuses a merge over anything that was not accepted, and an auto-merge that the forge would not hold back for the
 * checks. `pending` says that the auto-merge has checks to wait for.
 */
export const requireGreen = (
  number: number,
  evidence: Evidence,
  { accept = [], auto }: MergeOptions,
): Answer<{ readonly pending: boolean }> =>
  Effect.gen(function* () {
    const read = <A>(part: string, answer: Answer<A>, kinds: ReadonlyArray<Acceptable>): Answer<A | null> =>
      Effect.catchIf(answer, failedAs("Forbidden", "Unsupported"), (error) => {
        if (!auto && kinds.every((kind) => accept.includes(kind))) return Effect.succeed(null)
        const next = `To merge without seeing them, accept ${kinds.join(" and ")}${auto ? ", without auto" : ""}.`
        return refuse("Forbidden", `#${number} was not merged: its ${part} could not be read. ${error.message} ${next}`)
      })
    const reads = [
      read("checks", evidence.checks, ["failingCheck", "pendingCheck"]),
      read("reviews", evidence.reviews, ["changesRequested"]),
    ] as const
    // Both are read to their end, so that the same cause always gives the same error.
    const [checks, reviews] = yield* Effect.flatMap(Effect.all(reads, { concurrency: 2, mode: "either" }), Either.all)
    const found = objections(checks, reviews)
    const against = unaccepted(found, auto ? [...accept, "pendingCheck"] : accept)
    if (against.length > 0) {
      const kinds = [...new Set(against.map(({ kind }) => kind))]
      const first = kinds.every((kind) => kind === "pendingCheck") ? "Wait for its checks" : "Resolve that first"
      const next = `${first}, or accept ${kinds.join(" and ")} to merge in spite of it.`
      return yield* refuse("Conflict", `#${number} was not merged. ${told(against)} ${next}`)
    }
    const pending = found.filter(({ kind }) => kind === "pendingCheck")
    if (!auto || checks === null || pending.length === 0) return { pending: false }

    const awaited = yield* evidence.awaited(checks)
    const passedOver =
      checks.checks.length === 0 && !awaited.start
        ? [notStarted]
        : checks.checks.filter((check) => check.state === "pending" && !awaited.check(check)).flatMap(objectionTo)
    const isHeld = awaited.otherwise || passedOver.length < pending.length
    if (passedOver.length === 0 || (isHeld && accept.includes("pendingCheck"))) return { pending: true }
    const cause = `${told(passedOver)} The forge does not require that, so its auto-merge would not wait.`
    const next = `Wait for its checks and then merge${isHeld ? ", or accept pendingCheck" : ""}.`
    return yield* refuse("Conflict", `No auto-merge of #${number} was set. ${cause} ${next}`)
  })
