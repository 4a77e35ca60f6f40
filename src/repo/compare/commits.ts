// Lists of commits in memory: their ancestry, their ids, and how messages name them.
import * as Effect from "effect/Effect"
import type { Plumbing } from "../../git/command.js"
import { commitsOnlyIn, type Summary } from "../../git/plumbing/history.js"
import { quoted } from "../RepoError.js"

/** The ancestry of a list of commits. Whatever lies outside the list is left out of each result. */
export interface Graph {
  readonly get: (id: string | undefined) => Summary | undefined
  /** A commit and its ancestors. */
  readonly ancestors: (id: string | null) => ReadonlySet<string>
  /** Whether `id` is `tip` or one of its ancestors. */
  readonly reaches: (tip: string | null, id: string) => boolean
  /** A commit and its first parents, newest first. */
  readonly firstParents: (id: string) => ReadonlyArray<Summary>
  /** Like `git rev-list --reverse tip --not others`. */
  readonly between: (others: ReadonlyArray<string | null>, tip: string) => ReadonlyArray<Summary>
}

/** `commits` come children first. */
export const makeGraph = (commits: ReadonlyArray<Summary>): Graph => {
  const byId = new Map(commits.map((commit) => [commit.id, commit]))
  const reached = new Map<string | null, ReadonlySet<string>>()
  const ancestors = (tip: string | null): ReadonlySet<string> => {
    const known = reached.get(tip)
    if (known !== undefined) return known
    const found = new Set(tip !== null && byId.has(tip) ? [tip] : [])
    for (const id of found) for (const parent of byId.get(id)?.parents ?? []) if (byId.has(parent)) found.add(parent)
    reached.set(tip, found)
    return found
  }
  return {
    get: (id) => byId.get(id ?? ""),
    ancestors,
    reaches: (tip, id) => ancestors(tip).has(id),
    firstParents: (id) => {
      const line: Array<Summary> = []
      for (let commit = byId.get(id); commit; commit = byId.get(commit.parents[0] ?? "")) line.push(commit)
      return line
    },
    between: (others, tip) =>
      commits.filter(({ id }) => ancestors(tip).has(id) && !others.some((other) => ancestors(other).has(id))).reverse(),
  }
}

/** The graph of some tips, down to their merge base if they have one. */
export const readGraph = (git: Plumbing, tips: Iterable<string>, mergeBase: string | null) =>
  Effect.map(commitsOnlyIn(git, [...tips], mergeBase === null ? [] : [mergeBase]), makeGraph)

export const idsOf = (commits: ReadonlyArray<{ readonly id: string }>): ReadonlyArray<string> =>
  commits.map(({ id }) => id)

export const idSet = (commits: ReadonlyArray<{ readonly id: string }>): ReadonlySet<string> => new Set(idsOf(commits))

export const signatureSet = (commits: ReadonlyArray<{ readonly signature: string }>): Set<string> =>
  new Set(commits.map(({ signature }) => signature))

/** A commit for a message. `changedBy` is its committer, if that is neither its author nor the user. */
export interface ListedCommit extends Summary {
  readonly changedBy?: string | undefined
}

const MAX_LISTED = 10

/** Some commits with their authors, for a message. */
export const listCommits = (commits: ReadonlyArray<ListedCommit>, limit = MAX_LISTED): string =>
  commits
    .slice(0, limit)
    .map(({ id, subject, author, changedBy }) => {
      const changed = changedBy === undefined ? "" : ` (changed by ${quoted(changedBy)})`
      return `${id.slice(0, 12)} ${quoted(subject.slice(0, 72))} by ${quoted(author)}${changed}`
    })
    .join(", ") + (commits.length > limit ? ` and ${commits.length - limit} more` : "")

export const shortId = (id: string): string => id.slice(0, 10)
