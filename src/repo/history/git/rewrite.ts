// Carries a plan out: makes its commits, moves the branches together, and brings the index and the files along.
import * as Effect from "effect/Effect"
import {
  addCommit,
  COPIED_NOTES,
  type CommitContent,
  copyNotes,
  decodeCommitText,
  isSignature,
  signCommit,
  withMessage,
} from "../../../git/plumbing/commitObjects.js"
import { postRewrite } from "../../../git/plumbing/hooks.js"
import { mergeCommits } from "../../../git/plumbing/merge.js"
import { fromRaw } from "../../../git/plumbing/rawPaths.js"
import { REWRITE_REASON, shortName } from "../../../git/plumbing/refs.js"
import { type Edits, editTree } from "../../../git/plumbing/treeObjects.js"
import * as Feedback from "../../../process/Feedback.js"
import type { RepoEffect } from "../../common.js"
import { planCarryingEdits } from "../../git/carry.js"
import { requireResolved } from "../../git/context.js"
import type { Delta } from "../../git/merge.js"
import { treeOf } from "../../reader.js"
import { movesLoggedAs } from "../../transaction/ownChanges.js"
import type { Rewrite } from "../history.js"
import { noCommitLeft, wouldConflict } from "../refusals.js"
import { hasSameTree, type MovedTips } from "../requests.js"
import type { PlanNode, RewritePlan } from "./plan.js"
import type { Session } from "./session.js"

const parentsFirst = (plan: RewritePlan): ReadonlyArray<PlanNode> => {
  const ordered = new Set<PlanNode>()
  const waiting = [...plan.nodes].reverse()
  for (let node = waiting.pop(); node !== undefined; node = waiting.pop()) {
    const missing = node.parents.filter((parent) => typeof parent !== "string").filter((it) => !ordered.has(it))
    if (missing.length === 0) ordered.add(node)
    else waiting.push(node, ...missing)
  }
  return [...ordered]
}

/**
 * The starting tree and the changes that recreate a merge. Its own changes are its diff from git's merge of its
 * parents. If either merge of parents conflicts, the old tree keeps the resolution, and takes in each parent's changes.
 */
const remerge = (session: Session, { commit }: PlanNode, parents: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const changes = yield* Effect.forEach(commit.parents, (old, index) =>
      Effect.all({ from: treeOf(session, old), to: treeOf(session, parents[index]) }),
    )
    const [[a, b], [c, d, octopus]] = [commit.parents, parents]
    const resolved = { start: commit.tree, changes }
    if (!a || !b || !c || !d || octopus || changes.every(({ from, to }) => from === to)) return resolved
    yield* session.store.flush
    const [before, after] = yield* Effect.all([mergeCommits(session, [a, b]), mergeCommits(session, [c, d])], {
      concurrency: 2,
    })
    return before.clean && after.clean
      ? { start: after.tree, changes: [{ from: before.tree, to: commit.tree }] }
      : resolved
  })

const treeFor = (session: Session, node: PlanNode, parents: ReadonlyArray<string>): RepoEffect<string> =>
  Effect.gen(function* () {
    const { commit, without = [] } = node
    const removals = new Map(without.map((path) => [path, null]))
    const strip = (tree: string) => editTree(session.store, tree, removals)
    const { start, changes }: { start: string; changes: ReadonlyArray<Delta> } =
      commit.parents.length > 1
        ? yield* remerge(session, node, parents)
        : { start: yield* treeOf(session, parents[0]), changes: [] }
    let tree = yield* strip(start)
    for (const { from, to } of [...changes, ...node.changes]) {
      const merged = yield* session.merge(tree, { from: yield* strip(from), to: yield* strip(to) })
      if (!merged.clean) {
        const description = decodeCommitText(commit, commit.message)
        return yield* wouldConflict({ id: commit.id, description }, merged.conflicts.map(fromRaw))
      }
      tree = merged.tree
    }
    return tree
  })

/** A signature covers the old content, a merged tag vouches for an old parent, and a change id names one commit. */
const headersFor = ({ commit, extra }: PlanNode, parents: ReadonlyArray<string>): ReadonlyArray<string> =>
  commit.headers.filter((header) => {
    const tagged = /^mergetag object (\w+)/.exec(header)?.[1]
    if (tagged !== undefined) return parents.includes(tagged)
    return !isSignature(header) && !(extra && header.startsWith("change-id "))
  })

const save = ({ store, git, signs }: Session, content: CommitContent): RepoEffect<string> =>
  signs ? Effect.zipRight(store.flush, signCommit(git, content)) : Effect.sync(() => addCommit(store, content))

/** Makes a plan's commits, and gives their ids. No ref points to them yet, so a conflict changes nothing. */
const replay = (session: Session, plan: RewritePlan) =>
  Effect.gen(function* () {
    const made = new Map<PlanNode, string>()
    const idOf = (node: PlanNode | string) => (typeof node === "string" ? node : (made.get(node) ?? node.commit.id))
    session.expect([...plan.nodes].flatMap(({ changes }) => changes.flatMap(({ from, to }) => [from, to])))
    for (const node of parentsFirst(plan)) {
      const { commit, message } = node
      const moved = node.parents.map(idOf)
      const tree = yield* treeFor(session, node, moved)
      // A merge whose side has lost all its commits can be left with the same parent twice.
      const parents = [...new Set(moved)]
      const kept = { ...commit, tree, parents, committer: session.committer, headers: headersFor(node, parents) }
      const content = message === undefined ? kept : withMessage(kept, message)
      const same = tree === commit.tree && content.message === commit.message && `${parents}` === `${commit.parents}`
      if (same && !node.extra) continue
      made.set(node, yield* save(session, content))
    }
    if (!session.signs && [...made.keys()].some(({ commit }) => commit.headers.some(isSignature))) {
      yield* Feedback.notice("Signed commits were rewritten without signatures, since commit.gpgSign is off.")
    }
    return idOf
  })

/** How a plan is carried out. */
export interface RewriteOptions {
  /** For the reflog. */
  readonly verb: string
  /** What changes in the files and the index, given the head's new tree. Default: what changes in the head. */
  readonly workingCopy?:
    | ((tree: string) => RepoEffect<{ readonly files: Delta | null; readonly staged?: Delta }>)
    | undefined
  /** Can refuse, once it is known where the head and the branches would go. */
  readonly check?: ((ends: MovedTips) => RepoEffect<void>) | undefined
  /** What the disk is known to hold. */
  readonly onDisk?: Edits | undefined
}

/** Makes a plan's commits, and tells where the refs and the head would go. */
export const prepare = (session: Session, plan: RewritePlan) =>
  Effect.gen(function* () {
    const idOf = yield* replay(session, plan)
    const all = yield* Effect.forEach(plan.followers, ({ ref, from, to }) =>
      to === undefined ? noCommitLeft(shortName(ref)) : Effect.succeed({ name: ref, from, to: idOf(to) }),
    )
    const current = session.branches.find((branch) => branch.current)?.ref ?? "HEAD"
    return {
      idOf,
      refs: all.filter(({ name, from, to }) => name !== "HEAD" && from !== to),
      head: all.find(({ name }) => name === current)?.to ?? session.head.id,
      isDetached: current === "HEAD",
    }
  })

/** The result of a rewrite that had nothing to do. */
export const unchanged = ({ branches, head }: Session): Rewrite => {
  const ref = branches.find(({ current }) => current)?.ref
  return {
    branch: ref === undefined ? null : shortName(ref),
    head: head.id,
    previousHead: head.id,
    rewritten: [],
    branches: [],
    sameTree: true,
  }
}

export const rewrite = (session: Session, plan: RewritePlan, options: RewriteOptions): RepoEffect<Rewrite> =>
  Effect.gen(function* () {
    const { tx, head } = session
    const { idOf, refs, head: newHead, isDetached } = yield* prepare(session, plan)
    if (options.check) yield* options.check([{ from: head.id, to: newHead }, ...refs])
    const sameTree = yield* hasSameTree(session, { from: head.id, to: newHead }, refs)
    const moved = { from: head.tree, to: yield* treeOf(session, newHead) }
    const { files, staged } = {
      files: moved,
      staged: moved,
      ...(options.workingCopy && (yield* options.workingCopy(moved.to))),
    }
    const isStill = [files, staged].every((delta) => delta === null || delta.from === delta.to)
    yield* Effect.gen(function* () {
      if (!isStill) yield* Effect.zipRight(tx.lockIndex, requireResolved(tx))
      yield* tx.apply({
        ...(yield* planCarryingEdits(tx, { head: head.tree, files, staged, onDisk: options.onDisk })),
        refs,
        head:
          isDetached && newHead !== head.id
            ? { before: { ref: null, id: head.id }, after: { ref: null, id: newHead } }
            : undefined,
        // A forced push knows what was rewritten from the reflog entries that start like this.
        reason: `${REWRITE_REASON}: ${options.verb}`,
      })
    }).pipe(Effect.scoped)

    const rewritten = plan.ids
      .flatMap((from) =>
        (plan.successors.get(from) ?? [plan.nodeOf(from)]).map((node) => ({ from, to: node && idOf(node) })),
      )
      .filter(({ from, to }) => from !== to)
    const pairs = rewritten.flatMap(({ from, to }) => (to === null ? [] : `${from} ${to}\n`)).join("")
    const command = rewritten.every(({ from }) => from === head.id) ? "amend" : "rebase"
    if (pairs !== "" && session.hasNotes) {
      const footprint = { refs: ["refs/notes/"], otherRef: movesLoggedAs(tx, COPIED_NOTES).otherRef }
      yield* tx.run(footprint, ({ git }) => copyNotes(git, pairs, { all: !session.choosesNotes, command }))
    }
    if (pairs !== "" && (yield* session.hasHook("post-rewrite"))) {
      // The rewrite has happened, whatever becomes of this.
      yield* Effect.catchAll(postRewrite(tx.git, tx.client.version, tx.fs, command, pairs), (error) =>
        Feedback.notice(`The post-rewrite hook did not run: ${error.message}`),
      )
    }
    return {
      ...unchanged(session),
      head: newHead,
      rewritten,
      branches: refs.map(({ name, to }) => ({ name: shortName(name), id: to })),
      sameTree,
    }
  })
