import * as Data from "effect/Data"
import type { ProcessError } from "../process/ProcessError.js"

/** Why a repository operation failed. */
export type RepoErrorReason =
  | "NotARepository"
  /** The repository is bare. */
  | "NoWorkingTree"
  | "UnknownRevision"
  | "UnknownPath"
  /** A branch, tag, remote or worktree that does not exist. */
  | "NotFound"
  | "AlreadyExists"
  /** A path, name or option that cannot be used, such as a path outside the repository. */
  | "Invalid"
  | "NothingToCommit"
  /** The operation would lose or overwrite uncommitted changes. */
  | "Dirty"
  /** Conflicts, or their markers, remain. */
  | "Conflicted"
  /** A merge, rebase or the like must be continued or aborted first. */
  | "InProgress"
  | "NothingInProgress"
  /** The branch is checked out, here or in another worktree. */
  | "InUse"
  | "NotMerged"
  /** There is no current branch. */
  | "NoBranch"
  /** Another process holds the repository's or git's lock. */
  | "Locked"
  /** A hook or the remote refused. */
  | "Rejected"
  | "Unauthenticated"
  /** The disk, a quota or the limit on a file's size has no room left. */
  | "DiskFull"
  /** A file or directory may not be read or written, or its file system is read-only. */
  | "PermissionDenied"
  /** The backend cannot do this. Nothing was changed. */
  | "Unsupported"

/** A repository operation failed. The message is one sentence with the cause and the next step. */
export class RepoError extends Data.TaggedError("RepoError")<{
  readonly reason: RepoErrorReason
  readonly message: string
}> {}

/** How any repository operation can fail. */
export type Failure = RepoError | ProcessError

/** The error, which is also the effect that fails with it. */
export const repoError = (reason: RepoErrorReason, message: string): RepoError => new RepoError({ reason, message })

/** The messages of `DiskFull` and `PermissionDenied`. `detail` is the system's own text. */
export const noRoom = (detail: string): string =>
  `There is no room to write a file (${detail}); free some space and try again.`
export const noAccess = (detail: string): string =>
  `A file may not be used (${detail}); check its permissions and its directory's.`

/** The error for a failed call to the file system. `otherwise` stands for any cause but space and permissions. */
export const diskError = (error: unknown, otherwise?: RepoError): RepoError => {
  const detail = error instanceof Error ? error.message : String(error)
  if (/\b(ENOSPC|EDQUOT|EFBIG)\b/.test(detail)) return repoError("DiskFull", noRoom(detail))
  if (/\b(EACCES|EPERM|EROFS)\b/.test(detail)) return repoError("PermissionDenied", noAccess(detail))
  return otherwise ?? repoError("Invalid", `A file could not be used (${detail}).`)
}
