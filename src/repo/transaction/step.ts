// Checks a footprint or a plan, and works out what to observe for it.
import * as Effect from "effect/Effect"
import { type Indexed, isUnmerged } from "../../git/indexState.js"
import type { Answer } from "../common.js"
import { attempt, folder } from "../folder.js"
import { type Head, isChange } from "../undo/journal/entry.js"
import { checkouts, indexPaths, type Tools } from "./apply.js"
import { checkBranches, checkFiles, checkIndex, checkSubmodules, effectsOf } from "./check.js"
import { type Extent, type State, sectionOf } from "./observe.js"
import type { Footprint, Plan } from "./plan.js"
import type { WorkingCopy } from "./workingCopy.js"

/** A step that has passed its checks. A plan has a footprint too, for the case that it fails halfway. */
export interface Checked {
  readonly extent: Extent
  readonly footprint: Footprint
  readonly plan?: Plan
}

/** A step that has begun. */
export interface Step extends Checked {
  readonly before: State
}

export const unique = (...lists: ReadonlyArray<Iterable<string> | undefined>) => [
  ...new Set(lists.flatMap((list) => [...(list ?? [])])),
]

/** The files on disk whose edits git has been told to overlook. */
const hiddenFiles = ({ client, index }: WorkingCopy) =>
  Effect.flatMap(index(["."]), (all) => {
    const disk = folder(client.root)
    const isHidden = (path: string, { flags }: Indexed) =>
      flags.length > 0 && (!flags.includes("skip-worktree") || disk.stat(path) !== undefined)
    return attempt(() => [...all].flatMap(([path, indexed]) => (isHidden(path, indexed) ? [path] : [])))
  })

export const checkFootprint = ({ writer, workingCopy }: Tools, given: Footprint): Answer<Checked> =>
  Effect.gen(function* () {
    const { refs = [], files = [], discards = new Set(), operation = false, worktrees = [] } = given
    const { ref } = yield* workingCopy.head
    const hidden = operation ? yield* hiddenFiles(workingCopy) : []
    const effects = effectsOf(files.map(({ path, after }) => [path, after]))
    yield* checkBranches(workingCopy, refs, { leaving: worktrees, exceptHere: operation })
    yield* checkFiles(workingCopy, effects, discards)
    if (given.recurses) yield* checkSubmodules(writer, files)
    const spares = unique(given.spares, hidden).filter(
      (path) => !effects.has(path) && !given.unknownFiles?.includes(path),
    )
    const extent = {
      head: given.head !== undefined,
      operation,
      refs: unique(refs, given.newRefs, given.head !== undefined && ref !== null ? [ref] : []),
      files: unique(effects.keys(), spares, given.unknownFiles),
      index: unique(effects.keys(), spares, given.index),
      stash: [],
      config: given.config ?? [],
      worktrees,
    }
    return { extent, footprint: { ...given, spares } }
  })

/** Where a plan leaves the head. */
export const headAfter = ({ head, refs }: Plan, now: Head): Head => {
  const moved = refs?.find(({ name }) => name === now.ref)
  return head?.after ?? (moved === undefined ? now : { ref: now.ref, id: moved.to })
}

export const checkPlan = ({ workingCopy }: Tools, plan: Plan): Answer<Checked> =>
  Effect.gen(function* () {
    const { files = new Map(), index = new Map(), discards = new Set(), operationFiles = new Map() } = plan
    const head = yield* workingCopy.head
    const refs = (plan.refs ?? []).map(({ name }) => name)
    const worktrees = unique(plan.worktrees?.keys())
    const [paths, written] = [indexPaths(plan), checkouts(plan)]
    yield* attempt(() => workingCopy.watch(files.keys()))
    yield* workingCopy.index([...paths, ...files.keys()])
    yield* checkBranches(workingCopy, refs, { leaving: worktrees, exceptHere: operationFiles.size > 0 })
    yield* checkFiles(workingCopy, effectsOf(files), discards)
    const set = [...index].flatMap(([path, slots]) => (slots.length === 0 || isUnmerged(slots) ? [] : [path]))
    yield* checkIndex(workingCopy, new Set([...set, ...written.map(({ path }) => path)]), new Set(paths))

    const target = headAfter(plan, head)
    const ids = new Set([head.id, target.id, ...(plan.refs ?? []).map(({ to }) => to)])
    const footprint: Footprint = {
      refs,
      head: ({ now }) => Effect.succeed(ids.has(now.id) ? now : null),
      files: written.map(({ path, ...after }) => ({ path, after })),
      discards,
      modes: plan.modes,
    }
    const extent = {
      head: isChange({ before: head, after: target }),
      operation: operationFiles.size > 0,
      refs,
      files: unique(files.keys()),
      index: paths,
      stash: unique(plan.stash?.keys()),
      config: unique(Array.from(plan.config?.keys() ?? [], sectionOf)),
      worktrees,
    }
    return { extent, footprint, plan }
  })
