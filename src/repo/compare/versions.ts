// Pairs commits with their rebased, amended or cherry-picked versions.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { hasCopy, type Summary } from "../../git/plumbing/history.js"
import type { RepoEffect } from "../common.js"
import { type Comparer, type FullCommit, rangeOf } from "./comparer.js"

/** Whether two commits have the same author, date and message, but for the line that `git cherry-pick -x` adds. */
export const hasSameMetadata = (commit: FullCommit, copy: FullCommit): boolean =>
  commit.authorIdent === copy.authorIdent &&
  commit.message === copy.message.replace(`\n(cherry picked from commit ${commit.id})`, "").trimEnd()

/** Pairs each commit with the first unused candidate that fits, so a repeated commit needs a copy each time. */
export const pairCommits = <A extends Summary>(
  commits: ReadonlyArray<A>,
  candidates: ReadonlyArray<A>,
  fits: (commit: A, candidate: A) => RepoEffect<boolean>,
): RepoEffect<ReadonlyMap<string, string>> =>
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
  comparer: Comparer,
  commits: ReadonlyArray<FullCommit>,
  candidates: ReadonlyArray<FullCommit>,
) => {
  const authors = new Set(commits.map(({ authorIdent }) => authorIdent))
  return pairCommits(
    commits,
    candidates.filter(({ authorIdent }) => authors.has(authorIdent)),
    (commit, copy) => (hasSameMetadata(commit, copy) ? comparer.isSamePatch(commit, copy) : Effect.succeed(false)),
  )
}

type PairTest<A> = (commit: Summary, version: Summary) => A

const hasSameSignature: PairTest<boolean> = (commit, version) => commit.signature === version.signature

const hasSameAuthorDate: PairTest<boolean> = (commit, version) =>
  commit.author === version.author && commit.authored === version.authored && !commit.isMerge && !version.isMerge

/**
 * Each commit's version among the `candidates`, which are used once each. Both lists are oldest first. Dates have whole
 * seconds, so the commits of a script may differ only in their content.
 */
export const versionsOf = (
  comparer: Comparer,
  commits: ReadonlyArray<Summary>,
  candidates: ReadonlyArray<Summary>,
): RepoEffect<ReadonlyMap<string, string>> =>
  Effect.gen(function* () {
    const dates = new Set(commits.map(({ authored }) => authored))
    const dated = candidates.filter(({ authored }) => dates.has(authored))
    const alike = Arr.groupBy([...commits, ...dated], ({ signature }) => signature)
    const { shareFile } = comparer
    const containsChange: PairTest<RepoEffect<boolean>> = (commit, version) =>
      comparer.containsRange(version.id, rangeOf(commit))

    const pairs = new Map<string, string>()
    const pair = (looksLike: PairTest<boolean>, ...tests: ReadonlyArray<PairTest<RepoEffect<boolean>>>) =>
      Effect.gen(function* () {
        const taken = new Set(pairs.values())
        const found = yield* pairCommits(
          commits.filter(({ id }) => !pairs.has(id)),
          dated.filter(({ id }) => !taken.has(id)),
          (commit, version) =>
            looksLike(commit, version) ? Effect.every(tests, (test) => test(commit, version)) : Effect.succeed(false),
        )
        for (const [id, version] of found) pairs.set(id, version)
      })

    // The strongest evidence goes first.
    yield* pair((commit, version) => hasSameSignature(commit, version) && alike[commit.signature]?.length === 2)
    yield* pair(hasSameAuthorDate, shareFile, containsChange)
    yield* pair(hasSameSignature, shareFile)
    yield* pair(hasSameSignature)
    yield* pair((commit, version) => hasSameAuthorDate(commit, version) && !hasCopy(commits, version), shareFile)
    return pairs
  })
