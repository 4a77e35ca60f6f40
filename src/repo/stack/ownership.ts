// Whether a commit below a branch's tip belongs to another branch or to a trunk. A restack leaves such a commit out. So
// a branch that no longer contains it owns it only if it has a later version of it, or has dropped it.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { commitsOnlyIn, hasCopy, type Summary } from "../../git/compare.js"
import type { Answer, Ref } from "../common.js"
import type { Graph } from "../compare/commits.js"
import type { Comparer } from "../compare/comparer.js"
import { rangeOf } from "../compare/comparer.js"
import type { Past } from "./branchLog.js"

const MOST_MERGED = 1000
const MOST_VERSIONS = 5

/** A local branch, or one that only the remote has. */
export interface Tip {
  readonly name: string
  readonly id: string
  readonly local: boolean
  /** The tip of the remote branch of this name. */
  readonly remoteId: string | null
}

/** What is known about the branches and their history. */
export interface Evidence {
  readonly contents: Comparer
  readonly graph: Graph
  readonly tips: ReadonlyArray<Tip>
  /** The default one first. */
  readonly trunks: ReadonlyArray<Ref>
  /** The local branches of those names, including those that a stack cannot be based on. */
  readonly localTrunks: ReadonlyArray<Ref>
  readonly past: Past
  /** The base branch of each branch's pull request. */
  readonly hinted: ReadonlyMap<string, string>
  /** The branch whose stack is wanted. */
  readonly asked: string
  /** Whether a merge commit has put that branch in the trunk. */
  readonly isAskedMerged: boolean
}

/** How a branch can relate to a commit. The earliest in this list owns it. */
export const claims = ["rewroteOwn", "isAt", "rewrote", "grewFrom", "remoteIsAt"] as const
type Claim = (typeof claims)[number]

/** A commit of `child` that may belong to `tip`. `above` is the next commit of `child`. */
interface Contest {
  readonly tip: Tip
  readonly child: Tip
  readonly commit: Summary
  readonly above: Summary
}

/** Whether a commit was once the branch's own tip: it was made there, or the remote branch was at it. */
export const owns = (past: Past, { name, remoteId }: Tip, id: string): boolean =>
  remoteId === id || past.made(name, id) || past.published(name, id)

/** Whether the commit was the branch's own, and the child was built on it while the branch still had it. */
const wasBuiltOn = ({ past }: Evidence, { tip, child, commit, above }: Contest): boolean => {
  const left = past.departure(tip.name, commit.id)
  return owns(past, tip, commit.id) && !past.made(child.name, commit.id) && (left?.time ?? Infinity) >= above.authored
}

/** Whether the branch grew past the commit and was then rebased away from it and from all below it. */
const hasMovedOff = ({ graph, past }: Evidence, { tip, commit }: Contest, beyond: ReadonlyArray<Summary>): boolean => {
  const left = past.departure(tip.name, commit.id)
  const isKept = (below: Summary) => graph.reach(tip.id).has(below.id) || hasCopy(beyond, below)
  return left?.hadGrown === true && left.by === "rewrite" && !graph.between([], commit.id).some(isKept)
}

/**
 * Whether a rewrite removed the commit from the branch, or a forced push from the remote branch. A reset does not
 * count, since the commit may have been moved to the child.
 */
const isDropped = (evidence: Evidence, contest: Contest, beyond: ReadonlyArray<Summary>): boolean => {
  const { graph, past } = evidence
  const { tip, commit } = contest
  const lacks = (id: string) => !graph.reach(id).has(commit.id)
  const isForcedOff = tip.remoteId !== null && lacks(tip.remoteId) && past.wasForcedOff(tip.name, commit.id, lacks)
  const isTakenOut = past.departure(tip.name, commit.id)?.by === "rewrite" && !hasMovedOff(evidence, contest, beyond)
  return wasBuiltOn(evidence, contest) && (isForcedOff || isTakenOut)
}

/**
 * Whether a branch's new commits replace a commit, as after a squash, or a reset and a new commit. They contain all or
 * part of its change, or else they change the same lines in each of its files.
 */
const isReplaced = (evidence: Evidence, contest: Contest, beyond: ReadonlyArray<Summary>) =>
  Effect.gen(function* () {
    const { contents } = evidence
    const { tip, commit } = contest
    const [from, fork] = [commit.parents[0], beyond[0]?.parents[0]]
    if (from === undefined || fork === undefined) return false
    const change = { from, to: commit.id }
    const [paths, touched] = [yield* contents.paths(change), new Set(yield* contents.paths({ from: fork, to: tip.id }))]
    if (!paths.some((path) => touched.has(path))) return false
    const picked = yield* contents.tryPick(change, tip.id)
    if (picked === null) return false
    const { changed, conflicts } = picked
    if (changed.length === 0) return true

    // A partial match counts only if the child has not taken the commit over.
    if (!wasBuiltOn(evidence, contest)) return false
    if (conflicts.length === 0) return !(yield* contents.lacksRange(tip.id, change))
    if (paths.some((path) => touched.has(path) && !changed.includes(path))) return true
    return !hasMovedOff(evidence, contest, beyond) && paths.every((path) => conflicts.includes(path))
  })

/**
 * Whether a commit made after a reset has only its subject and timestamp in common with the one that was reset away.
 */
const isNamesake = ({ contents, past }: Evidence, branch: string, commit: Summary, other: Summary): Answer<boolean> =>
  !["amend", "rewrite"].includes(past.departure(branch, commit.id)?.by ?? "") && past.made(branch, other.id)
    ? contents.lacksRange(other.id, rangeOf(commit))
    : Effect.succeed(false)

/** The first of a branch's `commits` that is a rebased copy of `commit`. */
const copyAmong = (evidence: Evidence, branch: string, commits: ReadonlyArray<Summary>, commit: Summary) =>
  Effect.findFirst(
    commits.filter(({ signature }) => signature === commit.signature),
    (other) => Effect.negate(isNamesake(evidence, branch, commit, other)),
  ).pipe(Effect.map(Option.getOrUndefined))

/** The relation of a branch that no longer contains the commit. */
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
    const hasVersion = (of: Summary) =>
      Effect.map(
        copyAmong(evidence, tip.name, beyond, of),
        (copy) => copy !== undefined || beyond.some(({ tree }) => tree === of.tree),
      )
    // A branch that has a copy of the next commit too is more likely a child than a parent.
    if (!owns(past, tip, commit.id) && (yield* hasVersion(above))) return undefined
    if ((yield* hasVersion(commit)) || isDropped(evidence, contest, beyond)) return claim
    return (yield* isReplaced(evidence, contest, beyond)) ? claim : undefined
  })

/** The relation of a branch that has added commits on top of this one. */
const claimByGrowth = ({ graph, tips, past, hinted }: Evidence, { tip, child, commit, above }: Contest) => {
  if (graph.line(tip.id).some(({ id }) => id === above.id)) return undefined
  if (hinted.get(child.name) === tip.name) return "grewFrom"
  const isOwn = past.made(tip.name, commit.id) || (owns(past, tip, commit.id) && !owns(past, child, commit.id))
  const isBelowOthers = graph
    .line(tip.id)
    .some(({ id }) => id !== tip.id && !graph.reach(child.id).has(id) && tips.some((it) => it.local && it.id === id))
  return isOwn && !isBelowOthers ? "grewFrom" : undefined
}

export const claimOf = (evidence: Evidence, contest: Contest): Answer<Claim | undefined> => {
  const { graph, past, hinted } = evidence
  const { tip, child, commit } = contest
  const isKnown = tip.local || hinted.get(child.name) === tip.name
  if (tip.id === commit.id) return Effect.succeed(isKnown ? "isAt" : "remoteIsAt")
  // The child is an earlier state of that branch, such as a backup. Or someone else has built on the child's work.
  const isApart = past.wasAt(tip.name, child.id) || (!isKnown && past.made(child.name, commit.id))
  if (isApart) return Effect.succeed(undefined)
  return graph.reach(tip.id).has(commit.id)
    ? Effect.succeed(claimByGrowth(evidence, contest))
    : claimByRewrite(evidence, contest)
}

/** A trunk that once had a commit. */
export interface TrunkClaim {
  readonly name: string
  /** The commit that replaced it on the local trunk. Null if a forced push removed it from the remote one. */
  readonly version: string | null
}

/** The later version of a commit of the local trunk. Without one, it was committed there by mistake and then moved. */
const versionOn = (evidence: Evidence, trunk: Ref, contest: Omit<Contest, "tip">): Answer<Summary | undefined> =>
  Effect.gen(function* () {
    const { contents, past } = evidence
    const { child, commit } = contest
    if (!past.made(trunk.name, commit.id) || past.made(child.name, commit.id)) return undefined
    const beyond = (yield* commitsOnlyIn(contents.git, [trunk.id], [child.id], MOST_MERGED)).toReversed()
    // What came by a pull is other people's work, or a merge of the branch itself.
    const made = beyond.filter(({ id }) => past.made(trunk.name, id))
    const departure = past.departure(trunk.name, commit.id)
    const isRewritten = departure?.by === "amend" || departure?.by === "rewrite"
    const copy = yield* copyAmong(evidence, trunk.name, isRewritten ? beyond : made, commit)
    if (copy !== undefined || departure === undefined) return copy
    const amended = made.find(({ author, authored }) => author === commit.author && authored === commit.authored)
    if (departure.by === "amend" && amended !== undefined) return amended
    for (const version of made.filter(({ author }) => author === commit.author).slice(0, MOST_VERSIONS)) {
      const tip = { name: trunk.name, id: version.id, local: true, remoteId: null }
      if (yield* isReplaced(evidence, { ...contest, tip }, made)) return version
    }
    return undefined
  })

/** Whether a forced push removed the commit from a trunk. It is then no work of the branches that still contain it. */
const wasForcedOff = ({ graph, past, tips }: Evidence, trunk: Ref, { child, commit, above }: Omit<Contest, "tip">) =>
  past.wasPushed(trunk.name, commit.id) &&
  !past.made(trunk.name, commit.id) &&
  !tips.some((tip) => owns(past, tip, commit.id)) &&
  // The branch itself may have been pushed there for a while, as to `staging`.
  !graph.line(commit.id).some(({ id }) => owns(past, child, id)) &&
  (past.wasAt(child.name, commit.id) || commit.author !== above.author || above.parents.indexOf(commit.id) > 0)

export const claimOfTrunk = (evidence: Evidence, contest: Omit<Contest, "tip">): Answer<TrunkClaim | undefined> =>
  Effect.gen(function* () {
    for (const trunk of evidence.localTrunks) {
      const version = yield* versionOn(evidence, trunk, contest)
      if (version !== undefined) return { name: trunk.name, version: version.id }
    }
    const forced = evidence.trunks.find((trunk) => wasForcedOff(evidence, trunk, contest))
    return forced && { name: forced.name, version: null }
  })
