// Reading reflogs: where refs have been, and where commits came from. Arguments are ids and full refs.
import * as Effect from "effect/Effect"
import type { Plumbing, ProcessEffect } from "./command.js"
import { isObjectId, outputLines, outputValue, PLAIN_LOG } from "./records.js"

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
