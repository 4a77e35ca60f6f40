// Undo on git, from the journal. A group's entries are one operation, which knows whether it has been undone.
import * as Effect from "effect/Effect"
import * as Iterable from "effect/Iterable"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { areConnected, unpack } from "../../git/plumbing/objectStore.js"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import { isOnRemote } from "../../git/plumbing/refs.js"
import * as Feedback from "../../process/Feedback.js"
import type { RepoEffect } from "../common.js"
import { tryDisk } from "../folder.js"
import { currentPosition, type GitContext } from "../git/context.js"
import type { Unlocked } from "../guard.js"
import { changesContent, combine, type Entry, isChange, objectsOf } from "../journal/entry.js"
import { ENTRY_FILES, listStored, readEntry, readEntryFile, type StoredEntry } from "../journal/store.js"
import { listed, quoted, repoError } from "../RepoError.js"
import type { Transact, Transaction } from "../transaction/transaction.js"
import { planDirectories, planFiles, planIndex, planWorktrees } from "./git/files.js"
import { planConfig, planRefs, planStash } from "./git/refs.js"
import {
  nothingTo,
  type OpLogEntry,
  type Undone,
  type UndoReads,
  type UndoWrites,
  undoRefused,
  unknownOperation,
} from "./undo.js"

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

const toLogEntry = ({ id, entry, stored, undone }: JournalOperation): OpLogEntry => {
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

/** Restores the objects that `git gc` has deleted. A later entry's pack may hold ancestors of this one's commits. */
const restoreObjects = (context: GitContext, entry: Entry, dirs: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const everyDir = (yield* tryDisk(() => listStored(context))).map(({ dir }) => dir)
    for (const some of [dirs, everyDir]) {
      for (const pack of Iterable.map(some, (dir) => readEntryFile(context.fs, dir, ENTRY_FILES.pack))) {
        if (pack !== null) yield* Effect.ignore(unpack(context.git, pack))
      }
      if (yield* areConnected(context.git, objectsOf(entry, "before"))) return
    }
    return yield* undoRefused("git gc has deleted commits that it needs", "NotFound")
  })

/** An undo is planned in full before anything changes. */
const applyUndo = (tx: Transaction, entry: Entry, { stored, isResumed }: JournalOperation) =>
  Effect.gen(function* () {
    const { root, gitDir } = tx.client
    const kind = entry.kind === "undo" ? "redo" : "undo"
    const dirs = stored.map(({ dir }) => dir)
    const reversal = { isResumed: isResumed || entry.outcome === "failed" }
    yield* tx.lockIndex
    const refs = yield* planRefs(tx, entry, reversal)
    yield* restoreObjects(tx, entry, dirs)
    const worktrees = yield* planWorktrees(tx, entry, dirs)
    const files = yield* planFiles(tx, root, entry.files, dirs, reversal)
    const operationFiles = yield* planFiles(tx, gitDir, entry.operationFiles, dirs, reversal)
    const plan = {
      ...refs,
      ...worktrees,
      ...(yield* planStash(tx, entry, reversal)),
      ...(yield* planConfig(tx, entry, reversal)),
      ...(yield* planIndex(tx, entry)),
      reason: `vcs ${kind}: ${entry.description}`,
      files,
      discards: new Set(files.keys()),
      directories: yield* planDirectories(tx, entry, files),
      operationFiles,
    }
    yield* Effect.zipRight(tx.reverses(kind, entry), tx.apply(plan))
  }).pipe(Effect.scoped)

/** Whether a remote has a commit that the write moved a branch to. This also finds a push with plain git. */
const isPublished = ({ git }: GitContext, { refs }: Entry) =>
  Effect.exists(refs, ({ name, before, after }) =>
    name.startsWith("refs/heads/") && before !== null && after !== null
      ? Effect.orElseSucceed(isOnRemote(git, after), () => false)
      : Effect.succeed(false),
  )

const reverse = (context: Transaction, operation: JournalOperation): RepoEffect<Undone> =>
  Effect.gen(function* () {
    const { entry, interleaved, id } = operation
    if (entry === null) {
      const problem = "is damaged, partly forgotten or from a later version"
      return yield* repoError("Unsupported", `The operation ${id} ${problem}; name an earlier one to undo that.`)
    }
    const name = quoted(entry.description)
    if (operation.undone) return yield* repoError("Invalid", `${name} has been undone already.`)
    if (entry.remote && !changesContent(entry)) {
      const why = "the remote has been changed; push a commit that reverts it, or name an earlier operation"
      return yield* repoError("Unsupported", `${name} cannot be undone, since ${why}.`)
    }
    if (interleaved.length > 0)
      return yield* undoRefused(`another program changed ${listed(interleaved)} during ${name}`)
    const later = yield* tryDisk(() => [...Iterable.takeWhile(operations(context), (other) => other.id !== id)])
    const previousHead = (yield* context.head).id
    yield* applyUndo(context, entry, operation)
    const isPushedSince = entry.refs.length > 0 && later.some((other) => other.entry?.remote)
    if (entry.remote || isPushedSince || (yield* isPublished(context, entry))) {
      yield* Feedback.notice("What has been pushed stays on the remote; only this repository was changed.")
    }
    return { undone: toLogEntry({ ...operation, undone: true }), ...(yield* currentPosition(context)), previousHead }
  })

/** The operation log, on git, where the journal keeps it. */
export const gitUndo = (context: GitContext, transact: Transact): UndoReads & Unlocked<UndoWrites> => {
  const find = (test: (operation: JournalOperation) => boolean) =>
    tryDisk(() => Option.getOrUndefined(Iterable.findFirst(operations(context), test)))
  const byId = (id: string) =>
    Effect.gen(function* () {
      const [match, another] = (yield* tryDisk(() => [...operations(context)])).filter((it) => it.id.startsWith(id))
      return match === undefined || another !== undefined ? yield* unknownOperation(id) : match
    })
  const isWrite = ({ entry }: JournalOperation) => entry === null || entry.kind === "write"

  return {
    opLog: Stream.flatMap(
      tryDisk(() => operations(context)),
      (rest) =>
        Stream.unfoldEffect(rest, () =>
          Effect.map(
            tryDisk(() => rest.next()),
            ({ done, value }) => (done ? Option.none() : Option.some([toLogEntry(value), rest] as const)),
          ),
        ),
    ),
    operation: (id) => Effect.map(byId(id), toLogEntry),
    undo: (id) =>
      transact((tx) =>
        Effect.gen(function* () {
          if (id !== undefined) return yield* reverse(tx, yield* byId(id))
          const latest = yield* find((operation) => isWrite(operation) && !operation.undone)
          if (latest === undefined) return yield* nothingTo("undo")
          if (latest.entry !== null && latest.entry.outcome !== "done" && !latest.isResumed) {
            const { description } = toLogEntry(latest)
            return yield* repoError(
              "Unsupported",
              `${quoted(description)} did not finish, so its record may hold other programs' changes too; check its paths in the operation log and undo it by its id, ${latest.id}.`,
            )
          }
          return yield* reverse(tx, latest)
        }),
      ),
    redo: transact((tx) =>
      Effect.gen(function* () {
        const isUndo = ({ entry }: JournalOperation) => entry?.kind === "undo" && entry.outcome === "done"
        const latest = yield* find((operation) => (isWrite(operation) || isUndo(operation)) && !operation.undone)
        return yield* latest === undefined || isWrite(latest) ? nothingTo("redo") : reverse(tx, latest)
      }),
    ),
    clearOpLog: transact((tx) => Effect.map(tx.clearJournal, (forgotten) => ({ forgotten }))),
  }
}
