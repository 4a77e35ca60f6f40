// Builds "the head commit plus these changes" in an index of its own, so that the user's index is not touched.

import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type IndexPlumbing, onIndex } from "../../git/command.js"
import type { PathChange } from "../../git/plumbing/changes.js"
import { copyIndex, readTree, setEntries, stageFromDisk } from "../../git/plumbing/indexFile.js"
import type { ObjectStore } from "../../git/plumbing/objectStore.js"
import { ABSENT, type Edits, type TreeEntry } from "../../git/plumbing/treeObjects.js"
import type { Done } from "../../git/write.js"
import { mapDiskErrors } from "../folder.js"
import type { Failure } from "../RepoError.js"
import type { GitContext } from "./context.js"

/** How the name of a scratch index's directory starts. */
export const SCRATCH_PREFIX = "vcs-index-"

/** The path of a copy of the index that lasts for the scope. Only a write may make one. */
export const copyOfIndex = ({ fs, client }: GitContext): Effect.Effect<string, Failure, Scope.Scope> =>
  Effect.gen(function* () {
    // Beside the index, so that the copy can be renamed over it.
    const directory = dirname(client.indexFile)
    const dir = yield* mapDiskErrors(fs.makeTempDirectoryScoped({ directory, prefix: SCRATCH_PREFIX }))
    yield* copyIndex(fs, client.indexFile, join(dir, "index"))
    return join(dir, "index")
  })

/** Makes an index hold a commit and these changes. */
export const fillIndex = (git: IndexPlumbing, head: string | null, selected: ReadonlyArray<PathChange>): Done => {
  const entries = selected.flatMap(({ entry, path }) => (entry === null ? [] : [{ ...entry, path }]))
  const unstaged = selected.filter((change) => change.unstaged).map(({ path }) => path)
  return Effect.all([readTree(git, head), setEntries(git, entries), stageFromDisk(git, unstaged)], { discard: true })
}

/** Such an index, which lasts for the scope. */
export const scratchIndex = (
  context: GitContext,
  head: string | null,
  selected: ReadonlyArray<PathChange>,
): Effect.Effect<IndexPlumbing & { readonly file: string }, Failure, Scope.Scope> =>
  Effect.flatMap(copyOfIndex(context), (file) => {
    const git = onIndex(context.git, file)
    return Effect.as(fillIndex(git, head, selected), { ...git, file })
  })

/** Edits in the form that sets an index's entries. */
export const indexRows = ({ emptyTree }: ObjectStore, edits: Edits): ReadonlyArray<TreeEntry> =>
  Array.from(edits, ([path, entry]) => ({ path, ...(entry ?? { mode: ABSENT, id: emptyTree }) }))
