// The journal as its users see it: a group's entries are one operation, and each knows whether it has been undone.
import { fromRaw } from "../../../git/plumbing/rawPaths.js"
import type { GitContext } from "../../git/context.js"
import { combine, type Entry, isChange } from "../../journal/entry.js"
import { listStored, readEntry, type StoredEntry } from "../../journal/store.js"
import type { OpLogEntry } from "../undo.js"

/** One write, or one group of them. */
export interface JournalOperation {
  readonly stored: ReadonlyArray<StoredEntry>
  readonly id: string
  /** Null if it is damaged, of a later version, or a group whose first entries have expired. */
  readonly entry: Entry | null
  /** What another program changed between two writes of the group. Undoing the group would revert that too. */
  readonly interleaved: ReadonlyArray<string>
  readonly undone: boolean
  /** Whether an attempt to undo it was interrupted. */
  readonly isResumed: boolean
}

const joinEntries = (first: Entry, then: Entry, interleaved: Array<string>): Entry => ({
  ...first,
  ...combine(first, then, interleaved),
  remote: first.remote || then.remote,
  outcome: first.outcome === "done" ? then.outcome : first.outcome,
  paths: [...new Set([...first.paths, ...then.paths])].sort(),
})

/** The operations, newest first. Each is read only when it is asked for. */
export function* operations(context: GitContext): Generator<JournalOperation> {
  const all = listStored(context)
  const [undone, tried] = [new Set<string | null>(), new Set<string | null>()]
  for (let at = 0, newest = all[0]; newest !== undefined; newest = all[at]) {
    let entry = readEntry(context.fs, newest)
    const stored = [newest]
    const interleaved: Array<string> = []
    for (at++; entry?.group != null && entry.group.part > 0; at++) {
      const previous = all[at]
      const earlier = previous && readEntry(context.fs, previous)
      if (previous === undefined || earlier?.group?.id !== entry.group.id) {
        entry = null
        break
      }
      stored.push(previous)
      entry = joinEntries(earlier, entry, interleaved)
    }
    const id = entry?.id ?? newest.id
    if (entry !== null && !undone.has(id)) (entry.outcome === "done" ? undone : tried).add(entry.reverses)
    if (entry?.group != null) entry = { ...entry, description: entry.group.description }
    yield { stored, id, entry, interleaved, undone: undone.has(id), isResumed: tried.has(id) }
  }
}

const outcomeSuffixes = { done: "", failed: " (failed)", killed: " (killed)" }

export const toLogEntry = ({ id, entry, stored, undone }: JournalOperation): OpLogEntry => {
  if (entry === null) {
    const date = new Date((stored[0]?.time ?? 0) * 1000).toISOString().replace(/\.\d+/, "")
    return {
      id,
      description: "(unreadable)",
      author: "",
      date,
      snapshot: false,
      paths: [],
      refs: [],
      undone,
      undoes: null,
    }
  }
  const head = { name: "HEAD", before: entry.head.before.id, after: entry.head.after.id }
  return {
    id,
    description: `${entry.kind === "write" ? "" : `${entry.kind}: `}${entry.description}${outcomeSuffixes[entry.outcome]}`,
    author: entry.author,
    date: entry.date,
    snapshot: false,
    paths: entry.paths.map(fromRaw),
    refs: [head, ...entry.refs.filter(({ name }) => name.startsWith("refs/"))].filter(isChange),
    undone,
    undoes: entry.reverses,
  }
}
