// Which of the working copy's changes some paths and hunks stand for, and how they become a commit of their own.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { fromRaw } from "../../../git/rawPaths.js"
import { editTree } from "../../../git/treeObjects.js"
import { fill, untrack } from "../../../jj/history.js"
import * as Feedback from "../../../process/Feedback.js"
import type { Answer } from "../../common.js"
import { requireUnmarked } from "../../conflicts/jj/markers.js"
import type { ChangeOptions } from "../../hunks/hunks.js"
import { piecesOfChange } from "../../hunks/jj.js"
import { choose, editsFor } from "../../hunks/pieces.js"
import { unrecordable } from "../../jj/attributes.js"
import type { Context, Writer } from "../../jj/context.js"
import { locate, type Position, touched } from "../../jj/position.js"
import { importTree } from "../../jj/trees.js"
import { listed, quoted } from "../../messages.js"
import { covering, parentsOf } from "../../paths.js"
import { repoError } from "../../RepoError.js"
import { type Reader, treeOf } from "../../reader.js"
import { requireNoConflicts } from "../../refusals.js"
import { oldNames } from "../renames.js"

/** Changes to take from the working copy. */
export interface Selection {
  /** The head's tree with the chosen hunks, if there are any. */
  readonly tree: string | null
  /** What is taken whole. */
  readonly paths: ReadonlyArray<string>
  readonly untrack: ReadonlyArray<string>
}

/** Whether a path is one of the files, or a directory above one. */
const holds = (files: ReadonlyArray<string>): ((path: string) => boolean) => {
  const all = new Set([".", ...files, ...parentsOf(files)])
  return (path) => all.has(path)
}

/** Tracks the new files at these paths that jj declined to snapshot, and gives the position after that. */
export const trackNamed = (writer: Writer, position: Position, paths: ReadonlyArray<string>): Answer<Position> => {
  const { untracked } = position.status
  const skipped = [...untracked.filter(covering(paths)), ...paths.filter(covering(untracked))]
  return skipped.length === 0
    ? Effect.succeed(position)
    : Effect.zipRight(writer.jj.files.track(skipped), locate(writer))
}

/** jj would make an empty commit of paths that match nothing. */
const requireKnown = ({ jj, view, fs }: Context, unchanged: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const isKnown = holds(unchanged.length === 0 ? [] : yield* view.files.list({ paths: unchanged }))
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
export const selectPaths = (writer: Writer, start: Position, paths: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const chosen = covering(paths)
    yield* requireNoConflicts(start.conflicts.filter(chosen))
    yield* requireUnmarked(writer, start, start.status.resolved.filter(chosen))
    const position = yield* trackNamed(writer, start, paths)
    const { changes } = position.status
    const changed = touched(changes).filter(chosen).sort()
    const isChanged = holds(changed)
    yield* requireKnown(
      writer,
      paths.filter((path) => !isChanged(path)),
    )

    const written = changes.filter(({ path, kind }) => kind !== "deleted" && chosen(path)).map(({ path }) => path)
    const leftOut = yield* unrecordable(writer, start.head, written, paths)
    const renames = changes.filter(({ path, kind }) => kind === "renamed" && !leftOut.has(path))
    const extra = yield* oldNames(renames, chosen)
    const files = [...changed.filter((path) => !leftOut.has(path)), ...extra].sort()
    if (files.length === 0) return yield* repoError("NothingToCommit", `Nothing has changed in ${listed(paths)}.`)
    return { position, files, paths: leftOut.size === 0 ? [...paths, ...extra] : files }
  })

const withHunks = (context: Context, { head, status }: Position, reader: Reader, hunks: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const choice = yield* choose(yield* piecesOfChange(context, status.workingCopy), hunks)
    const edits = yield* editsFor(reader.store, choice)
    const written = [...edits].flatMap(([path, entry]) => (entry === null ? [] : fromRaw(path)))
    yield* unrecordable(context, head, written, written)
    return yield* editTree(reader.store, yield* treeOf(reader, head), edits)
  })

/** What the options select, and the position once all of that is tracked. */
export const selectChanges = (
  writer: Writer,
  start: Position,
  reader: Reader,
  { paths = [], hunks = [], untrack = [] }: ChangeOptions,
): Answer<Selection & { readonly position: Position }> =>
  Effect.gen(function* () {
    const whole = paths.length === 0 ? { position: start, paths } : yield* selectPaths(writer, start, paths)
    const tree = hunks.length === 0 ? null : yield* withHunks(writer, whole.position, reader, hunks)
    return { position: whole.position, paths: whole.paths, tree, untrack }
  })

/** Makes a selection a new commit below the working copy, whose files stay as they are throughout. */
export const carve = (writer: Writer, reader: Reader, { tree, paths, untrack }: Selection): Answer<void> =>
  Effect.gen(function* () {
    const { jj } = writer
    yield* jj.new({ before: "@", edit: false })
    if (tree !== null) yield* fill(jj, { from: yield* importTree(writer, reader, tree), into: "@-" })
    if (paths.length > 0) yield* fill(jj, { from: "@", into: "@-", paths })
    if (untrack.length > 0) yield* fill(jj, { from: "root()", into: "@-", paths: untrack })
  })

/** Takes paths that have left the commits out of the working copy's own. */
export const forget = ({ jj }: Writer, paths: ReadonlyArray<string>): Answer<void> =>
  Effect.flatMap(
    Effect.filter(paths, (path) => untrack(jj, [path]), { negate: true }),
    (tracked) =>
      tracked.length === 0
        ? Effect.void
        : Feedback.notice(`${listed(tracked)} is not ignored, so jj shows it as a new file in the working copy.`),
  )
