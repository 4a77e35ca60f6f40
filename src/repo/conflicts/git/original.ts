// A conflicted file as git wrote it at the stop, before any edit.
import * as Effect from "effect/Effect"
import * as Conflict from "../../../diff/Conflict.js"
import { withConfig } from "../../../git/command.js"
import { mergeTrees } from "../../../git/plumbing/merge.js"
import { type ObjectStore, objectStore } from "../../../git/plumbing/objectStore.js"
import { toRaw } from "../../../git/plumbing/rawPaths.js"
import { readRef } from "../../../git/plumbing/refs.js"
import { type Entry, editTree, entryAt, isRegularFile } from "../../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../../common.js"
import type { GitContext } from "../../git/context.js"
import type { Parts } from "../regions.js"
import type { Stages } from "./stages.js"

/** The bytes of the regular file at a raw path of a tree. Anything else has none. */
export const fileIn = (store: ObjectStore, tree: string, path: string): RepoEffect<Uint8Array> =>
  Effect.flatMap(entryAt(store, tree, path), (entry) =>
    isRegularFile(entry) ? store.read(entry.id) : Effect.succeed<Uint8Array>(new Uint8Array()),
  )

const partsIn = (store: ObjectStore, tree: string, file: Stages, versions?: Conflict.Versions): RepoEffect<Parts> =>
  Effect.map(fileIn(store, tree, toRaw(file.path)), (bytes) =>
    Conflict.parse(bytes, { minMarkerSize: file.markerSize, versions }),
  )

/** Merges the file's versions as a merge of commits does. `git merge-file` would put the regions' bounds elsewhere. */
const mergeAgain = (context: GitContext, file: Stages, versions?: Conflict.Versions): RepoEffect<Parts> =>
  Effect.gen(function* () {
    const store = objectStore(context)
    const treeWith = (entry?: Entry) => editTree(store, store.emptyTree, new Map([[toRaw(file.path), entry ?? null]]))
    const trees = yield* Effect.all({
      base: treeWith(file.base),
      ours: treeWith(file.ours),
      theirs: treeWith(file.theirs),
    })
    return yield* partsIn(store, (yield* mergeTrees({ ...context, store }, trees)).tree, file, versions)
  })

/** The file in the form that git stores. It has no regions if it never had markers. */
export const originalOf = (context: GitContext, file: Stages, versions?: Conflict.Versions): RepoEffect<Parts> =>
  Effect.gen(function* () {
    if (!isRegularFile(file.ours) || !isRegularFile(file.theirs)) return []
    // The tree that git wrote at the stop. An undo removes it, and `git am` makes none.
    const merged = yield* readRef(context, "AUTO_MERGE")
    const parts =
      merged === null
        ? []
        : yield* Effect.orElseSucceed(partsIn(objectStore(context), merged, file, versions), () => [])
    return Conflict.regions(parts).length > 0 || !file.byLines ? parts : yield* mergeAgain(context, file, versions)
  })

/** The same in the diff3 style, which alone has one whole conflict in each region. Empty for a driver's merge. */
export const inDiff3 = (context: GitContext, file: Stages, versions: Conflict.Versions): RepoEffect<Parts> =>
  file.byLines
    ? mergeAgain({ ...context, git: withConfig(context.git, { "merge.conflictStyle": "diff3" }) }, file, versions)
    : Effect.succeed([])
