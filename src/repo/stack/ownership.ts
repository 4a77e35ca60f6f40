// Whether a commit below a branch's tip belongs to another branch or to a trunk. A restack leaves such a commit out. So
// a branch that no longer contains it owns it only if it has a later version of it, or has dropped it.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { commitsOnlyIn, hasCopy, type Summary } from "../../git/plumbing/history.js"
import type { Ref, RepoEffect } from "../common.js"
import type { Graph } from "../compare/commits.js"
import { type Comparer, rangeOf } from "../compare/comparer.js"
import type { BranchLog } from "./branchLog.js"

const MAX_MERGED = 1000
const MAX_VERSIONS = 5

/** A local branch, or one that only the remote has. */
export interface BranchTip {
  readonly name: string
  readonly id: string
  readonly local: boolean
  /** The tip of the remote branch of this name. */
  readonly remoteId: string | null
}

/** What is known about the branches and their history. */
export interface StackFacts {
  readonly comparer: Comparer
  readonly graph: Graph
  readonly tips: ReadonlyArray<BranchTip>
  /** The default one first. */
  readonly trunks: ReadonlyArray<Ref>
  /** The local branches of those names, including those that a stack cannot be based on. */
  readonly localTrunks: ReadonlyArray<Ref>
  readonly log: BranchLog
  /** The base branch of each branch's pull request. */
  readonly hinted: ReadonlyMap<string, string>
  /** The branch whose stack is wanted. */
  readonly asked: string
  /** Whether a merge commit has put that branch in the trunk. */
  readonly isAskedMerged: boolean
}

/** How a branch can relate to a commit. The earliest in this list owns it. */
export const RELATIONS = ["rewroteOwn", "isAt", "rewrote", "grewFrom", "remoteIsAt"] as const
type Relation = (typeof RELATIONS)[number]

/** A commit of `child` that may belong to `tip`. `above` is the next commit of `child`. */
interface Candidate {
  readonly tip: BranchTip
  readonly child: BranchTip
  readonly commit: Summary
  readonly above: Summary
}

/** Whether a commit was once the branch's own tip: it was made there, or the remote branch was at it. */
export const wasOwnTip = (log: BranchLog, { name, remoteId }: BranchTip, id: string): boolean =>
  remoteId === id || log.wasMadeOn(name, id) || log.wasPublished(name, id)

/** Whether the commit was the branch's own, and the child was built on it while the branch still had it. */
const wasBuiltOn = ({ log }: StackFacts, { tip, child, commit, above }: Candidate): boolean => {
  const removed = log.removal(tip.name, commit.id)
  return (
    wasOwnTip(log, tip, commit.id) &&
    !log.wasMadeOn(child.name, commit.id) &&
    (removed?.time ?? Infinity) >= above.authored
  )
}

/** Whether the branch grew past the commit and was then rebased away from it and from all below it. */
const hasMovedOff = (
  { graph, log }: StackFacts,
  { tip, commit }: Candidate,
  beyond: ReadonlyArray<Summary>,
): boolean => {
  const removed = log.removal(tip.name, commit.id)
  const isKept = (below: Summary) => graph.reaches(tip.id, below.id) || hasCopy(beyond, below)
  return removed?.hadGrown === true && removed.kind === "rewrite" && !graph.between([], commit.id).some(isKept)
}

/**
 * Whether a rewrite removed the commit from the branch, or a forced push from the remote branch. A reset does not
 * count, since the commit may have been moved to the child.
 */
const isDropped = (facts: StackFacts, candidate: Candidate, beyond: ReadonlyArray<Summary>): boolean => {
  const { graph, log } = facts
  const { tip, commit } = candidate
  const lacks = (id: string) => !graph.reaches(id, commit.id)
  const isForceRemoved =
    tip.remoteId !== null && lacks(tip.remoteId) && log.wasRemovedByForce(tip.name, commit.id, lacks)
  const isRewrittenOut = log.removal(tip.name, commit.id)?.kind === "rewrite" && !hasMovedOff(facts, candidate, beyond)
  return wasBuiltOn(facts, candidate) && (isForceRemoved || isRewrittenOut)
}

/**
 * Whether a branch's new commits replace a commit, as after a squash, or a reset and a new commit. They contain all or
 * part of its change, or else they change the same lines in each of its files.
 */
const isReplaced = (facts: StackFacts, candidate: Candidate, beyond: ReadonlyArray<Summary>) =>
  Effect.gen(function* () {
    const { comparer } = facts
    const { tip, commit } = candidate
    const [from, fork] = [commit.parents[0], beyond[0]?.parents[0]]
    if (from === undefined || fork === undefined) return false
    const change = { from, to: commit.id }
    const [paths, touched] = [yield* comparer.paths(change), new Set(yield* comparer.paths({ from: fork, to: tip.id }))]
    if (!paths.some((path) => touched.has(path))) return false
    const picked = yield* comparer.tryPick(change, tip.id)
    if (picked === null) return false
    const { changed, conflicts } = picked
    if (changed.length === 0) return true

    // A partial match counts only if the child has not taken the commit over.
    if (!wasBuiltOn(facts, candidate)) return false
    if (conflicts.length === 0) return !(yield* comparer.lacksRange(tip.id, change))
    if (paths.some((path) => touched.has(path) && !changed.includes(path))) return true
    return !hasMovedOff(facts, candidate, beyond) && paths.every((path) => conflicts.includes(path))
  })

/** Whether a commit made after a reset shares only its subject and timestamp with the one that was reset away. */
const isLookalike = (
  { comparer, log }: StackFacts,
  branch: string,
  commit: Summary,
  other: Summary,
): RepoEffect<boolean> =>
  !["amend", "rewrite"].includes(log.removal(branch, commit.id)?.kind ?? "") && log.wasMadeOn(branch, other.id)
    ? comparer.lacksRange(other.id, rangeOf(commit))
    : Effect.succeed(false)

/** The first of a branch's `commits` that is a rebased copy of `commit`. */
const copyAmong = (facts: StackFacts, branch: string, commits: ReadonlyArray<Summary>, commit: Summary) =>
  Effect.findFirst(
    commits.filter(({ signature }) => signature === commit.signature),
    (other) => Effect.negate(isLookalike(facts, branch, commit, other)),
  ).pipe(Effect.map(Option.getOrUndefined))

/** The relation of a branch that no longer contains the commit. */
const relationAfterRewrite = (facts: StackFacts, candidate: Candidate): RepoEffect<Relation | undefined> =>
  Effect.gen(function* () {
    const { comparer, graph, log } = facts
    const { tip, child, commit, above } = candidate
    const isOwn = log.wasMadeOn(tip.name, commit.id)
    const relation = isOwn ? "rewroteOwn" : "rewrote"
    const wasAmended = log.removal(tip.name, commit.id)?.kind === "amend"
    if (graph.get(tip.id) === undefined) {
      // The later version has merged since.
      const merged = yield* commitsOnlyIn(comparer.git, [tip.id], [child.id], MAX_MERGED)
      return hasCopy(merged, commit) || (wasAmended && log.wasMadeOn(tip.name, tip.id)) ? relation : undefined
    }
    if (wasAmended) return relation
    const beyond = graph.between([child.id], tip.id)
    const hasVersion = (of: Summary) =>
      Effect.map(
        copyAmong(facts, tip.name, beyond, of),
        (copy) => copy !== undefined || beyond.some(({ tree }) => tree === of.tree),
      )
    // A branch that has a copy of the next commit too is more likely a child than a parent.
    if (!wasOwnTip(log, tip, commit.id) && (yield* hasVersion(above))) return undefined
    if ((yield* hasVersion(commit)) || isDropped(facts, candidate, beyond)) return relation
    return (yield* isReplaced(facts, candidate, beyond)) ? relation : undefined
  })

/** The relation of a branch that has added commits on top of this one. */
const relationAfterGrowth = ({ graph, tips, log, hinted }: StackFacts, { tip, child, commit, above }: Candidate) => {
  if (graph.firstParents(tip.id).some(({ id }) => id === above.id)) return undefined
  if (hinted.get(child.name) === tip.name) return "grewFrom"
  const isOwn =
    log.wasMadeOn(tip.name, commit.id) || (wasOwnTip(log, tip, commit.id) && !wasOwnTip(log, child, commit.id))
  const isOtherTip = ({ id }: Summary) =>
    id !== tip.id && !graph.reaches(child.id, id) && tips.some((it) => it.local && it.id === id)
  return isOwn && !graph.firstParents(tip.id).some(isOtherTip) ? "grewFrom" : undefined
}

export const relationOf = (facts: StackFacts, candidate: Candidate): RepoEffect<Relation | undefined> => {
  const { graph, log, hinted } = facts
  const { tip, child, commit } = candidate
  const isKnown = tip.local || hinted.get(child.name) === tip.name
  if (tip.id === commit.id) return Effect.succeed(isKnown ? "isAt" : "remoteIsAt")
  // The child is an earlier state of that branch, such as a backup. Or someone else has built on the child's work.
  const isApart = log.wasAt(tip.name, child.id) || (!isKnown && log.wasMadeOn(child.name, commit.id))
  if (isApart) return Effect.succeed(undefined)
  return graph.reaches(tip.id, commit.id)
    ? Effect.succeed(relationAfterGrowth(facts, candidate))
    : relationAfterRewrite(facts, candidate)
}

/** A trunk that once had a commit. */
export interface TrunkOrigin {
  readonly name: string
  /** The commit that replaced it on the local trunk. Null if a forced push removed it from the remote one. */
  readonly version: string | null
}

/** The later version of a commit of the local trunk. Without one, it was committed there by mistake and then moved. */
const versionOn = (facts: StackFacts, trunk: Ref, candidate: Omit<Candidate, "tip">): RepoEffect<Summary | undefined> =>
  Effect.gen(function* () {
    const { comparer, log } = facts
    const { child, commit } = candidate
    if (!log.wasMadeOn(trunk.name, commit.id) || log.wasMadeOn(child.name, commit.id)) return undefined
    const beyond = (yield* commitsOnlyIn(comparer.git, [trunk.id], [child.id], MAX_MERGED)).toReversed()
    // What came by a pull is other people's work, or a merge of the branch itself.
    const madeHere = beyond.filter(({ id }) => log.wasMadeOn(trunk.name, id))
    const removal = log.removal(trunk.name, commit.id)
    const isRewritten = removal?.kind === "amend" || removal?.kind === "rewrite"
    const copy = yield* copyAmong(facts, trunk.name, isRewritten ? beyond : madeHere, commit)
    if (copy !== undefined || removal === undefined) return copy
    const amended = madeHere.find(({ author, authored }) => author === commit.author && authored === commit.authored)
    if (removal.kind === "amend" && amended !== undefined) return amended
    for (const version of madeHere.filter(({ author }) => author === commit.author).slice(0, MAX_VERSIONS)) {
      const tip = { name: trunk.name, id: version.id, local: true, remoteId: null }
      if (yield* isReplaced(facts, { ...candidate, tip }, madeHere)) return version
    }
    return undefined
  })

/** Whether a forced push removed the commit from a trunk. It is then no work of the branches that still contain it. */
const wasRemovedByForce = (
  { graph, log, tips }: StackFacts,
  trunk: Ref,
  { child, commit, above }: Omit<Candidate, "tip">,
) =>
  log.wasPushed(trunk.name, commit.id) &&
  !log.wasMadeOn(trunk.name, commit.id) &&
  !tips.some((tip) => wasOwnTip(log, tip, commit.id)) &&
  // The branch itself may have been pushed there for a while, as to `staging`.
  !graph.firstParents(commit.id).some(({ id }) => wasOwnTip(log, child, id)) &&
  (log.wasAt(child.name, commit.id) || commit.author !== above.author || above.parents.indexOf(commit.id) > 0)

export const trunkOrigin = (
  facts: StackFacts,
  candidate: Omit<Candidate, "tip">,
): RepoEffect<TrunkOrigin | undefined> =>
  Effect.gen(function* () {
    for (const trunk of facts.localTrunks) {
      const version = yield* versionOn(facts, trunk, candidate)
      if (version !== undefined) return { name: trunk.name, version: version.id }
    }
    const forced = facts.trunks.find((trunk) => wasRemovedByForce(facts, trunk, candidate))
    return forced && { name: forced.name, version: null }
  })
