import { quoted } from "../messages.js"
import { type RepoError, repoError } from "../RepoError.js"
import type { ConflictedPath } from "./conflicts.js"

/** The kind of a conflict, by which of its versions exist. */
export const kindOf = ({
  base,
  ours,
  theirs,
}: { readonly [Side in "base" | "ours" | "theirs"]?: unknown }): ConflictedPath["kind"] => {
  if (ours && theirs) return base ? "bothModified" : "bothAdded"
  if (ours) return base ? "deletedByThem" : "addedByUs"
  if (theirs) return base ? "deletedByUs" : "addedByThem"
  return "bothDeleted"
}

export const notConflicted = (path: string): RepoError =>
  repoError("Invalid", `${quoted(path)} is not conflicted; list the conflicts to see what is.`)
