// No template reaches what an operation changed, so this reads the text of `jj operation log --op-diff`.

import * as Effect from "effect/Effect"
import type { ProcessEffect } from "../git/command.js"
import type { Argument, Commands } from "./command.js"

/** A bookmark that an operation put at one commit. */
export interface BookmarkMove {
  readonly name: string
  /** Null for a local bookmark. */
  readonly remote: string | null
  readonly id: string
  readonly changeId: string
  /** The first line of the operation's description. */
  readonly description: string
  /** In seconds since 1970. */
  readonly time: number
}

const HEADER = String.raw`"\0" ++ self.time().end().format("%s") ++ " " ++ self.description().first_line() ++ "\n"`
const SUMMARY = 'self.commit_id() ++ " " ++ self.change_id()'

const SYMBOL = String.raw`"(?:[^"\\\n]|\\.)*"|[^"@\n]+`
// A conflicted or a deleted bookmark has other lines.
const MOVE = new RegExp(String.raw`^(${SYMBOL})(?:@(${SYMBOL}))?:\n\+ (?:(?:un)?tracked )?([0-9a-f]+) ([k-z]+)$`, "gm")

const unquoted = (symbol: string): string =>
  symbol.startsWith('"') ? symbol.slice(1, -1).replace(/\\(.)/g, "$1") : symbol

const movesIn = (operation: string): ReadonlyArray<BookmarkMove> => {
  const [, time, description = ""] = /^(\d+) (.*)/.exec(operation) ?? []
  return operation
    .split("\n\n")
    .filter((section) => /^Changed (local|remote) bookmarks:/.test(section))
    .flatMap((section) => [...section.matchAll(MOVE)])
    .map(([, name = "", remote, id = "", changeId = ""]) => ({
      ...{ name: unquoted(name), remote: remote === undefined ? null : unquoted(remote) },
      ...{ id, changeId, description, time: Number(time) },
    }))
}

/** `log` is the command that lists the operations. */
export const bookmarkMoves = (jj: Commands, log: ReadonlyArray<Argument>): ProcessEffect<ReadonlyArray<BookmarkMove>> =>
  Effect.map(
    jj.query([
      ...log,
      ["--op-diff", "--show-changes-in=none()", `--template=${HEADER}`],
      `--config=templates.commit_summary='${SUMMARY}'`,
    ]),
    ({ stdout }) => stdout.split("\0").flatMap(movesIn),
  )
