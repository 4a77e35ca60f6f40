// Which changes some paths, hunks and untracked files stand for, and the scratch index that commits them.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import { covering, parentsOf } from "../../../files/relativePaths.js"
import { whyUntrackable } from "../../../git/client/ignores.js"
import { changedSubmodules, deletionOf, type PathChange } from "../../../git/plumbing/changes.js"
import { setEntries } from "../../../git/plumbing/indexFile.js"
import { isUnmerged } from "../../../git/plumbing/indexState.js"
import { fromRaw, toRaw } from "../../../git/plumbing/rawPaths.js"
import { differences, type Edits, editsOf, editTree } from "../../../git/plumbing/treeObjects.js"
import * as Feedback from "../../../process/Feedback.js"
import type { RepoEffect } from "../../common.js"
import { refuseMarkers } from "../../conflicts/git/stages.js"
import { type GitContext, requireIdle } from "../../git/context.js"
import { indexRows, scratchIndex } from "../../git/scratchIndex.js"
import { noticeHidden, uncommitted } from "../../git/uncommitted.js"
import { uncommittedHunks } from "../../hunks/git.js"
import type { ChangeOptions } from "../../hunks/hunks.js"
import { choose, diskEdits } from "../../hunks/select.js"
import { listed, listedRaw, quoted, repoError } from "../../RepoError.js"
import { treeOf } from "../../reader.js"
import type { WorkingCopy } from "../../transaction/workingCopy.js"
import type { CommitFields } from "../commit.js"
import { oldNames, requireInCommit } from "../paths.js"

const uncovered = (paths: ReadonlyArray<string>, files: ReadonlyArray<string>): ReadonlyArray<string> => {
  const covered = new Set([...files, ...parentsOf(files)])
  return paths.filter((path) => path !== "." && !covered.has(toRaw(path)))
}

/** A named path without changes is fine if it is tracked; otherwise the commit would lack something that was meant. */
const requireTracked = (context: WorkingCopy, unchanged: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const index = yield* context.index(unchanged.map(toRaw))
    const tracked = [...index].flatMap(([path, { stages }]) => (stages.length > 0 ? [path] : []))
    const [path] = uncovered(unchanged, tracked)
    if (path === undefined) return
    const exists = yield* Effect.isSuccess(context.fs.access(join(context.client.root, path)))
    const excluded = yield* whyUntrackable(context.git, path)
    if (excluded === "inSubmodule") {
      return yield* repoError(
        "Invalid",
        `${quoted(path)} is in a submodule; commit it there, and then the submodule here.`,
      )
    }
    return yield* exists && excluded === "ignored"
      ? repoError("Invalid", `${quoted(path)} is ignored; leave it out, or change the ignore rules to commit it.`)
      : repoError(
          "UnknownPath",
          `${quoted(path)} matches no file of this repository; check the path against the status.`,
        )
  })

/** A commit records which commit a submodule is at, and nothing of the edits in it. */
const refuseEditsInSubmodules = (
  context: GitContext,
  paths: ReadonlyArray<string>,
  isNamed: (path: string) => boolean,
) =>
  Effect.gen(function* () {
    const path = (yield* changedSubmodules(context.git, paths)).find(isNamed)
    if (path === undefined) return
    return yield* repoError(
      "NothingToCommit",
      `The changes are inside the submodule ${quoted(fromRaw(path))}; commit them there, and then the submodule here.`,
    )
  })

/** git would record a repository or worktree inside this one as a submodule that nobody can fetch. */
const withoutRepositories = (changed: ReadonlyArray<PathChange>, named: ReadonlySet<string>) =>
  Effect.gen(function* () {
    const inner = changed.flatMap(({ path }) => (path.endsWith("/") ? [path.slice(0, -1)] : []))
    const meant = inner.find((path) => named.has(path))
    if (meant !== undefined) {
      return yield* repoError(
        "Invalid",
        `${quoted(fromRaw(meant))} is another repository; add it with git submodule add.`,
      )
    }
    if (inner.length > 0) yield* Feedback.notice(`Other repositories were left out: ${listedRaw(inner)}.`)
    return changed.filter(({ path }) => !path.endsWith("/"))
  })

/** git lists a file that `git rm --cached` removed twice. The removal is what was meant. */
const withoutUntracked = (changed: ReadonlyArray<PathChange>) =>
  Effect.gen(function* () {
    const removed = new Set(changed.filter(({ index }) => index === "deleted").map(({ path }) => path))
    const staying = new Set(changed.filter(({ path, tracked }) => !tracked && removed.has(path)))
    if (staying.size > 0) {
      const names = listed(Array.from(staying, ({ path }) => fromRaw(path)))
      yield* Feedback.notice(
        `${names} left the repository, as the index said, and stayed on disk; commit again to track.`,
      )
    }
    return changed.filter((change) => !staying.has(change))
  })

/** Only the whole status shows a rename, so it is read only if the index has gained or lost a selected path. */
const restOfRenames = (
  { client }: GitContext,
  selected: ReadonlyArray<PathChange>,
  isNamed: (path: string) => boolean,
) =>
  Effect.gen(function* () {
    if (selected.every(({ index }) => index === null)) return []
    const { head, entries } = yield* client.status()
    const renames = entries.filter(({ index, worktree }) => index === "renamed" || worktree === "renamed")
    const missing = yield* oldNames(renames, (path) => isNamed(toRaw(path)))
    return head === null ? [] : missing.map((path) => deletionOf(toRaw(path), head))
  })

/** The error for paths that hold nothing to commit. */
export const nothingIn = (paths: ReadonlyArray<string>) =>
  repoError("NothingToCommit", `Nothing has changed in ${listed(paths)}; name a changed file.`)

/** The changes that a commit of these paths holds. It refuses paths that would be left out, and conflict markers. */
const selectChanges = (
  context: WorkingCopy,
  paths: ReadonlyArray<string>,
  allowEmpty = false,
): RepoEffect<ReadonlyArray<PathChange>> =>
  Effect.gen(function* () {
    const named = new Set(paths.map(toRaw))
    const isNamed = covering([...named])
    const found = yield* uncommitted(context, paths)
    const index = [...(yield* context.index(named)).values()]
    if (index.some(({ stages, wasConflicted }) => wasConflicted || isUnmerged(stages))) {
      yield* refuseMarkers(context, "disk", (path) => isNamed(toRaw(path)))
    }
    yield* Effect.zipRight(requireIdle(context), noticeHidden(found))
    const covered = found.changed
    const selected = yield* Effect.flatMap(withoutRepositories(covered, named), withoutUntracked)
    const changedPaths = covered.map(({ path }) => path)
    yield* requireTracked(context, uncovered(paths, changedPaths))
    if (selected.length === 0 && !allowEmpty)
      yield* Effect.zipRight(refuseEditsInSubmodules(context, paths, isNamed), nothingIn(paths))
    return [...selected, ...(yield* restOfRenames(context, selected, isNamed))]
  })

const NONE: Edits = new Map()

/** The files with only the chosen hunks, and the same files as they are on disk. Files under `paths` are skipped. */
const hunkEdits = (workingCopy: WorkingCopy, head: string | null, { paths = [], hunks = [] }: ChangeOptions) =>
  Effect.gen(function* () {
    if (hunks.length === 0) return { chosen: NONE, onDisk: NONE }
    const { fileHunks, editsFor } = yield* uncommittedHunks(workingCopy, head)
    const isNamed = covering(paths)
    const choice = new Map([...(yield* choose(fileHunks, hunks))].filter(([{ file }]) => !isNamed(fromRaw(file.path))))
    const onDisk = diskEdits(choice)
    yield* refuseMarkers(workingCopy, "disk", (path) => onDisk.has(toRaw(path)))
    return { chosen: yield* editsFor(workingCopy.store, choice), onDisk }
  }).pipe(Effect.scoped)

const removals = ({ store }: WorkingCopy, head: string | null, untrack: ReadonlyArray<string>): RepoEffect<Edits> =>
  Effect.gen(function* () {
    if (untrack.length === 0) return NONE
    yield* requireInCommit({ store }, head, untrack)
    const tree = yield* treeOf({ store }, head)
    const without = yield* editTree(store, tree, new Map(untrack.map((path) => [toRaw(path), null])))
    return editsOf(yield* differences(store, tree, without))
  })

/** A scratch index with the changes, their raw paths, and the on-disk versions of the partly committed files. */
export const stageSelection = (workingCopy: WorkingCopy, head: string | null, options: Omit<CommitFields, "message">) =>
  Effect.gen(function* () {
    const { store } = workingCopy
    const { paths = [], untrack = [] } = options
    const all = yield* paths.length === 0
      ? Effect.as(requireIdle(workingCopy), [])
      : selectChanges(workingCopy, paths, options.allowEmpty)
    const { chosen, onDisk } = yield* hunkEdits(workingCopy, head, options)
    const edits = new Map([...chosen, ...(yield* removals(workingCopy, head, untrack))])
    const leaves = covering(untrack)
    const selected = all.filter(({ path }) => !leaves(fromRaw(path)))
    const scratch = yield* scratchIndex(workingCopy, head, selected)
    yield* Effect.zipRight(store.flush, setEntries(scratch, indexRows(store, edits)))
    return { scratch, taken: [...selected.map(({ path }) => path), ...edits.keys()], onDisk }
  })
