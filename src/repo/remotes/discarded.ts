// Which commits a forced push would destroy. Having seen a commit proves nothing: a fetch or an undone pull does that.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { commitsOnlyIn, commitsUnmatchedIn, type Summary } from "../../git/compare.js"
import type { Answer } from "../common.js"
import type { Context } from "../git/context.js"
import { quoted } from "../messages.js"
import type { Failure } from "../RepoError.js"

/** What a backend remembers of how a branch was rewritten. */
export interface Lineage {
  /** The tips before and after each rewrite that is not undone, newest first. */
  readonly rewrites: Stream.Stream<{ readonly from: string; readonly to: string }, Failure>
  /** Those of some commits of `tip` that have a later version in `kept`, whichever program made it. */
  readonly superseded: (
    commits: ReadonlyArray<Summary>,
    tip: string,
    kept: ReadonlyArray<string>,
  ) => Answer<ReadonlySet<string>>
}

/**
 * The commits of `theirs` that would be lost if only `ours` and `others` were left, newest first. A commit is not lost
 * if `ours` has an equal patch or a later version of it, or if a rewrite whose result still stands took it out.
 */
export const lostCommits = (
  { git }: Context,
  lineage: Lineage,
  { theirs, ours, others }: { readonly theirs: string; readonly ours: string; readonly others: ReadonlyArray<string> },
): Answer<ReadonlyArray<Summary>> =>
  Effect.gen(function* () {
    const kept = [ours, ...others]
    const lostFrom = (tip: string) =>
      Effect.gen(function* () {
        const absent = kept.includes(tip) ? [] : yield* commitsOnlyIn(git, [tip], kept)
        if (absent.length === 0) return []
        const unmatched = new Set((yield* commitsUnmatchedIn(git, tip, ours)).map(({ id }) => id))
        const left = absent.filter(({ id }) => unmatched.has(id))
        if (left.length === 0) return []
        const superseded = yield* lineage.superseded(left, tip, kept)
        return left.filter(({ id }) => !superseded.has(id))
      })

    let lost = yield* lostFrom(theirs)
    if (lost.length === 0) return []
    yield* Stream.runForEachWhile(lineage.rewrites, ({ from, to }) =>
      Effect.gen(function* () {
        if ((yield* lostFrom(to)).length > 0) return true
        kept.push(from)
        lost = yield* lostFrom(theirs)
        return lost.length > 0
      }),
    )
    return lost
  })

const MOST_LISTED = 10

/** Some commits with their authors, for a message. */
export const listCommits = (commits: ReadonlyArray<Summary>): string =>
  commits
    .slice(0, MOST_LISTED)
    .map(({ id, subject, author }) => `${id.slice(0, 12)} ${quoted(subject.slice(0, 72))} by ${quoted(author)}`)
    .join(", ") + (commits.length > MOST_LISTED ? ` and ${commits.length - MOST_LISTED} more` : "")
