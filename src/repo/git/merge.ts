// Merges trees in memory where no file was changed on both sides, and has git decide where one was.
import * as Effect from "effect/Effect"
import { type MergedTree, mergeTrees } from "../../git/plumbing/merge.js"
import {
  addTree,
  directory,
  type Entry,
  entryAt,
  isDirectory,
  readEntries,
  sameEntry,
  treeIn,
} from "../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../common.js"
import type { ObjectContext } from "./context.js"

/** The change from one tree to another. */
export interface Delta {
  readonly from: string
  readonly to: string
}

/** The merges of one write. */
export interface Merger {
  /** Applies a change to a tree. */
  readonly merge: (tree: string, delta: Delta) => RepoEffect<MergedTree>
  /** Announces the trees of later merges, so that their subtrees can be read in one batch. */
  readonly expect: (trees: Iterable<string>) => void
}

type Sides = readonly [base: Entry | null, ours: Entry | null, theirs: Entry | null]

/** Undefined where git has to decide. */
type Decided = RepoEffect<Entry | null | undefined>

export const merger = (objects: ObjectContext): Merger => {
  const { store } = objects
  let expected: ReadonlyArray<string> = []
  const fetched = new Set<string>()
  const byGit = new Map<string, MergedTree>()

  // Each commit above a change tends to differ from its old self at the same paths.
  const preload = (path: string, sides: Sides): RepoEffect<void> =>
    Effect.gen(function* () {
      const others = fetched.has(path) ? [] : expected
      fetched.add(path)
      const entries = [...sides, ...(yield* Effect.forEach(others, (tree) => entryAt(store, tree, path || ".")))]
      yield* store.preload(entries.map((entry) => treeIn(store, entry)))
    })

  const mergeDirectories = (prefix: string, sides: Sides): Decided =>
    Effect.gen(function* () {
      const read = (side: Entry | null) => readEntries(store, treeIn(store, side))
      const [base, ours, theirs] = [yield* read(sides[0]), yield* read(sides[1]), yield* read(sides[2])]
      const entries = new Map(ours)
      for (const name of new Set([...base.keys(), ...theirs.keys()])) {
        const [before, after] = [base.get(name) ?? null, theirs.get(name) ?? null]
        if (sameEntry(before, after)) continue
        const entry = yield* mergeEntries(prefix + name, [before, ours.get(name) ?? null, after])
        if (entry === undefined) return undefined
        if (entry === null) entries.delete(name)
        else entries.set(name, entry)
      }
      return entries.size === 0 ? null : directory(addTree(store, entries))
    })

  // What either side removed may have been renamed, which only git can tell.
  const mergeEntries = (path: string, sides: Sides): Decided => {
    const [base, ours, theirs] = sides
    if (sameEntry(base, ours)) return Effect.succeed(theirs)
    if (sameEntry(base, theirs)) return Effect.succeed(ours)
    if (isDirectory(ours) && isDirectory(theirs) && (base === null || isDirectory(base))) {
      return Effect.zipRight(preload(path, sides), mergeDirectories(path === "" ? "" : `${path}/`, sides))
    }
    return Effect.succeed(ours !== null && sameEntry(ours, theirs) ? ours : undefined)
  }

  return {
    merge: (tree, delta) =>
      Effect.gen(function* () {
        const root = yield* mergeEntries("", [directory(delta.from), directory(tree), directory(delta.to)])
        if (root !== undefined) return { tree: root?.id ?? addTree(store, new Map()), clean: true, conflicts: [] }
        const key = `${delta.from} ${tree} ${delta.to}`
        const merged =
          byGit.get(key) ?? (yield* mergeTrees(objects, { base: delta.from, ours: tree, theirs: delta.to }))
        byGit.set(key, merged)
        return merged
      }),
    expect: (trees) => {
      expected = [...new Set(trees)]
    },
  }
}
