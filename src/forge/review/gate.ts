// Nothing merges over a failing check, a pending check or a request for changes, unless the caller accepts it.
// A forge enforces only what its settings require, so this rule is enforced here, for all of them.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type ForgeEffect, hasReason, refuse } from "../ForgeEffect.js"
import type { Acceptable, Check, Checks, MergeOptions, Review } from "../model.js"

/** A blocker that a merge can accept. */
interface AcceptableBlocker {
  readonly kind: Acceptable
  readonly message: string
}

// A later comment does not withdraw an approval or a request for changes.
export const latestVerdicts = (reviews: ReadonlyArray<Review>): ReadonlyArray<Review> => {
  const byAuthor = new Map<string | null, Review>()
  for (const review of reviews) {
    const earlier = byAuthor.get(review.author)?.state ?? "commented"
    if (review.state !== "commented" || earlier === "commented") byAuthor.set(review.author, review)
  }
  return [...byAuthor.values()]
}

const checkBlockers = ({ name, state }: Check): ReadonlyArray<AcceptableBlocker> => {
  if (state === "failing") return [{ kind: "failingCheck", message: `The check ${name} is failing.` }]
  if (state === "cancelled") return [{ kind: "failingCheck", message: `The check ${name} was cancelled.` }]
  return state === "pending" ? [{ kind: "pendingCheck", message: `The check ${name} has not finished.` }] : []
}

const notStarted: AcceptableBlocker = { kind: "pendingCheck", message: "Its checks have not started." }

/** The blockers that come from checks and reviews. */
export const acceptableBlockers = (
  checks: Checks | null,
  reviews: ReadonlyArray<Review> | null,
): ReadonlyArray<AcceptableBlocker> => [
  ...(checks?.state === "pending" && checks.checks.length === 0 ? [notStarted] : []),
  ...(checks?.checks ?? []).flatMap(checkBlockers),
  ...latestVerdicts(reviews ?? [])
    .filter(({ state }) => state === "changesRequested")
    .map(
      ({ author }): AcceptableBlocker => ({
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
export interface AutoMergeWaits {
  readonly forCheck: (check: Check) => boolean
  /** Whether it waits for checks that have not started. */
  readonly forStart: boolean
  /** Whether a rule that is not about checks holds the pull request back. */
  readonly forOtherRule: boolean
}

/** How to read what decides a merge. The checks are those of the head that the merge will pin. */
export interface MergeGate {
  readonly checks: ForgeEffect<Checks>
  readonly reviews: ForgeEffect<ReadonlyArray<Review>>
  /** Whether a rule of the forge keeps it from merging now, so that an auto-merge would be scheduled. */
  readonly isBlocked: boolean
  /** Whether the forge's auto-merge stays set after a push, and then takes the new head by the forge's rules alone. */
  readonly survivesPush: boolean
  readonly autoMergeWaits: (checks: Checks) => ForgeEffect<AutoMergeWaits>
}

const SHOWN = 5

const formatBlockers = (found: ReadonlyArray<AcceptableBlocker>): string => {
  const rest = found.length > SHOWN ? [`Its overview has ${found.length - SHOWN} more.`] : []
  return [...found.slice(0, SHOWN).map(({ message }) => message), ...rest].join(" ")
}

/**
 * Refuses a merge over anything that was not accepted, and an auto-merge that the forge would not hold back for the
 * checks, of this head or a later one. Returns whether any check is pending.
 */
export const requireGreen = (
  number: number,
  gate: MergeGate,
  { accept = [], auto, isQueued }: MergeOptions & { readonly isQueued: boolean },
): ForgeEffect<boolean> =>
  Effect.gen(function* () {
    const read = <A>(part: string, answer: ForgeEffect<A>, kinds: ReadonlyArray<Acceptable>): ForgeEffect<A | null> =>
      Effect.catchIf(answer, hasReason("Forbidden", "Unsupported"), (error) => {
        if (!auto && kinds.every((kind) => accept.includes(kind))) return Effect.succeed(null)
        const next = `To merge without seeing them, accept ${kinds.join(" and ")}${auto ? ", without auto" : ""}.`
        return refuse("Forbidden", `#${number} was not merged: its ${part} could not be read. ${error.message} ${next}`)
      })
    const reads = [
      read("checks", gate.checks, ["failingCheck", "pendingCheck"]),
      read("reviews", gate.reviews, ["changesRequested"]),
    ] as const
    // Both reads finish, so that the same cause always gives the same error.
    const [checks, reviews] = yield* Effect.flatMap(Effect.all(reads, { concurrency: 2, mode: "either" }), Either.all)
    const found = acceptableBlockers(checks, reviews)
    const against = unaccepted(found, auto ? [...accept, "pendingCheck"] : accept)
    if (against.length > 0) {
      const kinds = [...new Set(against.map(({ kind }) => kind))]
      const first = kinds.every((kind) => kind === "pendingCheck") ? "Wait for its checks" : "Resolve that first"
      const next = `${first}, or accept ${kinds.join(" and ")} to merge in spite of it.`
      return yield* refuse("Conflict", `#${number} was not merged. ${formatBlockers(against)} ${next}`)
    }
    const pending = found.filter(({ kind }) => kind === "pendingCheck")
    const hasPending = pending.length > 0
    if (!auto || checks === null) return hasPending
    const mayMergeRed = gate.survivesPush && checks.state !== "none" && !accept.includes("failingCheck")
    if (!hasPending && !(mayMergeRed && gate.isBlocked)) return hasPending

    const waits = yield* gate.autoMergeWaits(checks)
    const isUnstarted = checks.checks.length === 0 && !waits.forStart
    const optional = checks.checks.filter((check) => !waits.forCheck(check))
    const notAwaited = isUnstarted
      ? [notStarted]
      : optional.filter(({ state }) => state === "pending").flatMap(checkBlockers)
    const isHeld = isQueued || waits.forOtherRule || notAwaited.length < pending.length
    const refuseAuto = (why: string) => refuse("Conflict", `No auto-merge of #${number} was set. ${why}`)
    if (notAwaited.length > 0 && !(isHeld && accept.includes("pendingCheck"))) {
      const cause = `${formatBlockers(notAwaited)} The forge does not require that, so its auto-merge would not wait.`
      const kinds = mayMergeRed ? "pendingCheck and failingCheck" : "pendingCheck"
      return yield* refuseAuto(`${cause} Wait for its checks and then merge${isHeld ? `, or accept ${kinds}` : ""}.`)
    }
    if (!mayMergeRed || (!isUnstarted && optional.length === 0)) return hasPending
    const names = optional.slice(0, SHOWN).map(({ name }) => name)
    const which = isUnstarted ? "its checks" : `${names.join(", ")}${optional.length > SHOWN ? " and more" : ""}`
    const cause = `The forge does not require ${which}, so it would also merge a later push that fails there.`
    return yield* refuseAuto(`${cause} Merge once its overview shows no blocker, or accept failingCheck.`)
  })
