// What git's own checkouts, merges and sequences will write, worked out in memory before they run.

import { posix } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { readCommit } from "../../git/plumbing/commitObjects.js"
import { entryIn } from "../../git/plumbing/indexState.js"
import type { MergedTree } from "../../git/plumbing/merge.js"
import { differences, filesAt, sameEntry } from "../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../common.js"
import { folderAt, tryDisk } from "../folder.js"
import { changedBetween } from "../reader.js"
import type { Footprint } from "../transaction/plan.js"
import type { WorkingCopy } from "../transaction/workingCopy.js"
import { merger } from "./merge.js"

type FileVersions = NonNullable<Footprint["files"]>

/** The files that a checkout from one commit to another writes. git skips those that the index already has. */
export const checkoutFootprint = (
  workingCopy: WorkingCopy,
  from: string | null,
  to: string | null,
): RepoEffect<{ readonly files: FileVersions; readonly spares: ReadonlyArray<string> }> =>
  Effect.gen(function* () {
    if (from === to) return { files: [], spares: [] }
    const changed = yield* changedBetween(workingCopy, from, to)
    const index = yield* workingCopy.index(changed.map(({ path }) => path))
    const [files, passed] = Arr.partition(changed, ({ path, after }) =>
      sameEntry(entryIn(index.get(path)?.stages), after),
    )
    return { files, spares: passed.map(({ path }) => path) }
  })

/**
 * In a file/directory conflict, git renames the file to `NAME~SIDE`. An in-memory merge names the sides differently, so
 * this returns every untracked path that git could pick.
 */
const conflictRenameTargets = (
  workingCopy: WorkingCopy,
  { path, after }: FileVersions[number],
): RepoEffect<FileVersions> =>
  Effect.gen(function* () {
    const [, stem] = /^(.+~)[0-9a-f]{40,64}(?:_\d+)?$/s.exec(path) ?? []
    if (stem === undefined) return []
    const beside = yield* tryDisk(() => folderAt(workingCopy.fs, workingCopy.client.root).list(posix.dirname(path)))
    const similar = beside.filter((other) => other.startsWith(stem) && other !== stem)
    const index = yield* workingCopy.index(similar)
    return similar.flatMap((other) => (index.has(other) ? [] : [{ path: other, after }]))
  })

/** The files that a merge writes over a tree. A conflict can leave its file as it is, and still changes the index. */
export const filesOfMerge = (
  workingCopy: WorkingCopy,
  from: string,
  { tree, conflicts }: MergedTree,
): RepoEffect<FileVersions> =>
  Effect.gen(function* () {
    const entries = yield* filesAt(workingCopy.store, tree, conflicts)
    const conflicted = conflicts.map((path) => ({ path, after: entries.get(path) ?? null }))
    const others = yield* Effect.forEach(conflicted, (file) => conflictRenameTargets(workingCopy, file))
    return [...(yield* differences(workingCopy.store, from, tree)), ...conflicted, ...others.flat()]
  })

const INSTRUCTION = /^[ \t]*(\w+)[ \t]+(?:-[Cc][ \t]+)?(\S+)/gm

/**
 * The files that a list of rebase or cherry-pick instructions writes, starting from a tree. It goes on past conflicts,
 * so that what is in the way of a later commit refuses the whole. A merge commit counts as its change to `mainline`.
 */
export const filesOfSequence = (
  workingCopy: WorkingCopy,
  start: string,
  todo: string,
  mainline = 1,
): RepoEffect<FileVersions> =>
  Effect.gen(function* () {
    const { client, store } = workingCopy
    const { merge } = merger(workingCopy)
    const labels = new Map<string, string>()
    const idOf = (name: string) => Effect.map(client.objectInfo(name), (info) => info?.id)
    const files: Array<FileVersions> = []
    let tree = start
    for (const [, verb = "", name = ""] of todo.matchAll(INSTRUCTION)) {
      let next: MergedTree | undefined
      if (/^(l|label)$/.test(verb)) labels.set(name, tree)
      else if (/^(t|reset)$/.test(verb)) {
        const target =
          labels.get(name) ?? (yield* idOf(`refs/rewritten/${name}^{tree}`)) ?? (yield* idOf(`${name}^{tree}`))
        next = { tree: target ?? store.emptyTree, clean: true, conflicts: [] }
      } else if (/^([presfm]|pick|reword|edit|squash|fixup|merge|revert)$/.test(verb)) {
        const id = yield* idOf(`${name}^{commit}`)
        if (id === undefined) continue
        const own = (yield* readCommit(store, id)).tree
        const parent = (yield* idOf(`${id}^${mainline}^{tree}`)) ?? store.emptyTree
        next = yield* merge(tree, verb === "revert" ? { from: own, to: parent } : { from: parent, to: own })
      }
      if (next === undefined) continue
      files.push(yield* filesOfMerge(workingCopy, tree, next))
      tree = next.tree
    }
    return files.flat()
  })
