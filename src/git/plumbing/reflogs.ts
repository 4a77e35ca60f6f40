// Reading reflogs: where refs have been, and where commits came from. Arguments are ids and full refs.
import * as Effect from "effect/Effect"
import type { Plumbing, ProcessEffect } from "../command.js"
import { isObjectId, isoDate, outputLines, outputValue, PLAIN_LOG, parseAll, requireParsed } from "../output.js"

/** The newest commit of a history that a ref was ever at. Null if its reflog has none, or there is no such ref. */
export const forkPoint = (git: Plumbing, ref: string, tip: string): ProcessEffect<string | null> =>
  Effect.map(outputValue(git, { args: ["merge-base", "--fork-point", ref, tip], okExitCodes: [0, 1, 128] }), (id) =>
    isObjectId(id) ? id : null,
  )

const MAKES_A_COMMIT =
  /^(commit|cherry-pick|revert|am)\b|^[^:]*rebase.* \((reword|squash)\): |^(merge|pull).*: Merge made by/

const CHANGES_A_COMMIT = /^commit \(amend\)|^[^:]*rebase/

/** The commits that were made in this repository and not just fetched, each by the `signature` of its summary. */
export const signaturesMadeHere = (
  git: Plumbing,
): ProcessEffect<ReadonlyArray<{ readonly signature: string; readonly isNew: boolean }>> =>
  Effect.map(
    outputLines(git, {
      args: ["log", "--walk-reflogs", ...PLAIN_LOG, "--format=%gs%x00%an%x00%ae%x00%at%x00%s", "--all", "--"],
    }),
    (rows) =>
      rows.flatMap((row) => {
        const [message = "", ...signature] = row.split("\0")
        return MAKES_A_COMMIT.test(message)
          ? { signature: signature.join("\0"), isNew: !CHANGES_A_COMMIT.test(message) }
          : []
      }),
  )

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
export const readReflog = (git: Plumbing, refs: string, limit: number) =>
  Effect.flatMap(outputLines(git, { args: [...WALK_REFLOGS, `--max-count=${limit}`, refs, "--"] }), (rows) =>
    requireParsed("log", parseAll(rows, parseReflogRow)),
  )

/** One move of a ref. */
export interface LoggedMove {
  readonly from: string
  readonly to: string
  readonly message: string
}

/** The latest moves of a ref that exists, newest first, as far as its reflog tells. Some stay in place. */
export const refMoves = (git: Plumbing, ref: string, limit: number): ProcessEffect<ReadonlyArray<LoggedMove>> =>
  Effect.map(readReflog(git, ref, limit + 1), (entries) =>
    entries.map(({ id, description }, index) => ({ from: entries[index + 1]?.id ?? id, to: id, message: description })),
  )

/** The latest commits that a ref has been at, oldest first, as far as its reflog tells. */
export const pastTips = (git: Plumbing, ref: string, limit: number): ProcessEffect<ReadonlyArray<string>> =>
  Effect.map(
    outputLines(git, { args: ["rev-list", "--walk-reflogs", "--ignore-missing", `-${limit}`, ref, "--"] }),
    (ids) => ids.toReversed(),
  )

/** The commits that any remote's branch of this name has been seen at. */
export const pastRemoteTips = (git: Plumbing, branch: string): ProcessEffect<ReadonlySet<string>> =>
  Effect.map(
    outputLines(git, { args: ["rev-list", "--walk-reflogs", `--remotes=*/${branch}`, "--"] }),
    (ids) => new Set(ids),
  )

/** Where a branch moved to, and why. */
export interface BranchMove {
  readonly branch: string
  readonly id: string
  readonly message: string
  /** In seconds since 1970. */
  readonly time: number
}

/** The reflogs of the branches under a prefix, such as `refs/heads/`, newest first. */
export const branchReflogs = (git: Plumbing, prefix: string, limit: number): ProcessEffect<ReadonlyArray<BranchMove>> =>
  Effect.map(readReflog(git, `--glob=${prefix}*`, limit), (entries) =>
    entries.map(({ ref, id, date, description }) => ({
      branch: ref.slice(prefix.length),
      id,
      message: description,
      time: Date.parse(date) / 1000,
    })),
  )
