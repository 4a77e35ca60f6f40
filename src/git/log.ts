import { StringDecoder } from "node:string_decoder"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { splitMessage } from "../diff/message.js"
import type { ChangedFile } from "../diff/model.js"
import { positional, wholeNumber } from "../process/guards.js"
import type { ProcessError } from "../process/ProcessError.js"
import { filePath, isShortList } from "./arguments.js"
import { readChangedFiles } from "./changedFiles.js"
import { type Commands, flag } from "./command.js"
import { parseGlobs, pathspecsOf } from "./globs.js"
import { type ChangeFilters, changeArgs, type HeaderFilters, hasLines, headerArgs } from "./logFilters.js"
import { isObjectId, isoDate, requireParsed } from "./records.js"
import { shortName } from "./refs.js"

/** An author, after the repository's `.mailmap`. */
export interface Person {
  readonly name: string
  readonly email: string
}

/** One commit. */
export interface Commit {
  readonly id: string
  readonly parents: ReadonlyArray<string>
  readonly author: Person
  /** The author's date in ISO 8601, with their offset. */
  readonly date: string
  /** The message's first line. */
  readonly subject: string
  /** The rest, without blank lines around it. */
  readonly body: string
  /** When asked for: the branches, remote branches and tags that point here, in that order. */
  readonly refs?: ReadonlyArray<string>
  /** When asked for: the changed files that the filters select. A merge is compared with its first parent. */
  readonly files?: ReadonlyArray<ChangedFile>
}

/** Picks commits. */
export interface LogOptions extends HeaderFilters, ChangeFilters {
  /** A revision or a range such as `a..b`. Default: `HEAD`, which has no commits on an unborn branch. */
  readonly rev?: string | undefined
  /** Further revisions to start from. One that starts with `^` has its history left out. */
  readonly revs?: ReadonlyArray<string> | undefined
  readonly firstParent?: boolean | undefined
  readonly refs?: boolean | undefined
  readonly files?: boolean | undefined
  readonly skip?: number | undefined
  readonly limit?: number | undefined
}

/** History. */
export interface LogReads {
  /** Newest first. git stops when the consumer does. */
  readonly log: (options?: LogOptions) => Stream.Stream<Commit, ProcessError>
}

/** blame cannot be made to ignore `.mailmap`, so log reads it too, and neither reads a map that only config names. */
export const mailmap = { "mailmap.file": "", "mailmap.blob": "HEAD:.mailmap" }

const fields = { id: "%H", parents: "%P", name: "%aN", email: "%aE", date: "%aI", message: "%B" }
const decorations = ["--decorate=full", ...["heads", "remotes", "tags"].map((kind) => `--decorate-refs=refs/${kind}/`)]
const INT_MAX = 2 ** 31 - 1

const toCommit = ([id = "", parents = "", name = "", email = "", date = "", message = ""]: Array<string>): Commit => {
  const { subject, body } = splitMessage(message)
  return {
    id,
    parents: parents === "" ? [] : parents.split(" "),
    author: { name, email },
    date: isoDate(date),
    subject,
    body,
  }
}

const refsIn = (decoration = ""): ReadonlyArray<string> =>
  (decoration.match(/refs\/\S+?(?=, |$)/g) ?? [])
    .filter((ref) => !/^refs\/remotes\/.*\/HEAD$/.test(ref))
    .sort()
    .map(shortName)

const parse = (output: Stream.Stream<Uint8Array, ProcessError>, { refs, files }: LogOptions) => {
  const width = Object.keys(fields).length + (refs === true ? 1 : 0)
  const decoder = new StringDecoder()
  let rest = [""]
  const take = (values: Array<string>, ended: boolean): Array<Commit> | null => {
    const commits: Array<Commit> = []
    let at = 0
    while (at + width < values.length) {
      const changed = files === true ? readChangedFiles(values, at + width) : undefined
      const end = changed?.end ?? at + width
      // Only the next commit, or the end, shows that a commit has no more files.
      if (changed !== undefined && end >= values.length - (ended ? 0 : 1)) break
      const commit = toCommit(values.slice(at, at + width))
      const named = refs === true ? { ...commit, refs: refsIn(values[at + width - 1]) } : commit
      commits.push(changed === undefined ? named : { ...named, files: changed.files })
      at = end
    }
    rest = values.slice(at)
    return commits.every(({ id }) => isObjectId(id)) && !(ended && rest.join() !== "") ? commits : null
  }
  const push = (bytes: Uint8Array) => {
    const [first, ...others] = decoder.write(bytes).split("\0")
    return take([...rest.slice(0, -1), `${rest.at(-1)}${first}`, ...others], false)
  }
  return output.pipe(
    Stream.mapChunksEffect((chunk) =>
      Effect.map(requireParsed("log", push(Buffer.concat(Chunk.toReadonlyArray(chunk)))), Chunk.unsafeFromArray),
    ),
    Stream.concat(Stream.fromIterableEffect(Effect.suspend(() => requireParsed("log", take(rest, true))))),
  )
}

// git keeps these in an int, and wraps or refuses a larger one.
const count = (label: string, name: string, value: number | undefined) =>
  value === undefined
    ? Effect.succeed([])
    : Effect.as(wholeNumber(label, value), [`${name}=${Math.min(value, INT_MAX)}`])

const readsChanges = (options: LogOptions): boolean =>
  options.content !== undefined || options.follow === true || hasLines(options)

/** The flags that undo the settings which would change what `git log` prints. */
export const presentation = ["--encoding=UTF-8", "--no-color", "--no-notes", "--no-show-signature"]

export const logReads = (git: Commands): LogReads => {
  const walk = (options: LogOptions) =>
    Effect.gen(function* () {
      const { rev, revs = [], paths = [], refs, skip, limit } = options
      const selected = pathspecsOf(yield* Effect.forEach(paths, filePath), yield* parseGlobs(options.globs))
      const pathspecs = hasLines(options) ? [] : selected
      const isLong = !isShortList(pathspecs)
      const fitsOnLine = (pathspec: string) => isLong && !/[\r\n]/.test(pathspec)
      const piped = pathspecs.filter(fitsOnLine)
      const starts = yield* Effect.forEach(rev === undefined ? revs : [rev, ...revs], (it) =>
        positional("revision", it),
      )
      const output = git.stream({
        // `-O` does not reach the diff with which git follows a rename.
        config: { ...mailmap, "diff.orderFile": "/dev/null" },
        args: [
          "log",
          "-z",
          `--format=${[...Object.values(fields), ...flag("%D", refs)].join("%x00")}`,
          ...presentation,
          ...(refs === true ? decorations : ["--no-decorate"]),
          ...flag("--first-parent", options.firstParent),
          ...(yield* headerArgs(options)),
          ...(yield* changeArgs(options)),
          ...(yield* count("number to skip", "--skip", skip)),
          ...(yield* count("limit", "--max-count", limit)),
          ...flag("--stdin", piped.length > 0),
          ...(starts.length === 0 ? ["--ignore-missing", "HEAD"] : starts),
          "--",
          ...pathspecs.filter((pathspec) => !fitsOnLine(pathspec)),
        ],
        stdin: piped.length === 0 ? undefined : `--\n${piped.join("\n")}\n`,
        // On a pipe git writes each commit by itself, which pays only where commits are slow to find.
        env: { GIT_FLUSH: readsChanges(options) ? "1" : "0" },
      })
      return parse(output, options)
    }).pipe(Stream.unwrap)

  const passing = (filters: ReadonlyArray<string>, commits: Chunk.Chunk<Commit>) =>
    Effect.map(
      git.run({
        config: mailmap,
        args: ["log", "--no-walk", "--format=%H", ...presentation, ...filters, "--stdin"],
        stdin: Chunk.reduce(commits, "", (ids, { id }) => `${ids}${id}\n`),
      }),
      ({ stdout }) => Chunk.filter(commits, ({ id }) => stdout.includes(id)),
    )

  // git skips and filters commits before it reads their changes, so it would miscount, and miss a rename among them.
  const walkThenFilter = ({ author, message, since, until, skip = 0, limit, ...options }: LogOptions) =>
    Effect.gen(function* () {
      yield* Effect.zipRight(wholeNumber("number to skip", skip), wholeNumber("limit", limit ?? 0))
      const headers = { author, message, since, until }
      const filters = options.follow === true || hasLines(options) ? yield* headerArgs(headers) : []
      const commits =
        filters.length === 0
          ? walk({ ...options, ...headers, limit: limit === undefined ? undefined : skip + limit })
          : Stream.mapChunksEffect(walk(options), (chunk) =>
              Chunk.isEmpty(chunk) ? Effect.succeed(chunk) : passing(filters, chunk),
            )
      return Stream.take(Stream.drop(commits, skip), limit ?? Number.MAX_SAFE_INTEGER)
    }).pipe(Stream.unwrap)

  return { log: (options = {}) => (readsChanges(options) ? walkThenFilter(options) : walk(options)) }
}
