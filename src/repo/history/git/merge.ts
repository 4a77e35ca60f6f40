// Merges trees in memory where the answer is plain, and asks git where it is not.
import * as Effect from "effect/Effect"
import { changedSide, mergeLines } from "../../../diff/mergeLines.js"
import { attributesOf, mergesByLines } from "../../../git/attributes.js"
import type { Plumbing } from "../../../git/command.js"
import { addCarrier } from "../../../git/commitObjects.js"
import { type MergedTree, mergeCommits } from "../../../git/mergeTree.js"
import { isRegularFile } from "../../../git/modes.js"
import type { ObjectStore } from "../../../git/objectStore.js"
import { fromRaw } from "../../../git/rawPaths.js"
import {
  addTree,
  directory,
  type Entry,
  entryAt,
  isDirectory,
  readEntries,
  sameEntry,
  treeIn,
} from "../../../git/treeObjects.js"
import type { Answer } from "../../common.js"
import type { Context } from "../../git/context.js"

/** The change from one tree to another. */
export interface Delta {
  readonly from: string
  readonly to: string
}

/** Merges for one rewrite. */
export interface Merger {
  /** Makes a change in a tree. */
  readonly apply: (tree: string, delta: Delta) => Answer<MergedTree>
  /** Names the trees of the changes to come, so that what one merge needs is fetched for them all. */
  readonly expect: (trees: Iterable<string>) => void
}

// Each version of such a file stays in memory.
const LARGEST_MERGED = 256 * 1024

type Three<A> = readonly [base: A, ours: A, theirs: A]

/** Undefined where git has to decide. */
type Decided = Answer<Entry | null | undefined>

/** Has git merge three trees. `--merge-base` is newer than the oldest git that works here, so commits carry them. */
const mergeWithGit = (
  git: Plumbing,
  store: ObjectStore,
  trees: Readonly<Record<"base" | "ours" | "theirs", string>>,
): Answer<MergedTree> =>
  Effect.suspend(() => {
    const base = [addCarrier(store, trees.base)]
    const [ours, theirs] = [addCarrier(store, trees.ours, base), addCarrier(store, trees.theirs, base)]
    return Effect.zipRight(store.flush, mergeCommits(git, ours, theirs))
  })

/** `byLines` says whether git's settings leave a file without a `merge` attribute to its usual merge. */
export const merger = ({ git }: Context, store: ObjectStore, { byLines }: { readonly byLines: boolean }): Merger => {
  let expected: ReadonlyArray<string> = []
  const fetched = new Set<string>()
  // Each commit above a change tends to differ from its old self at the same paths.
  const preload = (path: string, sides: Three<Entry | null>): Answer<void> =>
    Effect.gen(function* () {
      const others = fetched.has(path) ? [] : expected
      fetched.add(path)
      const entries = [...sides, ...(yield* Effect.forEach(others, (tree) => entryAt(store, tree, path || ".")))]
      yield* store.preload(
        entries.flatMap((entry) => (isDirectory(entry) || isRegularFile(entry) ? (entry?.id ?? []) : [])),
      )
    })

  const plain = new Map<string, boolean>()

  const arePlainText = (paths: ReadonlyArray<string>) =>
    Effect.gen(function* () {
      const unknown = paths.filter((path) => !plain.has(path))
      for (const { path, value } of unknown.length === 0 ? [] : yield* attributesOf(git, ["merge"], unknown)) {
        plain.set(path, mergesByLines(value("merge")))
      }
      return paths.every((path) => plain.get(path))
    })

  const mergeFiles = (path: string, [base, ours, theirs]: Three<Entry>): Decided =>
    Effect.gen(function* () {
      const mode = changedSide(base.mode, ours.mode, theirs.mode)
      if (mode === undefined || !byLines || (yield* store.read(base.id)).length > LARGEST_MERGED) return undefined
      yield* preload(path, [base, ours, theirs])
      const texts = yield* Effect.forEach([base, ours, theirs], ({ id }) => store.read(id))
      if (texts.some((bytes) => bytes.includes(0))) return undefined
      const [a = "", b = "", c = ""] = texts.map((bytes) => bytes.toString("latin1"))
      const merged = mergeLines(a, b, c)
      return merged === null ? undefined : { mode, id: store.add("blob", Buffer.from(merged, "latin1")) }
    })

  const mergeDirectories = (prefix: string, sides: Three<Entry | null>, merged: Array<string>): Decided =>
    Effect.gen(function* () {
      const read = (side: Entry | null) => readEntries(store, treeIn(store, side))
      const [base, ours, theirs] = [yield* read(sides[0]), yield* read(sides[1]), yield* read(sides[2])]
      const entries = new Map(ours)
      for (const name of new Set([...base.keys(), ...theirs.keys()])) {
        const [before, after] = [base.get(name) ?? null, theirs.get(name) ?? null]
        if (sameEntry(before, after)) continue
        const entry = yield* mergeEntries(prefix + name, [before, ours.get(name) ?? null, after], merged)
        if (entry === undefined) return undefined
        if (entry === null) entries.delete(name)
        else entries.set(name, entry)
      }
      return entries.size === 0 ? null : directory(addTree(store, entries))
    })

  // What either side removed may have been renamed, which only git can tell.
  const mergeEntries = (path: string, sides: Three<Entry | null>, merged: Array<string>): Decided => {
    const [base, ours, theirs] = sides
    if (sameEntry(base, ours)) return Effect.succeed(theirs)
    if (sameEntry(base, theirs)) return Effect.succeed(ours)
    if (isDirectory(ours) && isDirectory(theirs) && (base === null || isDirectory(base))) {
      return Effect.zipRight(preload(path, sides), mergeDirectories(path === "" ? "" : `${path}/`, sides, merged))
    }
    if (ours !== null && sameEntry(ours, theirs)) return Effect.succeed(ours)
    if (!isRegularFile(base) || !isRegularFile(ours) || !isRegularFile(theirs)) return Effect.succeed(undefined)
    merged.push(fromRaw(path))
    return mergeFiles(path, [base, ours, theirs])
  }

  const apply: Merger["apply"] = (tree, { from, to }) =>
    Effect.gen(function* () {
      const mergedByLines: Array<string> = []
      const root = yield* mergeEntries("", [directory(from), directory(tree), directory(to)], mergedByLines)
      return root !== undefined && (yield* arePlainText(mergedByLines))
        ? { tree: root?.id ?? addTree(store, new Map()), clean: true, conflicts: [] }
        : yield* mergeWithGit(git, store, { base: from, ours: tree, theirs: to })
    })

  return {
    apply,
    expect: (trees) => {
      expected = [...new Set(trees)]
    },
  }
}
