// Finds the branches of one stack and the trunk under them.
import * as Effect from "effect/Effect"
import { commitsOnlyIn, type Summary, tipBeforeMerge } from "../../git/plumbing/history.js"
import type { Ref, RepoEffect } from "../common.js"
import { type Graph, idsOf, makeGraph } from "../compare/commits.js"
import type { Comparer } from "../compare/comparer.js"
import { repoError } from "../RepoError.js"
import { makeBranchLog } from "./branchLog.js"
import { baseOf, revertedIn } from "./merged.js"
import { type BranchTip, type StackFacts, wasOwnTip } from "./ownership.js"
import { findLinks, type ParentLink } from "./parents.js"
import type { StackSource } from "./source.js"
import type { StackHints } from "./stack.js"

const MAX_FAST_FORWARDED = 100

/** The inputs of a search for one stack. */
export interface StackQuery {
  readonly source: StackSource
  readonly comparer: Comparer
  readonly hints: StackHints | undefined
  readonly asked: BranchTip
  readonly tips: ReadonlyArray<BranchTip>
  readonly trunks: ReadonlyArray<Ref>
  /** Commits of the trunk that count as a branch's again, since they were merged from one and then reverted. */
  readonly reopened: ReadonlyArray<Summary>
}

/** The branches of a stack, before their commits are examined. */
export interface Layout extends StackFacts {
  readonly trunk: Ref
  /** Bottom first, and each branch before its children. */
  readonly branches: ReadonlyArray<{ readonly tip: BranchTip; readonly link: ParentLink }>
  readonly conflicted: ReadonlySet<string>
  readonly reopened: ReadonlyArray<Summary>
}

/** The bottom of a branch's stack and all its descendants, each before its children. */
const stackAround = (links: ReadonlyMap<string, ParentLink>, name: string, isWanted: (name: string) => boolean) => {
  const below = (name: string): ReadonlyArray<string> => {
    const parent = links.get(name)?.parent ?? null
    return parent === null ? [name] : [...below(parent), name]
  }
  const wanted = new Set([...links.keys()].filter(isWanted).flatMap(below))
  const from = (name: string): ReadonlyArray<string> => [
    name,
    ...[...wanted].filter((child) => links.get(child)?.parent === name).flatMap(from),
  ]
  return from(below(name)[0] ?? name)
}

/** The trunk that the bottom branch forked from: the first that contains its fork point. */
const trunkUnder = ({ comparer, trunks, hints }: StackQuery, graph: Graph, tip: BranchTip, link?: ParentLink) =>
  Effect.gen(function* () {
    const former = link?.boundaries.find(({ trunk }) => trunk !== undefined)?.trunk
    const named = (wanted: string | undefined) => trunks.filter(({ name }) => name === wanted)
    const ordered = [...named(hints?.parents.get(tip.name)), ...(former ? named(former.name) : trunks)]
    const fork = former?.version ?? graph.between([], tip.id)[0]?.parents[0] ?? tip.id
    const isChoice = trunks.some(({ id }) => id !== trunks[0]?.id)
    for (const trunk of isChoice ? ordered : []) {
      if (trunk.id === fork || (yield* comparer.client.isAncestor(fork, trunk.id))) return trunk
    }
    return ordered[0] ?? (yield* repoError("NotFound", "No default branch was found; fetch, or name it main."))
  })

/** The commits of the wanted branches, and of the remote's other branches that have been at one of them. */
const readHistory = ({ source, comparer, tips, trunks, reopened }: StackQuery, wanted: ReadonlyArray<BranchTip>) =>
  Effect.gen(function* () {
    const beyondTrunks = (tips: ReadonlyArray<BranchTip>) =>
      Effect.map(commitsOnlyIn(comparer.git, idsOf(tips), idsOf(trunks)), (commits) => [...commits, ...reopened])
    const commits = yield* beyondTrunks(wanted)
    const { logs, conflicted } = yield* source.history(commits)
    const [graph, log] = [makeGraph(commits), makeBranchLog(logs)]
    const onceHere = new Set(commits.flatMap(({ id }) => log.branchesOnceAt(id)))
    const moved = tips.filter((tip) => onceHere.has(tip.name) && !wanted.includes(tip) && !graph.get(tip.id))
    const whole = moved.length === 0 ? graph : makeGraph(yield* beyondTrunks([...wanted, ...moved]))
    return { graph: whole, log, conflicted }
  })

const layoutOnce = (query: StackQuery): RepoEffect<Layout> =>
  Effect.gen(function* () {
    const { source, comparer, hints, asked, tips, trunks, reopened } = query
    const hinted = hints?.parents ?? new Map<string, string>()
    // Of the branches that only the remote has, just those below these matter. Those on top may be anyone's.
    const wanted = tips.filter(({ name, local }) => local || hinted.has(name) || name === asked.name)
    const { graph, log, conflicted } = yield* readHistory(query, wanted)
    const isAskedMerged =
      graph.get(asked.id) === undefined &&
      trunks[0] !== undefined &&
      (yield* tipBeforeMerge(comparer.git, asked.id, trunks[0].id)) !== null
    const localTrunks = source.locals.filter(({ name }) => trunks.some((trunk) => trunk.name === name))
    const facts = { comparer, graph, tips, log, hinted, isAskedMerged, asked: asked.name, trunks, localTrunks }
    const links = yield* findLinks(facts)
    const names = stackAround(links, asked.name, (name) => wanted.some((tip) => tip.name === name))
    const branches = names.flatMap((name) => {
      const [tip, link] = [tips.find((tip) => tip.name === name), links.get(name)]
      return tip && link ? [{ tip, link }] : []
    })
    const trunk = yield* trunkUnder(query, graph, branches[0]?.tip ?? asked, branches[0]?.link)
    return { ...facts, trunk, branches, conflicted, reopened }
  })

/** Whether the stack is based on a local trunk that the remote one has diverged from, or was forced away from. */
const isTrunkOutdated = ({ comparer, trunks }: StackQuery, { trunk, log }: Layout): RepoEffect<boolean> => {
  const remote = trunks.find(({ name }) => name === trunk.name)
  if (remote === undefined || remote.id === trunk.id) return Effect.succeed(false)
  return log.wasPushed(trunk.name, trunk.id)
    ? Effect.succeed(true)
    : Effect.map(comparer.client.isAncestor(remote.id, trunk.id), (isAhead) => !isAhead)
}

/** The commits below the bottom that came into the trunk as a branch, by a merge commit or a fast-forward. */
const mergedParent = ({ comparer, hints }: StackQuery, { branches: [bottom], graph, tips, log, trunk }: Layout) =>
  Effect.gen(function* () {
    const base = bottom?.link.base ?? trunk.id
    if (bottom === undefined || base === trunk.id || graph.get(base) !== undefined) return []
    const wasTrunk = (id: string) => log.branchesOnceAt(id).includes(trunk.name)
    const owners = tips.filter((tip) => wasOwnTip(log, tip, base))
    const isNamed = owners.length > 0 || hints?.merged.has(base) === true
    if (!isNamed && wasTrunk(base)) return []
    const author = graph.firstParents(bottom.tip.id).at(-1)?.author
    const isSameAuthor = ([top]: ReadonlyArray<Summary>) => author === undefined || top?.author === author

    const before = yield* tipBeforeMerge(comparer.git, base, trunk.id)
    if (before !== null) {
      const commits = yield* commitsOnlyIn(comparer.git, [base], [before])
      return isNamed || isSameAuthor(commits) ? commits : []
    }
    // After a fast-forward, the only signs are the branch itself and the trunk's earlier tip.
    const isThere = ({ name, id, local }: BranchTip) =>
      local && id === base && (log.hasCommitted(name) || log.wasPublished(name, id))
    if (!owners.some(isThere)) return []
    const commits = yield* commitsOnlyIn(comparer.git, [base], [], MAX_FAST_FORWARDED)
    const count = commits.findIndex(({ id }) => id !== base && wasTrunk(id))
    return isSameAuthor(commits) ? commits.slice(0, Math.max(count, 0)) : []
  })

/** Finds the stack, and searches again if an outdated trunk or a reverted merge leaves trunk commits to it. */
export const findLayout = (query: StackQuery): RepoEffect<Layout> =>
  Effect.gen(function* () {
    const layout = yield* layoutOnce(query)
    if (yield* isTrunkOutdated(query, layout)) {
      return yield* findLayout({ ...query, trunks: query.trunks.filter((trunk) => trunk !== layout.trunk) })
    }
    const parent = yield* mergedParent(query, layout)
    const reverted = yield* revertedIn(query.comparer, parent.toReversed(), {
      base: baseOf(parent.toReversed()) ?? layout.trunk.id,
      into: layout.trunk.id,
    })
    return reverted.length === 0 ? layout : yield* layoutOnce({ ...query, reopened: parent })
  })
