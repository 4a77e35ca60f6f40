// A rewrite as a graph that is edited in memory: the commits to recreate, and the refs that follow them.
import * as Effect from "effect/Effect"
import { readCommit, type StoredCommit } from "../../../git/plumbing/commitObjects.js"
import { commitsBetween, octopusMergeBases } from "../../../git/plumbing/history.js"
import { refsContaining, shortName } from "../../../git/plumbing/refs.js"
import { alreadyPublished } from "../../branches/trunks.js"
import type { RepoEffect } from "../../common.js"
import { idsOf, shortId } from "../../compare/commits.js"
import type { Delta } from "../../git/merge.js"
import { repoError } from "../../RepoError.js"
import { treeOf } from "../../reader.js"
import { notCurrent } from "../refusals.js"
import type { Session } from "./session.js"

/** One commit to make. */
export interface PlanNode {
  /** The commit that it replaces, and whose author and message it takes. */
  readonly commit: StoredCommit
  /** Planned commits, or the ids of commits that stay as they are. */
  parents: ReadonlyArray<PlanNode | string>
  /** Applied in order to the new parent's tree; for a merge, to the new merge. */
  changes: ReadonlyArray<Delta>
  message?: string | undefined
  /** Raw paths that it must not hold. */
  without?: ReadonlyArray<string>
  /** Whether it is the new half of a split. Another planned commit is the one that replaces `commit`. */
  readonly extra?: true
}

/** A branch, or a detached HEAD, that moves with a planned commit. */
export interface MovingRef {
  readonly ref: string
  readonly from: string
  to: PlanNode | string | undefined
}

/** The commits that a rewrite can reach. One that nothing changes keeps its id. */
export interface RewritePlan {
  /** The commits, parents first. */
  readonly ids: ReadonlyArray<string>
  readonly nodes: Set<PlanNode>
  readonly followers: ReadonlyArray<MovingRef>
  /** For each commit that was squashed, split or dropped: its target, its two halves, or null. */
  readonly successors: Map<string, ReadonlyArray<PlanNode | null>>
  /** The planned commit for one of the commits that the plan was made for, or for a descendant. */
  readonly nodeOf: (id: string) => PlanNode
}

// A range walk depends on commit dates, which can be anything. `--contains` does not.
const requireUnpublished = ({ git, trunks }: Session, lowest: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const refs = trunks.map(({ ref }) => ref)
    for (const id of lowest) {
      const [ref] = yield* refsContaining(git, id, refs)
      if (ref !== undefined) return yield* alreadyPublished(id, `is on ${shortName(ref)}`)
    }
  })

/** The commits from these up to the head and the local branches, with their parents. */
const above = ({ git, store, head, branches }: Session, ids: ReadonlyArray<string>, lowest: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const tips = [...ids, head.id, ...idsOf(branches)]
    // The walk ends below the lowest of the commits, or where their lines meet.
    const [bottom] = lowest.length === 1 ? lowest : yield* octopusMergeBases(git, lowest)
    const bases = bottom === undefined ? [] : (yield* readCommit(store, bottom)).parents
    return yield* commitsBetween(git, bases, tips)
  })

/** The plan that keeps these commits and their descendants as they are. Commits on a remote's trunk are refused. */
export const planFor = (session: Session, ids: ReadonlyArray<string>): RepoEffect<RewritePlan> =>
  Effect.gen(function* () {
    const { store, head, branches } = session
    const commits = yield* Effect.forEach(ids, (id) => readCommit(store, id))
    const [reach, nodes] = [new Set(ids), new Map<string, PlanNode>()]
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
        return yield* repoError(
          "NotFound",
          `This shallow clone ends at ${shortId(id)}; run git fetch --unshallow first.`,
        )
      }
      const changes = parents.length > 1 ? [] : [{ from: yield* treeOf(session, parents[0]), to: commit.tree }]
      nodes.set(id, { commit, changes, parents: parents.map((parent) => nodes.get(parent) ?? parent) })
    }
    const refs = branches.some(({ current }) => current) ? branches : [...branches, { ref: "HEAD", id: head.id }]
    const followers = refs.flatMap(({ ref, id }) => (nodes.has(id) ? [{ ref, from: id, to: nodes.get(id) }] : []))
    const nodeOf = (id: string): PlanNode => {
      const node = nodes.get(id)
      if (node === undefined) throw new Error(`${id} is not in the plan.`)
      return node
    }
    const plan = { ids: [...nodes.keys()], nodes: new Set(nodes.values()), followers, successors: new Map(), nodeOf }
    const reached = new Set(followers.flatMap(({ to }) => to ?? []))
    for (const node of reached) for (const parent of node.parents) if (typeof parent !== "string") reached.add(parent)
    const stray = ids.find((id) => !reached.has(nodeOf(id)))
    return stray === undefined ? plan : yield* notCurrent(stray)
  })

/** A planned commit and its descendants. */
export const descendants = (plan: RewritePlan, node: PlanNode): ReadonlySet<PlanNode> => {
  const found = new Set([node])
  // As the plan was made, parents come before their children.
  for (const other of plan.nodes) {
    if (other.parents.some((parent) => typeof parent !== "string" && found.has(parent))) found.add(other)
  }
  return found
}

/** Moves the children of a planned commit, and the branches at it, to another. */
const redirect = (plan: RewritePlan, from: PlanNode, to: PlanNode | string | undefined): void => {
  for (const node of plan.nodes) {
    if (node.parents.includes(from))
      node.parents = node.parents.flatMap((parent) => (parent === from ? (to ?? []) : parent))
  }
  for (const follower of plan.followers) if (follower.to === from) follower.to = to
}

/** Unlinks a commit that is no merge: its children move to its parent. */
export const detach = (plan: RewritePlan, node: PlanNode): void => {
  plan.nodes.delete(node)
  redirect(plan, node, node.parents[0])
}

/** Removes a commit from the plan. `into` is the one that got its changes. */
export const remove = (plan: RewritePlan, node: PlanNode, into: PlanNode | null): void => {
  detach(plan, node)
  plan.successors.set(node.commit.id, [into])
}

/** Inserts a commit between `child`, which is no merge, and its parent. */
export const insertBelow = (plan: RewritePlan, node: PlanNode, child: PlanNode): void => {
  node.parents = child.parents
  child.parents = [node]
  plan.nodes.add(node)
}

/** Inserts a commit between `parent` and all its children. */
export const insertAbove = (plan: RewritePlan, node: PlanNode, parent: PlanNode): void => {
  redirect(plan, parent, node)
  node.parents = [parent]
  plan.nodes.add(node)
}
