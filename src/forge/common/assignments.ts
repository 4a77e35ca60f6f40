// Labels, assignees and milestones. Each forge wants them by id, and silently drops them when it will not set them.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type ForgeEffect, hasReason } from "../ForgeEffect.js"
import type { ForgeError } from "../ForgeError.js"
import * as Listing from "../listing.js"
import type { Assignment, Issue, ItemFilter, Label, PullRequest } from "../model.js"
import { maybe } from "../transport/api.js"
import { type Account, type FindAccount, findAccounts, matchName, nonBlank, replacementList } from "./names.js"

/** Finds each wanted label among a repository's. `a,b` is two, unless a label has that name. */
export const matchLabels = <L extends { readonly name: string }>(
  known: ReadonlyArray<L>,
  wanted: ReadonlyArray<string>,
): Effect.Effect<ReadonlyArray<L>, ForgeError> => {
  const find = (typed: string) => matchName("label", known, typed)
  const oneOrSeveral = (typed: string) =>
    Effect.catchAll(Effect.forEach([typed], find), (error) =>
      Effect.mapError(Effect.forEach(nonBlank(typed.split(",")), find), () => error),
    )
  return Effect.map(Effect.forEach(nonBlank(wanted), oneOrSeveral), (found) => found.flat())
}

/** A page of labels, which is alike on every platform. */
export const LabelPage = Schema.Array(Schema.Struct({ name: Schema.String, description: maybe(Schema.String) }))

export const toLabel = ({ name, description }: Label): Label => ({ name, description: description || null })

/** The repository's own spelling of each wanted label, once. GitHub and GitLab would create an unknown one. */
export const resolveLabelNames = (
  known: Listing.Listing<Label>,
  wanted: ReadonlyArray<string>,
): ForgeEffect<ReadonlyArray<string>> =>
  nonBlank(wanted).length === 0
    ? Effect.succeed([])
    : Listing.all(known).pipe(
        Effect.flatMap((labels) => matchLabels(labels, wanted)),
        Effect.map((labels) => [...new Set(labels.map(({ name }) => name))]),
      )

/** A milestone's title, and the number by which the forge's requests name it. */
export interface Milestone {
  readonly id: number
  readonly name: string
}

/** How one repository's users and milestones are found. */
export interface Lookups {
  readonly account: FindAccount
  readonly milestones: Listing.Listing<Milestone>
}

/** An assignment with its names looked up. What is undefined stays as it is. */
export interface ResolvedAssignment {
  readonly assignees: ReadonlyArray<Account> | undefined
  readonly milestone: Milestone | null | undefined
}

const isNone = (typed: string): boolean => typed.trim().toLowerCase() === "none"

const milestoneOrNone = ({ milestones }: Lookups, title: string): ForgeEffect<Milestone | null> =>
  Effect.flatMap(Listing.all(milestones), (known) => {
    const found = matchName("milestone", known, title)
    return isNone(title) ? Effect.orElseSucceed(found, () => null) : found
  })

const ifGiven = <A, B>(value: A | undefined, find: (value: A) => ForgeEffect<B>): ForgeEffect<B | undefined> =>
  value === undefined ? Effect.succeed(undefined) : find(value)

/** Looks an assignment up, so that an unknown name fails before anything is written. */
export const resolveAssignment = (
  lookups: Lookups,
  { assignees, milestone }: Assignment,
): ForgeEffect<ResolvedAssignment> =>
  Effect.all(
    {
      assignees: ifGiven(replacementList(assignees), (typed) => findAccounts(lookups.account, typed)),
      milestone: ifGiven(milestone, (title) => milestoneOrNone(lookups, title)),
    },
    { concurrency: "unbounded" },
  )

/** A list's filter with its names looked up. Null asks for the items without one. */
export interface ResolvedFilter {
  readonly author: Account | undefined
  readonly assignee: Account | null | undefined
  readonly milestone: Milestone | null | undefined
}

/** Looks a filter up. A forge would answer an unknown name with everything, or with nothing. */
export const resolveFilter = (
  lookups: Lookups,
  { author, assignee, milestone }: ItemFilter,
): ForgeEffect<ResolvedFilter> =>
  Effect.all(
    {
      author: ifGiven(author, lookups.account),
      assignee: ifGiven(assignee, (name) =>
        Effect.catchIf(
          lookups.account(name),
          (error) => isNone(name) && hasReason("Invalid")(error),
          () => Effect.succeed(null),
        ),
      ),
      milestone: ifGiven(milestone, (title) => milestoneOrNone(lookups, title)),
    },
    { concurrency: "unbounded" },
  )

/** Whether an item has a filter's assignee and milestone, for the names that a forge would read in its own way. */
export const matchesFilter = (
  { assignee, milestone }: ResolvedFilter,
  assignees: ReadonlyArray<string>,
  itsMilestone: { readonly title: string } | null,
): boolean =>
  (assignee === undefined || (assignee === null ? assignees.length === 0 : assignees.includes(assignee.username))) &&
  (milestone === undefined || milestone?.name === itsMilestone?.title)

/** What a forge ignored in a write, as a sentence, or null. `missed` completes "the forge did not …". */
export const describeIgnored = (number: number, role: string, missed: ReadonlyArray<string>): string | null => {
  const next = `check the account's role, each ${role}'s access, and how many ${role}s the forge allows`
  return missed.length === 0 ? null : `#${number} was saved, but the forge did not ${missed.join(" or ")}; ${next}.`
}

export const ignoredAssignment = (
  { assignees, milestone }: ResolvedAssignment,
  item: Issue | PullRequest,
): string | null => {
  const wanted = assignees?.map(({ username }) => username) ?? item.assignees
  return describeIgnored(item.number, "assignee", [
    ...wanted.filter((name) => !item.assignees.includes(name)).map((name) => `assign ${name}`),
    ...item.assignees.filter((name) => !wanted.includes(name)).map((name) => `unassign ${name}`),
    ...(milestone === undefined || (milestone?.name ?? null) === item.milestone ? [] : ["change the milestone"]),
  ])
}
