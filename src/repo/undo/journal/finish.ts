// Turns the draft of a write into its entry. It needs only the draft, so the next write can do it after a kill.
import { statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { parseConfig } from "../../../git/config.js"
import { committedSlots } from "../../../git/indexState.js"
import { SYMLINK } from "../../../git/modes.js"
import { packUnreachable } from "../../../git/packs.js"
import * as Feedback from "../../../process/Feedback.js"
import { EXECUTABLE_BIT } from "../../../process/platform.js"
import { type Answer, Text } from "../../common.js"
import { attempt, folder } from "../../folder.js"
import type { Context } from "../../git/context.js"
import { changedPaths } from "../../git/edits.js"
import { saveStates } from "./contents.js"
import {
  blobsOf,
  type Change,
  changesContent,
  differences,
  type Entry,
  FileState,
  Heading,
  isChange,
  limits,
  objectsOf,
  SETTING,
  table,
  Worktree,
} from "./entry.js"
import { Extent, editedFiles, idOf, includes, observe, State } from "./observe.js"
import { commitPending, discardPending, parts, pendingOf, readPart, writePart } from "./store.js"
import { worktreeChanges } from "./worktrees.js"

/** What is written down before a write runs. */
export const Draft = Schema.Struct({
  heading: Heading,
  extent: Extent,
  before: State,
  /** The file system's time at the start. */
  started: Schema.Number,
  files: table(Text, Schema.NullOr(FileState)),
  /** The worktrees that the write may create or remove. */
  worktrees: table(Text, Schema.NullOr(Worktree)),
})
export type Draft = typeof Draft.Type

/** The values of the settings that the journal follows, in a config file's bytes. */
export const settingsIn = ({ git }: Context, config: Uint8Array): Answer<ReadonlyMap<string, ReadonlyArray<string>>> =>
  Effect.map(parseConfig(git, config), (entries) => {
    const values = new Map<string, ReadonlyArray<string>>()
    for (const { key, value } of entries) {
      if (SETTING.test(key)) values.set(key, [...(values.get(key) ?? []), value ?? "true"])
    }
    return values
  })

const configChanges = (context: Context): Answer<Entry["config"]> => {
  const [before, after] = [readPart(pendingOf(context), parts.config), readPart(context.client.commonDir, "config")]
  return before === null || after === null || before.equals(after)
    ? Effect.succeed([])
    : Effect.zipWith(settingsIn(context, before), settingsIn(context, after), (old, now) =>
        differences(old, now, () => []),
      )
}

const indexChanges = (before: State["index"], after: State["index"]): Entry["index"] => {
  const committed = new Map([...before, ...after].map(({ name, committed }) => [name, committed]))
  const staged = (index: State["index"]) => index.map(({ name, staged }) => [name, staged] as const)
  return differences(staged(before), staged(after), (name) => committed.get(name) ?? [])
}

const checkedOut = (slot: string | undefined): FileState | null => {
  const [mode, id = ""] = slot?.split(" ") ?? []
  if (mode === SYMLINK) return { kind: "link", id, mode: 0o777 }
  return mode?.startsWith("100") ? { kind: "checkout", id, mode: mode === "100755" ? 0o777 : 0o666 } : null
}

/** A file that was not saved had no edits, so it was what git writes for its entry in the index. */
const fileChanges = (context: Context, draft: Draft, after: State, index: Entry["index"]): Answer<Entry["files"]> =>
  Effect.gen(function* () {
    const { root } = context.client
    const before = new Map(draft.files)
    const restaged = new Map(includes(draft.extent, "clean") ? index.map((change) => [change.name, change]) : [])
    const edited = new Set(yield* editedFiles(context, draft.extent))
    const disk = folder(root)
    const wasTouched = (path: string) => {
      const stat = disk.stat(path)
      // A sparse checkout changes entries that have no files.
      if (stat === undefined) return edited.has(path) || restaged.get(path)?.after.length === 0
      return stat.ctimeMs >= draft.started
    }
    const unsaved = yield* attempt(() =>
      [...new Set([...restaged.keys(), ...edited])].filter((path) => !before.has(path) && wasTouched(path)),
    )
    const base = draft.before.head.id
    const rest = unsaved.filter((path) => !restaged.has(path))
    const committed = base === null || rest.length === 0 ? undefined : yield* committedSlots(context.git, base, rest)
    for (const path of unsaved) before.set(path, checkedOut(restaged.get(path)?.before[0] ?? committed?.get(path)))

    const saving = { root, into: pendingOf(context), head: after.head.id, isOver: true }
    const now = yield* saveStates(context, saving, [...before.keys()])
    const isSame = ({ before, after }: Change<FileState | null>) =>
      before?.kind === "checkout" && before.id === after?.id && ((before.mode ^ after.mode) & EXECUTABLE_BIT) === 0
    return differences(before, now, () => null).filter((change) => !isSame(change))
  })

/** The paths that differ between the two head commits. The index tells, unless something was staged. */
const committedPaths = (context: Context, { before, extent }: Draft, after: State): Answer<ReadonlyArray<string>> =>
  after.head.id === null || after.head.id === before.head.id || (includes(extent, "index") && before.index.length === 0)
    ? Effect.succeed([])
    : changedPaths(context, before.head.id, after.head.id)

/** Packs the commits and staged blobs that the write let go of, which `git gc` would otherwise delete. */
const packAbandoned = (context: Context, draft: Draft, entry: Entry): Answer<void> =>
  Effect.gen(function* () {
    const dir = pendingOf(context)
    const { before, after } = entry.head
    const tips = new Set(objectsOf({ ...entry, index: [] }, "before"))
    const restaged = new Set(entry.index.map(({ name }) => name))
    for (const { name, staged } of draft.before.index)
      if (restaged.has(name)) for (const id of blobsOf(staged)) tips.add(id)
    // Such as MERGE_HEAD, and a rebase's autostash.
    for (const { before } of entry.operationFiles) {
      const text = before === null ? "" : (readPart(dir, before.id)?.toString() ?? "")
      for (const [id] of text.matchAll(/^[0-9a-f]{40,64}$/gm)) tips.add(id)
    }
    if (after.id !== null) tips.delete(after.id)
    if (before.id !== null && tips.has(before.id)) {
      const staysOnBranch = before.ref !== null && !entry.refs.some(({ name }) => name === before.ref)
      if (staysOnBranch || (after.id && (yield* idOf(context, `${after.id}^`))) === before.id) tips.delete(before.id)
    }
    if (tips.size === 0) return
    const pack = yield* packUnreachable(context.git, tips, after.id === null ? [] : [after.id], limits.bytesOfWrite)
    if (pack !== null) yield* attempt(() => writePart(dir, parts.pack, pack))
  }).pipe(
    Effect.catchTag("OutputTooLarge", () =>
      Feedback.notice("The commits that this left behind are too large to copy, so undo works only until git gc runs."),
    ),
  )

/** Moves a written entry into the log, without the copies of files that did not change. */
export const commitEntry = (context: Context, entry: Entry): Answer<void> => {
  const states = [
    ...[...entry.files, ...entry.operationFiles].flatMap(({ before, after }) => [before, after]),
    ...entry.worktrees
      .flatMap(({ before }) => (before === null ? [] : [...before.files, ...before.metadataFiles]))
      .map(([, state]) => state),
  ]
  const kept = new Set([parts.entry, parts.pack, ...states.map((state) => state?.id)])
  return commitPending(context, entry.id, (name) => kept.has(name))
}

/** Adds the entry, unless the write changed nothing. Tells whether it did. */
export const finish = (context: Context, draft: Draft, outcome: Entry["outcome"]): Answer<boolean> =>
  Effect.gen(function* () {
    const { before, heading } = draft
    const dir = pendingOf(context)
    const after = yield* observe(context, draft.extent, dir, before)
    const index = indexChanges(before.index, after.index)
    const files = yield* fileChanges(context, draft, after, index)
    const touched = [...index, ...files].map(({ name }) => name)
    const entry: Entry = {
      ...heading,
      remote: heading.remote && outcome !== "failed",
      outcome,
      head: { before: before.head, after: after.head },
      operation: { before: before.operation, after: after.operation },
      refs: differences(before.refs, after.refs, () => null),
      config: yield* configChanges(context),
      stash: differences(before.stash, after.stash, () => null),
      index,
      files,
      operationFiles: differences(before.operationFiles, after.operationFiles, () => null),
      worktrees: (yield* worktreeChanges(context, draft.worktrees)).filter(isChange),
      paths: [...new Set([...touched, ...(yield* committedPaths(context, draft, after))])].sort(),
    }
    const counts = entry.remote || (entry.reverses !== null && outcome === "done")
    if (!counts && !changesContent(entry) && entry.config.length === 0) {
      return yield* Effect.as(discardPending(context), false)
    }
    yield* packAbandoned(context, draft, entry)
    // A remote's address can hold a password.
    const mode = () => (entry.config.length === 0 ? undefined : statSync(join(dir, parts.config)).mode)
    yield* attempt(() => writePart(dir, parts.entry, JSON.stringify(entry), mode()))
    return yield* Effect.as(commitEntry(context, entry), true)
  })
