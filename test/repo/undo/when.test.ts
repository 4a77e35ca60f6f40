import { expect, it } from "@effect/vitest"
import { Effect, TestClock } from "effect"
import { parseWhen } from "../../../src/repo/journal/when.js"

const now = new Date(2024, 2, 1, 15, 30)
const read = (given) => Effect.zipRight(TestClock.setTime(now.getTime()), parseWhen(given))
const at = (...parts) => ({ time: new Date(...parts).getTime() })
const minutesAgo = (minutes) => ({ time: now.getTime() - minutes * 60_000 })

it.effect.each([
  [" 3FA81c07\r\n", { id: "3fa81c07" }],
  ["2024", { id: "2024" }],
  ["2024-02-05T14:00:07.123Z", at("2024-02-05T14:00:07.123Z")],
  ["2024-02-05 14:00 +0200", at("2024-02-05T12:00Z")],
  ["2024-02-05T14:00", at(2024, 1, 5, 14)],
  ["2024-03-01", at(2024, 2, 1)],
  ...["10 minutes ago", "10m ago", "10 Min  AGO", "10.minutes.ago", "600s ago"].map((text) => [text, minutesAgo(10)]),
  ...["1 hour ago", "an hour ago", "1 hr ago"].map((text) => [text, minutesAgo(60)]),
  ...["1 hour 30 minutes ago", "1h30m ago"].map((text) => [text, minutesAgo(90)]),
  ["2w ago", minutesAgo(14 * 24 * 60)],
  ["Yesterday", minutesAgo(24 * 60)],
  ["now", minutesAgo(0)],
  ["9:05", at(2024, 2, 1, 9, 5)],
  ["yesterday 16:00:30", at(2024, 1, 29, 16, 0, 30)],
  [now, minutesAgo(0)],
])("reads %s", ([given, when]) => Effect.map(read(given), (found) => expect(found).toEqual(when)))

it.effect.each([
  ...["", "abc", "HEAD~1", "10", "10ms ago", "in 10 minutes", "2023-02-29", "25:00", "14:61", new Date(Number.NaN)].map(
    (given) => [given, "is neither an id nor a time"],
  ),
  ...["15:31", "2024-03-02", new Date(now.getTime() + 1)].map((given) => [given, "is in the future"]),
])("refuses %s", ([given, problem]) =>
  Effect.map(Effect.flip(read(given)), ({ reason, message }) => {
    expect(reason).toBe("Invalid")
    expect(message).toContain(`${problem}; give an id from the operation log, or a past time such as "10 minutes ago"`)
  }),
)
