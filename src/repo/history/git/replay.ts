// Makes the commits of a plan. Nothing points to them yet, so a conflict leaves the repository as it was.
import * as Effect from "effect/Effect"
import {
  addCommit,
  type CommitContent,
  decoded,
  isSignature,
  signCommit,
  withMessage,
} from "../../../git/commitObjects.js"
import { mergeCommits } from "../../../git/mergeTree.js"
import { fromRaw } from "../../../git/rawPaths.js"
import { editTree } from "../../../git/treeObjects.js"
import * as Feedback from "../../../process/Feedback.js"
import type { Answer } from "../../common.js"
import type { Delta } from "../../git/merge.js"
import { treeOf } from "../../reader.js"
import { wouldConflict } from "../refusals.js"
import type { Plan, Step } from "./plan.js"
import type { Session } from "./session.js"

/** The new id of a planned commit. An id stays itself. */
export type Replayed = (step: Step | string) => string

const parentsFirst = (plan: Plan): ReadonlyArray<Step> => {
  const ordered = new Set<Step>()
  const waiting = [...plan.steps].reverse()
  for (let step = waiting.pop(); step !== undefined; step = waiting.pop()) {
    const missing = step.parents.filter((parent) => typeof parent !== "string").filter((it) => !ordered.has(it))
    if (missing.length === 0) ordered.add(step)
    else waiting.push(step, ...missing)
  }
  return [...ordered]
}

/**
 * The starting tree and the changes that recreate a merge. Its own changes are its diff from git's merge of its
 * parents. If either merge of parents conflicts, the old tree keeps the resolution, and takes in each parent's changes.
 */
const remerge = (session: Session, { commit }: Step, parents: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const changes = yield* Effect.forEach(commit.parents, (old, index) =>
      Effect.all({ from: treeOf(session, old), to: treeOf(session, parents[index]) }),
    )
    const [[a, b], [c, d, octopus]] = [commit.parents, parents]
    const resolved = { start: commit.tree, changes }
    if (!a || !b || !c || !d || octopus || changes.every(({ from, to }) => from === to)) return resolved
    yield* session.store.flush
    const [before, after] = yield* Effect.all([mergeCommits(session.git, a, b), mergeCommits(session.git, c, d)], {
      concurrency: 2,
    })
    return before.clean && after.clean
      ? { start: after.tree, changes: [{ from: before.tree, to: commit.tree }] }
      : resolved
  })

const treeFor = (session: Session, step: Step, parents: ReadonlyArray<string>): Answer<string> =>
  Effect.gen(function* () {
    const { commit, without = [] } = step
    const removals = new Map(without.map((path) => [path, null]))
    const strip = (tree: string) => editTree(session.store, tree, removals)
    const { start, changes }: { start: string; changes: ReadonlyArray<Delta> } =
      commit.parents.length > 1
        ? yield* remerge(session, step, parents)
        : { start: yield* treeOf(session, parents[0]), changes: [] }
    let tree = yield* strip(start)
    for (const { from, to } of [...changes, ...step.changes]) {
      const merged = yield* session.merge(tree, { from: yield* strip(from), to: yield* strip(to) })
      if (!merged.clean) {
        const description = decoded(commit, commit.message)
        return yield* wouldConflict({ id: commit.id, description }, merged.conflicts.map(fromRaw))
      }
      tree = merged.tree
    }
    return tree
  })

/** A signature covers the old content, a merged tag vouches for an old parent, and a change id names one commit. */
const headersFor = ({ commit, extra }: Step, parents: ReadonlyArray<string>): ReadonlyArray<string> =>
  commit.headers.filter((header) => {
    const tagged = /^mergetag object (\w+)/.exec(header)?.[1]
    if (tagged !== undefined) return parents.includes(tagged)
    return !isSignature(header) && !(extra && header.startsWith("change-id "))
  })

const save = ({ store, git, signs }: Session, content: CommitContent): Answer<string> =>
  signs ? Effect.zipRight(store.flush, signCommit(git, content)) : Effect.sync(() => addCommit(store, content))

export const replay = (session: Session, plan: Plan): Answer<Replayed> =>
  Effect.gen(function* () {
    const made = new Map<Step, string>()
    const idOf: Replayed = (step) => (typeof step === "string" ? step : (made.get(step) ?? step.commit.id))
    session.expect([...plan.steps].flatMap(({ changes }) => changes.flatMap(({ from, to }) => [from, to])))
    for (const step of parentsFirst(plan)) {
      const { commit, message } = step
      const moved = step.parents.map(idOf)
      const tree = yield* treeFor(session, step, moved)
      // A merge whose side has lost all its commits can be left with the same parent twice.
      const parents = [...new Set(moved)]
      const kept = { ...commit, tree, parents, committer: session.committer, headers: headersFor(step, parents) }
      const content = message === undefined ? kept : withMessage(kept, message)
      const same = tree === commit.tree && content.message === commit.message && `${parents}` === `${commit.parents}`
      if (same && !step.extra) continue
      made.set(step, yield* save(session, content))
    }
    if (!session.signs && [...made.keys()].some(({ commit }) => commit.headers.some(isSignature))) {
      yield* Feedback.notice("Signed commits were rewritten without signatures, since commit.gpgSign is off.")
    }
    return idOf
  })
