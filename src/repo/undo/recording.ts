// What a write in progress can tell the journal.
import { randomUUID } from "node:crypto"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { TransactionId } from "../../jj/transaction.js"
import type { Answer } from "../common.js"
import type { Context as GitContext } from "../git/context.js"
import { changedPaths } from "../git/edits.js"

/** The entry that the journal is making of the current write. */
export interface Recorder {
  readonly saveFiles: (paths: Iterable<string>) => Answer<void>
  readonly saveRefs: (names: ReadonlyArray<string>) => Answer<void>
  /** Call it before a linked worktree is created at this real path. */
  readonly expectWorktree: (path: string) => Answer<void>
  /** Saves all that removing a linked worktree would destroy, or refuses. Gives the raw paths of its own files. */
  readonly saveWorktree: (path: string) => Answer<ReadonlyArray<string>>
  readonly startsHere: Answer<void>
  /** Marks the write as one that takes back an entry, and gives it this description. */
  readonly reverses: (
    kind: "undo" | "redo",
    entry: { readonly id: string; readonly description: string },
  ) => Answer<void>
}

/** The current write's recorder. It is null outside a write, and on jj, which keeps its own log. */
export class Recording extends Context.Reference<Recording>()("vcs-toolkit/Recording", {
  defaultValue: (): Recorder | null => null,
}) {}

/** Tells the current write's recorder, if there is one. */
export const record = <A>(tell: (recorder: Recorder) => Answer<A>): Answer<A | undefined> =>
  Effect.flatMap(Recording, (recorder) => (recorder === null ? Effect.succeed(undefined) : tell(recorder)))

/**
 * Saves the exact bytes of files that the write is about to replace, remove or create, and refuses if they are too
 * large. The paths are raw, and may name untracked or ignored files.
 */
export const saveFiles = (paths: Iterable<string>): Answer<void> => record((recorder) => recorder.saveFiles(paths))

/** Adds to the `refs` of the write's intent, before any of them moves. The stash can only be named there. */
export const saveRefs = (names: ReadonlyArray<string>): Answer<void> => record((recorder) => recorder.saveRefs(names))

/** Leaves out of the entry what other programs have done so far. For a write that has just locked the index. */
export const startsHere: Answer<void> = record((recorder) => recorder.startsHere)

/** Saves the files that differ between two commits or trees, before the working copy goes from one to the other. */
export const saveDifferences = (context: GitContext, from: string | null, to: string): Answer<void> =>
  from === to || from === null ? Effect.void : Effect.flatMap(changedPaths(context, from, to), saveFiles)

/** Several writes that count as one. */
export interface Group {
  readonly id: string
  readonly description: string
  /** How many entries it has so far, by the root of their worktree. */
  readonly entries: Map<string, number>
}

/** The group that the current fiber's writes belong to. */
export class Grouping extends Context.Reference<Grouping>()("vcs-toolkit/Grouping", {
  defaultValue: (): Group | null => null,
}) {}

/** Makes an effect's writes one operation, on either backend. Inside another group, they join that one. */
export const grouped = <A, E, R>(effect: Effect.Effect<A, E, R>, description: string): Effect.Effect<A, E, R> =>
  Effect.flatMap(Grouping, (outer) => {
    const group = outer ?? { id: randomUUID().slice(0, 8), description, entries: new Map() }
    return effect.pipe(Effect.provideService(Grouping, group), Effect.provideService(TransactionId, group.id))
  })
