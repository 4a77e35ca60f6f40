// The operation log on jj: its own operations, with the checkpoints among them.

import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Operation } from "../../../jj/Jj.js"
import { atOperation } from "../../../jj/quote.js"
import { type OperationRestore, restoreOf } from "../../../jj/transaction.js"
import type { RepoEffect } from "../../common.js"
import { tryDisk } from "../../folder.js"
import { translate } from "../../jj/errors.js"
import { withAliasCheck } from "../../jj/preconditions.js"
import type { Workspace } from "../../jj/workspace.js"
import { changedValues } from "../../journal/entry.js"
import { unknownOperation } from "../../journal/timeline.js"
import type { Failure } from "../../RepoError.js"
import { toLogEntry } from "../git/log.js"
import type { OpLogEntry } from "../undo.js"
import { type JjHistory, type Recorded, recorded } from "./entries.js"

const refsAt = ({ view }: Workspace, operation: string) =>
  Effect.zipWith(
    view.commits({ revset: atOperation(operation, "present(@)") }),
    view.operations.bookmarksAt(operation),
    ([workingCopy], bookmarks): ReadonlyArray<readonly [string, string | null]> => [
      ["HEAD", workingCopy?.parents[0] ?? null],
      ["@", workingCopy?.id ?? null],
      ...bookmarks.map(({ name, targets }) => [`refs/heads/${name}`, targets[0] ?? null] as const),
    ],
  )

/** The refs that moved between two operations. It takes four commands, so the log leaves them out. */
export const movedRefs = (workspace: Workspace, from: string, to: string): RepoEffect<OpLogEntry["refs"]> =>
  Effect.zipWith(
    refsAt(workspace, from),
    refsAt(workspace, to),
    (before, after) => changedValues(before, after, () => null),
    {
      concurrent: true,
    },
  )

/** What an operation's whole write is called. */
export const nameOf = ({ description, transaction }: Operation): string => transaction?.name ?? description

/** One of jj's operations as users see it. */
export const toEntry = (
  { id, description, author, date, snapshot, transaction }: Operation,
  worktree: string,
  undone = false,
): OpLogEntry => ({
  id,
  description: snapshot ? description : (transaction?.name ?? description),
  author,
  date,
  snapshot,
  outside: transaction === null,
  lost: [],
  worktree,
  paths: [],
  refs: [],
  undone,
  undoes: null,
})

/** A line of the log, with the operations that it lies between. */
interface Line {
  readonly entry: OpLogEntry
  readonly from: string | undefined
  readonly to: string | undefined
  /** Whether it is left out, since another line stands for it or it was rolled back. */
  readonly isCovered: boolean
  /** Its operation, unless that is a snapshot. */
  readonly command?: Operation | undefined
}

/**
 * Gives the lines for each operation in turn, newest first, and at last for none. A checkpoint comes after the operation
 * that it saw. Operations between a restore and its target count as undone, except snapshots; undos only inside a redo.
 */
const merger = (history: JjHistory) => {
  const [{ root }, rest] = [history.view, recorded(history)]
  const [covered, reverted] = [new Set<string>(), new Set<string | null>()]
  let next = rest.next()
  let restore: OperationRestore | undefined
  let ownStart: string | undefined
  let rolledBackTo: string | undefined

  const linesOf = ({ entry, undone }: Recorded, isPassed: boolean): ReadonlyArray<Line> => {
    const [from, to] = [entry.jj?.before.operation, entry.jj?.after.operation]
    const { commands = [] } = entry
    if (!undone) reverted.add(entry.reverses)
    if (undone) for (const id of commands) reverted.add(id)
    if (entry.unlisted) return []
    if (entry.standsForCommands) for (const id of commands) covered.add(id)
    if (entry.kind !== "outside" && from !== to) ownStart = from
    // An undo of plain jj commands leaves the files that others have changed.
    const shown = toLogEntry(entry, root, undone || (isPassed && entry.standsForCommands === true))
    return [{ entry: shown, from, to, isCovered: false }]
  }

  return (operation: Operation | null): ReadonlyArray<Line> => {
    const lines: Array<Line> = []
    if (restore?.target === operation?.id) restore = undefined
    for (; !next.done; next = rest.next()) {
      const seen = next.value.entry.jj?.after.operation
      if (operation !== null && seen !== undefined && seen !== operation.id) break
      if (ownStart === operation?.id) ownStart = undefined
      lines.push(...linesOf(next.value, restore !== undefined))
    }
    if (operation === null) return lines
    if (ownStart === operation.id) ownStart = undefined
    const own = restoreOf(operation)
    const isPassed = own === undefined ? !operation.snapshot : own.kind === "undo" && restore?.kind === "redo"
    const entry = toEntry(operation, root, (restore !== undefined && isPassed) || reverted.has(operation.id))
    if (rolledBackTo === operation.id) rolledBackTo = undefined
    if (own?.kind === "rollback") rolledBackTo ??= own.target
    const isCovered =
      covered.has(operation.id) || ((ownStart ?? rolledBackTo) !== undefined && operation.transaction !== null)
    restore ??= own
    const command = operation.snapshot ? undefined : operation
    return [...lines, { entry, from: operation.parents[0], to: operation.id, isCovered, command }]
  }
}

/**
 * Lets the first operation of one of our writes stand for all of them. It holds a write's line back, with those that
 * follow, until the next command shows whether the write began earlier. Null ends the log.
 */
const joinWrites = (
  held: ReadonlyArray<Line>,
  line: Line | null,
): readonly [held: ReadonlyArray<Line>, ready: ReadonlyArray<Line>] => {
  const [later, ...between] = held
  if (line === null) return [[], held]
  if (line.isCovered || line.command === undefined) return later === undefined ? [[], [line]] : [[...held, line], []]
  const { transaction } = line.command
  if (transaction?.name === undefined) return [[], [...held, line]]
  return later?.command?.transaction?.id === transaction.id
    ? [[{ ...line, to: later.to }], [{ ...later, isCovered: true }, ...between]]
    : [[line], held]
}

/** It takes no snapshot, so that it also works where the workspace is stale, or git is in the middle of something. */
const lines = (history: JjHistory): Stream.Stream<Line, Failure> =>
  Stream.flatMap(
    tryDisk(() => merger(history)),
    (linesFor) =>
      history.view.operations.log().pipe(
        Stream.mapError(translate),
        Stream.concat(Stream.make(null)),
        Stream.mapConcatEffect((operation) => tryDisk(() => linesFor(operation))),
        Stream.concat(Stream.make(null)),
        Stream.mapAccum([], joinWrites),
        Stream.flattenIterables,
      ),
  )

export const opLog = (history: JjHistory): Stream.Stream<OpLogEntry, Failure> =>
  Stream.mapConcat(lines(history), ({ entry, isCovered }) => (isCovered ? [] : [entry]))

/** The line whose id starts so. */
export const lineOf = (history: JjHistory, id: string): RepoEffect<Line> =>
  Effect.flatMap(Stream.runHead(Stream.filter(lines(history), ({ entry }) => entry.id.startsWith(id))), (found) =>
    Effect.orElseFail(found, () => unknownOperation(id)),
  )

/** Its entry, with the refs that it moved. */
export const entryOf = (history: JjHistory, id: string): RepoEffect<OpLogEntry> =>
  Effect.gen(function* () {
    const { entry, from, to } = yield* lineOf(history, id)
    if (from === undefined || to === undefined || from === to) return entry
    const moved = yield* withAliasCheck(history)(movedRefs(history, from, to))
    return { ...entry, refs: [...new Map([...moved, ...entry.refs].map((ref) => [ref.name, ref])).values()] }
  })
