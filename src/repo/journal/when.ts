// A moment in the operation log, as users name it.

import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { parseDate } from "../dates.js"
import { quoted, type RepoError, repoError } from "../RepoError.js"

/** The state just before the entry whose id starts so, or the last one recorded by a time, in milliseconds. */
export type When = { readonly id: string } | { readonly time: number }

/** Picks an earlier moment of the working copy. */
export interface AtOptions {
  /** An id from the operation log, for the moment just before that entry, or a time such as "10 minutes ago". */
  readonly at?: string | Date | undefined
  /** Gives no content of an ignored file such as `.env`. Without this, one that is named by its own path is read. */
  readonly hideIgnored?: boolean | undefined
}

/** An entry's id or its start, in the form that the log has. Null if the text is none. */
export const parseEntryId = (given: string): string | null => {
  const id = given.trim().toLowerCase()
  return /^[0-9a-f]{4,}$/.test(id) ? id : null
}

// Not for the dates of commits, where `3m` could as well be months.
const SHORT_UNITS: Readonly<Record<string, string>> = { s: "sec", m: "min", h: "hour", d: "day", w: "week" }

const timeOf = (given: string, now: number): Effect.Effect<Date, RepoError> => {
  const text = given.trim().toLowerCase()
  const [, day = "today", time] = /^(?:(today|yesterday),?\s+(?:at\s+)?)?(\d\d?:\d\d(?::\d\d)?)$/.exec(text) ?? []
  if (time !== undefined) {
    const date = new Date(now)
    if (day === "yesterday") date.setDate(date.getDate() - 1)
    return parseDate(`${date.getFullYear()}-${date.getMonth() + 1}-${date.getDate()} ${time}`, "start")
  }
  // As in git's `main@{yesterday}`, it is this time of day.
  if (text === "yesterday") return parseDate("1 day ago", "start")
  const inFull = text.replace(
    /(?<=\d[ .]?)(?:[smhdw]|hrs?|wks?)(?![a-z])/g,
    (unit) => SHORT_UNITS[unit.charAt(0)] ?? unit,
  )
  return parseDate(inFull, "start")
}

/** Reads an id from the operation log, or a time that has passed. Without a zone, a time is local. */
export const parseWhen = (given: string | Date): Effect.Effect<When, RepoError> =>
  Effect.gen(function* () {
    const id = typeof given === "string" ? parseEntryId(given) : null
    if (id !== null) return { id }
    const refuse = (problem: string) =>
      repoError(
        "Invalid",
        `${quoted(String(given))} ${problem}; give an id from the operation log, or a past time such as "10 minutes ago", 14:30 or 2024-03-05T14:30Z.`,
      )
    const date = yield* Effect.mapError(
      typeof given === "string" ? timeOf(given, yield* Clock.currentTimeMillis) : parseDate(given, "start"),
      () => refuse("is neither an id nor a time"),
    )
    const time = date.getTime()
    return time > (yield* Clock.currentTimeMillis) ? yield* refuse("is in the future") : { time }
  })
