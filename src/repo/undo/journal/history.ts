// The journal as its users see it: a group's entries are one operation, and each knows whether it has been undone.
import { fromRaw } from "../../../git/rawPaths.js"
import type { Context } from "../../git/context.js"
import type { OpLogEntry } from "../undo.js"
import { type Change, type Entry, type FileState, isChange } from "./entry.js"
import { listStored, readEntry, type Stored } from "./store.js"

/** One write, or one group of them. */
export interface Operation {
  readonly stored: ReadonlyArray<Stored>
  readonly id: string
  /** Null if it is damaged, of a later version, or a group whose start has been forgotten. */
  readonly entry: Entry | null
  /** What another program changed between two writes of the group, which an undo of both would take back. */
  readonly interleaved: ReadonlyArray<string>
  readonly undone: boolean
  /** Whether a try to undo it was cut short. */
  readonly isResumed: boolean
}

const sameFile = (a: FileState | null, b: FileState | null): boolean =>
  a?.id === b?.id || (a !== null && b !== null && [a.kind, b.kind].includes("checkout"))

const combine = (first: Entry, then: Entry, interleaved: Array<string>): Entry => {
  const chain = <A>(
    pick: (entry: Entry) => ReadonlyArray<Change<A>>,
    same = (after: A, before: A) => !isChange({ before, after }),
  ) => {
    const all = new Map(pick(first).map((change) => [change.name, change]))
    for (const change of pick(then)) {
      const earlier = all.get(change.name)
      if (earlier !== undefined && !same(earlier.after, change.before)) interleaved.push(fromRaw(change.name))
      all.set(change.name, { ...(earlier ?? change), after: change.after })
    }
    return [...all.values()].filter(isChange)
  }
  if (isChange({ before: first.head.after, after: then.head.before })) interleaved.push("HEAD")
  return {
    ...first,
    remote: first.remote || then.remote,
    outcome: first.outcome === "done" ? then.outcome : first.outcome,
    head: { before: first.head.before, after: then.head.after },
    operation: { before: first.operation.before, after: then.operation.after },
    refs: chain(({ refs }) => refs),
    config: chain(({ config }) => config),
    stash: chain(({ stash }) => stash),
    index: chain(({ index }) => index),
    files: chain(({ files }) => files, sameFile),
    operationFiles: chain(({ operationFiles }) => operationFiles),
    worktrees: chain(
      ({ worktrees }) => worktrees,
      (after, before) => after?.head.id === before?.head.id,
    ),
    paths: [...new Set([...first.paths, ...then.paths])].sort(),
  }
}

/** The operations, newest first. Each is read only when it is asked for. */
export function* operations(context: Context): Generator<Operation> {
  const all = listStored(context)
  const [undone, tried] = [new Set<string | null>(), new Set<string | null>()]
  for (let at = 0, newest = all[0]; newest !== undefined; newest = all[at]) {
    let entry = readEntry(newest)
    const stored = [newest]
    const interleaved: Array<string> = []
    for (at++; entry?.group != null && entry.group.part > 0; at++) {
      const previous = all[at]
      const earlier = previous && readEntry(previous)
      if (previous === undefined || earlier?.group?.id !== entry.group.id) {
        entry = null
        break
      }
      stored.push(previous)
      entry = combine(earlier, entry, interleaved)
    }
    const id = entry?.id ?? newest.id
    if (entry !== null && !undone.has(id)) (entry.outcome === "done" ? undone : tried).add(entry.reverses)
    if (entry?.group != null) entry = { ...entry, description: entry.group.description }
    yield { stored, id, entry, interleaved, undone: undone.has(id), isResumed: tried.has(id) }
  }
}

const endings = { done: "", failed: " (failed)", killed: " (killed)" }

export const toLogEntry = ({ id, entry, stored, undone }: Operation): OpLogEntry => {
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
    description: `${entry.kind === "write" ? "" : `${entry.kind}: `}${entry.description}${endings[entry.outcome]}`,
    author: entry.author,
    date: entry.date,
    snapshot: false,
    paths: entry.paths.map(fromRaw),
    refs: [head, ...entry.refs.filter(({ name }) => name.startsWith("refs/"))].filter(isChange),
    undone,
    undoes: entry.reverses,
  }
}
