// Reads, compares and edits trees in memory. Names and paths are raw.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { ProcessEffect } from "../command.js"
import type { ObjectStore } from "./objectStore.js"

/** What a tree holds under a name. */
export interface Entry {
  readonly mode: string
  readonly id: string
}

/** A file in two trees. Null stands for its absence. */
export interface Difference {
  readonly path: string
  readonly before: Entry | null
  readonly after: Entry | null
}

/** What to put at some paths. Null removes a file or a whole directory. */
export type Edits = ReadonlyMap<string, Entry | null>

const DIRECTORY = "40000"

export const directory = (id: string): Entry => ({ mode: DIRECTORY, id })

export const isDirectory = (entry: Entry | null): boolean => entry?.mode === DIRECTORY

export const sameEntry = (a: Entry | null, b: Entry | null): boolean => a?.id === b?.id && a?.mode === b?.mode

const parsed = new WeakMap<Buffer, ReadonlyMap<string, Entry>>()

const parseTree = (bytes: Buffer, idLength: number): ReadonlyMap<string, Entry> => {
  const entries = new Map<string, Entry>()
  const [text, hex] = [bytes.toString("latin1"), bytes.toString("hex")]
  for (let start = 0; start < text.length; ) {
    const space = text.indexOf(" ", start)
    const id = text.indexOf("\0", space) + 1
    if (space === -1 || id === 0) break
    // Some old tools wrote a directory's mode with a leading zero.
    const mode = text.slice(text[start] === "0" ? start + 1 : start, space)
    entries.set(text.slice(space + 1, id - 1), { mode, id: hex.slice(id * 2, id * 2 + idLength) })
    start = id + idLength / 2
  }
  parsed.set(bytes, entries)
  return entries
}

/** A tree's entries by name. */
export const readEntries = (store: ObjectStore, tree: string): ProcessEffect<ReadonlyMap<string, Entry>> =>
  Effect.map(store.read(tree), (bytes) => parsed.get(bytes) ?? parseTree(bytes, tree.length))

/** Makes a tree, and gives its id. */
export const addTree = (store: ObjectStore, entries: ReadonlyMap<string, Entry>): string => {
  // git sorts a directory as if its name ended with a slash.
  const rows = Array.from(entries, ([name, entry]) => ({ name, entry, key: isDirectory(entry) ? `${name}/` : name }))
  rows.sort((a, b) => (a.key < b.key ? -1 : 1))
  const bytes = Buffer.alloc(
    rows.reduce((size, { name, entry }) => size + entry.mode.length + name.length + 2 + entry.id.length / 2, 0),
  )
  let at = 0
  for (const { name, entry } of rows) {
    at += bytes.write(`${entry.mode} ${name}\0`, at, "latin1")
    at += bytes.write(entry.id, at, "hex")
  }
  parsed.set(bytes, entries)
  return store.add("tree", bytes)
}

/** The tree that an entry stands for. Anything but a directory has nothing in it. */
export const treeIn = (store: ObjectStore, entry: Entry | null): string =>
  entry !== null && isDirectory(entry) ? entry.id : store.emptyTree

/** The file or directory at a path. */
export const entryAt = (store: ObjectStore, tree: string, path: string): ProcessEffect<Entry | null> =>
  Effect.reduce(path === "." ? [] : path.split("/"), directory(tree), (entry: Entry | null, name) =>
    Effect.map(readEntries(store, treeIn(store, entry)), (entries) => entries.get(name) ?? null),
  )

/** The files, links and submodules at some paths. A path with a directory, or with nothing, is left out. */
export const filesAt = (
  store: ObjectStore,
  tree: string,
  paths: Iterable<string>,
): ProcessEffect<ReadonlyMap<string, Entry>> =>
  Effect.gen(function* () {
    const found = new Map<string, Entry>()
    let level = Array.from(paths, (path) => ({ path, tree, start: 0 }))
    while (level.length > 0) {
      const ids = [...new Set(level.map(({ tree }) => tree))]
      yield* store.preload(ids)
      const trees = new Map(
        yield* Effect.forEach(ids, (id) => Effect.map(readEntries(store, id), (it) => [id, it] as const)),
      )
      level = level.flatMap(({ path, tree, start }) => {
        const slash = path.indexOf("/", start)
        const entry = trees.get(tree)?.get(path.slice(start, slash === -1 ? undefined : slash))
        if (entry === undefined) return []
        if (slash === -1 && !isDirectory(entry)) found.set(path, entry)
        return slash !== -1 && isDirectory(entry) ? [{ path, tree: entry.id, start: slash + 1 }] : []
      })
    }
    return found
  })

/** The tree with the edits made. A directory that they leave empty goes. */
export const editTree = (store: ObjectStore, tree: string, edits: Edits): ProcessEffect<string> =>
  Effect.gen(function* () {
    if (edits.size === 0) return tree
    const whole = edits.get(".")
    if (whole !== undefined) return treeIn(store, whole)
    const entries = new Map(yield* readEntries(store, tree))
    const below = new Map<string, Map<string, Entry | null>>()
    for (const [path, entry] of edits) {
      const slash = path.indexOf("/")
      const name = slash === -1 ? path : path.slice(0, slash)
      if (slash !== -1) below.set(name, (below.get(name) ?? new Map()).set(path.slice(slash + 1), entry))
      else if (entry === null) entries.delete(name)
      else entries.set(name, entry)
    }
    for (const [name, inner] of below) {
      const old = entries.get(name) ?? null
      const id = yield* editTree(store, treeIn(store, old), inner)
      if (id !== store.emptyTree) entries.set(name, directory(id))
      else if (isDirectory(old)) entries.delete(name)
    }
    return addTree(store, entries)
  })

/** For each pair of trees, the files that differ. */
export const differencesOfEach = (
  store: ObjectStore,
  pairs: ReadonlyArray<readonly [from: string, to: string]>,
): ProcessEffect<ReadonlyArray<ReadonlyArray<Difference>>> =>
  Effect.gen(function* () {
    const roots = pairs.map(([a, b]) => ({ prefix: "", a, b, found: Arr.empty<Difference>() }))
    // A level at a time, so that each takes one round trip.
    let level = roots.filter(({ a, b }) => a !== b)
    while (level.length > 0) {
      yield* store.preload(level.flatMap(({ a, b }) => [a, b]))
      const below: typeof level = []
      for (const { prefix, a, b, found } of level) {
        const [left, right] = [yield* readEntries(store, a), yield* readEntries(store, b)]
        for (const name of new Set([...left.keys(), ...right.keys()])) {
          const [x, y] = [left.get(name) ?? null, right.get(name) ?? null]
          if (sameEntry(x, y)) continue
          const [before, after] = [isDirectory(x) ? null : x, isDirectory(y) ? null : y]
          if (before !== null || after !== null) found.push({ path: prefix + name, before, after })
          if (isDirectory(x) || isDirectory(y))
            below.push({ prefix: `${prefix}${name}/`, a: treeIn(store, x), b: treeIn(store, y), found })
        }
      }
      level = below
    }
    return roots.map(({ found }) => found.sort((a, b) => (a.path < b.path ? -1 : 1)))
  })

/** The files that differ between two trees. */
export const differences = (store: ObjectStore, from: string, to: string): ProcessEffect<ReadonlyArray<Difference>> =>
  Effect.map(differencesOfEach(store, [[from, to]]), ([found = []]) => found)

/** The edits that lead from the first tree of some differences to the second. */
export const editsOf = (changed: ReadonlyArray<Difference>): Edits =>
  new Map(changed.map(({ path, after }) => [path, after]))

/** The mode that a diff gives a missing entry. */
export const ABSENT = "000000"
export const SYMLINK = "120000"
export const SUBMODULE = "160000"

/** Whether an entry is a file, executable or not. */
export const isRegularFile = <A extends { readonly mode: string }>(entry: A | null | undefined): entry is A =>
  entry?.mode.startsWith("100") === true

/** A committed file, symlink or submodule. */
export interface TreeEntry {
  readonly path: string
  /** `100644`, `100755` (executable), `120000` (symlink) or `160000` (submodule). */
  readonly mode: string
  readonly id: string
}
