// The uncommitted changes that a write is asked to take.

import * as Effect from "effect/Effect"
import { covering } from "../../files/relativePaths.js"
import { deletionOf, type PathChange, uncommittedChanges } from "../../git/plumbing/changes.js"
import { entryIn } from "../../git/plumbing/indexState.js"
import { toRaw } from "../../git/plumbing/rawPaths.js"
import { sameEntry } from "../../git/plumbing/treeObjects.js"
import * as Feedback from "../../process/Feedback.js"
import type { RepoEffect } from "../common.js"
import { folderAt, tryDisk } from "../folder.js"
import { listedRaw } from "../RepoError.js"
import type { WorkingCopy } from "../transaction/workingCopy.js"

/** git's status, and the edited files that `assume-unchanged` or `skip-worktree` hides from it. Paths are raw. */
export interface Uncommitted {
  readonly changed: ReadonlyArray<PathChange>
  readonly hidden: ReadonlySet<string>
}

/** The changes at or under some paths. A hidden edit counts only if its file is named itself. */
export const uncommitted = (workingCopy: WorkingCopy, paths: ReadonlyArray<string>): RepoEffect<Uncommitted> =>
  Effect.gen(function* () {
    const named = new Set(paths.map(toRaw))
    const covers = covering([...named])
    const [all, index] = yield* Effect.all([uncommittedChanges(workingCopy.git, paths), workingCopy.index(named)], {
      concurrency: 2,
    })
    const flagged: Array<string> = []
    for (const [path, { flags }] of index) if (flags.length > 0 && covers(path)) flagged.push(path)
    const onDisk = yield* workingCopy.entries(flagged, { idsOnly: true })
    const disk = folderAt(workingCopy.fs, workingCopy.client.root)
    const absent = yield* tryDisk(() => flagged.filter((path) => named.has(path) && disk.stat(path) === undefined))
    const deleted = new Set(absent.length === 0 || (yield* workingCopy.isSparse) ? [] : absent)

    const [taken, hidden] = [new Map<string, PathChange>(), new Set<string>()]
    for (const path of flagged) {
      const [entry, now] = [entryIn(index.get(path)?.stages), deleted.has(path) ? null : (onDisk.get(path) ?? null)]
      if (entry === null || sameEntry(entry, now)) continue
      if (!named.has(path)) hidden.add(path)
      else
        taken.set(
          path,
          now === null
            ? { ...deletionOf(path, entry.id), index: null }
            : { path, entry, unstaged: true, tracked: true, index: null },
        )
    }
    return { changed: [...all.filter(({ path }) => covers(path) && !taken.has(path)), ...taken.values()], hidden }
  })

/** Warns of the hidden edits that a write left out. */
export const noticeHidden = ({ hidden }: Uncommitted): Effect.Effect<void> =>
  hidden.size === 0
    ? Effect.void
    : Feedback.notice(
        `The edits to ${listedRaw(hidden)} were left out, since git is told to overlook them; name each file to take it.`,
      )
