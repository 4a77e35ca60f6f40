// Finds the entries that make up a finished rebase, on jj.

import * as Effect from "effect/Effect"
import { toRaw } from "../../../git/plumbing/rawPaths.js"
import type { Operation } from "../../../jj/Jj.js"
import { workingCopyAt } from "../../../jj/transaction.js"
import type { RepoEffect } from "../../common.js"
import { tryDisk } from "../../folder.js"
import { parseSavedPosition } from "../../jj/savedPosition.js"
import { type Entry, isChange } from "../../journal/entry.js"
import { joinRebase } from "../rebase.js"
import { type JjHistory, recorded } from "./entries.js"

/** The head that a rebase began at, if a saved position is at one of its stops. */
const startOf = (text: string | null | undefined): string | null => {
  const saved = parseSavedPosition(text ?? "")
  return saved?.stopped?.operation === "rebase" && saved.stopped.pick === undefined ? saved.head : null
}

/** The entries since the write that stopped a rebase of `start` for the first time, oldest first. */
const entriesSince = (history: JjHistory, start: string): ReadonlyArray<Entry> => {
  const entries: Array<Entry> = []
  for (const { entry } of recorded(history)) {
    entries.unshift(entry)
    const [before, after] = [startOf(entry.jj?.before.position), startOf(entry.jj?.after.position)]
    // An undo by jj's own log is recorded as a write.
    const isWrite = entry.kind === "write" && !["undo", "redo"].includes(entry.description)
    if (before === null && after === start && isWrite) return entries
  }
  return []
}

/** All since a rebase began, if the latest write, which began with `first`, has finished one. */
export const wholeRebase = (history: JjHistory, first: Operation): RepoEffect<Entry | null> =>
  Effect.gen(function* () {
    const start = startOf(first.transaction?.note)
    const entries = start === null ? [] : yield* tryDisk(() => entriesSince(history, start))
    const end = entries.findLastIndex(({ jj }) => startOf(jj?.before.position) !== null)
    const now = parseSavedPosition(entries.at(-1)?.jj?.after.position ?? "")
    if (end === -1 || now?.stopped !== undefined) return null
    const [during, later] = [entries.slice(0, end + 1), entries.slice(end + 1)]
    if (later.some(({ kind, head }) => kind === "outside" && isChange(head))) return null

    const stops = during.flatMap(({ kind, jj }) =>
      kind !== "outside" && startOf(jj?.after.position) ? (jj ?? []) : [],
    )
    const conflicts = yield* Effect.forEach(stops, ({ after }) =>
      history.view.files.conflicts({ revision: workingCopyAt(after.operation) }),
    )
    const withoutEdits = later.map((entry) => (entry.kind === "outside" ? { ...entry, files: [] } : entry))
    return joinRebase([...during, ...withoutEdits], new Set(conflicts.flat().map(({ path }) => toRaw(path))))
  })
