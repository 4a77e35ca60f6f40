// Which commits a cherry-pick, a revert or a rebase with merges applies, and on which parents.
import * as Effect from "effect/Effect"
import { maskFreeText, parseRange } from "../../git/revisionSyntax.js"
import type { RepoEffect } from "../common.js"
import { repoError } from "../RepoError.js"

/** One commit to pick or revert, and the parent that it is compared with. */
export interface PickStep<C> {
  readonly commit: C
  readonly parent: string | null
}

const MAX_PICKS = 1000

const stepOf = <C extends CommitNode>(
  commit: C,
  mainline: number | undefined,
  use: string,
): RepoEffect<PickStep<C>> => {
  const { id, parents } = commit
  const short = id.slice(0, 12)
  if (mainline === undefined && parents.length > 1) {
    return repoError("Invalid", `${short} is a merge; give mainline 1 to ${use} the branch that was merged into.`)
  }
  // git ignores the mainline for a root commit.
  const parent = parents[(mainline ?? 1) - 1] ?? null
  return parent === null && parents.length > 0
    ? repoError("Invalid", `${short} has no parent ${mainline}; it has ${parents.length}.`)
    : Effect.succeed({ commit, parent })
}

/** How a backend finds the commits to pick. */
export interface CommitLookup<C> {
  readonly one: (rev: string) => RepoEffect<ReadonlyArray<C>>
  /** The commits that a log of these would list, oldest first. */
  readonly range: (revs: ReadonlyArray<string>, limit: number) => RepoEffect<ReadonlyArray<C>>
}

/**
 * The steps of a cherry-pick, or of a revert, which takes the newest commit first. As in git, `^REV` makes one range of
 * all the revisions.
 */
export const pickSteps = <C extends CommitNode>(
  kind: "cherryPick" | "revert",
  revs: ReadonlyArray<string>,
  mainline: number | undefined,
  lookup: CommitLookup<C>,
): RepoEffect<ReadonlyArray<PickStep<C>>> =>
  Effect.gen(function* () {
    const isRevert = kind === "revert"
    const commits = new Map<string, C>()
    const expand = (text: string) => {
      const { kind, rev } = parseRange(text)
      const isRange = kind === "after" || kind === "either" || maskFreeText(text).includes("::")
      return isRange ? lookup.range([text], MAX_PICKS + 1) : lookup.one(kind === "alone" ? rev : text)
    }
    const isOneRange = revs.some((rev) => parseRange(rev).kind === "without")
    for (const lookUp of isOneRange ? [lookup.range(revs, MAX_PICKS + 1)] : revs.map(expand)) {
      const found = yield* lookUp
      for (const commit of isRevert ? found.toReversed() : found) commits.set(commit.id, commit)
      if (commits.size > MAX_PICKS) {
        return yield* repoError("Invalid", `That is over ${MAX_PICKS} commits; name a shorter range.`)
      }
    }
    if (commits.size === 0) {
      return yield* repoError("Invalid", `There is no commit to ${isRevert ? "revert" : "pick"}; name one.`)
    }
    const use = isRevert ? "go back to" : "pick what it changed in"
    return yield* Effect.forEach(commits.values(), (commit) => stepOf(commit, mainline, use))
  })

export interface CommitNode {
  readonly id: string
  readonly parents: ReadonlyArray<string>
}

/** A parent, or the tip, that is the id of an earlier step stands for that commit's new version. */
export interface Replay {
  readonly steps: ReadonlyArray<CommitNode>
  readonly tip: string
  /** The ids of the commits that stay, whether they move or not. */
  readonly kept: ReadonlySet<string>
}

/**
 * The commits that get new parents, by the rules of `git rebase --rebase-merges`. `commits` are the branch's own,
 * oldest first, and follow `base`.
 */
export const planReplay = (
  commits: ReadonlyArray<CommitNode>,
  to: { readonly onto: string; readonly base: string | null; readonly cousins: boolean },
  isLeftOut: (id: string) => boolean,
): Replay => {
  const places = new Map<string, string>()
  const steps = new Map<string, CommitNode>()
  const placeOf = (parent: string, index: number) =>
    places.get(parent) ?? (parent === to.base || (to.cousins && index === 0) ? to.onto : parent)
  let tip = to.onto
  for (const { id, parents: old } of commits) {
    const [first = to.onto, ...others] = new Set(old.map(placeOf))
    const parents = [first, ...others]
    const isGone = isLeftOut(id) || parents.length < old.length
    tip = isGone ? first : id
    places.set(id, tip)
    if (!isGone && parents.some((parent, index) => parent !== old[index] || steps.has(parent))) {
      steps.set(id, { id, parents })
    }
  }
  const kept = new Set(Array.from(places).flatMap(([id, place]) => (id === place ? id : [])))
  return { steps: [...steps.values()], tip, kept }
}
