import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Stream from "effect/Stream"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import { named } from "../../named.js"
import * as Feedback from "../../process/Feedback.js"
import { redactCommand } from "../../process/redact.js"
import type { Cause, Taken } from "../checkpoint/checkpoints.js"
import { MaybeText, Moved, type RepoEffect, Text, Texts } from "../common.js"
import { type Guard, noPaths, type Unchecked, type Unlocked } from "../guard.js"
import { firstLine } from "../journal/entry.js"
import { unknownOperation } from "../journal/timeline.js"
import { parseEntryId, parseWhen, type When } from "../journal/when.js"
import { type Failure, listed, quoted, type RepoError, type RepoErrorReason, repoError } from "../RepoError.js"

/** An entry of the operation log. */
export const OpLogEntry = Schema.Struct({
  id: Text,
  description: Text,
  author: Text,
  date: Text,
  /** Whether it only recorded the files on disk, which only jj does. */
  snapshot: Schema.Boolean,
  /** Whether another program did it, such as an editor or plain git. */
  outside: Schema.Boolean,
  /** The paths, and the refs by their full names, whose content an outside change left nowhere else. */
  lost: Texts,
  /** The root of the worktree whose log this is. */
  worktree: Text,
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

/** What a checkpoint recorded. */
export const Checkpoint = Schema.Struct({
  /** Null if nothing had changed, and for a worktree's first checkpoint, which has nothing to compare with. */
  entry: Schema.NullOr(named<OpLogEntry>(OpLogEntry)),
  /** With an `author`: the entries that lost something which other checkpoints have recorded since the last such call. */
  missed: Schema.Array(named<OpLogEntry>(OpLogEntry)),
  /** A rewind to this time returns to the state that it saw. */
  date: Text,
  /** The files and directories that have become too large to save. Each is named once. */
  unsaved: Texts,
})
export interface Checkpoint extends Schema.Schema.Type<typeof Checkpoint> {}

/** What to say about a checkpoint's changes, and when to do without it. */
export interface CheckpointOptions {
  /** What made the changes, such as a command. Secrets are removed. Default: the `next` of the checkpoint before. */
  readonly label?: string | undefined
  /** Who calls, such as an agent's name. `lastHook` then gives this call. */
  readonly author?: string | undefined
  /** With `author`: the command that is about to run, which labels the changes that follow. */
  readonly next?: string | undefined
  /** With `author`: this call cannot pass a loss on, so the next one gets it in `missed`. */
  readonly isUnheard?: boolean | undefined
  /** How long to wait for another write before failing as `Locked`. Default: a minute. */
  readonly waitMillis?: number | undefined
  /** Does nothing in a worktree that has had no checkpoint yet. */
  readonly unlessFirst?: boolean | undefined
}

/** The latest checkpoint that was given an author, whether or not anything had changed. */
export interface HookCall {
  readonly date: string
  readonly author: string
}

/** Questions about the operation log. */
export interface UndoReads {
  /** Newest first: this worktree's checkpoints and writes, and on jj its other operations too. */
  readonly opLog: Stream.Stream<OpLogEntry, Failure>
  /** The entry that has this id, or whose id starts so. */
  readonly operation: (id: string) => RepoEffect<OpLogEntry>
  /** When an agent's hook last asked for a checkpoint here. Null if none has. */
  readonly lastHook: RepoEffect<HookCall | null>
}

/** Moving through the operation log. */
export interface UndoWrites {
  /**
   * Takes back our latest write that is not undone yet, or the entry whose id starts with `id`, and keeps every later
   * edit. Without `id`, it refuses if an outside change has lost work since. On jj, our own write must be the latest.
   */
  readonly undo: (id?: string) => RepoEffect<Undone>
  /** Takes back the latest undo, unless a write has followed it. */
  readonly redo: RepoEffect<Undone>
  /** Records what other programs have changed since the last entry, so that it can be undone. */
  readonly checkpoint: (options?: CheckpointOptions) => RepoEffect<Checkpoint>
  /** Returns to the state just before an entry, or the last one recorded by a time such as `10 minutes ago`. */
  readonly rewind: (when: string | Date) => RepoEffect<Undone>
  /** Deletes this worktree's checkpoints and, on git, its journal, with every saved file. */
  readonly clearOpLog: RepoEffect<OpLogCleared>
}

/** The refusal of an undo. `what` is a clause, such as "main has moved since". */
export const undoRefused = (what: string, reason: RepoErrorReason = "Dirty"): RepoError =>
  repoError(reason, `Nothing was undone, since ${what}.`)

export const nothingTo = (verb: "undo" | "redo"): RepoError =>
  repoError("NotFound", `There is no operation to ${verb}.`)

/** The refusal of an undo without an id, which the user may well mean for the loss. */
export const lostSince = (loss: OpLogEntry, write: OpLogEntry | undefined): RepoError => {
  const outside = `an outside change (${loss.description}) has lost ${listed(loss.lost)}`
  const getBack = `undo ${loss.id} gets that back`
  return write === undefined
    ? repoError("NotFound", `There is no write to undo, but ${outside}; ${getBack}.`)
    : undoRefused(
        `${outside} after ${quoted(write.description)}; ${getBack}, and undo ${write.id.slice(0, 12)} takes back the write`,
      )
}

/** An id as the log has it. */
export const operationId = (given: string): Effect.Effect<string, RepoError> =>
  Effect.orElseFail(Effect.fromNullable(parseEntryId(given)), () => unknownOperation(given))

/** What a backend supplies. Its checkpoint is null if it was skipped. */
export type UndoBackend = Unchecked<UndoReads> &
  Unlocked<
    Omit<UndoWrites, "checkpoint" | "rewind"> & {
      readonly rewind: (when: When) => RepoEffect<Undone>
      readonly checkpoint: (
        cause: Cause,
        options: Pick<CheckpointOptions, "unlessFirst">,
      ) => RepoEffect<(Omit<Taken, "entry" | "missed"> & Pick<Checkpoint, "entry" | "missed">) | null>
    }
  >

const printable = (text: string | undefined) => (text?.trim() ? firstLine(redactCommand(text.trim())) : undefined)

const checkpoint = (backend: UndoBackend, options: CheckpointOptions) => {
  const cause = {
    label: printable(options.label),
    author: printable(options.author),
    next: printable(options.next),
    isUnheard: options.isUnheard,
  }
  return Effect.map(backend.checkpoint(cause, options), (taken) => ({
    entry: taken?.entry ?? null,
    missed: taken?.missed ?? [],
    date: new Date(taken?.time ?? Date.now()).toISOString(),
    unsaved: taken?.unsaved.map(fromRaw) ?? [],
  }))
}

/** A backend's methods, behind their guards. */
export const guardUndo = (backend: UndoBackend, { read, stream, write }: Guard): UndoReads & UndoWrites => ({
  opLog: stream(noPaths, () => backend.opLog),
  operation: (id) => read(operationId(id), backend.operation),
  undo: (id) =>
    write(
      { description: "undo", isOnLog: true },
      id === undefined ? Effect.succeed(id) : operationId(id),
      backend.undo,
    ),
  redo: write({ description: "redo", isOnLog: true }, noPaths, () => backend.redo),
  lastHook: read(noPaths, () =>
    Effect.map(backend.lastHook, (call) => call && { date: call.date, author: call.author }),
  ),
  checkpoint: (options = {}) =>
    write({ description: "checkpoint", isOnLog: true, waitMillis: options.waitMillis }, noPaths, () =>
      checkpoint(backend, options),
    ),
  // A relative time counts from the call, and not from when the lock comes free.
  rewind: (given) =>
    Effect.flatMap(parseWhen(given), (when) =>
      write({ description: "rewind", isOnLog: true }, noPaths, () => backend.rewind(when)),
    ),
  clearOpLog: write({ description: "clear the log", isOnLog: true }, noPaths, () => backend.clearOpLog),
})

export const noticeStaysPushed: Effect.Effect<void> = Feedback.notice(
  "What has been pushed stays on the remote; only this repository was changed.",
)
