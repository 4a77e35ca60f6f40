// Reads commits and trees from git's object store, where jj keeps its commits too.

import * as Effect from "effect/Effect"
import type { Plumbing } from "../git/command.js"
import { readCommit, type StoredCommit } from "../git/plumbing/commitObjects.js"
import type { ObjectStore } from "../git/plumbing/objectStore.js"
import { type Difference, differences, filesAt } from "../git/plumbing/treeObjects.js"
import type { RepoEffect } from "./common.js"

/** Reads commits, by revisions as the backend understands them. */
export interface Reader {
  readonly git: Plumbing
  readonly store: ObjectStore
  readonly resolve: (rev: string) => RepoEffect<string>
}

/** A commit's tree, or the empty tree for no commit. */
export const treeOf = ({ store }: Pick<Reader, "store">, id: string | null | undefined): RepoEffect<string> =>
  id == null ? Effect.succeed(store.emptyTree) : Effect.map(readCommit(store, id), ({ tree }) => tree)

/** The files that differ between two commits. */
export const changedBetween = (
  reader: Pick<Reader, "store">,
  from: string | null,
  to: string | null,
): RepoEffect<ReadonlyArray<Difference>> =>
  Effect.flatMap(Effect.all([treeOf(reader, from), treeOf(reader, to)]), ([a, b]) => differences(reader.store, a, b))

/** The entries that a commit has at some raw paths. */
export const filesInCommit = (reader: Pick<Reader, "store">, id: string | null | undefined, paths: Iterable<string>) =>
  Effect.flatMap(treeOf(reader, id), (tree) => filesAt(reader.store, tree, paths))

export const commitAt = ({ store, resolve }: Reader, rev: string): RepoEffect<StoredCommit> =>
  Effect.flatMap(resolve(rev), (id) => readCommit(store, id))

// Read through git, a conflicted commit has each side's tree and a note beside its files.

/** Globs that exclude what jj adds to the git tree of a conflicted commit: each side's tree, and a README. */
export const WITHOUT_CONFLICT_DATA: ReadonlyArray<string> = ["!/.jjconflict-*", "!/JJ-CONFLICT-README"]

/** Whether a path is part of that conflict data. */
export const isConflictData = (path: string): boolean => /^(\.jjconflict-|JJ-CONFLICT-README$)/.test(path)
