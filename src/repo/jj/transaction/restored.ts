// Writes what checkpoints have saved, past jj. The caller has just taken one, which is what a failure returns to.

import * as Effect from "effect/Effect"
import { parentsOf } from "../../../files/relativePaths.js"
import { foldedRaw } from "../../../git/plumbing/rawPaths.js"
import { isMetadata } from "../../checkpoint/scan.js"
import type { Source } from "../../checkpoint/source.js"
import type { RepoEffect } from "../../common.js"
import { tryDisk, writableFolder } from "../../folder.js"
import type { GitWriter } from "../../git/context.js"
import { loadContents } from "../../journal/contents.js"
import type { Changes } from "../../journal/entry.js"
import { withoutUnsaved } from "../../journal/timeline.js"
import { repoError } from "../../RepoError.js"
import { applyPlan, putContents, removeIfEmpty } from "../../transaction/apply.js"
import { indexLock } from "../../transaction/indexLock.js"
import type { Contents, Plan } from "../../transaction/plan.js"
import { previousValues } from "../../transaction/rollback.js"
import { openWorkingCopy } from "../../transaction/workingCopy.js"

type Disk = Pick<Plan, "directories"> & { readonly files: Contents }

/** Writes some files, and takes back what jj has done to any others since the latest checkpoint. */
export const writeDisk = (source: Source, { files, directories }: Disk, byJj?: Changes): RepoEffect<void> =>
  Effect.gen(function* () {
    const others = yield* withoutUnsaved(byJj?.files.filter(({ name }) => !files.has(name)) ?? [])
    const contents = yield* loadContents(yield* source.objects, [], previousValues(others))
    const all = new Map([...contents, ...files])
    const emptied = [...parentsOf([...files].flatMap(([path, content]) => (content === null ? path : [])))]
    const isTaken = (dir: string) => [dir, ...parentsOf([dir])].some((path) => all.get(path) != null)
    const wanted = [
      ...previousValues(byJj?.directories ?? []),
      ...(directories ?? emptied.map((dir) => [dir, null] as const)),
    ]
    const modes = new Map(wanted.filter(([dir]) => !isTaken(dir)))
    // The checkpoints may have come with the repository, and jj's settings can name programs.
    const paths = [...all.keys(), ...modes.keys()]
    if ([...paths, ...parentsOf(paths)].map(foldedRaw).some(isMetadata)) {
      return yield* repoError("Unsupported", "This checkpoint is damaged: it names a file of jj's own.")
    }
    yield* tryDisk(() => {
      const disk = writableFolder(source.fs, source.root)
      putContents(disk, { files: all, directories: modes })
      removeIfEmpty(
        disk,
        [...modes].flatMap(([dir, mode]) => (mode === null ? dir : [])),
      )
    })
  })

/** Applies a plan to the refs, the index, the stash and the settings of a colocated workspace. */
export const writeInGit = (writer: GitWriter, plan: Plan): RepoEffect<void> =>
  Effect.asVoid(applyPlan({ writer, workingCopy: openWorkingCopy(writer), lock: indexLock(writer) }, plan))
