// Reads the state that one step of a write can change, and compares two such readings.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { parentsOf } from "../../files/relativePaths.js"
import { parseConfig } from "../../git/plumbing/config.js"
import { localRefs, readRef } from "../../git/plumbing/refs.js"
import { EXECUTABLE_BIT } from "../../process/platform.js"
import { InProgress, MaybeText, type RepoEffect, Text, Texts } from "../common.js"
import { folderAt, tryDisk } from "../folder.js"
import { type GitContext, operationInProgress } from "../git/context.js"
import { type CopyOptions, saveStates } from "../journal/contents.js"
import {
  type Change,
  type Changes,
  changedValues,
  FileState,
  Flags,
  Head,
  IndexStages,
  OPERATION_FILE,
  SETTING,
  table,
  Worktree,
} from "../journal/entry.js"
import { readEntryFile } from "../journal/store.js"
import type { TransactionContext } from "./apply.js"
import { observeWorktree } from "./worktrees.js"

/** What to read: refs by name or prefix, paths, stash entries by id, and config sections. A draft stores it. */
export const Extent = Schema.Struct({
  head: Schema.Boolean,
  operation: Schema.Boolean,
  refs: Texts,
  files: Texts,
  /** Those of the files whose copies must stay out of the repository. */
  ignored: Schema.optional(Texts),
  /** In addition to the parents of `files`. */
  directories: Texts,
  index: Texts,
  stash: Texts,
  config: Texts,
  worktrees: Texts,
})
export type Extent = typeof Extent.Type

/** The state within an extent. A draft stores it. */
export const Observed = Schema.Struct({
  head: Head,
  operation: Schema.NullOr(InProgress),
  refs: table(Text, MaybeText),
  config: table(Text, Texts),
  stash: table(Text, MaybeText),
  stashOrder: Schema.optional(Texts),
  index: table(Text, IndexStages),
  hidden: table(Text, Flags),
  files: table(Text, Schema.NullOr(FileState)),
  directories: table(Text, Schema.NullOr(Schema.Int)),
  operationFiles: table(Text, Schema.NullOr(FileState)),
  worktrees: table(Text, Schema.NullOr(Worktree)),
})
export type Observed = typeof Observed.Type

/** The refs that belong to an operation in progress. */
export const OPERATION_REFS = ["CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"]

/** The ids of these refs, and of all under the names that end with a slash. */
export const readRefs = (context: GitContext, names: Iterable<string>): RepoEffect<Observed["refs"]> =>
  Effect.gen(function* () {
    const all = [...new Set(names)]
    const [folders, single] = [all.filter((name) => name.endsWith("/")), all.filter((name) => !name.endsWith("/"))]
    return [
      ...(yield* Effect.forEach(single, (name) => Effect.map(readRef(context, name), (id) => [name, id] as const))),
      ...(folders.length === 0 ? [] : yield* localRefs(context.git, folders)),
    ]
  })

/** The section that a setting is in. */
export const sectionOf = (key: string): string => key.slice(0, key.lastIndexOf("."))

/** The repository's own settings in these sections, or in all that the journal follows. */
export const readSettings = (
  { client, git, fs }: GitContext,
  sections: ReadonlyArray<string> | "all",
): RepoEffect<Observed["config"]> =>
  Effect.gen(function* () {
    const config = sections.length === 0 ? null : readEntryFile(fs, client.commonDir, "config")
    const values = new Map<string, ReadonlyArray<string>>()
    // This saves a process. A section's name is in the file literally, unless it is escaped or has the old dotted form.
    const text = config?.toString().toLowerCase() ?? ""
    const mayBeThere = (section: string) => {
      const name = section.slice(section.indexOf(".") + 1).toLowerCase()
      return /["\\]/.test(name) || text.includes(`"${name}"`) || text.includes(`.${name}`)
    }
    const hasAny = sections === "all" ? /\[\s*(branch|remote)/.test(text) : sections.some(mayBeThere)
    for (const { key, value } of config === null || !hasAny ? [] : yield* parseConfig(git, config)) {
      if (SETTING.test(key) && (sections === "all" || sections.includes(sectionOf(key)))) {
        values.set(key, [...(values.get(key) ?? []), value ?? "true"])
      }
    }
    return [...values]
  })

/** The modes of the directories above and at some paths, and of the empty directories inside those. */
const readDirectories = ({ fs, client }: GitContext, { files, directories }: Extent): Observed["directories"] => {
  const disk = folderAt(fs, client.root)
  const inside = files.flatMap((path) => (disk.stat(path)?.isDirectory() ? disk.leaves(path) : []))
  return [...new Set([...parentsOf([...files, ...inside]), ...inside, ...directories])].flatMap((path) => {
    const stat = disk.stat(path)
    return stat?.isDirectory() ? [[path, stat.mode & 0o7777] as const] : []
  })
}

/** The files in git's directory that make up an operation in progress. */
export const operationFileNames = ({ fs, client }: GitContext): ReadonlyArray<string> =>
  fs
    .readdirSync(client.gitDir)
    .filter((name) => OPERATION_FILE.test(name))
    .flatMap(folderAt(fs, client.gitDir).leaves)

const readOperationFiles = (context: GitContext, copying: CopyOptions) =>
  Effect.flatMap(
    tryDisk(() => operationFileNames(context)),
    (names) => saveStates(context, { ...copying, root: context.client.gitDir }, names),
  )

/** Reads an extent, and copies each file that git does not have. After a step, give the state `before` it. */
export const observe = (
  { writer, workingCopy }: TransactionContext,
  extent: Extent,
  copying: CopyOptions,
  before?: Observed,
): RepoEffect<Observed> =>
  Effect.gen(function* () {
    const { root } = writer.client
    const head = yield* workingCopy.head
    const [refs, config, stashes, index] = yield* Effect.all(
      [
        readRefs(writer, extent.operation ? [...extent.refs, ...OPERATION_REFS] : extent.refs),
        readSettings(writer, extent.config),
        extent.stash.length === 0 ? Effect.succeed([]) : writer.client.stashes,
        workingCopy.index(extent.index),
      ],
      { concurrency: 4 },
    )
    const worktrees = new Map(before?.worktrees)
    return {
      head,
      operation: yield* operationInProgress(writer),
      refs,
      config,
      stash: stashes.flatMap(({ id, message }) => (extent.stash.includes(id) ? [[id, message] as const] : [])),
      stashOrder: extent.stash.length === 0 ? undefined : stashes.map(({ id }) => id),
      index: extent.index.map((path) => [path, index.get(path)?.stages ?? []] as const),
      hidden: extent.index.flatMap((path) => {
        const { flags = [] } = index.get(path) ?? {}
        return flags.length === 0 ? [] : [[path, flags] as const]
      }),
      files: yield* saveStates(
        writer,
        {
          ...copying,
          root,
          committed: { workingCopy, head: head.id },
          ignored: extent.ignored && new Set(extent.ignored),
        },
        extent.files,
      ),
      directories: yield* tryDisk(() => readDirectories(writer, extent)),
      operationFiles: extent.operation ? yield* readOperationFiles(writer, copying) : [],
      worktrees: yield* Effect.forEach(extent.worktrees, (path) =>
        Effect.map(observeWorktree(writer, path, copying, worktrees.get(path)), (found) => [path, found] as const),
      ),
    }
  })

/** Whether two states are of one file. git knows no more of a file's mode than whether it is executable. */
export const isSameFile = ({ before, after }: Omit<Change<FileState | null>, "name">): boolean => {
  if (before === null || after === null || before.id !== after.id) return before === after
  if (before.kind === after.kind) return before.mode === after.mode
  return before.kind !== "link" && after.kind !== "link" && ((before.mode ^ after.mode) & EXECUTABLE_BIT) === 0
}

/** What differs between two readings of an extent. */
export const changesBetween = (
  extent: Pick<Extent, "head" | "operation" | "ignored">,
  before: Observed,
  after: Observed,
): Changes => ({
  head: { before: before.head, after: extent.head ? after.head : before.head },
  operation: { before: before.operation, after: extent.operation ? after.operation : before.operation },
  refs: changedValues(before.refs, after.refs, () => null),
  config: changedValues(before.config, after.config, () => []),
  stash: changedValues(before.stash, after.stash, () => null),
  stashOrder:
    before.stashOrder && after.stashOrder && before.stashOrder.join() !== after.stashOrder.join()
      ? { before: before.stashOrder, after: after.stashOrder }
      : undefined,
  ignored: extent.ignored,
  index: changedValues(before.index, after.index, () => []),
  hidden: changedValues(before.hidden, after.hidden, () => []),
  files: changedValues(before.files, after.files, () => null).filter((change) => !isSameFile(change)),
  directories: changedValues(before.directories, after.directories, () => null),
  operationFiles: changedValues(before.operationFiles, after.operationFiles, () => null),
  worktrees: changedValues(before.worktrees, after.worktrees, () => null),
})
