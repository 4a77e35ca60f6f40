// One step of a write, from its checks to the changes that it made.
import * as Effect from "effect/Effect"
import { refreshIndex } from "../../git/indexFile.js"
import { type Indexed, isUnmerged, readIndex, slotsOf } from "../../git/indexState.js"
import { objectId } from "../../git/objectStore.js"
import { differences, filesAt } from "../../git/treeObjects.js"
import type { Answer } from "../common.js"
import { attempt, folder } from "../folder.js"
import { parentsOf } from "../paths.js"
import { keepPrivate } from "../permissions.js"
import { treeOf } from "../reader.js"
import type { Keeping } from "../undo/journal/contents.js"
import { type Changes, type Head, isChange, noChanges } from "../undo/journal/entry.js"
import { checkouts, indexPaths, type Tools } from "./apply.js"
import { checkBranches, checkFiles, checkIndex, effectsOf } from "./check.js"
import { changesBetween, type Extent, observe, type State, sectionOf } from "./observe.js"
import { checkedOut, ownChanges } from "./ownChanges.js"
import { type Footprint, isContent, type Plan } from "./plan.js"
import { putBack } from "./rollback.js"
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

const unique = (...lists: ReadonlyArray<Iterable<string> | undefined>) => [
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

export const checkFootprint = ({ workingCopy }: Tools, given: Footprint): Answer<Checked> =>
  Effect.gen(function* () {
    const { refs = [], files = [], discards = new Set(), operation = false, worktrees = [] } = given
    const { ref } = yield* workingCopy.head
    const hidden = operation ? yield* hiddenFiles(workingCopy) : []
    const effects = effectsOf(files.map(({ path, after }) => [path, after]))
    yield* checkBranches(workingCopy, refs, { leaving: worktrees, exceptHere: operation })
    yield* checkFiles(workingCopy, effects, discards)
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

const headAfter = ({ head, refs }: Plan, now: Head): Head => {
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

/** After a step has succeeded, closes what git has opened to others. */
export const restorePermissions = (
  { writer, workingCopy, lock }: Tools,
  { before, plan, footprint }: Step,
): Answer<void> =>
  Effect.gen(function* () {
    const disk = folder(writer.client.root)
    const isExact = (path: string) => {
      const version = plan?.files?.get(path)
      return version != null && isContent(version)
    }
    const files = before.files.flatMap(([path, state]) =>
      state === null || state.kind === "link" || isExact(path) ? [] : [[path, state.mode] as const],
    )
    const directories = before.directories.flatMap(([path, mode]) =>
      mode === null || plan?.directories?.has(path) ? [] : [[path, mode] as const],
    )
    const changed = yield* attempt(() => [
      keepPrivate(disk, directories, "directory"),
      keepPrivate(disk, files, "file"),
      keepPrivate(disk, footprint.modes ?? [], "any"),
    ])
    if (!changed.includes(true)) return
    yield* Effect.ignore(lock.update(refreshIndex))
    workingCopy.forgetIndex()
  })

/** What a plan changed that has been applied whole. Only its files are read again. */
export const appliedChanges = (
  { writer, workingCopy }: Tools,
  { extent, before }: Step,
  plan: Plan,
  index: ReadonlyArray<Indexed & { readonly name: string }>,
  keeping: Keeping,
): Answer<Changes> =>
  Effect.map(observe(writer, workingCopy, { ...extent, refs: [], index: [], stash: [] }, keeping, before), (found) => {
    const named = new Set(extent.index)
    const set = index.filter(({ name }) => named.has(name))
    return changesBetween(extent, before, {
      ...found,
      head: headAfter(plan, before.head),
      refs: [...found.refs, ...(plan.refs ?? []).map(({ name, to }) => [name, to] as const)],
      stash: [...(plan.stash ?? [])],
      index: set.map(({ name, slots }) => [name, slots]),
      hidden: set.map(({ name, flags }) => [name, flags]),
    })
  })

/** The step with the paths that git changed although they were not foreseen, such as `name~HEAD` beside a conflict. */
const widened = (workingCopy: WorkingCopy, step: Step, head: Head): Answer<Step> =>
  Effect.gen(function* () {
    const { store, git } = workingCopy
    const { extent, before, footprint } = step
    if (footprint.base === undefined) return step
    const committed =
      head.id === before.head.id ? [] : yield* differences(store, footprint.base, yield* treeOf(workingCopy, head.id))
    const foreseen = new Set(extent.files)
    const paths = unique(
      committed.map(({ path }) => path),
      (yield* readIndex(git, ["--unmerged"])).keys(),
    ).filter((path) => !foreseen.has(path))
    const entries = yield* filesAt(store, footprint.base, paths)
    return {
      footprint,
      extent: { ...extent, files: [...extent.files, ...paths], index: unique(extent.index, paths) },
      before: {
        ...before,
        files: [...before.files, ...paths.map((path) => [path, checkedOut(entries.get(path))] as const)],
        index: [...paths.map((path) => [path, slotsOf(entries.get(path) ?? null)] as const), ...before.index],
      },
    }
  })

/** What a command changed, or a plan that failed. After a success, the edits that it was to spare are put back first. */
export const observedChanges = (tools: Tools, begun: Step, succeeded: boolean, keeping: Keeping): Answer<Changes> =>
  Effect.gen(function* () {
    const { writer, workingCopy } = tools
    const heads = { before: begun.before.head, now: yield* workingCopy.head }
    const ownHead =
      begun.extent.head && isChange({ before: heads.before, after: heads.now }) ? begun.footprint.head : undefined
    const head = (ownHead && (yield* ownHead(heads, succeeded))) ?? heads.before
    const { extent, before, footprint, plan } = { ...begun, ...(yield* widened(workingCopy, begun, head)) }
    const after = yield* observe(writer, workingCopy, extent, keeping, before)
    const all = changesBetween(extent, before, after)
    const own = yield* ownChanges(workingCopy, { footprint, succeeded, head, before, after }, all)
    if (plan !== undefined) return ofPlan(workingCopy, plan, all, own)

    const spared = new Set(succeeded ? footprint.spares : [])
    const only = (isWanted: (path: string) => boolean) => {
      const pick = <A extends { readonly name: string }>(some: ReadonlyArray<A>) =>
        some.filter(({ name }) => isWanted(name))
      return { files: pick(own.files), index: pick(own.index), hidden: pick(own.hidden) }
    }
    const reset = only((path) => spared.has(path))
    if (Object.values(reset).every((some) => some.length === 0)) return own
    const above = parentsOf(reset.files.map(({ name }) => name))
    const directories = own.directories?.filter(({ name }) => above.has(name))
    yield* putBack(tools, { ...noChanges(after), ...reset, directories })
    return { ...own, ...only((path) => !spared.has(path)) }
  })

/** A plan sets the index under its lock, and writes each content and ref whole, so those are its own if they are as planned. */
const ofPlan = ({ client }: WorkingCopy, plan: Plan, all: Changes, own: Changes): Changes => {
  const targets = new Map(plan.refs?.map(({ name, to }) => [name, to]))
  const judged = new Map(own.files.map((change) => [change.name, change]))
  return {
    ...own,
    refs: all.refs.filter(({ name, after }) => targets.get(name) === after),
    index: all.index,
    hidden: all.hidden,
    files: all.files.flatMap((change) => {
      const version = plan.files?.get(change.name)
      const isWritten =
        version != null &&
        isContent(version) &&
        change.after?.id === objectId(client.objectFormat, "blob", version.bytes)
      return isWritten ? change : (judged.get(change.name) ?? [])
    }),
  }
}
