// Brings a tree that was made in git's store into jj. jj's own way to take part of a file is a diff editor, which
// would be a program of ours that the hardened profile has to trust.
import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import { addTemporaryCommit } from "../../git/plumbing/commitObjects.js"
import { objectStore } from "../../git/plumbing/objectStore.js"
import { deleteRef, setRef } from "../../git/plumbing/refs.js"
import { commitId } from "../../jj/quote.js"
import { TEMPORARY_BRANCH } from "../../jj/transaction.js"
import type { RepoEffect } from "../common.js"
import type { Reader } from "../reader.js"
import type { JjContext, JjWriter } from "./context.js"
import { resolve } from "./revisions.js"

// Always the same name, so that the next import removes what a killed one left.
const IMPORT = `refs/heads/${TEMPORARY_BRANCH}import`

/** Reads the commits of a workspace that has just been snapshotted. */
export const readerOf = (context: JjContext): RepoEffect<Reader> =>
  Effect.map(context.store, ({ client, git }) => ({
    git,
    store: objectStore({ client, git }),
    resolve: (rev) => Effect.map(resolve({ ...context, jj: context.view }, rev), ({ id }) => id),
  }))

/** The revset of a hidden commit with this tree. jj learns of a commit only from a branch, so one is there briefly. */
export const importTree = (
  writer: JjWriter,
  { store }: Reader,
  tree: string,
  parents: ReadonlyArray<string> = [],
): RepoEffect<string> =>
  Effect.gen(function* () {
    const [{ jj, layout }, { git }] = [writer, yield* writer.store]
    // A unique message, since jj does not import a commit that it has already seen and hidden.
    const id = addTemporaryCommit(store, tree, parents, randomUUID())
    yield* store.flush
    yield* Effect.acquireUseRelease(
      setRef(git, IMPORT, id),
      () => Effect.zipRight(jj.git.import, jj.abandon(commitId(id))),
      () => Effect.ignore(deleteRef(git, IMPORT)),
    ).pipe(
      // If a later command imported the deletion, it would look like another program's work, and stop the rollback.
      Effect.onError(() => Effect.ignore(jj.git.import)),
    )
    // Where git shares the working copy, every command does this.
    if (!layout.colocated) yield* jj.git.import
    return commitId(id)
  })
