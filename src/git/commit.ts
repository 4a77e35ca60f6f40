import * as Effect from "effect/Effect"
import { type Authorship, checkAuthorship } from "./authorship.js"
import { type Command, flag, type Plumbing, type ProcessEffect, type WritePlumbing } from "./command.js"
import { exitsWithZero } from "./records.js"
import { argv, type Done, FROM_STDIN, messageText, pathspecs, type WriteContext, write } from "./write.js"

/** A commit's author and date, and how it is made. */
export interface CommitDetails extends Authorship {
  /** Adds the user's `Signed-off-by` line. */
  readonly signOff?: boolean | undefined
  /** Skips git's `pre-commit` and `commit-msg` hooks. */
  readonly skipHooks?: boolean | undefined
}

/** Staging and committing. Paths are literal and relative to the root. */
export interface CommitWrites {
  /** Stages these files or directories as they are on disk. `force` takes ignored files too. */
  readonly add: (paths: ReadonlyArray<string>, options?: { readonly force?: boolean | undefined }) => Done
  /** Takes these paths' changes out of the index and leaves the files alone. */
  readonly unstage: (paths: ReadonlyArray<string>) => Done
  /** Commits the index, with the message as given but for CRLF. `Repo.commit` commits chosen paths. */
  readonly commit: (
    options: CommitDetails & { readonly message: string; readonly allowEmpty?: boolean | undefined },
  ) => Done
  /** Replaces the head commit with the index, keeping the message, author and date that are not given. */
  readonly amend: (options?: CommitDetails & { readonly message?: string | undefined }) => Done
}

// With commit.verbose, git cuts even a verbatim message at a scissors line.
export const COMMIT = ["commit", "--quiet", "--no-verbose"]
export const VERBATIM = "--cleanup=verbatim"
const AMEND = ["--amend", "--allow-empty"]

/** Keeps a message as it is, unless `commit.cleanup` is set. git's own default changes only stray white space. */
export const cleanupFlags = (git: Plumbing, message: string): ProcessEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (!/^\n|[^\S\n](\n|$)|\n\n(\n|$)/.test(message)) return []
    return flag(VERBATIM, !(yield* exitsWithZero(git, { args: ["config", "--get", "commit.cleanup"] })))
  })

/** The flags for a commit's options. */
export const commitFlags = (options: CommitDetails): ReadonlyArray<string> => [
  ...flag(`--author=${options.author}`, options.author !== undefined),
  ...flag(`--date=${options.date}`, options.date !== undefined),
  ...flag("--signoff", options.signOff),
  ...flag("--no-verify", options.skipHooks),
]

const checkedFlags = (details: CommitDetails) =>
  Effect.map(checkAuthorship(details), (by) => commitFlags({ ...details, ...by }))

/** Commits the index, or the one that `env` names. */
export const commitWithMessage = (
  git: WritePlumbing,
  message: string,
  flags: ReadonlyArray<string>,
  env?: Command["env"],
): Done =>
  Effect.flatMap(messageText(message), (stdin) =>
    write(git, argv(...COMMIT, ...flags, "--file=-"), { stdin, env, config: { "i18n.commitEncoding": "UTF-8" } }),
  )

export const commitWrites = ({ git }: WriteContext): CommitWrites => {
  const onPaths = (paths: ReadonlyArray<string>, ...words: ReadonlyArray<string>) =>
    Effect.flatMap(pathspecs(paths), (stdin) => write(git, argv(...words, ...FROM_STDIN), { stdin }))
  return {
    add: (paths, { force } = {}) => onPaths(paths, "add", "--all", ...flag("--force", force)),
    unstage: (paths) => onPaths(paths, "reset", "--quiet"),
    commit: ({ message, allowEmpty, ...details }) =>
      Effect.flatMap(checkedFlags(details), (flags) =>
        commitWithMessage(git, message, [VERBATIM, ...flags, ...flag("--allow-empty", allowEmpty)]),
      ),
    amend: ({ message, ...details } = {}) =>
      Effect.flatMap(checkedFlags(details), (flags) =>
        message === undefined
          ? write(git, argv(...COMMIT, VERBATIM, ...AMEND, ...flags, "--no-edit"))
          : commitWithMessage(git, message, [VERBATIM, ...AMEND, ...flags]),
      ),
  }
}
