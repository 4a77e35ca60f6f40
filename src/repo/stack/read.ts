// Reads a stack from commits alone, and so in the same way on both backends.
import * as Effect from "effect/Effect"
import { commitsOnlyIn, commitsUnmatchedIn, type Summary } from "../../git/compare.js"
import { wasMergedIn } from "../../git/stack.js"
import type { Answer, Ref } from "../common.js"
import type { Context } from "../git/context.js"
import { explained } from "../git/errors.js"
import { quoted } from "../messages.js"
import { repoError } from "../RepoError.js"
import { type Graph, makeGraph } from "./graph.js"
import { lastMerged } from "./merged.js"
import { findLinks, type Link, type PastTip, type Tip } from "./parents.js"
import type { StackBranch, StackOptions } from "./stack.js"
import { isTrunk, trunksOf } from "./trunks.js"

/** What a backend knows of its branches. */
export interface Source {
  readonly store: Context
  readonly current: string | null
  readonly locals: ReadonlyArray<Ref>
  /** The remote that stacks go to, and its branches by their names there. */
  readonly remote: string | undefined
  readonly remoteBranches: ReadonlyArray<Ref>
  readonly defaultBranch: string | null
  /** Which of these commits the branches have been at, and which hold conflicts. */
  readonly history: (
    commits: ReadonlyArray<Summary>,
  ) => Answer<{ readonly past: ReadonlyArray<PastTip>; readonly conflicted: ReadonlySet<string> }>
}

/** A branch with what a restack needs to know. */
export interface Member extends StackBranch {
  readonly local: boolean
  /** Its commits that have not merged, oldest first. */
  readonly own: ReadonlyArray<Summary>
  /** Its parent's tip. */
  readonly onto: string
}

/** Of several remotes, the one that stacks go to. */
export const stackRemote = (names: ReadonlyArray<string>, { hints }: StackOptions): string | undefined =>
  hints?.remote ?? names.find((name) => name === "origin") ?? names[0]

export const askedBranch = ({ current }: Source, { branch }: StackOptions): string | null =>
  branch?.trim().replace(/^refs\/heads\//, "") ?? current

const tipsOf = (source: Source, trunks: ReadonlyArray<Ref>, counts: (remoteOnly: string) => boolean) => {
  const there = new Map(source.remoteBranches.map(({ name, id }) => [name, id]))
  const here = new Set(source.locals.map(({ name }) => name))
  return [...source.locals, ...source.remoteBranches.filter(({ name }) => !here.has(name) && counts(name))]
    .filter(({ name }) => !trunks.some((trunk) => trunk.name === name))
    .map(({ name, id }): Tip => ({ name, id, local: here.has(name), remoteId: there.get(name) ?? null }))
}

/** The bottom of a branch's stack and all above it, each before its children. */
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

/** The trunk that a bottom branch came from: the first that has all of its history below its own commits. */
const trunkUnder = ({ client }: Context, trunks: ReadonlyArray<Ref>, graph: Graph, tip: Tip, hinted?: string) =>
  Effect.gen(function* () {
    const ordered = [...trunks.filter(({ name }) => name === hinted), ...trunks]
    const fork = graph.between([], tip.id)[0]?.parents[0] ?? tip.id
    const isChoice = trunks.some(({ id }) => id !== trunks[0]?.id)
    for (const trunk of isChoice ? ordered : []) {
      if (trunk.id === fork || (yield* client.isAncestor(fork, trunk.id))) return trunk
    }
    return ordered[0] ?? (yield* repoError("NotFound", "No default branch was found; fetch, or name it main."))
  })

/** The last commit of a bottom branch that the trunk has taken in, by the forge's word or by its content. */
const mergedUpTo = (
  store: Context,
  graph: Graph,
  all: ReadonlyArray<Summary>,
  trunk: string,
  { hints }: StackOptions,
) =>
  Effect.gen(function* () {
    const told = all.findLastIndex(({ id }) => hints?.merged.has(id))
    // A squash holds what the branch changed since it last took the trunk in.
    const takenIn = all.flatMap(({ parents }) => parents.slice(1)).findLast((id) => graph.get(id) === undefined)
    const base = all[told]?.id ?? takenIn ?? all[0]?.parents[0]
    const found = base === undefined ? null : yield* lastMerged(store, all.slice(told + 1), { base, trunk })
    return found ?? all[told]?.id ?? null
  })

const isEdited = ({ git }: Context, { id, remoteId }: Tip, own: ReadonlyArray<Summary>): Answer<boolean> =>
  remoteId === null || remoteId === id || own.length === 0
    ? Effect.succeed(remoteId === null && own.length > 0)
    : Effect.map(commitsUnmatchedIn(git, id, remoteId), (unmatched) =>
        unmatched.some((commit) => own.some(({ id }) => id === commit.id)),
      )

/** The stack of a branch. It is empty for a trunk. */
export const readStack = (source: Source, options: StackOptions): Answer<ReadonlyArray<Member>> =>
  Effect.gen(function* () {
    const { store } = source
    const { branch, hints } = options
    const asked = askedBranch(source, options)
    const trunks = trunksOf(source, { asOnRemote: hints !== undefined })
    if (asked === null || isTrunk(asked, source.defaultBranch)) return []
    const hinted = hints?.parents ?? new Map<string, string>()
    const tips = tipsOf(source, trunks, (name) => hints === undefined || hinted.has(name) || name === asked)
    const askedId = tips.find(({ name }) => name === asked)?.id
    if (askedId === undefined) {
      return branch === undefined ? [] : yield* repoError("NotFound", `There is no branch ${quoted(asked)}.`)
    }

    // Of the remote's other branches, only those below these matter. Those on top may be anyone's.
    const isWanted = ({ name, local }: Tip) => local || hinted.has(name) || name === asked
    const ids = (refs: ReadonlyArray<Ref>) => refs.map(({ id }) => id)
    const commits = yield* commitsOnlyIn(store.git, ids(tips.filter(isWanted)), ids(trunks))
    const graph = makeGraph(commits)
    const { past, conflicted } = yield* source.history(commits)
    const isAskedMerged =
      graph.get(askedId) === undefined &&
      trunks[0] !== undefined &&
      (yield* wasMergedIn(store.git, askedId, trunks[0].id))
    const links = findLinks({ graph, tips, past, hinted, asked, isAskedMerged })

    const byName = new Map(tips.map((tip) => [tip.name, tip]))
    const members = new Map<string, Member>()
    for (const name of around(links, asked, (name) => tips.some((tip) => tip.name === name && isWanted(tip)))) {
      const [tip, link] = [byName.get(name), links.get(name)]
      if (tip === undefined || link === undefined) continue
      const below = members.get(link.parent ?? "")
      const isBottom = below === undefined || below.merged
      const parent =
        below === undefined
          ? yield* trunkUnder(store, trunks, graph, tip, hinted.get(name))
          : below.merged
            ? { name: below.parent, id: below.onto }
            : below

      const all = graph.between([link.base, parent.id], tip.id)
      const landed = isBottom ? yield* mergedUpTo(store, graph, all, parent.id, options) : null
      const own = graph.between([landed, link.base, parent.id], tip.id)
      const base = landed ?? link.base
      // A branch without commits beyond the trunk is a new one, unless there is word of its work.
      const hadWork = hints?.merged.has(tip.id) || (name === asked && isAskedMerged)
      const merged = isBottom && own.length === 0 && (all.length > 0 || hadWork)

      const hasParent =
        tip.id === parent.id || base === parent.id || own.some(({ parents }) => parents.includes(parent.id))
      const holdsOld = graph.get(base ?? "") !== undefined && !graph.reach(parent.id).has(base ?? "")
      const stale = !merged && (holdsOld || own.some(({ id }) => conflicted.has(id)))
      const edited = yield* isEdited(store, tip, own)
      members.set(name, {
        ...{ name, parent: parent.name, id: tip.id, commits: own.length },
        ...{ needsRestack: stale || (!merged && !hasParent && base !== null), pushed: tip.remoteId === tip.id },
        ...{ base, stale, merged, edited, local: tip.local, own, onto: parent.id },
      })
    }
    return [...members.values()]
  }).pipe(explained)

export const toStack = (members: ReadonlyArray<Member>): ReadonlyArray<StackBranch> =>
  members.map(({ local: _local, own: _own, onto: _onto, ...branch }) => branch)
