import * as Data from "effect/Data"
import { fromRaw } from "../git/plumbing/rawPaths.js"
import { withoutCredentials } from "../process/invocation.js"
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
}> {
  // A message quotes its arguments, and one may be a URL that was given where a name belongs.
  constructor({ reason, message }: { readonly reason: RepoErrorReason; readonly message: string }) {
    super({ reason, message: withoutCredentials(message) })
  }
}

/** How any repository operation can fail. */
export type Failure = RepoError | ProcessError

/** The error, which is also the effect that fails with it. */
export const repoError = (reason: RepoErrorReason, message: string): RepoError => new RepoError({ reason, message })

/** Whether a failure is a `RepoError` with this reason. */
export const hasReason = (reason: RepoErrorReason) => (error: unknown) =>
  error instanceof RepoError && error.reason === reason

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

// How names appear in the messages of both backends.
export const quoted = (text: string): string => JSON.stringify(text)

/** The first few of some paths or names. */
export const listed = (items: ReadonlyArray<string>, most = 5): string =>
  items.slice(0, most).map(quoted).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "")

/** The same for raw paths. */
export const listedRaw = (paths: Iterable<string>): string => listed(Array.from(paths, fromRaw))

/** git's words when a remote asks for a credential and it has none to send. */
export const noCredential: RegExp = /could not read (?:Username|Password)|unable to get password/i

export const NO_CREDENTIAL = "The remote wants credentials, and git has none for it; log in to it and try again."

export const CREDENTIAL_REFUSED = "The remote wants credentials or refused the ones it got; log in to it and try again."

/** Whether a failure says that git had no credential to send, as opposed to one that was refused. */
export const lackedCredential = ({ message }: { readonly message: string }): boolean => message === NO_CREDENTIAL

/** The refusal of a merge under `merge.verifySignatures`. */
export const notSigned = (id: string): string =>
  `git's settings ask for a good signature on what is merged, and ${id.slice(0, 7)} has none; have it signed with a key that you trust.`
