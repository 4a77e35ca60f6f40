import * as Effect from "effect/Effect"
import { commitId } from "../../../jj/quote.js"
import type { Answer } from "../../common.js"
import { refuseDroppingMergeChanges } from "../../git/mergeChanges.js"
import type { Writer } from "../../jj/context.js"
import { afterRewrite, checkRebase } from "../../jj/hooks.js"
import type { Position } from "../../jj/position.js"
import { isAncestor, orRoot, resolve } from "../../jj/revisions.js"
import { carry, requireIdentity, requireUntouched } from "../../jj/steps.js"
import type { Integration, RebaseOptions } from "../integrate.js"
import { notAnAncestor, noticeEditsAside, withRewritten } from "../results.js"
import { restoreEdits, shelterEdits } from "./edits.js"
import { begin, fastForward, parentChange, proceed, upToDate } from "./steps.js"

/** Once a rebase from this position is over, brings back its edits and tells what it rewrote. */
export const finishRebase = (writer: Writer, { pin }: Position, result: Integration): Answer<Integration> =>
  Effect.gen(function* () {
    if (result.outcome === "conflicts") return result
    const conflicts = yield* restoreEdits(writer, pin)
    const done = yield* withRewritten((yield* writer.store).git, result)
    yield* afterRewrite(writer, "rebase", done)
    return conflicts.length === 0 ? done : { ...done, outcome: "conflicts", conflicts }
  })

/** Replays the current branch on a revision. */
export const rebase = (writer: Writer, position: Position, onto: string, options: RebaseOptions): Answer<Integration> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    const { from: start, id, base } = yield* begin(writer, position, onto)
    const after = options.from === undefined ? null : (yield* resolve(writer, options.from)).id
    if (after !== null && (start.head === null || !(yield* isAncestor(writer, after, start.head)))) {
      return yield* notAnAncestor(options.from ?? after)
    }
    if (start.head === id) return upToDate(start)
    const range = `((${commitId(id)} | ${orRoot(after)})..${orRoot(start.head)})`
    const all = yield* view.commits({ revset: range, reversed: true })
    const commits = all.filter(({ parents }) => parents.length < 2)
    if (all[0]?.parents[0] === id && commits.length === all.length) return upToDate(start)
    if (commits.length < all.length) {
      const merges = yield* view.commits({ revset: `${range} & merges() ~ empty()` })
      yield* refuseDroppingMergeChanges(yield* writer.store, merges, id)
    }

    yield* checkRebase(writer, start, id)
    const left = after ?? base
    const from = yield* shelterEdits(writer, start, start.pin, { from: orRoot(left), to: commitId(id) })
    if (commits.length === 0) return yield* finishRebase(writer, from, yield* fastForward(writer, from, id))
    yield* Effect.zipRight(requireIdentity(from), requireUntouched(writer, from, left, id))
    const empty = new Set((yield* view.commits({ revset: `${range} & empty()` })).map((commit) => commit.id))

    // jj's rebase keeps change ids, but also keeps merges and drags along whatever else is on the commits. Then, to
    // leave the rest alone as git does, they are copied one by one.
    const copied =
      commits.length < all.length ||
      all.some(({ bookmarks }) => bookmarks.some((name) => name !== from.branch)) ||
      (yield* view.count(`(${range}:: ~ ${range} ~ @) | ${range} & (immutable() | working_copies())`)) > 0
    if (copied) {
      yield* carry(writer, from, commitId(id))
      for (const commit of commits) yield* jj.duplicate(commitId(commit.id), { before: "@" })
    } else yield* jj.rebase({ source: `roots(${range})`, onto: commitId(id) })

    const made = yield* view.commits({ revset: `${commitId(id)}..@-`, reversed: true })
    const keep = made.filter((_, index) => empty.has(commits[index]?.id ?? "")).map((commit) => commit.changeId)
    const tip = yield* parentChange(writer)
    const result = yield* proceed(writer, from, { operation: "rebase", tip, onto: id, copied, keep })
    if (result.outcome === "conflicts" && from !== start) yield* noticeEditsAside
    return yield* finishRebase(writer, from, result)
  })
