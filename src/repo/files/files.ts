import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import type { FilesOptions, RevOptions } from "../../git/arguments.js"
import type { SearchOptions } from "../../git/client/search.js"
import { named } from "../../named.js"
import { Person, type RepoEffect, Text, Texts } from "../common.js"
import type { Guard, Unchecked } from "../guard.js"
import type { AtOptions } from "../journal/when.js"
import type { Failure } from "../RepoError.js"

/** Consecutive lines that one commit last changed. */
export const AnnotatedRun = Schema.Struct({
  startLine: Schema.Int,
  id: Text,
  author: named<Person>(Person),
  date: Text,
  subject: Text,
  lines: Texts,
})
export interface AnnotatedRun extends Schema.Schema.Type<typeof AnnotatedRun> {}

/** A range of lines, from 1 and inclusive. */
export interface LineOptions {
  readonly startLine?: number | undefined
  readonly endLine?: number | undefined
}

/** Picks the version and the lines of a file to annotate. */
export interface AnnotateOptions extends RevOptions, LineOptions {
  /** Ranges in git's spellings, such as `10,+5`, `/start/,/end/` or `:function`. */
  readonly lines?: ReadonlyArray<string> | undefined
  /** Without `rev`, reads the file on disk. Its uncommitted lines have an id of zeros, and on jj that of `@`. */
  readonly workingCopy?: boolean | undefined
}

/** Picks a version of a file: a commit's, or with `at` the one that was on disk. */
export interface ReadFileOptions extends RevOptions, AtOptions {}

/** Picks files to list. */
export interface ListFilesOptions extends RevOptions, FilesOptions {
  /** Without `rev`, lists what is tracked now: the files of git's index, or of jj's `@`. */
  readonly workingCopy?: boolean | undefined
}

export type { SearchOptions }

/** A line that matches, or one beside it. */
export const Match = Schema.Struct({
  path: Text,
  line: Schema.Int,
  /** Without its line ending. */
  text: Text,
  /** Set on a line that is shown only because it is near a match. */
  context: Schema.optional(Schema.Literal(true)),
  /** Set when `text` is a part of the line. */
  truncated: Schema.optional(Schema.Literal(true)),
})
export interface Match extends Schema.Schema.Type<typeof Match> {}

/** Questions about files. */
export interface FileReads {
  /** A file's exact bytes, as it was committed or as it was on disk. */
  readonly readFile: (path: string, options?: ReadFileOptions) => RepoEffect<Uint8Array>
  /** The same bytes in pieces, for a file that may be large. */
  readonly streamFile: (path: string, options?: ReadFileOptions) => Stream.Stream<Uint8Array, Failure>
  /** The commit that last changed each run of a file's lines, as `git blame` tells it. */
  readonly annotate: (path: string, options?: AnnotateOptions) => RepoEffect<ReadonlyArray<AnnotatedRun>>
  /** The paths of the files in a revision. Default: the head commit. */
  readonly listFiles: (options?: ListFilesOptions) => RepoEffect<ReadonlyArray<string>>
  /** Searches text files, one by one. The search stops when the consumer does. */
  readonly search: (options: SearchOptions) => Stream.Stream<Match, Failure>
  /** Those of the paths that are ignored. A tracked file is not. End a directory that does not exist with `/`. */
  readonly ignored: (paths: ReadonlyArray<string>) => RepoEffect<ReadonlyArray<string>>
}

/** A backend's methods, behind their guards. */
export const guardFiles = (backend: Unchecked<FileReads>, { check, read, stream }: Guard): FileReads => ({
  readFile: (path, options) =>
    read(check.normalize(path), (path) => backend.readFile(path, options)).pipe(
      Effect.catchAll(check.explainUnknown(path)),
    ),
  streamFile: (path, options) =>
    stream(check.normalize(path), (path) => backend.streamFile(path, options)).pipe(
      Stream.catchAll(check.explainUnknown(path)),
    ),
  annotate: (path, options) =>
    read(options?.workingCopy ? check.file(path) : check.normalize(path), (path) =>
      backend.annotate(path, options),
    ).pipe(Effect.catchAll(check.explainUnknown(path))),
  listFiles: (options) => read(check.options(options), backend.listFiles),
  search: (options) => stream(check.options(options), (checked) => backend.search(checked ?? options)),
  ignored: (given) =>
    read(check.files(given), (normal) => {
      const paths = normal.map((path, at) => (given[at]?.endsWith("/") ? `${path}/` : path))
      return Effect.map(backend.ignored(paths), (ignored) => {
        const found = new Set<string | undefined>(ignored)
        return given.filter((_, at) => found.has(paths[at]))
      })
    }),
})
