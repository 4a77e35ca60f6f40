// Plans the undo of a write's changes to refs, HEAD, the stash and the config, if nobody has changed them since.

import * as Effect from "effect/Effect"
import { changedEntries } from "../../../git/plumbing/diffTree.js"
import { localRefs, shortName } from "../../../git/plumbing/refs.js"
import type { RepoEffect } from "../../common.js"
import { branchesInUse, type GitContext, operationInProgress } from "../../git/context.js"
import { type Entry, type Head, isChange } from "../../journal/entry.js"
import { listedRaw, quoted } from "../../RepoError.js"
import { readRefs, readSettings, sectionOf } from "../../transaction/observe.js"
import type { Plan } from "../../transaction/plan.js"
import { previousValues } from "../../transaction/rollback.js"
import type { WorkingCopy } from "../../transaction/workingCopy.js"
import { undoRefused } from "../undo.js"

/** The circumstances of an undo. */
export interface Reversal {
  /** Whether an earlier undo, or the write's own rollback, was interrupted, so that part of it may be done. */
  readonly isResumed: boolean
}

const label = (ref: string): string => quoted(shortName(ref))
const headLabel = ({ ref, id }: Head): string => (ref === null ? `commit ${id?.slice(0, 12)}` : label(ref))

/** The index and the files can be restored only on the same HEAD, with the same operation in progress. */
const requireSameHead = (context: GitContext, entry: Entry, now: Head, { isResumed }: Reversal) =>
  Effect.gen(function* () {
    const { before, after } = entry.head
    const needsSameHead = isChange(entry.head) || entry.operationFiles.length > 0
    if (!needsSameHead && entry.paths.length === 0) return
    const stopped = yield* operationInProgress(context)
    if (stopped !== entry.operation.after && !isResumed) {
      const what = stopped === null ? "the operation that was in progress has ended" : "another operation has begun"
      return yield* undoRefused(what, "InProgress")
    }
    const isAt = ({ ref, id }: Head) => now.ref === ref && (now.id === id || (isResumed && ref !== null))
    if (needsSameHead && !isAt(after) && !(isResumed && isAt(before))) {
      return yield* now.ref === after.ref
        ? undoRefused(`${headLabel(after)} has moved since; undo the later operations first`, "NotMerged")
        : undoRefused(`the head has left ${headLabel(after)}; check that out first`, "InUse")
    }
    if (needsSameHead || now.id === after.id || now.id === null) return
    const touched = new Set(entry.paths)
    const committed = (yield* changedEntries(context.git, after.id, now.id))
      .map(({ path }) => path)
      .filter((path) => touched.has(path))
    if (committed.length > 0) {
      const paths = listedRaw(committed)
      return yield* undoRefused(
        `the head commit has changed ${paths} since; undo the later operations first`,
        "NotMerged",
      )
    }
  })

/** The plan for the refs and HEAD. */
export const planRefs = (context: WorkingCopy, entry: Entry, reversal: Reversal): RepoEffect<Plan> =>
  Effect.gen(function* () {
    const { git } = context
    const head = yield* context.head
    yield* requireSameHead(context, entry, head, reversal)
    const isSwitch = entry.head.before.ref !== entry.head.after.ref
    const target = isChange(entry.head) ? entry.head.before : head
    const involved = [...entry.refs.map(({ name }) => name), ...(isSwitch && target.ref !== null ? [target.ref] : [])]
    const now = new Map(yield* readRefs(context, involved))
    const updates = entry.refs
      .filter(({ name, before }) => !(reversal.isResumed && now.get(name) === before))
      .map(({ name, before, after }) => ({ name, from: after, to: before }))
    const moves = (ref: string | null) => updates.some(({ name }) => name === ref)

    const moved = updates.find(({ name, from }) => now.get(name) !== from)?.name
    const left = isSwitch && target.ref !== null && !moves(target.ref) && now.get(target.ref) !== target.id
    const stale = moved ?? (left ? target.ref : null)
    if (stale !== null) {
      return yield* undoRefused(`${label(stale)} has changed since; undo the later operations first`, "NotMerged")
    }
    if (!isChange(entry.head) && moves(head.ref) && !context.client.bare) {
      return yield* undoRefused(`${headLabel(head)} is checked out; switch to another branch first`, "InUse")
    }
    const wanted = [...involved, ...entry.worktrees.flatMap(({ before }) => before?.head.ref ?? [])]
    const leaving = entry.worktrees.map(({ name }) => name)
    const held =
      wanted.length === 0 ? new Map<string, string>() : yield* branchesInUse(context, { leaving, exceptHere: true })
    const taken = wanted.find((name) => held.has(name))
    if (taken !== undefined) {
      const where = held.get(taken) ?? "a worktree that is rebasing it"
      return yield* undoRefused(`${label(taken)} is checked out in ${where}`, "InUse")
    }

    const created = updates.filter(({ from }) => from === null).map(({ name }) => name)
    const isNested = (a: string, b: string) => a.startsWith(`${b}/`) || b.startsWith(`${a}/`)
    const blocking = (created.length === 0 ? [] : yield* localRefs(git)).find(
      ([name]) => !moves(name) && created.some((other) => isNested(name, other)),
    )
    if (blocking !== undefined) return yield* undoRefused(`${label(blocking[0])} has the name's place`, "AlreadyExists")

    const leaves = target.ref !== head.ref || (target.ref === null && target.id !== head.id)
    return { refs: updates, head: leaves ? { before: head, after: target } : undefined }
  })

/** The plan for the stash. An entry that one of our writes dropped returns on top, and any other to its place. */
export const planStash = ({ client }: GitContext, entry: Entry, { isResumed }: Reversal): RepoEffect<Plan> =>
  Effect.gen(function* () {
    const stashOrder = entry.kind === "write" ? undefined : entry.stashOrder?.before
    if (entry.stash.length === 0) return { stashOrder }
    const present = new Set((yield* client.stashes).map(({ id }) => id))
    const gone = entry.stash.find(({ name, before }) => before === null && !present.has(name))
    if (gone !== undefined && !isResumed && entry.kind !== "outside") {
      return yield* undoRefused(`the stash entry ${gone.name.slice(0, 12)} has been applied or dropped`, "NotFound")
    }
    return {
      stashOrder,
      stash: previousValues(
        entry.stash.toReversed().filter(({ name, before }) => present.has(name) === (before === null)),
      ),
    }
  })

/** The plan for the config of branches and remotes. */
export const planConfig = (context: GitContext, entry: Entry, { isResumed }: Reversal): RepoEffect<Plan> =>
  Effect.gen(function* () {
    if (entry.config.length === 0) return {}
    const now = new Map(
      yield* readSettings(
        context,
        entry.config.map(({ name }) => sectionOf(name)),
      ),
    )
    const differs = (name: string, values: ReadonlyArray<string>) =>
      isChange({ before: values, after: now.get(name) ?? [] })
    const pending = entry.config.filter(({ name, before }) => differs(name, before))
    const changed = pending.find(({ name, after }) => differs(name, after) && !(isResumed && !now.has(name)))
    if (changed !== undefined) return yield* undoRefused(`the setting ${quoted(changed.name)} has changed since`)
    return { config: previousValues(pending) }
  })
