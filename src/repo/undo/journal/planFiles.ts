// Takes back what a write did to files and to the index, and keeps what was done to them since.

import * as Effect from "effect/Effect"
import { isEnabled } from "../../../git/config.js"
import { refreshIndex } from "../../../git/indexFile.js"
import { narrowToRaw, readIndex, writeIndex } from "../../../git/indexState.js"
import { MARKER_SIZE, mergeFile } from "../../../git/mergeFile.js"
import { objectId } from "../../../git/objectStore.js"
import { fromRaw } from "../../../git/rawPaths.js"
import * as Feedback from "../../../process/Feedback.js"
import { EXECUTABLE_BIT } from "../../../process/platform.js"
import type { Answer } from "../../common.js"
import { attempt, type Content, folder } from "../../folder.js"
import type { Context } from "../../git/context.js"
import type { LockedIndex } from "../../git/indexLock.js"
import { listed } from "../../messages.js"
import { parentsOf } from "../../paths.js"
import { loadContents } from "./contents.js"
import type { Entry, FileState } from "./entry.js"
import { inTheWay, type Step } from "./step.js"

const names = (paths: ReadonlyArray<string>): string => listed(paths.map(fromRaw))

const sameBytes = (a: Content | null, b: Content | null): boolean =>
  a === null || b === null
    ? a === b
    : (a.kind === "link") === (b.kind === "link") && Buffer.compare(a.bytes, b.bytes) === 0

/** What a file must become, or undefined if a later edit clashes with the undo. */
const reverseFile = (context: Context, now: Content | null, after: Content | null, before: Content | null) =>
  Effect.gen(function* () {
    if (now === null || after === null || before === null) {
      return sameBytes(now, after) ? before : sameBytes(now, before) ? now : undefined
    }
    // git knows no more of a file's mode than whether it is executable.
    const isModeKept =
      after.kind === "checkout" ? ((now.mode ^ after.mode) & EXECUTABLE_BIT) === 0 : now.mode === after.mode
    const withMode = (content: Content): Content =>
      isModeKept || now.kind !== "file" || before.kind === "link"
        ? { ...before, bytes: content.bytes }
        : { ...now, bytes: content.bytes }
    if (sameBytes(now, after)) return withMode(before)
    if (sameBytes(now, before)) return withMode(now)
    if ([now, after, before].some(({ kind }) => kind === "link")) return undefined
    if (sameBytes(after, before)) return withMode(now)
    const bytes = yield* mergeFile(context.git, context.fs, {
      ours: now.bytes,
      base: after.bytes,
      theirs: before.bytes,
    })
    const clashes = bytes === null || Buffer.from(bytes).includes("<".repeat(MARKER_SIZE))
    return clashes ? undefined : withMode({ ...now, bytes })
  })

/** How to put back files under `root`. It refuses if a later edit or a later file is in the way. */
export const planFiles = (
  context: Context,
  root: string,
  changes: Entry["files"],
  dirs: ReadonlyArray<string>,
): Answer<Step> =>
  Effect.gen(function* () {
    const disk = folder(
      root,
      changes.map(({ name }) => name),
    )
    const unsaved = changes.filter(({ after }) => after?.kind === "unsaved").map(({ name }) => name)
    if (unsaved.length > 0) return yield* inTheWay(`${names(unsaved)} became too large to be saved`, "Unsupported")
    const current = yield* Effect.forEach(changes, ({ name }) => attempt(() => disk.read(name)))
    const holds = (content: Content | null | undefined, state: FileState | null) =>
      content != null &&
      content.kind === state?.kind &&
      objectId(context.client.objectFormat, "blob", content.bytes) === state.id
    // Most files are as the write left them, and so need no second copy in memory.
    const isAsLeft = changes.map(({ after }, at) => holds(current[at], after))
    const [befores, afters] = yield* Effect.all([
      loadContents(
        context,
        dirs,
        changes.map(({ name, before }) => [name, before]),
      ),
      loadContents(
        context,
        dirs,
        changes.map(({ name, after }, at) => [name, isAsLeft[at] ? null : after]),
      ),
    ])

    const targets = new Map<string, Content | null>()
    const clashing: Array<string> = []
    for (const [at, { name, after: state }] of changes.entries()) {
      const [now = null, before] = [current[at], befores[at]]
      const after = isAsLeft[at] && now !== null && state !== null ? { ...now, mode: state.mode } : afters[at]
      if (before === undefined || after === undefined) {
        return yield* inTheWay(`the saved content of ${names([name])} is missing or damaged`, "NotFound")
      }
      const target = yield* reverseFile(context, now, after, before)
      if (target === undefined) clashing.push(name)
      else if (target !== now) targets.set(name, target)
    }
    if (clashing.length > 0) {
      return yield* inTheWay(`later edits to ${names(clashing)} would be lost; move them aside first`)
    }

    const created = [...targets].flatMap(([name, target]) => (target === null ? [] : [name]))
    const blocking = yield* attempt(() =>
      [...parentsOf(created), ...created.flatMap((name) => disk.leaves(name).filter((leaf) => leaf !== name))].filter(
        (path) => targets.get(path) !== null && disk.stat(path)?.isDirectory() === false,
      ),
    )
    if (blocking.length > 0) return yield* inTheWay(`${names(blocking)} is in the way; move it aside first`)

    return Effect.suspend(() => {
      const fresh = folder(root)
      const removalsFirst = [...targets].sort(([, a], [, b]) => Number(a !== null) - Number(b !== null))
      return Effect.forEach(
        removalsFirst,
        ([name, target]) => attempt(() => (target === null ? fresh.remove(name) : fresh.write(name, target))),
        { discard: true },
      )
    })
  })

/** How to put back the index. It runs after the files are back. */
export const planIndex = (context: Context, index: LockedIndex, entry: Entry): Answer<Step> =>
  Effect.gen(function* () {
    const { git, client } = context
    if (entry.index.length === 0) return Effect.void
    const current = yield* readIndex(git, narrowToRaw(entry.index.map(({ name }) => name)))
    const holds = (name: string, slots: ReadonlyArray<string>) =>
      (current.get(name)?.slots ?? []).join() === slots.join().replace(/N$/, "0")
    const later = new Set(
      entry.index.flatMap(({ name, before, after }) => (holds(name, after) || holds(name, before) ? [] : [name])),
    )
    // Where only the index changed, as in a commit, what was staged later can stay.
    const clashing = entry.files.map(({ name }) => name).filter((name) => later.has(name))
    if (clashing.length > 0) {
      return yield* inTheWay(`changes to ${names(clashing)} have been staged; unstage them first`)
    }
    const isSparse = yield* isEnabled(git, "core.sparseCheckout")

    return Effect.gen(function* () {
      const disk = folder(client.root)
      const entries = yield* attempt(() =>
        entry.index
          .filter(({ name }) => !later.has(name))
          .map(({ name, before }) => {
            const exists = disk.stat(name) !== undefined
            const { skipped = isSparse && !exists, assumedUnchanged = false } = current.get(name) ?? {}
            return { name, slots: before.filter((slot) => exists || !slot.endsWith("N")), skipped, assumedUnchanged }
          }),
      )
      yield* index.update((env) => Effect.zipRight(writeIndex(git, entries, client, env), refreshIndex(git, env)))
      if (later.size > 0) yield* Feedback.notice(`What was staged later stays staged: ${names([...later])}.`)
    })
  })
