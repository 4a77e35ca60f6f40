// Finds the commits that a squash or a rebase took into the trunk, also after the trunk has changed those lines again.
import * as Effect from "effect/Effect"
import type { Summary } from "../../git/compare.js"
import { fromRaw } from "../../git/rawPaths.js"
import { changeCounts, changesTo } from "../../git/stack.js"
import { changedEntries } from "../../git/treeChanges.js"
import { addsNothing } from "../branches/squashed.js"
import type { Answer } from "../common.js"
import type { Context } from "../git/context.js"

const MOST_PATHS = 200
const MOST_TRUNK_COMMITS = 500
const MOST_TRIED = 12

const pathsOf = (counts: ReadonlyArray<string>): string => counts.map((line) => line.split("\t")[2]).join("\n")

/** The last of these commits, which follow `base` in this order, that has merged. Line counts only pick what to try. */
export const lastMerged = (
  store: Context,
  commits: ReadonlyArray<Summary>,
  { base, trunk }: { readonly base: string; readonly trunk: string },
): Answer<string | null> =>
  Effect.gen(function* () {
    const { git } = store
    const top = commits.at(-1)
    if (top === undefined || base === trunk) return null
    const paths = (yield* changedEntries(git, base, top.id)).slice(0, MOST_PATHS).map(({ path }) => fromRaw(path))
    const landed = paths.length === 0 ? [] : yield* changesTo(git, { from: top.id, to: trunk, paths })
    if (landed.length === 0) return null
    const candidates = landed.slice(0, MOST_TRUNK_COMMITS)
    const [theirs, together, alone] = yield* Effect.all(
      [
        changeCounts(git, candidates),
        changeCounts(
          git,
          commits.map(({ id }) => ({ from: base, to: id })),
        ),
        changeCounts(
          git,
          commits.map(({ id, parents }) => ({ from: parents[0] ?? base, to: id })),
        ),
      ],
      { concurrency: 3 },
    )
    const matching = (commit: Summary, fits: (counts: ReadonlyArray<string>) => boolean) =>
      candidates.filter((_, index) => fits(theirs[index] ?? [])).map(({ to }) => ({ commit, into: to }))
    const exact = commits.flatMap((commit, index) =>
      matching(commit, (counts) => [`${together[index]}`, `${alone[index]}`].includes(`${counts}`)).reverse(),
    )
    // A squash may hold more than the branch, such as a reviewer's suggestion.
    const loose = matching(top, (counts) => pathsOf(counts) === pathsOf(together.at(-1) ?? []))
    for (const { commit, into } of [...exact.reverse(), ...loose].slice(0, MOST_TRIED)) {
      if (!(yield* addsNothing(store, commit.id, into))) continue
      // What follows may have been squashed by itself.
      const rest = commits.slice(commits.indexOf(commit) + 1)
      return (yield* lastMerged(store, rest, { base: commit.id, trunk })) ?? commit.id
    }
    return null
  })
