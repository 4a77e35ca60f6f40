// Lists of commits in memory: their ancestry, their ids, and how messages name them.
import type { Summary } from "../../git/compare.js"
import { quoted } from "../messages.js"

/** The ancestry of a list of commits. Whatever lies outside the list is left out of each result. */
export interface Graph {
  readonly get: (id: string | undefined) => Summary | undefined
  /** A commit and its ancestors. */
  readonly reach: (id: string | null) => ReadonlySet<string>
  /** A commit and its first parents, newest first. */
  readonly line: (id: string) => ReadonlyArray<Summary>
  /** Like `git rev-list --reverse tip --not others`. */
  readonly between: (others: ReadonlyArray<string | null>, tip: string) => ReadonlyArray<Summary>
}

/** `commits` come children first. */
export const makeGraph = (commits: ReadonlyArray<Summary>): Graph => {
  const byId = new Map(commits.map((commit) => [commit.id, commit]))
  const reached = new Map<string | null, ReadonlySet<string>>()
  const reach = (tip: string | null): ReadonlySet<string> => {
    const known = reached.get(tip)
    if (known !== undefined) return known
    const found = new Set(tip !== null && byId.has(tip) ? [tip] : [])
    for (const id of found) for (const parent of byId.get(id)?.parents ?? []) if (byId.has(parent)) found.add(parent)
    reached.set(tip, found)
    return found
  }
  return {
    get: (id) => byId.get(id ?? ""),
    reach,
    line: (id) => {
      const line: Array<Summary> = []
      for (let commit = byId.get(id); commit; commit = byId.get(commit.parents[0] ?? "")) line.push(commit)
      return line
    },
    between: (others, tip) =>
      commits.filter(({ id }) => reach(tip).has(id) && !others.some((other) => reach(other).has(id))).reverse(),
  }
}

export const idsOf = (commits: ReadonlyArray<{ readonly id: string }>): ReadonlyArray<string> =>
  commits.map(({ id }) => id)

export const idSet = (commits: ReadonlyArray<{ readonly id: string }>): ReadonlySet<string> => new Set(idsOf(commits))

/** A commit for a message. `changedBy` is its committer, if that is neither its author nor the user. */
export interface Lost extends Summary {
  readonly changedBy?: string | undefined
}

const MOST_LISTED = 10

/** Some commits with their authors, for a message. */
export const listCommits = (commits: ReadonlyArray<Lost>, limit = MOST_LISTED): string =>
  commits
    .slice(0, limit)
    .map(({ id, subject, author, changedBy }) => {
      const changed = changedBy === undefined ? "" : ` (changed by ${quoted(changedBy)})`
      return `${id.slice(0, 12)} ${quoted(subject.slice(0, 72))} by ${quoted(author)}${changed}`
    })
    .join(", ") + (commits.length > limit ? ` and ${commits.length - limit} more` : "")

export const short = (id: string): string => id.slice(0, 10)
