// Finds the commits that were squash-merged or rebase-merged into a branch, and those that were reverted there since. A
// later edit to their lines, or a rename of their files, is no revert and hides no merge.
import * as Effect from "effect/Effect"
import { readCommit } from "../../git/plumbing/commitObjects.js"
import { numstats } from "../../git/plumbing/diffTree.js"
import { changesTo, type Summary } from "../../git/plumbing/history.js"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import type { RepoEffect } from "../common.js"
import { type Comparer, orIfUntrusted, type Range } from "../compare/comparer.js"
import { mergedBeforeRevert } from "../git/reverted.js"

const MAX_PATHS = 200
const MAX_CANDIDATES = 500
const MAX_LATER = 1000
const MAX_TRIED = 12
const SAYS_REVERT = /^.*\b(revert|back(ed|s)? ?out|roll(ed|s)? ?back|undo|re-?apply|re-?land)|\nThis reverts /i

/** A change with its lines of `--numstat`. */
interface CountedRange extends Range {
  readonly counts: ReadonlyArray<string>
}

/** A commit that came after the merge. `edits` are its counts with renames followed. */
interface LaterCommit extends CountedRange {
  readonly edits: ReadonlyArray<string>
  readonly saysRevert: boolean
}

const pathOf = (line: string): string | undefined => line.split("\t")[2]

const inverseCounts = ({ counts }: CountedRange): ReadonlyArray<string> =>
  counts.map((line) => line.replace(/^(.*?)\t(.*?)\t/, "$2\t$1\t"))

const overlaps = (a: CountedRange, b: CountedRange): boolean => {
  const paths = new Set(a.counts.map(pathOf))
  return b.counts.some((line) => paths.has(pathOf(line)))
}

const laterCommits = (comparer: Comparer, whole: Range, into: string): RepoEffect<ReadonlyArray<LaterCommit>> =>
  Effect.gen(function* () {
    const { git, store } = comparer
    const paths = (yield* comparer.paths(whole)).slice(0, MAX_PATHS).map(fromRaw)
    const later = (yield* changesTo(git, { from: whole.to, to: into, paths })).slice(0, MAX_LATER)
    const [counts, edits] = yield* Effect.all(
      [numstats(git, later), numstats(git, later, { renames: true }), store.preload(later.map(({ to }) => to))],
      { concurrency: 3 },
    )
    return yield* Effect.forEach(later, (change, index) =>
      Effect.map(readCommit(store, change.to), ({ message }) => ({
        ...{ ...change, counts: counts[index] ?? [], edits: edits[index] ?? [] },
        saysRevert: SAYS_REVERT.test(message),
      })),
    )
  })

/** Of some commits on top of `base` that were merged together, the ids of those that `into` has reverted. */
export const revertedIn = (
  comparer: Comparer,
  commits: ReadonlyArray<Summary>,
  { base, into }: { readonly base: string; readonly into: string },
): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { containsRange, lacksRange, tryPick } = comparer
    const top = commits.at(-1)
    if (top === undefined || (yield* containsRange(into, { from: base, to: top.id }))) return []
    const changes = [
      { from: base, to: top.id },
      ...commits.flatMap(({ id, parents: [from], isMerge }) => (isMerge || !from ? [] : [{ from, to: id }])),
    ]
    const [later, counts] = yield* Effect.all(
      [laterCommits(comparer, { from: base, to: top.id }, into), numstats(comparer.git, changes)],
      { concurrency: 2 },
    )
    const [whole, ...singles] = changes.map((change, index) => ({ ...change, counts: counts[index] ?? [] }))
    if (whole === undefined) return []

    const removes = (change: CountedRange, { from, to }: LaterCommit) =>
      Effect.zipWith(lacksRange(to, change), lacksRange(from, change), (after, before) => after && !before)
    const removesPart = (change: CountedRange, { from, to, saysRevert }: LaterCommit) =>
      Effect.gen(function* () {
        if (!saysRevert || !(yield* containsRange(from, change))) return false
        const picked = yield* tryPick(change, to)
        return picked !== null && picked.changed.length > 0 && picked.conflicts.length === 0
      })
    const isReapplied = (change: CountedRange, revert: LaterCommit) => {
      const since = later.slice(later.indexOf(revert) + 1)
      const alike = since.filter((it) => it.saysRevert || `${it.counts}` === `${change.counts}`).slice(-MAX_TRIED)
      return Effect.exists([into, ...alike.map(({ to }) => to)], (id) => containsRange(id, change))
    }
    const isReverted = (change: CountedRange, tests: ReadonlyArray<typeof removes>) =>
      Effect.gen(function* () {
        const inverse = inverseCounts(change)
        // Only the revert of a whole branch is recognised among other changes, if its message does not say so.
        const suspects = later.filter(
          (it) =>
            overlaps(change, it) &&
            (it.saysRevert ||
              `${it.counts}` === `${inverse}` ||
              (change === whole && inverse.every((line) => it.edits.includes(line)))),
        )
        for (const suspect of suspects.slice(-MAX_TRIED).reverse()) {
          if (!(yield* Effect.exists(tests, (test) => test(change, suspect)))) continue
          return !(yield* Effect.exists(new Set([change, whole]), (it) => isReapplied(it, suspect)))
        }
        return false
      })

    const all = commits.map(({ id }) => id)
    if (yield* isReverted(whole, [removes])) return all
    const some = yield* Effect.filter(singles, (single) => isReverted(single, [removes, removesPart]))
    if (some.length > 0) return some.map(({ to }) => to)
    return (yield* isReverted(whole, [removesPart])) ? all : []
  })

/** Where to look for some commits. */
export interface MergeSearch {
  /** The commit that they are based on. */
  readonly base: string
  /** The tip of the branch that may have them. */
  readonly into: string
  /** Whether a commit is known to have merged. */
  readonly isKnownMerged: (id: string) => boolean
  /** Whether a commit may be a branch's tip. The squash of a whole branch may hold further edits to its files. */
  readonly isBranchTip: (id: string) => boolean
}

/** The last of these commits, oldest first, such that one commit of `into` contains everything from `base` up to it. */
const lastSquashed = (comparer: Comparer, commits: ReadonlyArray<Summary>, { base, into, isBranchTip }: MergeSearch) =>
  Effect.gen(function* () {
    const { git } = comparer
    const top = commits.at(-1)
    if (top === undefined || base === into) return undefined
    const paths = (yield* comparer.paths({ from: base, to: top.id })).slice(0, MAX_PATHS).map(fromRaw)
    const landed = paths.length === 0 ? [] : yield* changesTo(git, { from: top.id, to: into, paths })
    if (landed.length === 0) return undefined
    const candidates = landed.slice(0, MAX_CANDIDATES)
    const upTo = ({ id }: Summary): Range => ({ from: base, to: id })
    const single = ({ id, parents }: Summary): Range => ({ from: parents[0] ?? base, to: id })
    const [theirs, together, alone] = yield* Effect.all(
      [numstats(git, candidates), numstats(git, commits.map(upTo)), numstats(git, commits.map(single))],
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
      const key = isBranchTip(id) ? pathOf : String
      const found = new Set(counts.map(key))
      return (together[index] ?? []).every((line) => found.has(key(line)))
    })
    for (const { commit, to } of [...exact.slice(0, MAX_TRIED), ...loose.slice(0, MAX_TRIED)]) {
      if (!(yield* comparer.containsRange(to, upTo(commit)))) continue
      const branch = { commits: commits.slice(0, commits.indexOf(commit) + 1), base, tip: commit.id }
      if (!(yield* orIfUntrusted(false)(mergedBeforeRevert(comparer, branch, { landing: to, into })))) return commit
    }
    return undefined
  })

/** The last commit that each merge took in, oldest first. What follows one may have been squashed separately. */
const mergedTips = (
  comparer: Comparer,
  commits: ReadonlyArray<Summary>,
  search: MergeSearch,
): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const after = (commit: Summary) =>
      Effect.map(
        mergedTips(comparer, commits.slice(commits.indexOf(commit) + 1), { ...search, base: commit.id }),
        (rest) => [commit.id, ...rest],
      )
    const known = commits.findLast(({ id }) => search.isKnownMerged(id))
    if (known !== undefined) return yield* after(known)
    // A squash holds what the branch changed since it last merged its target.
    const { index, base } = lastOutsideMerge(commits) ?? { index: 0, base: search.base }
    const found = yield* lastSquashed(comparer, commits.slice(index), { ...search, base })
    if (found !== undefined) return yield* after(found)
    return index === 0 ? [] : yield* mergedTips(comparer, commits.slice(0, index), search)
  })

/** The last merge of an outside history among some commits, such as of the trunk, and the tip that it merged. */
const lastOutsideMerge = (commits: ReadonlyArray<Summary>) => {
  const ids = new Set(commits.map(({ id }) => id))
  return commits
    .flatMap(({ parents }, index) => parents.slice(1).flatMap((base) => (ids.has(base) ? [] : [{ index, base }])))
    .at(-1)
}

/** The commit to compare some commits with, oldest first, to see only their own changes. */
export const baseOf = (commits: ReadonlyArray<Summary>): string | undefined =>
  lastOutsideMerge(commits)?.base ?? commits[0]?.parents[0]

/** Of some commits, oldest first, those that were merged into a branch and not reverted since. */
export const mergedInto = (comparer: Comparer, commits: ReadonlyArray<Summary>, search: MergeSearch) =>
  Effect.gen(function* () {
    const ends = yield* mergedTips(comparer, commits, search)
    const reached = new Set(ends)
    for (const { id, parents } of commits.toReversed()) if (reached.has(id)) for (const it of parents) reached.add(it)
    const landed = commits.filter(({ id }) => reached.has(id))

    // Each branch was merged, and may have been reverted, as one.
    const parts: Array<Array<Summary>> = [[]]
    for (const commit of landed) {
      parts.at(-1)?.push(commit)
      if (ends.includes(commit.id) || search.isKnownMerged(commit.id)) parts.push([])
    }
    const reverted = new Set<string>()
    for (const part of parts) {
      const base = baseOf(part) ?? search.base
      for (const id of yield* revertedIn(comparer, part, { base, into: search.into })) reverted.add(id)
    }
    return landed.flatMap(({ id }) => (reverted.has(id) ? [] : id))
  })
