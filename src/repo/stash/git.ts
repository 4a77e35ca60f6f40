// git's own stash. Entries are built here, because `git stash push` with paths also takes in everything that is staged,
// and fails on a staged deletion and on an intent to add.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { type Change, changes } from "../../git/changes.js"
import { setEntries, writeTree } from "../../git/indexFile.js"
import { SUBMODULE } from "../../git/modes.js"
import { fromRaw, toRaw } from "../../git/rawPaths.js"
import { storeStash } from "../../git/stash.js"
import { changedEntries } from "../../git/treeChanges.js"
import { isMergeConflict } from "../../process/ProcessError.js"
import type { Answer } from "../common.js"
import { typeAt } from "../disk.js"
import { type Context, currentBranch } from "../git/context.js"
import { changedPaths, discard, requireUnedited, treeWith } from "../git/edits.js"
import { explained } from "../git/errors.js"
import { requireReady } from "../git/recover.js"
import { resolve } from "../git/revisions.js"
import { requireRoom } from "../git/room.js"
import { overlapping } from "../paths.js"
import { saveFiles } from "../undo/recording.js"
import {
  nothingToStash,
  pickStash,
  type Stash,
  type Stashed,
  type StashReads,
  type StashWrites,
  stashMessage,
  type Unstashed,
} from "./stash.js"

const names = (paths: Iterable<string>) => Array.from(new Set(paths), fromRaw).sort()

/** The changes that a stash can hold: none of a submodule or another repository. */
export const stashable = ({ client, fs, git }: Context): Answer<ReadonlyArray<Change>> =>
  Effect.flatMap(changes(git, []), (all) =>
    Effect.filter(all, ({ path, entry, unstaged }) =>
      unstaged
        ? Effect.map(typeAt(fs, join(client.root, fromRaw(path))), (type) => type !== "Directory")
        : Effect.succeed(entry?.mode !== SUBMODULE),
    ),
  )

/** Puts some changes in the stash, and only then takes them off the disk. */
export const putAside = (
  context: Context,
  head: string,
  selected: ReadonlyArray<Change>,
  message: string,
): Answer<Stashed> =>
  Effect.gen(function* () {
    const { git } = context
    const paths = new Set(selected.map(({ path }) => path))
    yield* saveFiles(paths)
    const staged = (yield* changedEntries(git, head, yield* writeTree(git)))
      .filter(({ path }) => paths.has(path))
      .map(({ path, ...entry }): Change => ({ path, entry, unstaged: false, tracked: true, index: null }))
    const [tracked, untracked] = [selected.filter((it) => it.tracked), selected.filter((it) => !it.tracked)]
    // The whole comes first, so that a file that is saved meanwhile stops the removal.
    const whole = yield* treeWith(context, head, selected)
    const trees = {
      index: yield* treeWith(context, head, staged),
      tracked: untracked.length === 0 ? whole : yield* treeWith(context, head, tracked),
      untracked: untracked.length === 0 ? null : yield* treeWith(context, null, untracked),
    }
    const id = yield* Effect.uninterruptible(
      Effect.zipLeft(storeStash(git, { head, message, ...trees }), discard(context, head, selected, whole)),
    )
    return { id, message, paths: names(paths) }
  })

const pathsOf = (context: Context, { id }: Stash) =>
  Effect.gen(function* () {
    const untracked = yield* context.client.resolveCommit(`${id}^3`)
    return [
      ...(yield* changedPaths(context, `${id}^1`, id)),
      ...(yield* changedPaths(context, `${id}^1`, `${id}^2`)),
      ...(untracked === null ? [] : yield* changedPaths(context, null, untracked)),
    ]
  })

/** Stages what was staged, where the head has not changed that file since. `git stash apply --index` unstages the rest. */
const restage = (context: Context, id: string, paths: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const { git } = context
    const moved = new Set(yield* changedPaths(context, `${id}^1`, "HEAD"))
    const own = new Set(paths)
    const differing = yield* changedEntries(git, yield* writeTree(git), `${id}^2`)
    yield* setEntries(
      git,
      differing.filter(({ path }) => own.has(path) && !moved.has(path)),
    )
  })

/** Applies a stash, and drops it unless it conflicts. */
export const bringBack = (context: Context, stash: Stash): Answer<Unstashed> =>
  Effect.gen(function* () {
    const { client } = context
    const paths = yield* pathsOf(context, stash)
    yield* Effect.zipRight(requireUnedited(context, paths), requireRoom(context, paths))
    yield* saveFiles(paths)
    const result = { ...stash, paths: names(paths) }
    const apply = Effect.gen(function* () {
      yield* Effect.catchIf(client.stashApply(stash.id), isMergeConflict, () => Effect.void)
      const conflicts = yield* client.unmerged
      if (conflicts.length > 0) return { outcome: "conflicts" as const, ...result, conflicts }
      yield* Effect.zipRight(restage(context, stash.id, paths), client.stashDrop(stash.id))
      return { outcome: "applied" as const, ...result, conflicts }
    })
    return yield* Effect.uninterruptible(apply)
  })

/** The stash, on git. */
export const gitStash = (context: Context): StashReads & StashWrites => {
  const { client } = context
  const ready = requireReady(context)
  return {
    stashes: client.bare ? Effect.succeed([]) : explained(client.stashes),
    stash: ({ paths = [], message } = {}) =>
      Effect.gen(function* () {
        yield* ready
        const head = yield* resolve(client, "HEAD")
        const isWanted = overlapping(paths.length === 0 ? ["."] : paths.map(toRaw))
        const selected = (yield* stashable(context)).filter(({ path }) => isWanted(path))
        if (selected.length === 0) return yield* nothingToStash()
        return yield* putAside(context, head, selected, stashMessage(yield* currentBranch(context), message))
      }),
    unstash: ({ id, discard } = {}) =>
      Effect.gen(function* () {
        const stash = yield* pickStash(yield* client.stashes, id)
        if (!discard) return yield* Effect.zipRight(ready, bringBack(context, stash))
        const paths = names(yield* pathsOf(context, stash))
        yield* client.stashDrop(stash.id)
        return { outcome: "discarded", ...stash, paths, conflicts: [] }
      }),
  }
}
