// Finds the entries that make up a finished rebase, on jj.

import * as Effect from "effect/Effect"
import * as Iterable from "effect/Iterable"
import { toRaw } from "../../../git/plumbing/rawPaths.js"
import type { Operation } from "../../../jj/Jj.js"
import { workingCopyAt } from "../../../jj/transaction.js"
import type { RepoEffect } from "../../common.js"
import { tryDisk } from "../../folder.js"
import { parseSavedPosition, type SavedPosition } from "../../jj/savedPosition.js"
import { type Entry, isChange } from "../../journal/entry.js"
import { joinRebase } from "../rebase.js"
import { type JjHistory, recorded } from "./entries.js"
import { latestUndoable } from "./latest.js"
import { movedRefs } from "./log.js"

/** A saved position, if it is at a stop of a rebase. */
const stopIn = (text: string | null | undefined): SavedPosition | null => {
  const saved = parseSavedPosition(text ?? "")
  return saved?.stopped?.operation === "rebase" && saved.stopped.pick === undefined ? saved : null
}

/** The operations and the entries since the write that began the rebase. Only jj's log tells which were taken back. */
const sinceStart = (history: JjHistory, last: Operation) =>
  Effect.gen(function* () {
    const isLater = ({ snapshot, transaction }: Operation) =>
      snapshot || transaction === null || transaction.id === last.transaction?.id || stopIn(transaction.note) !== null
    const { first, seen } = yield* latestUndoable(history, "undo", isLater)
    const operations = first === undefined ? [] : seen.slice(0, seen.indexOf(first) + 1)
    const ids = new Set(operations.map(({ id }) => id))
    const all = Iterable.map(recorded(history), ({ entry }) => entry)
    const entries = yield* tryDisk(() => [...Iterable.takeWhile(all, ({ jj }) => ids.has(jj?.after.operation ?? ""))])
    return { operations, entries: entries.reverse() }
  })

/** Whether a tag or another branch has changed meanwhile. jj goes back as a whole, and would take that along. */
const hasOtherRefs = (
  history: JjHistory,
  { branch, stopped }: SavedPosition,
  operations: ReadonlyArray<Operation>,
  whole: Entry,
) =>
  Effect.gen(function* () {
    if (whole.jj === undefined || operations.some(({ description }) => /^(set|delete) tag/.test(description)))
      return true
    const own = [
      branch,
      ...[stopped?.followers, stopped?.stack?.branches].flatMap((all = []) => all.map((it) => it.name)),
    ]
    const moved = yield* movedRefs(history, whole.jj.before.operation, whole.jj.after.operation)
    return [...moved, ...whole.refs].some(
      ({ name }) => name.startsWith("refs/") && !own.some((it) => name === `refs/heads/${it}`),
    )
  })

/** All since a rebase began, if the latest write, which began with the operation `last`, has finished one. */
export const wholeRebase = (history: JjHistory, last: Operation): RepoEffect<Entry | null> =>
  Effect.gen(function* () {
    const stop = stopIn(last.transaction?.note)
    if (stop === null) return null
    const { operations, entries } = yield* sinceStart(history, last)
    const end = entries.findLastIndex(({ jj }) => stopIn(jj?.before.position) !== null)
    const isWhole = entries[0]?.kind === "write" && stopIn(entries[0].jj?.before.position) === null
    if (end === -1 || !isWhole || parseSavedPosition(entries.at(-1)?.jj?.after.position ?? "")?.stopped) return null
    const [during, later] = [entries.slice(0, end + 1), entries.slice(end + 1)]
    if (later.some(({ kind, head }) => kind === "outside" && isChange(head))) return null

    const stops = during.flatMap(({ kind, jj }) => (kind !== "outside" && stopIn(jj?.after.position) ? (jj ?? []) : []))
    const conflicts = yield* Effect.forEach(stops, ({ after }) =>
      history.view.files.conflicts({ revision: workingCopyAt(after.operation) }),
    )
    const withoutEdits = later.map((entry) => (entry.kind === "outside" ? { ...entry, files: [] } : entry))
    const whole = joinRebase([...during, ...withoutEdits], new Set(conflicts.flat().map(({ path }) => toRaw(path))))
    return whole === null || (yield* hasOtherRefs(history, stop, operations, whole)) ? null : whole
  })
