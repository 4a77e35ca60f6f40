import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { type Answer, hasReason, refuse } from "../answer.js"
import { replacement } from "./names.js"

/** A user's id, and the name in the forge's letter case. */
export interface Account {
  readonly id: number
  readonly username: string
}

/** Finds the user that a typed name means. */
export type FindAccount = (typed: string) => Answer<Account>

/** An account's name as it may be typed, such as `@name`. */
export const accountName = (typed: string): string => typed.trim().replace(/^@/, "")

/** Whether a typed name stands for the account in use. */
const isMe = (typed: string): boolean => typed.trim().toLowerCase() === "@me"

/** Finds `@me` or a name, and refuses a name that nobody has: forges drop it, or filter by nothing. */
export const accountFinder =
  (viewer: Answer<Account>, byName: (name: string) => Answer<Account>): FindAccount =>
  (typed) =>
    isMe(typed)
      ? viewer
      : Effect.catchIf(byName(accountName(typed)), hasReason("NotFound"), () =>
          refuse("Invalid", `There is no user ${JSON.stringify(accountName(typed))}; check the name.`),
        )

/** Finds each user once. */
export const findAccounts = (find: FindAccount, typed: ReadonlyArray<string>): Answer<ReadonlyArray<Account>> => {
  const names = new Set(replacement(typed))
  return Effect.map(
    Effect.forEach(names, (name) => find(name), { concurrency: 4 }),
    Arr.dedupeWith((a: Account, b: Account) => a.id === b.id),
  )
}
