// A killed write cannot roll back or record anything, so the next one finishes its entry, under the lock.

import * as Effect from "effect/Effect"
import { slotsOf } from "../../git/indexState.js"
import type { Answer } from "../common.js"
import { filesInCommit } from "../reader.js"
import { changesAnything, combine, Entry, newId } from "../undo/journal/entry.js"
import * as Store from "../undo/journal/store.js"
import { applyPlan, type TransactionContext } from "./apply.js"
import { removeStaleIndexFiles } from "./indexLock.js"
import { changesBetween, observe } from "./observe.js"
import { commitEntry, committedPaths, Draft, record } from "./record.js"

const changesSince = ({ writer, workingCopy }: TransactionContext, { done, extent, before }: Draft) =>
  Effect.map(
    observe(writer, workingCopy, extent, { into: Store.pendingDirectory(writer), afterStep: true }, before),
    (now) => combine(done, changesBetween(extent, before, now)),
  )

/** A killed commit can leave the index one commit behind, and the next commit would then revert it. */
const catchUpIndex = (tools: TransactionContext, draft: Draft) =>
  Effect.gen(function* () {
    const { workingCopy } = tools
    const changes = yield* changesSince(tools, draft)
    if (draft.extent.files.length > 0 || changes.index.length > 0) return changes
    const named = new Set(draft.extent.index)
    const paths = (yield* committedPaths(workingCopy, changes)).filter((path) => named.has(path))
    if (paths.length === 0) return changes
    const committed = yield* filesInCommit(workingCopy, changes.head.after.id, paths)
    yield* applyPlan(tools, { index: new Map(paths.map((path) => [path, slotsOf(committed.get(path) ?? null)])) })
    return yield* changesSince(tools, draft)
  })

const finish = (tools: TransactionContext, draft: Draft) =>
  Effect.flatMap(catchUpIndex(tools, draft), (changes) =>
    draft.heading.remote || changesAnything(changes)
      ? record(tools.workingCopy, { ...draft.heading, outcome: "killed" }, changes)
      : Store.discardPending(tools.writer),
  )

/** If the entry cannot be finished, its copies are kept all the same. */
export const recover = (tools: TransactionContext): Answer<void> =>
  Effect.gen(function* () {
    const { writer } = tools
    yield* removeStaleIndexFiles(writer)
    if (!(yield* Store.resumePending(writer))) return
    const dir = Store.pendingDirectory(writer)
    const entry = Store.readJson(writer.fs, dir, Store.ENTRY_FILES.entry, Entry)
    if (entry !== null) return yield* commitEntry(writer, entry)
    if (Store.readEntryFile(writer.fs, dir, Store.ENTRY_FILES.draft) === null)
      return yield* Store.discardPending(writer)
    yield* Effect.fromNullable(Store.readJson(writer.fs, dir, Store.ENTRY_FILES.draft, Draft)).pipe(
      Effect.flatMap((draft) => finish(tools, draft)),
      Effect.orElse(() => Store.commitPending(writer, newId(), () => true)),
    )
  })
