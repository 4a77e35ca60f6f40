// What a commit would take from the index and the disk. Paths in the answers are raw.
import * as Effect from "effect/Effect"
import type { Plumbing, ProcessEffect } from "../command.js"
import { exitsWithZero } from "../output.js"
import { narrowTo, rawFields } from "./rawPaths.js"
import { ABSENT } from "./treeObjects.js"

/** How one path differs from the head commit. */
export interface PathChange {
  /** That of an untracked repository inside this one ends with a slash. */
  readonly path: string
  /** The mode and id to start from, where the head commit's will not do. Mode 0 deletes. */
  readonly entry: { readonly mode: string; readonly id: string } | null
  /** Whether the content has to be read from the disk. */
  readonly unstaged: boolean
  /** Whether the index has it, and without a conflict. */
  readonly tracked: boolean
  /** Whether the index has gained or lost the path, which can be half of a rename. */
  readonly index: "added" | "deleted" | null
}

const parseChange = (record: string): ReadonlyArray<PathChange> => {
  if (record[0] === "?") return [{ path: record.slice(2), entry: null, unstaged: true, tracked: false, index: null }]
  const fields = record.split(" ")
  if (record[0] === "u")
    return [{ path: fields.slice(10).join(" "), entry: null, unstaged: true, tracked: false, index: null }]
  if (record[0] !== "1") return []
  const [, state, , , indexMode = "", diskMode, , id = ""] = fields
  const path = fields.slice(8).join(" ")
  const deleted = diskMode === ABSENT
  const entry = deleted || state?.[0] !== "." ? { mode: deleted ? ABSENT : indexMode, id } : null
  const index = state?.includes("A") ? "added" : state?.[0] === "D" ? "deleted" : null
  return [{ path, entry, unstaged: !deleted && state?.[1] !== ".", tracked: true, index }]
}

/** The changes to at least these paths. */
export const uncommittedChanges = (
  git: Plumbing,
  paths: ReadonlyArray<string>,
  untracked: "all" | "no" = "all",
): ProcessEffect<ReadonlyArray<PathChange>> => {
  const flags = ["--porcelain=v2", "-z", `--untracked-files=${untracked}`, "--no-renames", "--ignore-submodules=dirty"]
  return Effect.map(rawFields(git, ["status", ...flags, ...narrowTo(paths)]), (all) => all.flatMap(parseChange))
}

/** The submodules that have changes, among at least these paths. */
export const changedSubmodules = (
  git: Plumbing,
  paths: ReadonlyArray<string>,
): ProcessEffect<ReadonlyArray<string>> => {
  const flags = ["--porcelain=v2", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none"]
  return Effect.map(rawFields(git, ["status", ...flags, ...narrowTo(paths)]), (all) =>
    all.flatMap((record) => /^1 \S+ S\S+(?: \S+){5} (.*)/s.exec(record)?.[1] ?? []),
  )
}

/** Whether the index differs from the head commit. */
export const hasStaged = (git: Plumbing): ProcessEffect<boolean> =>
  Effect.negate(
    exitsWithZero(git, {
      args: ["diff", "--cached", "--quiet", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"],
    }),
  )

/** The change that takes a path out of a commit, whatever the disk holds. */
export const deletionOf = (path: string, anyId: string): PathChange => ({
  path,
  entry: { mode: ABSENT, id: anyId },
  unstaged: false,
  tracked: true,
  index: "deleted",
})
