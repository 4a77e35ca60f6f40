import { expect, it } from "@effect/vitest"
import { Effect, TestClock } from "effect"
import { parseDate } from "../../../src/repo/dates.js"

// A Wednesday, in the local zone.
const now = new Date(2024, 2, 20, 15, 30)
const read = (text, end = "start") => Effect.zipRight(TestClock.setTime(now.getTime()), parseDate(text, end))
const before = (...parts) => new Date(new Date(...parts).getTime() - 1)
const hoursAgo = (hours) => new Date(now.getTime() - hours * 3_600_000)

it.effect.each([
  ["2024-03-05T14:00Z", new Date("2024-03-05T14:00Z")],
  ["2024-03-05 9:00:07 -0330", new Date("2024-03-05T12:30:07Z")],
  ["2024-03-05T14:00+02", new Date("2024-03-05T12:00Z")],
  ["2024-03-05t14:00", new Date(2024, 2, 5, 14)],
  [" 2024/3/5 ", new Date(2024, 2, 5), before(2024, 2, 6)],
  ["20240229", new Date(2024, 1, 29), before(2024, 2, 1)],
  ["2023-12", new Date(2023, 11, 1), before(2024, 0, 1)],
  ["2023", new Date(2023, 0, 1), before(2024, 0, 1)],
  ["Mar 5, 2024", new Date(2024, 2, 5), before(2024, 2, 6)],
  ["5 MARCH 2024", new Date(2024, 2, 5), before(2024, 2, 6)],
  ["2 weeks ago", hoursAgo(14 * 24)],
  ["2.weeks.ago", hoursAgo(14 * 24)],
  ["a day and three hours ago", hoursAgo(27)],
  ["30 mins ago", hoursAgo(0.5)],
  ["last week", hoursAgo(7 * 24)],
  ["now", now],
  ["yesterday", new Date(2024, 2, 19), before(2024, 2, 20)],
  ["last wednesday", new Date(2024, 2, 13), before(2024, 2, 14)],
  ["mon", new Date(2024, 2, 18), before(2024, 2, 19)],
])("reads %s", ([text, start, end = start]) =>
  Effect.map(Effect.all([read(text), read(text, "end")]), (dates) => expect(dates).toEqual([start, end])),
)

it.effect.each([
  ...["", "ago", "soon", "2 weks ago", "2 weeks ahead", "1.5 days ago", "-3 days", "999999999 years ago", "03/05/2024"],
  ...["2023-02-29", "2024-13-01", "2024-03-05T25:00", "Marz 5 2024", new Date(Number.NaN)],
])("refuses %s", (text) => Effect.map(Effect.flip(read(text)), ({ reason }) => expect(reason).toBe("Invalid")))
