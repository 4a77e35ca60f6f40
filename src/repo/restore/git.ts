// The edits are staged in a copy of the index, from which git then checks out the result. So filters apply as in any
// checkout, and a file that is saved meanwhile is refused, not overwritten.
import * as Effect from "effect/Effect"
import { changes } from "../../git/changes.js"
import { switchFiles } from "../../git/checkout.js"
import { stagedDifferences } from "../../git/hunks.js"
import { refreshIndex, setEntries, stageFromDisk } from "../../git/indexFile.js"
import { SUBMODULE } from "../../git/modes.js"
import { type ObjectStore, objectStore } from "../../git/objectStore.js"
import { fromRaw, toRaw } from "../../git/rawPaths.js"
import { differences, type Entry, editsOf, editTree, entryAt } from "../../git/treeObjects.js"
import * as Feedback from "../../process/Feedback.js"
import type { Environment } from "../../process/Runner.js"
import { type Context, requireIdle } from "../git/context.js"
import { lockIndex } from "../git/indexLock.js"
import { prepareIndex } from "../git/recover.js"
import { indexRows, withChange } from "../git/restage.js"
import { resolve } from "../git/revisions.js"
import { makeWay } from "../git/room.js"
import { uncommittedPieces } from "../hunks/git.js"
import { choose, complement } from "../hunks/pieces.js"
import { listed } from "../messages.js"
import { covering } from "../paths.js"
import { treeOf } from "../reader.js"
import { saveFiles } from "../undo/recording.js"
import { nothingAt, type RestoreOptions, type RestoreWrites } from "./restore.js"

type Entries = Map<string, Entry | null>

/** What the files of some hunks become without them, on the disk and in the index. */
const withoutHunks = (
  context: Context,
  store: ObjectStore,
  head: string | null,
  { paths = [], hunks = [] }: RestoreOptions,
) =>
  Effect.gen(function* () {
    const [files, index]: [Entries, Entries] = [new Map(), new Map()]
    if (hunks.length === 0) return { files, index }
    const { pieces, editsFor, load } = yield* uncommittedPieces(context, head)
    const kept = complement(pieces, yield* choose(pieces, hunks))
    const edits = yield* editsFor(store, kept)
    const staged = editsOf(yield* stagedDifferences(context.git, yield* treeOf({ store }, head)))
    const isNamed = covering(paths)
    for (const { path, before, after } of new Set(Array.from(kept.keys(), ({ file }) => file))) {
      if (isNamed(fromRaw(path))) continue
      const [restored, mine] = [edits.get(path) ?? null, staged.get(path)]
      files.set(path, restored)
      if (mine === undefined) index.set(path, before)
      else {
        yield* load(store, after)
        index.set(path, yield* withChange(context, store, mine, { path, before: after, after: restored }))
      }
    }
    return { files, index }
  }).pipe(Effect.scoped)

/** Restoring, on git. */
export const gitRestore = (context: Context): RestoreWrites => ({
  restore: (options) =>
    Effect.gen(function* () {
      const { client, git } = context
      const { paths = [], from } = options
      yield* Effect.zipRight(prepareIndex(context), requireIdle(context))
      const [store, index] = [objectStore(client), yield* lockIndex(context)]
      const head = yield* client.resolveCommit("HEAD")
      const tree = yield* treeOf({ store }, head)
      const source = from === undefined ? tree : yield* treeOf({ store }, yield* resolve(client, from))
      const partial = yield* withoutHunks(context, store, head, options)
      const wanted = [...paths, ...Array.from(partial.files.keys(), fromRaw)]
      const covers = covering(wanted)
      const changed = new Set(
        (yield* changes(git, wanted)).map(({ path }) => path).filter((path) => covers(fromRaw(path))),
      )
      // A repository inside this one is listed with a slash.
      const edited = [...changed].filter((path) => !path.endsWith("/"))
      yield* saveFiles(edited)

      const prepare = (env: Environment) =>
        Effect.gen(function* () {
          yield* Effect.zipRight(stageFromDisk(git, edited, env), refreshIndex(git, env))
          const edits = (yield* stagedDifferences(git, tree, env)).filter(({ path }) => covers(fromRaw(path)))
          const now = yield* editTree(store, tree, editsOf(edits))
          const whole: Entries = new Map()
          for (const path of paths.map(toRaw)) whole.set(path, yield* entryAt(store, source, path))
          const unknown = yield* Effect.filter(whole, ([path, entry]) =>
            Effect.map(entryAt(store, now, path), (held) => (entry ?? held) === null && !changed.has(path)),
          )
          if (unknown.length > 0) return yield* nothingAt(unknown.map(([path]) => fromRaw(path)))
          const next = yield* editTree(store, now, new Map([...whole, ...partial.files]))
          const written = yield* differences(store, now, next)
          yield* Effect.zipRight(makeWay(context, written), store.flush)
          return { now, next, written }
        })
      const { written } = yield* Effect.uninterruptibleMask((restore) =>
        index.update((env) =>
          Effect.tap(restore(prepare(env)), ({ now, next }) =>
            Effect.zipRight(switchFiles(git, now, next, env), setEntries(git, indexRows(store, partial.index), env)),
          ),
        ),
      )

      const submodules = written.filter(({ before }) => before?.mode === SUBMODULE).map(({ path }) => path)
      const inner = [...changed].filter((path) => path.endsWith("/")).concat(submodules)
      if (inner.length > 0)
        yield* Feedback.notice(`Other repositories stayed as they are: ${listed(inner.map(fromRaw))}.`)
      const all = new Set([...edited, ...written.map(({ path }) => path)])
      return {
        paths: [...all]
          .filter((path) => !submodules.includes(path))
          .sort()
          .map(fromRaw),
      }
    }).pipe(Effect.scoped),
})
