import { join } from "node:path"
import { StringDecoder } from "node:string_decoder"
import * as Arr from "effect/Array"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import * as Order from "effect/Order"
import * as Predicate from "effect/Predicate"
import * as Stream from "effect/Stream"
import { isPresent } from "../../files/paths.js"
import { covering } from "../../files/relativePaths.js"
import { batches, wholeNumber } from "../../process/arguments.js"
import * as Feedback from "../../process/Feedback.js"
import { type ProcessError, UnparsableOutput } from "../../process/ProcessError.js"
import {
  type FilesOptions,
  lineOfText,
  type PatternSyntax,
  revision,
  select,
  syntaxFlags,
  UTF8_LOCALE,
} from "../arguments.js"
import { type Command, flag, literal, noticeSkipped } from "../command.js"
import { type ClientContext, emptyTree } from "../location.js"
import { records, requireParsed } from "../output.js"
import { isEnabled } from "../plumbing/config.js"
import type { SubmoduleReads } from "./submodules.js"

/** Reports a file that `git grep` could not read. It words that differently from other commands. */
const noticeUnsearched = (line: string): Effect.Effect<void> => {
  const [, path, why] = /^error: (?:failed to stat )?'(.+)': ([^:]+)$/.exec(line) ?? []
  return path === undefined
    ? noticeSkipped({ stderr: line })
    : Feedback.notice(`git could not read ${JSON.stringify(path)} (${why}), so it was not searched.`)
}

/** The tracked files that a sparse checkout leaves out. Any other checkout costs no process. */
const skippedFiles = ({ git, fs, gitDir }: ClientContext, pathspecs: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    if (!(yield* isPresent(fs, join(gitDir, "info", "sparse-checkout")))) return new Set<string>()
    const { stdout } = yield* git.run({ args: ["ls-files", "-z", "-t", "--", ...pathspecs] })
    return new Set(records(stdout).flatMap((row) => (row.startsWith("S ") ? row.slice(2) : [])))
  })

/** Fetches the head commit's files that a partial clone lacks. A diff asks for all at once, and a search one by one. */
const fetchContents = ({ git, fs, commonDir, objectFormat }: ClientContext, pathspecs: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const packs = yield* Effect.orElseSucceed(fs.readDirectory(join(commonDir, "objects", "pack")), () => [])
    if (!packs.some((name) => name.endsWith(".promisor"))) return
    yield* git.run({
      // Of a file that counts as binary, only the size is read.
      config: { "core.bigFileThreshold": "1" },
      args: ["diff-tree", "-r", "--shortstat", "--no-textconv", emptyTree[objectFormat], "HEAD", "--", ...pathspecs],
    })
  })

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
  /** Literal text, unless `regex` or `syntax` is set. A line must match one of a list. */
  readonly pattern: string | ReadonlyArray<string>
  /** Reads the pattern as a Perl-compatible regular expression. */
  readonly regex?: boolean | undefined
  /** Reads it in another of git's ways. */
  readonly syntax?: PatternSyntax | undefined
  readonly ignoreCase?: boolean | undefined
  /** Takes a match only if it is a whole word. */
  readonly wholeWords?: boolean | undefined
  /** Gives the lines that do not match. */
  readonly invert?: boolean | undefined
  /** Default: the working copy, with its untracked files and what a sparse checkout leaves out, but no ignored file. */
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
  /** The only files and directories of the commit that are on disk, if it is sparse. */
  readonly sparse?: ReadonlyArray<string> | undefined
}

/** Searches of text files. */
export interface SearchReads {
  /** git stops when the consumer does. */
  readonly search: (options: SearchOptions, copy?: ForeignCopy) => Stream.Stream<Match, ProcessError>
}

// `--` separates two groups of lines, and only a match has a column.
const ROW = /(?:--\n)?([^\0]+)\0(\d+)\0(?:(\d+)\0)?([^\n]*)\n/gy
const PATHS_AT_ONCE = 500
const MAX_CONTEXT = 1_000_000

const excerpt = (text: string, column: number, length: number): string => {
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
          ...(isLong ? { text: excerpt(text, Number(column ?? 1), maxLineLength), truncated: true } : { text }),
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

type Matches = Stream.Stream<Match, ProcessError>

const gitOrder = Order.make<Match>((a, b) =>
  a.path === b.path ? Order.number(a.line, b.line) : Buffer.from(a.path).compare(Buffer.from(b.path)) < 0 ? -1 : 1,
)

/** Two searches as one. Of a line that both have found, the first one's is kept. */
const mergeSorted = (first: Matches, second: Matches): Matches => {
  const keyed = Stream.map((match: Match) => [match, match] as const)
  return Stream.map(
    Stream.zipAllSortedByKeyWith(keyed(first), {
      other: keyed(second),
      order: gitOrder,
      onSelf: (match) => match,
      onOther: (match) => match,
      onBoth: (match) => match,
    }),
    ([, match]) => match,
  )
}

const isOnDisk = ({ fs }: ClientContext, file: string): boolean =>
  Option.exists(Option.liftThrowable(() => fs.lstatSync(file))(), (info) => info.isFile())

const matchArgs = (options: SearchOptions) =>
  Effect.gen(function* () {
    const { regex, syntax = regex === true ? "perl" : "fixed", context = 0, maxLineLength } = options
    const given = [options.pattern].flat()
    const patterns = yield* Effect.forEach(given.length === 0 ? [""] : given, (it) => lineOfText("pattern", it))
    yield* Effect.zipRight(wholeNumber("context", context), wholeNumber("line length", maxLineLength ?? 1, 1))
    return [
      ...syntaxFlags[syntax],
      ...flag("--ignore-case", options.ignoreCase),
      ...flag("--word-regexp", options.wholeWords),
      ...flag("--invert-match", options.invert),
      ...flag(`--context=${Math.min(context, MAX_CONTEXT)}`, context > 0),
      ...patterns.flatMap((pattern) => ["-e", pattern]),
    ]
  })

const GREP = ["grep", "-z", "-I", "--line-number", "--column", "--no-color", "--no-textconv", "--no-recurse-submodules"]

export const searchReads = (client: ClientContext, { submodules }: SubmoduleReads): SearchReads => ({
  search: (options, copy) =>
    Effect.gen(function* () {
      const { git, fs, root } = client
      const matching = yield* matchArgs(options)
      const globs = copy === undefined ? options.globs : [...(options.globs ?? []), "!.jj"]
      const { pathspecs, includes } = yield* select(options.paths, globs)
      const place: Pick<Command, "cwd" | "env"> =
        copy === undefined ? {} : { cwd: copy.root, env: { GIT_DIR: copy.gitDir, GIT_WORK_TREE: copy.root } }

      const grep = (flags: ReadonlyArray<string>, rev?: string, selected = pathspecs): Matches => {
        // An older git passes over a file that it cannot fetch, and exits with 0.
        let unread: string | undefined
        const output = git.stream({
          ...place,
          args: [...GREP, ...matching, ...flags, ...(rev === undefined ? [] : [rev]), "--", ...selected],
          env: { ...place.env, ...UTF8_LOCALE },
          okExitCodes: [0, 1],
          onStderr: (line) => {
            unread ??= /^error: ('.+'): unable to read [0-9a-f]+$/.exec(line)?.[1]
            return noticeUnsearched(line)
          },
        })
        const requireAllRead = Effect.suspend(() =>
          unread === undefined
            ? Effect.void
            : new UnparsableOutput({ command: "git grep", detail: `the content of ${unread} is not in this clone` }),
        )
        return Stream.filter(parse(output, { ...options, rev }), ({ path }) => includes(path)).pipe(
          Stream.concat(Stream.execute(requireAllRead)),
        )
      }

      const recurses =
        copy === undefined &&
        (yield* isPresent(fs, join(root, ".gitmodules"))) &&
        (yield* isEnabled(git, "submodule.recurse"))
      if (options.rev !== undefined) return grep(flag("--recurse-submodules", recurses), yield* revision(options.rev))

      // With `--untracked`, git passes over a tracked file that an ignore rule matches. Those are searched afterwards.
      const tracked = copy === undefined ? [] : [`--with-tree=${copy.commit}`]
      const listing = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard", ...tracked, "--", ...pathspecs]
      const ignoredTracked = yield* Effect.forkScoped(git.run({ ...place, args: listing }))
      const lists = Effect.map(Fiber.join(ignoredTracked), ({ stdout }) =>
        Arr.chunksOf(new Set(records(stdout)), PATHS_AT_ONCE).flatMap(batches),
      )

      // Nor does it enter submodules, or see what a sparse checkout leaves out.
      const others: Array<Matches> = []
      if (recurses) {
        const roots = (yield* submodules).map(({ path }) => path)
        const isInSubmodule = covering(roots)
        others.push(Stream.filter(grep(["--recurse-submodules"]), ({ path }) => isInSubmodule(path)))
      }
      const absent = (matches: Matches, isLeftOut: (path: string) => boolean) =>
        Stream.filter(matches, ({ path }) => isLeftOut(path) && !isOnDisk(client, join(copy?.root ?? root, path)))
      const skipped = copy === undefined ? yield* skippedFiles(client, pathspecs) : new Set<string>()
      if (skipped.size > 0) {
        yield* fetchContents(client, pathspecs)
        others.push(absent(grep(["--cached"]), (path) => skipped.has(path)))
      }
      const sparse = copy?.sparse
      if (sparse !== undefined) others.push(absent(grep([], copy?.commit), Predicate.not(covering(sparse))))

      return Stream.concat(
        others.reduce(mergeSorted, grep(["--untracked"])),
        Stream.flatMap(Stream.fromIterableEffect(lists), (paths) =>
          grep(["--untracked", "--no-exclude-standard"], undefined, paths.map(literal)),
        ),
      )
    }).pipe(Stream.unwrapScoped),
})
