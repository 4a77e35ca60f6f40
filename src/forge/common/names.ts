import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { type ForgeEffect, hasReason, refuse } from "../ForgeEffect.js"
import { ForgeError } from "../ForgeError.js"

/** Leaves out the blank items of a list. */
export const nonBlank = (typed: ReadonlyArray<string> = []): ReadonlyArray<string> =>
  typed.filter((name) => name.trim() !== "")

/**
 * The users of a list that replaces another. No user name holds a comma, so `a,b` is two. Only an empty list clears:
 * one of blanks, as an unset variable gives, counts as not given.
 */
export const replacementList = (typed: ReadonlyArray<string> | undefined): ReadonlyArray<string> | undefined => {
  const names = nonBlank(typed?.flatMap((one) => one.split(",")))
  return names.length > 0 || typed?.length === 0 ? names : undefined
}

/** Finds a typed name among a repository's labels or milestones, in any letter case unless that is ambiguous. */
export const matchName = <A extends { readonly name: string }>(
  what: string,
  known: ReadonlyArray<A>,
  typed: string,
): Effect.Effect<A, ForgeError> => {
  const name = typed.trim()
  const alike = known.filter((one) => one.name.toLowerCase() === name.toLowerCase())
  const found = alike.find((one) => one.name === name) ?? (alike.length === 1 ? alike[0] : undefined)
  if (found !== undefined) return Effect.succeed(found)
  const choices = (alike.length > 0 ? alike : known).slice(0, 30).map((one) => JSON.stringify(one.name))
  const next = choices.length === 0 ? "create it on the forge first" : `use one of ${choices.join(", ")}`
  return new ForgeError({ reason: "Invalid", message: `There is no ${what} ${JSON.stringify(name)}; ${next}.` })
}

/** A user's id, and the name in the forge's letter case. */
export interface Account {
  readonly id: number
  readonly username: string
}

/** Finds the user that a typed name means. */
export type FindAccount = (typed: string) => ForgeEffect<Account>

/** An account's name as it may be typed, such as `@name`. */
export const accountName = (typed: string): string => typed.trim().replace(/^@/, "")

/** Finds `@me` or a name, and refuses a name that nobody has: forges drop it, or filter by nothing. */
export const accountFinder =
  (viewer: ForgeEffect<Account>, byName: (name: string) => ForgeEffect<Account>): FindAccount =>
  (typed) =>
    typed.trim().toLowerCase() === "@me"
      ? viewer
      : Effect.catchIf(byName(accountName(typed)), hasReason("NotFound"), () =>
          refuse("Invalid", `There is no user ${JSON.stringify(accountName(typed))}; check the name.`),
        )

/** Finds each user once. */
export const findAccounts = (find: FindAccount, typed: ReadonlyArray<string>): ForgeEffect<ReadonlyArray<Account>> => {
  const names = new Set(replacementList(typed))
  return Effect.map(
    Effect.forEach(names, (name) => find(name), { concurrency: 4 }),
    Arr.dedupeWith((a: Account, b: Account) => a.id === b.id),
  )
}
