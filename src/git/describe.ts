import * as Effect from "effect/Effect"
import { ArgumentRefused } from "../process/ProcessError.js"
import type { RevOptions } from "./arguments.js"
import { flag, type Plumbing, type ProcessEffect } from "./command.js"
import { asLines, outputLines, outputValue, requireParsed } from "./records.js"
import type { RevisionReads } from "./revisions.js"

/** Which commit to describe, and by which tags. */
export interface DescribeOptions extends RevOptions {
  /** A glob for the tag's whole name, such as `v*`. */
  readonly pattern?: string | undefined
  /** Leaves out lightweight tags, as plain `git describe` does. */
  readonly annotatedOnly?: boolean | undefined
}

/** A commit, named after the nearest tag in its history. */
export interface Description {
  readonly tag: string
  /** How many commits it has that the tag lacks. */
  readonly distance: number
  /** Such as `v1.2.0-3-g1a2b3c4`, or at a distance of 0 the tag alone. */
  readonly text: string
}

/** Naming commits after tags. */
export interface DescribeReads {
  /** The nearest tag in a revision's history, and how far away it is. Null when there is none. */
  readonly describe: (options?: DescribeOptions) => ProcessEffect<Description | null>
}

/** The description of the commit with this abbreviated id. */
export const description = (tag: string, distance: number, shortId: string): Description => ({
  tag,
  distance,
  text: distance === 0 ? tag : `${tag}-${distance}-g${shortId}`,
})

const noTag = /^fatal: No (names found|(annotated )?tags can describe)/m

// There is no `--dirty`, which rewrites the index even when optional locks are off.
export const describeReads = (git: Plumbing, { resolveCommit }: RevisionReads): DescribeReads => ({
  describe: ({ rev, pattern, annotatedOnly = false } = {}) =>
    Effect.gen(function* () {
      const id = yield* resolveCommit(rev ?? "HEAD")
      if (id === null && rev === undefined) return null
      if (id === null)
        return yield* new ArgumentRefused({ label: "revision", value: rev ?? "", problem: "names no commit" })
      const flags = [...flag("--tags", !annotatedOnly), ...flag(`--match=${pattern}`, pattern !== undefined)]
      const { stdout } = yield* git.run({ args: ["describe", "--long", ...flags, id] })
      const [, tag = "", distance, shortId = ""] = yield* requireParsed("describe", /^(.+)-(\d+)-g(\w+)$/m.exec(stdout))
      return description(tag, Number(distance), shortId)
    }).pipe(
      Effect.catchIf(
        (error) => error._tag === "ProcessExit" && noTag.test(error.stderr),
        () => Effect.succeed(null),
      ),
    ),
})

/** Those of the commits that are no ancestor of another. */
export const latestOf = (git: Plumbing, ids: ReadonlyArray<string>): ProcessEffect<ReadonlySet<string>> =>
  Effect.map(
    outputLines(git, { args: ["rev-list", "--stdin"], stdin: asLines(ids.map((id) => `${id}^!`)) }),
    (tips) => new Set(tips),
  )

/** A commit's id, as short as `git describe` makes it. */
export const abbreviated = (git: Plumbing, id: string): ProcessEffect<string> =>
  outputValue(git, { args: ["rev-parse", "--short", id] })
