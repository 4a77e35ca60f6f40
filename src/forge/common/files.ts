import type { FileStat } from "../../diff/model.js"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"

/** The parts of a path as it may be typed, such as `./src/`. The root has none. */
export const segmentsOf = (path: string): ReadonlyArray<string> =>
  path.split("/").filter((segment) => segment !== "" && segment !== ".")

/** Tests for a file at or under one of the paths. No paths at all means every file. */
const isUnder = (paths: ReadonlyArray<string> = []): ((file: string) => boolean) => {
  const prefixes = paths.map((path) => [...segmentsOf(path), ""].join("/"))
  return (file) => prefixes.length === 0 || prefixes.some((prefix) => `${file}/`.startsWith(prefix))
}

/** Whether a directory can hold such a file. */
export const leadsTo = (paths: ReadonlyArray<string>, directory: string): boolean =>
  isUnder(paths)(directory) || paths.some((path) => isUnder([directory])(segmentsOf(path).join("/")))

/** Tests for a change to such a file, under its old name or its new one. */
export const touches = (paths?: ReadonlyArray<string>): ((file: FileStat) => boolean) => {
  const wanted = isUnder(paths)
  return ({ path, oldPath }) => wanted(path) || wanted(oldPath ?? path)
}

/** The files among the entries of a recursive git tree. A submodule counts as one. */
export const filesOf = (
  tree: Listing.Listing<{ readonly path: string; readonly type: string }>,
  paths: ReadonlyArray<string> = [],
): Listing.Listing<string> => {
  const wanted = isUnder(paths)
  return Listing.map(
    Listing.filter(tree, ({ path, type }) => type !== "tree" && wanted(path), paths),
    ({ path }) => path,
  )
}

export const notAFile = (path: string): ForgeEffect<never> =>
  refuse("Invalid", `${JSON.stringify(path)} is a directory or a submodule; name a file from the list of files.`)
