import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import type { Answer } from "../answer.js"
import * as Listing from "../listing.js"
import { Check } from "../model.js"
import type { Forge } from "../service.js"
import { failureExcerpt } from "./logs.js"

/** A failed or cancelled check. `log` is the part around the failure, or null when there is none to read. */
export const CiFailure = Schema.Struct({ ...Check.fields, log: Schema.NullOr(Schema.String) })
export type CiFailure = typeof CiFailure.Type

const LONGEST_EXCERPT = 12_000
const SHORTEST_EXCERPT = 1200

/** The failures of a pull request or a run, real ones before cancelled ones. Their logs share `maxBytes`. */
export const ciFailures = (
  forge: Forge,
  of: { readonly pull: number } | { readonly run: string },
  { maxBytes = Number.POSITIVE_INFINITY }: { readonly maxBytes?: number | undefined } = {},
): Answer<ReadonlyArray<CiFailure>> =>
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
    const excerpt = ({ name, jobId }: Check): Answer<string | null> =>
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
  })
