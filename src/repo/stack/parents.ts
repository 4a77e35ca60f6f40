// Finds each branch's parent. Nothing is stored, so nothing goes stale: going down from a branch's tip, its own commits
// end at the first commit that belongs to another branch.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { readCommit } from "../../git/plumbing/commitObjects.js"
import type { Summary } from "../../git/plumbing/history.js"
import type { RepoEffect } from "../common.js"
import { parseIdent } from "../compare/comparer.js"
import {
  type BranchTip,
  RELATIONS,
  relationOf,
  type StackFacts,
  type TrunkOrigin,
  trunkOrigin,
  wasOwnTip,
} from "./ownership.js"

/** A commit in a branch's history that belongs, with its ancestors, to another branch or to a trunk. */
export interface Boundary {
  readonly id: string
  /** Null for a trunk. */
  readonly branch: string | null
  readonly trunk?: TrunkOrigin
}

/** What a branch is based on. A null parent is the trunk, and a null base means an unrelated history. */
export interface ParentLink {
  readonly parent: string | null
  readonly base: string | null
  /** At the base, and in each history that the branch has merged. */
  readonly boundaries: ReadonlyArray<Boundary>
}

/** The link of each branch that has commits beyond the trunks, of their parents, and of the one asked for. */
export const findLinks = (facts: StackFacts): RepoEffect<ReadonlyMap<string, ParentLink>> =>
  Effect.gen(function* () {
    const { comparer, graph, tips, log, hinted, asked, isAskedMerged } = facts
    const [defaultTrunk] = facts.trunks
    const byName = new Map(tips.map((tip) => [tip.name, tip]))
    const at = Arr.groupBy(tips, ({ id }) => id)

    // Of several branches at one commit, such as a backup and its original, one owns it.
    const priority = ({ name, id, local, remoteId }: BranchTip) =>
      [local, hinted.has(name), log.wasMadeOn(name, id), remoteId !== null, name !== asked].map(Number).join("")
    const ownerAt = (id: string) => at[id]?.toSorted((a, b) => priority(b).localeCompare(priority(a)))[0]
    const owners = new Set(tips.filter((tip) => graph.get(tip.id) !== undefined && ownerAt(tip.id) === tip))

    const findOwner = (child: BranchTip, commit: Summary, above: Summary) =>
      Effect.gen(function* () {
        const names = [
          ...log.branchesOnceAt(commit.id),
          ...tips.filter(({ id, remoteId }) => id === commit.id || remoteId === commit.id).map(({ name }) => name),
          hinted.get(child.name) ?? "",
        ]
        const hasMerged = (tip: BranchTip) =>
          tip.local && graph.get(tip.id) === undefined && log.wasMadeOn(tip.name, commit.id)
        const ranked: Array<{ readonly tip: BranchTip; readonly rank: number }> = []
        for (const tip of [...new Set(names)].flatMap((name) => byName.get(name) ?? [])) {
          if (tip === child || !(owners.has(tip) || hasMerged(tip))) continue
          const relation = yield* relationOf(facts, { tip, child, commit, above })
          if (relation !== undefined) ranked.push({ tip, rank: RELATIONS.indexOf(relation) })
        }
        return ranked.toSorted((a, b) => a.rank - b.rank)[0]?.tip
      })

    // A plain rebase of the top branch copies the commits of those below, and leaves them where they were.
    const originalOf = (child: BranchTip, commit: Summary) =>
      [...owners].find(
        (tip) =>
          graph.get(tip.id)?.signature === commit.signature &&
          tip.id !== commit.id &&
          log.wasAt(child.name, tip.id) &&
          !log.wasMadeOn(child.name, tip.id) &&
          wasOwnTip(log, tip, tip.id),
      )

    // A clone has no record of earlier rewrites, so a local branch that ends in a later copy counts as the owner.
    const rewriterOf = (child: BranchTip, commit: Summary): RepoEffect<BranchTip | undefined> =>
      Effect.gen(function* () {
        const isCopy = ({ name, id, local }: BranchTip) =>
          local &&
          !graph.reaches(child.id, id) &&
          graph.get(id)?.signature === commit.signature &&
          !log.wasMadeOn(name, id)
        const tip = log.branchesOnceAt(commit.id).length === 0 ? [...owners].find(isCopy) : undefined
        const fork = tip && graph.firstParents(tip.id).at(-1)?.parents[0]
        if (tip === undefined || fork === undefined || defaultTrunk === undefined) return undefined
        const madeAt = (id: string) =>
          Effect.map(readCommit(comparer.store, id), ({ committer }) => parseIdent(committer).time)
        if ((yield* madeAt(tip.id)) < (yield* madeAt(commit.id))) return undefined
        const copy = graph.get(tip.id)
        if (copy === undefined || !(yield* comparer.shareFile(copy, commit))) return undefined
        // On another trunk, it is a backport.
        return (yield* comparer.client.isAncestor(fork, defaultTrunk.id)) ? tip : undefined
      })

    const boundaryAt = (child: BranchTip, commit: Summary, above: Summary): RepoEffect<Boundary | undefined> =>
      Effect.gen(function* () {
        const { id } = commit
        const tip = (yield* findOwner(child, commit, above)) ?? (yield* rewriterOf(child, commit))
        if (tip !== undefined) return { id, branch: tip.name }
        const trunk = yield* trunkOrigin(facts, { child, commit, above })
        return trunk && { id, branch: null, trunk }
      })

    /** The boundary in each history that one of these commits merged. */
    const mergedIn = (child: BranchTip, commits: ReadonlyArray<Summary>): RepoEffect<ReadonlyArray<Boundary>> =>
      Effect.gen(function* () {
        const found: Array<Boundary> = []
        for (const merge of commits) {
          const known = graph.ancestors(merge.parents[0] ?? null)
          for (const side of merge.parents.slice(1)) {
            const line = graph.firstParents(side).filter(({ id }) => !known.has(id))
            for (const [index, commit] of line.entries()) {
              const boundary = yield* boundaryAt(child, commit, line[index - 1] ?? merge)
              if (boundary === undefined) continue
              found.push(boundary)
              break
            }
          }
        }
        return found
      })

    const linkOf = (child: BranchTip): RepoEffect<ParentLink> =>
      Effect.gen(function* () {
        const line = graph.firstParents(child.id)
        const [top, ...below] = line
        if (top === undefined) return { parent: null, base: child.id, boundaries: [] }
        if (!owners.has(child)) return { parent: ownerAt(child.id)?.name ?? null, base: child.id, boundaries: [] }
        let above = top
        let original: BranchTip | undefined
        for (const [index, commit] of below.entries()) {
          const boundary = yield* boundaryAt(child, commit, above)
          if (boundary !== undefined) {
            const boundaries = [boundary, ...(yield* mergedIn(child, line.slice(0, index + 1)))]
            return { parent: original?.name ?? boundary.branch, base: commit.id, boundaries }
          }
          original ??= originalOf(child, commit)
          above = commit
        }
        // Branches that start at the same commit of the trunk are unrelated.
        const [base = null] = above.parents
        const isChild = byName.get(asked)?.id === base && (isAskedMerged || hinted.get(child.name) === asked)
        return { parent: original?.name ?? (isChild ? asked : null), base, boundaries: yield* mergedIn(child, line) }
      })

    const links = new Map<string, ParentLink>()
    const leadsTo = (from: string | null, to: string): boolean =>
      from !== null && (from === to || leadsTo(links.get(from)?.parent ?? null, to))
    const linked = new Set(tips.filter((tip) => owners.has(tip) || tip.name === asked))
    for (const tip of linked) {
      const link = yield* linkOf(tip)
      // A cycle, as when two branches each rewrote a commit of the other: this one then keeps all its commits.
      const keepsAll = { parent: null, base: graph.between([], tip.id)[0]?.parents[0] ?? null, boundaries: [] }
      links.set(tip.name, leadsTo(link.parent, tip.name) ? keepsAll : link)
      const parent = byName.get(link.parent ?? "")
      if (parent !== undefined) linked.add(parent)
    }
    return links
  })
