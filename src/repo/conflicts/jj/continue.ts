import * as Effect from "effect/Effect"
import * as Conflict from "../../../diff/Conflict.js"
import type { RepoEffect } from "../../common.js"
import { requireStoredAsIs } from "../../jj/attributes.js"
import type { JjContext, JjWriter } from "../../jj/context.js"
import { locate, type Position } from "../../jj/position.js"
import { contentAt } from "../../jj/workspace.js"
import { requireNoConflicts } from "../../refusals.js"
import { conflictsOfStop, editedAtStop, PICK_A_SIDE, readConflict, requireFinished } from "../jj.js"
import { type Memory, memoryLimits, recall, remember, toMemory } from "../memory.js"
import { requireNoSeparators } from "../regions.js"
import { requireNoLeftovers } from "./markers.js"
import { stage, writeEdit } from "./write.js"

/**
 * Takes the files whose markers were edited away or that were edited once resolved, and refuses if any other is
 * conflicted. Gives the new position.
 */
export const acceptEdited = (writer: JjWriter, position: Position): RepoEffect<Position> =>
  Effect.gen(function* () {
    const { conflicts, status } = position
    const again = yield* editedAtStop(writer, position)
    if (conflicts.length + again.length === 0) return position
    const changed = conflicts.filter((path) => !status.workingCopy.conflicts.includes(path))
    const read = (path: string) =>
      Effect.map(readConflict(writer, position, path), ({ content, written, current, leftovers }) =>
        content !== null && Conflict.regions(written).length > 0 && Conflict.regions(current).length === 0
          ? [{ path, content, written, leftovers }]
          : [],
      )
    const edited = (yield* Effect.forEach(changed, read, { concurrency: 4 })).flat()
    yield* requireNoConflicts(conflicts.filter((path) => !edited.some((it) => it.path === path)))
    for (const { path, content, written, leftovers } of edited) {
      yield* Effect.zipRight(requireNoLeftovers(path, leftovers()), requireNoSeparators(path, written, content))
    }
    for (const path of again) {
      yield* requireFinished(writer, position, path)
      const stop = position.saved.stopped?.conflicted ?? status.workingCopy.id
      const original = Conflict.parse(yield* contentAt(writer, stop, path))
      yield* requireNoSeparators(path, original, yield* contentAt(writer, status.workingCopy.id, path))
    }
    yield* requireStoredAsIs(writer, position, conflicts, PICK_A_SIDE)
    yield* stage(writer, [...conflicts, ...again])
    return yield* locate(writer)
  })

/** The rebase's memory, with the resolutions of the stop that it was continued from. */
export const memoryAfter = (context: JjContext, position: Position): RepoEffect<Memory> =>
  Effect.gen(function* () {
    const [{ stopped }, { status }] = [position.saved, position]
    const [earlier, conflicted, resolvedIn] = [toMemory(stopped?.memory), stopped?.conflicted, status.parent?.id]
    if (conflicted === undefined || resolvedIn === undefined) return earlier
    const found = yield* conflictsOfStop(context, position)
    const read = (path: string) =>
      Effect.map(contentAt(context, conflicted, path), (bytes) => ({
        path,
        original: Conflict.parse(bytes),
        resolvedIn,
      }))
    const files = yield* Effect.forEach(found.slice(0, memoryLimits.files), read, { concurrency: 4 })
    return yield* remember(yield* context.store, earlier, files)
  })

/** Resolves the conflicts that the memory knows, and gives the files that had any. */
export const resolveAsBefore = (
  writer: JjWriter,
  position: Position,
  memory: Memory,
): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const [paths, whole]: [Array<string>, Array<string>] = [[], []]
    const own = position.status.parent?.conflicts ?? []
    for (const path of memory.regions.length === 0 ? [] : own.slice(0, memoryLimits.files)) {
      const file = yield* Effect.orElseSucceed(readConflict(writer, position, path), () => null)
      const version = file?.byLines ? file.terms.sides[0] : null
      const known = file && version ? yield* recall(yield* writer.store, memory, path, file.current) : null
      if (!version || known === null) continue
      yield* writeEdit(writer, position, path, version, known.bytes, !known.isWhole)
      paths.push(path)
      if (known.isWhole) whole.push(path)
    }
    return yield* Effect.as(stage(writer, whole), paths)
  })
