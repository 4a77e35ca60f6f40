// What `git restore` and `git stash` would destroy without a word, and no patch or stash entry holds.
import * as Effect from "effect/Effect"
import { parentsOf } from "../../files/relativePaths.js"
import { ArgumentRefused } from "../../process/ProcessError.js"
import { onIndex, type ProcessEffect } from "../command.js"
import type { ClientContext } from "../location.js"
import { refreshIndex, setEntries, touchedFiles } from "../plumbing/indexFile.js"
import { entryIn, type IndexedPath, type IndexStages } from "../plumbing/indexState.js"
import { fromRaw, rawPathIn } from "../plumbing/rawPaths.js"
import { SUBMODULE } from "../plumbing/treeObjects.js"
import { PRIVATE_INDEX, temporaryIndexWith } from "../plumbing/untracked.js"
import { onDisk } from "../scratch.js"

/** The files that git removes to write these entries: those where it needs a directory, and those in a file's place. */
export const filesInTheWay = (
  { fs, root }: ClientContext,
  entries: ReadonlyArray<readonly [name: string, stages: IndexStages]>,
): ProcessEffect<ReadonlyArray<string>> =>
  onDisk(root, () => {
    const at = rawPathIn(root)
    const directories = new Set([""])
    const stat = (path: string) =>
      directories.has(path.slice(0, Math.max(0, path.lastIndexOf("/"))))
        ? fs.lstatSync(at(path), { throwIfNoEntry: false })
        : undefined
    const filesIn = (dir: string): ReadonlyArray<string> =>
      fs
        .readdirSync(at(dir), "latin1")
        .map((name) => `${dir}/${name}`)
        .flatMap((path) => (fs.lstatSync(at(path)).isDirectory() ? filesIn(path) : [path]))

    const above: Array<string> = []
    for (const parent of [...parentsOf(entries.map(([name]) => name))].sort()) {
      const found = stat(parent)
      if (found?.isDirectory()) directories.add(parent)
      else if (found !== undefined) above.push(parent)
    }
    const replaced = entries.filter(([name, [stage]]) => !stage?.startsWith(SUBMODULE) && stat(name)?.isDirectory())
    return [...above, ...replaced.flatMap(([name]) => filesIn(name))]
  })

/** The files that are marked `--assume-unchanged`, and have changed. */
export const hiddenEdits = (
  context: ClientContext,
  index: ReadonlyMap<string, IndexedPath>,
): ProcessEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const at = rawPathIn(context.root)
    const marked = [...index].flatMap(([path, { stages, flags }]) => {
      const entry = flags.join() === "assume-unchanged" ? entryIn(stages) : null
      return entry !== null && context.fs.existsSync(at(path)) ? [{ path, ...entry }] : []
    })
    if (marked.length === 0) return []
    const unmarked = onIndex(context.git, yield* temporaryIndexWith(context, []), { config: PRIVATE_INDEX })
    yield* setEntries(unmarked, marked)
    yield* refreshIndex(unmarked)
    const edited = new Set(yield* touchedFiles(unmarked))
    return marked.map(({ path }) => path).filter((path) => edited.has(path))
  }).pipe(Effect.scoped)

/** Refuses the first of these raw paths, if there is one. */
export const refuseToLose = ([first]: ReadonlyArray<string>, problem: string): Effect.Effect<void, ArgumentRefused> =>
  first === undefined ? Effect.void : new ArgumentRefused({ label: "file", value: fromRaw(first), problem })

export const UNTRACKED = "is not tracked, and would be deleted to make room for a file that is; move it aside first"
