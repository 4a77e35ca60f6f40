// git reads a date that it does not understand as "now", so dates are read here.
import * as Clock from "effect/Clock"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import { quoted, type RepoError, repoError } from "./RepoError.js"

/** Which end of a day, month or year stands for it. */
type End = "start" | "end"

const units = ["seconds", "minutes", "hours", "days", "weeks", "months", "years"] as const
const months = "january february march april may june july august september october november december".split(" ")
const weekdays = "sunday monday tuesday wednesday thursday friday saturday".split(" ")
const numbers = "zero one two three four five six seven eight nine ten".split(" ")

const indexOf = (names: ReadonlyArray<string>, word = ""): number =>
  word.length < 3 ? -1 : names.findIndex((name) => name.startsWith(word))

/** A local year, month or day, by as many of the three as are given. */
const period = (end: End, year: number, month?: number, day?: number): Date | null => {
  const start = new Date(year, (month ?? 1) - 1, day ?? 1)
  if (start.getFullYear() !== year || start.getMonth() !== (month ?? 1) - 1) return null
  if (end === "start") return start
  if (day !== undefined) start.setDate(day + 1)
  else start.setMonth(month ?? 12)
  return new Date(start.getTime() - 1)
}

const ISO =
  /^(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[t ](\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|utc|[+-]\d\d(?::?\d\d)?)?)?)?)?$/

const iso = (text: string, end: End): Date | null => {
  const [, year, month, day, time, zone = ""] = ISO.exec(text.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3")) ?? []
  const whole = period(end, Number(year), month === undefined ? month : +month, day === undefined ? day : +day)
  if (whole === null || time === undefined) return whole
  const offset = /^[zu]/.test(zone)
    ? "Z"
    : zone.replace(/^(...):?(..)?$/, (_, hours, rest = "00") => `${hours}:${rest}`)
  return new Date(`${year}-${month?.padStart(2, "0")}-${day?.padStart(2, "0")}T${time.replace(/^\d:/, "0$&")}${offset}`)
}

/** `5 March 2024`, `Mar 5, 2024` and `March 2024`. */
const spelled = (text: string, end: End): Date | null => {
  const [, before, name, after, year] = /^(?:(\d\d?) )?([a-z]+)(?: (\d\d?))?,? (\d{4})$/.exec(text) ?? []
  const day = before ?? after
  if (before !== undefined && after !== undefined) return null
  return period(end, Number(year), indexOf(months, name) + 1, day === undefined ? day : +day)
}

/** `2 weeks ago`, `2.weeks`, `a year, 3 months ago` and `last month`. */
const ago = (text: string, now: Date): Date | null => {
  const words = text.match(/\d+|[a-z]+|[^ .,]/g)?.filter((word) => word !== "and") ?? []
  if (words.at(-1) === "ago") words.pop()
  if (words.length === 0 || /\d[.,]\d/.test(text)) return null
  let date = DateTime.unsafeMake(now)
  for (let at = 0; at < words.length; at += 2) {
    const word = words[at] ?? ""
    const amount = /^\d{1,9}$/.test(word) ? Number(word) : /^(an?|last)$/.test(word) ? 1 : numbers.indexOf(word)
    const unit = units[indexOf(units, words[at + 1]?.replace(/s$/, ""))]
    if (amount < 0 || unit === undefined) return null
    date = DateTime.subtract(date, { [unit]: amount })
  }
  return new Date(date.epochMillis)
}

/** `today`, `yesterday` and `last friday`. */
const recentDay = (text: string, end: End, now: Date): Date | null => {
  const weekday = indexOf(weekdays, text.replace(/^last /, ""))
  const back = weekday < 0 ? ["today", "yesterday"].indexOf(text) : (now.getDay() - weekday + 7) % 7 || 7
  const day = new Date(now.getFullYear(), now.getMonth(), now.getDate() - back)
  return back < 0 ? null : period(end, day.getFullYear(), day.getMonth() + 1, day.getDate())
}

/** Reads a date. Without an offset it is local, and without a time it means the whole day. */
export const parseDate = (value: string | Date, end: End): Effect.Effect<Date, RepoError> =>
  Effect.flatMap(Clock.currentTimeMillis, (millis) => {
    const now = new Date(millis)
    const text = String(value).trim().toLowerCase().replace(/\s+/g, " ")
    const date =
      value instanceof Date
        ? value
        : text === "now"
          ? now
          : (iso(text, end) ?? spelled(text, end) ?? ago(text, now) ?? recentDay(text, end, now))
    return date === null || Number.isNaN(date.getTime())
      ? repoError(
          "Invalid",
          `${quoted(String(value))} is not a date; write one such as 2024-03-05, 2024-03-05T14:00Z or "2 weeks ago".`,
        )
      : Effect.succeed(date)
  })
