// `git diff` obeys the settings that say what a change is, such as `diff.renames` and `diff.algorithm`. Those that only
// format a patch are overridden.
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Mailbox from "effect/Mailbox"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { type ParseOptions, parse, parseStream } from "../../diff/Diff.js"
import { type ChangedFile, type ChangeKind, type FileDiff, type FileStat, uncounted } from "../../diff/model.js"
import { wholeNumber } from "../../process/arguments.js"
import { ArgumentRefused, type ProcessError } from "../../process/ProcessError.js"
import { failedWith } from "../../process/retry.js"
import { type FilesOptions, isShortList, revision, type Selection, select } from "../arguments.js"
import { type Command, flag, literal, type Plumbing, type ProcessEffect } from "../command.js"
import { type ClientContext, emptyTree } from "../location.js"
import { asLines, records } from "../output.js"
import { narrowToRaw, rawText } from "../plumbing/rawPaths.js"
import { PRIVATE_INDEX, temporaryIndexWith, untrackedFiles, withoutUnreadable } from "../plumbing/untracked.js"
import { ScratchObjects } from "../scratch.js"

const STATUS_KINDS: Readonly<Record<string, ChangeKind>> = {
  A: "added",
  C: "copied",
  D: "deleted",
  R: "renamed",
  T: "typeChanged",
}

// In a log, a line break stands before a commit's first row. The next commit's id has no capital letter.
const STATUS = /^\n?[A-Z]/

/** Reads the rows that start at `fields[start]`. `end` is the field after them, or past the last if a row is cut. */
export const parseNameStatus = (fields: ReadonlyArray<string>, start = 0) => {
  const files: Array<ChangedFile> = []
  let end = start
  while (STATUS.test(fields[end] ?? "")) {
    const kind = STATUS_KINDS[fields[end++]?.trimStart().charAt(0) ?? ""] ?? "modified"
    const oldPath = kind === "renamed" || kind === "copied" ? (fields[end++] ?? "") : null
    files.push({ path: fields[end++] ?? "", oldPath, kind })
  }
  return { files, end }
}

/** The files that each commit changed from its first parent, among at least these raw paths, by the commit's id. */
export const commitStats = (
  git: Plumbing,
  commits: ReadonlyArray<{ readonly id: string; readonly parents: ReadonlyArray<string> }>,
  paths: ReadonlyArray<string>,
): ProcessEffect<ReadonlyMap<string, ReadonlyArray<FileStat>>> =>
  Effect.gen(function* () {
    const stats = new Map<string, ReadonlyArray<FileStat>>()
    if (commits.length === 0) return stats
    const flags = [
      "-r",
      "-z",
      "--root",
      "--raw",
      "--numstat",
      "--find-renames",
      "--no-textconv",
      "--ignore-submodules=none",
    ]
    const stdin = asLines(commits.map(({ id, parents }) => [id, ...parents.slice(0, 1)].join(" ")))
    const { stdout } = yield* git.run({
      args: ["diff-tree", "--stdin", ...flags, ...narrowToRaw(paths)],
      stdin,
      config,
    })
    const fields = records(stdout)
    // After a commit's id come its raw rows, and then their counts in the same order.
    for (let at = 0; at < fields.length; ) {
      const id = fields[at++] ?? ""
      const files: Array<ChangedFile> = []
      while (fields[at]?.startsWith(":")) {
        const row = parseNameStatus([fields[at]?.split(" ").at(-1) ?? "", ...fields.slice(at + 1, at + 3)])
        files.push(...row.files.slice(0, 1))
        at += row.files[0]?.oldPath == null ? 2 : 3
      }
      const counted = files.map((file): FileStat => {
        const [added, removed] = (fields[at] ?? "").split("\t")
        at += file.oldPath === null ? 1 : 3
        const binary = added === "-"
        return { ...file, binary, additions: binary ? null : Number(added), deletions: binary ? null : Number(removed) }
      })
      stats.set(id, counted)
    }
    return stats
  })

/** Picks what a diff compares. */
export interface DiffOptions extends FilesOptions {
  /** Default: `HEAD`, or nothing on an unborn branch. */
  readonly from?: string | undefined
  /** Default: the working tree. */
  readonly to?: string | undefined
  /** Compare with the index, in place of `to`. */
  readonly staged?: boolean | undefined
  /** Compare the index with the tracked files on disk, in place of `from` and `to`. */
  readonly unstaged?: boolean | undefined
  /** Whether the working tree includes its untracked files. Default: true. */
  readonly untracked?: boolean | undefined
  /** Leaves out the changes, and the files, that differ only in white space within lines. */
  readonly ignoreWhitespace?: boolean | undefined
}

/** Picks what a diff compares and how much of it is kept. */
export interface PatchOptions extends DiffOptions, Pick<ParseOptions, "encoding"> {
  /** Gives a binary file a patch that can be applied. */
  readonly binary?: boolean | undefined
  /** Default: `diff.context`, or 3. */
  readonly context?: number | undefined
  /** Holds no more than this of each file's patch in memory. Line counts stay right. */
  readonly maxPatchBytes?: number | undefined
}

/** Picks what a diff compares, and whether its lines are counted. */
export interface StatOptions extends DiffOptions {
  /** Reads no patch, which leaves the counts null and `binary` false. */
  readonly namesOnly?: boolean | undefined
}

/** Picks what a patch holds. */
export interface FullPatchOptions extends Omit<DiffOptions, "ignoreWhitespace"> {
  /** Default: 3. */
  readonly context?: number | undefined
}

/** Differences, one element for each file, in path order and with renames found. */
export interface DiffReads {
  /** git stops when the consumer does. */
  readonly diff: (options?: PatchOptions) => Stream.Stream<FileDiff, ProcessError>
  readonly diffStat: (options?: StatOptions) => ProcessEffect<ReadonlyArray<FileStat>>
  /** The whole diff, byte for byte and with binary files, as `applyPatch` takes it. It is empty if nothing differs. */
  readonly patch: (options?: FullPatchOptions) => ProcessEffect<Uint8Array>
}

const config = {
  "core.quotePath": "false",
  "core.bigFileThreshold": "512m",
  "diff.suppressBlankEmpty": "false",
  "diff.autoRefreshIndex": "false",
  "diff.orderFile": "/dev/null",
}
const DIFF = ["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--submodule=short"]
const patchFormat = ["--patch", "--abbrev=10", "--src-prefix=a/", "--dst-prefix=b/"]
// git doubles the context in an int.
const unified = (context: number): string => `--unified=${Math.min(context, 1_000_000_000)}`

const binaryPaths = (numstat: string): ReadonlySet<string | undefined> => {
  const binary = new Set<string | undefined>()
  const rows = records(numstat).values()
  for (const row of rows) {
    // A rename has no path in its row; the old and the new one follow.
    const path = row.replace(/^\S+\t\S+?\t/, "") || [rows.next().value, rows.next().value][1]
    if (row.startsWith("-")) binary.add(path)
  }
  return binary
}

const hasSameContent = ({ kind, additions, deletions }: FileDiff): boolean =>
  additions === 0 && deletions === 0 && ["renamed", "copied", "modified"].includes(kind)

/** A patch does not say whether a file that was only renamed or made executable is binary, so those are asked about. */
const markBinary = (
  files: Stream.Stream<FileDiff, ProcessError>,
  numstat: (filter: string) => ProcessEffect<string>,
): Stream.Stream<FileDiff, ProcessError> =>
  Effect.gen(function* () {
    const binaryAmong = yield* Effect.cachedFunction((filter: string) => Effect.map(numstat(filter), binaryPaths))
    const mark = (file: FileDiff) =>
      Effect.map(binaryAmong(file.kind === "modified" ? "M" : "RC"), (binary) =>
        binary.has(file.path) ? { ...file, binary: true, additions: null, deletions: null } : file,
      )
    return Stream.mapChunksEffect(files, (chunk) =>
      Chunk.some(chunk, hasSameContent)
        ? Effect.map(
            Effect.forEach(chunk, (file) => (hasSameContent(file) ? mark(file) : Effect.succeed(file))),
            Chunk.unsafeFromArray,
          )
        : Effect.succeed(chunk),
    )
  }).pipe(Stream.unwrap)

const SUBMODULE_PATCH_BYTES = 2048
const ONLY_DIRTY = /^diff .*\n--- .*\n\+\+\+ .*\n@@ .*\n-(Subproject commit \w+)\n\+\1-dirty\n$/

/** git counts no lines for a submodule that has edits and the same commit, though its patch has two. */
const toStat = ({ patch, fullPatchBytes, ...stat }: FileDiff): FileStat =>
  ONLY_DIRTY.test(patch) ? { ...stat, additions: 0, deletions: 0 } : stat

const isUnborn = (from: string | undefined, error: ProcessError): boolean =>
  from === undefined && failedWith(/bad revision 'HEAD'/)(error)

// Only a refresh tells a touched file from a changed one without a patch, so git gets a copy of the index.
const refreshing = { ...config, ...PRIVATE_INDEX, "diff.autoRefreshIndex": "true" }

const indexEnv = (index: string | undefined) => (index === undefined ? {} : { GIT_INDEX_FILE: index })

// A conflicted file is compared with our side, where git would print a combined diff.
const AGAINST_INDEX = ["--ours", "--diff-filter=u"]

const diffArgs = (
  options: DiffOptions,
  format: ReadonlyArray<string>,
  base: string,
  pathspecs: ReadonlyArray<string>,
) => [
  ...DIFF,
  ...flag("--cached", options.staged),
  ...flag("--ignore-all-space", options.ignoreWhitespace),
  ...format,
  ...(options.unstaged ? AGAINST_INDEX : options.to === undefined ? [base] : [base, options.to]),
  // Given only two words, `git diff` would read a revision such as `/etc/passwd` as a file outside the repository.
  ...["--", ...(pathspecs.length === 0 ? [literal(".")] : pathspecs)],
]

/** Refuses bad options, and gives the paths that they select. */
const checkDiff = (options: PatchOptions): Effect.Effect<Selection, ArgumentRefused> =>
  Effect.gen(function* () {
    const { from, to, staged, paths, globs, context = 3, maxPatchBytes } = options
    if (from !== undefined) yield* revision(from)
    if (to !== undefined) yield* revision(to)
    if (to !== undefined && staged === true) {
      return yield* new ArgumentRefused({ label: "revision", value: to, problem: "cannot be given with `staged`" })
    }
    if (options.unstaged && (from !== undefined || to !== undefined || staged || options.untracked)) {
      const problem = "cannot be given with `from`, `to`, `staged` or `untracked`"
      return yield* new ArgumentRefused({ label: "option", value: "unstaged", problem })
    }
    yield* wholeNumber("context", context)
    if (maxPatchBytes !== undefined) yield* wholeNumber("patch size", maxPatchBytes)
    return yield* select(paths, globs)
  })

export const diffReads = (client: ClientContext): DiffReads => {
  const { git, objectFormat } = client
  const readableUntracked = (pathspecs: ReadonlyArray<string>) =>
    Effect.flatMap(untrackedFiles(git, pathspecs), (files) => withoutUnreadable(client, files))

  const diff: DiffReads["diff"] = (options = {}) =>
    Effect.gen(function* () {
      const { from, to, staged, untracked = !options.unstaged, context } = options
      const { pathspecs, includes } = yield* checkDiff(options)
      const objects = yield* ScratchObjects

      const compare = (base: string, index?: string) => {
        const command = (...format: ReadonlyArray<string>): Command => ({
          config,
          args: diffArgs(options, format, base, pathspecs),
          env: { ...objects, ...indexEnv(index) },
        })
        const patch = git.stream(
          command(
            ...patchFormat,
            ...flag("--binary", options.binary),
            ...(context === undefined ? [] : [unified(context)]),
          ),
        )
        return markBinary(
          Stream.filter(parseStream(patch, options), (file) => includes(file.path) || includes(file.oldPath)),
          (filter) => Effect.map(git.run(command("--numstat", "-z", `--diff-filter=${filter}`)), (out) => out.stdout),
        )
      }
      const files = (index?: string) =>
        Stream.catchAll(compare(from ?? "HEAD", index), (error) =>
          isUnborn(from, error) ? compare(emptyTree[objectFormat], index) : Stream.fail(error),
        )
      if (to !== undefined || staged === true || !untracked) return files()

      // The search for untracked files takes about as long as the diff, so the diff starts at once, assuming there are none.
      const speculative = yield* Effect.acquireRelease(Scope.make(), Scope.close)
      const tracked = yield* Scope.extend(Mailbox.fromStream(files(), { capacity: 16 }), speculative)
      const others = yield* readableUntracked(pathspecs)
      if (others.length === 0) return Mailbox.toStream(tracked)
      yield* Scope.close(speculative, Exit.void)
      return files(yield* temporaryIndexWith(client, others))
    }).pipe(Stream.unwrapScoped)

  const wholeOutput = (options: PatchOptions, format: ReadonlyArray<string>) =>
    Effect.gen(function* () {
      const { from, to, staged, untracked = !options.unstaged } = options
      const { pathspecs, includes } = yield* checkDiff(options)
      const objects = yield* ScratchObjects
      const isOnDisk = to === undefined && staged !== true
      const others = isOnDisk && untracked ? yield* readableUntracked(pathspecs) : []
      const index = isOnDisk ? yield* temporaryIndexWith(client, others) : undefined
      const compare = (base: string) =>
        git.run({
          config: isOnDisk ? refreshing : config,
          args: diffArgs(options, format, base, pathspecs),
          env: { ...objects, ...indexEnv(index) },
        })
      const output = yield* Effect.catchIf(
        compare(from ?? "HEAD"),
        (error) => isUnborn(from, error),
        () => compare(emptyTree[objectFormat]),
      )
      return { output, isSelected: ({ path, oldPath }: ChangedFile) => includes(path) || includes(oldPath) }
    }).pipe(Effect.scoped)

  const names = (options: DiffOptions) =>
    Effect.map(wholeOutput(options, ["--name-status", "-z"]), ({ output, isSelected }) =>
      parseNameStatus(records(output.stdout)).files.filter(isSelected),
    )

  const patch: DiffReads["patch"] = (options = {}) => {
    // Restoring from the index leaves a file that is only intended to be added empty, and the patch must fit that.
    const intents = flag("--ita-visible-in-index", options.unstaged)
    const format = [
      ...patchFormat,
      "--binary",
      "--full-index",
      "--ignore-submodules=dirty",
      ...intents,
      unified(options.context ?? 3),
    ]
    return Effect.map(wholeOutput(options, format), ({ output, isSelected }) => {
      if (isShortList(options.paths ?? [])) return output.bytes
      const files = rawText(output.bytes)
        .split(/(?<=\n)(?=diff --git )/)
        .map((text) => Buffer.from(text, "latin1"))
      return Buffer.concat(files.filter((bytes) => parse(bytes, { maxPatchBytes: 0 }).some(isSelected)))
    })
  }

  // `--numstat` would list binary files that were only touched.
  const counted = (options: DiffOptions) =>
    diff({ ...options, context: 1, maxPatchBytes: SUBMODULE_PATCH_BYTES }).pipe(
      Stream.map(toStat),
      Stream.runCollect,
      Effect.map(Chunk.toReadonlyArray),
    )

  return {
    diff,
    patch,
    diffStat: (options = {}) => {
      if (options.namesOnly !== true) return counted(options)
      // Only a patch shows whether more than white space has changed.
      const files: ProcessEffect<ReadonlyArray<ChangedFile>> = options.ignoreWhitespace
        ? counted(options)
        : names(options)
      return Effect.map(files, (all) => all.map(uncounted))
    },
  }
}
