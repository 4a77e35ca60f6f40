import * as Effect from "effect/Effect"
import type { Jj } from "../../jj/Jj.js"
import type { RepoEffect } from "../common.js"
import type { GitContext, GitWriter } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import type { Failure } from "../RepoError.js"
import type { Position } from "./position.js"
import type { Workspace } from "./workspace.js"

/** What the backend's operations work with. It can only read. */
export interface JjContext extends Workspace {
  /** The git repository behind jj, opened at its first use. Only ever ask it about commit ids. */
  readonly store: RepoEffect<GitContext>
  /** Locates the working copy, whose commit then has the line endings that git would store. */
  readonly locateAsGit: RepoEffect<Position>
  /** The newest commit of each revset, where it has one. */
  readonly firstOfEach: (revsets: ReadonlyArray<string>) => RepoEffect<ReadonlyArray<string | undefined>>
  /** Runs `body` as one transaction, from a position that was just read. The operation log stores the note. */
  readonly transact: <A, E extends { readonly _tag: string }>(
    start: Position,
    note: string,
    body: (writer: JjWriter) => Effect.Effect<A, E>,
  ) => Effect.Effect<A, E | Failure>
}

/** What only the body of a transaction is given. */
export interface JjWriter extends JjContext {
  readonly jj: Jj
  readonly store: RepoEffect<GitWriter>
  /** Whether git has a hook for an event. */
  readonly hasHook: (event: string) => RepoEffect<boolean>
  /** The variables with which git finds those hooks. */
  readonly hookEnvironment: RepoEffect<Readonly<Record<string, string>>>
  /** Defers a step until the transaction has succeeded, so that its failure or interruption rolls nothing back. */
  readonly afterwards: (step: Effect.Effect<void>) => void
  /** Gives a file that jj writes, by raw path, the line endings of `bytes`, or else those that its content last had. */
  readonly keepEndings: (path: string, bytes?: Buffer) => void
  /** Fails unless a file with these bytes can be written. jj removes the old file before it finds out. */
  readonly requireSpace: (bytes: Uint8Array) => RepoEffect<void>
  /** Makes a directory outside the workspace, with those above it. */
  readonly makeDirectory: (path: string) => RepoEffect<void>
  /** Deletes a directory outside the workspace, for good. */
  readonly removeDirectory: (path: string) => RepoEffect<void>
}

/** The commit that a ref names in git. */
export const resolveInGit = ({ store }: JjContext, ref: string): RepoEffect<string | null> =>
  Effect.flatMap(store, ({ client }) => mapGitErrors(client.resolveCommit(ref)))
