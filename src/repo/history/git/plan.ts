// A rewrite as a graph that is edited in memory: the commits to recreate, and the refs that follow them.
import * as Effect from "effect/Effect"
import { readCommit, type StoredCommit } from "../../../git/commitObjects.js"
import { commitsBetween, refsContaining, sharedAncestors } from "../../../git/history.js"
import { shortName } from "../../../git/refs.js"
import { published } from "../../branches/trunks.js"
import type { Answer } from "../../common.js"
import { idsOf, short } from "../../compare/commits.js"
import type { Delta } from "../../git/merge.js"
import { repoError } from "../../RepoError.js"
import { treeOf } from "../../reader.js"
import { notCurrent } from "../refusals.js"
import type { Session } from "./session.js"

/** One commit to make. */
export interface Step {
  /** The commit that it replaces, and whose author and message it takes. */
  readonly commit: StoredCommit
  /** Planned commits, or the ids of commits that stay as they are. */
  parents: ReadonlyArray<Step | string>
  /** Applied in order to the new parent's tree; for a merge, to the new merge. */
  changes: ReadonlyArray<Delta>
  message?: string | undefined
  /** Raw paths that it must not hold. */
  without?: ReadonlyArray<string>
  /** Whether it is the new half of a split. Another planned commit is the one that replaces `commit`. */
  readonly extra?: true
}

/** A branch, or a detached HEAD, that moves with a planned commit. */
export interface Follower {
  readonly ref: string
  readonly from: string
  to: Step | string | undefined
}

/** The commits that a rewrite can reach. One that nothing changes keeps its id. */
export interface Plan {
  /** The commits, parents first. */
  readonly ids: ReadonlyArray<string>
  readonly steps: Set<Step>
  readonly followers: ReadonlyArray<Follower>
  /** For each commit that was squashed, split or dropped: its target, its two halves, or null. */
  readonly fates: Map<string, ReadonlyArray<Step | null>>
  /** The planned commit for one of the commits that the plan was made for, or for a descendant. */
  readonly stepOf: (id: string) => Step
}

// A range walk depends on commit dates, which can be anything. `--contains` does not.
const requireUnpublished = ({ git, trunks }: Session, lowest: ReadonlyArray<string>) =>
  Effect.forEach(lowest, (id) =>
    Effect.flatMap(
      refsContaining(
        git,
        id,
        trunks.map(({ ref }) => ref),
      ),
      ([ref]) => (ref === undefined ? Effect.void : published(id, `is on ${shortName(ref)}`)),
    ),
  )

/** The commits from these up to the head and the local branches, with their parents. */
const above = ({ git, store, head, branches }: Session, ids: ReadonlyArray<string>, lowest: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const tips = [...ids, head.id, ...idsOf(branches)]
    // The walk ends below the lowest of the commits, or where their lines meet.
    const [bottom] = lowest.length === 1 ? lowest : yield* sharedAncestors(git, lowest)
    const bases = bottom === undefined ? [] : (yield* readCommit(store, bottom)).parents
    return yield* commitsBetween(git, bases, tips)
  })

/** The plan that keeps these commits and their descendants as they are. Commits on a remote's trunk are refused. */
export const planFor = (session: Session, ids: ReadonlyArray<string>): Answer<Plan> =>
  Effect.gen(function* () {
    const { store, head, branches } = session
    const commits = yield* Effect.forEach(ids, (id) => readCommit(store, id))
    const [reach, steps] = [new Set(ids), new Map<string, Step>()]
    const lowest = commits.filter(({ parents }) => !parents.some((id) => reach.has(id))).map(({ id }) => id)
    const [, graph] = yield* Effect.all([requireUnpublished(session, lowest), above(session, ids, lowest)], {
      concurrency: 2,
    })
    for (const [id, parents] of graph) if (parents.some((parent) => reach.has(parent))) reach.add(id)
    yield* store.preload([...reach].flatMap((id) => [id, ...(graph.get(id) ?? [])]))
    for (const [id, parents] of graph) {
      if (!reach.has(id)) continue
      const commit = yield* readCommit(store, id)
      if (commit.parents.length !== parents.length) {
        return yield* repoError("NotFound", `This shallow clone ends at ${short(id)}; run git fetch --unshallow first.`)
      }
      const changes = parents.length > 1 ? [] : [{ from: yield* treeOf(session, parents[0]), to: commit.tree }]
      steps.set(id, { commit, changes, parents: parents.map((parent) => steps.get(parent) ?? parent) })
    }
    const refs = branches.some(({ current }) => current) ? branches : [...branches, { ref: "HEAD", id: head.id }]
    const followers = refs.flatMap(({ ref, id }) => (steps.has(id) ? [{ ref, from: id, to: steps.get(id) }] : []))
    const stepOf = (id: string): Step => {
      const step = steps.get(id)
      if (step === undefined) throw new Error(`${id} is not in the plan.`)
      return step
    }
    const plan: Plan = { ids: [...steps.keys()], steps: new Set(steps.values()), followers, fates: new Map(), stepOf }
    const reached = new Set(followers.flatMap(({ to }) => to ?? []))
    for (const step of reached) for (const parent of step.parents) if (typeof parent !== "string") reached.add(parent)
    const stray = ids.find((id) => !reached.has(stepOf(id)))
    return stray === undefined ? plan : yield* notCurrent(stray)
  })

/** What a commit of the plan becomes. */
export const successorsOf = (plan: Plan, id: string): ReadonlyArray<Step | null> =>
  plan.fates.get(id) ?? [plan.stepOf(id)]

/** A planned commit and its descendants. */
export const descendants = (plan: Plan, step: Step): ReadonlySet<Step> => {
  const found = new Set([step])
  // As the plan was made, parents come before their children.
  for (const other of plan.steps) {
    if (other.parents.some((parent) => typeof parent !== "string" && found.has(parent))) found.add(other)
  }
  return found
}

/** Moves the children of a planned commit, and the branches at it, to another. */
const redirect = (plan: Plan, from: Step, to: Step | string | undefined): void => {
  for (const step of plan.steps) {
    if (step.parents.includes(from))
      step.parents = step.parents.flatMap((parent) => (parent === from ? (to ?? []) : parent))
  }
  for (const follower of plan.followers) if (follower.to === from) follower.to = to
}

/** Unlinks a commit that is no merge: its children move to its parent. */
export const detach = (plan: Plan, step: Step): void => {
  plan.steps.delete(step)
  redirect(plan, step, step.parents[0])
}

/** Removes a commit from the plan. `into` is the one that got its changes. */
export const remove = (plan: Plan, step: Step, into: Step | null): void => {
  detach(plan, step)
  plan.fates.set(step.commit.id, [into])
}

/** Inserts a commit between `child`, which is no merge, and its parent. */
export const insertBelow = (plan: Plan, step: Step, child: Step): void => {
  step.parents = child.parents
  child.parents = [step]
  plan.steps.add(step)
}

/** Inserts a commit between `parent` and all its children. */
export const insertAbove = (plan: Plan, step: Step, parent: Step): void => {
  redirect(plan, parent, step)
  step.parents = [parent]
  plan.steps.add(step)
}
