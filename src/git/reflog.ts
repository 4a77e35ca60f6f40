import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { ProcessError } from "../process/ProcessError.js"
import { revision } from "./arguments.js"
import { type Commands, flag, type Plumbing, type ProcessEffect } from "./command.js"
import { presentation } from "./log.js"
import { isoDate, outputLines, parseAll, requireParsed } from "./records.js"

/** One move of a ref. */
export interface ReflogEntry {
  /** Where it moved to. */
  readonly id: string
  readonly date: string
  readonly description: string
}

/** Where refs have been. */
export interface ReflogReads {
  /** Newest first. It is empty for a ref that keeps no log, as tags and a bare repository's branches do. */
  readonly reflog: (ref: string) => Stream.Stream<ReflogEntry, ProcessError>
}

const WALK_REFLOGS = ["log", "--walk-reflogs", "--date=iso-strict", "--format=%H%x00%gD%x00%gs", ...presentation]

/** An entry, and the ref as the command named it. */
const parseReflogRow = (row: string): (ReflogEntry & { readonly ref: string }) | null => {
  const [, id, ref = "", date, description = ""] = /^([0-9a-f]+)\0([^\0]*)@\{([^\0]+)\}\0(.*)$/s.exec(row) ?? []
  return id === undefined || date === undefined ? null : { ref, id, date: isoDate(date), description }
}

export const walkReflogs = (git: Plumbing, limit: number, refs: string) =>
  Effect.flatMap(outputLines(git, { args: [...WALK_REFLOGS, `--max-count=${limit}`, refs, "--"] }), (rows) =>
    requireParsed("log", parseAll(rows, parseReflogRow)),
  )

export const reflogReads = (git: Commands): ReflogReads => ({
  reflog: (ref) =>
    revision(ref).pipe(
      Effect.map((typed) => {
        // Given `main@{2}`, git would print each entry's number in place of its date.
        const [, name = typed, skip] = /^(.*)@\{(\d{1,8})\}$/.exec(typed) ?? []
        return git.stream({
          args: [...WALK_REFLOGS, ...flag(`--skip=${skip}`, skip !== undefined), name === "" ? "@{now}" : name, "--"],
          env: { GIT_FLUSH: "0" },
        })
      }),
      Stream.unwrap,
      Stream.decodeText(),
      Stream.splitLines,
      Stream.mapEffect((row) => requireParsed("log", parseReflogRow(row))),
      Stream.map(({ ref, ...entry }) => entry),
    ),
})

/** The newest entries of the log of a ref that exists. There are none where reflogs are off. */
export const latestMoves = (git: Plumbing, ref: string, limit: number): ProcessEffect<ReadonlyArray<ReflogEntry>> =>
  walkReflogs(git, limit, ref)
