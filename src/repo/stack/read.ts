// Reads a stack from commits alone, and so in the same way on both backends.
import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { commitsOnlyIn, hasCopy, type Summary, withoutCopies } from "../../git/plumbing/history.js"
import { isTrunk } from "../branches/trunks.js"
import type { Ref, RepoEffect } from "../common.js"
import { idsOf } from "../compare/commits.js"
import { type FullCommit, makeComparer, orIfUntrusted } from "../compare/comparer.js"
import { hasSameMetadata, pairCommits } from "../compare/versions.js"
import { mapGitErrors } from "../git/errors.js"
import { quoted, repoError } from "../RepoError.js"
import { findLayout, type Layout, type StackQuery } from "./layout.js"
import { mergedInto } from "./merged.js"
import type { BranchTip } from "./ownership.js"
import type { Boundary } from "./parents.js"
import { askedBranch, type StackSource, trunksOf } from "./source.js"
import type { StackBranch, StackOptions } from "./stack.js"

interface RemoteChanges {
  /** Whether the local branch can move to the remote tip and lose nothing: that only added or rewrote commits. */
  readonly follows: boolean
  /** Otherwise, the commits that were added on top of the last push, oldest first. */
  readonly added: ReadonlyArray<Summary>
}

const NONE: RemoteChanges = { follows: false, added: [] }

/** What others have pushed to a branch, apart from commits that the local one once had and dropped. */
const remoteChanges = (
  { comparer: { git }, trunks }: StackQuery,
  { graph, log, tips }: Layout,
  { name, own, merged }: StackMember,
): RepoEffect<RemoteChanges> =>
  Effect.gen(function* () {
    const { id, remoteId = null } = tips.find((tip) => tip.name === name && tip.local) ?? { id: "" }
    if (remoteId === null || remoteId === id || merged || graph.get(id) === undefined) return NONE
    if (!log.wasAt(name, id) || log.wasAt(name, remoteId)) return NONE
    const trunkIds = idsOf(trunks)
    const theirs = yield* commitsOnlyIn(git, [remoteId], [id, ...trunkIds])
    const seen = theirs.findIndex((commit) => log.wasAt(name, commit.id))
    const isUnder = (commit: Summary) => theirs.some(({ parents }) => graph.reaches(parents[0] ?? null, commit.id))
    const isAhead = theirs.some(({ parents }) => parents.includes(id))
    const diverged = own.filter((it) => !isUnder(it))
    const isRewritten = log.wasPushed(name, id) && withoutCopies(diverged, theirs).length === 0
    if (theirs.length > 0 && seen === -1 && (isAhead || isRewritten)) return { follows: true, added: [] }

    const added = (seen === -1 ? theirs : theirs.slice(0, seen)).toReversed()
    const shared = log.tipsOf(name, { remote: true }).findLast((tip) => log.wasAt(name, tip))
    if (shared === undefined || added[0]?.parents[0] !== shared || added.some(({ isMerge }) => isMerge)) return NONE
    const since = log.tipsOf(name, { remote: false })
    const taken = yield* commitsOnlyIn(git, [id, ...since.slice(since.indexOf(shared) + 1)], [remoteId, ...trunkIds])
    return { follows: false, added: added.filter((commit) => !hasCopy(taken, commit)) }
  })

/** Whether the branch's own commits have changed since they were pushed, by more than a rebase. */
const isEdited = (
  { comparer, trunks }: StackQuery,
  { graph, log }: Layout,
  { name, id, remoteId }: BranchTip,
  own: ReadonlyArray<Summary>,
): RepoEffect<boolean> =>
  Effect.gen(function* () {
    if (remoteId === null || remoteId === id || own.length === 0) return remoteId === null && own.length > 0
    const theirs = (yield* commitsOnlyIn(comparer.git, [remoteId], [id, ...idsOf(trunks)])).toReversed()
    const pushed = [remoteId, ...theirs.flatMap(({ parents }) => parents)].map(graph.ancestors)
    const mine = own.filter(({ id }) => !pushed.some((commits) => commits.has(id)))
    const isCopy = (commit: FullCommit, original: FullCommit) => {
      if (!hasSameMetadata(original, commit)) return Effect.succeed(false)
      return commit.isMerge
        ? Effect.succeed(original.isMerge)
        : orIfUntrusted(false)(comparer.isSamePatch(original, commit))
    }
    const copies = yield* pairCommits(yield* comparer.readFull(mine), yield* comparer.readFull(theirs), isCopy)
    if (copies.size < mine.length) return true
    // Below the first one that is copied lie the former commits of the parent.
    const copied = new Set(copies.values())
    const first = mine.length < own.length ? 0 : theirs.findIndex(({ id }) => copied.has(id))
    return log.wasAt(name, remoteId) && theirs.slice(first).some(({ id, isMerge }) => !isMerge && !copied.has(id))
  })

/** A branch with what a restack needs to know. */
export interface StackMember extends StackBranch {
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

const tipsOf = (source: StackSource, trunks: ReadonlyArray<Ref>, counts: (remoteOnly: string) => boolean) => {
  const there = new Map(source.remoteBranches.map(({ name, id }) => [name, id]))
  const here = new Set(source.locals.map(({ name }) => name))
  return [...source.locals, ...source.remoteBranches.filter(({ name }) => !here.has(name) && counts(name))]
    .filter(({ name }) => !trunks.some((trunk) => trunk.name === name))
    .map(({ name, id }): BranchTip => ({ name, id, local: here.has(name), remoteId: there.get(name) ?? null }))
}

/** The stack's commits that have merged, as the forge or their content tells. One squash may hold several branches. */
const mergedIntoTrunk = ({ comparer, hints }: StackQuery, { graph, branches, trunk, reopened }: Layout) =>
  Effect.gen(function* () {
    const ids = new Set(branches.map(({ tip }) => tip.id))
    const tops = [...ids].filter((id) => ![...ids].some((other) => other !== id && graph.reaches(other, id)))
    const merged = new Set<string>()
    for (const top of tops) {
      const commits = graph.between([branches[0]?.link.base ?? null], top)
      const base = commits[0]?.parents[0]
      if (base === undefined) continue
      const isKnownMerged = (id: string) => hints?.merged.has(id) === true || id === reopened[0]?.id
      const search = { base, into: trunk.id, isKnownMerged, isBranchTip: (id: string) => ids.has(id) }
      for (const id of yield* mergedInto(comparer, commits, search)) merged.add(id)
    }
    return merged
  })

/** The later versions of the local trunk's commits under a branch, where the stack's trunk lacks them. Oldest first. */
const unpushedUnder = ({ comparer, trunks, log }: Layout, boundaries: ReadonlyArray<Boundary>) =>
  Effect.gen(function* () {
    const versions = boundaries.flatMap(({ trunk }) => trunk?.version ?? [])
    if (versions.length === 0) return []
    const commits = yield* commitsOnlyIn(comparer.git, versions, idsOf(trunks))
    const pushed = commits.findIndex(({ id }) => trunks.some(({ name }) => log.wasPushed(name, id)))
    return (pushed === -1 ? commits : commits.slice(0, pushed)).toReversed()
  })

const membersOf = (query: StackQuery, layout: Layout): RepoEffect<ReadonlyArray<StackMember>> =>
  Effect.gen(function* () {
    const { source, comparer, hints } = query
    const { graph, branches, trunk, conflicted, reopened } = layout
    const inTrunk = yield* mergedIntoTrunk(query, layout)
    const members = new Map<string, StackMember>()
    const ancestorNames = (name: string | null): ReadonlyArray<string | null> =>
      name === null
        ? [null]
        : [name, ...ancestorNames(branches.find(({ tip }) => tip.name === name)?.link.parent ?? null)]
    for (const { tip, link } of branches) {
      const { name, id: head } = tip
      const below = members.get(link.parent ?? "")
      const parent =
        below === undefined
          ? trunk
          : below.merged
            ? { name: below.parent, id: below.onto }
            : { name: below.name, id: below.head }

      const boundaries = link.boundaries.filter(
        (it) =>
          it.id === link.base ||
          (ancestorNames(link.parent).includes(it.branch) && (it.trunk?.name ?? trunk.name) === trunk.name),
      )
      const outdated = idsOf(boundaries).filter((id) => !graph.reaches(parent.id, id))
      const all = graph.between([link.base, parent.id, ...outdated], head)
      const rest = all.filter(({ id }) => !inTrunk.has(id))
      const start = rest[0]?.parents[0]
      const inParent =
        below === undefined || start === undefined || graph.reaches(head, below.head)
          ? []
          : yield* mergedInto(comparer, rest, {
              base: start,
              into: below.head,
              isKnownMerged: () => false,
              isBranchTip: () => true,
            })
      const kept = rest.filter(({ id }) => !inParent.includes(id))
      const own =
        below === undefined && kept.length > 0 ? [...(yield* unpushedUnder(layout, boundaries)), ...kept] : kept
      const discarded = boundaries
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
      const hasOldBase = graph.get(base ?? "") !== undefined && !graph.reaches(parent.id, base ?? "")
      const isReverted = below === undefined && own.some((commit) => reopened.some(({ id }) => id === commit.id))
      const stale =
        !merged && (hasOldBase || outdated.length > 0 || isReverted || own.some(({ id }) => conflicted.has(id)))
      const id = source.locals.find((it) => it.name === name)?.id ?? head
      members.set(name, {
        ...{ name, parent: parent.name, id, commits: own.length },
        ...{ needsRestack: stale || (!merged && !hasParent && base !== null), pushed: tip.remoteId === id },
        ...{ behind: id !== head, base, stale, merged, edited: yield* isEdited(query, layout, tip, own) },
        ...{ local: tip.local, head, own, added: [], discarded, outdated, onto: parent.id },
      })
    }
    return [...members.values()]
  })

const withAdded = (member: StackMember, added: ReadonlyArray<Summary>): StackMember =>
  added.length === 0
    ? member
    : { ...member, added, commits: member.commits + added.length, behind: true, stale: true, needsRestack: true }

/** The stack of a branch. It is empty for a trunk. Without `follow`, a branch that is behind counts as it is here. */
export const readStack = (
  source: StackSource,
  options: StackOptions,
  { follow = true } = {},
): RepoEffect<ReadonlyArray<StackMember>> =>
  Effect.gen(function* () {
    const { branch, hints } = options
    const name = askedBranch(source, options)
    const trunks = trunksOf(source, { asOnRemote: hints !== undefined })
    if (name === null || isTrunk(name, source.defaultBranch)) return []
    const comparer = makeComparer(source.store)

    // Moving one branch to its remote tip can show that another belongs to the stack.
    const read = (tips: ReadonlyArray<BranchTip>): RepoEffect<ReadonlyArray<StackMember>> =>
      Effect.gen(function* () {
        const asked = tips.find((tip) => tip.name === name)
        if (asked === undefined) {
          return branch === undefined ? [] : yield* repoError("NotFound", `There is no branch ${quoted(name)}.`)
        }
        const query = { source, comparer, hints, asked, tips, trunks, reopened: [] }
        const layout = yield* findLayout(query)
        const members = yield* membersOf(query, layout)
        if (!follow) return members
        const pushes = yield* Effect.forEach(members, (it) => remoteChanges(query, layout, it))
        const behind = members.filter((_, index) => pushes[index]?.follows)
        if (behind.length === 0) return members.map((member, index) => withAdded(member, pushes[index]?.added ?? []))
        const follows = (tip: BranchTip) => behind.some(({ name }) => name === tip.name)
        return yield* read(tips.map((tip) => (follows(tip) ? { ...tip, id: tip.remoteId ?? tip.id } : tip)))
      })
    return yield* read(tipsOf(source, trunks, (it) => hints === undefined || hints.parents.has(it) || it === name))
  }).pipe(mapGitErrors)

export const toStackBranches = (members: ReadonlyArray<StackMember>): ReadonlyArray<StackBranch> =>
  members.map((member) => Struct.omit(member, "local", "head", "own", "added", "discarded", "outdated", "onto"))
