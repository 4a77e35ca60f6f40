// git overwrites ignored files in a rebase and, despite `--no-overwrite-ignore`, in any merge but a fast-forward.

import * as Effect from "effect/Effect"
import { addedFiles, filesAddedOnTheWay, writtenFiles } from "../../../git/treeChanges.js"
import type { Context } from "../../git/context.js"
import { requireRoom } from "../../git/room.js"

/** A merge creates the files that only `source` has, unless it left them alone and the head deleted them. */
export const requireRoomToMerge = (context: Context, head: string, source: string, base: string) =>
  Effect.gen(function* () {
    const [absent, changed] = yield* Effect.all(
      [addedFiles(context.git, head, source), writtenFiles(context.git, base, source)],
      { concurrency: 2 },
    )
    const theirs = new Set(changed)
    yield* requireRoom(
      context,
      absent.filter((path) => theirs.has(path)),
    )
  })

/** A rebase checks out `onto` and then each commit, so it also creates the files that a later commit deletes. */
export const requireRoomToRebase = (context: Context, head: string, onto: string) =>
  Effect.gen(function* () {
    const [absent, passing] = yield* Effect.all(
      [addedFiles(context.git, head, onto), filesAddedOnTheWay(context.git, onto, head)],
      { concurrency: 2 },
    )
    yield* requireRoom(context, [...absent, ...passing])
  })

/** The same for a rebase of several branches, which need not hold the head. */
export const requireRoomToRestack = (
  context: Context,
  head: string,
  bases: ReadonlyArray<string>,
  tips: ReadonlyArray<string>,
) =>
  Effect.gen(function* () {
    const absent = yield* Effect.forEach(bases, (base) => addedFiles(context.git, head, base))
    const passing = yield* Effect.forEach(tips, (tip) => filesAddedOnTheWay(context.git, bases[0] ?? head, tip))
    yield* requireRoom(context, [...absent, ...passing].flat())
  })
