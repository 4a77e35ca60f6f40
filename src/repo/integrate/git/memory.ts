// A rebase's memory of its resolutions is one of its state files, so it ends with the rebase and an undo restores it.

import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import * as Conflict from "../../../diff/Conflict.js"
import { readCommit } from "../../../git/plumbing/commitObjects.js"
import { mergeTrees } from "../../../git/plumbing/merge.js"
import { fromRaw } from "../../../git/plumbing/rawPaths.js"
import { readRef } from "../../../git/plumbing/refs.js"
import type { RepoEffect } from "../../common.js"
import { resolveAsBefore } from "../../conflicts/git/continue.js"
import { subjectAt } from "../../conflicts/git/facts.js"
import { fileIn } from "../../conflicts/git/original.js"
import { withBases } from "../../conflicts/git/remerge.js"
import { memoryLimits, noticeRecalled, remember, toMemory } from "../../conflicts/memory.js"
import { stateFile } from "../../git/context.js"
import { treeOf } from "../../reader.js"
import type { Transaction } from "../../transaction/transaction.js"

const memoryFile = (tx: Transaction) =>
  Effect.map(
    stateFile(tx, "rebase-merge/onto"),
    (onto) => `${onto === null ? "rebase-apply" : "rebase-merge"}/vcs-resolutions.json`,
  )

/**
 * The files that conflict when a commit is replayed on a head. The index cannot tell: its records of resolved conflicts
 * outlast their stop, and an undo adds some that nobody resolved.
 */
const conflictsOf = (tx: Transaction, head: string | null, replayed: string | null, resolvedIn: string) =>
  Effect.gen(function* () {
    const commit = replayed === null ? null : yield* readCommit(tx.store, replayed)
    if (commit === null || commit.parents.length > 1) return []
    const trees = { base: yield* treeOf(tx, commit.parents[0]), ours: yield* treeOf(tx, head), theirs: commit.tree }
    const merged = yield* mergeTrees(tx, trees)
    const read = (path: string) =>
      Effect.gen(function* () {
        const bytesIn = (tree: string) => fileIn(tx.store, tree, path)
        const versions = yield* Effect.all(Record.map(trees, bytesIn))
        const original = yield* withBases(tx, Conflict.parse(yield* bytesIn(merged.tree), { versions }), versions)
        return { path: fromRaw(path), original, resolvedIn }
      })
    return yield* Effect.forEach(merged.conflicts.slice(0, memoryLimits.files), read, { concurrency: 4 })
  })

/**
 * Notes the stop that is about to be continued with the tree `resolvedIn`. It gives the step for the next stop, which
 * remembers those resolutions, applies all that are known, and tells whether that settled every file.
 */
export const noteResolutions = (tx: Transaction, resolvedIn: string): RepoEffect<RepoEffect<boolean>> =>
  Effect.map(Effect.all([tx.head, readRef(tx, "REBASE_HEAD")]), ([head, replayed]) =>
    Effect.gen(function* () {
      const name = yield* memoryFile(tx)
      const stored = Schema.decodeUnknown(Schema.parseJson())(yield* stateFile(tx, name))
      const earlier = toMemory(yield* Effect.orElseSucceed(stored, () => null))
      const memory = yield* remember(tx, earlier, yield* conflictsOf(tx, head.id, replayed, resolvedIn))
      if (memory.regions.length + earlier.regions.length === 0) return false
      const bytes = Buffer.from(`${JSON.stringify(memory)}\n`)
      yield* tx.apply({ operationFiles: new Map([[name, { kind: "file", mode: 0o644, bytes }]]) })
      const paths = yield* resolveAsBefore(tx, memory)
      yield* noticeRecalled(paths, yield* subjectAt(tx, "REBASE_HEAD"))
      return paths.length > 0 && (yield* tx.client.unmerged).length === 0
    }),
  )
