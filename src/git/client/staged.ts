// The index's own versions of files, which a hook can change while the files on disk hold other edits.
import * as Effect from "effect/Effect"
import { toBuffer } from "../../diff/text.js"
import { ArgumentRefused } from "../../process/ProcessError.js"
import { retryLockContention } from "../../process/retry.js"
import { type PathsOptions, select } from "../arguments.js"
import type { Plumbing, ProcessEffect } from "../command.js"
import type { ClientContext } from "../location.js"
import { entryIn, readIndex, stagesOf, writeIndex } from "../plumbing/indexState.js"
import { objectStore } from "../plumbing/objectStore.js"
import { fromRaw, narrowToRaw, toRaw } from "../plumbing/rawPaths.js"
import { SUBMODULE } from "../plumbing/treeObjects.js"
import type { Done } from "../write.js"

/** A file as the index has it. */
export interface IndexedFile {
  readonly path: string
  /** `100644`, `100755` for an executable, `120000` for a symlink, or `160000` for a submodule. */
  readonly mode: string
  /** `readObjects` gives the content of a file or symlink by this. */
  readonly id: string
}

/** Questions about the index. */
export interface StagedReads {
  /** The files in the index, changed or not, in path order. Conflicted ones are left out. */
  readonly indexedFiles: (options?: PathsOptions) => ProcessEffect<ReadonlyArray<IndexedFile>>
}

/** What to stage for a file, exactly as it is to be stored: no filter or line-ending conversion applies. */
export interface StagedContent {
  readonly path: string
  readonly content: string | Uint8Array
}

/** Changing the index alone. */
export interface StagedWrites {
  /** Replaces what the index has for these files, all or none. Their modes and the files on disk stay as they are. */
  readonly stageContents: (files: ReadonlyArray<StagedContent>) => Done
}

export const stagedReads = (git: Plumbing): StagedReads => ({
  indexedFiles: ({ paths } = {}) =>
    Effect.gen(function* () {
      const { pathspecs, includes } = yield* select(paths)
      return [...(yield* readIndex(git, ["--", ...pathspecs]))].flatMap(([name, { stages }]) => {
        const [path, entry] = [fromRaw(name), entryIn(stages)]
        return entry !== null && includes(path) ? [{ path, ...entry }] : []
      })
    }),
})

export const stagedWrites = (context: ClientContext): StagedWrites => ({
  stageContents: (files) =>
    Effect.gen(function* () {
      if (files.length === 0) return
      const { git } = context
      const index = yield* readIndex(git, narrowToRaw(files.map(({ path }) => toRaw(path))))
      const store = objectStore({ git, client: { ...context, readObjects: () => Effect.succeed([]) } })
      const entries = yield* Effect.forEach(files, ({ path, content }) => {
        const { stages, flags = [] } = index.get(toRaw(path)) ?? {}
        const { mode = SUBMODULE } = entryIn(stages) ?? {}
        if (mode === SUBMODULE) {
          return new ArgumentRefused({
            label: "path",
            value: path,
            problem: "is not a file in the index; add it first",
          })
        }
        const id = store.add("blob", typeof content === "string" ? Buffer.from(content) : toBuffer(content))
        return Effect.succeed({ name: toRaw(path), stages: stagesOf({ mode, id }), flags })
      })
      yield* store.flush
      yield* retryLockContention(writeIndex(git, entries, context))
    }),
})
