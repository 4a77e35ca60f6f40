// Tells what a step changed from what other programs changed while it ran, which is neither recorded nor rolled back.
import * as Effect from "effect/Effect"
import { entryIn, isUnmerged, stagesOf } from "../../git/plumbing/indexState.js"
import { rawText } from "../../git/plumbing/rawPaths.js"
import { readReflog } from "../../git/plumbing/reflogs.js"
import { differences, type Entry, filesAt, isRegularFile, SYMLINK } from "../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../common.js"
import { folderAt, tryDisk } from "../folder.js"
import type { GitContext } from "../git/context.js"
import { type Changes, type FileState, type Head, isChange } from "../journal/entry.js"
import { treeOf } from "../reader.js"
import { isSameFile, type Observed } from "./observe.js"
import type { Footprint, OwnHead } from "./plan.js"
import type { WorkingCopy } from "./workingCopy.js"

/** For a command that leaves HEAD at a known target. */
export const headEndsAt =
  (target: Head): OwnHead =>
  ({ now }, succeeded) =>
    Effect.succeed(succeeded || !isChange({ before: target, after: now }) ? target : null)

const MAX_MOVES_BY_OTHERS = 100

/** For a command whose ref updates have this reflog message, and which ends on the branch `ref`. */
export const movesLoggedAs = (
  { git }: GitContext,
  message: RegExp,
  ref?: string | null,
): Pick<Footprint, "head" | "otherRef"> => {
  /** Where the command left a ref that another program has moved since. Null if that program created the ref. */
  const earlier = (name: string, start: string | null, now: string | null) =>
    Effect.map(now === null ? Effect.succeed([]) : readReflog(git, name, MAX_MOVES_BY_OTHERS), (log) => {
      const own = log.find(({ id, description }) => message.test(description) || id === start)
      if (own === undefined) return start === null && log.length > 0 ? null : undefined
      return own === log[0] ? undefined : own.id
    })
  return {
    head: ({ before, now }) =>
      Effect.map(earlier("HEAD", before.id, now.id), (id) => (id === undefined ? now : { ref: ref ?? before.ref, id })),
    otherRef: ({ name, before, after }) =>
      Effect.map(earlier(name, before, after), (id) => (id === undefined ? after : id)),
  }
}

/** The state of a file that git has just written for an entry. */
export const checkedOutState = (entry: Entry | null | undefined): FileState | null => {
  if (entry?.mode === SYMLINK) return { kind: "link", id: entry.id, mode: 0o777 }
  return isRegularFile(entry) ? { kind: "checkout", id: entry.id, mode: entry.mode === "100755" ? 0o777 : 0o666 } : null
}

/** A step that has run. */
export interface FinishedStep {
  readonly footprint: Footprint
  readonly succeeded: boolean
  /** Where the step left HEAD. */
  readonly head: Head
  readonly before: Observed
  readonly after: Observed
}

/** Whether git was stopped while it wrote one of these versions, or wrote it with other labels on its markers. */
const isPartlyWritten = ({ client, fs, store }: WorkingCopy, path: string, versions: ReadonlyArray<Entry>) =>
  Effect.gen(function* () {
    const plain = (bytes: Uint8Array) => rawText(bytes).replace(/\r|(?<=^[<|>]{7,}) .*/gm, "")
    const content = yield* tryDisk(() => folderAt(fs, client.root).read(path))
    if (content?.kind !== "file") return false
    return yield* Effect.exists(versions.filter(isRegularFile), ({ id }) =>
      Effect.match(store.read(id), {
        onSuccess: (bytes) => plain(bytes).startsWith(plain(content.bytes)),
        onFailure: () => false,
      }),
    )
  })

const ownRefs = ({ footprint, head }: FinishedStep, changes: Changes): RepoEffect<Changes["refs"]> => {
  const { refs = [], newRefs = [], otherRef } = footprint
  const left = (change: Changes["refs"][number]): RepoEffect<string | null> => {
    if (change.name === head.ref) return Effect.succeed(head.id)
    const isUnnamed = change.name.startsWith("refs/heads/") && ![...refs, ...newRefs].includes(change.name)
    return isUnnamed ? Effect.succeed(change.before) : (otherRef?.(change) ?? Effect.succeed(change.after))
  }
  return Effect.map(
    Effect.forEach(changes.refs, (change) => Effect.map(left(change), (after) => ({ ...change, after }))),
    (own) => own.filter(isChange),
  )
}

/**
 * The changes that the step made. A file or index entry counts if it holds a version that the step could have written.
 */
export const ownChanges = (workingCopy: WorkingCopy, outcome: FinishedStep, changes: Changes): RepoEffect<Changes> =>
  Effect.gen(function* () {
    const { store } = workingCopy
    const { footprint, succeeded, head, before, after } = outcome
    const moved = { ...changes, head: { ...changes.head, after: head }, refs: yield* ownRefs(outcome, changes) }
    const paths = new Set([...changes.files, ...changes.index].map(({ name }) => name))
    if (paths.size === 0) return moved

    const [start, end] = [yield* treeOf(workingCopy, before.head.id), yield* treeOf(workingCopy, head.id)]
    const [first, last] = [yield* filesAt(store, start, paths), yield* filesAt(store, end, paths)]
    const [staged, index, hidden] = [new Map(before.index), new Map(after.index), new Map(after.hidden)]
    const planned = new Map<string, Array<Entry>>()
    for (const { path, after } of footprint.files ?? [])
      if (after) planned.set(path, [...(planned.get(path) ?? []), after])
    const versionsOf = (path: string) =>
      [...(planned.get(path) ?? []), first.get(path), last.get(path), entryIn(staged.get(path))].flatMap(
        (it) => it ?? [],
      )
    const isVersion = (path: string, id: string | undefined) => versionsOf(path).some((it) => it.id === id)

    // rerere can stage every resolution, and still stop.
    const isUnderWay = footprint.operation === true && after.operation !== null
    const isStopped = succeeded && (isUnderWay || [...index.values()].some(isUnmerged))
    const restaged = new Set(footprint.index)
    const isOwnEntry = (path: string) => {
      const entry = entryIn(index.get(path))
      return entry === null || isStopped || restaged.has(path) || isVersion(path, entry.id)
    }
    const isWritten = (path: string, id: string | undefined) =>
      id !== undefined && (isVersion(path, id) || (isOwnEntry(path) && entryIn(index.get(path))?.id === id))
    const unknown = new Set(footprint.unknownFiles)
    const unexplained = changes.files.flatMap(({ name, before, after }) => {
      if (unknown.has(name) || isUnmerged(index.get(name))) return []
      if (after !== null) return after.id === before?.id || isWritten(name, after.id) ? [] : [name]
      // git removes a file before it writes the new one.
      const isMissed =
        checkedOutState(entryIn(index.get(name))) !== null && !hidden.get(name)?.includes("skip-worktree")
      return succeeded && isMissed ? [name] : []
    })
    // Hashing a file through git's filters needs disk space, so partly written files are recognised without it.
    const finished = yield* Effect.filter(unexplained, (path) =>
      succeeded ? Effect.succeed(true) : Effect.negate(isPartlyWritten(workingCopy, path, versionsOf(path))),
    )
    const converted = yield* workingCopy.entries(finished, { idsOnly: true })
    const edited = new Set(finished.filter((path) => !isWritten(path, converted.get(path)?.id)))

    if (!succeeded) {
      const theirs = yield* differences(store, end, yield* treeOf(workingCopy, after.head.id))
      const committed = new Set(theirs.map(({ path }) => path))
      const isOwn = ({ name }: { readonly name: string }) => !committed.has(name) && isOwnEntry(name)
      const wasStaged = new Set(changes.index.flatMap((it) => (isOwn(it) && it.after.length > 0 ? it.name : [])))
      // A file that was edited after the step wrote it cannot be rolled back. It is recorded, for an undo to merge.
      const lost = changes.files.filter(
        ({ name }) =>
          edited.has(name) && !committed.has(name) && (footprint.discards?.has(name) || wasStaged.has(name)),
      )
      return {
        ...moved,
        index: changes.index.filter(isOwn),
        hidden: changes.hidden.filter(isOwn),
        files: [
          ...changes.files.filter(({ name }) => !edited.has(name) && !committed.has(name)),
          ...lost.map((change) => ({ ...change, after: checkedOutState(planned.get(change.name)?.at(-1)) })),
        ],
      }
    }
    // Record what the step wrote, so that an undo treats other programs' changes as later edits.
    const left = (path: string) => (isOwnEntry(path) ? entryIn(index.get(path)) : (last.get(path) ?? null))
    const spared = new Set(footprint.spares)
    return {
      ...moved,
      index: changes.index
        .filter(({ name }) => isOwnEntry(name) || !spared.has(name))
        .map((change) => (isOwnEntry(change.name) ? change : { ...change, after: stagesOf(left(change.name)) }))
        .filter(isChange),
      files: changes.files
        .filter(({ name }) => !edited.has(name) || !spared.has(name))
        .map((change) => (edited.has(change.name) ? { ...change, after: checkedOutState(left(change.name)) } : change))
        .filter((change) => !isSameFile(change)),
    }
  })
