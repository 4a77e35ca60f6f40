// Which of the working copy's changes some paths and hunks stand for, and how they become a commit of their own.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import { covering, parentsOf } from "../../../files/relativePaths.js"
import { toRaw } from "../../../git/plumbing/rawPaths.js"
import { type Edits, editTree, entryAt, sameEntry } from "../../../git/plumbing/treeObjects.js"
import { restoreInto, untrack } from "../../../jj/rewrite.js"
import * as Feedback from "../../../process/Feedback.js"
import type { RepoEffect } from "../../common.js"
import { requireUnmarked } from "../../conflicts/jj/markers.js"
import { uncommittedHunks } from "../../hunks/jj.js"
import { choose, editsFor } from "../../hunks/select.js"
import { storedByGit } from "../../jj/attributes.js"
import type { JjContext, JjWriter } from "../../jj/context.js"
import { type Position, touchedPaths, writtenPaths } from "../../jj/position.js"
import { importTree } from "../../jj/trees.js"
import { listed, quoted, repoError } from "../../RepoError.js"
import { filesInCommit, type Reader, treeOf } from "../../reader.js"
import { requireNoConflicts } from "../../refusals.js"
import type { CommitFields } from "../commit.js"
import { oldNames } from "../paths.js"

/** Changes to take from the working copy. */
export interface Selection {
  /** The head's tree with the chosen hunks and with the files that git converts, if there are any. */
  readonly tree: string | null
  /** What is taken whole. */
  readonly paths: ReadonlyArray<string>
  readonly untrack: ReadonlyArray<string>
}

/** Whether a path is one of the files, or a directory above one. */
const isFileOrParent = (files: ReadonlyArray<string>): ((path: string) => boolean) => {
  const all = new Set([".", ...files, ...parentsOf(files)])
  return (path) => all.has(path)
}

/** Tracks the new files at these paths that jj declined to snapshot, and gives the position after that. */
export const trackPaths = (
  writer: JjWriter,
  position: Position,
  paths: ReadonlyArray<string>,
): RepoEffect<Position> => {
  const { untracked } = position.status
  const skipped = [...untracked.filter(covering(paths)), ...paths.filter(covering(untracked))]
  return skipped.length === 0
    ? Effect.succeed(position)
    : Effect.zipRight(writer.jj.files.track(skipped), writer.locateAsGit)
}

/** jj would make an empty commit of paths that match nothing. */
const requireKnown = ({ jj, view, fs }: JjContext, unchanged: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const isKnown = isFileOrParent(unchanged.length === 0 ? [] : yield* view.files.list({ paths: unchanged }))
    const unknown = unchanged.find((path) => !isKnown(path))
    if (unknown === undefined) return
    return yield* (yield* Effect.isSuccess(fs.access(join(jj.root, unknown))))
      ? repoError(
          "Invalid",
          `${quoted(unknown)} is ignored, empty or outside the sparse patterns; leave it out, or change those rules.`,
        )
      : repoError("UnknownPath", `${quoted(unknown)} matches no file; check the path against the status.`)
  })

/** The changed files that `paths` stand for, and a list of paths that selects exactly those. */
const selectPaths = (
  writer: JjWriter,
  start: Position,
  reader: Reader,
  paths: ReadonlyArray<string>,
  allowEmpty: boolean,
) =>
  Effect.gen(function* () {
    const chosen = covering(paths)
    yield* requireNoConflicts(start.conflicts.filter(chosen))
    yield* requireUnmarked(writer, start, start.status.resolved.filter(chosen))
    const position = yield* trackPaths(writer, start, paths)
    const { changes } = position.status
    const changed = touchedPaths(changes).filter(chosen).sort()
    const isChanged = isFileOrParent(changed)
    const unchanged = paths.filter((path) => !isChanged(path))
    yield* requireKnown(writer, unchanged)

    const stored = yield* storedByGit(writer, position, writtenPaths(changes).filter(chosen), { toCommit: true })
    const committed = stored.size === 0 ? stored : yield* filesInCommit(reader, start.head, stored.keys())
    const converted: Edits = new Map(
      [...stored].filter(([path, entry]) => !sameEntry(entry, committed.get(path) ?? null)),
    )
    const isChangedForGit = (path: string) => !stored.has(toRaw(path)) || converted.has(toRaw(path))
    const renames = changes.filter(({ kind }) => kind === "renamed")
    const extra = yield* oldNames(renames, chosen)
    const files = [...changed.filter(isChangedForGit), ...extra].sort()
    if (files.length === 0 && allowEmpty) return { position, files, paths: [], converted }
    if (files.length === 0) return yield* repoError("NothingToCommit", `Nothing has changed in ${listed(paths)}.`)
    const asIs = stored.size === 0 ? [...paths, ...extra] : files.filter((path) => !stored.has(toRaw(path)))
    return { position, files, paths: asIs, converted }
  })

/** What the options select, the changed files among what is taken whole, and the position once all is tracked. */
export const selectChanges = (
  writer: JjWriter,
  start: Position,
  reader: Reader,
  { paths = [], hunks = [], untrack = [], allowEmpty = false }: Omit<CommitFields, "message">,
): RepoEffect<Selection & { readonly files: ReadonlyArray<string>; readonly position: Position }> =>
  Effect.gen(function* () {
    const { converted, ...whole } =
      paths.length === 0
        ? { position: start, files: [], paths, converted: [] }
        : yield* selectPaths(writer, start, reader, paths, allowEmpty)
    const parts =
      hunks.length === 0
        ? []
        : yield* editsFor(reader.store, yield* choose(yield* uncommittedHunks(writer, whole.position), hunks))
    const edits = new Map([...parts, ...converted])
    const tree = edits.size === 0 ? null : yield* editTree(reader.store, yield* treeOf(reader, start.head), edits)
    return { ...whole, tree, untrack }
  })

/** The tree that a selection's commit will have. */
export const treeWith = (
  reader: Reader,
  { head, status }: Position,
  { tree, paths, untrack }: Selection,
): RepoEffect<string> =>
  Effect.gen(function* () {
    const { store } = reader
    const files = yield* treeOf(reader, status.workingCopy.id)
    const taken = yield* Effect.forEach(paths.map(toRaw), (path) =>
      Effect.map(entryAt(store, files, path), (entry) => [path, entry] as const),
    )
    const whole = yield* editTree(store, tree ?? (yield* treeOf(reader, head)), new Map(taken))
    return yield* editTree(store, whole, new Map(untrack.map((path) => [toRaw(path), null])))
  })

/** Makes a selection a new commit below the working copy, whose files stay as they are throughout. */
export const commitSelection = (
  writer: JjWriter,
  reader: Reader,
  { tree, paths, untrack }: Selection,
): RepoEffect<void> =>
  Effect.gen(function* () {
    const { jj } = writer
    yield* jj.new({ before: "@", edit: false })
    if (tree !== null) yield* restoreInto(jj, { from: yield* importTree(writer, reader, tree), into: "@-" })
    if (paths.length > 0) yield* restoreInto(jj, { from: "@", into: "@-", paths })
    if (untrack.length > 0) yield* restoreInto(jj, { from: "root()", into: "@-", paths: untrack })
  })

/** Untracks, in the working-copy commit, paths that were removed from its ancestors. */
export const untrackInWorkingCopy = ({ jj }: JjWriter, paths: ReadonlyArray<string>): RepoEffect<void> =>
  Effect.flatMap(
    Effect.filter(paths, (path) => untrack(jj, [path]), { negate: true }),
    (tracked) =>
      tracked.length === 0
        ? Effect.void
        : Feedback.notice(`${listed(tracked)} is not ignored, so jj shows it as a new file in the working copy.`),
  )
