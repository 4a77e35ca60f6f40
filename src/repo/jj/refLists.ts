import * as Effect from "effect/Effect"
import { type RefKind, type Sorting, sortedInScratchRepo } from "../../git/plumbing/refOrder.js"
import { commitId, union } from "../../jj/quote.js"
import type { RepoEffect } from "../common.js"
import { mapGitErrors } from "../git/errors.js"
import { type AnyOf, asList, refListCache } from "../refLists.js"
import type { JjContext } from "./context.js"
import { resolve } from "./revisions.js"
import { readSavedPosition } from "./savedPosition.js"

/** Caches the latest list, for as long as the query, jj's operation and git's refs stay the same. */
export const jjRefListCache = <A>(context: JjContext): ((query: unknown, read: RepoEffect<A>) => RepoEffect<A>) => {
  const last = refListCache<A>(context.fs)
  return (query, read) =>
    Effect.gen(function* () {
      // This snapshots, which can move a bookmark.
      const { id } = yield* context.jj.operations.current
      return yield* last((yield* context.store).client, [query, id, yield* readSavedPosition(context)], read)
    })
}

/** A test for the commits of `revset` that descend from `contains` and are ancestors of `merged`. */
export const ancestryFilter = (
  context: JjContext,
  revset: string,
  { contains, merged }: { readonly contains?: AnyOf; readonly merged?: AnyOf },
): RepoEffect<(id: string) => boolean> =>
  Effect.gen(function* () {
    const limit = (revs: AnyOf, around: (commits: string) => string) =>
      Effect.map(
        Effect.forEach(asList(revs), (rev) => resolve(context, rev)),
        (found) => (found.length === 0 ? [] : [around(union(found.map(({ id }) => commitId(id))))]),
      )
    const limits = [...(yield* limit(contains, (ids) => `${ids}::`)), ...(yield* limit(merged, (ids) => `::${ids}`))]
    if (limits.length === 0) return () => true
    const commits = yield* context.view.commits({ revset: [`(${revset})`, ...limits].join(" & ") })
    const ids = new Set(commits.map(({ id }) => id))
    return (id: string) => ids.has(id)
  })

/** The names of some bookmarks or tags as git would sort them, or null without a key to sort by. */
export const gitOrderOf = (
  context: JjContext,
  kind: RefKind,
  refs: ReadonlyArray<{ readonly name: string; readonly id: string; readonly current?: boolean }>,
  sorting: Sorting,
): RepoEffect<ReadonlyArray<string> | null> =>
  sorting.keys.length === 0
    ? Effect.succeed(null)
    : Effect.flatMap(context.store, ({ client, git, fs }) =>
        mapGitErrors(sortedInScratchRepo(git, fs, client, kind, refs, sorting)),
      )
