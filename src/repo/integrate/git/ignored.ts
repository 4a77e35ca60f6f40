// git overwrites ignored files in a rebase and, despite `--no-overwrite-ignore`, in any merge but a fast-forward.

import * as Effect from "effect/Effect"
import { ignoredFiles } from "../../../git/ignores.js"
import { fromRaw } from "../../../git/rawPaths.js"
import { addedFiles, filesAddedOnTheWay, writtenFiles } from "../../../git/treeChanges.js"
import { occupied } from "../../disk.js"
import type { Context } from "../../git/context.js"
import { listed } from "../../messages.js"
import { parentsOf } from "../../paths.js"
import { repoError } from "../../RepoError.js"

/** Refuses if creating these files would replace an ignored one: at their own path, under it, or above it. */
export const requireRoom = (context: Context, created: Iterable<string>) =>
  Effect.gen(function* () {
    const taken = yield* occupied(context.fs, context.client.root, new Set(Array.from(created, fromRaw)))
    if (taken.length === 0) return
    const replaced = new Set(taken)
    const lost = (yield* ignoredFiles(context.git, taken))
      .map(fromRaw)
      // A repository inside this one is listed with a slash, and stays where a submodule is added.
      .filter((path) => !path.endsWith("/") && [path, ...parentsOf([path])].some((it) => replaced.has(it)))
    if (lost.length > 0)
      yield* repoError("Dirty", `Ignored files would be overwritten; move ${listed(lost)} aside first.`)
  })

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
