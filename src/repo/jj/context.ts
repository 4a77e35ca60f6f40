import type * as Effect from "effect/Effect"
import type { Jj } from "../../jj/Jj.js"
import type { Answer } from "../common.js"
import type { Context as GitContext, Writer as GitWriter } from "../git/context.js"
import type { Failure } from "../RepoError.js"
import type { Position } from "./position.js"
import type { Workspace } from "./workspace.js"

/** What the backend's operations work with. It can only read. */
export interface Context extends Workspace {
  /** The git repository behind jj, opened at its first use. Only ever ask it about commit ids. */
  readonly store: Answer<GitContext>
  /** Locates the working copy, whose commit then has the line endings that git would store. */
  readonly locateAsGit: Answer<Position>
  /** The newest commit of each revset, where it has one. */
  readonly firstOfEach: (revsets: ReadonlyArray<string>) => Answer<ReadonlyArray<string | undefined>>
  /** Runs `body` as one transaction, from a position that was just read. The operation log stores the note. */
  readonly transact: <A, E extends { readonly _tag: string }>(
    start: Position,
    note: string,
    body: (writer: Writer) => Effect.Effect<A, E>,
  ) => Effect.Effect<A, E | Failure>
}

/** What only the body of a transaction is given. */
export interface Writer extends Context {
  readonly jj: Jj
  readonly store: Answer<GitWriter>
  /** Whether git has a hook for an event. */
  readonly hasHook: (event: string) => Answer<boolean>
  /** The variables with which git finds those hooks. */
  readonly hookEnvironment: Answer<Readonly<Record<string, string>>>
  /** Defers a step until the transaction has succeeded, so that its failure or interruption rolls nothing back. */
  readonly afterwards: (step: Effect.Effect<void>) => void
  /** Gives a file that jj writes, by raw path, the line endings of `bytes`, or else those that its content last had. */
  readonly keepEndings: (path: string, bytes?: Buffer) => void
  /** Fails unless a file with these bytes can be written. jj removes the old file before it finds out. */
  readonly requireSpace: (bytes: Uint8Array) => Answer<void>
  /** Makes a directory outside the workspace, with those above it. */
  readonly makeDirectory: (path: string) => Answer<void>
  /** Deletes a directory outside the workspace, for good. */
  readonly removeDirectory: (path: string) => Answer<void>
}
