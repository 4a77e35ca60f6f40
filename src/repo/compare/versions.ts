// Pairs commits with their rebased, amended or cherry-picked versions.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { hasCopy, type Summary } from "../../git/compare.js"
import type { Answer } from "../common.js"
import { type Comparer, type Described, rangeOf } from "./comparer.js"

/** Whether two commits have the same author, date and message, but for the line that `git cherry-pick -x` adds. */
export const isAlike = (commit: Described, copy: Described): boolean =>
  commit.stamp === copy.stamp &&
  commit.message === copy.message.replace(`\n(cherry picked from commit ${commit.id})`, "").trimEnd()

/** Pairs each commit with the first unused candidate that fits, so a repeated commit needs a copy each time. */
export const pairUp = <A extends Summary>(
  commits: ReadonlyArray<A>,
  candidates: ReadonlyArray<A>,
  fits: (commit: A, candidate: A) => Answer<boolean>,
): Answer<ReadonlyMap<string, string>> =>
  Effect.gen(function* () {
    const [pairs, free] = [new Map<string, string>(), new Set(candidates)]
    for (const commit of commits) {
      for (const candidate of free) {
        if (!(yield* fits(commit, candidate))) continue
        pairs.set(commit.id, candidate.id)
        free.delete(candidate)
        break
      }
    }
    return pairs
  })

/** The exact copy of each commit that has one: the same author, date, message and change. */
export const copiesOf = (
  changes: Comparer,
  commits: ReadonlyArray<Described>,
  candidates: ReadonlyArray<Described>,
) => {
  const stamps = new Set(commits.map(({ stamp }) => stamp))
  return pairUp(
    commits,
    candidates.filter(({ stamp }) => stamps.has(stamp)),
    (commit, copy) => (isAlike(commit, copy) ? changes.isSame(commit, copy) : Effect.succeed(false)),
  )
}

type Test<A> = (commit: Summary, version: Summary) => A

const isCopy: Test<boolean> = (commit, version) => commit.signature === version.signature

const isSameDate: Test<boolean> = (commit, version) =>
  commit.author === version.author && commit.authored === version.authored && !commit.isMerge && !version.isMerge

/**
 * Each commit's version among the `candidates`, which are used once each. Both lists are oldest first. Dates have whole
 * seconds, so the commits of a script may differ only in their content.
 */
export const versionsOf = (
  contents: Comparer,
  commits: ReadonlyArray<Summary>,
  candidates: ReadonlyArray<Summary>,
): Answer<ReadonlyMap<string, string>> =>
  Effect.gen(function* () {
    const dates = new Set(commits.map(({ authored }) => authored))
    const dated = candidates.filter(({ authored }) => dates.has(authored))
    const alike = Arr.groupBy([...commits, ...dated], ({ signature }) => signature)
    const { shareFile } = contents
    const holdsChange: Test<Answer<boolean>> = (commit, version) => contents.containsRange(version.id, rangeOf(commit))

    const pairs = new Map<string, string>()
    const pair = (looksLike: Test<boolean>, ...tests: ReadonlyArray<Test<Answer<boolean>>>) =>
      Effect.gen(function* () {
        const taken = new Set(pairs.values())
        const found = yield* pairUp(
          commits.filter(({ id }) => !pairs.has(id)),
          dated.filter(({ id }) => !taken.has(id)),
          (commit, version) =>
            looksLike(commit, version) ? Effect.every(tests, (test) => test(commit, version)) : Effect.succeed(false),
        )
        for (const [id, version] of found) pairs.set(id, version)
      })

    // The strongest evidence goes first.
    yield* pair((commit, version) => isCopy(commit, version) && alike[commit.signature]?.length === 2)
    yield* pair(isSameDate, shareFile, holdsChange)
    yield* pair(isCopy, shareFile)
    yield* pair(isCopy)
    yield* pair((commit, version) => isSameDate(commit, version) && !hasCopy(commits, version), shareFile)
    return pairs
  })
