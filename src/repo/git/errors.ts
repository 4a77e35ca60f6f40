// Maps git's error output to a `RepoError`. Where git 2.39 and later ones differ, a pattern has both wordings.

import * as Effect from "effect/Effect"
import {
  ArgumentRefused,
  isAuthentication,
  isLockContention,
  type ProcessError,
  ProcessExit,
} from "../../process/ProcessError.js"
import {
  CREDENTIAL_REFUSED,
  diskError,
  NO_CREDENTIAL,
  noAccess,
  noCredential,
  noRoom,
  notSigned,
  RepoError,
  type RepoErrorReason,
  repoError,
} from "../RepoError.js"

/** One error of git's, and what it maps to. */
interface ErrorPattern {
  /** A pattern is tried on stderr and then on stdout. */
  readonly when: RegExp | ((error: ProcessError) => boolean)
  readonly reason: RepoErrorReason
  /** Receives the pattern's groups. */
  readonly message: (...groups: ReadonlyArray<string>) => string
}

const firstOf = (list: string): string => {
  const names = list.trim().split(/\n\t/)
  return names.slice(0, 5).join(", ") + (names.length > 5 ? ` and ${names.length - 5} more` : "")
}

// What a hook or the remote printed is usually the explanation.
const quotedOutput = (text: string): string => {
  const lines = text.split(/[\r\n]+/).map((line) => line.replace(/^remote: /, "").trim())
  const said = lines.filter((line) => line !== "" && !/^hint:|^error: failed to push|^[A-Z][a-z ]+: +\d/.test(line))
  return said.length === 0 ? "" : ` (${said.join("; ").slice(-2000)})`
}

// How git refuses a write. `(?<!.)` anchors a pattern at the start, so that a long text is searched once.
const refusals: ReadonlyArray<ErrorPattern> = [
  {
    when: /^refs\/heads\/(\S+) \[rejected\] \((fetch first|non-fast-forward)\)/m,
    reason: "Rejected",
    message: (branch) =>
      `The remote's ${branch} has commits that this one lacks (non-fast-forward); fetch, merge or rebase, and push again.`,
  },
  {
    when: /^refs\/heads\/(\S+) \[rejected\] \(stale info\)/m,
    reason: "Rejected",
    message: (branch) => `The remote's ${branch} moved during the push, and stays as it is; push again.`,
  },
  {
    when: /^refs\/tags\/(\S+) \[rejected\] \(already exists\)/m,
    reason: "AlreadyExists",
    message: (tag) => `The remote has another tag ${tag}, which is never replaced; tag the commit under a new name.`,
  },
  {
    when: /(?<!.)(.*)^refs\/\S+ \[(?:remote )?rejected\] \(([^\n]*)\)/ms,
    reason: "Rejected",
    message: (said, why) => `The remote refused the push: ${why}${quotedOutput(said)}; see to that and push again.`,
  },
  {
    when: /^fatal: Commit (\w+) (?:does not have a|has an? \w+) GPG signature/m,
    reason: "Rejected",
    message: notSigned,
  },
  {
    when: /^Aborting commit due to empty commit message/m,
    reason: "Invalid",
    message: () => "commit.cleanup or a hook left nothing of the message; write a line that is no comment.",
  },
  {
    when: /^The following submodule paths contain changes that can\nnot be found on any remote:\n +(.+)/m,
    reason: "Rejected",
    message: (path) => `The submodule ${path} has commits that none of its remotes has; push it first.`,
  },
  {
    when: /(?<!.)(?!.*^fatal: )(.*)^error: failed to push some refs[^\r\n]*(?:[\r\n]\s*)?$(?!.)/ms,
    reason: "Rejected",
    message: (said) => `The pre-push hook refused the push${quotedOutput(said)}; see to what it checks and push again.`,
  },
  {
    when: /(?<!.)(.*)^(?:Not committing merge;|\w+: The pre-rebase hook refused|fatal: [^\r\n]*aborted by [\w -]{0,40}hook)/ms,
    reason: "Rejected",
    message: (said) => `A hook refused the operation${quotedOutput(said)}; see to what it checks and try again.`,
  },
  {
    when: /would be (?:overwritten|removed) by \w+:\n((?:[\t ].*\n)+)/,
    reason: "Dirty",
    message: (paths) =>
      `Uncommitted changes to ${firstOf(paths)} are in the way; commit them or move them aside first.`,
  },
  {
    when: /^error: (?:cannot rebase: You|Updating the following directories would lose)|^You must edit all merge conflicts/m,
    reason: "Dirty",
    message: () => "Uncommitted changes are in the way; commit them or move them aside first.",
  },
  {
    when: /^error: Entry '(.+)' not uptodate/m,
    reason: "Dirty",
    message: (path) => `Later edits to ${path} would be lost; move them aside, or stage them to give them up.`,
  },
  {
    when: /^fatal: '(.+)' contains modified or untracked files/m,
    reason: "Dirty",
    message: (path) => `The worktree ${path} has uncommitted changes; commit them, or force its removal to lose them.`,
  },
  {
    when: /^(?:Author|Committer) identity unknown/m,
    reason: "Invalid",
    message: () => "git does not know who you are; set user.name and user.email with git config.",
  },
  {
    when: /^error: you need to resolve your current index first/m,
    reason: "Conflicted",
    message: () => "Conflicts remain; resolve them first.",
  },
  {
    when: /branch '(\S+)' (?:checked out|used by worktree) at '(.+)'| '(\S+)' is already (?:checked out|used by worktree) at '(.+)'/,
    reason: "InUse",
    message: (a, b, branch = a, dir = b) =>
      `The branch ${branch.replace(/^refs\/heads\//, "")} is checked out in ${dir}; work there, or switch it to another.`,
  },
  {
    when: /^fatal: branch refs\/heads\/(\S+) is being (rebased|bisected) at (.+)/im,
    reason: "InProgress",
    message: (branch, how, dir) => `The branch ${branch} is being ${how} in ${dir}; finish or abort that first.`,
  },
  {
    when: /^fatal: cannot remove a locked working tree/m,
    reason: "InUse",
    message: () => "The worktree is locked; run git worktree unlock on it first.",
  },
  {
    when: /^error: the branch '(.+)' is not fully merged/im,
    reason: "NotMerged",
    message: (branch) => `The branch ${branch} has commits that are not merged; merge it, or force its deletion.`,
  },
  {
    when: /^fatal: (?:a (branch) named |(tag) )?'(.+)' already exists/im,
    reason: "AlreadyExists",
    message: (branch, tag, name) => `The ${branch ?? tag ?? "path"} ${name} exists already; pick another name.`,
  },
  {
    when: / 'refs\/\w+\/(\S+)' exists; cannot create 'refs\/\w+\/(\S+)'/,
    reason: "AlreadyExists",
    message: (other, name) =>
      `${name} cannot exist beside ${other}, since one is the other's folder; pick another name.`,
  },
  {
    when: /^fatal: invalid reference: (.+)/m,
    reason: "UnknownRevision",
    message: (name) => `There is no branch or revision "${name}"; check its spelling, fetch it, or create the branch.`,
  },
  {
    when: /^fatal: '(.+)' matched multiple \(\d+\) remote tracking branches/m,
    reason: "Invalid",
    message: (name) => `Several remotes have a branch ${name}; create it from one of them, such as origin/${name}.`,
  },
  {
    when: /^error: No such remote:? '(.+)'/m,
    reason: "NotFound",
    message: (name) => `There is no remote "${name}"; list the remotes.`,
  },
  {
    when: /^fatal: (?:couldn't find remote ref (?:refs\/heads\/)?|Remote branch )(\S+)/m,
    reason: "NotFound",
    message: (name) => `The remote has no "${name}"; check its spelling, or push it first.`,
  },
  {
    when: /^fatal: (?:repository )?'(.+)' (?:does not exist|not found|does not appear to be a git repository)/m,
    reason: "NotFound",
    message: (url) => `There is no repository at ${url}; check the address, and that you may read it.`,
  },
]

/** The error for a read or write that needs files on disk. */
export const noWorkingTree = (): RepoError =>
  repoError(
    "NoWorkingTree",
    "This repository is bare and has no working tree; name revisions, or use one of its worktrees.",
  )

// Hooks and remotes can print anything, so where git says that one refused, the lines before may not be git's.
const REFUSED = String.raw`^(?:error: failed to push some refs|Not committing merge;|\w+: The pre-rebase hook refused|fatal: [^\n]{0,80}aborted by )`

/** Matches the first `fatal:` or `error:` line that has one of these forms, is git's own, and is not about a remote. */
const gitErrorLine = (...forms: ReadonlyArray<RegExp>): RegExp => {
  const line = String.raw`^(?:fatal|error): (?!remote |unable to access '\w+://)(${forms.map(({ source }) => source).join("|")})\.?$`
  return new RegExp(`(?<![^])(?![^]*${REFUSED})[^]*?${line}`, "m")
}

// The first row that matches wins.
const patterns: ReadonlyArray<ErrorPattern> = [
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
    when: gitErrorLine(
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
    when: gitErrorLine(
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
  { when: isAuthentication, reason: "Unauthenticated", message: () => CREDENTIAL_REFUSED },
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
  for (const { when, reason, message } of patterns) {
    const match =
      when instanceof RegExp ? (when.exec(error.stderr) ?? when.exec(error.stdout)) : when(error) ? [] : null
    if (match !== null) return repoError(reason, message(...match.slice(1)))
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

/** Maps an effect's git failures to `RepoError`s. */
export const mapGitErrors = <A, E, R>(
  effect: Effect.Effect<A, E | ProcessError, R>,
): Effect.Effect<A, E | ProcessError | RepoError, R> => Effect.mapError(effect, toRepoError<E>)

/** The error for a revision that names no commit. */
export const unknownRevision = (rev: string): RepoError =>
  repoError(
    "UnknownRevision",
    rev === "HEAD"
      ? "The current branch has no commits yet; commit first, or name another revision."
      : `The revision ${JSON.stringify(rev)} names no single commit; check its spelling, or fetch it first.`,
  )
