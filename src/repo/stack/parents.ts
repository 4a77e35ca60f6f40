// Finds each branch's parent. Nothing is stored, so nothing goes stale: going down from a branch's tip, its own commits
// end at the first commit that belongs to another branch.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { readCommit } from "../../git/commitObjects.js"
import type { Summary } from "../../git/compare.js"
import type { Answer } from "../common.js"
import { parseIdent } from "../compare/comparer.js"
import { claimOf, claimOfTrunk, claims, type Evidence, owns, type Tip, type TrunkClaim } from "./ownership.js"

/** A commit in a branch's history that belongs, with its ancestors, to another branch or to a trunk. */
export interface Handover {
  readonly id: string
  /** Null for a trunk. */
  readonly branch: string | null
  readonly trunk?: TrunkClaim
}

/** What a branch is based on. A null parent is the trunk, and a null base means an unrelated history. */
export interface Link {
  readonly parent: string | null
  readonly base: string | null
  /** At the base, and in each history that the branch has merged. */
  readonly handovers: ReadonlyArray<Handover>
}

/** The link of each branch that has commits beyond the trunks, of their parents, and of the one asked for. */
export const findLinks = (evidence: Evidence): Answer<ReadonlyMap<string, Link>> =>
  Effect.gen(function* () {
    const { contents, graph, tips, past, hinted, asked, isAskedMerged } = evidence
    const [defaultTrunk] = evidence.trunks
    const byName = new Map(tips.map((tip) => [tip.name, tip]))
    const at = Arr.groupBy(tips, ({ id }) => id)

    // Of several branches at one commit, such as a backup and its original, one owns it.
    const standing = ({ name, id, local, remoteId }: Tip) =>
      [local, hinted.has(name), past.made(name, id), remoteId !== null, name !== asked].map(Number).join("")
    const ownerAt = (id: string) => at[id]?.toSorted((a, b) => standing(b).localeCompare(standing(a)))[0]
    const owners = new Set(tips.filter((tip) => graph.get(tip.id) !== undefined && ownerAt(tip.id) === tip))

    const claimant = (child: Tip, commit: Summary, above: Summary) =>
      Effect.gen(function* () {
        const names = [
          ...past.visitors(commit.id),
          ...tips.filter(({ id, remoteId }) => id === commit.id || remoteId === commit.id).map(({ name }) => name),
          hinted.get(child.name) ?? "",
        ]
        const hasMerged = (tip: Tip) => tip.local && graph.get(tip.id) === undefined && past.made(tip.name, commit.id)
        const ranked: Array<{ readonly tip: Tip; readonly rank: number }> = []
        for (const tip of [...new Set(names)].flatMap((name) => byName.get(name) ?? [])) {
          if (tip === child || !(owners.has(tip) || hasMerged(tip))) continue
          const claim = yield* claimOf(evidence, { tip, child, commit, above })
          if (claim !== undefined) ranked.push({ tip, rank: claims.indexOf(claim) })
        }
        return ranked.toSorted((a, b) => a.rank - b.rank)[0]?.tip
      })

    // A plain rebase of the top branch copies the commits of those below, and leaves them where they were.
    const originalOf = (child: Tip, commit: Summary) =>
      [...owners].find(
        (tip) =>
          graph.get(tip.id)?.signature === commit.signature &&
          tip.id !== commit.id &&
          past.wasAt(child.name, tip.id) &&
          !past.made(child.name, tip.id) &&
          owns(past, tip, tip.id),
      )

    // A clone has no record of earlier rewrites. A local branch that ends in a later copy of the commit is taken for
    // one.
    const rewriterOf = (child: Tip, commit: Summary): Answer<Tip | undefined> =>
      Effect.gen(function* () {
        const isCopy = ({ name, id, local }: Tip) =>
          local &&
          !graph.reach(child.id).has(id) &&
          graph.get(id)?.signature === commit.signature &&
          !past.made(name, id)
        const tip = past.visitors(commit.id).length === 0 ? [...owners].find(isCopy) : undefined
        const fork = tip && graph.line(tip.id).at(-1)?.parents[0]
        if (tip === undefined || fork === undefined || defaultTrunk === undefined) return undefined
        const madeAt = (id: string) =>
          Effect.map(readCommit(contents.store, id), ({ committer }) => parseIdent(committer).time)
        if ((yield* madeAt(tip.id)) < (yield* madeAt(commit.id))) return undefined
        const copy = graph.get(tip.id)
        if (copy === undefined || !(yield* contents.shareFile(copy, commit))) return undefined
        // On another trunk, it is a backport.
        return (yield* contents.client.isAncestor(fork, defaultTrunk.id)) ? tip : undefined
      })

    const handoverAt = (child: Tip, commit: Summary, above: Summary): Answer<Handover | undefined> =>
      Effect.gen(function* () {
        const { id } = commit
        const tip = (yield* claimant(child, commit, above)) ?? (yield* rewriterOf(child, commit))
        if (tip !== undefined) return { id, branch: tip.name }
        const trunk = yield* claimOfTrunk(evidence, { child, commit, above })
        return trunk && { id, branch: null, trunk }
      })

    /** The boundary in each history that one of these commits merged. */
    const mergedIn = (child: Tip, commits: ReadonlyArray<Summary>): Answer<ReadonlyArray<Handover>> =>
      Effect.gen(function* () {
        const found: Array<Handover> = []
        for (const merge of commits) {
          const known = graph.reach(merge.parents[0] ?? null)
          for (const side of merge.parents.slice(1)) {
            const line = graph.line(side).filter(({ id }) => !known.has(id))
            for (const [index, commit] of line.entries()) {
              const handover = yield* handoverAt(child, commit, line[index - 1] ?? merge)
              if (handover === undefined) continue
              found.push(handover)
              break
            }
          }
        }
        return found
      })

    const linkOf = (child: Tip): Answer<Link> =>
      Effect.gen(function* () {
        const line = graph.line(child.id)
        const [top, ...below] = line
        if (top === undefined) return { parent: null, base: child.id, handovers: [] }
        if (!owners.has(child)) return { parent: ownerAt(child.id)?.name ?? null, base: child.id, handovers: [] }
        let above = top
        let original: Tip | undefined
        for (const [index, commit] of below.entries()) {
          const handover = yield* handoverAt(child, commit, above)
          if (handover !== undefined) {
            const handovers = [handover, ...(yield* mergedIn(child, line.slice(0, index + 1)))]
            return { parent: original?.name ?? handover.branch, base: commit.id, handovers }
          }
          original ??= originalOf(child, commit)
          above = commit
        }
        // Branches that start at the same commit of the trunk are unrelated.
        const [base = null] = above.parents
        const isChild = byName.get(asked)?.id === base && (isAskedMerged || hinted.get(child.name) === asked)
        return { parent: original?.name ?? (isChild ? asked : null), base, handovers: yield* mergedIn(child, line) }
      })

    const links = new Map<string, Link>()
    const leadsTo = (from: string | null, to: string): boolean =>
      from !== null && (from === to || leadsTo(links.get(from)?.parent ?? null, to))
    const linked = new Set(tips.filter((tip) => owners.has(tip) || tip.name === asked))
    for (const tip of linked) {
      const link = yield* linkOf(tip)
      // A cycle, as when two branches each rewrote a commit of the other: this one then keeps all its commits.
      const keepsAll = { parent: null, base: graph.between([], tip.id)[0]?.parents[0] ?? null, handovers: [] }
      links.set(tip.name, leadsTo(link.parent, tip.name) ? keepsAll : link)
      const parent = byName.get(link.parent ?? "")
      if (parent !== undefined) linked.add(parent)
    }
    return links
  })
