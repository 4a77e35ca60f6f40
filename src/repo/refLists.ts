// What the lists of branches and of tags share: patterns, and a memory that lets each page cost no more than its size.
import { readdirSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { matchesGlob } from "../diff/glob.js"
import type { Location } from "../git/location.js"
import type { Sorting } from "../git/refOrder.js"
import { watchFiles } from "../hardened/files.js"
import type { Answer } from "./common.js"

/** One text or several, of which any will do. */
export type AnyOf = string | ReadonlyArray<string> | undefined

export const each = (texts: AnyOf): ReadonlyArray<string> => [texts ?? []].flat()

const fits = (pattern: string): ((name: string) => boolean) => {
  const glob = pattern.replace(/(?<!\\)\*+/g, "**").replaceAll("[^", "[!")
  const [start = ""] = glob.split(/[*?[{\\]/)
  return (name) => name.startsWith(start) && matchesGlob(glob, name)
}

/** The refs whose whole name fits a pattern. As in git, `*` matches slashes too. */
export const named = <A extends { readonly name: string }>(refs: ReadonlyArray<A>, patterns: AnyOf) => {
  const tests = each(patterns).map(fits)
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

// `FileSystem` would need a call for each ref to tell the directories.
const directoriesIn = (dir: string): ReadonlyArray<string> => {
  try {
    const children = readdirSync(dir, { withFileTypes: true }).filter((entry) => entry.isDirectory())
    return [dir, ...children.flatMap(({ name }) => directoriesIn(join(dir, name)))]
  } catch {
    return [dir]
  }
}

/** git changes a ref by renaming a file, which shows in its directory. */
const refFiles = ({ gitDir, commonDir }: Store): ReadonlyArray<string> => [
  ...[gitDir, commonDir].flatMap((dir) => ["", "HEAD", "config", "reftable"].map((name) => join(dir, name))),
  ...["heads", "remotes", "tags", "replace"].flatMap((kind) => directoriesIn(join(commonDir, "refs", kind))),
]

type Store = Pick<Location, "gitDir" | "commonDir">

/** Gives the last list again while the question is the same and no ref of the store has changed. */
export type LastList<A> = (store: Store, question: unknown, read: Answer<A>) => Answer<A>

export const lastList = <A>(): LastList<A> => {
  let last: { readonly key: string; readonly list: A; readonly unchanged: () => boolean } | undefined
  return (store, question, read) =>
    Effect.suspend(() => {
      const key = JSON.stringify(question)
      if (last?.key === key && last.unchanged()) return Effect.succeed(last.list)
      const readAt = Date.now()
      return Effect.tap(read, (list) => {
        const unchanged = watchFiles(refFiles(store), readAt)
        last = unchanged === null ? undefined : { key, list, unchanged }
      })
    })
}
