// Finds the merged commits that were reverted. A later edit to their lines, or a rename of their files, is no revert.
import * as Effect from "effect/Effect"
import { readCommit } from "../../git/commitObjects.js"
import type { Summary } from "../../git/compare.js"
import { fromRaw } from "../../git/rawPaths.js"
import { changeCounts, changesTo } from "../../git/stack.js"
import type { Answer } from "../common.js"
import type { Change, Comparer } from "../compare/comparer.js"

const MOST_PATHS = 200
const MOST_LATER = 1000
const MOST_TRIED = 12
const SAYS_REVERT = /^.*\b(revert|back(ed|s)? ?out|roll(ed|s)? ?back|undo|re-?apply|re-?land)|\nThis reverts /i

/** A change with its lines of `--numstat`. */
interface Counted extends Change {
  readonly counts: ReadonlyArray<string>
}

/** A commit that came after the merge. `edits` are its counts with renames followed. */
interface Later extends Counted {
  readonly edits: ReadonlyArray<string>
  readonly saysRevert: boolean
}

const mirrored = ({ counts }: Counted): ReadonlyArray<string> =>
  counts.map((line) => line.replace(/^(.*?)\t(.*?)\t/, "$2\t$1\t"))

const overlaps = (a: Counted, b: Counted): boolean => {
  const paths = new Set(a.counts.map((line) => line.split("\t")[2]))
  return b.counts.some((line) => paths.has(line.split("\t")[2]))
}

const laterCommits = (contents: Comparer, whole: Change, into: string): Answer<ReadonlyArray<Later>> =>
  Effect.gen(function* () {
    const { git, store } = contents
    const paths = (yield* contents.paths(whole)).slice(0, MOST_PATHS).map(fromRaw)
    const later = (yield* changesTo(git, { from: whole.to, to: into, paths })).slice(0, MOST_LATER)
    const [counts, edits] = yield* Effect.all(
      [changeCounts(git, later), changeCounts(git, later, { renames: true }), store.preload(later.map(({ to }) => to))],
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
  contents: Comparer,
  commits: ReadonlyArray<Summary>,
  { base, into }: { readonly base: string; readonly into: string },
): Answer<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { containsRange, lacksRange, tryPick } = contents
    const top = commits.at(-1)
    if (top === undefined || (yield* containsRange(into, { from: base, to: top.id }))) return []
    const changes = [
      { from: base, to: top.id },
      ...commits.flatMap(({ id, parents: [from], isMerge }) => (isMerge || !from ? [] : [{ from, to: id }])),
    ]
    const [later, counts] = yield* Effect.all(
      [laterCommits(contents, { from: base, to: top.id }, into), changeCounts(contents.git, changes)],
      { concurrency: 2 },
    )
    const [whole, ...singles] = changes.map((change, index) => ({ ...change, counts: counts[index] ?? [] }))
    if (whole === undefined) return []

    const removes = (change: Counted, { from, to }: Later) =>
      Effect.zipWith(lacksRange(to, change), lacksRange(from, change), (after, before) => after && !before)
    const removesPart = (change: Counted, { from, to, saysRevert }: Later) =>
      Effect.gen(function* () {
        if (!saysRevert || !(yield* containsRange(from, change))) return false
        const picked = yield* tryPick(change, to)
        return picked !== null && picked.changed.length > 0 && picked.conflicts.length === 0
      })
    const isBack = (change: Counted, revert: Later) => {
      const since = later.slice(later.indexOf(revert) + 1)
      const alike = since.filter((it) => it.saysRevert || `${it.counts}` === `${change.counts}`).slice(-MOST_TRIED)
      return Effect.exists([into, ...alike.map(({ to }) => to)], (id) => containsRange(id, change))
    }
    const isReverted = (change: Counted, tests: ReadonlyArray<typeof removes>) =>
      Effect.gen(function* () {
        const inverse = mirrored(change)
        // Only the revert of a whole branch is recognised among other changes, if its message does not say so.
        const suspects = later.filter(
          (it) =>
            overlaps(change, it) &&
            (it.saysRevert ||
              `${it.counts}` === `${inverse}` ||
              (change === whole && inverse.every((line) => it.edits.includes(line)))),
        )
        for (const suspect of suspects.slice(-MOST_TRIED).reverse()) {
          if (!(yield* Effect.exists(tests, (test) => test(change, suspect)))) continue
          return !(yield* Effect.exists(new Set([change, whole]), (it) => isBack(it, suspect)))
        }
        return false
      })

    const all = commits.map(({ id }) => id)
    if (yield* isReverted(whole, [removes])) return all
    const some = yield* Effect.filter(singles, (single) => isReverted(single, [removes, removesPart]))
    if (some.length > 0) return some.map(({ to }) => to)
    return (yield* isReverted(whole, [removesPart])) ? all : []
  })
