// Turns what git said into a reason that a caller can act on, and a sentence that a person can.
import * as Effect from "effect/Effect"
import {
  ArgumentRefused,
  isAuthentication,
  isLockContention,
  type ProcessError,
  ProcessExit,
} from "../../process/ProcessError.js"
import { NO_CREDENTIAL, noCredential } from "../messages.js"
import { diskError, noAccess, noRoom, RepoError, type RepoErrorReason } from "../RepoError.js"
import { type Row, refusals } from "./refusals.js"

/** The error for a read or write that needs files on disk. */
export const noWorkingTree = (): RepoError =>
  new RepoError({
    reason: "NoWorkingTree",
    message: "This repository is bare and has no working tree; name revisions, or use one of its worktrees.",
  })

// Hooks and remotes can print anything, so where git says that one refused, the lines before may not be git's.
const REFUSED = String.raw`^(?:error: failed to push some refs|Not committing merge;|\w+: The pre-rebase hook refused|fatal: [^\n]{0,80}aborted by )`

/** Finds the first of git's own complaints that has one of these forms, and is about no remote. */
const complaint = (...forms: ReadonlyArray<RegExp>): RegExp => {
  const line = String.raw`^(?:fatal|error): (?!remote |unable to access '\w+://)(${forms.map(({ source }) => source).join("|")})\.?$`
  return new RegExp(`(?<![^])(?![^]*${REFUSED})[^]*?${line}`, "m")
}

// The first row that matches wins.
const rows: ReadonlyArray<Row> = [
  {
    when: /^fatal: (not a git repository \(|invalid gitfile format)/m,
    reason: "NotARepository",
    message: () =>
      "git finds no valid repository in this directory or above it; name another, or make one with `git init`.",
  },
  {
    when: /^fatal: not a git repository: (.+)/m,
    reason: "NotARepository",
    message: (dir) => `The git directory ${dir} is missing or damaged; restore it, or run \`git worktree repair\`.`,
  },
  {
    when: /^fatal: detected dubious ownership in repository at '(.+)'/m,
    reason: "Invalid",
    message: (dir) => `Another user owns ${dir}; if you trust it, add it to git's safe.directory setting.`,
  },
  {
    when: /^fatal: this operation must be run in a work tree/m,
    reason: "NoWorkingTree",
    message: () => noWorkingTree().message,
  },
  {
    when: /^fatal: file ((?:(?!^fatal: ).)+) has only (\d+ lines?)/ms,
    reason: "Invalid",
    message: (path, lines) => `The file ${JSON.stringify(path)} has only ${lines}; ask for an earlier line.`,
  },
  {
    when: /^fatal: (?:(?:-e option|command line|header), '.*'|invalid regex): ([^\n]+)/m,
    reason: "Invalid",
    message: (why) => `The pattern is not a regular expression (${why}); mend it, or search for it as plain text.`,
  },
  {
    when: /^(?:fatal: -L ([^\n]+)|usage: git blame )/m,
    reason: "Invalid",
    message: (why = "not a range") =>
      `git finds no such lines (${why}); write a range such as 10,20 or 10,+5 or /start/,/end/ or :function.`,
  },
  {
    when: /^fatal: (?:unknown|malformed) field name: ([^\n]+)/m,
    reason: "Invalid",
    message: (key) =>
      `git cannot sort by ${JSON.stringify(key)}; use a key such as -creatordate or version:refname, in tag.sort and branch.sort too.`,
  },
  {
    when: /^fatal: There is no path (.+) in the commit/ms,
    reason: "UnknownPath",
    message: (path) => `The path ${JSON.stringify(path)} is not a file of that commit; name one to follow its lines.`,
  },
  {
    when: /^fatal: More than one commit to dig from/m,
    reason: "Invalid",
    message: () => "Lines can be followed from one commit only; name a revision, or a range with one tip.",
  },
  {
    when: /^fatal: refusing to merge unrelated histories/m,
    reason: "Invalid",
    message: () => "The two histories have no commit in common, so they cannot be merged; check the revision.",
  },
  {
    when: (error) => error._tag === "ProcessExit" && error.signal === "SIGXFSZ",
    reason: "DiskFull",
    message: () => "A file would be too large for the limit on a file's size (SIGXFSZ); raise that and try again.",
  },
  // These come before the locks, since git also says "Unable to write index" when the disk is at fault.
  {
    when: complaint(
      /.*: (?:No space left on device|(?:Dis[ck] q|Q)uota exceeded|File too large)/,
      /.* (?:Out of diskspace|died of signal 25)/,
      // git gives no cause when it has made a file and cannot fill it.
      /(?:(?!couldn't write ').)*couldn't write '.*\.lock'|failed to write new configuration file .*/,
      /unable to write file [^:\n]*/,
    ),
    reason: "DiskFull",
    message: noRoom,
  },
  {
    when: complaint(
      /.*: (?:Permission denied|Operation not permitted|Read-only file system)/,
      /insufficient permission for adding an object .*/,
    ),
    reason: "PermissionDenied",
    message: noAccess,
  },
  {
    when: isLockContention,
    reason: "Locked",
    message: () =>
      "Another git process holds a lock file in this repository; let it finish, or remove the file if none runs.",
  },
  { when: noCredential, reason: "Unauthenticated", message: () => NO_CREDENTIAL },
  {
    when: isAuthentication,
    reason: "Unauthenticated",
    message: () => "The remote wants credentials or refused the ones it got; log in to it and try again.",
  },
  ...refusals,
]

/** The `RepoError` that a failure of git stands for, or the failure itself when there is none. */
export const toRepoError = <E>(error: E | ProcessError): E | ProcessError | RepoError => {
  // The git client has no error of its own for a scratch file that it cannot write.
  if (error instanceof ArgumentRefused && error.problem.startsWith("cannot be used (")) {
    const refusal = diskError(error.problem.slice("cannot be used (".length, -1))
    return refusal.reason === "Invalid" ? error : refusal
  }
  if (!(error instanceof ProcessExit)) return error
  for (const { when, reason, message } of rows) {
    const match =
      when instanceof RegExp ? (when.exec(error.stderr) ?? when.exec(error.stdout)) : when(error) ? [] : null
    if (match !== null) return new RepoError({ reason, message: message(...match.slice(1)) })
  }
  return error
}

// git says these before it starts, where another operation is in progress or a name is taken.
const BUSY =
  /^(?:fatal|error): (?:You have not concluded|It seems that there is already a rebase|.* is already in progress|\w[\w-]* is not possible because you have unmerged|remote \S+ already exists)/m
const UNTOUCHED: ReadonlyArray<RepoErrorReason> = ["AlreadyExists", "InUse", "InProgress", "NotMerged", "NotFound"]

/** Whether git refused before it changed anything. What has changed then is another program's work. */
export const isRefusal = (error: unknown): boolean => {
  if (!(error instanceof ProcessExit)) return false
  const refusal = toRepoError(error)
  return (
    BUSY.test(error.stderr) ||
    (refusal instanceof RepoError && UNTOUCHED.includes(refusal.reason) && !/^Not committing merge/m.test(error.stderr))
  )
}

/** Gives an effect's failures their reasons. */
export const explained = <A, E, R>(
  effect: Effect.Effect<A, E | ProcessError, R>,
): Effect.Effect<A, E | ProcessError | RepoError, R> => Effect.mapError(effect, toRepoError<E>)

/** The error for a revision that names no commit. */
export const unknownRevision = (rev: string): RepoError =>
  new RepoError({
    reason: "UnknownRevision",
    message:
      rev === "HEAD"
        ? "The current branch has no commits yet; commit first, or name another revision."
        : `The revision ${JSON.stringify(rev)} names no single commit; check its spelling, or fetch it first.`,
  })
