// After a step has run: restores what git changed by accident, and reads what the step changed.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { parentsOf } from "../../files/relativePaths.js"
import { refreshIndex } from "../../git/plumbing/indexFile.js"
import { type IndexedPath, isEmptyBlob, readIndex, stagesOf } from "../../git/plumbing/indexState.js"
import { objectId } from "../../git/plumbing/objectStore.js"
import { differences, filesAt } from "../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../common.js"
import { tryDisk } from "../folder.js"
import type { CopyOptions } from "../journal/contents.js"
import { type Changes, type Head, isChange, noChanges } from "../journal/entry.js"
import { treeOf } from "../reader.js"
import { stashAfter, type TransactionContext } from "./apply.js"
import { distinct, headAfter, type StartedStep } from "./check.js"
import { changesBetween, observe } from "./observe.js"
import { checkedOutState, ownChanges } from "./ownChanges.js"
import { isContent, type Plan } from "./plan.js"
import { isPrivate, keepPrivate, savePrivateModes } from "./privateModes.js"
import { revertChanges } from "./rollback.js"
import type { WorkingCopy } from "./workingCopy.js"

/** Call it before a step. It returns the effect that makes private paths private again. */
export const savePermissions = (
  { writer, workingCopy, lock }: TransactionContext,
  step: StartedStep,
): RepoEffect<RepoEffect<void>> =>
  Effect.gen(function* () {
    const { fs, client } = writer
    const { extent, before, footprint, plan } = step
    if (extent.files.length === 0) return Effect.void
    const place = { fs, root: client.root, file: join(client.gitDir, "vcs-modes.json") }
    const isExact = (path: string) => {
      const version = plan?.files?.get(path)
      const isSet = version ? isContent(version) && version.kind === "file" : plan?.directories?.has(path)
      return plan?.hasExactModes === true && isSet === true
    }
    const paths = [...extent.files, ...before.directories.map(([path]) => path)]
    const restore = yield* savePrivateModes(place, paths, isExact)
    // A private content that moves to another path stays private.
    const byContent = new Map(
      before.files.flatMap(([, state]) =>
        state !== null && isPrivate(state.mode) && !isEmptyBlob(` ${state.id}`)
          ? [[state.id, state.mode] as const]
          : [],
      ),
    )
    const existing = new Set(before.files.flatMap(([path, state]) => (state === null ? [] : path)))
    const moved = (footprint.files ?? []).flatMap(({ path, after }) => {
      const mode = byContent.get(after?.id ?? "")
      return mode === undefined || existing.has(path) ? [] : [[path, mode] as const]
    })
    return Effect.gen(function* () {
      if (![yield* restore, yield* tryDisk(() => keepPrivate(fs, client.root, moved, "isFile"))].includes(true)) return
      yield* Effect.ignore(lock.update(refreshIndex))
      workingCopy.forgetIndex()
    })
  })

/** The changes of a plan that was applied completely. Only its files are read again. */
export const appliedChanges = (
  tools: TransactionContext,
  { extent, before }: StartedStep,
  plan: Plan,
  index: ReadonlyArray<IndexedPath & { readonly name: string }>,
  copying: CopyOptions,
): RepoEffect<Changes> =>
  Effect.map(observe(tools, { ...extent, refs: [], index: [], stash: [] }, copying, before), (found) => {
    const named = new Set(extent.index)
    const set = index.filter(({ name }) => named.has(name))
    return changesBetween(extent, before, {
      ...found,
      head: headAfter(plan, before.head),
      refs: [...found.refs, ...(plan.refs ?? []).map(({ name, to }) => [name, to] as const)],
      stash: [...before.stash, ...(plan.stash ?? [])],
      stashOrder: before.stashOrder && stashAfter(before.stashOrder, plan),
      index: set.map(({ name, stages }) => [name, stages]),
      hidden: set.map(({ name, flags }) => [name, flags]),
    })
  })

/** The step with the paths that git changed although they were not foreseen, such as `name~HEAD` beside a conflict. */
const withUnforeseenPaths = (workingCopy: WorkingCopy, step: StartedStep, head: Head): RepoEffect<StartedStep> =>
  Effect.gen(function* () {
    const { store, git } = workingCopy
    const { extent, before, footprint } = step
    if (footprint.base === undefined) return step
    const committed =
      head.id === before.head.id ? [] : yield* differences(store, footprint.base, yield* treeOf(workingCopy, head.id))
    const foreseen = new Set(extent.files)
    const paths = distinct(
      committed.map(({ path }) => path),
      (yield* readIndex(git, ["--unmerged"])).keys(),
    ).filter((path) => !foreseen.has(path))
    const entries = yield* filesAt(store, footprint.base, paths)
    return {
      footprint,
      extent: { ...extent, files: [...extent.files, ...paths], index: distinct(extent.index, paths) },
      before: {
        ...before,
        files: [...before.files, ...paths.map((path) => [path, checkedOutState(entries.get(path))] as const)],
        index: [...paths.map((path) => [path, stagesOf(entries.get(path) ?? null)] as const), ...before.index],
      },
    }
  })

/** The changes of a command, or of a plan that failed. After a success, the footprint's `spares` are restored first. */
export const observedChanges = (
  tools: TransactionContext,
  begun: StartedStep,
  succeeded: boolean,
  copying: CopyOptions,
): RepoEffect<Changes> =>
  Effect.gen(function* () {
    const { workingCopy } = tools
    const heads = { before: begun.before.head, now: yield* workingCopy.head }
    const ownHead =
      begun.extent.head && isChange({ before: heads.before, after: heads.now }) ? begun.footprint.head : undefined
    const head = (ownHead && (yield* ownHead(heads, succeeded))) ?? heads.before
    const { extent, before, footprint, plan } = { ...begun, ...(yield* withUnforeseenPaths(workingCopy, begun, head)) }
    const after = yield* observe(tools, extent, copying, before)
    const all = changesBetween(extent, before, after)
    const own = yield* ownChanges(workingCopy, { footprint, succeeded, head, before, after }, all)
    if (plan !== undefined) return changesByPlan(workingCopy, plan, all, own)

    const spared = new Set(succeeded ? footprint.spares : [])
    const only = (isWanted: (path: string) => boolean) => {
      const pick = <A extends { readonly name: string }>(some: ReadonlyArray<A>) =>
        some.filter(({ name }) => isWanted(name))
      return { files: pick(own.files), index: pick(own.index), hidden: pick(own.hidden) }
    }
    const reset = only((path) => spared.has(path) && !begun.precautions?.has(path))
    const rest = { ...own, ...only((path) => !spared.has(path)) }
    if (Object.values(reset).every((some) => some.length === 0)) return rest
    const above = parentsOf(reset.files.map(({ name }) => name))
    const directories = own.directories?.filter(({ name }) => above.has(name))
    yield* revertChanges(tools, { ...noChanges(after), ...reset, directories })
    return rest
  })

/**
 * A plan holds the index lock and writes atomically, so the index is its own, and so is a ref or file that is as
 * planned.
 */
const changesByPlan = ({ client }: WorkingCopy, plan: Plan, all: Changes, own: Changes): Changes => {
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
