// Which branches a restack moves, and where.
import * as Effect from "effect/Effect"
import * as Feedback from "../../process/Feedback.js"
import { isTrunk } from "../branches/trunks.js"
import type { Ref, RepoEffect } from "../common.js"
import { listCommits } from "../compare/commits.js"
import { listed, quoted, repoError } from "../RepoError.js"
import { readStack, type StackMember } from "./read.js"
import { askedBranch, type StackSource } from "./source.js"
import type { RestackOptions } from "./stack.js"

/** A branch, and the earlier step or the commit that it goes onto. */
export interface RestackStep {
  readonly member: StackMember
  readonly onto: RestackStep | string
}

/** What a restack will do. */
export interface RestackPlan {
  /** The branches that have not merged. */
  readonly members: ReadonlyArray<StackMember>
  /** Those that are first moved to their remote branch. */
  readonly behind: ReadonlyArray<StackMember>
  /** Parents first. */
  readonly moves: ReadonlyArray<RestackStep>
  readonly merged: ReadonlyArray<string>
}

/** The branch that `onto` names. A trunk is the remote's, unless the local one is ahead of that. */
const findParent = (source: StackSource, onto: string): RepoEffect<Ref> =>
  Effect.gen(function* () {
    const named = (refs: ReadonlyArray<Ref>, name: string) => refs.find((ref) => ref.name === name)
    const name = onto.trim().replace(/^refs\/heads\//, "")
    const prefix = `${source.remote}/`
    const local = named(source.locals, name)
    const remote = named(source.remoteBranches, local || !name.startsWith(prefix) ? name : name.slice(prefix.length))
    if (local && remote && isTrunk(name, source.defaultBranch)) {
      return (yield* source.store.client.isAncestor(remote.id, local.id)) ? local : remote
    }
    return local ?? remote ?? (yield* repoError("NotFound", `There is no branch ${quoted(name)} to be the parent.`))
  })

/** The parents that change. A branch that goes onto one of its descendants moves alone, and the gap closes. */
const newParents = (members: ReadonlyArray<StackMember>, moved: StackMember, parent: Ref): ReadonlyMap<string, Ref> => {
  const isAbove = (name: string): boolean =>
    members.some((member) => member.name === name && (member.parent === moved.name || isAbove(member.parent)))
  const adopt = (from: string, by: Ref) =>
    members.filter((member) => member.parent === from).map(({ name }) => [name, by] as const)
  return new Map([
    ...(isAbove(parent.name)
      ? [
          ...adopt(moved.name, { name: moved.parent, id: moved.onto }),
          ...adopt(parent.name, { name: moved.name, id: moved.head }),
        ]
      : []),
    [moved.name, parent],
  ])
}

export const planRestack = (source: StackSource, options: RestackOptions): RepoEffect<RestackPlan> =>
  Effect.gen(function* () {
    const all = yield* readStack(source, options)
    const asked = all.find(({ name }) => name === askedBranch(source, options))
    if (asked === undefined) {
      return yield* repoError("NoBranch", "There is no stack here; check out or name a branch that is not a trunk.")
    }
    if (asked.base === null)
      return yield* repoError("Invalid", `${quoted(asked.name)} shares no history with the trunk.`)
    const members = all.filter(({ merged }) => !merged)
    const named = options.onto === undefined ? undefined : yield* findParent(source, options.onto)
    const parent = named && { ...named, id: all.find(({ name }) => name === named.name)?.head ?? named.id }
    const alreadyMerged = all.find(({ name, merged }) => merged && [asked.name, parent?.name].includes(name))
    if (parent !== undefined && (alreadyMerged !== undefined || parent.name === asked.name)) {
      const cause = alreadyMerged === undefined ? "cannot be its own parent" : "has already merged"
      return yield* repoError("Invalid", `${quoted((alreadyMerged ?? asked).name)} ${cause}; choose another branch.`)
    }
    const changed = parent === undefined ? new Map<string, Ref>() : newParents(members, asked, parent)
    const parentOf = (member: StackMember): Ref => changed.get(member.name) ?? { name: member.parent, id: member.onto }
    const isBottom = (member: StackMember) => !members.some(({ name }) => name === parentOf(member).name)

    const from = (member: StackMember, below: RestackStep | undefined): ReadonlyArray<RestackStep> => {
      const { id } = parentOf(member)
      const needsMove = options.keepBase && isBottom(member) ? member.stale : member.needsRestack
      const move =
        below || (id === member.onto ? needsMove : id !== member.base) ? { member, onto: below ?? id } : undefined
      const children = members.filter((child) => parentOf(child).name === member.name)
      return [...(move ? [move] : []), ...children.flatMap((child) => from(child, move))]
    }
    return {
      members,
      behind: members.filter(({ id, head }) => id !== head),
      moves: members.filter(isBottom).flatMap((bottom) => from(bottom, undefined)),
      merged: all.filter(({ merged }) => merged).map(({ name }) => name),
    }
  })

/** The step that moves a branch to its remote branch. */
export const toRemoteTip = (member: StackMember): RestackStep => ({
  member: { ...member, own: [], discarded: [] },
  onto: member.head,
})

/** The existing commits that the steps rebase onto. */
export const fixedBases = (moves: ReadonlyArray<RestackStep>): ReadonlyArray<string> => [
  ...new Set(moves.flatMap(({ onto }) => (typeof onto === "string" ? onto : []))),
]

/** Names the commits that the steps leave in no branch of the stack. */
export const noticeDiscarded = (moves: ReadonlyArray<RestackStep>): Effect.Effect<void> =>
  Effect.forEach(
    moves.map(({ member }) => member).filter(({ discarded }) => discarded.length > 0),
    ({ name, parent, discarded }) =>
      Feedback.notice(
        `Left out of ${quoted(name)}, since ${quoted(parent)} has dropped it: ${listCommits(discarded, Infinity)}. To keep a commit, cherry-pick it.`,
      ),
    { discard: true },
  )

export const wouldConflict = (paths: ReadonlyArray<string>): RepoEffect<never> =>
  repoError("Conflicted", `Restacking would conflict in ${listed(paths)}; restack, resolve and continue first.`)
