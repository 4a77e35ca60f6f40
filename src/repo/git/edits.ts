// Taking chosen changes out of the index and the files, and leaving every other edit as it is. Paths are raw.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import { type Change, changes } from "../../git/changes.js"
import { switchTrees } from "../../git/checkout.js"
import { refreshIndex, writeTree } from "../../git/indexFile.js"
import { ABSENT } from "../../git/modes.js"
import { fromRaw, toRaw } from "../../git/rawPaths.js"
import { changedEntries } from "../../git/treeChanges.js"
import * as Feedback from "../../process/Feedback.js"
import type { Answer } from "../common.js"
import { overlapping } from "../paths.js"
import { type Failure, RepoError } from "../RepoError.js"
import { editsInTheWay } from "../refusals.js"
import type { Context } from "./context.js"
import { toRepoError } from "./errors.js"
import { scratchIndex, stageChanges } from "./scratchIndex.js"

/** The tree of a commit, or of nothing, with some changes as they are on disk. */
export const treeWith = (context: Context, base: string | null, selected: ReadonlyArray<Change>): Answer<string> =>
  Effect.scoped(Effect.flatMap(scratchIndex(context, base, selected), (env) => writeTree(context.git, env)))

/** The paths that differ between two commits or trees. */
export const changedPaths = ({ git }: Context, from: string | null, to: string): Answer<ReadonlyArray<string>> =>
  Effect.map(changedEntries(git, from, to), (entries) => entries.map(({ path }) => path))

/** Makes changed paths as the head commit has them. It refuses if one has changed again since `tree` was made of them. */
export const discard = ({ git }: Context, head: string, selected: ReadonlyArray<Change>, tree: string): Answer<void> =>
  Effect.gen(function* () {
    yield* stageChanges(git, selected)
    yield* refreshIndex(git)
    yield* switchTrees(git, tree, head)
  }).pipe(Effect.uninterruptible)

/** Refuses if one of these paths has an uncommitted change. */
export const requireUnedited = ({ git }: Context, paths: ReadonlyArray<string>): Answer<void> =>
  Effect.gen(function* () {
    const edited = (yield* changes(git, [])).map(({ path }) => path).filter(overlapping(paths))
    if (edited.length > 0) return yield* editsInTheWay([...new Set(edited)].map(fromRaw))
  })

/**
 * Removes what a checkout or merge that was cut short has written. `theirs` is the commit that it was bringing in, and
 * `result` the tree that it would have ended with. A file with any other content is someone's edit, and stays.
 */
export const removeHalfWritten = (context: Context, head: string, theirs: string, result: Answer<string>) =>
  Effect.gen(function* () {
    const { client, git } = context
    const reach = new Set(yield* changedPaths(context, head, theirs))
    const dirty = (yield* changes(git, [])).filter(({ path }) => reach.has(path))
    if (dirty.length === 0) return
    const tree = yield* result
    const written = new Set(yield* changedPaths(context, head, tree))
    const onDisk = yield* changedEntries(git, tree, yield* treeWith(context, head, dirty))
    // git removes a file before it writes the new one.
    const edited = new Set(onDisk.filter(({ mode }) => mode !== ABSENT).map(({ path }) => path))
    const unmerged = new Set((yield* client.unmerged).map(({ path }) => toRaw(path)))
    const own = dirty.filter(({ path }) => unmerged.has(path) || (written.has(path) && !edited.has(path)))
    if (own.length > 0) yield* discard(context, head, own, yield* treeWith(context, head, own))
  })

/** Whether git refused before it changed anything. What the index holds then is another program's work. */
export const wasRefused = (cause: Cause.Cause<Failure>): boolean =>
  Array.from(Cause.failures(cause), (error) => toRepoError(error)).some(
    (error) => error instanceof RepoError && error.reason !== "Rejected" && error.reason !== "Invalid",
  )

/** Cleans up after a write that does not end in an answer, and says so if that fails too. */
export const orTakeBack = <A, E extends Failure>(
  write: Effect.Effect<A, E>,
  takeBack: (cause: Cause.Cause<Failure>) => Answer<unknown>,
): Effect.Effect<A, E> =>
  Effect.onError(write, (cause) =>
    Effect.catchAll(takeBack(cause), ({ message }) => Feedback.notice(`It could not be taken back: ${message}`)),
  )
