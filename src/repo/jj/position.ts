// Where a workspace stands, in git's terms: its head, its branch and what is in progress.

import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import type { Change, Status } from "../../jj/Jj.js"
import { changeId } from "../../jj/quote.js"
import * as Feedback from "../../process/Feedback.js"
import type { Moved, RepoEffect } from "../common.js"
import { quoted } from "../RepoError.js"
import { attachedBranch, explainAliasFailure, refuseShadowingAliases, switchedByGit } from "./preconditions.js"
import { readSavedPosition, type SavedPosition, type Stopped } from "./savedPosition.js"
import type { Workspace } from "./workspace.js"

export interface Position {
  readonly status: Status
  readonly head: string | null
  readonly branch: string | null
  /** Whether the branch was chosen through `Repo`, and not inferred from the nearest bookmark. */
  readonly pinned: boolean
  /** What to save so that this position survives when bookmarks move. */
  readonly saved: SavedPosition
  /** A working-copy commit with several parents is a merge in progress too, one that was begun with jj. */
  readonly operation: Stopped["operation"] | NonNullable<Stopped["pick"]> | null
  readonly conflicts: ReadonlyArray<string>
}

/** A fetch can move a bookmark past the head or make it conflicted; it is the same branch for all that. */
const leadsHere = ({ targets, tracking }: Status, name: string): boolean => {
  const own = targets.filter((target) => target.name === name)
  const fetched = (id: string) => tracking.some((remote) => remote.name === name && remote.id === id)
  return own.some(({ ancestor, id }) => ancestor || fetched(id))
}

const inferBranch = (status: Status, preferred: ReadonlyArray<string | null | undefined>): string | null => {
  const { workingCopy, parent, nearest, bookmarked } = status
  const names = workingCopy.parents.length > 1 && !bookmarked ? (parent?.bookmarks ?? []) : nearest
  return (
    preferred.find((name) => name != null && names.includes(name)) ?? (names.length === 1 ? names[0] : null) ?? null
  )
}

/** Reads the position, with one jj process. */
export const locate = (workspace: Workspace): RepoEffect<Position> =>
  Effect.gen(function* () {
    const [saved, attached] = yield* Effect.all([readSavedPosition(workspace), attachedBranch(workspace)], {
      concurrency: 2,
    })
    const bookmarks = [saved?.branch ?? [], attached ?? []].flat()
    const status = yield* Effect.catchAll(workspace.jj.status({ bookmarks }), explainAliasFailure)
    yield* refuseShadowingAliases(status.revsetAliases)
    const { workingCopy, parent } = status
    if (saved?.stopped !== undefined && parent?.changeId === saved.stopped.at) {
      return {
        status,
        head: parent.parents[0] ?? null,
        branch: saved.branch,
        pinned: true,
        saved,
        operation: saved.stopped.pick ?? saved.stopped.operation,
        conflicts: [...new Set([...parent.conflicts, ...workingCopy.conflicts])].sort(),
      }
    }
    const head = parent?.id ?? null
    const overruled = workspace.layout.colocated && attached !== null && (yield* switchedByGit(workspace))
    const pinned =
      !overruled &&
      saved?.head === head &&
      !status.bookmarked &&
      (saved.branch === null || head === null || leadsHere(status, saved.branch))
    const unborn = head === null && !status.targets.some(({ name }) => name === attached)
    const preferred = overruled ? [attached] : [saved?.branch, attached]
    const branch = pinned ? saved.branch : (inferBranch(status, preferred) ?? (unborn ? attached : null))
    const operation = workingCopy.parents.length > 1 ? "merge" : null
    return { status, head, branch, pinned, saved: { branch, head }, operation, conflicts: workingCopy.conflicts }
  })

/** The head as a revset, which needs no `locate`. Before the first commit it is the root commit. */
export const headRevset = (workspace: Workspace): Effect.Effect<string> =>
  Effect.map(readSavedPosition(workspace), (saved) =>
    saved?.stopped === undefined
      ? "first_parent(@)"
      : `coalesce(first_parent(@- & ${changeId(saved.stopped.at)}), first_parent(@))`,
  )

/** Every path that the changes touch. */
export const touchedPaths = (changes: ReadonlyArray<Change>): ReadonlyArray<string> =>
  changes.flatMap(({ path, oldPath, kind }) => (kind === "renamed" && oldPath !== null ? [oldPath, path] : [path]))

/** The files that the changes leave with new content. */
export const writtenPaths = (changes: ReadonlyArray<Change>): ReadonlyArray<string> =>
  changes.flatMap(({ path, kind }) => (kind === "deleted" ? [] : path))

export const toMoved = (from: Position, to: Pick<Position, "branch" | "head">): Moved => ({
  branch: to.branch,
  head: to.head,
  previousHead: from.head,
})

/** Each workspace whose directory is known, the main one first, and where it stood when jj last ran in it. */
export const workspaces = (workspace: Workspace) =>
  Effect.gen(function* () {
    const main = dirname(dirname(workspace.layout.repoDir))
    const found: Array<{ readonly name: string; readonly path: string; readonly position: Position }> = []
    for (const { name, root, current } of yield* workspace.jj.workspaces.list) {
      const path = root ?? (current ? workspace.jj.root : name === "default" ? main : null)
      const view = path === null ? null : (yield* workspace.jj.at(path)).readOnly
      // The directory may have been deleted, and may hold something else by now.
      const layout = view === null ? null : yield* Effect.orElseSucceed(view.layout, () => null)
      if (view === null || view.root !== path || layout?.repoDir !== workspace.layout.repoDir) {
        yield* Feedback.notice(`The workspace ${quoted(name)} is left out, since jj cannot find it on the disk.`)
        continue
      }
      found.push({ name, path, position: yield* locate({ ...workspace, jj: view, view }) })
    }
    return found.sort((a, b) => Number(b.path === main) - Number(a.path === main))
  })
