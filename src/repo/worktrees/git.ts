import * as Effect from "effect/Effect"
import { realPath } from "../../files/paths.js"
import * as Feedback from "../../process/Feedback.js"
import { branchId, branchStartPoint } from "../branches/git.js"
import { pickRemoteBranch } from "../branches/tracking.js"
import type { GitContext } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import { resolve } from "../git/revisions.js"
import type { Unlocked } from "../guard.js"
import { listedRaw, quoted, repoError } from "../RepoError.js"
import { configureUpstream } from "../remotes/target.js"
import type { Transact } from "../transaction/transaction.js"
import type { WorktreeReads, WorktreeWrites } from "./worktrees.js"

/** Worktrees, on git. */
export const gitWorktrees = (context: GitContext, transact: Transact): WorktreeReads & Unlocked<WorktreeWrites> => {
  const { client, fs } = context
  const worktrees = Effect.map(mapGitErrors(client.worktrees), (all) =>
    all.map(({ path, branch, head }) => ({ path, branch, head })),
  )

  const find = (path: string) =>
    Effect.gen(function* () {
      const real = yield* Effect.orElseSucceed(realPath(fs, path), () => path)
      const all = yield* worktrees
      const worktree = all.find((it) => it.path === real)
      return { real, worktree, isMain: worktree === all[0] }
    })

  /** The remote's branch of this name that a checkout would take. */
  const onRemote = (branch: string) =>
    Effect.zipWith(client.remotes, client.remoteBranches, (remotes, branches) =>
      remotes.flatMap(({ name: remote }) =>
        branches.filter(({ name }) => name === `${remote}/${branch}`).map(({ id }) => ({ remote, id })),
      ),
    ).pipe(Effect.flatMap((namesakes) => pickRemoteBranch(context, namesakes)))

  return {
    worktrees,
    createWorktree: (path, { branch, base }) =>
      transact((tx) =>
        Effect.gen(function* () {
          const existing = yield* branchId(context, branch)
          if (existing !== null && base !== undefined) {
            return yield* repoError(
              "AlreadyExists",
              `The branch ${quoted(branch)} exists; leave out the base, or pick a new name.`,
            )
          }
          if ((yield* find(path)).worktree !== undefined) {
            return yield* repoError("AlreadyExists", `${quoted(path)} is a worktree already; pick another path.`)
          }
          const upstream = existing === null && base === undefined ? yield* onRemote(branch) : undefined
          const head = existing ?? upstream?.id ?? (yield* resolve(client, base ?? "HEAD"))
          if (existing === null) {
            const ref = `refs/heads/${branch}`
            const start = upstream ? { rev: head } : yield* branchStartPoint(context, branch, base, head)
            yield* tx.run({ newRefs: [ref], config: [`branch.${branch}`] }, ({ client }) =>
              Effect.zipRight(
                client.createBranch(branch, start),
                upstream ? configureUpstream(client, branch, upstream.remote, ref) : Effect.void,
              ),
            )
          }
          yield* tx.run({ worktrees: [path] }, ({ client }) => client.addWorktree(path, { branch }))
          return { path: (yield* find(path)).real, branch, head }
        }),
      ),
    removeWorktree: (path, options) =>
      transact((tx) =>
        Effect.gen(function* () {
          const { worktree, isMain } = yield* find(path)
          if (worktree === undefined)
            return yield* repoError("NotFound", `${quoted(path)} is not a worktree; list the worktrees.`)
          if (isMain) return yield* repoError("Invalid", "The main worktree is never removed; name a linked one.")
          if (worktree.path === client.root) {
            return yield* repoError("InUse", "This worktree is the one in use; remove it from another.")
          }
          const { worktrees } = yield* tx.run({ worktrees: [worktree.path] }, ({ client }, before) =>
            Effect.as(Effect.uninterruptible(client.removeWorktree(worktree.path, options)), before),
          )
          const saved = (worktrees[0]?.[1]?.files ?? []).flatMap(([name, state]) =>
            name === ".git" || state === null || state.kind === "directory" ? [] : [name],
          )
          if (saved.length > 0) {
            yield* Feedback.notice(`${listedRaw(saved)} went with the worktree; undo brings it all back.`)
          }
          return worktree
        }),
      ),
  }
}
