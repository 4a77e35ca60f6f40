import { StringDecoder } from "node:string_decoder"
import * as Arr from "effect/Array"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Stream from "effect/Stream"
import { batches } from "../process/commandLength.js"
import { wholeNumber } from "../process/guards.js"
import type { ProcessError } from "../process/ProcessError.js"
import { type FilesOptions, lineOfText, revision, select } from "./arguments.js"
import { type Command, type Commands, flag, literal } from "./command.js"
import { records, requireParsed } from "./records.js"
import { noticeUnsearched } from "./warnings.js"

/** A line that matches, or one beside it. */
export interface Match {
  readonly path: string
  readonly line: number
  /** Without its line ending. */
  readonly text: string
  /** Set on a line that is shown only because it is near a match. */
  readonly context?: true
  /** Set when `text` is a part of the line. */
  readonly truncated?: true
}

/** What to look for, and where. */
export interface SearchOptions extends FilesOptions {
  /** Literal text, unless `regex` is set. */
  readonly pattern: string
  /** Reads the pattern as a Perl-compatible regular expression. */
  readonly regex?: boolean | undefined
  readonly ignoreCase?: boolean | undefined
  /** Default: the working copy, with its untracked files and without its ignored ones. */
  readonly rev?: string | undefined
  /** How many lines to give before and after each match. */
  readonly context?: number | undefined
  /** Of a longer line, gives only this many characters around its first match. */
  readonly maxLineLength?: number | undefined
}

/** A working copy that git does not manage, and the commit that says which of its files are tracked. */
export interface ForeignCopy {
  readonly gitDir: string
  readonly root: string
  readonly commit: string
}

/** Searches of text files. */
export interface SearchReads {
  /** git stops when the consumer does. */
  readonly search: (options: SearchOptions, copy?: ForeignCopy) => Stream.Stream<Match, ProcessError>
}

// `--` parts two groups of lines, and only a match has a column.
const ROW = /(?:--\n)?([^\0]+)\0(\d+)\0(?:(\d+)\0)?([^\n]*)\n/gy
const PATHS_AT_ONCE = 500
const MAX_CONTEXT = 1_000_000

// In the C locale git would match bytes, and fold only ASCII letters. Without LANGUAGE its messages stay English.
const unicode = { LC_ALL: "C.UTF-8", LANGUAGE: undefined }

const around = (text: string, column: number, length: number): string => {
  const match = Buffer.from(text).toString("utf8", 0, column - 1).length
  const start = Math.max(0, Math.min(match - Math.floor(length / 4), text.length - length))
  return text.slice(start, start + length).replace(/^\p{Surrogate}|\p{Surrogate}$/gu, "")
}

const parse = (output: Stream.Stream<Uint8Array, ProcessError>, { rev, maxLineLength }: SearchOptions) =>
  Stream.suspend(() => {
    const decoder = new StringDecoder()
    let rest = ""
    const push = (bytes: Buffer): Array<Match> => {
      rest += decoder.write(bytes)
      if (!bytes.includes("\n")) return []
      const matches: Array<Match> = []
      let read = 0
      for (const [row, name = "", line, column, ended = ""] of rest.matchAll(ROW)) {
        read += row.length
        const text = ended.endsWith("\r") ? ended.slice(0, -1) : ended
        const isLong = maxLineLength !== undefined && text.length > maxLineLength
        matches.push({
          path: rev === undefined ? name : name.slice(rev.length + 1),
          line: Number(line),
          ...(isLong ? { text: around(text, Number(column ?? 1), maxLineLength), truncated: true } : { text }),
          ...(column === undefined ? { context: true } : {}),
        })
      }
      rest = rest.slice(read)
      return matches
    }
    return output.pipe(
      Stream.mapChunks((chunk) => Chunk.unsafeFromArray(push(Buffer.concat(Chunk.toReadonlyArray(chunk))))),
      Stream.concat(Stream.execute(Effect.suspend(() => requireParsed("grep", rest === "" ? rest : null)))),
    )
  })

export const searchReads = (git: Commands): SearchReads => ({
  search: (options, copy) =>
    Effect.gen(function* () {
      const { rev, regex, ignoreCase, context = 0, maxLineLength } = options
      const pattern = yield* lineOfText("pattern", options.pattern)
      yield* Effect.zipRight(wholeNumber("context", context), wholeNumber("line length", maxLineLength ?? 1, 1))
      const globs = copy === undefined ? options.globs : [...(options.globs ?? []), "!.jj"]
      const { pathspecs, includes } = yield* select(options.paths, globs)
      const place: Pick<Command, "cwd" | "env"> =
        copy === undefined ? {} : { cwd: copy.root, env: { GIT_DIR: copy.gitDir, GIT_WORK_TREE: copy.root } }

      const grep = (where: ReadonlyArray<string>, pathspecs: ReadonlyArray<string>) => {
        const args = [
          ...[
            "grep",
            "-z",
            "-I",
            "--line-number",
            "--column",
            "--no-color",
            "--no-textconv",
            "--no-recurse-submodules",
          ],
          regex === true ? "--perl-regexp" : "--fixed-strings",
          ...flag("--ignore-case", ignoreCase),
          ...flag(`--context=${Math.min(context, MAX_CONTEXT)}`, context > 0),
          ...["-e", pattern, ...where, "--", ...pathspecs],
        ]
        const onStderr = (stderr: string) => noticeUnsearched(stderr)
        const output = git.stream({ ...place, args, env: { ...place.env, ...unicode }, okExitCodes: [0, 1], onStderr })
        return Stream.filter(parse(output, options), ({ path }) => includes(path))
      }
      if (rev !== undefined) return grep([yield* revision(rev)], pathspecs)

      // With `--untracked`, git passes over a tracked file that an ignore rule matches. Those are searched afterwards.
      const tracked = copy === undefined ? [] : [`--with-tree=${copy.commit}`]
      const listing = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard", ...tracked, "--", ...pathspecs]
      const passedOver = yield* Effect.forkScoped(git.run({ ...place, args: listing }))
      const lists = Effect.map(Fiber.join(passedOver), ({ stdout }) =>
        Arr.chunksOf(new Set(records(stdout)), PATHS_AT_ONCE).flatMap(batches),
      )
      return Stream.concat(
        grep(["--untracked"], pathspecs),
        Stream.flatMap(Stream.fromIterableEffect(lists), (paths) =>
          grep(["--untracked", "--no-exclude-standard"], paths.map(literal)),
        ),
      )
    }).pipe(Stream.unwrapScoped),
})
