// Git LFS keeps large files outside git, and commits hold pointers to them.
import * as Effect from "effect/Effect"
import type { Plumbing, ProcessEffect } from "./command.js"
import { exitsWithZero } from "./records.js"

/** Whether the attributes of any of these commits give files to Git LFS, which commits only pointers to them. */
export const usesLfs = (git: Plumbing, ids: ReadonlyArray<string>): ProcessEffect<boolean> => {
  const flags = ["--quiet", "--fixed-strings", "--no-recurse-submodules", "-e", "filter=lfs"]
  const args = ["grep", ...flags, ...ids, "--", ":(top,glob)**/.gitattributes"]
  return exitsWithZero(git, { args })
}

/** Whether the history of some commits adds a pointer beyond what a remote is known to have. */
export const addsPointers = (
  git: Plumbing,
  ids: ReadonlyArray<string>,
  remote: string | null,
): ProcessEffect<boolean> => {
  const search = ["-G^oid sha256:[0-9a-f]{64}$", "--diff-filter=d", "--diff-merges=first-parent", "--root", "--text"]
  const plain = ["--no-patch", "--no-renames", "--no-textconv", "--no-ext-diff", "--no-show-signature", "--format=%H"]
  const known = remote === null ? [] : ["--not", `--remotes=${remote}`]
  const args = ["log", "-1", ...search, ...plain, ...ids, ...known, "--"]
  return Effect.map(git.run({ args }), ({ stdout }) => stdout !== "")
}
