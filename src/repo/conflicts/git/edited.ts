// The files that were resolved at a stop and edited afterwards.
import * as Effect from "effect/Effect"
import { uncommittedChanges } from "../../../git/plumbing/changes.js"
import { readCommit } from "../../../git/plumbing/commitObjects.js"
import { mergeCommits, mergeTrees } from "../../../git/plumbing/merge.js"
import { objectStore } from "../../../git/plumbing/objectStore.js"
import { toRaw } from "../../../git/plumbing/rawPaths.js"
import { readHead, readRef } from "../../../git/plumbing/refs.js"
import type { RepoEffect } from "../../common.js"
import type { GitContext } from "../../git/context.js"
import { type Stages, statOnDisk } from "./stages.js"

/** Those of the files that were edited after they were resolved. */
export const editedSince = ({ git }: GitContext, files: ReadonlyArray<Stages>) =>
  Effect.gen(function* () {
    const resolved = files.filter(({ staged }) => staged)
    const changes = resolved.length === 0 ? [] : yield* uncommittedChanges(git, [], "no")
    return resolved.filter((file) => changes.some(({ path, unstaged }) => unstaged && path === toRaw(file.path)))
  })

/** The raw paths that conflicted at this stop, by merging again. The index also has the records of earlier stops. */
const conflictsOfStop = (context: GitContext): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const merging = { ...context, store: objectStore(context) }
    const { store } = merging
    const { id: head } = yield* readHead(context)
    const [merged, reverted, picked, replayed] = yield* Effect.forEach(
      ["MERGE_HEAD", "REVERT_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"],
      (ref) => readRef(context, ref),
    )
    if (head !== null && merged) return (yield* mergeCommits(merging, [head, merged])).conflicts
    const id = reverted ?? picked ?? replayed
    if (!id) return []
    const treeOf = (commit: string | null) =>
      commit === null ? Effect.succeed(store.emptyTree) : Effect.map(readCommit(store, commit), ({ tree }) => tree)
    const [ours, { tree, parents }] = [yield* treeOf(head), yield* readCommit(store, id)]
    // git does not keep which parent of a single merge commit was the mainline.
    const befores = yield* Effect.forEach(parents.length === 0 ? [null] : parents, treeOf)
    const merges = yield* Effect.forEach(befores, (before) =>
      mergeTrees(merging, reverted ? { base: tree, ours, theirs: before } : { base: before, ours, theirs: tree }),
    )
    return merges.flatMap(({ conflicts }) => conflicts)
  })

/** Those of the files that were resolved at this stop, and have been written again since. */
export const editedAtStop = (context: GitContext, files: ReadonlyArray<Stages>): RepoEffect<ReadonlyArray<Stages>> =>
  Effect.gen(function* () {
    const isFile = ({ path }: Stages) => Effect.map(statOnDisk(context, path), (it) => it !== null && !it.isDirectory())
    const edited = yield* Effect.filter(yield* editedSince(context, files), isFile)
    const conflicts = new Set(edited.length === 0 ? [] : yield* conflictsOfStop(context))
    return edited.filter(({ path }) => conflicts.has(toRaw(path)))
  })
