// Finds each branch's parent. Nothing is stored, so nothing goes stale: going down from a branch's tip, the first
// commit that belongs to another branch ends its own. A restack leaves that commit behind, so a branch that no longer
// holds it gets it only by showing a later version of it.
import * as Arr from "effect/Array"
import type { Summary } from "../../git/compare.js"
import type { Graph } from "./graph.js"

/** A local branch, or one that only the remote has. */
export interface Tip {
  readonly name: string
  readonly id: string
  readonly local: boolean
  /** Where the remote's branch of this name is. */
  readonly remoteId: string | null
}

/** A commit that a branch has been at. */
export interface PastTip {
  readonly branch: string
  readonly id: string
  /** Whether the commit was made on this branch, and not just pointed to. */
  readonly made: boolean
  /** Whether the branch left it by amending it. */
  readonly amended: boolean
}

/** What a branch stands on. A null parent is the trunk, and a null base is a history of its own. */
export interface Link {
  readonly parent: string | null
  readonly base: string | null
}

interface Evidence {
  readonly graph: Graph
  readonly tips: ReadonlyArray<Tip>
  readonly past: ReadonlyArray<PastTip>
  /** The targets of the branches' pull requests. */
  readonly hinted: ReadonlyMap<string, string>
  /** The branch whose stack is wanted. */
  readonly asked: string
  /** Whether a merge commit has put that branch in the trunk. */
  readonly isAskedMerged: boolean
}

/** The strength of a branch's claim to a commit, strongest first. */
const claims = ["rewroteOwn", "isAt", "rewrote", "grewFrom", "remoteIsAt"] as const
type Claim = (typeof claims)[number]

/** The link of each branch that has commits beyond the trunks, and of the one asked for. */
export const findLinks = ({ graph, tips, past, hinted, asked, isAskedMerged }: Evidence): ReadonlyMap<string, Link> => {
  const byName = new Map(tips.map((tip) => [tip.name, tip]))
  const [at, wasAt] = [Arr.groupBy(tips, ({ id }) => id), Arr.groupBy(past, ({ id }) => id)]
  const visits = (tip: Tip, id: string) => (wasAt[id] ?? []).filter(({ branch }) => branch === tip.name)
  const made = (tip: Tip, id: string) => visits(tip, id).some(({ made }) => made)

  // Of several branches at one commit, such as a backup and its original, one owns it.
  const standing = (tip: Tip) =>
    [tip.local, hinted.has(tip.name), made(tip, tip.id), tip.remoteId !== null, tip.name !== asked].map(Number).join("")
  const ownerAt = (id: string) => at[id]?.toSorted((a, b) => standing(b).localeCompare(standing(a)))[0]
  const owners = new Set(tips.filter((tip) => graph.get(tip.id) !== undefined && ownerAt(tip.id) === tip))

  /** `above` is the commit on top of `commit` in `child`. */
  const claimOf = (tip: Tip, child: Tip, commit: Summary, above: Summary): Claim | undefined => {
    if (tip.id === commit.id) return tip.local || hinted.get(child.name) === tip.name ? "isAt" : "remoteIsAt"
    const holds = graph.reach(tip.id)
    const isHinted = hinted.get(child.name) === tip.name
    if (holds.has(above.id) || visits(tip, above.id).length > 0) return undefined
    const beyond = graph.between([child.id], tip.id)
    if (holds.has(commit.id)) {
      const isBelowOthers = beyond.some(({ id }) => id !== tip.id && at[id]?.some(({ local }) => local))
      return isHinted || (made(tip, commit.id) && !isBelowOthers) ? "grewFrom" : undefined
    }
    const hasCopy = (of: Summary) =>
      beyond.some(({ signature, tree }) => signature === of.signature || tree === of.tree)
    const wasAmended = visits(tip, commit.id).some(({ amended }) => amended)
    if (!wasAmended && (!hasCopy(commit) || hasCopy(above))) return undefined
    return made(tip, commit.id) ? "rewroteOwn" : "rewrote"
  }

  const claimant = (child: Tip, commit: Summary, above: Summary): Tip | undefined => {
    const names = [
      ...(wasAt[commit.id] ?? []).map(({ branch }) => branch),
      ...tips.filter(({ id, remoteId }) => id === commit.id || remoteId === commit.id).map(({ name }) => name),
      hinted.get(child.name) ?? "",
    ]
    const ranked = [...new Set(names)].flatMap((name) => {
      const tip = byName.get(name)
      const claim = tip && tip !== child && owners.has(tip) ? claimOf(tip, child, commit, above) : undefined
      return tip && claim ? [{ tip, rank: claims.indexOf(claim) }] : []
    })
    return ranked.toSorted((a, b) => a.rank - b.rank)[0]?.tip
  }

  const linkOf = (child: Tip): Link => {
    let above = graph.get(child.id)
    if (above === undefined) return { parent: null, base: child.id }
    if (!owners.has(child)) return { parent: ownerAt(child.id)?.name ?? null, base: child.id }
    for (let commit = graph.get(above.parents[0]); commit !== undefined; commit = graph.get(above.parents[0])) {
      const parent = claimant(child, commit, above)
      if (parent !== undefined) return { parent: parent.name, base: commit.id }
      above = commit
    }
    // Branches that start at the same commit of the trunk are strangers to each other.
    const [base = null] = above.parents
    const isChild = byName.get(asked)?.id === base && (isAskedMerged || hinted.get(child.name) === asked)
    return { parent: isChild ? asked : null, base }
  }

  const links = new Map<string, Link>()
  const leadsTo = (from: string | null, to: string): boolean =>
    from !== null && (from === to || leadsTo(links.get(from)?.parent ?? null, to))
  for (const tip of tips.filter((tip) => owners.has(tip) || tip.name === asked)) {
    const link = linkOf(tip)
    // Two branches that each rewrote a commit of the other: this one keeps all that it has.
    const keepsAll = { parent: null, base: graph.between([], tip.id)[0]?.parents[0] ?? null }
    links.set(tip.name, leadsTo(link.parent, tip.name) ? keepsAll : link)
  }
  return links
}
