import { join } from "node:path"
import * as Effect from "effect/Effect"
import { toBuffer } from "../../diff/text.js"
import { covering } from "../../files/relativePaths.js"
import { onIndex, type Plumbing } from "../../git/command.js"
import { emptyTree } from "../../git/location.js"
import { readBlob } from "../../git/plumbing/catFile.js"
import { uncommittedChanges } from "../../git/plumbing/changes.js"
import { readCommit } from "../../git/plumbing/commitObjects.js"
import { diffRuns } from "../../git/plumbing/diffTree.js"
import { copyIndex, writeTree } from "../../git/plumbing/indexFile.js"
import { type ObjectStore, objectStore } from "../../git/plumbing/objectStore.js"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import { type Entry, SUBMODULE } from "../../git/plumbing/treeObjects.js"
import { scratchDirectory, scratchObjectsEnv } from "../../git/scratch.js"
import type { RepoEffect } from "../common.js"
import { type GitContext, requireWorkingTree } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import { resolve } from "../git/revisions.js"
import { fillIndex } from "../git/scratchIndex.js"
import type { HunkReads } from "./hunks.js"
import { editsFor, type FileHunk, type HunkChoice, hunksOfFile, toHunk } from "./select.js"

const EVERYTHING = ["."]

/** The hunks between two commits or trees, at these paths. No path means all. */
export const hunksBetween = (
  git: Plumbing,
  from: string,
  to: string,
  paths: ReadonlyArray<string> = [],
): RepoEffect<ReadonlyArray<FileHunk>> => {
  const wanted = paths.length === 0 ? EVERYTHING : paths
  const covers = covering(wanted)
  return Effect.map(diffRuns(git, from, to, wanted), (files) =>
    files.filter(({ path }) => covers(fromRaw(path))).flatMap(hunksOfFile),
  )
}

/** The hunks of a commit, against its first parent. */
export const hunksOfCommit = (
  { git, store }: { readonly git: Plumbing; readonly store: ObjectStore },
  id: string,
  paths?: ReadonlyArray<string>,
) =>
  Effect.flatMap(readCommit(store, id), ({ parents: [parent = store.emptyTree] }) =>
    hunksBetween(git, parent, id, paths),
  )

/**
 * The uncommitted hunks, in what `git add` would store. That goes to a temporary object directory for the scope, so
 * that no file reaches the repository unless it is chosen.
 */
export const uncommittedHunks = (context: GitContext, head: string | null, paths: ReadonlyArray<string> = []) =>
  Effect.gen(function* () {
    const { client, fs } = context
    const dir = yield* scratchDirectory(fs)
    const config = { "core.splitIndex": "false", "core.looseCompression": "0" }
    const git = onIndex(context.git, join(dir, "index"), { env: scratchObjectsEnv(dir, client.commonDir), config })
    const changed = yield* uncommittedChanges(context.git, paths.length === 0 ? EVERYTHING : paths)
    // A repository inside this one is listed with a slash.
    const files = changed.filter(({ path }) => !path.endsWith("/"))
    const compare = Effect.gen(function* () {
      yield* copyIndex(fs, client.indexFile, join(dir, "index"))
      yield* fillIndex(git, head, files)
      return yield* hunksBetween(git, head ?? emptyTree[client.objectFormat], yield* writeTree(git), paths)
    })
    /** Copies a blob from that directory into a store. */
    const load = (store: ObjectStore, entry: Entry | null) =>
      entry === null || entry.mode === SUBMODULE
        ? Effect.void
        : Effect.map(readBlob(git, entry.id), (bytes) => void store.add("blob", toBuffer(bytes)))
    return {
      fileHunks: files.length === 0 ? [] : yield* compare,
      load,
      /** As `editsFor`, and loads the contents that are taken whole. */
      editsFor: (store: ObjectStore, choice: HunkChoice) =>
        Effect.zipRight(
          Effect.forEach(choice.keys(), ({ kind, file }) => load(store, kind === "content" ? file.after : null)),
          editsFor(store, choice),
        ),
    }
  })

/** Hunks, on git. */
export const gitHunks = (context: GitContext): HunkReads => ({
  hunks: ({ rev, paths } = {}) =>
    Effect.gen(function* () {
      const { client } = context
      if (rev !== undefined)
        return yield* hunksOfCommit({ ...context, store: objectStore(context) }, yield* resolve(client, rev), paths)
      yield* requireWorkingTree(context)
      return (yield* uncommittedHunks(context, yield* client.resolveCommit("HEAD"), paths)).fileHunks
    }).pipe(
      Effect.map((fileHunks) => fileHunks.map(toHunk)),
      Effect.scoped,
      mapGitErrors,
    ),
})
