// Brings the index and the files along with a change, and keeps the staged and unstaged edits in them.

import * as Effect from "effect/Effect"
import { changes } from "../../../git/changes.js"
import { switchFiles } from "../../../git/checkout.js"
import { stagedDifferences } from "../../../git/hunks.js"
import { refreshIndex, setEntries, stageFromDisk } from "../../../git/indexFile.js"
import { fromRaw } from "../../../git/rawPaths.js"
import { differences, type Edits, editsOf, editTree, entryAt, sameEntry } from "../../../git/treeObjects.js"
import type { Environment } from "../../../process/Runner.js"
import type { Answer } from "../../common.js"
import { type LockedIndex, lockIndex } from "../../git/indexLock.js"
import { indexRows, restage } from "../../git/restage.js"
import { makeWay } from "../../git/room.js"
import { editsInTheWay } from "../../refusals.js"
import type { Delta } from "./merge.js"
import type { Session } from "./session.js"

interface Update {
  /** What changes under the staged work. */
  readonly staged: Delta
  readonly files: Delta | null
  readonly refs: { readonly head: string; readonly move: Answer<void>; readonly moveBack: Answer<void> }
  readonly index: LockedIndex | undefined
  readonly onDisk: Edits | undefined
}

/** Stages the edits to the files that `files` changes, and gives the same change with those edits on both sides. */
const withEdits = (session: Session, files: Delta, env: Environment) =>
  Effect.gen(function* () {
    const { git, store } = session
    const touched = new Set((yield* differences(store, files.from, files.to)).map(({ path }) => path))
    const [changed] = yield* Effect.all([changes(git, Array.from(touched, fromRaw)), refreshIndex(git, env)], {
      concurrency: 2,
    })
    const edited = changed.map(({ path }) => path).filter((path) => touched.has(path))
    if (edited.length === 0 && files.from === session.head.tree) return { ...files, edited }
    yield* Effect.zipRight(stageFromDisk(git, edited, env), store.flush)
    const edits = (yield* stagedDifferences(git, files.from, env)).filter(({ path }) => touched.has(path))
    const from = yield* editTree(store, files.from, editsOf(edits))
    const merged = yield* session.apply(from, files)
    if (!merged.clean) return yield* editsInTheWay(merged.conflicts.map(fromRaw))
    return { from, to: merged.tree, edited }
  })

/** Moves the refs, and with them the index and the files. A failure leaves the refs and the index as they were. */
export const updateWorkingCopy = (session: Session, { staged, files, refs, onDisk, ...update }: Update): Answer<void> =>
  Effect.gen(function* () {
    const { git, store } = session
    const keepsFiles = files === null || files.from === files.to
    if (keepsFiles && staged.from === staged.to) return yield* refs.move

    const prepare = (env: Environment) =>
      Effect.gen(function* () {
        const [next, disk] = yield* Effect.all(
          [
            Effect.flatMap(differences(store, staged.from, staged.to), (changed) =>
              restage(session, store, session.head.tree, changed, onDisk),
            ),
            keepsFiles
              ? Effect.succeed({ from: staged.to, to: staged.to, edited: [] })
              : withEdits(session, files, env),
          ],
          { concurrency: 2 },
        )
        const written = yield* differences(store, disk.from, disk.to)
        yield* makeWay(session, written)

        // git updates the entries of the files that it writes, which keeps their times and sparse flags.
        const byGit = editsOf(written)
        const entries = new Map(next.entries)
        for (const path of [...disk.edited, ...byGit.keys()]) {
          if (entries.has(path)) continue
          entries.set(
            path,
            next.staged.has(path) ? (next.staged.get(path) ?? null) : yield* entryAt(store, staged.to, path),
          )
        }
        for (const [path, entry] of byGit) if (sameEntry(entry, entries.get(path) ?? null)) entries.delete(path)
        yield* store.flush
        return { disk, entries: indexRows(store, entries) }
      })

    const index = update.index ?? (yield* lockIndex(session))
    yield* Effect.uninterruptibleMask((restore) =>
      index.update(
        (env) =>
          Effect.gen(function* () {
            const { disk, entries } = yield* restore(prepare(env))
            const setIndex = setEntries(git, entries, env)
            if (keepsFiles) return yield* Effect.zipRight(restore(setIndex), refs.move)
            yield* refs.move
            const write = Effect.zipRight(switchFiles(git, disk.from, disk.to, env), setIndex)
            yield* Effect.tapError(write, () => refs.moveBack)
          }),
        keepsFiles && refs.head !== session.head.id ? refs.head : undefined,
      ),
    )
  }).pipe(Effect.scoped)
