// Waits for CI, reads its logs, and finds the part that explains a failure.

import { stripVTControlCharacters } from "node:util"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { type ForgeEffect, hasReason } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import { Check, type Checks } from "../model.js"
import type { Forge } from "../service.js"
import { inForgeSpan } from "../spans.js"
import { requireHead } from "./pulls.js"

// GitHub and Gitea stamp each line; GitLab may too, with a stream marker such as `01O ` or `00O+`.
const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z(?: [0-9a-f]{2}[OE][ +]| |$)/
const SECTION = /section_(?:start|end):\d+:[^\r\n]{0,200}\r/g

/** A log's lines as a terminal would end up showing them, without colour codes or timestamps. */
export const cleanLog = (log: string): ReadonlyArray<string> => {
  const lines = log.split("\n").map((raw) => {
    const line = stripVTControlCharacters(raw.replace(TIMESTAMP, "").replace(SECTION, "")).replaceAll("\0", "")
    // A carriage return redraws the line, as progress bars do.
    return line.split("\r").findLast((drawn) => drawn !== "") ?? ""
  })
  return lines.slice(0, lines.findLastIndex((line) => line !== "") + 1)
}

// What a runner says when a step fails. Only clean-up follows it.
const STEP_FAILED = /^(##\[error\]|::error|ERROR: Job failed)|Failure - Main /
const ERROR_WORDS = /\b(error|errors|fail|failed|failure|fatal|panic|exception|traceback)\b|Error\b|[✗✕×✖]/i
const LONGEST_LINE = 1000

const bytesOf = (line: string): number => Buffer.byteLength(line) + 1

/**
 * The lines up to the failure, within `maxBytes`. Lines further up that mention an error get up to a third of
 * that room, since the cause is often far above a long summary.
 */
export const failureExcerpt = (log: string, maxBytes: number): string => {
  const all = cleanLog(log)
  const verdict = all.findLastIndex((line) => STEP_FAILED.test(line))
  const lines = (verdict === -1 ? all : all.slice(0, verdict + 1)).map((line) =>
    line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line,
  )
  const chosen = new Set<number>()
  let room = maxBytes
  const take = (index: number, floor: number): boolean => {
    const line = lines[index]
    if (line === undefined || chosen.has(index)) return true
    if (room - bytesOf(line) < floor) return false
    room -= bytesOf(line)
    chosen.add(index)
    return true
  }
  let top = lines.length - 1
  while (top >= 0 && take(top, maxBytes / 3)) top--
  for (let index = 0; index <= top; index++) {
    if (ERROR_WORDS.test(lines[index] ?? "") && ![0, 1, 2, -1].every((step) => take(index + step, 0))) break
  }
  while (top >= 0 && take(top, 0)) top--
  return [...chosen]
    .sort((a, b) => a - b)
    .flatMap((index) => (index === 0 || chosen.has(index - 1) ? [lines[index]] : ["…", lines[index]]))
    .join("\n")
}

/** A failed or cancelled check. `log` is the part around the failure, or null when there is none to read. */
export const CiFailure = Schema.Struct({ ...Check.fields, log: Schema.NullOr(Schema.String) })
export interface CiFailure extends Schema.Schema.Type<typeof CiFailure> {}

const LONGEST_EXCERPT = 12_000
const SHORTEST_EXCERPT = 1200

/** The failures of a pull request or a run, real ones before cancelled ones. Their logs share `maxBytes`. */
export const ciFailures = (
  forge: Forge,
  of: { readonly pull: number } | { readonly run: string },
  { maxBytes = Number.POSITIVE_INFINITY }: { readonly maxBytes?: number | undefined } = {},
): ForgeEffect<ReadonlyArray<CiFailure>> =>
  Effect.gen(function* () {
    const checks: ReadonlyArray<Check> =
      "pull" in of
        ? (yield* forge.pulls.checks(of.pull)).checks
        : (yield* Listing.all(forge.ci.jobs(of.run))).map(({ id, name, state, url }) => {
            return { name, state, description: null, url, jobId: id }
          })
    const failed = ["failing", "cancelled"].flatMap((state) => checks.filter((check) => check.state === state))
    const withLogs = failed.filter(({ jobId }) => jobId !== null).length
    const share = Math.max(SHORTEST_EXCERPT, Math.min(LONGEST_EXCERPT, maxBytes / withLogs))
    const excerpt = ({ name, jobId }: Check): ForgeEffect<string | null> =>
      jobId === null
        ? Effect.succeed(null)
        : forge.ci.log(jobId).pipe(
            Effect.map((log) => failureExcerpt(log, share)),
            Effect.catchTag("ForgeError", ({ message }) =>
              Effect.as(Feedback.notice(`The log of ${name} could not be read: ${message}`), null),
            ),
          )
    return yield* Effect.forEach(failed, (check) => Effect.map(excerpt(check), (log) => ({ ...check, log })), {
      concurrency: 4,
    })
  }).pipe(inForgeSpan(forge, "Forge.ciFailures", of))

const FIRST_PAUSE = 1000
const LONGEST_PAUSE = 15_000

/**
 * Polls a pull request's checks until they pass or one fails, or the time is up, and returns the last result.
 * It keeps waiting while there are no checks yet, or the head is not `expectedHead`.
 */
export const waitForChecks = (
  forge: Forge,
  number: number,
  options: { readonly timeout: Duration.DurationInput; readonly expectedHead?: string | undefined },
): ForgeEffect<Checks> =>
  Effect.gen(function* () {
    const { expectedHead } = options
    const deadline = (yield* Clock.currentTimeMillis) + Duration.toMillis(options.timeout)
    const look = Effect.tap(forge.pulls.checks(number), ({ head }) =>
      expectedHead === undefined ? Effect.void : requireHead(head, expectedHead),
    )
    for (let pause = FIRST_PAUSE; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE)) {
      // Notices belong to one poll, so only those of the last are passed on.
      const { value: seen, notices } = yield* Feedback.collectNotices(Effect.either(look))
      const answer = Effect.zipRight(Effect.forEach(notices, Feedback.notice), seen)
      const left = deadline - (yield* Clock.currentTimeMillis)
      if (left <= 0) return yield* answer
      if (Either.isRight(seen)) {
        const { state, checks } = seen.right
        if (state === "passing" || state === "failing") return yield* answer
        const current = checks.filter((check) => check.state !== "pending").length
        const message = checks.length === 0 ? "No checks yet" : `${current} of ${checks.length} checks finished`
        yield* Feedback.progress({ message, current, total: checks.length })
      } else {
        // The forge may not have seen the push yet, or may be away for a moment.
        const error = seen.left
        if (!hasReason("Conflict", "Unavailable")(error)) return yield* error
        yield* Feedback.progress({ message: error.message })
      }
      yield* Effect.sleep(Math.min(pause, left))
    }
  }).pipe(inForgeSpan(forge, "Forge.waitForChecks", { number, ...options }))
