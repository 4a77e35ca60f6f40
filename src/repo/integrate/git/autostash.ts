// During a rebase, and with merge.autoStash during a merge, uncommitted edits wait in the stash. git's own autostash is
// not in the stash list, so gc or a failing hook can lose it.

import * as Effect from "effect/Effect"
import { type PathChange, uncommittedChanges } from "../../../git/plumbing/changes.js"
import { readRef } from "../../../git/plumbing/refs.js"
import { filesAt, sameEntry } from "../../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../../common.js"
import { folderAt, tryDisk } from "../../folder.js"
import { currentBranch } from "../../git/context.js"
import { mapGitErrors } from "../../git/errors.js"
import { resolveQuickly } from "../../git/revisions.js"
import { limits } from "../../journal/entry.js"
import { treeOf } from "../../reader.js"
import { createStash, popStash, stashable, withObstacles } from "../../stash/git.js"
import type { Stash } from "../../stash/stash.js"
import { type AutostashOperation, autostashMessage } from "../../stashMessages.js"
import type { Contents } from "../../transaction/plan.js"
import type { Transaction } from "../../transaction/transaction.js"
import { type Popped, popAutostashes } from "../results.js"

/** A stash, and its files as they were on disk. */
export interface Autostash {
  readonly id: string
  readonly files: Contents
}

/** Stashes the edits that would block a rebase or a merge from this commit. Null if there are none. */
export const stashEdits = (
  tx: Transaction,
  start: string,
  isInTheWay: (change: PathChange) => boolean,
  operation: AutostashOperation = "rebase",
): RepoEffect<Autostash | null> =>
  Effect.gen(function* () {
    const all = yield* stashable(tx, { changed: yield* uncommittedChanges(tx.git, []), hidden: new Set() })
    const edits = withObstacles(all, all.filter(isInTheWay))
    if (edits.length === 0) return null
    const disk = folderAt(tx.fs, tx.client.root)
    const read = (path: string) => ((disk.stat(path)?.size ?? 0) > limits.bytesOfCleanFile ? null : disk.read(path))
    const files = yield* tryDisk(() => new Map(edits.map(({ path }) => [path, read(path)])))
    const message = autostashMessage(operation, yield* currentBranch(tx), start)
    const { id } = yield* createStash(tx, yield* resolveQuickly(tx, "HEAD"), edits, message)
    return { id, files }
  })

/** The stashes. Without any, it starts no process. */
export const listStashes = (tx: Transaction): RepoEffect<ReadonlyArray<Stash>> =>
  Effect.flatMap(readRef(tx, "refs/stash"), (id) => (id === null ? Effect.succeed([]) : tx.client.stashes))

/** Pops the edits that were stashed at this commit, if any were. */
export const popEdits = (
  tx: Transaction,
  start: string | null,
  operation: AutostashOperation = "rebase",
): RepoEffect<Popped> =>
  Effect.gen(function* () {
    const stashes = yield* listStashes(tx)
    if (start === null || stashes.length === 0) return { conflicts: [] }
    const message = autostashMessage(operation, yield* currentBranch(tx), start)
    return yield* popAutostashes(stashes, message, (stash) => mapGitErrors(popStash(tx, stash)))
  })

/**
 * A stash loses what a filter or a line-ending conversion strips. This restores it in files that are otherwise
 * unchanged.
 */
export const restoreBytes = (tx: Transaction, autostash: Autostash): RepoEffect<void> =>
  Effect.gen(function* () {
    const disk = folderAt(tx.fs, tx.client.root)
    const altered = yield* tryDisk(() =>
      [...autostash.files].filter(([path, was]) => {
        const now = was?.kind === "file" ? disk.read(path) : null
        return was !== null && now?.kind === "file" && Buffer.compare(was.bytes, now.bytes) !== 0
      }),
    )
    const paths = altered.map(([path]) => path)
    const stashed = yield* filesAt(tx.store, yield* treeOf(tx, autostash.id), paths)
    const now = yield* tx.entries(paths, { idsOnly: true })
    const files = new Map(altered.filter(([path]) => sameEntry(stashed.get(path) ?? null, now.get(path) ?? null)))
    if (files.size > 0) yield* tx.apply({ files, discards: new Set(files.keys()) })
  })
