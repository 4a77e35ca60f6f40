// Continuing and aborting a restack on jj. Its commits are made at once; it then stops at each conflicted one, as a
// rebase does.
import * as Effect from "effect/Effect"
import { changeId, commitId, union } from "../../../jj/quote.js"
import { localTips } from "../../branches/jj/list.js"
import type { Answer } from "../../common.js"
import { conflictsAt } from "../../conflicts/jj.js"
import type { Writer } from "../../jj/context.js"
import { afterRewrite } from "../../jj/hooks.js"
import { type Stopped, type StoppedStack, writePin } from "../../jj/pin.js"
import { locate, moved, type Position } from "../../jj/position.js"
import { localSide } from "../../jj/revisions.js"
import { carry, isAnchored, restoreFiles } from "../../jj/steps.js"
import type { Aborted, Integration } from "../integrate.js"
import { withRewritten } from "../results.js"
import { restoreEdits } from "./autostash.js"

/** A restack under way. `tip` is the head's change. */
export type Restacking = Omit<Stopped, "at"> & { readonly stack: StoppedStack }

const bases = ({ onto }: StoppedStack): string => union(onto.map(commitId))

/** The new commits. */
const restacked = (stack: StoppedStack): string =>
  `(${bases(stack)}..${union(stack.branches.map(({ name }) => localSide(name)))})`

/** Where the head has gone: with its branch, else with its change, unless it was not in the stack. */
const newHead = ({ branch, pin: { head } }: Position, { stack, tip }: Restacking): string =>
  stack.branches.some(({ name, id }) => name === branch && id === head)
    ? localSide(branch ?? "")
    : `coalesce(${changeId(tip)} & ${restacked(stack)}::, ${commitId(head ?? "")})`

/** Stops at the next conflicted commit, or finishes. */
export const proceedRestack = (writer: Writer, from: Position, plan: Restacking): Answer<Integration> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    const made = restacked(plan.stack)
    const here = yield* locate(writer)
    const [next] = yield* view.commits({ revset: `roots(${made} & conflicts())`, reversed: true })
    if (next !== undefined) {
      yield* isAnchored(here) ? jj.new({ onto: commitId(next.id) }) : carry(writer, here, commitId(next.id))
      yield* writePin(writer, { branch: from.branch, head: from.pin.head, stopped: { ...plan, at: next.changeId } })
      const there = yield* locate(writer)
      return { outcome: "conflicts", ...moved(from, there), conflicts: yield* conflictsAt(writer, there) }
    }
    const [home] = isAnchored(here) ? [] : yield* view.commits({ revset: newHead(from, plan) })
    if (home !== undefined && home.id !== here.status.parent?.id) yield* carry(writer, here, commitId(home.id))
    yield* jj.abandon(`${made} & empty() ~ @ ~ ${union(plan.keep.map(changeId))}`, { retainBookmarks: true })
    const [head] = yield* view.commits({ revset: "first_parent(@)" })
    const now = { branch: from.branch, head: head?.id ?? null }
    yield* writePin(writer, now)
    const conflicts = yield* restoreEdits(writer, from.pin)
    const outcome = conflicts.length === 0 ? "completed" : "conflicts"
    const before = plan.stack.branches.filter(({ name, id }) => name !== from.branch || id !== from.pin.head)
    const others = { before, now: localTips(yield* view.bookmarks.list) }
    const result = { outcome, ...now, previousHead: from.pin.head, conflicts } as const
    const done = yield* withRewritten((yield* writer.store).git, result, others)
    return yield* Effect.as(afterRewrite(writer, "rebase", done), done)
  })

/** Restores every branch, with whatever else was built on its commits. */
export const abortRestack = (writer: Writer, from: Position, stack: StoppedStack): Answer<Aborted> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    const { branch, head } = from.pin
    yield* restoreFiles(writer, from.status.parent?.conflicts ?? [])
    const old = `(${bases(stack)}..${union(stack.branches.map(({ id }) => commitId(id)))})`
    const [made, originals] = yield* Effect.all([
      view.commits({ revset: `${restacked(stack)} ~ ${old}` }),
      view.commits({ revset: old }),
    ])
    const dropped = union(made.map(({ id }) => commitId(id)))
    for (const { name, id } of stack.branches) yield* jj.bookmarks.set(name, commitId(id), { allowBackwards: true })
    const originalOf = (id: string) =>
      originals.find(({ changeId }) => changeId === made.find((commit) => commit.id === id)?.changeId)?.id ?? id
    for (const { id, bookmarks } of made.filter(({ id }) => originalOf(id) !== id)) {
      for (const name of bookmarks.filter((name) => !stack.branches.some((it) => it.name === name))) {
        yield* jj.bookmarks.set(name, commitId(originalOf(id)), { allowBackwards: true })
      }
    }
    yield* carry(writer, yield* locate(writer), commitId(head ?? ""))
    for (const { changeId: change, parents } of yield* view.commits({ revset: `${dropped}+ ~ ${dropped}` })) {
      const source = `${changeId(change)} & ${dropped}+`
      yield* jj.rebase({ source, onto: parents.map((id) => commitId(originalOf(id))) })
    }
    yield* jj.abandon(dropped, { retainBookmarks: true })
    const [back] = yield* view.commits({ revset: "first_parent(@)" })
    const now = { branch, head: back?.id ?? head }
    yield* writePin(writer, now)
    yield* restoreEdits(writer, from.pin)
    return { aborted: "rebase", ...moved(from, now) }
  })
