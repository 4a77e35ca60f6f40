// Whether a commit under a branch's tip belongs to another branch, or to a trunk. A restack leaves such a commit behind,
// so one that no longer holds it has to show a later version of it, or that it was dropped.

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
  /** Where the remote's branch of this name is. */
  readonly remoteId: string | null
}

/** What tells how branches are related. */
export interface Evidence {
  readonly contents: Comparer
  readonly graph: Graph
  readonly tips: ReadonlyArray<Tip>
  /** The default one first. */
  readonly trunks: ReadonlyArray<Ref>
  /** The local branches of those names, also where a stack cannot stand on them. */
  readonly localTrunks: ReadonlyArray<Ref>
  readonly past: Past
  /** The targets of the branches' pull requests. */
  readonly hinted: ReadonlyMap<string, string>
  /** The branch whose stack is wanted. */
  readonly asked: string
  /** Whether a merge commit has put that branch in the trunk. */
  readonly isAskedMerged: boolean
}

/** The strength of a branch's claim to a commit, strongest first. */
export const claims = ["rewroteOwn", "isAt", "rewrote", "grewFrom", "remoteIsAt"] as const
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

/** Whether the commit was the branch's own, and the child was built on it before the branch let it go. */
const wasBuiltOn = ({ past }: Evidence, { tip, child, commit, above }: Contest): boolean => {
  const left = past.departure(tip.name, commit.id)
  return owns(past, tip, commit.id) && !past.made(child.name, commit.id) && (left?.time ?? Infinity) >= above.authored
}

/** A branch that grew and was then rebased with none of these commits has moved off them. */
const hasMovedOff = ({ graph, past }: Evidence, { tip, commit }: Contest, beyond: ReadonlyArray<Summary>): boolean => {
  const left = past.departure(tip.name, commit.id)
  const isKept = (below: Summary) => graph.reach(tip.id).has(below.id) || hasCopy(beyond, below)
  return left?.hadGrown === true && left.by === "rewrite" && !graph.between([], commit.id).some(isKept)
}

/**
 * Whether a rewrite has taken the commit out of the branch, or someone has forced it off the remote's. One that was only
 * reset away may have been handed to the child.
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
 * Whether a branch's new commits have taken a commit's place, as after a squash or a reset and a new commit. They hold
 * its change or a part of it, or else they change the same lines in each of its files.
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

    // Less than the whole counts only for a commit that the child has not taken over.
    if (!wasBuiltOn(evidence, contest)) return false
    if (conflicts.length === 0) return !(yield* contents.lacksRange(tip.id, change))
    if (paths.some((path) => touched.has(path) && !changed.includes(path))) return true
    return !hasMovedOff(evidence, contest, beyond) && paths.every((path) => conflicts.includes(path))
  })

/** Whether a new commit on the branch has only the name and the second of one that it was reset away from. */
const isNamesake = ({ contents, past }: Evidence, branch: string, commit: Summary, other: Summary): Answer<boolean> =>
  !["amend", "rewrite"].includes(past.departure(branch, commit.id)?.by ?? "") && past.made(branch, other.id)
    ? contents.lacksRange(other.id, rangeOf(commit))
    : Effect.succeed(false)

/** The first of some commits of a branch that is a replay of one. */
const copyAmong = (evidence: Evidence, branch: string, commits: ReadonlyArray<Summary>, commit: Summary) =>
  Effect.findFirst(
    commits.filter(({ signature }) => signature === commit.signature),
    (other) => Effect.negate(isNamesake(evidence, branch, commit, other)),
  ).pipe(Effect.map(Option.getOrUndefined))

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
    const hasVersion = (of: Summary) =>
      Effect.map(
        copyAmong(evidence, tip.name, beyond, of),
        (copy) => copy !== undefined || beyond.some(({ tree }) => tree === of.tree),
      )
    // With a copy of the next commit too, it is rather a branch from above.
    if (!owns(past, tip, commit.id) && (yield* hasVersion(above))) return undefined
    if ((yield* hasVersion(commit)) || isDropped(evidence, contest, beyond)) return claim
    return (yield* isReplaced(evidence, contest, beyond)) ? claim : undefined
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

export const claimOf = (evidence: Evidence, contest: Contest): Answer<Claim | undefined> => {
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

/** A trunk that once had a commit. */
export interface TrunkClaim {
  readonly name: string
  /** The commit that has taken its place on the local trunk. Null if it was forced off the remote's. */
  readonly version: string | null
}

/** The later version of a commit of the local trunk. Without one, it was moved to the branch, as after a slip. */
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

/** What was forced off a trunk is not the work of those that were started on it, or merged it in. */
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
