// The index's own versions of files, which a hook can change while the files on disk hold other edits.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import { toBuffer } from "../../diff/text.js"
import { withSlashes } from "../../files/paths.js"
import { ArgumentRefused } from "../../process/ProcessError.js"
import { retryLockContention } from "../../process/retry.js"
import { type PathsOptions, select } from "../arguments.js"
import type { Plumbing, ProcessEffect } from "../command.js"
import { real } from "../inherited.js"
import type { ClientContext } from "../location.js"
import { entryIn, readIndex, stagesOf, writeIndex } from "../plumbing/indexState.js"
import { objectId, objectStore } from "../plumbing/objectStore.js"
import { fromRaw, narrowToRaw, toRaw } from "../plumbing/rawPaths.js"
import { SUBMODULE } from "../plumbing/treeObjects.js"
import { onDisk, scratchDirectory } from "../scratch.js"
import type { Done } from "../write.js"

/** A file as the index has it. */
export interface IndexedFile {
  readonly path: string
  /** `100644`, `100755` for an executable, `120000` for a symlink, or `160000` for a submodule. */
  readonly mode: string
  /** `readObjects` gives the content of a file or symlink by this. */
  readonly id: string
  /** Whether git overlooks its edits, as after `--assume-unchanged` or `--skip-worktree`. */
  readonly hidden: boolean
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

/** Whether the files on disk follow the index. */
export interface StageOptions {
  /** Also rewrites each file that is byte for byte its old staged version, or a checkout of that. No edit is ever lost. */
  readonly updateFiles?: boolean | undefined
}

/** Changing the index directly. */
export interface StagedWrites {
  /** Replaces what the index has for these files, all or none. Their modes stay, and by default so do the files on disk. */
  readonly stageContents: (files: ReadonlyArray<StagedContent>, options?: StageOptions) => Done
}

export const stagedReads = (git: Plumbing): StagedReads => ({
  indexedFiles: ({ paths } = {}) =>
    Effect.gen(function* () {
      const { pathspecs, includes } = yield* select(paths)
      return [...(yield* readIndex(git, ["--", ...pathspecs]))].flatMap(([name, { stages, flags }]) => {
        const [path, entry] = [fromRaw(name), entryIn(stages)]
        return entry !== null && includes(path) ? [{ path, ...entry, hidden: flags.length > 0 }] : []
      })
    }),
})

/** A directory that holds these files as a checkout would write them, through filters and with its line endings. */
const checkOutCopies = ({ git, fs }: ClientContext, paths: ReadonlyArray<string>) =>
  Effect.tap(scratchDirectory(fs), (dir) =>
    git.run({
      args: [
        "checkout-index",
        `--prefix=${withSlashes(dir)}/`,
        "--force",
        "--ignore-skip-worktree-bits",
        "-z",
        "--stdin",
      ],
      stdin: `${paths.join("\0")}\0`,
    }),
  )

interface Staging {
  readonly path: string
  readonly bytes: Buffer
  readonly oldId: string
}

/** Stages, and updates the unedited files. git's word is not enough for that, since a clean filter can drop content. */
const withFiles = (context: ClientContext, files: ReadonlyArray<Staging>, stage: Done): Done =>
  Effect.gen(function* () {
    const { fs, root, objectFormat } = context
    const isPlainFile = (file: string) => fs.probe(file)?.isFile() && real(fs, file) === file
    const present = files.filter(({ path }) => isPlainFile(join(root, path)))
    if (present.length === 0) return yield* stage
    const paths = present.map(({ path }) => path)
    const before = yield* checkOutCopies(context, paths)
    yield* stage
    const after = yield* checkOutCopies(context, paths)
    yield* onDisk(root, () => {
      for (const { path, bytes, oldId } of present) {
        const file = join(root, path)
        const now = fs.readFileSync(file)
        const isCheckout = now.equals(fs.readFileSync(join(before, path)))
        if (!isCheckout && objectId(objectFormat, "blob", now) !== oldId) continue
        fs.replaceSync(file, (draft) => {
          fs.writeFileSync(draft, isCheckout ? fs.readFileSync(join(after, path)) : bytes)
          fs.chmodSync(draft, fs.statSync(file).mode)
        })
      }
    })
  }).pipe(Effect.scoped)

export const stagedWrites = (context: ClientContext): StagedWrites => ({
  stageContents: (files, { updateFiles } = {}) =>
    Effect.gen(function* () {
      if (files.length === 0) return
      const { git } = context
      const index = yield* readIndex(git, narrowToRaw(files.map(({ path }) => toRaw(path))))
      const store = objectStore({ git, client: { ...context, readObjects: () => Effect.succeed([]) } })
      const entries = yield* Effect.forEach(files, ({ path, content }) => {
        const { stages, flags = [] } = index.get(toRaw(path)) ?? {}
        const { mode = SUBMODULE, id: oldId = "" } = entryIn(stages) ?? {}
        if (mode === SUBMODULE) {
          return new ArgumentRefused({
            label: "path",
            value: path,
            problem: "is not a file in the index; add it first",
          })
        }
        const bytes = typeof content === "string" ? Buffer.from(content) : toBuffer(content)
        const id = store.add("blob", bytes)
        return Effect.succeed({ name: toRaw(path), stages: stagesOf({ mode, id }), flags, path, mode, bytes, oldId })
      })
      yield* store.flush
      const stage = retryLockContention(writeIndex(git, entries, context))
      yield* withFiles(
        context,
        entries.filter(({ mode }) => updateFiles && mode.startsWith("100")),
        stage,
      )
    }),
})
