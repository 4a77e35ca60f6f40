// The conflicts that a continue resolves by itself.
import * as Effect from "effect/Effect"
import * as Conflict from "../../../diff/Conflict.js"
import type { RepoEffect } from "../../common.js"
import { requireNoConflicts } from "../../refusals.js"
import type { Transaction } from "../../transaction/transaction.js"
import { readMarkers, stage, writeBytes } from "../git.js"
import { type Memory, memoryLimits, recall } from "../memory.js"
import { requireNoSeparators } from "../regions.js"
import { editedAtStop } from "./edited.js"
import { originalOf } from "./original.js"
import { withBases } from "./remerge.js"
import { listStages, readDisk, requireNoMarkers, type Stages } from "./stages.js"

/** Stages the files whose markers were edited away or that were edited once resolved, and refuses if any other is conflicted. */
export const acceptEdited = (tx: Transaction): RepoEffect<void> =>
  Effect.gen(function* () {
    const read = (stages: Stages) =>
      Effect.gen(function* () {
        const { file, content, versions, marked } = yield* readMarkers(tx, stages)
        const original = content === null || marked !== null ? [] : yield* originalOf(tx, file, versions)
        return { file, original, edited: Conflict.regions(original).length > 0 ? content : null }
      })
    const all = yield* listStages(tx)
    const [wanted, again] = [all.filter(({ staged }) => !staged), yield* editedAtStop(tx, all)]
    const files = yield* Effect.forEach(wanted, read, { concurrency: 4 })
    yield* requireNoConflicts(files.flatMap(({ file, edited }) => (edited === null ? file.path : [])))
    for (const { file, original, edited } of files) {
      yield* requireNoMarkers(tx, file, edited)
      if (edited !== null) yield* requireNoSeparators(file.path, original, edited)
    }
    for (const file of again) {
      const content = yield* readDisk(tx, file)
      yield* requireNoMarkers(tx, file, content)
      if (content !== null) yield* requireNoSeparators(file.path, yield* originalOf(tx, file), content)
    }
    yield* stage(
      tx,
      [...wanted, ...again].map(({ path }) => path),
    )
  })

/** Resolves the conflicts that the memory knows, and gives the files that had any. */
export const resolveAsBefore = (tx: Transaction, memory: Memory): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const [paths, whole]: [Array<string>, Array<string>] = [[], []]
    for (const file of (yield* listStages(tx)).filter(({ staged }) => !staged).slice(0, memoryLimits.files)) {
      const { marked } = yield* readMarkers(tx, file)
      if (marked === null || !file.ours || !file.theirs) continue
      const known = yield* recall(tx, memory, file.path, yield* withBases(tx, marked.parts, marked.versions))
      if (known === null) continue
      yield* writeBytes(tx, file, known.bytes)
      paths.push(file.path)
      if (known.isWhole && (yield* Effect.isSuccess(requireNoMarkers(tx, file, known.bytes)))) whole.push(file.path)
    }
    return yield* Effect.as(stage(tx, whole), paths)
  })
