// What the journal stores about one write. docs/undo.md describes the format, and changes with it.

import { randomBytes } from "node:crypto"
import { hostname } from "node:os"
import { isDeepStrictEqual } from "node:util"
import * as Schema from "effect/Schema"
import { HIDING_FLAGS } from "../../git/plumbing/indexState.js"
import { foldedRaw, fromRaw } from "../../git/plumbing/rawPaths.js"
import { InProgress, MaybeText, Text, Texts } from "../common.js"

export const VERSION = 1

const MIB = 1024 * 1024

export const limits = {
  entries: 500,
  days: 30,
  bytes: 1024 * MIB,
  /** For each of a write's files before, its files after, and its pack. */
  bytesOfWrite: 256 * MIB,
  filesOfWrite: 100_000,
  /** A larger file without edits is not copied, since git has it. */
  bytesOfCleanFile: 16 * MIB,
  /** Past this many checkpoints, the older half is thinned. Those that lost something have a limit of their own. */
  checkpoints: 2000,
  losses: 10_000,
  /** A checkpoint copies no larger file, and does not look into an untracked directory with more. */
  bytesOfFile: 64 * MIB,
  bytesOfIgnoredFile: MIB,
  filesOfDirectory: 25_000,
  /** Of more committed files, or more than `bytesOfCleanFile` in all, it asks git which have no edits. */
  filesToRead: 1000,
  /** For the commits that one checkpoint backs up. */
  bytesOfBackup: 4 * MIB,
}

// A journal is untrusted, as it may have come with the repository. Nothing in it may be a flag or an outside path.
const matching = (pattern: RegExp) => Text.pipe(Schema.pattern(pattern))
export const ObjectId = matching(/^[0-9a-f]{40}([0-9a-f]{24})?$/)
const RefName = matching(/^(refs\/[!-~\u0080-\uffff]+|(CHERRY_PICK|REVERT|REBASE)_HEAD)$/)
const Inside = Text.pipe(Schema.filter((path) => !/(^|\/)\.{0,2}(\/|$)|\0/.test(foldedRaw(path))))
const WorkingPath = Inside.pipe(Schema.filter((path) => !/(^|\/)\.git[. ]*(\/|$)/i.test(foldedRaw(path))))

/** The files in git's directory that make up an operation in progress. */
export const OPERATION_FILE =
  /^(MERGE_(HEAD|MSG|MODE|AUTOSTASH)|SQUASH_MSG|BISECT_[A-Z_]+|rebase-merge|rebase-apply|sequencer)(\/|$)/

/** The settings that the journal follows. */
export const SETTING = /^(branch|remote)\..+\.[^.]+$/

/**
 * What is at a path. `id` is the blob id of a file's exact bytes or of a link's target, except for these kinds:
 * - `checkout`: the file is what git writes for that blob, after filters.
 * - `directory`: one in a removed worktree.
 * - `unsaved`: it was too large.
 */
export const FileState = Schema.Struct({
  kind: Schema.Literal("file", "link", "checkout", "directory", "unsaved"),
  id: matching(/^[0-9a-f]*$/),
  mode: Schema.Int.pipe(Schema.between(0, 0o777)),
})
export type FileState = typeof FileState.Type

const MaybeFile = Schema.NullOr(FileState)
export const IndexStages = Schema.Array(matching(/^\d{6} [0-9a-f]{40,64} [0-3N]$/))

export const Flags = Schema.Array(Schema.Literal(...HIDING_FLAGS))
const DirectoryMode = Schema.Int.pipe(Schema.between(0, 0o7777))

/** `ref` is the current branch's full name, and `id` is null before the first commit. */
export const Head = Schema.Struct({ ref: Schema.NullOr(RefName), id: Schema.NullOr(ObjectId) })
export type Head = typeof Head.Type

const OperationId = matching(/^[0-9a-f]{32,}$/)

/** Where jj stands: its latest operation, and the text of the workspace's saved position. */
export const JjState = Schema.Struct({ operation: OperationId, position: MaybeText })
export type JjState = typeof JjState.Type

/** Values by name. */
export const table = <K extends string, V, I>(name: Schema.Schema<K>, value: Schema.Schema<V, I>) =>
  Schema.Array(Schema.Tuple(name, value))

/** A linked worktree. Its contents are there only where a write removed it. */
export const Worktree = Schema.Struct({
  /** Its directory under `worktrees` in the shared metadata. */
  metadata: matching(/^(?!\.\.?$)[^/\0]+$/),
  head: Head,
  /** Ties the record to the repository that it was made in, since its path is absolute. */
  repository: Text,
  /** The permissions of its directory. */
  mode: Schema.optional(DirectoryMode),
  /** All that a checkout of its index would not give. */
  files: table(Inside, MaybeFile),
  metadataFiles: table(Inside, MaybeFile),
  /** The commits and staged blobs that only it may have kept alive. */
  objects: Schema.Array(ObjectId),
})
export type Worktree = typeof Worktree.Type

/** One thing before and after a write. */
export interface Change<A> {
  readonly name: string
  readonly before: A
  readonly after: A
}

const both = <A, I>(value: Schema.Schema<A, I>) => Schema.Struct({ before: value, after: value })
const changes = <A, I>(name: Schema.Schema<string>, value: Schema.Schema<A, I>) =>
  Schema.Array(Schema.Struct({ name, before: value, after: value }))

/** What is known about a write when it starts. */
export const Heading = Schema.Struct({
  version: Schema.Literal(VERSION),
  id: matching(/^[0-9a-f]{12}$/),
  description: Text,
  author: Text,
  date: Text,
  kind: Schema.Literal("write", "undo", "redo", "outside"),
  /** The entry that an undo or a redo takes back. */
  reverses: MaybeText,
  /** All the entries that a rewind takes back. */
  rewinds: Schema.optional(Texts),
  /** Writes of one group count as one. `part` counts them from 0. */
  group: Schema.NullOr(Schema.Struct({ id: Text, description: Text, part: Schema.Int })),
  /** For the rollback of a batch: how many entries of its group stay. */
  rollsBackTo: Schema.optional(Schema.Int),
  remote: Schema.Boolean,
})
export type Heading = typeof Heading.Type

export const newId = (): string => randomBytes(6).toString("hex")

const MAX_DESCRIPTION_LENGTH = 200

/** A text as an entry holds it. */
export const firstLine = (text: string): string => (text.split(/[\r\n]/, 1)[0] ?? "").slice(0, MAX_DESCRIPTION_LENGTH)

/** A date as the log shows it. */
export const logDate = (time: number): string => new Date(time).toISOString().replace(/\.\d+/, "")

/** The heading of an ordinary write. The default author is the user. */
export const newHeading = (description: string, author?: string, time = Date.now()): Heading => ({
  version: VERSION,
  id: newId(),
  description: firstLine(description),
  author: author ?? `${process.env.USER ?? process.env.USERNAME ?? ""}@${hostname()}`,
  date: logDate(time),
  kind: "write",
  reverses: null,
  group: null,
  remote: false,
})

/** What a write, or one step of it, changed. */
export const Changes = Schema.Struct({
  head: both(Head),
  operation: both(Schema.NullOr(InProgress)),
  refs: changes(RefName, Schema.NullOr(ObjectId)),
  config: changes(matching(SETTING), Texts),
  /** Each entry's message, by its id. */
  stash: changes(ObjectId, MaybeText),
  /** The ids of all entries, newest first, if they have changed. */
  stashOrder: Schema.optional(both(Schema.Array(ObjectId))),
  index: changes(WorkingPath, IndexStages),
  hidden: Schema.optionalWith(changes(WorkingPath, Flags), { default: () => [] }),
  files: changes(WorkingPath, MaybeFile),
  /** Those of the files whose copies are kept outside the repository. */
  ignored: Schema.optional(Texts),
  /** Without this list, an undo removes every directory that it leaves empty. */
  directories: Schema.optional(changes(WorkingPath, Schema.NullOr(DirectoryMode))),
  operationFiles: changes(Inside.pipe(Schema.pattern(OPERATION_FILE)), MaybeFile),
  worktrees: changes(Text, Schema.NullOr(Worktree)),
  jj: Schema.optional(both(JjState)),
})
export type Changes = typeof Changes.Type

export const Entry = Schema.Struct({
  ...Heading.fields,
  outcome: Schema.Literal("done", "failed", "killed"),
  ...Changes.fields,
  /** The paths that differ on disk, in the index or in the head commit. */
  paths: Texts,
  /** When it was recorded, in milliseconds. */
  time: Schema.optional(Schema.Number),
  /** Of a checkpoint: the paths and refs whose content it left nowhere else, and the packs of what it abandoned. */
  lost: Schema.optional(Texts),
  packs: Schema.optional(Schema.Array(ObjectId)),
  /** On jj: whether jj's own log tells all about it, and the plain jj commands among its operations, newest first. */
  unlisted: Schema.optional(Schema.Boolean),
  commands: Schema.optional(Schema.Array(OperationId)),
  /** Whether the log shows it in their place. */
  standsForCommands: Schema.optional(Schema.Boolean),
})
export type Entry = typeof Entry.Type

export const recordedAt = ({ time, date }: Entry): number => time ?? Date.parse(date)

/** The names whose values differ between two tables. One that a table lacks has the value `absent`. */
export const changedValues = <A>(
  before: Iterable<readonly [string, A]>,
  after: Iterable<readonly [string, A]>,
  absent: (name: string) => A,
): Array<Change<A>> => {
  const [old, now] = [new Map(before), new Map(after)]
  const at = (values: ReadonlyMap<string, A>, name: string) => {
    const value = values.get(name)
    return value === undefined ? absent(name) : value
  }
  return Array.from(new Set([...old.keys(), ...now.keys()]), (name) => ({
    name,
    before: at(old, name),
    after: at(now, name),
  })).filter(isChange)
}

export const isChange = <A>({ before, after }: Omit<Change<A>, "name">): boolean => !isDeepStrictEqual(before, after)

/** Whether an entry changed more than settings. */
export const changesContent = (entry: Changes): boolean =>
  isChange(entry.head) ||
  entry.stashOrder !== undefined ||
  [entry.refs, entry.stash, entry.index, entry.files, entry.operationFiles, entry.worktrees].some((it) => it.length > 0)

export const changesAnything = (changes: Changes): boolean =>
  changesContent(changes) ||
  (changes.jj !== undefined && isChange(changes.jj)) ||
  [changes.config, changes.hidden, changes.directories ?? []].some((it) => it.length > 0)

/** The empty changes at a given HEAD and operation. */
export const noChanges = ({ head, operation }: { head: Head; operation: InProgress | null }): Changes => ({
  head: { before: head, after: head },
  operation: { before: operation, after: operation },
  refs: [],
  config: [],
  stash: [],
  index: [],
  hidden: [],
  files: [],
  directories: [],
  operationFiles: [],
  worktrees: [],
})

const sameFile = (a: FileState | null, b: FileState | null): boolean =>
  a?.id === b?.id || (a !== null && b !== null && [a.kind, b.kind].includes("checkout"))

/** Two changes in a row, as one. What another program changed between them is added to `interleaved`. */
export const combine = (first: Changes | null, then: Changes, interleaved: Array<string> = []): Changes => {
  if (first === null) return then
  const chain = <A>(
    pick: (changes: Changes) => ReadonlyArray<Change<A>>,
    same = (after: A, before: A) => !isChange({ before, after }),
  ) => {
    const all = new Map(pick(first).map((change) => [change.name, change]))
    for (const change of pick(then)) {
      const earlier = all.get(change.name)
      if (earlier !== undefined && !same(earlier.after, change.before)) interleaved.push(fromRaw(change.name))
      all.set(change.name, { ...(earlier ?? change), after: change.after })
    }
    return [...all.values()].filter(isChange)
  }
  const span = <A>(a: Omit<Change<A>, "name">, b: Omit<Change<A>, "name">) =>
    isChange(a) ? { before: a.before, after: isChange(b) ? b.after : a.after } : b
  const [stashed, restashed] = [first.stashOrder, then.stashOrder]
  const stashOrder = stashed && restashed ? span(stashed, restashed) : (stashed ?? restashed)
  if (isChange({ before: first.head.after, after: then.head.before })) interleaved.push("HEAD")
  return {
    head: span(first.head, then.head),
    operation: span(first.operation, then.operation),
    refs: chain(({ refs }) => refs),
    config: chain(({ config }) => config),
    stash: chain(({ stash }) => stash),
    stashOrder: stashOrder && isChange(stashOrder) ? stashOrder : undefined,
    ignored: (first.ignored ?? then.ignored) && [...new Set([...(first.ignored ?? []), ...(then.ignored ?? [])])],
    index: chain(({ index }) => index),
    hidden: chain(({ hidden }) => hidden),
    files: chain(({ files }) => files, sameFile),
    directories:
      first.directories &&
      then.directories &&
      chain(
        ({ directories = [] }) => directories,
        () => true,
      ),
    operationFiles: chain(({ operationFiles }) => operationFiles),
    worktrees: chain(
      ({ worktrees }) => worktrees,
      (after, before) => after?.head.id === before?.head.id,
    ),
    jj: first.jj && then.jj ? { before: first.jj.before, after: then.jj.after } : (first.jj ?? then.jj),
  }
}

/** Any number of changes in a row, as one. Halves are joined, so that a large one is not gone through for each other. */
export const combineAll = (all: ReadonlyArray<Changes>): Changes | null => {
  const half = Math.floor(all.length / 2)
  const then = half === 0 ? (all[0] ?? null) : combineAll(all.slice(half))
  return half === 0 || then === null ? then : combine(combineAll(all.slice(0, half)), then)
}

/** The objects that the state before or after an entry refers to. */
export const objectsOf = (entry: Changes, side: "before" | "after"): ReadonlySet<string> =>
  new Set(
    [
      entry.head[side].id,
      ...entry.refs.map((ref) => ref[side]),
      ...entry.stash.map((stash) => (stash[side] === null ? null : stash.name)),
      ...entry.index.flatMap((path) => blobsOf(path[side])),
      ...entry.worktrees.flatMap((worktree) => worktree[side]?.objects ?? []),
    ].filter((id) => id !== null),
  )

/** A submodule's commit is in another repository, and an intent to add has no content. */
export const blobsOf = (stages: ReadonlyArray<string>): ReadonlyArray<string> =>
  stages.flatMap((stage) => /^(?!160000)\d+ (\w+) \d$/.exec(stage)?.[1] ?? [])
