// Changes are found by comparing states of the repository. File events and polling only decide when to read one.

import { join } from "node:path"
import * as Chunk from "effect/Chunk"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Files } from "../../files/Files.js"
import { parentsOf } from "../../files/relativePaths.js"
import * as Feedback from "../../process/Feedback.js"
import { type Failure, listed, repoError } from "../RepoError.js"
import type { OpLogEntry, UndoWrites } from "../undo/undo.js"
import { fileVersions } from "./contents.js"
import { fileEvents } from "./events.js"
import {
  type Change,
  changesBetween,
  type QuietReads,
  type Watchable,
  type WatchedState,
  type WatchOptions,
  workingCopyChanged,
} from "./watch.js"

// Some changes make no event: those on a network file system, or in a directory that has no watcher.
const FALLBACK_POLL = "10 seconds"
// A repository that never rests is still reported on.
const MAX_DEBOUNCES = 10
const MAX_CONFIRMATIONS = 3
// Files are dated by a clock that can be one tick behind.
const FILE_CLOCK_TICK_MILLIS = 4

/** Starts the watchers, and returns the effect that waits until the next read is due. */
const listen = (
  fs: Files,
  { root, watchDirs }: Watchable,
  quiet: QuietReads,
  debounce: Duration.DurationInput,
): Effect.Effect<Effect.Effect<void>, Failure, Scope.Scope> =>
  Effect.gen(function* () {
    const { bare } = yield* quiet.info
    const files = bare ? [] : yield* quiet.listFiles()
    const known = new Set(Array.from(parentsOf(files), (dir) => join(root, dir)))
    const { changed, refresh } = yield* fileEvents(fs, { root: bare ? null : root, known, metadata: watchDirs })
    const changesWithin = (duration: Duration.DurationInput) =>
      Effect.zipLeft(Effect.isSuccess(Effect.timeout(changed.await, duration)), changed.close)
    // The first round starts the watchers, and its read finds what happened before they ran.
    yield* changed.open
    return changesWithin(FALLBACK_POLL).pipe(
      Effect.zipRight(Effect.repeat(changesWithin(debounce), { while: (busy) => busy, times: MAX_DEBOUNCES })),
      Effect.zipRight(refresh),
    )
  })

const noticeLoss = (entry: OpLogEntry | null): Effect.Effect<void> =>
  entry?.lost.length
    ? Feedback.notice(`Work was lost: ${listed(entry.lost)}; undo ${entry.id} gets it back.`)
    : Effect.void

export const watch = (
  fs: Files,
  backend: Watchable,
  { checkpoint: take }: Pick<UndoWrites, "checkpoint">,
  { poll, debounce = "100 millis", checkpoint }: WatchOptions = {},
): Stream.Stream<Change, Failure> =>
  Effect.gen(function* () {
    if (poll !== undefined && Duration.isZero(Duration.decode(poll))) {
      return yield* repoError("Invalid", "The polling interval is not above zero; give a longer one.")
    }
    const startedAt = Date.now() - FILE_CLOCK_TICK_MILLIS
    const save = checkpoint ? Effect.flatMap(take(), ({ entry }) => noticeLoss(entry)) : Effect.void
    yield* save
    const quiet = yield* backend.quietReads
    const versionsOf = fileVersions(fs, backend.root)
    const noticeOnce = yield* Effect.cachedFunction(Feedback.notice)
    const readState: Effect.Effect<WatchedState, Failure> = Effect.gen(function* () {
      const { snapshot, paths } = yield* quiet.look
      const files = yield* versionsOf(paths)
      const branches = yield* quiet.listBranches({ sort: "name" })
      return { ...snapshot, files, branches: new Set(branches.map(({ name }) => name)) }
    }).pipe(
      Effect.retry({ times: 3, schedule: Schedule.exponential("50 millis") }),
      Feedback.collectNotices,
      Effect.flatMap(({ value, notices }) => Effect.as(Effect.forEach(notices, noticeOnce), value)),
    )

    // A read during another program's command can see an inconsistent state, so a change must be seen twice.
    const settled = (last: WatchedState, left: number): Effect.Effect<WatchedState, Failure> =>
      Effect.flatMap(readState, (next) =>
        left === 0 || changesBetween(last, next).length === 0 ? Effect.succeed(next) : settled(next, left - 1),
      )

    const first = yield* readState
    // The first look has nothing to be compared with, so only their dates tell of the edits that it already includes.
    const wasEdited = [...first.files.values()].some(({ writtenAt }) => writtenAt >= startedAt)
    const due = poll === undefined ? yield* listen(fs, backend, quiet, debounce) : Effect.sleep(poll)
    // A later checkpoint can fail for a passing reason, and the next one records what it missed.
    const saved = Effect.zipRight(
      due,
      Effect.catchAll(save, ({ message }) => noticeOnce(message)),
    )
    return Stream.mapAccumEffect(Stream.repeatEffect(saved), first, (before) =>
      Effect.map(settled(before, MAX_CONFIRMATIONS), (after) => [after, changesBetween(before, after)] as const),
    ).pipe(Stream.flattenIterables, Stream.prepend(wasEdited ? Chunk.of(workingCopyChanged(first)) : Chunk.empty()))
  }).pipe(Stream.unwrapScoped)
