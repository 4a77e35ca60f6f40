// What the topics of the git backend share.

import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Plumbing } from "../../git/command.js"
import { type Git, plumbingOf } from "../../git/service.js"
import type * as Model from "../model.js"
import { diskError, type Failure, type RepoError } from "../RepoError.js"
import { requireNoConflicts, requireNoOperation } from "../refusals.js"
import { noWorkingTree } from "./errors.js"

/** One worktree of a repository. */
export interface Context {
  readonly client: Git
  /** For the plumbing that is no part of the public client. */
  readonly git: Plumbing
  readonly fs: FileSystem
}

/** The context of a client's worktree. */
export const makeContext = (client: Git, fs: FileSystem): Context => ({ client, git: plumbingOf(client), fs })

/** Refuses a bare repository. */
export const requireWorkingTree = ({ client }: Context): Effect.Effect<void, RepoError> =>
  client.bare ? Effect.failSync(noWorkingTree) : Effect.void

/** The branch that is being rebased, if one is. */
export const rebasedBranch = ({ client }: Context): Effect.Effect<string | null, Failure> =>
  Effect.map(client.inProgress, (operation) => operation?.branch ?? null)

/** During a rebase git is detached, but the branch being rebased is current. */
export const currentBranch = (context: Context): Effect.Effect<string | null, Failure> =>
  Effect.flatMap(context.client.currentBranch, (name) =>
    name === null ? rebasedBranch(context) : Effect.succeed(name),
  )

/** What has stopped halfway. */
export const operation = ({ client }: Context): Effect.Effect<Model.InProgress | null, Failure> =>
  Effect.map(client.inProgress, (stopped) => stopped?.kind ?? null)

/** Where the working copy is. */
export const position = (context: Context): Effect.Effect<Omit<Model.Moved, "previousHead">, Failure> =>
  Effect.all({ branch: currentBranch(context), head: context.client.resolveCommit("HEAD") }, { concurrency: 2 })

/** Refuses while a merge or the like has stopped halfway. */
export const requireIdle = (context: Context): Effect.Effect<void, Failure> =>
  Effect.flatMap(operation(context), (operation) => requireNoOperation({ backend: "git", operation }))

/** Refuses while the index has conflicts. */
export const requireResolved = ({ client }: Context): Effect.Effect<void, Failure> =>
  Effect.flatMap(client.unmerged, (conflicts) => requireNoConflicts(conflicts.map(({ path }) => path)))

/** A failure to read or write a file, as the repository's error. */
export const onDisk = <A, R>(effect: Effect.Effect<A, Error, R>) => Effect.mapError(effect, diskError)
