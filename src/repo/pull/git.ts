import * as Effect from "effect/Effect"
import { checkOutSubmodules } from "../../git/client/submodules.js"
import { isOn, type Settings, setting } from "../../git/plumbing/config.js"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import { upstreamRef } from "../../git/plumbing/refs.js"
import { SUBMODULE } from "../../git/plumbing/treeObjects.js"
import * as Feedback from "../../process/Feedback.js"
import type { RepoEffect } from "../common.js"
import { currentPosition, type GitContext, requireReady } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import { resolveQuickly } from "../git/revisions.js"
import type { Unlocked } from "../guard.js"
import { merge } from "../integrate/git/merge.js"
import { rebase } from "../integrate/git/rebase.js"
import type { Integration } from "../integrate/integrate.js"
import { changedBetween } from "../reader.js"
import { gitLineage } from "../remotes/git/lineage.js"
import type { RemoteWrites } from "../remotes/remotes.js"
import type { Transact, Transaction } from "../transaction/transaction.js"
import type { PullWrites } from "./pull.js"
import { configuredUpstream, pull } from "./steps.js"

/** With `submodule.recurse`, checks out what the pull has brought for each submodule. */
const updateSubmodules = (tx: Transaction, settings: Settings, { outcome, previousHead, head }: Integration) =>
  Effect.gen(function* () {
    if (outcome !== "completed" || !isOn(settings, "submodule.recurse")) return
    const moved = (yield* changedBetween(tx, previousHead, head)).filter(({ after }) => after?.mode === SUBMODULE)
    const paths = moved.map(({ path }) => fromRaw(path))
    if (paths.length === 0) return
    yield* tx.run({}, ({ git }) =>
      Effect.catchAll(checkOutSubmodules(git, paths), ({ message }) =>
        Feedback.notice(`The pull was made, but its submodules could not be updated: ${message}`),
      ),
    )
  })

/** Pulls, on git. */
export const gitPull = (
  context: GitContext,
  transact: Transact,
  { fetch }: Unlocked<Pick<RemoteWrites, "fetch">>,
): Unlocked<PullWrites> => {
  const join = (settings: Settings | undefined, write: (tx: Transaction) => RepoEffect<Integration>) =>
    transact((tx) => Effect.tap(write(tx), (result) => updateSubmodules(tx, settings ?? [], result)))

  // A refspec can give any other ref of a remote, such as a pull request's, a place here.
  const upstream = (branch: string | null) => (settings: Settings) => {
    const [usual, remote] = [configuredUpstream(settings, branch), setting(settings, `branch.${branch}.remote`)]
    if (usual !== null || branch === null || remote === undefined) return Effect.succeed(usual)
    return Effect.map(upstreamRef(context.git, branch), (ref) => (ref === null ? null : { remote, ref }))
  }

  return {
    pull: (options = {}) =>
      Effect.gen(function* () {
        const { branch, head } = yield* Effect.zipRight(requireReady(context), currentPosition(context))
        return yield* pull(
          {
            store: context,
            branch,
            head,
            upstream: upstream(branch),
            resolve: (rev) => resolveQuickly(context, rev),
            lineage: (branch) => gitLineage(context, branch),
            fetch,
            merge: (source, request) => join(request.settings, (tx) => merge(tx, source, request)),
            rebase: (onto, request) => join(request.settings, (tx) => rebase(tx, onto, request)),
          },
          options,
        )
      }).pipe(mapGitErrors),
  }
}
