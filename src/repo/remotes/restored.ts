// Which commits a forced push would bring back. Someone may have forced one off because it held a secret.
import * as Effect from "effect/Effect"
import { commitsOnlyIn, type Summary } from "../../git/compare.js"
import type { Answer } from "../common.js"
import type { Context } from "../git/context.js"
import { type Lineage, sinceLevel } from "./lineage.js"

interface Tips {
  readonly theirs: string
  readonly ours: string
  readonly trunk: string | undefined
  /** Where the remote's branch has been, oldest first. */
  readonly past: ReadonlyArray<string>
}

/** The commits in `ours` of which the remote's branch has lost a version since ours was last level with it. */
export const restoredCommits = (
  context: Context,
  lineage: Lineage,
  { theirs, ours, trunk, past }: Tips,
): Answer<ReadonlyArray<Summary>> =>
  Effect.gen(function* () {
    const { git } = context
    const staying = trunk === undefined ? [theirs] : [theirs, trunk]
    const removedFrom = (tips: ReadonlyArray<string>) =>
      Effect.map(commitsOnlyIn(git, tips, staying), (commits) => new Set(commits.map(({ signature }) => signature)))
    if (past.every((tip) => tip === theirs)) return []
    const removed = yield* removedFrom(past)
    if (removed.size === 0) return []

    const replaced = new Set((yield* commitsOnlyIn(git, [theirs], [ours])).map(({ signature }) => signature))
    const back = (yield* commitsOnlyIn(git, [ours], staying)).filter(
      ({ signature, isMerge }) => !isMerge && removed.has(signature) && !replaced.has(signature),
    )
    if (back.length === 0) return []

    // What was removed before then, the user has removed themselves, or has picked again on purpose.
    const visits = (yield* lineage.moves).map(({ to }) => to)
    const lately = yield* removedFrom(sinceLevel(visits, [...past, theirs]))
    return back.filter(({ signature }) => lately.has(signature))
  })
