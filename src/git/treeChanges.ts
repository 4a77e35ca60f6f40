// Which files differ between commits, with no patch and no renames. Paths are raw.
import * as Effect from "effect/Effect"
import type { Plumbing, ProcessEffect } from "./command.js"
import { rawFields } from "./rawPaths.js"
import type { TreeEntry } from "./trees.js"

// Even plumbing passes over a submodule that has `ignore = all`.
const DIFF_TREE = ["diff-tree", "-r", "-z", "--no-renames", "--no-commit-id", "--ignore-submodules=none"]

/** The rows of a diff in the format `--raw -z`, each of which is `:MODE MODE ID ID STATUS` and a path. */
export const parseRawDiff = (fields: ReadonlyArray<string>) =>
  fields.flatMap((path, index) => {
    if (index % 2 === 0) return []
    const [oldMode = "", mode = "", oldId = "", id = "", status] = (fields[index - 1] ?? "").slice(1).split(" ")
    return [{ path, before: { mode: oldMode, id: oldId }, after: { mode, id }, unmerged: status === "U" }]
  })

/** The entries of `to` that differ from those of `from`, which is null for a root commit. Mode `000000` is a deletion. */
export const changedEntries = (
  git: Plumbing,
  from: string | null,
  to: string,
): ProcessEffect<ReadonlyArray<TreeEntry>> =>
  Effect.map(rawFields(git, [...DIFF_TREE, from ?? "--root", to, "--"]), (fields) =>
    parseRawDiff(fields).map(({ path, after }) => ({ path, ...after })),
  )
