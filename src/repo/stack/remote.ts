// How a local branch and its remote branch differ.
import * as Effect from "effect/Effect"
import { commitsOnlyIn, hasCopy, type Summary, withoutCopies } from "../../git/compare.js"
import type { Answer } from "../common.js"
import { idsOf } from "../compare/commits.js"
import { type Described, orIfUnmergeable } from "../compare/comparer.js"
import { isAlike, pairUp } from "../compare/versions.js"
import type { Layout, Scope } from "./layout.js"
import type { Tip } from "./ownership.js"

/** What others have pushed to a branch. */
export interface News {
  /** Whether the local branch can move to the remote tip and lose nothing: that only added or rewrote commits. */
  readonly follows: boolean
  /** Otherwise, the commits that were added on top of the last push, oldest first. */
  readonly added: ReadonlyArray<Summary>
}

const NONE: News = { follows: false, added: [] }

/** Commits that the local branch once had and dropped are not counted. */
export const newsOf = (
  { contents: { git }, trunks }: Scope,
  { graph, past, tips }: Layout,
  { name, own, merged }: { readonly name: string; readonly own: ReadonlyArray<Summary>; readonly merged: boolean },
): Answer<News> =>
  Effect.gen(function* () {
    const { id, remoteId = null } = tips.find((tip) => tip.name === name && tip.local) ?? { id: "" }
    if (remoteId === null || remoteId === id || merged || graph.get(id) === undefined) return NONE
    if (!past.wasAt(name, id) || past.wasAt(name, remoteId)) return NONE
    const trunkIds = idsOf(trunks)
    const theirs = yield* commitsOnlyIn(git, [remoteId], [id, ...trunkIds])
    const seen = theirs.findIndex((commit) => past.wasAt(name, commit.id))
    const isUnder = (commit: Summary) => theirs.some(({ parents }) => graph.reach(parents[0] ?? null).has(commit.id))
    const isAhead = theirs.some(({ parents }) => parents.includes(id))
    const isRewritten =
      past.wasPushed(name, id) &&
      withoutCopies(
        own.filter((it) => !isUnder(it)),
        theirs,
      ).length === 0
    if (theirs.length > 0 && seen === -1 && (isAhead || isRewritten)) return { follows: true, added: [] }

    const added = (seen === -1 ? theirs : theirs.slice(0, seen)).toReversed()
    const shared = past.tipsOf(name, { remote: true }).findLast((tip) => past.wasAt(name, tip))
    if (shared === undefined || added[0]?.parents[0] !== shared || added.some(({ isMerge }) => isMerge)) return NONE
    const since = past.tipsOf(name, { remote: false })
    const taken = yield* commitsOnlyIn(git, [id, ...since.slice(since.indexOf(shared) + 1)], [remoteId, ...trunkIds])
    return { follows: false, added: added.filter((commit) => !hasCopy(taken, commit)) }
  })

/** Whether the branch's own commits have changed since they were pushed, by more than a rebase. */
export const isEdited = (
  { contents, trunks }: Scope,
  { graph, past }: Layout,
  { name, id, remoteId }: Tip,
  own: ReadonlyArray<Summary>,
): Answer<boolean> =>
  Effect.gen(function* () {
    if (remoteId === null || remoteId === id || own.length === 0) return remoteId === null && own.length > 0
    const theirs = (yield* commitsOnlyIn(contents.git, [remoteId], [id, ...idsOf(trunks)])).toReversed()
    const pushed = [remoteId, ...theirs.flatMap(({ parents }) => parents)].map(graph.reach)
    const mine = own.filter(({ id }) => !pushed.some((commits) => commits.has(id)))
    const isCopy = (commit: Described, original: Described) => {
      if (!isAlike(original, commit)) return Effect.succeed(false)
      return commit.isMerge
        ? Effect.succeed(original.isMerge)
        : orIfUnmergeable(false)(contents.isSame(original, commit))
    }
    const copies = yield* pairUp(yield* contents.describe(mine), yield* contents.describe(theirs), isCopy)
    if (copies.size < mine.length) return true
    // Below the first one that is copied lie the former commits of the parent.
    const copied = new Set(copies.values())
    const first = mine.length < own.length ? 0 : theirs.findIndex(({ id }) => copied.has(id))
    return past.wasAt(name, remoteId) && theirs.slice(first).some(({ id, isMerge }) => !isMerge && !copied.has(id))
  })
