// A rebase drops a merge commit or merges its parents again, so changes made in the merge commit itself are lost.

import * as Effect from "effect/Effect"
import * as Conflict from "../../diff/Conflict.js"
import { toBuffer } from "../../diff/text.js"
import { mergeCommits } from "../../git/plumbing/merge.js"
import { objectStore } from "../../git/plumbing/objectStore.js"
import {
  type Difference,
  differences,
  editsOf,
  editTree,
  entryAt,
  isRegularFile,
  sameEntry,
} from "../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../common.js"
import { listedRaw, repoError } from "../RepoError.js"
import { isConflictData, treeOf } from "../reader.js"
import type { GitContext, ObjectContext } from "./context.js"
import { type Delta, merger } from "./merge.js"

interface Commit {
  readonly id: string
  readonly parents: ReadonlyArray<string>
}

/** Whether a file differs from one with markers only where they are. */
const keepsTextAround = (marked: Buffer, resolved: Buffer): boolean => {
  const texts = [Buffer.alloc(0)]
  for (const part of Conflict.parse(marked)) {
    texts.push(part._tag === "Text" ? Buffer.concat([...texts.splice(-1), toBuffer(part.content)]) : Buffer.alloc(0))
  }
  const [first, last] = [texts.shift(), texts.pop()]
  // A conflict without markers, as of a binary or a deleted file, is about the whole file.
  if (first === undefined || last === undefined) return true
  if (!resolved.subarray(0, first.length).equals(first)) return false
  let at = first.length
  for (const text of texts) {
    const found = resolved.indexOf(text, at)
    if (found === -1) return false
    at = found + text.length
  }
  return resolved.length - last.length >= at && resolved.subarray(resolved.length - last.length).equals(last)
}

/** Whether the change to a conflicted file does no more than resolve it: region by region, or to one whole side. */
const onlyResolves = (
  { store }: ObjectContext,
  { parents }: Commit,
  { path, before, after }: Difference,
): RepoEffect<boolean> =>
  Effect.gen(function* () {
    if (!isRegularFile(before) || !isRegularFile(after)) return true
    for (const parent of parents) {
      if (sameEntry(yield* entryAt(store, yield* treeOf({ store }, parent), path), after)) return true
    }
    return before.mode === after.mode && keepsTextAround(yield* store.read(before.id), yield* store.read(after.id))
  })

/** What a merge commit changed beyond the automatic merge: all of it, and the part that resolves no conflict. */
export const changesInMerge = (
  objects: ObjectContext,
  merge: Commit,
): RepoEffect<{ readonly all: Delta; readonly beyondConflicts: Delta }> =>
  Effect.gen(function* () {
    const { tree: from, conflicts } = yield* mergeCommits(objects, merge.parents)
    const found = yield* differences(objects.store, from, yield* treeOf(objects, merge.id))
    const own = found.filter(({ path }) => !isConflictData(path))
    const resolves = (change: Difference) =>
      conflicts.includes(change.path) ? onlyResolves(objects, merge, change) : Effect.succeed(false)
    const deltaOf = (changes: ReadonlyArray<Difference>) =>
      Effect.map(editTree(objects.store, from, editsOf(changes)), (to) => ({ from, to }))
    const rest = yield* Effect.filter(own, resolves, { negate: true })
    return { all: yield* deltaOf(own), beyondConflicts: yield* deltaOf(rest) }
  })

/** The raw paths at which a rebase onto a commit would lose what a merge commit changed beyond the automatic merge. */
const lostPaths = (objects: ObjectContext, merge: Commit, onto: string): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { store } = objects
    const automatic = yield* mergeCommits(objects, merge.parents)
    const all = yield* differences(store, automatic.tree, yield* treeOf(objects, merge.id))
    const own = all.filter(({ path }) => !isConflictData(path))
    if (own.length === 0) return []
    const replayed = yield* mergeCommits(objects, [onto, ...merge.parents])
    // The rebase stops at such a conflict, and asks for its resolution again. The new base may have renamed the file.
    const isMetAgain = (change: Difference) =>
      Effect.gen(function* () {
        if (replayed.conflicts.length === 0 || !automatic.conflicts.includes(change.path)) return false
        const isMoved = (yield* entryAt(store, replayed.tree, change.path)) === null
        return (isMoved || replayed.conflicts.includes(change.path)) && (yield* onlyResolves(objects, merge, change))
      })
    const rest = yield* Effect.filter(own, isMetAgain, { negate: true })
    // The new base may have the change already.
    const delta = { from: automatic.tree, to: yield* editTree(store, automatic.tree, editsOf(rest)) }
    const kept = yield* merger(objects).merge(replayed.tree, delta)
    const missing = yield* differences(store, replayed.tree, kept.tree)
    return [...new Set([...missing.map(({ path }) => path), ...kept.conflicts])]
  })

/**
 * Refuses to rebase some commits onto another if a merge among them has changes of its own, which would be lost. It
 * starts no process unless there is a merge. On jj, give it the store and leave out the merges that jj calls empty.
 */
export const refuseDroppingMergeChanges = (
  context: GitContext,
  commits: ReadonlyArray<Commit>,
  onto: string,
): RepoEffect<void> =>
  Effect.gen(function* () {
    const objects = { ...context, store: objectStore(context) }
    for (const merge of commits.filter(({ parents }) => parents.length > 1)) {
      const lost = yield* lostPaths(objects, merge, onto)
      if (lost.length === 0) continue
      return yield* repoError(
        "NotMerged",
        `The merge ${merge.id.slice(0, 12)} has changes of its own to ${listedRaw(lost)}, which a rebase would drop; merge instead.`,
      )
    }
  })
