import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { ArgumentRefused } from "../../process/ProcessError.js"
import { type Command, flag, type Plumbing, type ProcessEffect, type WritePlumbing } from "../command.js"
import { exitsWithZero } from "../output.js"
import { argv, type Done, FROM_STDIN, messageText, pathspecs, type WriteContext, write } from "../write.js"

/** Who wrote and who made a commit, and when. */
export interface Authorship {
  /** `Name <email>`. Default: the user. */
  readonly author?: string | undefined
  /** The author's date in ISO 8601. Without an offset it is local time. Default: now. */
  readonly date?: string | undefined
  /** `Name <email>`. Default: the user. */
  readonly committer?: string | undefined
  /** The committer's date, written as `date` is. Default: now. */
  readonly committerDate?: string | undefined
}

/** The parts of a checked `Name <email>`. */
export const splitPerson = (person: string | undefined): { readonly name: string; readonly email: string } | null => {
  const [, name, email] = /^(.*?) *<(.*)>$/.exec(person ?? "") ?? []
  return name === undefined || email === undefined ? null : { name, email }
}

const checkPerson = (label: string, person: string): Effect.Effect<string, ArgumentRefused> => {
  const [, name, email] = /^([^<>\p{Cc}]+)<([^<>\s\p{Cc}]+)>$/u.exec(person.trim()) ?? []
  return name === undefined
    ? new ArgumentRefused({ label, value: person, problem: 'must be written as "Name <email>"' })
    : Effect.succeed(`${name.trim()} <${email}>`)
}

const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(?:\.\d+)? ?(Z|[+-]\d\d:?\d\d)?)?$/

const checkDate = (label: string, date: string): Effect.Effect<string, ArgumentRefused> => {
  const [, day, time = "00:00", seconds = ":00", offset] = ISO.exec(date.trim().toUpperCase()) ?? []
  const timeZone = offset?.replace("Z", "+00:00").replace(/(\d\d)(\d\d)/, "$1:$2") ?? DateTime.zoneMakeLocal()
  const zoned = DateTime.makeZoned(`${day}T${time}${seconds}Z`, { timeZone, adjustForTimeZone: true })
  const text = Option.getOrUndefined(Option.map(zoned, DateTime.formatIsoOffset))
  // A day past the end of its month would roll over, and git shows no time before 1970, in UTC or in its own zone.
  return text?.startsWith(`${day}T`) && Date.parse(text) >= 0 && text >= "1970"
    ? Effect.succeed(text.replace(".000", ""))
    : new ArgumentRefused({
        label,
        value: date,
        problem: "must be one since 1970, written as 2024-05-31T14:30:00+02:00",
      })
}

/** Normalises the people and the dates. git guesses at one that it cannot read, and jj takes only one form. */
export const checkAuthorship = ({
  author,
  date,
  committer,
  committerDate,
}: Authorship): Effect.Effect<Authorship, ArgumentRefused> =>
  Effect.all({
    author: author === undefined ? Effect.succeed(undefined) : checkPerson("author", author),
    date: date === undefined ? Effect.succeed(undefined) : checkDate("date", date),
    committer: committer === undefined ? Effect.succeed(undefined) : checkPerson("committer", committer),
    committerDate: committerDate === undefined ? Effect.succeed(undefined) : checkDate("committer date", committerDate),
  })

/** A commit's people and dates, and how it is made. */
export interface CommitDetails extends Authorship {
  /** Adds the committer's `Signed-off-by` line. */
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

/** A checked date in git's raw form. In any other, git misreads a year after 2099. */
const rawDate = (date: string): string => `@${Date.parse(date) / 1000} ${date.slice(-6).replace(":", "")}`

/** The flags for a commit's checked options. */
export const commitFlags = (options: CommitDetails): ReadonlyArray<string> => [
  ...flag(`--author=${options.author}`, options.author !== undefined),
  ...(options.date === undefined ? [] : [`--date=${rawDate(options.date)}`]),
  ...flag("--signoff", options.signOff),
  ...flag("--no-verify", options.skipHooks),
]

/** The variables for a commit's options, since git has no flags for the committer. */
export const committerVariables = ({ committer, committerDate }: Authorship): Command["env"] => {
  const person = splitPerson(committer)
  return {
    ...(person && { GIT_COMMITTER_NAME: person.name, GIT_COMMITTER_EMAIL: person.email }),
    ...(committerDate && { GIT_COMMITTER_DATE: rawDate(committerDate) }),
  }
}

const checkedDetails = (details: CommitDetails) =>
  Effect.map(checkAuthorship(details), (by) => ({
    flags: commitFlags({ ...details, ...by }),
    env: committerVariables(by),
  }))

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
      Effect.flatMap(checkedDetails(details), ({ flags, env }) =>
        commitWithMessage(git, message, [VERBATIM, ...flags, ...flag("--allow-empty", allowEmpty)], env),
      ),
    amend: ({ message, ...details } = {}) =>
      Effect.flatMap(checkedDetails(details), ({ flags, env }) =>
        message === undefined
          ? write(git, argv(...COMMIT, VERBATIM, ...AMEND, ...flags, "--no-edit"), { env })
          : commitWithMessage(git, message, [VERBATIM, ...AMEND, ...flags], env),
      ),
  }
}
