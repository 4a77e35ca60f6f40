// The working copy, its parent and the bookmarks around them, in one process.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { withSlashes } from "../files/paths.js"
import type { ProcessEffect } from "../git/command.js"
import { UnparsableOutput } from "../process/ProcessError.js"
import { type Commands, refusedFiles } from "./command.js"
import { type Change, changeFields, RawChange, toChange } from "./files.js"
import { type Commit, commitFields, commitSchema } from "./log.js"
import { bookmark, union } from "./quote.js"
import { list, object, rows, string, Texts, text, when } from "./template.js"

/** A commit and its conflicted paths. */
export interface StatusCommit extends Commit {
  readonly conflicts: ReadonlyArray<string>
}

/** A remote bookmark that a local one tracks. The counts are the local bookmark's, unless it is conflicted. */
export interface Tracking {
  readonly name: string
  readonly remote: string
  readonly id: string
  readonly ahead: number
  readonly behind: number
}

/** One target of a local bookmark. A conflicted bookmark can have several. */
export interface Target {
  readonly name: string
  readonly id: string
  readonly conflict: boolean
  /** Whether it is the working-copy commit or one of its ancestors. */
  readonly ancestor: boolean
}

/** The state of a workspace. */
export interface Status {
  readonly workingCopy: StatusCommit
  /** The working copy's first parent, or null when that is the root commit. */
  readonly parent: StatusCommit | null
  /** Whether the working-copy commit has children or tags, which its later edits would carry along. */
  readonly builtOn: boolean
  /** Whether a commit on top of the working-copy commit has conflicts. */
  readonly conflictedDescendant: boolean
  /** Whether the working-copy commit is in the history of a local or remote bookmark. */
  readonly bookmarked: boolean
  /** Against the merge of the parents. */
  readonly changes: ReadonlyArray<Change>
  /** The files that are conflicted in the merge of the parents, and no longer in the working copy. */
  readonly resolved: ReadonlyArray<string>
  /** New files that jj declined to snapshot. A directory of them can show as one path that ends in `/`. */
  readonly untracked: ReadonlyArray<string>
  /** The local bookmarks that no other bookmark's history separates from the working copy. */
  readonly nearest: ReadonlyArray<string>
  /** The targets of the nearest bookmarks and of those that were asked for. */
  readonly targets: ReadonlyArray<Target>
  readonly tracking: ReadonlyArray<Tracking>
  /** The `user.name` and `user.email` settings, which are empty until they are set. */
  readonly user: Commit["author"]
  /** The names of the revset functions that aliases define. */
  readonly revsetAliases: ReadonlyArray<string>
}

/** Asks for more than the nearest bookmarks. */
export interface StatusOptions {
  readonly bookmarks?: ReadonlyArray<string> | undefined
}

// Work on top of one branch's history, at its tip or not, does not belong to a bookmark further back.
const NEAREST = "heads(::@ & ::(bookmarks() | remote_bookmarks()))"

const Row = Schema.Struct({
  commit: commitSchema,
  conflicts: Texts,
  nearest: Schema.Boolean,
  ancestor: Schema.Boolean,
  conflictedBookmarks: Texts,
  tracking: Schema.Array(
    Schema.Struct({ name: Schema.String, remote: Schema.String, ahead: Schema.Number, behind: Schema.Number }),
  ),
  own: Schema.NullOr(
    Schema.Struct({
      builtOn: Schema.Boolean,
      conflictedDescendant: Schema.Boolean,
      changes: Schema.Array(RawChange),
      user: commitSchema.fields.author,
      autoTrack: Schema.String,
      aliases: Schema.String,
    }),
  ),
})

const setting = (key: string): string => string(`config("${key}").as_string()`)

const statusRows = rows("log", Row, {
  commit: object(commitFields("self")),
  conflicts: `if(self.conflict(), ${list("self.conflicted_files()", text("each_.path()"))}, "[]")`,
  nearest: `self.contained_in("${NEAREST}")`,
  ancestor: 'self.contained_in("::@")',
  conflictedBookmarks: list("self.local_bookmarks().filter(|each_| each_.conflict())", string("each_.name()")),
  tracking: list(
    'self.remote_bookmarks().filter(|each_| each_.tracked() && stringify(each_.remote()) != "git")',
    object({
      name: string("each_.name()"),
      remote: string("each_.remote()"),
      // jj counts from the remote's side.
      ahead: "if(each_.synced(), 0, each_.tracking_behind_count().lower())",
      behind: "if(each_.synced(), 0, each_.tracking_ahead_count().lower())",
    }),
  ),
  own: when(
    "self.current_working_copy()",
    object({
      builtOn: 'self.contained_in("@+- | tags()")',
      conflictedDescendant: 'self.contained_in("::(@+:: & conflicts())")',
      changes: list("self.diff().files()", object(changeFields("each_"))),
      user: object({ name: setting("user.name"), email: setting("user.email") }),
      autoTrack: setting("snapshot.auto-track"),
      aliases: text('config("revset-aliases")'),
    }),
  ),
})

/** The functions that the TOML of the `revset-aliases` table defines. */
export const aliasNames = (table: string): ReadonlyArray<string> =>
  [...table.matchAll(/["'](\w+)\([\w, ]*\)["'] *=/g)].flatMap(([, name]) => name ?? [])

const withConflicts = ({ commit, conflicts }: typeof Row.Type): StatusCommit => ({ ...commit, conflicts })

export const status =
  (jj: Commands) =>
  ({ bookmarks = [] }: StatusOptions = {}): ProcessEffect<Status> =>
    Effect.gen(function* () {
      const revset = union(["@", "@-", NEAREST, "tracked_remote_bookmarks()", ...bookmarks.map(bookmark)])
      const output = yield* jj.query(["log", "--no-graph", "-r", revset, statusRows.flag])
      const found = yield* statusRows.parse(output.stdout.split("\n"))
      const row = found.find(({ own }) => own !== null)
      if (row?.own == null) return yield* new UnparsableOutput({ command: "jj log", detail: "no working-copy commit" })
      const parent = found.find(({ commit }) => commit.id === row.commit.parents[0])
      // Only the prose of `jj status` names the files that `snapshot.auto-track` leaves out.
      const prose = row.own.autoTrack === "all()" ? "" : (yield* jj.query(["status"])).stdout
      const leftOut = (prose.match(/^\? .+/gm) ?? []).map((line) => withSlashes(line.slice(2)))
      return {
        workingCopy: withConflicts(row),
        parent: parent === undefined ? null : withConflicts(parent),
        builtOn: row.own.builtOn,
        conflictedDescendant: row.own.conflictedDescendant,
        bookmarked: row.nearest,
        changes: row.own.changes.map(toChange),
        resolved: row.own.changes.flatMap(({ path, before, after }) =>
          before === "conflict" && after !== "conflict" ? [path] : [],
        ),
        untracked: [...new Set([...refusedFiles(output.stderr), ...leftOut])],
        nearest: found.flatMap(({ nearest, commit }) => (nearest ? commit.bookmarks : [])),
        targets: found.flatMap(({ commit: { id, bookmarks }, ancestor, conflictedBookmarks }) =>
          bookmarks.map((name) => ({ name, id, ancestor, conflict: conflictedBookmarks.includes(name) })),
        ),
        tracking: found.flatMap(({ commit: { id }, tracking }) => tracking.map((remote) => ({ ...remote, id }))),
        user: row.own.user,
        revsetAliases: aliasNames(row.own.aliases),
      }
    })
