import * as Effect from "effect/Effect"
import type { Plumbing } from "./command.js"
import { isoDate, outputLines, PLAIN_LOG, parseAll, requireParsed } from "./records.js"

/** One move of a ref. */
export interface ReflogEntry {
  /** Where it moved to. */
  readonly id: string
  readonly date: string
  readonly description: string
}

export const WALK_REFLOGS = ["log", "--walk-reflogs", "--date=iso-strict", "--format=%H%x00%gD%x00%gs", ...PLAIN_LOG]

/** An entry, and the ref as the command named it. */
export const parseReflogRow = (row: string): (ReflogEntry & { readonly ref: string }) | null => {
  const [, id, ref = "", date, description = ""] = /^([0-9a-f]+)\0([^\0]*)@\{([^\0]+)\}\0(.*)$/s.exec(row) ?? []
  return id === undefined || date === undefined ? null : { ref, id, date: isoDate(date), description }
}

/** The newest entries of a ref that exists, or of those that a flag selects. There are none where reflogs are off. */
export const latestMoves = (git: Plumbing, refs: string, limit: number) =>
  Effect.flatMap(outputLines(git, { args: [...WALK_REFLOGS, `--max-count=${limit}`, refs, "--"] }), (rows) =>
    requireParsed("log", parseAll(rows, parseReflogRow)),
  )
