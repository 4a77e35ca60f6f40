// What the topics of the git backend share.

import * as Effect from "effect/Effect"
import type { Files } from "../../files/Files.js"
import type { Plumbing, WritePlumbing } from "../../git/command.js"
import type { ObjectStore } from "../../git/objectStore.js"
import { shortName } from "../../git/refs.js"
import { readHead } from "../../git/refUpdates.js"
import { type Git, type GitReader, plumbingOf } from "../../git/service.js"
import type { Answer, InProgress, Moved } from "../common.js"
import { diskError, type RepoError } from "../RepoError.js"
import { requireNoConflicts, requireNoOperation } from "../refusals.js"
import { noWorkingTree } from "./errors.js"

/** One worktree of a repository, which can only be read through this. */
export interface Context {
  readonly client: GitReader
  /** For the plumbing that is no part of the public client. */
  readonly git: Plumbing
  readonly fs: Files
}

/** A context that also reads and makes objects in memory. */
export interface Objects extends Context {
  readonly store: ObjectStore
}

/** A context that can write. A topic gets one only from a transaction. */
export interface Writer extends Context {
  readonly client: Git
  readonly git: WritePlumbing
}

export const makeWriter = (client: Git, fs: Files): Writer => ({ client, git: plumbingOf(client), fs })

/** Refuses a bare repository. */
export const requireWorkingTree = ({ client }: Context): Effect.Effect<void, RepoError> =>
  client.bare ? Effect.failSync(noWorkingTree) : Effect.void

/** The branch that is being rebased, if one is. */
export const rebasedBranch = ({ client }: Context): Answer<string | null> =>
  Effect.map(client.inProgress, (operation) => operation?.branch ?? null)

/** During a rebase git is detached, but the branch being rebased is current. */
export const currentBranch = (context: Context): Answer<string | null> =>
  Effect.map(position(context), ({ branch }) => branch)

/** The merge, rebase or the like that is in progress. */
export const operation = ({ client }: Context): Answer<InProgress | null> =>
  Effect.map(client.inProgress, (stopped) => stopped?.kind ?? null)

/** The current branch and the head commit. */
export const position = (context: Context): Answer<Omit<Moved, "previousHead">> =>
  Effect.gen(function* () {
    const { ref, id } = yield* readHead(context)
    return { branch: ref === null ? yield* rebasedBranch(context) : shortName(ref), head: id }
  })

/** Refuses while a merge or the like has stopped halfway. */
export const requireIdle = (context: Context): Answer<void> =>
  Effect.flatMap(operation(context), (operation) => requireNoOperation({ backend: "git", operation }))

/** Refuses while the index has conflicts. */
export const requireResolved = ({ client }: Context): Answer<void> =>
  Effect.flatMap(client.unmerged, (conflicts) => requireNoConflicts(conflicts.map(({ path }) => path)))

/** Refuses a bare repository, and one in which anything is in progress or conflicted. */
export const requireReady = (context: Context): Answer<void> =>
  Effect.all([requireWorkingTree(context), requireIdle(context), requireResolved(context)], { discard: true })

/** A failure to read or write a file, as the repository's error. */
export const onDisk = <A, R>(effect: Effect.Effect<A, Error, R>) => Effect.mapError(effect, diskError)
