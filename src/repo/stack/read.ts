// Reads a stack from commits alone, and so in the same way on both backends.

import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { commitsOnlyIn, hasCopy, type Summary } from "../../git/compare.js"
import { isTrunk } from "../branches/trunks.js"
import type { Answer, Ref } from "../common.js"
import { idsOf } from "../compare/commits.js"
import { makeComparer } from "../compare/comparer.js"
import { explained } from "../git/errors.js"
import { quoted } from "../messages.js"
import { repoError } from "../RepoError.js"
import { findLayout, type Layout, type Scope } from "./layout.js"
import { mergedInto } from "./merged.js"
import type { Tip } from "./ownership.js"
import type { Handover } from "./parents.js"
import { isEdited, newsOf } from "./remote.js"
import { askedBranch, type Source, trunksOf } from "./source.js"
import type { StackBranch, StackOptions } from "./stack.js"

/** A branch with what a restack needs to know. */
export interface Member extends StackBranch {
  readonly local: boolean
  /** Its tip, or that of the remote branch if it is behind that. */
  readonly head: string
  /** Its commits that have not merged, oldest first. Those that were reverted may lie below `base`. */
  readonly own: ReadonlyArray<Summary>
  /** The commits that someone has added on the remote while it changed here. They go on top. */
  readonly added: ReadonlyArray<Summary>
  /** The commits that it contains and that its ancestors in the stack have dropped, oldest first. */
  readonly discarded: ReadonlyArray<Summary>
  /** The commits that it is based on or has merged, and that those ancestors no longer have. */
  readonly outdated: ReadonlyArray<string>
  /** Its parent's tip. */
  readonly onto: string
}

const tipsOf = (source: Source, trunks: ReadonlyArray<Ref>, counts: (remoteOnly: string) => boolean) => {
  const there = new Map(source.remoteBranches.map(({ name, id }) => [name, id]))
  const here = new Set(source.locals.map(({ name }) => name))
  return [...source.locals, ...source.remoteBranches.filter(({ name }) => !here.has(name) && counts(name))]
    .filter(({ name }) => !trunks.some((trunk) => trunk.name === name))
    .map(({ name, id }): Tip => ({ name, id, local: here.has(name), remoteId: there.get(name) ?? null }))
}

/** The stack's commits that have merged, as the forge or their content tells. One squash may hold several branches. */
const mergedIntoTrunk = ({ contents, hints }: Scope, { graph, branches, trunk, reopened }: Layout) =>
  Effect.gen(function* () {
    const ids = new Set(branches.map(({ tip }) => tip.id))
    const tops = [...ids].filter((id) => ![...ids].some((other) => other !== id && graph.reach(other).has(id)))
    const merged = new Set<string>()
    for (const top of tops) {
      const commits = graph.between([branches[0]?.link.base ?? null], top)
      const base = commits[0]?.parents[0]
      if (base === undefined) continue
      const isTold = (id: string) => hints?.merged.has(id) === true || id === reopened[0]?.id
      const search = { base, into: trunk.id, isTold, isEnd: (id: string) => ids.has(id) }
      for (const id of yield* mergedInto(contents, commits, search)) merged.add(id)
    }
    return merged
  })

/** The later versions of the local trunk's commits under a branch, where the stack's trunk lacks them. Oldest first. */
const unpushedUnder = ({ contents, trunks, past }: Layout, handovers: ReadonlyArray<Handover>) =>
  Effect.gen(function* () {
    const versions = handovers.flatMap(({ trunk }) => trunk?.version ?? [])
    if (versions.length === 0) return []
    const commits = yield* commitsOnlyIn(contents.git, versions, idsOf(trunks))
    const pushed = commits.findIndex(({ id }) => trunks.some(({ name }) => past.wasPushed(name, id)))
    return (pushed === -1 ? commits : commits.slice(0, pushed)).toReversed()
  })

const membersOf = (scope: Scope, layout: Layout): Answer<ReadonlyArray<Member>> =>
  Effect.gen(function* () {
    const { source, contents, hints } = scope
    const { graph, branches, trunk, conflicted, reopened } = layout
    const inTrunk = yield* mergedIntoTrunk(scope, layout)
    const members = new Map<string, Member>()
    const lineage = (name: string | null): ReadonlyArray<string | null> =>
      name === null ? [null] : [name, ...lineage(branches.find(({ tip }) => tip.name === name)?.link.parent ?? null)]
    for (const { tip, link } of branches) {
      const { name, id: head } = tip
      const below = members.get(link.parent ?? "")
      const parent =
        below === undefined
          ? trunk
          : below.merged
            ? { name: below.parent, id: below.onto }
            : { name: below.name, id: below.head }

      const handovers = link.handovers.filter(
        (it) =>
          it.id === link.base ||
          (lineage(link.parent).includes(it.branch) && (it.trunk?.name ?? trunk.name) === trunk.name),
      )
      const outdated = idsOf(handovers).filter((id) => !graph.reach(parent.id).has(id))
      const all = graph.between([link.base, parent.id, ...outdated], head)
      const rest = all.filter(({ id }) => !inTrunk.has(id))
      const start = rest[0]?.parents[0]
      const inParent =
        below === undefined || start === undefined || graph.reach(head).has(below.head)
          ? []
          : yield* mergedInto(contents, rest, { base: start, into: below.head, isTold: () => false, isEnd: () => true })
      const kept = rest.filter(({ id }) => !inParent.includes(id))
      const own =
        below === undefined && kept.length > 0 ? [...(yield* unpushedUnder(layout, handovers)), ...kept] : kept
      const discarded = handovers
        .flatMap(({ id, trunk }) => (trunk?.version === null ? graph.between([parent.id], id) : []))
        .filter((commit) => !inTrunk.has(commit.id) && !hasCopy(graph.between([], parent.id), commit))
      const base = all.findLast((commit) => !own.includes(commit))?.id ?? link.base

      // A branch without commits of its own is a new one, unless something shows that it had some.
      const hadWork =
        link.base !== head ||
        hints?.merged.has(head) === true ||
        (name === layout.asked && layout.isAskedMerged) ||
        branches.some((it) => it.link.parent === name && !graph.get(head) && graph.get(it.link.base ?? undefined))
      const merged = own.length === 0 && hadWork && (link.base !== head || below === undefined || below.merged)

      const hasParent =
        head === parent.id || base === parent.id || own.some(({ parents }) => parents.includes(parent.id))
      const holdsOld = graph.get(base ?? "") !== undefined && !graph.reach(parent.id).has(base ?? "")
      const isReverted = below === undefined && own.some((commit) => reopened.some(({ id }) => id === commit.id))
      const stale =
        !merged && (holdsOld || outdated.length > 0 || isReverted || own.some(({ id }) => conflicted.has(id)))
      const id = source.locals.find((it) => it.name === name)?.id ?? head
      members.set(name, {
        ...{ name, parent: parent.name, id, commits: own.length },
        ...{ needsRestack: stale || (!merged && !hasParent && base !== null), pushed: tip.remoteId === id },
        ...{ behind: id !== head, base, stale, merged, edited: yield* isEdited(scope, layout, tip, own) },
        ...{ local: tip.local, head, own, added: [], discarded, outdated, onto: parent.id },
      })
    }
    return [...members.values()]
  })

const withAdded = (member: Member, added: ReadonlyArray<Summary>): Member =>
  added.length === 0
    ? member
    : { ...member, added, commits: member.commits + added.length, behind: true, stale: true, needsRestack: true }

/** The stack of a branch. It is empty for a trunk. Without `follow`, a branch that is behind counts as it is here. */
export const readStack = (
  source: Source,
  options: StackOptions,
  { follow = true } = {},
): Answer<ReadonlyArray<Member>> =>
  Effect.gen(function* () {
    const { branch, hints } = options
    const name = askedBranch(source, options)
    const trunks = trunksOf(source, { asOnRemote: hints !== undefined })
    if (name === null || isTrunk(name, source.defaultBranch)) return []
    const contents = makeComparer(source.store)

    // Moving one branch to its remote tip can show that another belongs to the stack.
    const read = (tips: ReadonlyArray<Tip>): Answer<ReadonlyArray<Member>> =>
      Effect.gen(function* () {
        const asked = tips.find((tip) => tip.name === name)
        if (asked === undefined) {
          return branch === undefined ? [] : yield* repoError("NotFound", `There is no branch ${quoted(name)}.`)
        }
        const scope = { source, contents, hints, asked, tips, trunks, reopened: [] }
        const layout = yield* findLayout(scope)
        const members = yield* membersOf(scope, layout)
        if (!follow) return members
        const news = yield* Effect.forEach(members, (it) => newsOf(scope, layout, it))
        const behind = members.filter((_, index) => news[index]?.follows)
        if (behind.length === 0) return members.map((member, index) => withAdded(member, news[index]?.added ?? []))
        const follows = (tip: Tip) => behind.some(({ name }) => name === tip.name)
        return yield* read(tips.map((tip) => (follows(tip) ? { ...tip, id: tip.remoteId ?? tip.id } : tip)))
      })
    return yield* read(tipsOf(source, trunks, (it) => hints === undefined || hints.parents.has(it) || it === name))
  }).pipe(explained)

export const toStack = (members: ReadonlyArray<Member>): ReadonlyArray<StackBranch> =>
  members.map((member) => Struct.omit(member, "local", "head", "own", "added", "discarded", "outdated", "onto"))
