import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { ArgumentRefused } from "../process/ProcessError.js"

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
