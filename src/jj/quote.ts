// jj reads names as patterns, paths as globs and revisions as expressions. Text enters those languages only here.
import * as Effect from "effect/Effect"
import { filePath } from "../git/arguments.js"
import type { ArgumentRefused } from "../process/ProcessError.js"

const hex = (character: string): string => character.charCodeAt(0).toString(16).padStart(2, "0")

/** A string in a revset, a fileset or a template. jj rejects JSON's `\u0001`. */
export const quote = (text: string): string =>
  `"${text.replace(/["\\]/g, "\\$&").replace(/[^ -~\u0080-\uffff]/g, (control) => `\\x${hex(control)}`)}"`

/** A pattern that matches one name. */
export const exact = (name: string): string => `exact:${quote(name)}`

/** The revset of a local bookmark's targets, whatever tag or alias has its name. */
export const bookmark = (name: string): string => `bookmarks(${exact(name)})`

/** The revset of a bookmark as it was last seen on a remote. */
export const remoteBookmark = (name: string, remote: string): string =>
  `remote_bookmarks(${exact(name)}, ${exact(remote)})`

/** The revset of a commit, hidden or not, whatever bookmark is named like its id. */
export const commitId = (id: string): string => `commit_id(${quote(id)})`

/** The revset of a change's visible commits. */
export const changeId = (id: string): string => `change_id(${quote(id)})`

/** What a revset held after an operation. */
export const atOperation = (operation: string, revset: string): string => `at_operation(${operation}, ${revset})`

/** The revset of all that any of the revsets holds. */
export const union = (revsets: ReadonlyArray<string>): string =>
  revsets.length === 0 ? "none()" : `(${revsets.join(" | ")})`

/** The fileset of one root-relative file. */
export const file = (path: string): Effect.Effect<string, ArgumentRefused> =>
  Effect.map(filePath(path), (checked) => `root-file:${quote(checked)}`)

/** One fileset for each root-relative file or directory. */
export const filesets = (paths: ReadonlyArray<string> = []): Effect.Effect<ReadonlyArray<string>, ArgumentRefused> =>
  Effect.forEach(paths, (path) => Effect.map(filePath(path), (checked) => `root:${quote(checked)}`))

/** The paths that a change is limited to. jj would read an empty list as every path; here it is none. */
export const onlyPaths = (
  paths: ReadonlyArray<string> | undefined,
): Effect.Effect<ReadonlyArray<string>, ArgumentRefused> =>
  paths?.length === 0 ? Effect.succeed(["none()"]) : filesets(paths)

/** A value in a config file. JSON is TOML for these, except that TOML does not allow a bare DEL. */
export const toToml = (value: string | number | boolean | ReadonlyArray<string>): string =>
  JSON.stringify(value).replaceAll("\x7f", "\\u007f")
