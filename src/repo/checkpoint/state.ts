// The state that the latest checkpoint saw, and its file. docs/checkpoints.md describes the format.

import { join } from "node:path"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Files, Stats } from "../../files/Files.js"
import { stampOf } from "../../files/stamps.js"
import { InProgress, MaybeText, Text, Texts } from "../common.js"
import { FileState, Head, JjState, table } from "../journal/entry.js"

/** All of a worktree but its files and its index. */
const Repository = Schema.Struct({
  /** For each part that takes a process to read, the stamp of the files that decide it. */
  stamps: Schema.Record({ key: Text, value: Schema.Number }),
  head: Head,
  operation: Schema.NullOr(InProgress),
  refs: table(Text, MaybeText),
  /** Newest first. */
  stash: table(Text, MaybeText),
  config: table(Text, Texts),
  operationFiles: table(Text, Schema.NullOr(FileState)),
  jj: Schema.optional(JjState),
})

/** All of a worktree but its files. */
export interface Metadata extends Schema.Schema.Type<typeof Repository> {
  /** As `git ls-files -z --stage -v` prints it, with `N` for the stage of an intent to add. */
  readonly index: Buffer
}

const Progress = Schema.Struct({
  /** The number of the latest checkpoint. */
  number: Schema.Int,
  /** The number and the id of the latest write of the journal that it includes. */
  write: Schema.Tuple(Schema.Int, Text),
  /** When the first checkpoint was taken, and when this one was, in milliseconds. */
  began: Schema.Number,
  time: Schema.Number,
  /** The time of the latest checkpoint that has been deleted, or 0. */
  expired: Schema.Number,
  /** About how much room the checkpoints take. */
  bytes: Schema.Number,
  /** The stamp of the files with ignore rules. */
  rules: Schema.Number,
  /** The directory with the copies of ignored files, if there are any. */
  ignoredIn: MaybeText,
  /** Packs of what no remote has, and the objects that they were made for. */
  backups: Schema.Struct({ packs: Texts, tips: Texts, bytes: Schema.Number, stamp: Text }),
})

/** Where a file's content is: in the head commit, among the copies, or among those of ignored files. */
export type Place = "git" | "copy" | "ignored"

/** Why the inside of a directory is not read. */
export type Closed = "ignored" | "repository" | "large"

/** What is at a path. */
export type Item =
  | { readonly file: FileState; readonly place: Place }
  | { readonly file?: undefined; readonly mode: number; readonly closed: Closed | null }

/** The files and directories, by raw path, in columns. Most checkpoints need only the first two. */
export interface FileTable {
  /** Joined by NUL. As an array they would cost a hook more than reading the file does. */
  readonly paths: string
  readonly stamps: Float64Array
  /** A line for each path, from `formatItem`. */
  readonly items: Buffer
}

/** A worktree at one moment. */
export interface State extends Schema.Schema.Type<typeof Progress> {
  readonly metadata: Metadata
  readonly files: FileTable
}

export const formatItem = (item: Item): string =>
  item.file === undefined
    ? `directory ${item.mode} ${item.closed ?? ""}`
    : `${item.file.kind} ${item.file.mode} ${item.place} ${item.file.id}`

const oneOf = <A extends string>(words: ReadonlyArray<A>, word: string | undefined): A | undefined =>
  words.find((it) => it === word)

export const parseItem = (line: string): Item => {
  const [first, bits, detail, id = ""] = line.split(" ")
  const [kind, mode] = [oneOf(["file", "link", "checkout", "unsaved"], first), Number(bits)]
  return kind === undefined
    ? { mode, closed: oneOf(["ignored", "repository", "large"], detail) ?? null }
    : { file: { kind, id, mode }, place: oneOf(["git", "ignored"], detail) ?? "copy" }
}

/** A stamp that no file has. */
export const UNKNOWN_STAMP = 0

/** The stamp to record. A file can change again within its tick of the clock, which some file systems count in seconds. */
export const settledStamp = (stat: Stats | undefined, now: number): number =>
  stat !== undefined && Math.abs(now - stat.ctimeMs) <= (stat.ctimeMs % 1000 === 0 ? 2000 : 10)
    ? UNKNOWN_STAMP
    : stampOf(stat)

/** One such stamp for several files, present or not. */
export const stampOfFiles = (fs: Files, files: ReadonlyArray<string>): number => {
  const now = Date.now()
  const stamps = files.map((file) => settledStamp(fs.statSync(file, { throwIfNoEntry: false }), now))
  return stamps.includes(UNKNOWN_STAMP)
    ? UNKNOWN_STAMP
    : stamps.reduce((sum, stamp, at) => sum + (stamp % 1e9) * Math.sqrt(at + 1), 1)
}

/** Whether a recorded stamp proves that nothing has changed. */
export const isUnchanged = (recorded: number | undefined, now: number): boolean =>
  now === recorded && now !== UNKNOWN_STAMP

const Header = Schema.Struct({
  version: Schema.Literal(1),
  ...Progress.fields,
  repository: Repository,
  /** The sizes of the paths, the stamps, the items and the index, which follow in this order. */
  sizes: Schema.Tuple(Schema.Int, Schema.Int, Schema.Int, Schema.Int),
})

export const STATE_FILE = "state"

export const encodeState = ({ metadata: { index, ...repository }, files, ...progress }: State): Buffer => {
  const paths = Buffer.from(files.paths, "latin1")
  const stamps = Buffer.from(files.stamps.buffer, files.stamps.byteOffset, files.stamps.byteLength)
  const sizes = [paths.length, stamps.length, files.items.length, index.length] as const
  const header: typeof Header.Type = { version: 1, ...progress, repository, sizes }
  return Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), paths, stamps, files.items, index])
}

const decodeHeader = Schema.decodeOption(Schema.parseJson(Header))

// The file is untrusted: it may have come with the repository.
const LEAVES_WORKTREE = /^(?!\.(\0|$))|[\0/]\.(\.|git|jj)(?=[\0/]|$)|\0\//i

const decodeState = (bytes: Buffer): State | null => {
  let at = bytes.indexOf("\n") + 1
  const header = Option.getOrNull(decodeHeader(bytes.toString("utf8", 0, at)))
  if (header === null) return null
  const { version: _, repository, sizes, ...progress } = header
  const next = (size: number) => {
    at += size
    return bytes.subarray(at - size, at)
  }
  const [names, stamps, items, index] = [next(sizes[0]), next(sizes[1]), next(sizes[2]), next(sizes[3])]
  const paths = names.toString("latin1")
  if (at !== bytes.length || stamps.length % 8 !== 0 || LEAVES_WORKTREE.test(paths)) return null
  const files = { paths, stamps: new Float64Array(new Uint8Array(stamps).buffer), items }
  return { ...progress, metadata: { ...repository, index }, files }
}

/** Reads the state, and again only once its file has changed. Null if there is none, or it is damaged. */
export const stateReader = (fs: Files, dir: string): (() => State | null) => {
  const file = join(dir, STATE_FILE)
  let known: { readonly stamp: number; readonly state: State | null } = { stamp: UNKNOWN_STAMP, state: null }
  return () => {
    const stat = fs.lstatSync(file, { throwIfNoEntry: false })
    if (stat?.isFile() !== true) return null
    const stamp = settledStamp(stat, Date.now())
    if (!isUnchanged(known.stamp, stamp)) known = { stamp, state: decodeState(fs.readFileSync(file)) }
    return known.state
  }
}
