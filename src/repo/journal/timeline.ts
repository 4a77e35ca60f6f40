// Our own writes and the checkpoints as one history, and the files as they were at a moment of it.

import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { parentsOf } from "../../files/relativePaths.js"
import { objectId, objectStore } from "../../git/plumbing/objectStore.js"
import * as Feedback from "../../process/Feedback.js"
import type { Checkpoints } from "../checkpoint/checkpoints.js"
import { look } from "../checkpoint/look.js"
import { itemAt, NO_FILES, toRows } from "../checkpoint/scan.js"
import type { Source } from "../checkpoint/source.js"
import type { Closed } from "../checkpoint/state.js"
import { listCheckpoints, readCheckpoint } from "../checkpoint/store.js"
import type { RepoEffect } from "../common.js"
import { type Content, folderAt, tryDisk } from "../folder.js"
import { listedRaw, quoted, type RepoError, repoError } from "../RepoError.js"
import { filesInCommit } from "../reader.js"
import { loadContents } from "./contents.js"
import { type Change, type Changes, combineAll, type Entry, limits, logDate, recordedAt } from "./entry.js"
import { readEntry } from "./store.js"
import type { When } from "./when.js"

/** A file before and after. Its name is raw. */
export interface FileChange extends Change<Content | null> {
  readonly isIgnored: boolean
}

/** Why a path's past is not known: the kind of directory that it is in, or a file that was not copied. */
export type Gap = Closed | "unsaved"

/** Questions about a worktree's past. They write nothing. */
export interface Timeline {
  /** The files that differ between a moment and the disk now, small ignored ones too. */
  readonly filesSince: (when: When, wanted: (path: string) => boolean) => RepoEffect<ReadonlyArray<FileChange>>
  /** Those of some raw paths that `filesSince` leaves out even if they have changed. */
  readonly gapsSince: (when: When, paths: ReadonlyArray<string>) => RepoEffect<ReadonlyMap<string, Gap>>
  /** What one entry changed: its files on disk, and the head commit. Null if only jj's own log has the id. */
  readonly filesOf: (
    id: string,
    wanted: (path: string) => boolean,
  ) => RepoEffect<{
    readonly files: ReadonlyArray<FileChange>
    readonly head: { readonly before: string | null; readonly after: string | null }
  } | null>
}

/** An entry of the journal or a checkpoint, which is read only when it is asked for. */
export interface Step {
  readonly id: string
  /** The number of the latest write before it. */
  readonly follows: number
  /** The directory with a write's own copies. */
  readonly dirs: ReadonlyArray<string>
  readonly read: () => Entry | null
}

/** The whole history, newest first. */
export const listSteps = ({ source }: Checkpoints): ReadonlyArray<Step> =>
  [
    // A stable sort keeps a write above the checkpoints that came before it.
    ...source.journal().map((stored) => ({
      id: stored.id,
      follows: stored.number - 1,
      dirs: [stored.dir],
      read: () => readEntry(source.fs, stored),
    })),
    ...listCheckpoints(source).map((stored) => ({
      id: stored.id,
      follows: stored.write,
      dirs: [],
      read: () => readCheckpoint(source, stored),
    })),
  ].sort((a, b) => b.follows - a.follows)

export const unknownOperation = (id: string): RepoError =>
  repoError("NotFound", `${quoted(id)} names no single operation; take an id from the operation log.`)

const positionOf = (steps: ReadonlyArray<Step>, id: string): Effect.Effect<number, RepoError> => {
  const isMeant = (step: Step) => step.id.startsWith(id)
  const at = steps.findIndex(isMeant)
  return at === -1 || steps.findLast(isMeant)?.id !== steps[at]?.id ? unknownOperation(id) : Effect.succeed(at)
}

/** Some entries in a row, oldest first, with the directories of their copies. */
export interface Span {
  readonly entries: ReadonlyArray<Entry>
  readonly dirs: ReadonlyArray<string>
}

export const readSpan = (newestFirst: ReadonlyArray<Step>): Effect.Effect<Span, RepoError> =>
  Effect.forEach(newestFirst.toReversed(), ({ id, read }) =>
    Effect.orElseFail(Effect.fromNullable(read()), () =>
      repoError("Unsupported", `The operation ${id} is damaged or from a later version; name a later moment.`),
    ),
  ).pipe(Effect.map((entries) => ({ entries, dirs: newestFirst.flatMap(({ dirs }) => dirs) })))

/** All that has been recorded since a moment. It refuses if some of that has been forgotten. */
export const spanSince = (checkpoints: Checkpoints, when: When): Effect.Effect<Span, RepoError> =>
  Effect.gen(function* () {
    const [steps, state, firstWrite] = yield* tryDisk(
      () => [listSteps(checkpoints), checkpoints.state(), checkpoints.source.journal().at(-1)?.number ?? 1] as const,
    )
    const timeOf = (step: Step | undefined) => {
      const entry = step?.read()
      return entry ? recordedAt(entry) : Number.POSITIVE_INFINITY
    }
    const found =
      "id" in when ? (yield* positionOf(steps, when.id)) + 1 : steps.findIndex((it) => timeOf(it) <= when.time)
    const count = found === -1 ? steps.length : found
    const span = yield* readSpan(steps.slice(0, count))
    const time = "time" in when ? when.time : timeOf(steps[count - 1]) - 1
    const began = Math.min(state?.began ?? Number.POSITIVE_INFINITY, timeOf(steps.at(-1)))
    const lacksWrites = (steps[count - 1]?.follows ?? firstWrite) < firstWrite - 1
    const earliest = Math.max("time" in when ? began : 0, state?.expired ?? 0)
    if (time >= earliest && !lacksWrites) return span
    if (state === null && steps.length === 0) {
      return yield* repoError("NotFound", "This worktree has had no checkpoint yet, so no earlier moment is known.")
    }
    const whole = steps.findLast((step) => step.follows >= firstWrite - 1 && timeOf(step) > earliest)
    const hint =
      whole === undefined ? "" : `; the earliest moment that it has is ${whole.id}, before ${logDate(timeOf(whole))}`
    return yield* repoError("NotFound", `The operation log does not reach back that far${hint}.`)
  })

const isUnsaved = ({ before, after }: Changes["files"][number]) =>
  before?.kind === "unsaved" || after?.kind === "unsaved"

/** Leaves out, with a notice, the files that were too large to be saved. */
export const withoutUnsaved = (files: Changes["files"]): Effect.Effect<Changes["files"]> => {
  const unsaved = files.filter(isUnsaved).map(({ name }) => name)
  return unsaved.length === 0
    ? Effect.succeed(files)
    : Effect.as(
        Feedback.notice(`Left out, since no checkpoint has a copy: ${listedRaw(unsaved)}.`),
        files.filter((change) => !isUnsaved(change)),
      )
}

/**
 * The files of some changes that can return to what they were `before`. An ignored file's copy may be in another home.
 * Where a large file has replaced a saved one, it counts as it is now, and the write that replaces it saves it.
 */
export const restorableFiles = (source: Source, { files, ignored, head }: Changes): RepoEffect<Changes["files"]> =>
  Effect.gen(function* () {
    const [disk, isIgnored, objects] = [folderAt(source.fs, source.root), new Set(ignored), yield* source.objects]
    const { objectFormat } = objects.client
    const uncopied = files.flatMap(({ name, before }) =>
      isIgnored.has(name) && before !== null && source.copies.get(before.id) === null ? name : [],
    )
    // One that was committed then needed no copy.
    const gone = yield* Effect.match(
      filesInCommit({ store: objectStore(objects) }, uncopied[0] && head.before.id, uncopied),
      {
        onSuccess: (committed) => new Set(uncopied.filter((name) => !committed.has(name))),
        onFailure: () => new Set(),
      },
    )
    const revised = files.map((change) =>
      tryDisk((): Changes["files"][number] => {
        const { name, before, after } = change
        if (before === null || before.kind === "unsaved") return change
        if (gone.has(name)) return { ...change, before: { ...before, kind: "unsaved" } }
        if (after?.kind !== "unsaved" || (disk.stat(name)?.size ?? 0) > limits.bytesOfWrite / 2) return change
        const now = Option.getOrUndefined(Option.liftThrowable(disk.read)(name))
        if (now === undefined) return change
        return {
          ...change,
          after: now && { kind: now.kind, mode: now.mode, id: objectId(objectFormat, "blob", now.bytes) },
        }
      }),
    )
    return yield* withoutUnsaved(yield* Effect.all(revised))
  })

export const makeTimeline = (
  checkpoints: Checkpoints,
  spanOf = (when: When): RepoEffect<Span> => spanSince(checkpoints, when),
): Timeline => {
  const { source } = checkpoints
  const load = (files: Changes["files"], dirs: ReadonlyArray<string>, side: "before" | "after") =>
    Effect.flatMap(source.objects, (context) =>
      loadContents(
        { ...context, copies: source.copies },
        dirs,
        files.map((it) => [it.name, it[side]]),
      ),
    )
  const withContents = (
    changes: Changes | null,
    dirs: ReadonlyArray<string>,
    wanted: (path: string) => boolean,
    until: "now" | "after",
  ) =>
    Effect.gen(function* () {
      const named = changes?.files.filter(({ name }) => wanted(name)) ?? []
      const known = until === "now" ? named : yield* withoutUnsaved(named)
      const files = changes === null ? [] : yield* restorableFiles(source, { ...changes, files: known })
      const [before, after, ignored] = [
        yield* load(files, dirs, "before"),
        yield* until === "now" ? fromDisk(files) : load(files, dirs, "after"),
        new Set(changes?.ignored),
      ]
      return files.map(({ name }) => ({
        name,
        before: before.get(name) ?? null,
        after: after.get(name) ?? null,
        isIgnored: ignored.has(name),
      }))
    })
  const fromDisk = (files: Changes["files"]) =>
    tryDisk(() => {
      const disk = folderAt(source.fs, source.root)
      return new Map(files.map(({ name }) => [name, disk.read(name)]))
    })

  const since = (when: When) =>
    Effect.gen(function* () {
      const { entries, dirs } = yield* spanOf(when)
      const state = yield* tryDisk(checkpoints.state)
      const found = state && (yield* look(source, state, null))
      const unrecorded = found?.outside.at(-1)?.changes
      const rows = () => found?.rows ?? toRows(state?.files ?? NO_FILES)
      return { changes: combineAll(unrecorded ? [...entries, unrecorded] : entries), dirs, rows }
    })

  return {
    filesSince: (when, wanted) =>
      Effect.flatMap(since(when), ({ changes, dirs }) => withContents(changes, dirs, wanted, "now")),
    gapsSince: (when, paths) =>
      Effect.gen(function* () {
        const { changes, rows } = yield* since(when)
        const named = changes?.files.filter(({ name }) => paths.includes(name)) ?? []
        const { value } = yield* Feedback.collectNotices(
          changes === null ? Effect.succeed([]) : restorableFiles(source, { ...changes, files: named }),
        )
        const [now, known] = [rows(), new Set(value.map(({ name }) => name))]
        const gapAt = (path: string): ReadonlyArray<Gap> => {
          const item = itemAt(now, path)
          if (named.some(({ name }) => name === path) || item?.file?.kind === "unsaved") return ["unsaved"]
          return item?.file === undefined && item?.closed ? [item.closed] : []
        }
        return new Map(
          paths
            .filter((path) => !known.has(path))
            .flatMap((path) => [path, ...parentsOf([path])].flatMap(gapAt).map((gap) => [path, gap] as const)),
        )
      }),
    filesOf: (id, wanted) =>
      Effect.gen(function* () {
        const steps = yield* tryDisk(() => listSteps(checkpoints))
        const at = yield* positionOf(steps, id)
        const group = steps[at]?.read()?.group?.id
        const parts = steps
          .slice(0, at + 1)
          .filter((step, index) => index === at || (group && step.dirs.length > 0 && step.read()?.group?.id === group))
        const { entries, dirs } = yield* readSpan(parts)
        const changes = combineAll(entries)
        const files = yield* withContents(changes, dirs, wanted, "after")
        return { files, head: { before: changes?.head.before.id ?? null, after: changes?.head.after.id ?? null } }
      }),
  }
}
