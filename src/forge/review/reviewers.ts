// Requests for review. A forge may take a name and ask nobody, so what it did is read back.

import * as Effect from "effect/Effect"
import { describeIgnored } from "../common/assignments.js"
import { type Account, accountName, type FindAccount, findAccounts, replacementList } from "../common/names.js"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import type { PullRequest } from "../model.js"
import type { RepoApi } from "../transport/api.js"

type Names = ReadonlyArray<string>

/** Whom to ask. A team is `org/team`. */
export interface Reviewers {
  readonly users: ReadonlyArray<Account>
  readonly teams: Names
  /** Whether the others whose review is awaited are withdrawn. */
  readonly replaces?: boolean
}

export const isTeam = (name: string): boolean => name.includes("/")

export const namesOf = ({ users, teams }: Reviewers): Names => [...users.map(({ username }) => username), ...teams]

/** The names that `others` lacks, in any letter case. */
export const missingFrom = (names: Names, others: Names): Names =>
  names.filter((name) => !others.some((other) => other.toLowerCase() === name.toLowerCase()))

/** Looks reviewers up, so that an unknown name fails before anything is written. */
export const resolveReviewers = (find: FindAccount, owner: string, typed: Names): ForgeEffect<Reviewers> =>
  Effect.gen(function* () {
    const names = replacementList(typed) ?? []
    const teams = [...new Set(names.filter(isTeam).map(accountName))]
    const foreign = teams.find((team) => team.slice(0, team.lastIndexOf("/")).toLowerCase() !== owner.toLowerCase())
    if (foreign !== undefined) {
      return yield* refuse("Invalid", `Only a team of ${owner} can review here; ${foreign} is not one.`)
    }
    return {
      users: yield* findAccounts(
        find,
        names.filter((name) => !isTeam(name)),
      ),
      teams,
    }
  })

const toRemove = (awaited: Names, wanted: Reviewers): Names =>
  wanted.replaces ? missingFrom(awaited, namesOf(wanted)) : []

/** Asks and withdraws, on the route that GitHub and Gitea share. Adding comes first: it may be refused. */
export const requestReviews = (
  { api, path }: RepoApi,
  number: number,
  awaited: Names,
  wanted: Reviewers,
): ForgeEffect<void> => {
  const send = (method: "POST" | "DELETE", names: Names): ForgeEffect<unknown> => {
    const body = {
      reviewers: names.filter((name) => !isTeam(name)),
      team_reviewers: names.filter(isTeam).map((team) => team.slice(team.indexOf("/") + 1)),
    }
    return names.length === 0
      ? Effect.void
      : api.send({ method, path: path("pulls", number, "requested_reviewers"), body })
  }
  return Effect.asVoid(
    Effect.zipRight(send("POST", missingFrom(namesOf(wanted), awaited)), send("DELETE", toRemove(awaited, wanted))),
  )
}

/** Other reviewers count only if they were to be replaced: a new pull request may have got its code owners. */
export const ignoredReviewers = (wanted: Reviewers, { number, requestedReviewers }: PullRequest): string | null =>
  describeIgnored(number, "reviewer", [
    ...missingFrom(namesOf(wanted), requestedReviewers).map((name) => `ask ${name}`),
    ...toRemove(requestedReviewers, wanted).map((name) => `release ${name}`),
  ])
