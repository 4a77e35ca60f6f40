import * as Effect from "effect/Effect"
import { configuredSorting, type Sorting } from "../../../git/plumbing/refOrder.js"
import type { Ref as Bookmark } from "../../../jj/Jj.js"
import type { Ref, RepoEffect } from "../../common.js"
import { mapGitErrors } from "../../git/errors.js"
import { bookmarkIn, distance, localNames, NO_UPSTREAM, preferOrigin } from "../../jj/bookmarks.js"
import type { JjContext } from "../../jj/context.js"
import { locate } from "../../jj/position.js"
import { onWorkingCopy, withAliasCheck } from "../../jj/preconditions.js"
import { ancestryFilter, gitOrderOf, jjRefListCache } from "../../jj/refLists.js"
import type { Workspace } from "../../jj/workspace.js"
import { BY_NAME, inOrderOf, matchingRefs } from "../../refLists.js"
import { type Branch, type BranchListOptions, type BranchReads, remoteBranch } from "../branches.js"

/** The local bookmarks, as branches. */
export const branches = (workspace: Workspace): RepoEffect<ReadonlyArray<Branch>> =>
  Effect.gen(function* () {
    const { branch, status } = yield* locate(workspace)
    const refs = yield* workspace.view.bookmarks.list
    const tracking = new Map<string, typeof status.tracking>()
    for (const remote of status.tracking) tracking.set(remote.name, [...(tracking.get(remote.name) ?? []), remote])
    return yield* Effect.forEach(
      refs.filter(({ remote }) => remote === null),
      ({ name, targets, conflict }) =>
        Effect.gen(function* () {
          const own = { name, id: conflict ? null : (targets[0] ?? null), current: name === branch }
          const tracked = preferOrigin(tracking.get(name) ?? [])
          if (tracked === undefined) return { ...own, ...NO_UPSTREAM, upstreamGone: false }
          const { ahead, behind } = conflict
            ? yield* distance(workspace, bookmarkIn(refs, name)?.id ?? null, tracked.id)
            : tracked
          return { ...own, upstream: `${tracked.remote}/${name}`, ahead, behind, upstreamGone: false }
        }),
    )
  })

const remoteBranches = ({ view }: Workspace): RepoEffect<ReadonlyArray<Branch>> =>
  Effect.map(view.bookmarks.list, (refs) =>
    refs
      .flatMap(({ name, remote, targets: [id = null] }) =>
        remote === null ? [] : remoteBranch({ name: `${remote}/${name}`, id }),
      )
      .sort((a, b) => (a.name < b.name ? -1 : 1)),
  )

const list = (context: JjContext, { remote, pattern, contains }: BranchListOptions, sorting: Sorting) =>
  Effect.gen(function* () {
    const found = matchingRefs(yield* remote ? remoteBranches(context) : branches(context), pattern)
    if (contains === undefined && sorting.keys.length === 0) return found
    const has = yield* withAliasCheck(context)(
      ancestryFilter(context, "bookmarks() | remote_bookmarks()", { contains }),
    )
    // A conflicted bookmark has no id, and stands for its local side.
    const refs = found.some(({ id }) => id === null) ? yield* context.view.bookmarks.list : []
    const idOf = ({ name, id }: Branch) => id ?? bookmarkIn(refs, name)?.id ?? ""
    const kept = found.filter((branch) => has(idOf(branch)))
    const placed = kept.map((branch) => ({ ...branch, id: idOf(branch) })).filter(({ id }) => id !== "")
    return inOrderOf(kept, (yield* gitOrderOf(context, remote ? "remotes" : "heads", placed, sorting)) ?? [])
  })

export const listBranches = (context: JjContext): BranchReads["listBranches"] => {
  const last = jjRefListCache<ReadonlyArray<Branch>>(context)
  return (options = {}) =>
    Effect.gen(function* () {
      const sorting =
        options.sort === "name"
          ? BY_NAME
          : yield* mapGitErrors(configuredSorting((yield* context.store).git, "heads", options.sortKeys))
      return yield* last([options, sorting], list(context, options, sorting))
    }).pipe(onWorkingCopy(context))
}

/** Each target of each remote bookmark, named like `origin/main`. The remote `git` is only the colocated repository. */
export const remoteTips = (refs: ReadonlyArray<Bookmark>): ReadonlyArray<Ref> =>
  refs.flatMap(({ name, remote, targets }) =>
    remote === null || remote === "git" ? [] : targets.map((id) => ({ name: `${remote}/${name}`, id })),
  )

/** The commit of each local bookmark. */
export const localTips = (refs: ReadonlyArray<Bookmark>): ReadonlyArray<Ref> =>
  localNames(refs).flatMap((name) => {
    const id = bookmarkIn(refs, name)?.id
    return id === undefined ? [] : [{ name, id }]
  })
