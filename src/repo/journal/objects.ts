// What git's objects tell about an entry's changes.

import * as Effect from "effect/Effect"
import { readCommit } from "../../git/plumbing/commitObjects.js"
import type { RepoEffect } from "../common.js"
import type { ObjectContext } from "../git/context.js"
import { changedBetween, filesInCommit } from "../reader.js"
import { blobsOf, type Changes, objectsOf } from "./entry.js"

/** The commits that a file of an operation in progress names, such as `MERGE_HEAD` or a rebase's autostash. */
export const idsIn = (file: Buffer | null): ReadonlyArray<string> => file?.toString().match(/^[0-9a-f]{40,64}$/gm) ?? []

/** The commits and staged blobs that some changes may have made unreachable. `read` gives a saved content. */
export const unreferencedObjects = (
  context: ObjectContext,
  changes: Changes,
  read: (id: string) => Buffer | null,
): RepoEffect<ReadonlySet<string>> =>
  Effect.gen(function* () {
    const { before, after } = changes.head
    const tips = new Set(objectsOf({ ...changes, index: [] }, "before"))
    const paths = changes.index.map(({ name }) => name)
    const committed = paths.length === 0 ? undefined : yield* filesInCommit(context, before.id, paths)
    for (const { name, before } of changes.index) {
      for (const id of blobsOf(before)) if (id !== committed?.get(name)?.id) tips.add(id)
    }
    for (const { before } of changes.operationFiles) for (const id of idsIn(before && read(before.id))) tips.add(id)
    if (after.id !== null) tips.delete(after.id)
    if (before.id !== null && tips.has(before.id)) {
      const staysOnBranch = before.ref !== null && !changes.refs.some(({ name }) => name === before.ref)
      if (staysOnBranch || (after.id && (yield* readCommit(context.store, after.id)).parents.includes(before.id))) {
        tips.delete(before.id)
      }
    }
    return tips
  })

/** The paths that differ between the head commits of some changes. None if git gc has deleted the first. */
export const committedPaths = (
  context: ObjectContext,
  { head: { before, after } }: Changes,
): RepoEffect<ReadonlyArray<string>> =>
  after.id === null || after.id === before.id
    ? Effect.succeed([])
    : changedBetween(context, before.id, after.id).pipe(
        Effect.map((differences) => differences.map(({ path }) => path)),
        Effect.catchTag("UnparsableOutput", () => Effect.succeed([])),
      )

/** The paths that differ on disk, in the index or in the head commit. */
export const changedPaths = (context: ObjectContext, changes: Changes): RepoEffect<ReadonlyArray<string>> =>
  Effect.map(committedPaths(context, changes), (committed) =>
    [...new Set([...[...changes.index, ...changes.files].map(({ name }) => name), ...committed])].sort(),
  )
