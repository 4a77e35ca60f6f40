import { StringDecoder } from "node:string_decoder"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { ChangedFile } from "../../diff/model.js"
import { splitMessage } from "../../diff/text.js"
import { positional, wholeNumber } from "../../process/arguments.js"
import type { ProcessError } from "../../process/ProcessError.js"
import { filePath, isShortList, revision, UTF8_LOCALE } from "../arguments.js"
import { type Commands, flag, type ProcessEffect } from "../command.js"
import { parseGlobs, pathspecsOf } from "../globs.js"
import { isObjectId, isoDate, PLAIN_LOG, requireParsed } from "../output.js"
import { isEnabled } from "../plumbing/config.js"
import { refLabels } from "../plumbing/decorations.js"
import { type Person, withMailmap } from "../plumbing/mailmap.js"
import { parseReflogRow, type ReflogEntry, WALK_REFLOGS } from "../plumbing/reflogs.js"
import { parseNameStatus } from "./diff.js"
import {
  type ChangeFilters,
  changeArgs,
  type HeaderFilters,
  hasLines,
  headerArgs,
  patternArgs,
  readsContent,
} from "./logFilters.js"

/** One commit. */
export interface Commit {
  readonly id: string
  /** When asked for: the id, cut as far as `core.abbrev` allows and it stays unambiguous. */
  readonly shortId?: string
  readonly parents: ReadonlyArray<string>
  readonly author: Person
  /** The author's date in ISO 8601, with their offset. */
  readonly date: string
  /** Who made this commit: after a rebase or a cherry-pick, not always its author. */
  readonly committer: Person
  /** When they made it, in ISO 8601 with their offset. */
  readonly committed: string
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
  /** A further mailmap, for a working copy that git does not manage. */
  readonly mailmapFile?: string | undefined
  readonly firstParent?: boolean | undefined
  /** Gives each commit's `refs`, for which git reads every ref. */
  readonly refs?: boolean | undefined
  /** Gives each commit's `shortId`. */
  readonly shortIds?: boolean | undefined
  readonly files?: boolean | undefined
  readonly skip?: number | undefined
  readonly limit?: number | undefined
  /** Oldest first. As in git, `skip` and `limit` choose the commits before, from the newest. */
  readonly reverse?: boolean | undefined
}

/** History. */
export interface LogReads {
  /** Newest first, unless in `reverse`. git stops when the consumer does. */
  readonly log: (options?: LogOptions) => Stream.Stream<Commit, ProcessError>
}

const fields = {
  id: "%H",
  parents: "%P",
  name: "%aN",
  email: "%aE",
  date: "%aI",
  message: "%B",
  ownName: "%an",
  ownEmail: "%ae",
  committerName: "%cN",
  committerEmail: "%cE",
  committed: "%cI",
  ownCommitterName: "%cn",
  ownCommitterEmail: "%ce",
}
const decorations = ["--decorate=full", ...["heads", "remotes", "tags"].map((kind) => `--decorate-refs=refs/${kind}/`)]
const INT_MAX = 2 ** 31 - 1

const formatOf = ({ shortIds, refs }: LogOptions) => [
  ...Object.values(fields),
  ...flag("%h", shortIds),
  ...flag("%D", refs),
]

/** A commit whose author or committer a mailmap has replaced comes with those that it records. */
type Parsed = Commit & { readonly recorded?: Pick<Commit, "author" | "committer"> }

const isSame = (a: Person, b: Person): boolean => a.name === b.name && a.email === b.email

/** Reads the values from `start` on, in the order of `formatOf`. */
const toCommit = (values: ReadonlyArray<string>, start: number, { shortIds, refs }: LogOptions): Parsed => {
  let at = start
  const next = () => values[at++] ?? ""
  const person = (): Person => ({ name: next(), email: next() })
  const [id, parents, author, date, message, ownAuthor] = [next(), next(), person(), next(), next(), person()]
  const [committer, committed, ownCommitter] = [person(), next(), person()]
  const { subject, body } = splitMessage(message)
  const isMapped = !isSame(author, ownAuthor) || !isSame(committer, ownCommitter)
  return {
    id,
    parents: parents === "" ? [] : parents.split(" "),
    author,
    date: isoDate(date),
    committer,
    committed: isoDate(committed),
    subject,
    body,
    ...(shortIds === true && { shortId: next() }),
    ...(refs === true && { refs: refsIn(next()) }),
    ...(isMapped && { recorded: { author: ownAuthor, committer: ownCommitter } }),
  }
}

/** `%aN` is mapped whatever `log.mailmap` says. The setting is read only once it would make a difference. */
const obeyingMailmap = (git: Commands, commits: Stream.Stream<Parsed, ProcessError>) =>
  Effect.map(Effect.cached(isEnabled(git, "log.mailmap", true)), (isMapped) =>
    Stream.mapChunksEffect(
      commits,
      (chunk): ProcessEffect<Chunk.Chunk<Commit>> =>
        Chunk.some(chunk, ({ recorded }) => recorded !== undefined)
          ? Effect.map(isMapped, (mapped) =>
              Chunk.map(chunk, ({ recorded, ...commit }) => (mapped ? commit : { ...commit, ...recorded })),
            )
          : Effect.succeed(chunk),
    ),
  )

const refsIn = (decoration: string) => refLabels(decoration.match(/refs\/\S+?(?=, |$)/g) ?? [])

const parse = (output: Stream.Stream<Uint8Array, ProcessError>, options: LogOptions) => {
  const width = formatOf(options).length
  const decoder = new StringDecoder()
  let rest = [""]
  const take = (values: Array<string>, ended: boolean): Array<Parsed> | null => {
    const commits: Array<Parsed> = []
    let at = 0
    while (at + width < values.length) {
      const changed = options.files === true ? parseNameStatus(values, at + width) : undefined
      const end = changed?.end ?? at + width
      // Only the next commit, or the end, shows that a commit has no more files.
      if (changed !== undefined && end >= values.length - (ended ? 0 : 1)) break
      const commit = toCommit(values, at, options)
      commits.push(changed === undefined ? commit : { ...commit, files: changed.files })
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
  readsContent(options) || options.follow === true || hasLines(options)

/** The last element first. It holds the whole stream in memory. */
export const reversed = <A, E>(stream: Stream.Stream<A, E>): Stream.Stream<A, E> =>
  Stream.fromIterableEffect(Effect.map(Stream.runCollect(stream), Chunk.reverse))

export const logReads = (git: Commands): LogReads => {
  const walk = (options: LogOptions, filters: ReadonlyArray<string>) =>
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
        config: { ...withMailmap(options.mailmapFile), "diff.orderFile": "/dev/null" },
        args: [
          "log",
          "-z",
          `--format=${formatOf(options).join("%x00")}`,
          ...PLAIN_LOG,
          ...(refs === true ? decorations : ["--no-decorate"]),
          ...flag("--first-parent", options.firstParent),
          ...filters,
          ...(yield* changeArgs(options)),
          ...(yield* count("number to skip", "--skip", skip)),
          ...(yield* count("limit", "--max-count", limit)),
          ...flag("--reverse", options.reverse),
          ...flag("--stdin", piped.length > 0),
          ...(starts.length === 0 ? ["--ignore-missing", "HEAD"] : starts),
          "--",
          ...pathspecs.filter((pathspec) => !fitsOnLine(pathspec)),
        ],
        stdin: piped.length === 0 ? undefined : `--\n${piped.join("\n")}\n`,
        // On a pipe git writes each commit by itself, which pays only where commits are slow to find.
        env: {
          GIT_FLUSH: readsChanges(options) ? "1" : "0",
          ...(options.patterns || options.lines ? UTF8_LOCALE : {}),
        },
      })
      return yield* obeyingMailmap(git, parse(output, options))
    }).pipe(Stream.unwrap)

  const matching = ({ mailmapFile }: LogOptions, filters: ReadonlyArray<string>, commits: Chunk.Chunk<Commit>) =>
    Chunk.isEmpty(commits)
      ? Effect.succeed(commits)
      : Effect.map(
          git.run({
            config: withMailmap(mailmapFile),
            args: ["log", "--no-walk", "--format=%H", ...PLAIN_LOG, ...filters, "--stdin"],
            stdin: Chunk.reduce(commits, "", (ids, { id }) => `${ids}${id}\n`),
            env: UTF8_LOCALE,
          }),
          ({ stdout }) => Chunk.filter(commits, ({ id }) => stdout.includes(id)),
        )

  return {
    log: (options = {}) =>
      Effect.gen(function* () {
        const { skip = 0, limit } = options
        const sets = [yield* headerArgs(options), yield* patternArgs(options.patterns)].filter((set) => set.length > 0)
        // git filters commits before it reads their changes, so it would miss a rename among those that it leaves out.
        const [inWalk = [], ...later] = options.follow === true || hasLines(options) ? [[], ...sets] : sets
        if (later.length === 0 && !readsChanges(options)) return walk(options, inWalk)

        // It also skips and reverses before it reads them, and would miscount or lose a renamed file.
        yield* Effect.zipRight(wholeNumber("number to skip", skip), wholeNumber("limit", limit ?? 0))
        const needed = limit === undefined || later.length > 0 ? undefined : skip + limit
        const commits = later.reduce(
          (found, filters) => Stream.mapChunksEffect(found, (chunk) => matching(options, filters, chunk)),
          walk({ ...options, skip: undefined, limit: needed, reverse: false }, inWalk),
        )
        const chosen = Stream.take(Stream.drop(commits, skip), limit ?? Number.MAX_SAFE_INTEGER)
        return options.reverse === true ? reversed(chosen) : chosen
      }).pipe(Stream.unwrap),
  }
}

/** Where refs have been. */
export interface ReflogReads {
  /** Newest first. It is empty for a ref that keeps no log, as tags and a bare repository's branches do. */
  readonly reflog: (ref: string) => Stream.Stream<ReflogEntry, ProcessError>
}

export const reflogReads = (git: Commands): ReflogReads => ({
  reflog: (ref) =>
    revision(ref).pipe(
      Effect.map((typed) => {
        // Given `main@{2}`, git would print each entry's number in place of its date.
        const [, name = typed, skip] = /^(.*)@\{(\d{1,8})\}$/.exec(typed) ?? []
        return git.stream({
          args: [...WALK_REFLOGS, ...flag(`--skip=${skip}`, skip !== undefined), name === "" ? "@{now}" : name, "--"],
          env: { GIT_FLUSH: "0" },
        })
      }),
      Stream.unwrap,
      Stream.decodeText(),
      Stream.splitLines,
      Stream.mapEffect((row) => requireParsed("log", parseReflogRow(row))),
      Stream.map(({ ref, ...entry }) => entry),
    ),
})
