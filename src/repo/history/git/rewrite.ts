// Carries a plan out: makes its commits, moves the branches together, and brings the index and the files along.

import * as Effect from "effect/Effect"
import { copyNotes, moveRefs, type RefMove } from "../../../git/history.js"
import { postRewrite } from "../../../git/hooks.js"
import { REWRITE_REASON, shortName } from "../../../git/refs.js"
import type { Edits } from "../../../git/treeObjects.js"
import * as Feedback from "../../../process/Feedback.js"
import type { Answer } from "../../common.js"
import { heldBranches } from "../../git/heldBranches.js"
import type { LockedIndex } from "../../git/indexLock.js"
import { quoted } from "../../messages.js"
import { repoError } from "../../RepoError.js"
import { treeOf } from "../../reader.js"
import { saveRefs } from "../../undo/recording.js"
import type { Rewrite } from "../history.js"
import { heldElsewhere, noCommitLeft } from "../refusals.js"
import type { Delta } from "./merge.js"
import { type Plan, successorsOf } from "./plan.js"
import { type Replayed, replay } from "./replay.js"
import type { Session } from "./session.js"
import { updateWorkingCopy } from "./workingCopy.js"

/** How a plan is carried out. */
export interface RewriteOptions {
  /** For the reflog. */
  readonly verb: string
  /** The lock, if the caller holds it already. */
  readonly index?: LockedIndex | undefined
  /** What changes in the files and the index, given the head's new tree. Default: what changes in the head. */
  readonly workingCopy?:
    | ((tree: string) => Answer<{ readonly files: Delta | null; readonly staged?: Delta }>)
    | undefined
  /** What the disk is known to hold. */
  readonly onDisk?: Edits | undefined
}

/** Refuses a branch that another worktree has checked out, or is rebasing. */
const requireFree = (session: Session, moves: ReadonlyArray<RefMove>) =>
  Effect.gen(function* () {
    const held = yield* heldBranches(session)
    for (const { ref } of moves) {
      const [branch, path] = [shortName(ref), held.get(ref)]
      if (path === undefined) continue
      return yield* path === null
        ? repoError(
            "InUse",
            `The branch ${quoted(branch)} is being rebased in another worktree; finish or abort that first.`,
          )
        : heldElsewhere(branch, path)
    }
  })

const movesOf = ({ followers }: Plan, idOf: Replayed): Answer<ReadonlyArray<RefMove>> =>
  Effect.map(
    Effect.forEach(followers, ({ ref, from, to }) =>
      to === undefined ? noCommitLeft(shortName(ref)) : Effect.succeed({ ref, from, to: idOf(to) }),
    ),
    (moves) => moves.filter(({ from, to }) => from !== to),
  )

/** The answer of a rewrite that had nothing to do. */
export const unchanged = ({ branches, head }: Session): Rewrite => {
  const ref = branches.find(({ current }) => current)?.ref
  return {
    branch: ref === undefined ? null : shortName(ref),
    head: head.id,
    previousHead: head.id,
    rewritten: [],
    branches: [],
  }
}

export const rewrite = (session: Session, plan: Plan, options: RewriteOptions): Answer<Rewrite> =>
  Effect.gen(function* () {
    const { git, head, store } = session
    const idOf = yield* replay(session, plan)
    const moves = yield* movesOf(plan, idOf)
    const current = session.branches.find((branch) => branch.current)?.ref ?? "HEAD"
    const newHead = moves.find(({ ref }) => ref === current)?.to ?? head.id
    const moved = { from: head.tree, to: yield* treeOf(session, newHead) }
    const change = { files: moved, staged: moved, ...(options.workingCopy && (yield* options.workingCopy(moved.to))) }
    yield* Effect.all([requireFree(session, moves), store.flush], { concurrency: 2 })
    const branches = moves.map(({ ref }) => ref).filter((ref) => ref !== "HEAD")
    yield* saveRefs(session.hasNotes ? [...branches, "refs/notes/"] : branches)

    const rewritten = plan.ids
      .flatMap((from) => successorsOf(plan, from).map((step) => ({ from, to: step && idOf(step) })))
      .filter(({ from, to }) => from !== to)
    const pairs = rewritten.flatMap(({ from, to }) => (to === null ? [] : `${from} ${to}\n`)).join("")
    const notes = session.hasNotes ? copyNotes(git, pairs, { all: !session.choosesNotes }) : Effect.void
    // A forced push knows what was rewritten from the reflog entries that start like this.
    const reason = `${REWRITE_REASON}: ${options.verb}`
    const back = moves.map(({ ref, from, to }) => ({ ref, from: to, to: from }))
    const refs = {
      head: newHead,
      move: Effect.catchIf(
        Effect.zipRight(notes, moveRefs(git, moves, reason)),
        (error) => error._tag === "ProcessExit" && error.stderr.includes("but expected"),
        () => repoError("Locked", "Another process moved a branch during the rewrite; try again."),
      ),
      moveBack: moveRefs(git, back, "vcs undo: a rewrite that failed"),
    }
    yield* updateWorkingCopy(session, { ...change, refs, index: options.index, onDisk: options.onDisk })

    if (pairs !== "" && (yield* session.mayHaveHook("post-rewrite"))) {
      const headOnly = rewritten.every(({ from }) => from === head.id)
      // The rewrite has happened, whatever becomes of this.
      yield* Effect.catchAll(postRewrite(session.client, session.fs, headOnly ? "amend" : "rebase", pairs), (error) =>
        Feedback.notice(`The post-rewrite hook did not run: ${error.message}`),
      )
    }
    return {
      ...unchanged(session),
      head: newHead,
      rewritten,
      branches: moves.flatMap(({ ref, to }) => (ref === "HEAD" ? [] : [{ name: shortName(ref), id: to }])),
    }
  })
