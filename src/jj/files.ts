import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Stream from "effect/Stream"
import * as Diff from "../diff/Diff.js"
import { splitLines } from "../diff/text.js"
import { filePath } from "../git/arguments.js"
import { flag, type ProcessEffect } from "../git/command.js"
import { type ProcessError, UnparsableOutput } from "../process/ProcessError.js"
import { type Argument, type Commands, numeric, revsets } from "./command.js"
import { file, filesets, onlyPaths } from "./quote.js"
import { rows, string, text } from "./template.js"

/** A changed path as jj prints it. */
export const RawChange = Schema.Struct({
  path: Schema.String,
  source: Schema.String,
  status: Schema.Literal("added", "modified", "removed", "renamed", "copied"),
  before: Schema.String,
  after: Schema.String,
})

/** One changed path. */
export interface Change {
  readonly path: string
  /** Set for a rename or a copy. */
  readonly oldPath: string | null
  readonly kind: Diff.ChangeKind
}

/** Picks two trees. Without `from` and `to`, the working-copy commit is compared with its parents. */
export interface DiffOptions {
  readonly from?: string | undefined
  readonly to?: string | undefined
  readonly paths?: ReadonlyArray<string> | undefined
}

/** Picks a commit. Default: `@`. */
export interface RevisionOptions {
  readonly revision?: string | undefined
}

/** A line and the commit that last changed it. */
export interface AnnotatedLine {
  readonly id: string
  readonly text: string
}

/** A conflicted path and how many sides it has. */
export interface Conflict {
  readonly path: string
  readonly sides: number
}

/** Files, in commits and between them. */
export interface Files {
  readonly changes: (options?: DiffOptions) => ProcessEffect<ReadonlyArray<Change>>
  /** jj does not quote the paths in a patch, so a name with a line break is cut there; `changes` has it whole. */
  readonly diff: (
    options?: DiffOptions &
      Diff.ParseOptions & { readonly context?: number | undefined; readonly ignoreWhitespace?: boolean | undefined },
  ) => Stream.Stream<Diff.FileDiff, ProcessError>
  readonly list: (options?: RevisionOptions & Pick<DiffOptions, "paths">) => ProcessEffect<ReadonlyArray<string>>
  /** A file's exact bytes, with markers if it is conflicted. */
  readonly show: (path: string, options?: RevisionOptions) => Stream.Stream<Uint8Array, ProcessError>
  readonly annotate: (path: string, options?: RevisionOptions) => ProcessEffect<ReadonlyArray<AnnotatedLine>>
  readonly conflicts: (options?: RevisionOptions) => ProcessEffect<ReadonlyArray<Conflict>>
  /** Starts to track files that are too large or outside `snapshot.auto-track`. Ignored files stay untracked. */
  readonly track: (paths: ReadonlyArray<string>) => ProcessEffect<void>
}

export const changeFields = (entry: string): Record<keyof typeof RawChange.Type, string> => ({
  path: text(`${entry}.path()`),
  source: text(`${entry}.source().path()`),
  status: string(`${entry}.status()`),
  before: string(`${entry}.source().file_type()`),
  after: string(`${entry}.target().file_type()`),
})

export const toChange = ({ path, source, status, before, after }: typeof RawChange.Type): Change => {
  if (status === "renamed" || status === "copied") return { path, oldPath: source, kind: status }
  if (status !== "modified") return { path, oldPath: null, kind: status === "removed" ? "deleted" : status }
  const retyped = before !== after && before !== "conflict" && after !== "conflict"
  return { path, oldPath: null, kind: retyped ? "typeChanged" : status }
}

const changeRows = rows("diff", RawChange, changeFields("self"))

const entryRows = rows("file list", Schema.Struct({ path: Schema.String, sides: Schema.Number }), {
  path: text("self.path()"),
  sides: "self.conflict_side_count()",
})

const between = ({ from, to, paths }: DiffOptions): ReadonlyArray<Argument> => [
  revsets("--from", from),
  revsets("--to", to),
  filesets(paths),
]

const parseAnnotations = (stdout: string): ProcessEffect<ReadonlyArray<AnnotatedLine>> => {
  const lines = splitLines(stdout)
  return lines.every((line) => /^[0-9a-f]{40,64} /.test(line))
    ? Effect.succeed(
        lines.map((line) => ({ id: line.slice(0, line.indexOf(" ")), text: line.replace(/^\w+ |\n$/g, "") })),
      )
    : new UnparsableOutput({ command: "jj file annotate", detail: "a line has no commit id" })
}

export const files = (jj: Commands): Files => {
  const entries = (revision = "@", paths?: ReadonlyArray<string>) =>
    jj.rows(entryRows, ["file", "list", revsets("-r", revision), filesets(paths)])
  return {
    changes: (options = {}) =>
      Effect.map(jj.rows(changeRows, ["diff", ...between(options)]), (found) => found.map(toChange)),
    diff: (options = {}) =>
      Diff.parseStream(
        jj.stream([
          "diff",
          "--git",
          numeric("--context", options.context ?? 3),
          flag("--ignore-all-space", options.ignoreWhitespace),
          ...between(options),
        ]),
        options,
      ),
    list: ({ revision, paths } = {}) => Effect.map(entries(revision, paths), (found) => found.map(({ path }) => path)),
    // The template is the heading that a user's `templates.file_show` would put before the bytes.
    show: (path, { revision = "@" } = {}) =>
      jj.stream(["file", "show", '--template=""', revsets("-r", revision), file(path)]),
    // Not JSON: a template cannot turn a line that is not UTF-8 into a string.
    annotate: (path, { revision = "@" } = {}) =>
      jj
        .query([
          ["file", "annotate", '--template=self.commit().commit_id() ++ " " ++ self.content()'],
          revsets("-r", revision),
          "--",
          filePath(path),
        ])
        .pipe(Effect.flatMap(({ stdout }) => parseAnnotations(stdout))),
    conflicts: ({ revision } = {}) => Effect.map(entries(revision), (found) => found.filter(({ sides }) => sides > 1)),
    // With the limit lifted, the command's own snapshot would take in every other large file.
    track: (paths) =>
      jj.write(
        ["--config=snapshot.max-new-file-size=0", '--config=snapshot.auto-track="none()"'],
        ["file", "track"],
        onlyPaths(paths),
      ),
  }
}
