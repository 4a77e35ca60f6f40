import * as Effect from "effect/Effect"
import { branchesWith } from "../../../git/branches.js"
import { configuredSorting, sortedNames } from "../../../git/refOrder.js"
import type { Answer } from "../../common.js"
import { type Context, rebasedBranch } from "../../git/context.js"
import { explained } from "../../git/errors.js"
import { resolve } from "../../git/revisions.js"
import { BY_NAME, each, inOrderOf, lastList, named } from "../../refLists.js"
import { type Branch, type BranchReads, remoteBranch } from "../branches.js"

/** The lists of branches, on git. */
export const gitBranchLists = (context: Context): Pick<BranchReads, "listBranches"> => {
  const { client, git } = context
  const last = lastList<ReadonlyArray<Branch>>()
  const local: Answer<ReadonlyArray<Branch>> = Effect.zipWith(
    client.branches,
    rebasedBranch(context),
    (branches, rebased) =>
      branches.map((branch) => ({
        ...branch,
        current: branch.current || branch.name === rebased,
        upstreamGone: branch.upstream !== null && branch.ahead === null,
      })),
  ).pipe(explained)

  const all = lastList<ReadonlyArray<Branch>>()(client, null, local)

  return {
    listBranches: ({ remote, pattern, contains, sort, sortKeys } = {}) =>
      Effect.gen(function* () {
        const ids = yield* Effect.forEach(each(contains), (rev) => resolve(client, rev))
        const kind = remote ? "remotes" : "heads"
        const sorting = sort === "name" ? BY_NAME : yield* explained(configuredSorting(git, kind, sortKeys))
        const list = Effect.gen(function* () {
          const found = named(remote ? (yield* client.remoteBranches).map(remoteBranch) : yield* all, pattern)
          const branches = sorting.keys.length === 0 ? found : inOrderOf(found, yield* sortedNames(git, kind, sorting))
          if (ids.length === 0) return branches
          const having = yield* branchesWith(git, ids, kind)
          return branches.filter(({ name }) => having.has(name))
        })
        return yield* last(client, [remote, pattern, ids, sorting], explained(list))
      }),
  }
}
