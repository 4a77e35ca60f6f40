// Checks a step before it runs, and works out what to observe for it. A step may not move another worktree's branch, or
// destroy work that it was not told to discard.

import { posix } from "node:path"
import * as Effect from "effect/Effect"
import { covering, overlapping, parentsOf } from "../../files/relativePaths.js"
import { ignoredFiles } from "../../git/client/ignores.js"
import { entryIn, isUnmerged } from "../../git/plumbing/indexState.js"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import { shortName } from "../../git/plumbing/refs.js"
import { SUBMODULE, sameEntry } from "../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../common.js"
import { type Folder, folderAt, isFileOrLink, tryDisk } from "../folder.js"
import { branchesInUse, type GitContext, type GitWriter, makeWriter } from "../git/context.js"
import { checkoutFootprint } from "../git/footprints.js"
import { type Head, isChange, limits } from "../journal/entry.js"
import { listedRaw, quoted, repoError } from "../RepoError.js"
import { filesInCommit } from "../reader.js"
import { checkedOutElsewhere, editsInTheWay } from "../refusals.js"
import { checkouts, indexPaths, type TransactionContext } from "./apply.js"
import { type Extent, type Observed, sectionOf } from "./observe.js"
import type { Footprint, Plan } from "./plan.js"
import { editedPaths, openWorkingCopy, type WorkingCopy } from "./workingCopy.js"

/** Refuses to move a branch that a worktree has checked out or is rebasing, unless that worktree is `leaving`. */
export const checkBranches = (
  context: GitContext,
  refs: ReadonlyArray<string>,
  options: Parameters<typeof branchesInUse>[1],
): RepoEffect<void> =>
  Effect.gen(function* () {
    const branches = refs.filter((ref) => ref.startsWith("refs/heads/"))
    const held = branches.length === 0 ? new Map<string, null>() : yield* branchesInUse(context, options)
    const ref = branches.find((name) => held.has(name))
    if (ref === undefined) return
    const [branch, path] = [shortName(ref), held.get(ref)]
    return yield* path == null
      ? repoError("InUse", `The branch ${quoted(branch)} is being rebased in a worktree; finish or abort that first.`)
      : checkedOutElsewhere(branch, path)
  })

/** What a step does at a path: it removes what is there, or may put a file or a submodule's directory there. */
export type PathActions = ReadonlyMap<string, "removal" | "file" | "directory">

/** The files and links that these actions would remove: at their paths, under them and above them. */
export const obstaclesTo = (disk: Folder, actions: PathActions): ReadonlyArray<string> => {
  const created = [...actions].flatMap(([path, action]) => (action === "removal" ? [] : [path]))
  const inside = created.flatMap((path) => (actions.get(path) === "file" ? disk.leaves(path) : []))
  return [...new Set([...actions.keys(), ...parentsOf(created), ...inside])].filter(disk.isNonDirectory)
}

/** Refuses to overwrite anything but a clean tracked file that the step names, or a file in `discards`. */
const checkFiles = (workingCopy: WorkingCopy, actions: PathActions, discards: ReadonlySet<string>): RepoEffect<void> =>
  Effect.gen(function* () {
    if (actions.size === 0) return
    const disk = folderAt(workingCopy.fs, workingCopy.client.root, [...actions.keys()])
    const repositories = yield* tryDisk(() =>
      [...actions].flatMap(([path, action]) => (action === "file" && disk.stat(`${path}/.git`) ? [path] : [])),
    )
    if (repositories.length > 0) {
      return yield* repoError(
        "Dirty",
        `Another repository would be replaced; move ${listedRaw(repositories)} aside first.`,
      )
    }
    const overwritten = yield* tryDisk(() =>
      obstaclesTo(disk, actions).filter((path) => !discards.has(path) || !isFileOrLink(disk.stat(path))),
    )
    const index = yield* workingCopy.index(actions.keys())
    const isTracked = (path: string) => (index.get(path)?.stages.length ?? 0) > 0
    const untracked = overwritten.filter((path) => !isTracked(path))
    if (untracked.length > 0) {
      const ignored = new Set(yield* ignoredFiles(workingCopy.git, untracked))
      const kind = untracked.every((path) => ignored.has(path)) ? "Ignored" : "Untracked"
      return yield* repoError("Dirty", `${kind} files would be overwritten; move ${listedRaw(untracked)} aside first.`)
    }
    const onDisk = yield* workingCopy.entries(overwritten, { idsOnly: true })
    const edited = overwritten.filter((path) => {
      const entry = entryIn(index.get(path)?.stages)
      return !actions.has(path) || entry === null || !sameEntry(entry, onDisk.get(path) ?? null)
    })
    if (edited.length > 0) return yield* editsInTheWay(edited.map(fromRaw))
  })

/** The same inside the submodules of a recursive checkout, where git would overwrite ignored files. */
const checkSubmodules = (writer: GitWriter, files: NonNullable<Footprint["files"]>): RepoEffect<void> =>
  Effect.gen(function* () {
    const disk = folderAt(writer.fs, writer.client.root)
    for (const { path, after } of files) {
      if (after?.mode !== SUBMODULE || !(yield* tryDisk(() => disk.stat(`${path}/.git`)))) continue
      const inner = makeWriter(yield* writer.client.at(fromRaw(path)), writer.fs)
      // git refuses a commit that the submodule lacks.
      if ((yield* inner.client.objectInfo(after.id)) === null) continue
      const workingCopy = openWorkingCopy(inner)
      const { files: written } = yield* checkoutFootprint(workingCopy, (yield* workingCopy.head).id, after.id)
      yield* checkFiles(workingCopy, pathActions(written.map(({ path, after }) => [path, after])), new Set()).pipe(
        Effect.catchTag("RepoError", ({ reason, message }) =>
          repoError(reason, `In the submodule ${listedRaw([path])}: ${message}`),
        ),
      )
      yield* checkSubmodules(inner, written)
    }
  }).pipe(Effect.scoped)

/** Refuses to set entries that would push others, which the plan does not name, out of the index. */
const checkIndex = (workingCopy: WorkingCopy, set: ReadonlySet<string>, named: ReadonlySet<string>): RepoEffect<void> =>
  Effect.gen(function* () {
    const [covers, above] = [covering([...set]), parentsOf(set)]
    const clashing: Array<string> = []
    for (const [path, { stages }] of yield* workingCopy.index(set)) {
      if (stages.length === 0 || isUnmerged(stages) || named.has(path)) continue
      if (covers(posix.dirname(path)) || above.has(path)) clashing.push(path)
    }
    if (clashing.length > 0) return yield* editsInTheWay(clashing.map(fromRaw))
  })

/** The most destructive action at each path, given the versions that it passes through. */
export const pathActions = (
  versions: Iterable<readonly [string, { readonly mode: string | number } | null]>,
): PathActions => {
  const actions = new Map<string, "removal" | "file" | "directory">()
  for (const [path, version] of versions) {
    if (version === null) actions.set(path, actions.get(path) ?? "removal")
    else actions.set(path, version.mode === SUBMODULE && actions.get(path) !== "file" ? "directory" : "file")
  }
  return actions
}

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
      [committed.get(path) ?? null, entryIn(index.get(path)?.stages)].map((entry) => [path, entry] as const),
    )
    const disk = folderAt(fs, client.root)
    // A merge saves the edits that it sees, so a large file is not worth a second copy.
    const isLeftToGit = (path: string) =>
      when === "onFailure" &&
      index.get(path)?.flags.length === 0 &&
      (disk.stat(path)?.size ?? 0) > limits.bytesOfCleanFile
    return yield* tryDisk(() =>
      distinct(edited, obstaclesTo(disk, pathActions(versions))).filter((path) => !isLeftToGit(path)),
    )
  })

export const checkFootprint = (
  { writer, workingCopy }: TransactionContext,
  given: Footprint,
): RepoEffect<CheckedStep> =>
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

export const checkPlan = ({ workingCopy }: TransactionContext, plan: Plan): RepoEffect<CheckedStep> =>
  Effect.gen(function* () {
    const { files = new Map(), index = new Map(), discards = new Set(), operationFiles = new Map() } = plan
    const head = yield* workingCopy.head
    const refs = (plan.refs ?? []).map(({ name }) => name)
    const worktrees = distinct(plan.worktrees?.keys())
    const [paths, written] = [indexPaths(plan), checkouts(plan)]
    yield* tryDisk(() => workingCopy.watch(files.keys()))
    yield* workingCopy.index([...paths, ...files.keys()])
    yield* checkBranches(workingCopy, refs, { leaving: worktrees, exceptHere: operationFiles.size > 0 })
    yield* checkFiles(workingCopy, pathActions(files), discards)
    const set = [...index].flatMap(([path, stages]) => (stages.length === 0 || isUnmerged(stages) ? [] : [path]))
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
      stash: distinct(plan.stash?.keys(), plan.stashOrder),
      ignored: plan.ignored,
      config: distinct(Array.from(plan.config?.keys() ?? [], sectionOf)),
      worktrees,
    }
    return { extent, footprint, plan }
  })
