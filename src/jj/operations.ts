import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { flag, type ProcessEffect } from "../git/command.js"
import { positional } from "../process/arguments.js"
import { type ProcessError, UnparsableOutput } from "../process/ProcessError.js"
import { atLeast, type Version } from "../process/version.js"
import { type Argument, type Commands, numeric, TRANSACTION_SETTING } from "./command.js"
import { listRefs, type Ref } from "./refs.js"
import { date, list, rows, string, Texts, text } from "./template.js"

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

/** No template reaches what an operation changed, so this parses the text that `--op-diff` adds to `log`. */
const bookmarkMoves = (jj: Commands, log: ReadonlyArray<Argument>): ProcessEffect<ReadonlyArray<BookmarkMove>> =>
  Effect.map(
    jj.query([
      ...log,
      ["--op-diff", "--show-changes-in=none()", `--template=${HEADER}`],
      `--config=templates.commit_summary='${SUMMARY}'`,
    ]),
    ({ stdout }) => stdout.split("\0").flatMap(movesIn),
  )

/** An entry of the operation log. */
export interface Operation {
  readonly id: string
  readonly parents: ReadonlyArray<string>
  readonly description: string
  /** `user@host`. */
  readonly author: string
  readonly date: string
  /** Whether it only recorded the files on disk. */
  readonly snapshot: boolean
  /** The workspace that it ran in, or null for none. */
  readonly workspace: string | null
  /** The transaction that it was part of, with the note that was given to it and, for a write of `Repo`, its name. */
  readonly transaction: { readonly id: string; readonly note: string; readonly name?: string } | null
}

/** Leaves what is known about the remotes as it is, which is right after a push. */
export interface RestoreOptions {
  readonly keepRemotes?: boolean | undefined
}

/** The operation log. */
export interface Operations {
  /** Newest first, without the root operation. */
  readonly log: (options?: { readonly limit?: number | undefined }) => Stream.Stream<Operation, ProcessError>
  readonly current: ProcessEffect<Operation>
  /** The local bookmarks as they were after an operation. */
  readonly bookmarksAt: (id: string) => ProcessEffect<ReadonlyArray<Ref>>
  /** How the bookmarks moved in the latest operations, newest first. */
  readonly bookmarkMoves: (options: { readonly limit: number }) => ProcessEffect<ReadonlyArray<BookmarkMove>>
  /** Returns to the state after an operation. Files saved since then leave the disk. */
  readonly restore: (id: string, options?: RestoreOptions) => ProcessEffect<void>
  /** Applies the inverse of one operation. */
  readonly revert: (id: string, options?: RestoreOptions) => ProcessEffect<void>
}

const Row = Schema.Struct({
  id: Schema.String,
  parents: Texts,
  description: Schema.String,
  author: Schema.String,
  date: Schema.String,
  snapshot: Schema.Boolean,
  workspace: Schema.String,
  tags: Schema.String,
})

const operationRows = (version: Version) =>
  rows("operation log", Row, {
    id: text("self.id()"),
    parents: list("self.parents()", text("each_.id()")),
    description: string("self.description()"),
    author: string("self.user()"),
    date: date("self.time().end()"),
    snapshot: "self.snapshot()",
    workspace: string('self.workspace_name().remove_suffix("@")'),
    // 0.41 renamed it, and the old name is marked for removal.
    tags: string(atLeast(version, 0, 41) ? "self.attributes()" : "self.tags()"),
  })

/** A transaction's id, its note and any name as one word. */
export const toMark = (id: string, note: string, name: string | null = null): string =>
  [`t${id}`, ...[note, name ?? []].flat().map((text) => Buffer.from(text).toString("base64url"))].join(".")

// Only among the flags before the subcommand, where no commit message can imitate it.
const markPattern = new RegExp(
  `^args: jj (?:'?--\\S+ )*?'?--config=${TRANSACTION_SETTING}=t([\\w-]+)\\.([\\w-]*)(?:\\.([\\w-]+))?`,
)

/** The note of a transaction that only changes which of the files on disk are recorded. */
export const SNAPSHOT_NOTE = "snapshot"

const toOperation = ({ tags, workspace, ...row }: typeof Row.Type): Operation => {
  const [, id, ...encoded] = markPattern.exec(tags) ?? []
  const [note = "", name] = encoded.map((text) => text && Buffer.from(text, "base64url").toString())
  return {
    ...row,
    // Undoing `jj file track` would delete the file, as undoing any other snapshot would.
    snapshot: row.snapshot || row.description === "track paths" || note === SNAPSHOT_NOTE,
    workspace: workspace === "" ? null : workspace,
    transaction: id === undefined ? null : { id, note, ...(name ? { name } : {}) },
  }
}

const logArgs = (limit: number | undefined) => [["operation", "log", "--no-graph"], numeric("--limit", limit)]

export const operations = (jj: Commands, realignGit: ProcessEffect<void>): Operations => {
  const apply =
    (command: string) =>
    (id: string, { keepRemotes }: RestoreOptions = {}) =>
      Effect.zipRight(
        jj.write("operation", command, flag("--what=repo", keepRemotes), positional("operation", id)),
        realignGit,
      )
  const newest = Effect.flatMap(jj.version, (version) => jj.rows(operationRows(version), logArgs(1)))
  return {
    log: ({ limit } = {}) =>
      Stream.unwrap(Effect.map(jj.version, (version) => jj.streamRows(operationRows(version), logArgs(limit)))).pipe(
        Stream.filter(({ parents }) => parents.length > 0),
        Stream.map(toOperation),
      ),
    current: Effect.flatMap(newest, ([row]) =>
      row === undefined
        ? new UnparsableOutput({ command: "jj operation log", detail: "no operation" })
        : Effect.succeed(toOperation(row)),
    ),
    bookmarksAt: (id) =>
      Effect.map(listRefs(jj, ["bookmark", "list", `--at-operation=${id}`]), (refs) =>
        refs.filter(({ remote }) => remote === null),
      ),
    bookmarkMoves: ({ limit }) => bookmarkMoves(jj, logArgs(limit)),
    restore: apply("restore"),
    revert: apply("revert"),
  }
}
