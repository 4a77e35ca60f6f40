// The operation log on git: the journal's writes and the checkpoints. A group's entries are one operation, which knows
// whether it has been undone.

import { fromRaw } from "../../../git/plumbing/rawPaths.js"
import type { Source } from "../../checkpoint/source.js"
import { listCheckpoints, readCheckpoint, type StoredCheckpoint } from "../../checkpoint/store.js"
import { combine, type Entry, isChange, logDate } from "../../journal/entry.js"
import { readEntry } from "../../journal/store.js"
import type { OpLogEntry } from "../undo.js"

/** One write, one group of them, or one checkpoint. */
export interface JournalOperation {
  readonly id: string
  /** The directories with its own copies. */
  readonly dirs: ReadonlyArray<string>
  /** In milliseconds. */
  readonly time: number
  readonly isOutside: boolean
  /** Null if it is damaged, of a later version, or a group whose first entries have expired. */
  readonly entry: Entry | null
  /** What another program changed between two writes of the group. Undoing the group would revert that too. */
  readonly interleaved: ReadonlyArray<string>
  readonly undone: boolean
  /** Whether an attempt to undo it was interrupted. */
  readonly isResumed: boolean
  /** For several operations as one: all of them. */
  readonly rewinds?: ReadonlyArray<string>
}

const joinEntries = (first: Entry, then: Entry, interleaved: Array<string>): Entry => ({
  ...first,
  ...combine(first, then, interleaved),
  remote: first.remote || then.remote,
  outcome: first.outcome === "done" ? then.outcome : first.outcome,
  paths: [...new Set([...first.paths, ...then.paths])].sort(),
})

/** The writes, and the checkpoints that `isWanted` accepts, newest first. Each is read only when it is asked for. */
export function* operations(
  source: Source,
  isWanted: (checkpoint: StoredCheckpoint) => boolean,
): Generator<JournalOperation> {
  const [all, checkpoints] = [source.journal(), listCheckpoints(source).filter(isWanted).reverse()]
  const [undone, tried] = [new Set<string | null>(), new Set<string | null>()]
  const marks = (id: string) => ({ id, undone: undone.has(id), isResumed: tried.has(id) })
  function* checkpointsAfter(write: number): Generator<JournalOperation> {
    for (let stored = checkpoints.at(-1); stored && stored.write >= write; stored = checkpoints.at(-1)) {
      checkpoints.pop()
      const entry = readCheckpoint(source, stored)
      yield { ...marks(stored.id), dirs: [], time: stored.time, isOutside: true, entry, interleaved: [] }
    }
  }
  for (let at = 0, newest = all[0]; newest !== undefined; newest = all[at]) {
    yield* checkpointsAfter(newest.number)
    let entry = readEntry(source.fs, newest)
    const isRolledBack = entry?.rollsBackTo === 0 && entry.outcome === "done"
    const dirs = [newest.dir]
    const interleaved: Array<string> = []
    for (at++; entry?.group != null && entry.group.part > 0; at++) {
      const previous = all[at]
      const earlier = previous && readEntry(source.fs, previous)
      if (previous === undefined || earlier?.group?.id !== entry.group.id) {
        entry = null
        break
      }
      dirs.push(previous.dir)
      entry = joinEntries(earlier, entry, interleaved)
    }
    if (isRolledBack) continue
    const id = entry?.id ?? newest.id
    if (entry !== null && !undone.has(id)) {
      for (const other of entry.rewinds ?? [entry.reverses]) (entry.outcome === "done" ? undone : tried).add(other)
    }
    if (entry?.group != null) entry = { ...entry, description: entry.group.description }
    yield { ...marks(id), dirs, time: newest.time * 1000, isOutside: false, entry, interleaved }
  }
  yield* checkpointsAfter(0)
}

const outcomeSuffixes = { done: "", failed: " (failed)", killed: " (killed)" }

/** An entry as users see it. */
export const toLogEntry = (entry: Entry, worktree: string, undone = false): OpLogEntry => {
  const head = { name: "HEAD", before: entry.head.before.id, after: entry.head.after.id }
  const prefix = entry.kind === "undo" || entry.kind === "redo" ? `${entry.kind}: ` : ""
  return {
    id: entry.id,
    description: `${prefix}${entry.description}${outcomeSuffixes[entry.outcome]}`,
    author: entry.author,
    date: entry.date,
    snapshot: false,
    outside: entry.kind === "outside",
    lost: (entry.lost ?? []).map(fromRaw),
    worktree,
    paths: entry.paths.map(fromRaw),
    refs: [head, ...entry.refs.filter(({ name }) => name.startsWith("refs/"))].filter(isChange),
    undone,
    undoes: entry.reverses,
  }
}

/** An entry that has nothing but a description. */
export const emptyLogEntry = (id: string, description: string, time: number, worktree: string): OpLogEntry => ({
  id,
  description,
  author: "",
  date: logDate(time),
  snapshot: false,
  outside: false,
  lost: [],
  worktree,
  paths: [],
  refs: [],
  undone: false,
  undoes: null,
})

/** An operation as users see it. */
export const describeOperation = (
  { id, entry, time, isOutside, undone }: JournalOperation,
  worktree: string,
): OpLogEntry =>
  entry === null
    ? { ...emptyLogEntry(id, "(unreadable)", time, worktree), outside: isOutside, undone }
    : toLogEntry(entry, worktree, undone)
