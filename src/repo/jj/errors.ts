import * as Effect from "effect/Effect"
import { isAuthentication, isLockContention, type ProcessExit } from "../../process/ProcessError.js"
import {
  CREDENTIAL_REFUSED,
  listed,
  NO_CREDENTIAL,
  noCredential,
  quoted,
  type RepoError,
  type RepoErrorReason,
  repoError,
} from "../RepoError.js"

export const notFound = (kind: string, name: string): RepoError =>
  repoError("NotFound", `There is no ${kind} ${quoted(name)}; check its spelling.`)

export const ignoredInTheWay = (paths: ReadonlyArray<string>): RepoError =>
  repoError("Dirty", `Ignored or untracked files are in the way; move ${listed(paths)} aside first.`)

// Only Rust's own form, since a remote's "Permission denied" is about credentials.
const osError = (texts: string): RegExp => new RegExp(`(?:${texts})\\.? \\(os error \\d+\\)`)
const noRoom = osError("No space left on device|[Qq]uota exceeded|File too large|not enough space on the disk")
const noAccess = osError("Permission denied|Operation not permitted|Read-only file system|Access is denied")

const advice: ReadonlyArray<readonly [said: RegExp, reason: RepoErrorReason, next: string]> = [
  [/There is no jj repo/, "NotARepository", "give the path of a repository"],
  [/Won't push commit \w+ since it has conflicts/, "Conflicted", "resolve them first"],
  [/Won't push commit/, "Rejected", "amend that commit with jj first"],
  [/Failed to push|rejected the following/, "Rejected", "if the remote has moved, fetch and merge or rebase first"],
  [/Commit \w+ is immutable/, "Rejected", "start a new commit on top of it"],
  [/is not valid UTF-8/, "Invalid", "rename or ignore that file"],
]

const explain = (error: ProcessExit): RepoError | ProcessExit => {
  const because = (reason: RepoErrorReason, next: string) =>
    repoError(reason, `${error.message.replace(/\.$/, "")}; ${next}.`)
  const full = error.signal === "SIGXFSZ" ? error.signal : noRoom.exec(error.stderr)?.[0]
  if (full !== undefined)
    return repoError("DiskFull", `jj has no room to write a file: ${full}; free some space and try again.`)
  if (noAccess.test(error.stderr))
    return because("PermissionDenied", "check the permissions of that file and its directory")
  if (noCredential.test(error.stderr)) return repoError("Unauthenticated", NO_CREDENTIAL)
  if (isAuthentication(error)) return repoError("Unauthenticated", CREDENTIAL_REFUSED)
  if (isLockContention(error) || error.stderr.includes("Could not acquire lock")) {
    return repoError(
      "Locked",
      "A git process holds a lock file in this repository; let it finish, or remove the file if none runs.",
    )
  }
  if (error.stderr.includes("working copy is stale")) {
    return repoError("Invalid", "The workspace is stale; run `jj workspace update-stale` in it.")
  }
  const needed = /requires git >= (\d+\.\d+)/.exec(error.stderr)?.[1]
  if (needed !== undefined) return repoError("Unsupported", `jj needs git ${needed} or later for this; upgrade git.`)
  const found = advice.find(([said]) => said.test(error.stderr))
  return found === undefined ? error : because(found[1], found[2])
}

const isExit = (error: { readonly _tag: string }): error is ProcessExit => error._tag === "ProcessExit"

/** A failure of jj as the `RepoError` that git's backend gives for the same cause. Any other stays as it is. */
export const translate = <E extends { readonly _tag: string }>(error: E): E | RepoError | ProcessExit =>
  isExit(error) ? explain(error) : error

export const mapJjErrors = <A, E extends { readonly _tag: string }, R>(effect: Effect.Effect<A, E, R>) =>
  Effect.mapError(effect, translate)
