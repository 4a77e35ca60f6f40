// Finds the operations that make up a finished rebase, on git.

import type { Source } from "../../checkpoint/source.js"
import { changesContent, type Entry, isChange } from "../../journal/entry.js"
import { joinRebase } from "../rebase.js"
import { type JournalOperation, operations } from "./log.js"

const leftConflicted = ({ index }: Entry): ReadonlyArray<string> =>
  index.flatMap(({ name, after }) => (after.some((stage) => / [1-3]$/.test(stage)) ? name : []))

/** The whole rebase that an operation has finished, or null if it finished none that we began. */
export const wholeRebase = (source: Source, last: JournalOperation): JournalOperation | null => {
  const end = last.entry
  if (end?.operation.before !== "rebase" || end.operation.after !== null) return null
  const parts: Array<JournalOperation & { readonly entry: Entry }> = []
  for (const operation of operations(source, () => true)) {
    if (parts.length === 0 && operation.id !== last.id) continue
    const { entry, undone, interleaved } = operation
    if (entry === null || entry.outcome !== "done" || interleaved.length > 0) return null
    // An undo and what it took back cancel out, and a tag or a branch that was made meanwhile stays.
    const isApart = entry.kind === "write" && !changesContent({ ...entry, refs: [] })
    if (undone || entry.reverses !== null || isApart) continue
    parts.unshift({ ...operation, entry })
    if (parts.length > 1 && isChange(entry.operation)) break
  }
  const [first] = parts
  if (first?.entry.kind !== "write" || first.entry.operation.after !== "rebase") return null
  const entries = parts.map(({ entry }) => entry)
  const entry = joinRebase(entries, new Set(entries.flatMap(leftConflicted)))
  if (entry === null || isChange(entry.operation)) return null
  const own = parts.filter(({ isOutside }) => !isOutside)
  return { ...first, entry, dirs: own.flatMap(({ dirs }) => dirs), rewinds: own.map(({ id }) => id) }
}
