// Carries a plan out: makes its commits, moves the branches together, and brings the index and the files along.

import * as Effect from "effect/Effect"
import { COPIED_NOTES, copyNotes } from "../../../git/history.js"
import { postRewrite } from "../../../git/hooks.js"
import { REWRITE_REASON, shortName } from "../../../git/refs.js"
import type { Edits } from "../../../git/treeObjects.js"
import * as Feedback from "../../../process/Feedback.js"
import type { Answer } from "../../common.js"
import { carry } from "../../git/carry.js"
import { requireResolved } from "../../git/context.js"
import type { Delta } from "../../git/merge.js"
import { treeOf } from "../../reader.js"
import { loggedAs } from "../../transaction/ownChanges.js"
import type { Rewrite } from "../history.js"
import { noCommitLeft } from "../refusals.js"
import type { Ends } from "../requests.js"
import { type Plan, successorsOf } from "./plan.js"
import { replay } from "./replay.js"
import type { Session } from "./session.js"

/** How a plan is carried out. */
export interface RewriteOptions {
  /** For the reflog. */
  readonly verb: string
  /** What changes in the files and the index, given the head's new tree. Default: what changes in the head. */
  readonly workingCopy?:
    | ((tree: string) => Answer<{ readonly files: Delta | null; readonly staged?: Delta }>)
    | undefined
  /** Can refuse, once it is known where the head and the branches would go. */
  readonly check?: ((ends: Ends) => Answer<void>) | undefined
  /** What the disk is known to hold. */
  readonly onDisk?: Edits | undefined
}

/** Makes a plan's commits, and tells where the refs and the head would go. */
export const prepare = (session: Session, plan: Plan) =>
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
  }
}

export const rewrite = (session: Session, plan: Plan, options: RewriteOptions): Answer<Rewrite> =>
  Effect.gen(function* () {
    const { tx, head } = session
    const { idOf, refs, head: newHead, isDetached } = yield* prepare(session, plan)
    if (options.check) yield* options.check([{ from: head.id, to: newHead }, ...refs])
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
        ...(yield* carry(tx, { head: head.tree, files, staged, onDisk: options.onDisk })),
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
      .flatMap((from) => successorsOf(plan, from).map((step) => ({ from, to: step && idOf(step) })))
      .filter(({ from, to }) => from !== to)
    const pairs = rewritten.flatMap(({ from, to }) => (to === null ? [] : `${from} ${to}\n`)).join("")
    const command = rewritten.every(({ from }) => from === head.id) ? "amend" : "rebase"
    if (pairs !== "" && session.hasNotes) {
      const footprint = { refs: ["refs/notes/"], otherRef: loggedAs(tx, COPIED_NOTES).otherRef }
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
    }
  })
