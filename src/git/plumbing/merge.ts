// Merges that touch no ref, index or file of the working tree: of commits, of trees and of single files.
import * as Effect from "effect/Effect"
import { atLeast, type Version } from "../../process/version.js"
import { flag, type Plumbing, type ProcessEffect } from "../command.js"
import { addCarrier } from "../commitObjects.js"
import { type MergedTree, mergeTree } from "../mergeTree.js"
import type { ObjectStore } from "../objectStore.js"

/** Where a merge runs. Its inputs may still be pending in the store. */
interface MergeContext {
  readonly git: Plumbing
  readonly store: ObjectStore
}

/** Merges two or more commits in turn. `conflicts` has the paths of every step. */
export const mergeCommits = (
  { git, store }: MergeContext,
  [ours = "", theirs = "", ...others]: ReadonlyArray<string>,
  { allowUnrelated = true } = {},
): ProcessEffect<MergedTree> =>
  Effect.gen(function* () {
    yield* store.flush
    const first = yield* mergeTree(git, [...flag("--allow-unrelated-histories", allowUnrelated), ours, theirs])
    if (others.length === 0) return first
    const merged = addCarrier(store, first.tree, [ours, theirs])
    const rest = yield* mergeCommits({ git, store }, [merged, ...others], { allowUnrelated })
    return { tree: rest.tree, clean: first.clean && rest.clean, conflicts: [...first.conflicts, ...rest.conflicts] }
  })

/** Merges two trees from the merge base that is given. */
export const mergeTrees = (
  { client, git, store }: MergeContext & { readonly client: { readonly version: Version } },
  { base, ours, theirs }: Readonly<Record<"base" | "ours" | "theirs", string>>,
): ProcessEffect<MergedTree> =>
  Effect.gen(function* () {
    if (atLeast(client.version, 2, 45)) {
      if ([base, ours, theirs].some(store.isPending)) yield* store.flush
      return yield* mergeTree(git, [`--merge-base=${base}`, ours, theirs])
    }
    // An older git finds the merge base only in a history.
    const parents = [addCarrier(store, base)]
    return yield* mergeCommits({ git, store }, [addCarrier(store, ours, parents), addCarrier(store, theirs, parents)])
  })
