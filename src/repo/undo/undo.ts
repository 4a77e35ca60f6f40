import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Stream from "effect/Stream"
import { named } from "../../named.js"
import { MaybeText, Moved, type RepoEffect, Text, Texts } from "../common.js"
import { type Guard, noPaths, type Unchecked, type Unlocked } from "../guard.js"
import { type Failure, quoted, type RepoError, type RepoErrorReason, repoError } from "../RepoError.js"

/** An entry of the operation log. */
export const OpLogEntry = Schema.Struct({
  id: Text,
  description: Text,
  author: Text,
  date: Text,
  /** Whether it only recorded the files on disk, which only jj does. */
  snapshot: Schema.Boolean,
  /** git: the paths that it changed on disk, in the index or in the head commit. */
  paths: Texts,
  /**
   * The refs that it moved, by their full names, and `HEAD` if the head commit changed. Null is no ref.
   * On jj only `operation` fills it in, with `@` for the working-copy commit.
   */
  refs: Schema.Array(Schema.Struct({ name: Text, before: MaybeText, after: MaybeText })),
  undone: Schema.Boolean,
  /** The operation that it took back. For a redo, that is an undo. */
  undoes: MaybeText,
})
export interface OpLogEntry extends Schema.Schema.Type<typeof OpLogEntry> {}

/** The operation that was taken back. After a redo, that is an undo. */
export const Undone = Schema.Struct({ undone: named<OpLogEntry>(OpLogEntry), ...Moved.fields })
export interface Undone extends Schema.Schema.Type<typeof Undone> {}

/** How many entries were deleted. */
export const OpLogCleared = Schema.Struct({ forgotten: Schema.Int })
export interface OpLogCleared extends Schema.Schema.Type<typeof OpLogCleared> {}

/** Questions about the operation log. */
export interface UndoReads {
  /** Newest first: on git this worktree's writes, and on jj all of jj's operations. */
  readonly opLog: Stream.Stream<OpLogEntry, Failure>
  /** The entry that has this id, or whose id starts so. */
  readonly operation: (id: string) => RepoEffect<OpLogEntry>
}

/** Moving through the operation log. */
export interface UndoWrites {
  /**
   * Takes back the latest operation that is not undone yet, or the one whose id starts with `id`, and keeps every later
   * edit. On jj, `id` must name that latest one.
   */
  readonly undo: (id?: string) => RepoEffect<Undone>
  /** Takes back the latest undo, unless a write has followed it. */
  readonly redo: RepoEffect<Undone>
  /** git: deletes this worktree's journal, with every saved file. */
  readonly clearOpLog: RepoEffect<OpLogCleared>
}

/** The refusal of an undo. `what` is a clause, such as "main has moved since". */
export const undoRefused = (what: string, reason: RepoErrorReason = "Dirty"): RepoError =>
  repoError(reason, `Nothing was undone, since ${what}.`)

export const nothingTo = (verb: "undo" | "redo"): RepoError =>
  repoError("NotFound", `There is no operation to ${verb}.`)

export const unknownOperation = (id: string): RepoError =>
  repoError("NotFound", `${quoted(id)} names no single operation; take an id from the operation log.`)

const operationId = (given: string): Effect.Effect<string, RepoError> => {
  const id = given.trim().toLowerCase()
  return /^[0-9a-f]{4,}$/.test(id) ? Effect.succeed(id) : unknownOperation(given)
}

/** A backend's methods, behind their guards. */
export const guardUndo = (
  backend: Unchecked<UndoReads> & Unlocked<UndoWrites>,
  { read, stream, write }: Guard,
): UndoReads & UndoWrites => ({
  opLog: stream(noPaths, () => backend.opLog),
  operation: (id) => read(operationId(id), backend.operation),
  undo: (id) => write({ description: "undo" }, id === undefined ? Effect.succeed(id) : operationId(id), backend.undo),
  redo: write({ description: "redo" }, noPaths, () => backend.redo),
  clearOpLog: write({ description: "clear the log" }, noPaths, () => backend.clearOpLog),
})
