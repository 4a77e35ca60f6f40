import type { ForgeErrorReason } from "../forge/ForgeError.js"
import type { Verdict } from "../operations/Operation.js"
import type { Failure, OperationError } from "../operations/OperationError.js"
import type { RepoErrorReason } from "../repo/RepoError.js"

type Reasoned = Extract<Failure, { readonly reason: string }>
type Cause =
  RepoErrorReason | ForgeErrorReason | OperationError["reason"] | Exclude<Failure, Reasoned>["_tag"] | Verdict

// docs/cli.md explains these.
const codes: Readonly<Record<Cause, number>> = {
  ProcessExit: 1,
  UnparsableOutput: 1,
  Undecodable: 1,
  OutputTooLarge: 1,
  TooLarge: 1,
  DiskFull: 1,

  noMatch: 1,

  Invalid: 2,
  ArgumentRefused: 2,

  NotARepository: 3,
  UnknownRevision: 3,
  UnknownPath: 3,
  NotFound: 3,

  Unauthenticated: 4,
  Forbidden: 4,
  CredentialError: 4,
  Disabled: 4,
  Rejected: 4,
  PermissionDenied: 4,

  NoWorkingTree: 5,
  AlreadyExists: 5,
  NothingToCommit: 5,
  Dirty: 5,
  Conflicted: 5,
  Conflict: 5,
  InProgress: 5,
  NothingInProgress: 5,
  InUse: 5,
  NotMerged: 5,
  NoBranch: 5,

  Unsupported: 6,
  UnsupportedVersion: 6,
  ProgramMissing: 6,

  Locked: 7,
  RateLimited: 7,
  Unavailable: 7,
  Timeout: 7,
  ProcessTimeout: 7,

  Untrusted: 8,

  conflicts: 9,
  failing: 10,
  pending: 11,
  none: 12,
}

export const failureCode = (failure: Failure): number => codes["reason" in failure ? failure.reason : failure._tag]

export const verdictCode = (verdict: Verdict | undefined): number => (verdict === undefined ? 0 : codes[verdict])
