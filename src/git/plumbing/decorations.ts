// The refs that point to commits. `git log --decorate` reads the object of every tag to learn them, where `show-ref`
// takes what `packed-refs` has recorded.
import * as Effect from "effect/Effect"
import type { Plumbing, ProcessEffect } from "../command.js"
import { shortName } from "./refs.js"

/** The short names of the branches, remote branches and tags among some full refs, in that order. */
export const refLabels = (refs: ReadonlyArray<string>): ReadonlyArray<string> =>
  refs
    .filter((ref) => /^refs\/(heads\/|tags\/|remotes\/(?!.*\/HEAD$))/.test(ref))
    .sort()
    .map(shortName)

/** Gives the labels of a commit, by its id. */
export type Decorations = (id: string) => ReadonlyArray<string>

// An index of all rows costs about as much as this many searches.
const SEARCHES_BEFORE_INDEX = 30

const search = (rows: string, id: string): ReadonlyArray<number> => {
  const starts: Array<number> = []
  for (let at = rows.indexOf(`${id} `); at !== -1; at = rows.indexOf(`${id} `, at + 1)) starts.push(at)
  return starts
}

const indexRows = (rows: string): ReadonlyMap<string, ReadonlyArray<number>> => {
  const index = new Map<string, Array<number>>()
  for (const { 0: id, index: at } of rows.matchAll(/^\w+/gm)) {
    if (index.get(id)?.push(at) === undefined) index.set(id, [at])
  }
  return index
}

/** Reads every ref once. It fails if one of them is broken. */
export const readDecorations = (git: Plumbing): ProcessEffect<Decorations> =>
  Effect.map(git.run({ args: ["show-ref", "--dereference"], okExitCodes: [0, 1] }), ({ stdout: rows }) => {
    let searches = 0
    let index: ReturnType<typeof indexRows> | undefined
    return (id) => {
      if (++searches > SEARCHES_BEFORE_INDEX) index ??= indexRows(rows)
      const starts = index === undefined ? search(rows, id) : (index.get(id) ?? [])
      return refLabels(starts.map((at) => rows.slice(at + id.length + 1, rows.indexOf("\n", at)).replace("^{}", "")))
    }
  })
