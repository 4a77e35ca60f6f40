import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { ArgumentRefused } from "../../process/ProcessError.js"
import { type Command, flag, type Plumbing, type ProcessEffect, type WritePlumbing } from "../command.js"
import { exitsWithZero } from "../output.js"
import { argv, type Done, FROM_STDIN, messageText, pathspecs, type WriteContext, write } from "../write.js"

/** Who wrote a commit, and when. */
export interface Authorship {
  /** `Name <email>`. Default: the user. */
  readonly author?: string | undefined
  /** The author's date in ISO 8601. Without an offset it is local time. Default: now. */
  readonly date?: string | undefined
}

const checkAuthor = (author: string): Effect.Effect<string, ArgumentRefused> => {
  const [, name, email] = /^([^<>\p{Cc}]+)<([^<>\s\p{Cc}]+)>$/u.exec(author.trim()) ?? []
  return name === undefined
    ? new ArgumentRefused({ label: "author", value: author, problem: 'must be written as "Name <email>"' })
    : Effect.succeed(`${name.trim()} <${email}>`)
}

const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(?:\.\d+)? ?(Z|[+-]\d\d:?\d\d)?)?$/

const checkDate = (date: string): Effect.Effect<string, ArgumentRefused> => {
  const [, day, time = "00:00", seconds = ":00", offset] = ISO.exec(date.trim().toUpperCase()) ?? []
  const timeZone = offset?.replace("Z", "+00:00").replace(/(\d\d)(\d\d)/, "$1:$2") ?? DateTime.zoneMakeLocal()
  const zoned = DateTime.makeZoned(`${day}T${time}${seconds}Z`, { timeZone, adjustForTimeZone: true })
  const text = Option.getOrUndefined(Option.map(zoned, DateTime.formatIsoOffset))
  // A day past the end of its month would roll over, and git stores no time before 1970.
  return text?.startsWith(`${day}T`) && Date.parse(text) >= 0
    ? Effect.succeed(text.replace(".000", ""))
    : new ArgumentRefused({
        label: "date",
        value: date,
        problem: "must be one since 1970, written as 2024-05-31T14:30:00+02:00",
      })
}

/** Normalises the author and the date. git guesses at one that it cannot read, and jj takes only one form. */
export const checkAuthorship = ({ author, date }: Authorship): Effect.Effect<Authorship, ArgumentRefused> =>
  Effect.all({
    author: author === undefined ? Effect.succeed(undefined) : checkAuthor(author),
    date: date === undefined ? Effect.succeed(undefined) : checkDate(date),
  })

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
