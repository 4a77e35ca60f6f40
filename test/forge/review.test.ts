import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { ForgeError } from "../../src/forge/ForgeError.js"
import * as Listing from "../../src/forge/listing.js"
import { ciFailures, cleanLog, failureExcerpt, waitForChecks } from "../../src/forge/review/ci.js"
import { overview } from "../../src/forge/review/overview.js"
import * as Feedback from "../../src/process/Feedback.js"

const listing = (items) => Listing.fromAll(Effect.succeed(items))
const refusal = (reason) => new ForgeError({ reason, message: "No." })

describe("logs", () => {
  it("drops timestamps, colours, sections and redrawn lines", () => {
    const github = "\uFEFF2026-01-02T03:04:05.1234567Z \x1b[31mred\x1b[0m\r\n2026-01-02T03:04:05.1234567Z \r\n"
    const gitlab = "section_start:17:step\r\x1b[0K10%\r99%\r\n2026-01-02T03:04:05.123456Z 01O done\n\n"
    expect(cleanLog(github + gitlab)).toEqual(["red", "", "99%", "done"])
  })

  it("keeps the lines before the failure and an early error, and leaves the clean-up out", () => {
    const noise = (word) => Array.from({ length: 2000 }, (_, n) => `${word} ${n}`)
    const log = [...noise("install"), "TypeError: x is not a function", "  at a.ts:3", ...noise("summary")]
    const excerpt = failureExcerpt(
      [...log, "##[error]Process completed with exit code 1.", ...noise("cleanup")].join("\n"),
      900,
    )
    expect(excerpt).toMatch(
      /^…\ninstall 1999\nTypeError.*\n {2}at a.ts:3\nsummary 0\n…\n(summary \d+\n)+##\[error\].*1\.$/,
    )
    expect(Buffer.byteLength(excerpt)).toBeLessThan(920)
  })
})

it.effect("failed jobs share the budget, and one without a log is still listed", () =>
  Effect.gen(function* () {
    const states = ["cancelled", "passing", "failing", "failing"]
    const jobs = states.map((state, n) => ({ id: `${n}`, name: `job ${n}`, state, url: `link ${n}` }))
    const log = (id) => (id === "0" ? refusal("NotFound") : Effect.succeed("a line of output\n".repeat(9000)))
    const forge = { ci: { jobs: () => listing(jobs), log } }
    const { value, notices } = yield* Feedback.collectNotices(ciFailures(forge, { run: "1" }, { maxBytes: 6000 }))
    expect(value.map(({ url, log }) => [url, log && Math.round(log.length / 100)])).toEqual([
      ["link 2", 20],
      ["link 3", 20],
      ["link 0", null],
    ])
    expect(notices).toEqual(["The log of job 0 could not be read: No."])
  }),
)

describe("waiting for checks", () => {
  const wait = (answers, options) =>
    Effect.gen(function* () {
      const next = () => (answers.length > 1 ? answers.shift() : answers[0])
      const checks = () => Effect.suspend(() => ((a) => (a._tag ? a : Effect.succeed({ checks: [], ...a })))(next()))
      const fiber = yield* Effect.fork(
        Effect.merge(waitForChecks({ pulls: { checks } }, 1, { timeout: "1 minute", ...options })),
      )
      yield* TestClock.adjust("1 minute")
      return yield* Fiber.join(fiber)
    })
  const [old, head] = ["a".repeat(40), "b".repeat(40)]

  it.effect("passes over an older head, an outage, no checks and pending ones", () =>
    Effect.gen(function* () {
      const answers = [{ head: old, state: "passing" }, refusal("Unavailable"), { head, state: "none" }]
      answers.push({ head, state: "pending" }, { head, state: "failing" })
      expect(yield* wait(answers, { expectedHead: "BBBBBBB" })).toMatchObject({ head, state: "failing" })
    }),
  )

  it.effect("passes on the notices of its last answer alone", () =>
    Effect.gen(function* () {
      const states = ["none", "passing"]
      const checks = () =>
        Effect.suspend(() => Effect.as(Feedback.notice(states[0]), { head, state: states.shift(), checks: [] }))
      const waiting = waitForChecks({ pulls: { checks } }, 1, { timeout: "1 minute" })
      const fiber = yield* Effect.fork(Feedback.collectNotices(waiting))
      yield* TestClock.adjust("1 minute")
      expect((yield* Fiber.join(fiber)).notices).toEqual(["passing"])
    }),
  )

  it.effect("gives the last answer when the time is up, but never another commit's", () =>
    Effect.gen(function* () {
      expect(yield* wait([{ head, state: "pending" }])).toMatchObject({ state: "pending" })
      expect(yield* wait([{ head: old, state: "passing" }], { expectedHead: head })).toMatchObject({
        reason: "Conflict",
      })
      expect(yield* wait([refusal("RateLimited"), { head, state: "passing" }])).toMatchObject({ reason: "RateLimited" })
    }),
  )
})

describe("the overview's blockers", () => {
  const blockers = ({ pull = {}, reviews = [], threads = listing([]), files = listing([]) }) => {
    const forge = {
      pulls: {
        view: () => Effect.succeed({ state: "open", mergeability: "mergeable", targetBranch: "main", ...pull }),
        reviews: () => Effect.succeed(reviews.map((state) => ({ author: "reviewer", state }))),
        checks: () => Effect.succeed({ state: "none", checks: [] }),
        files: () => files,
        forBranch: () => Effect.succeed([]),
        intoBranch: () => Effect.succeed([]),
        queueEntry: () => Effect.succeed(null),
      },
      threads: { list: () => threads },
    }
    return Effect.runSync(Feedback.collectNotices(overview(forge, 1))).value.blockers.map(({ kind }) => kind)
  }

  it.each([
    [{}, []],
    [{ pull: { draft: true, mergeability: "conflicting" } }, ["draft", "conflicts"]],
    [{ pull: { mergeability: "blocked" } }, ["forgeRule"]],
    [{ pull: { mergeability: "blocked", mergeDetail: "draft_status", draft: true } }, ["draft"]],
    [
      { pull: { mergeability: "blocked", mergeDetail: "not_approved" }, threads: listing([{ id: "1", path: null }]) },
      ["unresolvedThread", "forgeRule"],
    ],
    [{ pull: { draft: true }, files: Listing.unwrap(refusal("Conflict")) }, ["draft"]],
    [{ pull: { mergeability: "blocked", retargetTo: "trunk" } }, ["targetMerged"]],
    [{ pull: { state: "closed" } }, ["closed"]],
    [{ reviews: ["changesRequested", "commented"] }, ["changesRequested"]],
    [{ reviews: ["changesRequested", "approved"] }, []],
    [{ threads: Listing.unwrap(refusal("Unauthenticated")) }, ["unknown"]],
  ])("case %#", (situation, kinds) => {
    expect(blockers(situation)).toEqual(kinds)
  })
})
