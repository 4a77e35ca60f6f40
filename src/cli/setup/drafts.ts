// The files that setup changes, edited in memory and then written together, with the record of what it added.
import { isUtf8 } from "node:buffer"
import { dirname, isAbsolute, relative, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Files } from "../../files/Files.js"
import { resolveLinks, within } from "../../files/paths.js"
import { invalid, type OperationError } from "../../operations/OperationError.js"
import { tryDisk } from "../../repo/folder.js"
import { type RepoError, repoError } from "../../repo/RepoError.js"

/** A repository, or the user's home. */
export interface Scope {
  readonly isProject: boolean
  /** A real path. The record's paths start here, so that it outlasts a move. */
  readonly base: string
  readonly recordFile: string
  /** Directories that the first checkpoint may make, and that go with the record if they are empty. */
  readonly later: ReadonlyArray<string>
}

const FileRecord = Schema.Struct({
  isNew: Schema.Boolean,
  /** The digest of each entry that setup added, by its id. Null for one that was there already. */
  entries: Schema.Record({ key: Schema.String, value: Schema.NullOr(Schema.String) }),
  /** The objects and lists that setup found and added to, by their paths, with the white space inside an empty one. */
  containers: Schema.Record({
    key: Schema.String,
    value: Schema.NullOr(Schema.String.pipe(Schema.pattern(/^[ \t\r\n]*$/))),
  }),
  /** The paths of those that it made. */
  made: Schema.Array(Schema.String),
})

/** What setup did to a file. It holds nothing of the user's, whose files may have tokens. */
export type FileRecord = typeof FileRecord.Type

const Stored = Schema.parseJson(
  Schema.Struct({
    version: Schema.Literal(1),
    files: Schema.Record({ key: Schema.String, value: FileRecord }),
    /** Those that setup made. */
    directories: Schema.Array(Schema.String),
  }),
  { space: 2 },
)

/** A file, without its byte-order mark. Null stands for none. */
export interface Draft {
  /** The path that the host reads, and the one that its links lead to. */
  readonly file: string
  readonly real: string
  readonly mark: string
  readonly before: string | null
  readonly hadRecord: boolean
  text: string | null
  record: FileRecord | undefined
}

export interface Drafts {
  /** Paths that lead to one file share a draft. */
  readonly open: (file: string) => Effect.Effect<Draft, OperationError | RepoError>
  /** A path as the user is shown it. */
  readonly shown: (path: string) => string
  /** Fails if a file that has changed could not be written. */
  readonly check: Effect.Effect<void, RepoError>
  readonly save: Effect.Effect<void, RepoError>
}

const ancestorsOf = (path: string): ReadonlyArray<string> =>
  dirname(path) === path ? [] : [dirname(path), ...ancestorsOf(dirname(path))]

/** Replaces a file atomically. The new text is private until it has the permissions of the old. */
const write = (fs: Files, file: string, text: string): void => {
  const mode = fs.statSync(file, { throwIfNoEntry: false })?.mode
  fs.mkdirSync(dirname(file), { recursive: true })
  fs.replaceSync(file, (temporary) => fs.writeFileSync(temporary, text, { mode: mode === undefined ? 0o666 : 0o600 }), {
    flush: true,
  })
  if (mode !== undefined) fs.chmodSync(file, mode)
}

/** Reads the record. One that is damaged or of another version counts as empty. */
export const openDrafts = (fs: Files, { isProject, base, later, ...scope }: Scope): Effect.Effect<Drafts> =>
  Effect.gen(function* () {
    const recordFile = yield* resolveLinks(fs, scope.recordFile)
    const stored = yield* fs.readFileString(recordFile).pipe(
      Effect.flatMap(Schema.decode(Stored)),
      Effect.orElseSucceed((): typeof Stored.Type => ({ version: 1, files: {}, directories: [] })),
    )
    const drafts = new Map<string, Draft>()
    const changed = () => [...drafts.values()].filter(({ before, text }) => before !== text)
    const shown = (path: string) => {
      const inside = within(base, path)
      return inside === null ? path : isProject ? inside : `~/${inside}`
    }

    const read = (file: string, real: string) =>
      Effect.gen(function* () {
        const refuse = (problem: string) => invalid(`${shown(file)} ${problem}.`)
        const obstacle = ancestorsOf(real).find((dir) => fs.probe(dir)?.isDirectory() === false)
        if (obstacle !== undefined) return yield* refuse(`needs a directory where the file ${shown(obstacle)} is`)
        const stat = fs.probe(real)
        if (stat?.isFile() === false) return yield* refuse("is not a file")
        const isLink = yield* Effect.isSuccess(fs.readLink(file))
        // A link that came with a clone must not choose where a new file is made.
        if (isLink && stat === undefined && isProject && isAbsolute(shown(real)))
          return yield* refuse(`is a link to ${real}, which does not exist; make that file, or delete the link`)
        const bytes = stat && (yield* tryDisk(() => fs.readFileSync(real)))
        if (bytes !== undefined && !isUtf8(bytes)) return yield* refuse("is not UTF-8; save it so")
        const mark = bytes?.toString().startsWith("\uFEFF") ? "\uFEFF" : ""
        const before = bytes?.toString().slice(mark.length) ?? null
        const record = stored.files[relative(base, real)]
        const draft: Draft = { file, real, mark, before, text: before, record, hadRecord: record !== undefined }
        drafts.set(real, draft)
        return draft
      })

    const save = () => {
      const files = { ...stored.files }
      for (const { real, record } of drafts.values()) {
        if (record === undefined || Object.keys(record.entries).length === 0) delete files[relative(base, real)]
        else files[relative(base, real)] = record
      }
      const isEmpty = Object.keys(files).length === 0
      const laterDirectories = later.flatMap((dir) => [dir, ...ancestorsOf(dir)])
      const needed = [recordFile, ...changed().map(({ real }) => real)].flatMap(ancestorsOf)
      const made = new Set([
        ...stored.directories.map((dir) => resolve(base, dir)),
        ...[...needed, ...laterDirectories].filter((dir) => !fs.probe(dir)),
      ])
      const writeRecord = (files: typeof stored.files) => {
        const directories = [...made].map((dir) => relative(base, dir))
        write(fs, recordFile, `${Schema.encodeSync(Stored)({ version: 1, files, directories })}\n`)
      }
      const removeEmpty = (dirs: ReadonlyArray<string>) => {
        for (const dir of dirs) if (Option.isSome(Option.liftThrowable(fs.rmdirSync)(dir))) made.delete(dir)
      }

      // First, so that what a failure leaves half done can be finished or removed.
      if (!isEmpty && changed().length > 0) writeRecord({ ...stored.files, ...files })
      for (const { real, mark, text, hadRecord } of changed()) {
        if (text !== null) {
          write(fs, real, mark + text)
          continue
        }
        fs.rmSync(real, { force: true })
        removeEmpty(ancestorsOf(real).filter((dir) => (hadRecord ? made.has(dir) : (within(base, dir) ?? ".") !== ".")))
      }
      if (isEmpty) {
        fs.rmSync(recordFile, { force: true })
        removeEmpty([...laterDirectories, ...ancestorsOf(recordFile)].filter((dir) => made.has(dir)))
      } else if (JSON.stringify(files) !== JSON.stringify(stored.files)) writeRecord(files)
    }

    return {
      shown,
      open: (file) =>
        Effect.flatMap(resolveLinks(fs, file), (real) =>
          Effect.orElse(Effect.fromNullable(drafts.get(real)), () => read(file, real)),
        ),
      check: Effect.suspend(() => {
        const locked = changed()
          .flatMap(({ real }) => [fs.probe(real) && real, ancestorsOf(real).find((dir) => fs.probe(dir))])
          .find((path) => path !== undefined && !fs.may("write", path))
        return locked === undefined ? Effect.void : repoError("PermissionDenied", `${shown(locked)} is read-only.`)
      }),
      save: tryDisk(save),
    }
  })
