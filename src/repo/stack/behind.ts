// What a branch takes from the remote's. What it once had and gave up must not come back.
import * as Effect from "effect/Effect"
import { commitsOnlyIn, type Summary } from "../../git/compare.js"
import type { Answer } from "../common.js"
import type { Layout, Scope } from "./layout.js"
import { hasCopy } from "./parents.js"

/** How the remote's branch has gone on. */
export interface News {
  /** Whether the local one can go there and lose nothing: someone has added to it, or rewritten it and kept each commit. */
  readonly follows: boolean
  /** Otherwise, the commits that someone has added to the last push, oldest first. */
  readonly added: ReadonlyArray<Summary>
}

const NONE: News = { follows: false, added: [] }

export const newsOf = (
  { contents: { git }, trunks }: Scope,
  { graph, past, tips }: Layout,
  { name, own, merged }: { readonly name: string; readonly own: ReadonlyArray<Summary>; readonly merged: boolean },
): Answer<News> =>
  Effect.gen(function* () {
    const { id, remoteId = null } = tips.find((tip) => tip.name === name && tip.local) ?? { id: "" }
    if (remoteId === null || remoteId === id || merged || graph.get(id) === undefined) return NONE
    if (!past.wasAt(name, id) || past.wasAt(name, remoteId)) return NONE
    const trunkIds = trunks.map(({ id }) => id)
    const theirs = yield* commitsOnlyIn(git, [remoteId], [id, ...trunkIds])
    const seen = theirs.findIndex((commit) => past.wasAt(name, commit.id))
    const isUnder = (commit: Summary) => theirs.some(({ parents }) => graph.reach(parents[0] ?? null).has(commit.id))
    const isAhead = theirs.some(({ parents }) => parents.includes(id))
    const isRewritten = past.wasPushed(name, id) && own.every((commit) => hasCopy(theirs, commit) || isUnder(commit))
    if (theirs.length > 0 && seen === -1 && (isAhead || isRewritten)) return { follows: true, added: [] }

    const added = (seen === -1 ? theirs : theirs.slice(0, seen)).toReversed()
    const shared = past.tipsOf(name, { remote: true }).findLast((tip) => past.wasAt(name, tip))
    if (shared === undefined || added[0]?.parents[0] !== shared || added.some(({ isMerge }) => isMerge)) return NONE
    const since = past.tipsOf(name, { remote: false })
    const taken = yield* commitsOnlyIn(git, [id, ...since.slice(since.indexOf(shared) + 1)], [remoteId, ...trunkIds])
    return { follows: false, added: added.filter((commit) => !hasCopy(taken, commit)) }
  })
