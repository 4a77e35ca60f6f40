// Checks a footprint or a plan, and works out what to observe for it.

import * as Effect from "effect/Effect"
import { entryIn, isUnmerged } from "../../git/indexState.js"
import type { Answer } from "../common.js"
import { attempt, folderAt } from "../folder.js"
import { overlapping } from "../paths.js"
import { filesInCommit } from "../reader.js"
import { type Head, isChange, limits } from "../undo/journal/entry.js"
import { checkouts, indexPaths, type TransactionContext } from "./apply.js"
import { checkBranches, checkFiles, checkIndex, checkSubmodules, obstaclesTo, pathActions } from "./check.js"
import { type Extent, type Observed, sectionOf } from "./observe.js"
import type { Footprint, Plan } from "./plan.js"
import { editedPaths, type WorkingCopy } from "./workingCopy.js"

/** A step that has passed its checks. A plan has a footprint too, for the case that it fails halfway. */
export interface CheckedStep {
  readonly extent: Extent
  readonly footprint: Footprint
  readonly plan?: Plan
  /** The paths that are saved only in case the step fails. */
  readonly precautions?: ReadonlySet<string>
}

/** A step with the state that it started from. */
export interface StartedStep extends CheckedStep {
  readonly before: Observed
}

export const distinct = (...lists: ReadonlyArray<Iterable<string> | undefined>) => [
  ...new Set(lists.flatMap((list) => [...(list ?? [])])),
]

/** What a hard reset would destroy: every edit, even one hidden from git, and whatever has replaced a tracked file. */
const atRiskOfReset = (workingCopy: WorkingCopy, when: Footprint["resets"]) =>
  Effect.gen(function* () {
    const { client, fs } = workingCopy
    const edited = yield* editedPaths(workingCopy)
    const index = yield* workingCopy.index(edited)
    const committed = yield* filesInCommit(workingCopy, (yield* workingCopy.head).id, edited)
    const versions = edited.flatMap((path) =>
      [committed.get(path) ?? null, entryIn(index.get(path)?.slots)].map((entry) => [path, entry] as const),
    )
    const disk = folderAt(fs, client.root)
    // A merge saves the edits that it sees, so a large file is not worth a second copy.
    const isLeftToGit = (path: string) =>
      when === "onFailure" &&
      index.get(path)?.flags.length === 0 &&
      (disk.stat(path)?.size ?? 0) > limits.bytesOfCleanFile
    return yield* attempt(() =>
      distinct(edited, obstaclesTo(disk, pathActions(versions))).filter((path) => !isLeftToGit(path)),
    )
  })

export const checkFootprint = ({ writer, workingCopy }: TransactionContext, given: Footprint): Answer<CheckedStep> =>
  Effect.gen(function* () {
    const { refs = [], files = [], discards = new Set(), operation = false, worktrees = [] } = given
    const { ref } = yield* workingCopy.head
    const atRisk = given.resets ? yield* atRiskOfReset(workingCopy, given.resets) : []
    const effects = pathActions(files.map(({ path, after }) => [path, after]))
    yield* checkBranches(workingCopy, refs, { leaving: worktrees, exceptHere: operation })
    yield* checkFiles(workingCopy, effects, discards)
    if (given.recurses) yield* checkSubmodules(writer, files)
    const set = new Set(files.flatMap(({ path, after }) => (after === null ? [] : [path])))
    const known = distinct(effects.keys(), given.spares)
    const isNear = overlapping(known)
    // git also drops an entry that is above or under one that it removes.
    const nearby = [...(yield* workingCopy.index(known)).keys()].filter(isNear)
    yield* checkIndex(workingCopy, set, new Set(effects.keys()))
    const unknown = new Set(given.unknownFiles)
    const spares = distinct(given.spares, atRisk, nearby).filter((path) => !effects.has(path) && !unknown.has(path))
    const extent = {
      head: given.head !== undefined,
      operation,
      refs: distinct(refs, given.newRefs, given.head !== undefined && ref !== null ? [ref] : []),
      files: distinct(effects.keys(), spares, given.unknownFiles),
      index: distinct(effects.keys(), spares, given.index),
      directories: [],
      stash: [],
      config: given.config ?? [],
      worktrees,
    }
    const precautions = new Set(given.resets === "onFailure" ? spares.filter((path) => !isNear(path)) : [])
    return { extent, footprint: { ...given, spares }, precautions }
  })

/** Where a plan leaves the head. */
export const headAfter = ({ head, refs }: Plan, now: Head): Head => {
  const moved = refs?.find(({ name }) => name === now.ref)
  return head?.after ?? (moved === undefined ? now : { ref: now.ref, id: moved.to })
}

export const checkPlan = ({ workingCopy }: TransactionContext, plan: Plan): Answer<CheckedStep> =>
  Effect.gen(function* () {
    const { files = new Map(), index = new Map(), discards = new Set(), operationFiles = new Map() } = plan
    const head = yield* workingCopy.head
    const refs = (plan.refs ?? []).map(({ name }) => name)
    const worktrees = distinct(plan.worktrees?.keys())
    const [paths, written] = [indexPaths(plan), checkouts(plan)]
    yield* attempt(() => workingCopy.watch(files.keys()))
    yield* workingCopy.index([...paths, ...files.keys()])
    yield* checkBranches(workingCopy, refs, { leaving: worktrees, exceptHere: operationFiles.size > 0 })
    yield* checkFiles(workingCopy, pathActions(files), discards)
    const set = [...index].flatMap(([path, slots]) => (slots.length === 0 || isUnmerged(slots) ? [] : [path]))
    yield* checkIndex(workingCopy, new Set([...set, ...written.map(({ path }) => path)]), new Set(paths))

    const target = headAfter(plan, head)
    const ids = new Set([head.id, target.id, ...(plan.refs ?? []).map(({ to }) => to)])
    const footprint: Footprint = {
      refs,
      head: ({ now }) => Effect.succeed(ids.has(now.id) ? now : null),
      files: written.map(({ path, ...after }) => ({ path, after })),
      discards,
    }
    const extent = {
      head: isChange({ before: head, after: target }),
      operation: operationFiles.size > 0,
      refs,
      files: distinct(files.keys()),
      directories: distinct(plan.directories?.keys()),
      index: paths,
      stash: distinct(plan.stash?.keys()),
      config: distinct(Array.from(plan.config?.keys() ?? [], sectionOf)),
      worktrees,
    }
    return { extent, footprint, plan }
  })
