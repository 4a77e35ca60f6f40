// What the lists of branches and tags share: name patterns, and a cache, so that paging does not read every ref again.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import { matchesGlob } from "../diff/glob.js"
import type { Files } from "../files/Files.js"
import { cacheUntilChanged } from "../files/untilChanged.js"
import type { Location } from "../git/location.js"
import type { Sorting } from "../git/plumbing/refOrder.js"
import type { RepoEffect } from "./common.js"

/** One text or several, of which any will do. */
export type AnyOf = string | ReadonlyArray<string> | undefined

export const asList = (texts: AnyOf): ReadonlyArray<string> => [texts ?? []].flat()

const fits = (pattern: string): ((name: string) => boolean) => {
  const glob = pattern.replace(/(?<!\\)\*+/g, "**").replaceAll("[^", "[!")
  const [start = ""] = glob.split(/[*?[{\\]/)
  return (name) => name.startsWith(start) && matchesGlob(glob, name)
}

/** The refs whose whole name fits a pattern. As in git, `*` matches slashes too. */
export const matchingRefs = <A extends { readonly name: string }>(refs: ReadonlyArray<A>, patterns: AnyOf) => {
  const tests = asList(patterns).map(fits)
  return tests.length === 0 ? refs : refs.filter(({ name }) => tests.some((test) => test(name)))
}

/** Refs are read in name order, so this sorts nothing. */
export const BY_NAME: Sorting = { keys: [], suffixes: [] }

/** The refs in the order of some names, with any others last. */
export const inOrderOf = <A extends { readonly name: string }>(
  refs: ReadonlyArray<A>,
  names: ReadonlyArray<string>,
) => {
  const rank = new Map(names.map((name, at) => [name, at]))
  return refs.toSorted((a, b) => (rank.get(a.name) ?? names.length) - (rank.get(b.name) ?? names.length))
}

const directoriesIn = (fs: Files, dir: string): Effect.Effect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const children = (yield* fs.entries(dir)).filter((entry) => entry.isDirectory())
    return [dir, ...(yield* Effect.forEach(children, ({ name }) => directoriesIn(fs, join(dir, name)))).flat()]
  })

type Store = Pick<Location, "gitDir" | "commonDir">

/** git changes a ref by renaming a file, which shows in the times of its directory. */
const refFiles = (fs: Files, { gitDir, commonDir }: Store) =>
  Effect.map(
    Effect.forEach(["heads", "remotes", "tags", "replace"], (kind) => directoriesIn(fs, join(commonDir, "refs", kind))),
    (directories) => [
      ...[gitDir, commonDir].flatMap((dir) => ["", "HEAD", "config", "reftable"].map((name) => join(dir, name))),
      ...directories.flat(),
    ],
  )

/** Caches the latest list, for as long as the query is the same and no ref of the store changes. */
export const refListCache = <A>(fs: Files): ((store: Store, query: unknown, read: RepoEffect<A>) => RepoEffect<A>) => {
  const cache = cacheUntilChanged<A>(fs, 1)
  return (store, query, read) => cache(JSON.stringify(query), Effect.all({ value: read, files: refFiles(fs, store) }))
}
