// Finds the commits that were squash-merged or rebase-merged into a branch, even if their lines have changed there
// since.
import * as Effect from "effect/Effect"
import type { Summary } from "../../git/compare.js"
import { fromRaw } from "../../git/rawPaths.js"
import { changeCounts, changesTo } from "../../git/stack.js"
import type { Answer } from "../common.js"
import { type Change, type Comparer, orIfUnmergeable } from "../compare/comparer.js"
import { mergedTooEarly } from "../git/takenBack.js"
import { revertedIn } from "./reverted.js"

const MOST_PATHS = 200
const MOST_CANDIDATES = 500
const MOST_TRIED = 12

/** Where to look for some commits. */
export interface Search {
  /** The commit that they are based on. */
  readonly base: string
  /** The tip of the branch that may have them. */
  readonly into: string
  /** Whether a commit is known to have merged. */
  readonly isTold: (id: string) => boolean
  /** Whether a commit may be a branch's tip. The squash of a whole branch may hold further edits to its files. */
  readonly isEnd: (id: string) => boolean
}

const pathOf = (line: string): string | undefined => line.split("\t")[2]

/** The last of these commits, oldest first, such that one commit of `into` contains everything from `base` up to it. */
const lastTaken = (contents: Comparer, commits: ReadonlyArray<Summary>, { base, into, isEnd }: Search) =>
  Effect.gen(function* () {
    const { git } = contents
    const top = commits.at(-1)
    if (top === undefined || base === into) return undefined
    const paths = (yield* contents.paths({ from: base, to: top.id })).slice(0, MOST_PATHS).map(fromRaw)
    const landed = paths.length === 0 ? [] : yield* changesTo(git, { from: top.id, to: into, paths })
    if (landed.length === 0) return undefined
    const candidates = landed.slice(0, MOST_CANDIDATES)
    const upTo = ({ id }: Summary): Change => ({ from: base, to: id })
    const single = ({ id, parents }: Summary): Change => ({ from: parents[0] ?? base, to: id })
    const [theirs, together, alone] = yield* Effect.all(
      [changeCounts(git, candidates), changeCounts(git, commits.map(upTo)), changeCounts(git, commits.map(single))],
      { concurrency: 3 },
    )
    // Line counts only pick what to try. A squash may hold more than the branch, such as a reviewer's suggestion.
    const matching = (fits: (counts: ReadonlyArray<string>, index: number, commit: Summary) => boolean) =>
      commits
        .map((commit, index) =>
          candidates
            .filter((_, at) => together[index]?.length !== 0 && fits(theirs[at] ?? [], index, commit))
            .map(({ to }) => ({ commit, to })),
        )
        .reverse()
        .flat()
    const exact = matching((counts, index) => [`${together[index]}`, `${alone[index]}`].includes(`${counts}`))
    const loose = matching((counts, index, { id }) => {
      const key = isEnd(id) ? pathOf : String
      const found = new Set(counts.map(key))
      return (together[index] ?? []).every((line) => found.has(key(line)))
    })
    for (const { commit, to } of [...exact.slice(0, MOST_TRIED), ...loose.slice(0, MOST_TRIED)]) {
      if (!(yield* contents.containsRange(to, upTo(commit)))) continue
      const branch = { commits: commits.slice(0, commits.indexOf(commit) + 1), base, tip: commit.id }
      if (!(yield* orIfUnmergeable(false)(mergedTooEarly(contents, branch, { landing: to, into })))) return commit
    }
    return undefined
  })

/**
 * The last commit of each merge that took some of these in, oldest first. The rest may have been squashed separately.
 */
const landings = (contents: Comparer, commits: ReadonlyArray<Summary>, search: Search): Answer<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const after = (commit: Summary) =>
      Effect.map(
        landings(contents, commits.slice(commits.indexOf(commit) + 1), { ...search, base: commit.id }),
        (rest) => [commit.id, ...rest],
      )
    const told = commits.findLast(({ id }) => search.isTold(id))
    if (told !== undefined) return yield* after(told)
    // A squash holds what the branch changed since it last merged its target.
    const { index, base } = lastUpdate(commits) ?? { index: 0, base: search.base }
    const found = yield* lastTaken(contents, commits.slice(index), { ...search, base })
    if (found !== undefined) return yield* after(found)
    return index === 0 ? [] : yield* landings(contents, commits.slice(0, index), search)
  })

/** The last merge of an outside history among some commits, such as of the trunk, and the tip that it merged. */
const lastUpdate = (commits: ReadonlyArray<Summary>) => {
  const ids = new Set(commits.map(({ id }) => id))
  return commits
    .flatMap(({ parents }, index) => parents.slice(1).flatMap((base) => (ids.has(base) ? [] : [{ index, base }])))
    .at(-1)
}

/** The commit to compare some commits with, oldest first, to see only their own changes. */
export const baseOf = (commits: ReadonlyArray<Summary>): string | undefined =>
  lastUpdate(commits)?.base ?? commits[0]?.parents[0]

/** Of some commits, oldest first, those that were merged into a branch and not reverted since. */
export const mergedInto = (
  contents: Comparer,
  commits: ReadonlyArray<Summary>,
  search: Search,
): Answer<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const ends = yield* landings(contents, commits, search)
    const reached = new Set(ends)
    for (const { id, parents } of commits.toReversed()) if (reached.has(id)) for (const it of parents) reached.add(it)
    const landed = commits.filter(({ id }) => reached.has(id))

    // Each branch was merged, and may have been reverted, as one.
    const parts: Array<Array<Summary>> = [[]]
    for (const commit of landed) {
      parts.at(-1)?.push(commit)
      if (ends.includes(commit.id) || search.isTold(commit.id)) parts.push([])
    }
    const reverted = new Set<string>()
    for (const part of parts) {
      const base = baseOf(part) ?? search.base
      for (const id of yield* revertedIn(contents, part, { base, into: search.into })) reverted.add(id)
    }
    return landed.flatMap(({ id }) => (reverted.has(id) ? [] : id))
  })
