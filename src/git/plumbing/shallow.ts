// Where a shallow clone's history is cut off, and what that could hide.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Files } from "../../files/Files.js"
import type { Plumbing, ProcessEffect } from "../command.js"
import { asLines, outputLines, records } from "../output.js"
import { commitsBetween, octopusMergeBases } from "./history.js"

/** The commits whose parents are cut off. A complete clone has none. */
export const readBoundary = (fs: Files, commonDir: string): Effect.Effect<ReadonlyArray<string>> =>
  Effect.suspend(() => fs.readFileString(join(commonDir, "shallow"))).pipe(
    Effect.match({ onFailure: () => [], onSuccess: (text) => records(text, "\n") }),
  )

/** Those of the boundary that the tips reach, and that do not lie behind all their merge bases. */
export const cutsAbove = (
  git: Plumbing,
  boundary: ReadonlyArray<string>,
  bases: ReadonlyArray<string>,
  tips: ReadonlyArray<string>,
): ProcessEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (boundary.length === 0 || bases.some((base) => tips.includes(base))) return []
    const above = yield* commitsBetween(git, bases.length > 1 ? yield* octopusMergeBases(git, bases) : bases, tips)
    return boundary.filter((id) => above.has(id))
  })

/** Whether one of some commits was made no earlier than `base`, and so may descend from it. */
export const anyAsNewAs = (git: Plumbing, ids: ReadonlyArray<string>, base: string): ProcessEffect<boolean> =>
  Effect.map(
    outputLines(git, {
      args: ["rev-list", "--no-walk=unsorted", "--timestamp", "--stdin"],
      stdin: asLines([base, ...ids]),
    }),
    (rows) => {
      const [since = 0, ...times] = rows.map((row) => Number.parseInt(row, 10))
      return times.some((time) => time >= since)
    },
  )
