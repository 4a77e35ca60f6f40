import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Stream from "effect/Stream"
import { flag, type ProcessEffect } from "../git/command.js"
import { type ProcessError, UnparsableOutput } from "../process/ProcessError.js"
import { type Commands, numeric, revsets } from "./command.js"
import { filesets } from "./quote.js"
import { date, list, object, rows, string, Texts, text } from "./template.js"

const Person = Schema.Struct({ name: Schema.String, email: Schema.String })

const Commit = Schema.Struct({
  id: Schema.String,
  changeId: Schema.String,
  parents: Texts,
  author: Person,
  date: Schema.String,
  committer: Person,
  committed: Schema.String,
  description: Schema.String,
  conflict: Schema.Boolean,
  bookmarks: Texts,
})

/** One commit, with its local bookmarks. `date` is its author's, and `committed` its committer's. The root commit is never among the parents. */
export interface Commit extends Schema.Schema.Type<typeof Commit> {}

/** A commit with the other names that point to it. */
export interface NamedCommit extends Commit {
  /** Named like `origin/main`. */
  readonly remoteBookmarks: ReadonlyArray<string>
  readonly tags: ReadonlyArray<string>
}

const ChangeVersion = Schema.Struct({ id: Schema.String, date: Schema.String, description: Schema.String })

/** One version of a change. */
export interface ChangeVersion extends Schema.Schema.Type<typeof ChangeVersion> {}

/** Picks commits. */
export interface LogOptions {
  readonly revset: string
  /** Only commits that change these files or directories. */
  readonly paths?: ReadonlyArray<string> | undefined
  readonly limit?: number | undefined
  /** Oldest first. */
  readonly reversed?: boolean | undefined
}

/** Questions about commits. */
export interface History {
  /** Children before their parents. */
  readonly log: (options: LogOptions) => Stream.Stream<Commit, ProcessError>
  /** The same, with each commit's tags and remote bookmarks. */
  readonly namedLog: (options: LogOptions) => Stream.Stream<NamedCommit, ProcessError>
  /** The same commits, all at once. */
  readonly commits: (options: LogOptions) => ProcessEffect<ReadonlyArray<Commit>>
  readonly count: (revset: string) => ProcessEffect<number>
  /** The earlier versions of a change, newest first. */
  readonly evolog: (
    revset: string,
    options?: { readonly limit?: number | undefined },
  ) => ProcessEffect<ReadonlyArray<Commit>>
  /** The same versions, each with the operation that made it. One that came from git has no description. */
  readonly versions: (revset: string) => Stream.Stream<ChangeVersion, ProcessError>
  /** The commit that `trunk()` names, or null when that is the root commit. */
  readonly trunk: ProcessEffect<Commit | null>
}

export const commitSchema = Commit

const person = (signature: string) =>
  object({ name: string(`${signature}.name()`), email: text(`${signature}.email()`) })

export const commitFields = (commit: string): Record<keyof Commit, string> => ({
  id: text(`${commit}.commit_id()`),
  changeId: text(`${commit}.change_id()`),
  parents: list(`${commit}.parents().filter(|each_| !each_.root())`, text("each_.commit_id()")),
  author: person(`${commit}.author()`),
  date: date(`${commit}.author().timestamp()`),
  committer: person(`${commit}.committer()`),
  committed: date(`${commit}.committer().timestamp()`),
  description: string(`${commit}.description()`),
  conflict: `${commit}.conflict()`,
  bookmarks: list(`${commit}.local_bookmarks()`, string("each_.name()")),
})

const logRows = rows("log", Commit, commitFields("self"))
const namedRows = rows("log", Schema.Struct({ ...Commit.fields, remoteBookmarks: Texts, tags: Texts }), {
  ...commitFields("self"),
  remoteBookmarks: list(
    'self.remote_bookmarks().filter(|each_| stringify(each_.remote()) != "git")',
    `${string("each_.remote()")}.remove_suffix('"') ++ "/" ++ ${string("each_.name()")}.remove_prefix('"')`,
  ),
  tags: list("self.local_tags()", string("each_.name()")),
})
const evologRows = rows("evolog", Commit, commitFields("self.commit()"))

const versionRows = rows("evolog", ChangeVersion, {
  id: text("self.commit().commit_id()"),
  date: date("self.commit().committer().timestamp()"),
  description: `if(self.operation(), ${string("self.operation().description()")}, '""')`,
})

const logArgs = ({ revset, paths, limit, reversed }: LogOptions) => [
  ["log", "--no-graph"],
  revsets("-r", revset),
  numeric("--limit", limit),
  flag("--reversed", reversed),
  filesets(paths),
]

export const history = (jj: Commands): History => ({
  log: (options) => jj.streamRows(logRows, logArgs(options)),
  namedLog: (options) => jj.streamRows(namedRows, logArgs(options)),
  commits: (options) => jj.rows(logRows, logArgs(options)),
  count: (revset) =>
    Effect.flatMap(jj.query(["log", "--count", revsets("-r", revset)]), ({ stdout }) =>
      /^\d+\s*$/.test(stdout)
        ? Effect.succeed(Number(stdout))
        : new UnparsableOutput({ command: "jj log", detail: "the count is not a number" }),
    ),
  evolog: (revset, { limit } = {}) =>
    jj.rows(evologRows, ["evolog", "--no-graph", revsets("-r", revset), numeric("--limit", limit)]),
  versions: (revset) => jj.streamRows(versionRows, ["evolog", "--no-graph", revsets("-r", revset)]),
  trunk: Effect.map(jj.rows(logRows, logArgs({ revset: "trunk() ~ root()" })), ([commit]) => commit ?? null),
})
