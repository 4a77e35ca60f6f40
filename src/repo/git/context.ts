// What the topics of the git backend share.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../../files/Files.js"
import type { Plumbing, WritePlumbing } from "../../git/command.js"
import type { ObjectStore } from "../../git/plumbing/objectStore.js"
import { readHead, shortName } from "../../git/plumbing/refs.js"
import { type Git, type GitReader, plumbingOf } from "../../git/service.js"
import type { InProgress, Moved, RepoEffect } from "../common.js"
import type { Copies } from "../journal/copies.js"
import type { RepoError } from "../RepoError.js"
import { requireNoConflicts, requireNoOperation } from "../refusals.js"
import { noWorkingTree } from "./errors.js"

/** One worktree of a repository, which can only be read through this. */
export interface GitContext {
  readonly client: GitReader
  /** For the plumbing that is no part of the public client. */
  readonly git: Plumbing
  readonly fs: Files
  /** The contents that the worktree's checkpoints have saved. */
  readonly copies?: Copies
}

/** A context that also reads and makes objects in memory. */
export interface ObjectContext extends GitContext {
  readonly store: ObjectStore
}

/** A context that can write. A topic gets one only from a transaction. */
export interface GitWriter extends GitContext {
  readonly client: Git
  readonly git: WritePlumbing
}

export const makeWriter = (client: Git, fs: Files): GitWriter => ({ client, git: plumbingOf(client), fs })

/** Whether this runs in a hook of a commit, whose index is not yet the worktree's own. */
export const hasPendingIndex = ({ client }: GitContext): boolean => client.indexFile !== join(client.gitDir, "index")

/** Refuses a bare repository. */
export const requireWorkingTree = ({ client }: GitContext): Effect.Effect<void, RepoError> =>
  client.bare ? Effect.failSync(noWorkingTree) : Effect.void

/** One of the files in which git keeps an operation's state, or null. */
export const stateFile = ({ client, fs }: GitContext, path: string): Effect.Effect<string | null> =>
  Effect.match(fs.readFileString(join(client.gitDir, path)), {
    onFailure: () => null,
    onSuccess: (text) => text.trim(),
  })

/** The branch that is being rebased, if one is. */
export const rebasedBranch = ({ client }: GitContext): RepoEffect<string | null> =>
  Effect.map(client.inProgress, (operation) => operation?.branch ?? null)

/** During a rebase git is detached, but the branch being rebased is current. */
export const currentBranch = (context: GitContext): RepoEffect<string | null> =>
  Effect.map(currentPosition(context), ({ branch }) => branch)

/** The merge, rebase or the like that is in progress. */
export const operationInProgress = ({ client }: GitContext): RepoEffect<InProgress | null> =>
  Effect.map(client.inProgress, (stopped) => stopped?.kind ?? null)

/** The current branch and the head commit. */
export const currentPosition = (context: GitContext): RepoEffect<Omit<Moved, "previousHead">> =>
  Effect.gen(function* () {
    const { ref, id } = yield* readHead(context)
    return { branch: ref === null ? yield* rebasedBranch(context) : shortName(ref), head: id }
  })

/** Refuses while a merge or the like has stopped halfway. */
export const requireIdle = (context: GitContext): RepoEffect<void> =>
  Effect.flatMap(operationInProgress(context), (operation) => requireNoOperation({ backend: "git", operation }))

/** Refuses while the index has conflicts. */
export const requireResolved = ({ client }: GitContext): RepoEffect<void> =>
  Effect.flatMap(client.unmerged, (conflicts) => requireNoConflicts(conflicts.map(({ path }) => path)))

/** Refuses a bare repository, and one in which anything is in progress or conflicted. */
export const requireReady = (context: GitContext): RepoEffect<void> =>
  Effect.all([requireWorkingTree(context), requireIdle(context), requireResolved(context)], { discard: true })

// A rebase names the branch that it will move, and the others that it moves with it.
const REBASE_FILES = ["rebase-merge/head-name", "rebase-apply/head-name", "rebase-merge/update-refs"]

/**
 * The refs that worktrees hold: each with the path of the other worktree where it is checked out, or with null where it
 * is being rebased. The worktrees at the `leaving` paths hold none, and with `exceptHere` neither does a rebase here.
 */
export const branchesInUse = (
  { client, fs }: GitContext,
  { leaving = [], exceptHere = false }: { readonly leaving?: ReadonlyArray<string>; readonly exceptHere?: boolean },
): RepoEffect<ReadonlyMap<string, string | null>> =>
  Effect.gen(function* () {
    const held = new Map<string, string | null>()
    const linked = join(client.commonDir, "worktrees")
    const names = yield* Effect.orElseSucceed(fs.readDirectory(linked), () => [])
    for (const { path, branch, bare } of names.length === 0 ? [] : yield* client.worktrees) {
      if (branch !== null && !bare && path !== client.root && !leaving.includes(path)) {
        held.set(`refs/heads/${branch}`, path)
      }
    }
    const dirs = [client.commonDir, ...names.map((name) => join(linked, name))]
    for (const dir of dirs.filter((dir) => !exceptHere || dir !== client.gitDir)) {
      for (const file of REBASE_FILES) {
        const text = yield* Effect.orElseSucceed(fs.readFileString(join(dir, file)), () => "")
        for (const ref of text.split("\n")) if (ref.startsWith("refs/")) held.set(ref, null)
      }
    }
    return held
  })
