// Finds the branches of one stack and the trunk under them.

import * as Effect from "effect/Effect"
import { commitsOnlyIn, type Summary } from "../../git/compare.js"
import { tipBeforeMerge } from "../../git/stack.js"
import type { Answer, Ref } from "../common.js"
import { type Graph, idsOf, makeGraph } from "../compare/commits.js"
import type { Comparer } from "../compare/comparer.js"
import { repoError } from "../RepoError.js"
import { makePast } from "./branchLog.js"
import { baseOf } from "./merged.js"
import { type Evidence, owns, type Tip } from "./ownership.js"
import { findLinks, type Link } from "./parents.js"
import { revertedIn } from "./reverted.js"
import type { Source } from "./source.js"
import type { StackHints } from "./stack.js"

const MOST_FAST_FORWARDED = 100

/** The inputs of a search for one stack. */
export interface Scope {
  readonly source: Source
  readonly contents: Comparer
  readonly hints: StackHints | undefined
  readonly asked: Tip
  readonly tips: ReadonlyArray<Tip>
  readonly trunks: ReadonlyArray<Ref>
  /** Commits of the trunk that count as a branch's again, since they were merged from one and then reverted. */
  readonly reopened: ReadonlyArray<Summary>
}

/** The branches of a stack, before their commits are examined. */
export interface Layout extends Evidence {
  readonly trunk: Ref
  /** Bottom first, and each branch before its children. */
  readonly branches: ReadonlyArray<{ readonly tip: Tip; readonly link: Link }>
  readonly conflicted: ReadonlySet<string>
  readonly reopened: ReadonlyArray<Summary>
}

/** The bottom of a branch's stack and all its descendants, each before its children. */
const around = (links: ReadonlyMap<string, Link>, name: string, isWanted: (name: string) => boolean) => {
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
const trunkUnder = ({ contents, trunks, hints }: Scope, graph: Graph, tip: Tip, link?: Link): Answer<Ref> =>
  Effect.gen(function* () {
    const former = link?.handovers.find(({ trunk }) => trunk !== undefined)?.trunk
    const named = (wanted: string | undefined) => trunks.filter(({ name }) => name === wanted)
    const ordered = [...named(hints?.parents.get(tip.name)), ...(former ? named(former.name) : trunks)]
    const fork = former?.version ?? graph.between([], tip.id)[0]?.parents[0] ?? tip.id
    const isChoice = trunks.some(({ id }) => id !== trunks[0]?.id)
    for (const trunk of isChoice ? ordered : []) {
      if (trunk.id === fork || (yield* contents.client.isAncestor(fork, trunk.id))) return trunk
    }
    return ordered[0] ?? (yield* repoError("NotFound", "No default branch was found; fetch, or name it main."))
  })

/** The commits of the wanted branches, and of the remote's other branches that have been at one of them. */
const readGraph = ({ source, contents, tips, trunks, reopened }: Scope, wanted: ReadonlyArray<Tip>) =>
  Effect.gen(function* () {
    const beyondTrunks = (tips: ReadonlyArray<Tip>) =>
      Effect.map(commitsOnlyIn(contents.git, idsOf(tips), idsOf(trunks)), (commits) => [...commits, ...reopened])
    const commits = yield* beyondTrunks(wanted)
    const { logs, conflicted } = yield* source.history(commits)
    const [graph, past] = [makeGraph(commits), makePast(logs)]
    const visitors = new Set(commits.flatMap(({ id }) => past.visitors(id)))
    const moved = tips.filter((tip) => visitors.has(tip.name) && !wanted.includes(tip) && !graph.get(tip.id))
    const whole = moved.length === 0 ? graph : makeGraph(yield* beyondTrunks([...wanted, ...moved]))
    return { graph: whole, past, conflicted }
  })

const look = (scope: Scope): Answer<Layout> =>
  Effect.gen(function* () {
    const { source, contents, hints, asked, tips, trunks, reopened } = scope
    const hinted = hints?.parents ?? new Map<string, string>()
    // Of the branches that only the remote has, just those below these matter. Those on top may be anyone's.
    const wanted = tips.filter(({ name, local }) => local || hinted.has(name) || name === asked.name)
    const { graph, past, conflicted } = yield* readGraph(scope, wanted)
    const isAskedMerged =
      graph.get(asked.id) === undefined &&
      trunks[0] !== undefined &&
      (yield* tipBeforeMerge(contents.git, asked.id, trunks[0].id)) !== null
    const localTrunks = source.locals.filter(({ name }) => trunks.some((trunk) => trunk.name === name))
    const evidence = { contents, graph, tips, past, hinted, isAskedMerged, asked: asked.name, trunks, localTrunks }
    const links = yield* findLinks(evidence)
    const branches = around(links, asked.name, (name) => wanted.some((tip) => tip.name === name)).flatMap((name) => {
      const [tip, link] = [tips.find((tip) => tip.name === name), links.get(name)]
      return tip && link ? [{ tip, link }] : []
    })
    const trunk = yield* trunkUnder(scope, graph, branches[0]?.tip ?? asked, branches[0]?.link)
    return { ...evidence, trunk, branches, conflicted, reopened }
  })

/** Whether the stack is based on a local trunk that the remote one has diverged from, or was forced away from. */
const isTrunkOutdated = ({ contents, trunks }: Scope, { trunk, past }: Layout): Answer<boolean> => {
  const remote = trunks.find(({ name }) => name === trunk.name)
  if (remote === undefined || remote.id === trunk.id) return Effect.succeed(false)
  return past.wasPushed(trunk.name, trunk.id)
    ? Effect.succeed(true)
    : Effect.map(contents.client.isAncestor(remote.id, trunk.id), (isAhead) => !isAhead)
}

/** The commits below the bottom that came into the trunk as a branch, by a merge commit or a fast-forward. */
const mergedParent = ({ contents, hints }: Scope, { branches: [bottom], graph, tips, past, trunk }: Layout) =>
  Effect.gen(function* () {
    const base = bottom?.link.base ?? trunk.id
    if (bottom === undefined || base === trunk.id || graph.get(base) !== undefined) return []
    const wasTrunk = (id: string) => past.visitors(id).includes(trunk.name)
    const owners = tips.filter((tip) => owns(past, tip, base))
    const isNamed = owners.length > 0 || hints?.merged.has(base) === true
    if (!isNamed && wasTrunk(base)) return []
    const author = graph.line(bottom.tip.id).at(-1)?.author
    const isSameAuthor = ([top]: ReadonlyArray<Summary>) => author === undefined || top?.author === author

    const before = yield* tipBeforeMerge(contents.git, base, trunk.id)
    if (before !== null) {
      const commits = yield* commitsOnlyIn(contents.git, [base], [before])
      return isNamed || isSameAuthor(commits) ? commits : []
    }
    // After a fast-forward, the only signs are the branch itself and the trunk's earlier tip.
    const isThere = ({ name, id, local }: Tip) =>
      local && id === base && (past.hasCommitted(name) || past.published(name, id))
    if (!owners.some(isThere)) return []
    const commits = yield* commitsOnlyIn(contents.git, [base], [], MOST_FAST_FORWARDED)
    const count = commits.findIndex(({ id }) => id !== base && wasTrunk(id))
    return isSameAuthor(commits) ? commits.slice(0, Math.max(count, 0)) : []
  })

/**
 * Finds the stack. It searches again if an outdated trunk or a reverted merge shows that trunk commits are the stack's.
 */
export const findLayout = (scope: Scope): Answer<Layout> =>
  Effect.gen(function* () {
    const layout = yield* look(scope)
    if (yield* isTrunkOutdated(scope, layout)) {
      return yield* findLayout({ ...scope, trunks: scope.trunks.filter((trunk) => trunk !== layout.trunk) })
    }
    const parent = yield* mergedParent(scope, layout)
    const reverted = yield* revertedIn(scope.contents, parent.toReversed(), {
      base: baseOf(parent.toReversed()) ?? layout.trunk.id,
      into: layout.trunk.id,
    })
    return reverted.length === 0 ? layout : yield* look({ ...scope, reopened: parent })
  })
