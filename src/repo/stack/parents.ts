// Finds each branch's parent. Nothing is stored, so nothing goes stale: going down from a branch's tip, the first
// commit that belongs to another branch ends its own. A restack leaves that commit behind, so a branch that no longer
// holds it gets it only by showing a later version of it.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { readCommit } from "../../git/commitObjects.js"
import { commitsOnlyIn, type Summary } from "../../git/compare.js"
import type { Answer, Ref } from "../common.js"
import { parseIdent } from "../remotes/changes.js"
import type { Contents } from "./contents.js"
import type { Graph } from "./graph.js"
import type { Past } from "./past.js"

const MOST_MERGED = 1000

/** A local branch, or one that only the remote has. */
export interface Tip {
  readonly name: string
  readonly id: string
  readonly local: boolean
  /** Where the remote's branch of this name is. */
  readonly remoteId: string | null
}

/** What a branch stands on. A null parent is the trunk, and a null base is a history of its own. */
export interface Link {
  readonly parent: string | null
  readonly base: string | null
}

/** What tells how branches are related. */
export interface Evidence {
  readonly contents: Contents
  readonly graph: Graph
  readonly tips: ReadonlyArray<Tip>
  readonly defaultTrunk: Ref | undefined
  readonly past: Past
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

/** A commit of `child` that `tip` may have a claim to. `above` is the one on top of it. */
interface Contest {
  readonly tip: Tip
  readonly child: Tip
  readonly commit: Summary
  readonly above: Summary
}

/** Whether a commit was a branch's own tip: it was made there, or the remote had it under that name. */
export const owns = (past: Past, { name, remoteId }: Tip, id: string): boolean =>
  remoteId === id || past.made(name, id) || past.published(name, id)

/** Whether one of some commits is a replay of another. */
export const hasCopy = (commits: ReadonlyArray<Summary>, of: Summary): boolean =>
  commits.some(({ signature }) => signature === of.signature)

/**
 * Whether a branch's new commits have taken a commit's place, as after a squash or a reset and a new commit. They hold
 * its change or a part of it, or else they change the same lines in each of its files.
 */
const isReplaced = ({ contents, graph, past }: Evidence, contest: Contest, beyond: ReadonlyArray<Summary>) =>
  Effect.gen(function* () {
    const { tip, child, commit, above } = contest
    const [from, fork] = [commit.parents[0], beyond[0]?.parents[0]]
    if (from === undefined || fork === undefined) return false
    const change = { from, to: commit.id }
    const [paths, touched] = [yield* contents.paths(change), new Set(yield* contents.paths({ from: fork, to: tip.id }))]
    if (!paths.some((path) => touched.has(path))) return false
    const picked = yield* contents.pick(change, tip.id)
    if (picked === null) return false
    const { changed, conflicts } = picked
    if (changed.length === 0) return true

    // Less than the whole counts only for the branch's own commit, on which the child was built before it went.
    const left = past.departure(tip.name, commit.id)
    if (!owns(past, tip, commit.id) || past.made(child.name, commit.id)) return false
    if (left !== undefined && left.time < above.authored) return false
    if (conflicts.length === 0) return !(yield* contents.isAbsent(change, tip.id))
    if (paths.some((path) => touched.has(path) && !changed.includes(path))) return true
    // A branch that grew and was then rebased with none of these commits has moved off them.
    const isKept = ({ id }: Summary) => graph.reach(tip.id).has(id)
    const hasMovedOff =
      left?.hadGrown === true &&
      left.by === "rewrite" &&
      !graph.between([], commit.id).some((below) => isKept(below) || hasCopy(beyond, below))
    return !hasMovedOff && paths.every((path) => conflicts.includes(path))
  })

/** The claim of a branch that no longer holds the commit. */
const claimByRewrite = (evidence: Evidence, contest: Contest): Answer<Claim | undefined> =>
  Effect.gen(function* () {
    const { contents, graph, past } = evidence
    const { tip, child, commit, above } = contest
    const isOwn = past.made(tip.name, commit.id)
    const claim = isOwn ? "rewroteOwn" : "rewrote"
    const wasAmended = past.departure(tip.name, commit.id)?.by === "amend"
    if (graph.get(tip.id) === undefined) {
      // The later version has merged since.
      const merged = yield* commitsOnlyIn(contents.git, [tip.id], [child.id], MOST_MERGED)
      return hasCopy(merged, commit) || (wasAmended && past.made(tip.name, tip.id)) ? claim : undefined
    }
    if (wasAmended) return claim
    const beyond = graph.between([child.id], tip.id)
    const hasVersion = (of: Summary) => hasCopy(beyond, of) || beyond.some(({ tree }) => tree === of.tree)
    // With a copy of the next commit too, it is rather a branch from above.
    if (!owns(past, tip, commit.id) && hasVersion(above)) return undefined
    return hasVersion(commit) || (yield* isReplaced(evidence, contest, beyond)) ? claim : undefined
  })

/** The claim of a branch that has gone on from the commit. */
const claimByGrowth = ({ graph, tips, past, hinted }: Evidence, { tip, child, commit, above }: Contest) => {
  if (graph.line(tip.id).some(({ id }) => id === above.id)) return undefined
  if (hinted.get(child.name) === tip.name) return "grewFrom"
  const isOwn = past.made(tip.name, commit.id) || (owns(past, tip, commit.id) && !owns(past, child, commit.id))
  const isBelowOthers = graph
    .line(tip.id)
    .some(({ id }) => id !== tip.id && !graph.reach(child.id).has(id) && tips.some((it) => it.local && it.id === id))
  return isOwn && !isBelowOthers ? "grewFrom" : undefined
}

const claimOf = (evidence: Evidence, contest: Contest): Answer<Claim | undefined> => {
  const { graph, past, hinted } = evidence
  const { tip, child, commit } = contest
  const isKnown = tip.local || hinted.get(child.name) === tip.name
  if (tip.id === commit.id) return Effect.succeed(isKnown ? "isAt" : "remoteIsAt")
  // The child is an earlier state of that branch, such as a backup. Or someone else has gone on from the child's work.
  const isApart = past.wasAt(tip.name, child.id) || (!isKnown && past.made(child.name, commit.id))
  if (isApart) return Effect.succeed(undefined)
  return graph.reach(tip.id).has(commit.id)
    ? Effect.succeed(claimByGrowth(evidence, contest))
    : claimByRewrite(evidence, contest)
}

/** The link of each branch that has commits beyond the trunks, of their parents, and of the one asked for. */
export const findLinks = (evidence: Evidence): Answer<ReadonlyMap<string, Link>> =>
  Effect.gen(function* () {
    const { contents, graph, tips, defaultTrunk, past, hinted, asked, isAskedMerged } = evidence
    const byName = new Map(tips.map((tip) => [tip.name, tip]))
    const at = Arr.groupBy(tips, ({ id }) => id)

    // Of several branches at one commit, such as a backup and its original, one owns it.
    const standing = ({ name, id, local, remoteId }: Tip) =>
      [local, hinted.has(name), past.made(name, id), remoteId !== null, name !== asked].map(Number).join("")
    const ownerAt = (id: string) => at[id]?.toSorted((a, b) => standing(b).localeCompare(standing(a)))[0]
    const owners = new Set(tips.filter((tip) => graph.get(tip.id) !== undefined && ownerAt(tip.id) === tip))

    const claimant = (child: Tip, commit: Summary, above: Summary): Answer<Tip | undefined> =>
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

    // A clone has no record of a rewrite that came before it. A branch here that ends in a later copy stands for one.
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
        const pathsOf = (to: string) => contents.paths({ from: graph.get(to)?.parents[0] ?? to, to })
        if (Arr.intersection(yield* pathsOf(tip.id), yield* pathsOf(commit.id)).length === 0) return undefined
        // On another trunk, it is a backport.
        return (yield* contents.client.isAncestor(fork, defaultTrunk.id)) ? tip : undefined
      })

    // What was forced off the default branch is not the work of those that were started on it.
    const wasTrunk = (child: Tip, commit: Summary, above: Summary) =>
      defaultTrunk !== undefined &&
      past.wasPushed(defaultTrunk.name, commit.id) &&
      !past.made(defaultTrunk.name, commit.id) &&
      !tips.some((tip) => owns(past, tip, commit.id)) &&
      (past.wasAt(child.name, commit.id) || commit.author !== above.author)

    const linkOf = (child: Tip): Answer<Link> =>
      Effect.gen(function* () {
        const [top, ...below] = graph.line(child.id)
        if (top === undefined) return { parent: null, base: child.id }
        if (!owners.has(child)) return { parent: ownerAt(child.id)?.name ?? null, base: child.id }
        let above = top
        let original: Tip | undefined
        for (const commit of below) {
          const parent = (yield* claimant(child, commit, above)) ?? (yield* rewriterOf(child, commit))
          if (parent !== undefined || wasTrunk(child, commit, above)) {
            return { parent: (original ?? parent)?.name ?? null, base: commit.id }
          }
          original ??= originalOf(child, commit)
          above = commit
        }
        // Branches that start at the same commit of the trunk are strangers to each other.
        const [base = null] = above.parents
        const isChild = byName.get(asked)?.id === base && (isAskedMerged || hinted.get(child.name) === asked)
        return { parent: original?.name ?? (isChild ? asked : null), base }
      })

    const links = new Map<string, Link>()
    const leadsTo = (from: string | null, to: string): boolean =>
      from !== null && (from === to || leadsTo(links.get(from)?.parent ?? null, to))
    const linked = new Set(tips.filter((tip) => owners.has(tip) || tip.name === asked))
    for (const tip of linked) {
      const link = yield* linkOf(tip)
      // Two branches that each rewrote a commit of the other: this one keeps all that it has.
      const keepsAll = { parent: null, base: graph.between([], tip.id)[0]?.parents[0] ?? null }
      links.set(tip.name, leadsTo(link.parent, tip.name) ? keepsAll : link)
      const parent = byName.get(link.parent ?? "")
      if (parent !== undefined) linked.add(parent)
    }
    return links
  })
