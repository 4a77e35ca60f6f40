// Where a workspace stands, in git's terms: its head, its branch and what is in progress.

import * as Effect from "effect/Effect"
import type { Change, Status } from "../../jj/Jj.js"
import { changeId } from "../../jj/quote.js"
import type { Answer, Moved } from "../common.js"
import { explainAliasFailure, refuseShadowingAliases } from "./aliases.js"
import { attachedBranch, switchedByGit } from "./colocated.js"
import { type Pin, readPin, type Stopped } from "./pin.js"
import type { Workspace } from "./workspace.js"

export interface Position {
  readonly status: Status
  readonly head: string | null
  readonly branch: string | null
  /** Whether the branch was chosen through `Repo`, and not inferred from the nearest bookmark. */
  readonly pinned: boolean
  /** What to save so that this position survives when bookmarks move. */
  readonly pin: Pin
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
export const locate = (workspace: Workspace): Answer<Position> =>
  Effect.gen(function* () {
    const [saved, attached] = yield* Effect.all([readPin(workspace), attachedBranch(workspace)], { concurrency: 2 })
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
        pin: saved,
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
    return { status, head, branch, pinned, pin: { branch, head }, operation, conflicts: workingCopy.conflicts }
  })

/** The head as a revset, which needs no `locate`. Before the first commit it is the root commit. */
export const headRevset = (workspace: Workspace): Effect.Effect<string> =>
  Effect.map(readPin(workspace), (pin) =>
    pin?.stopped === undefined
      ? "first_parent(@)"
      : `coalesce(first_parent(@- & ${changeId(pin.stopped.at)}), first_parent(@))`,
  )

/** Every path that the changes touch. */
export const touched = (changes: ReadonlyArray<Change>): ReadonlyArray<string> =>
  changes.flatMap(({ path, oldPath, kind }) => (kind === "renamed" && oldPath !== null ? [oldPath, path] : [path]))

/** The files that the changes leave with new content. */
export const written = (changes: ReadonlyArray<Change>): ReadonlyArray<string> =>
  changes.flatMap(({ path, kind }) => (kind === "deleted" ? [] : path))

export const moved = (from: Position, to: Pick<Position, "branch" | "head">): Moved => ({
  branch: to.branch,
  head: to.head,
  previousHead: from.head,
})
