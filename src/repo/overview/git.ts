import * as Effect from "effect/Effect"
import { readBranchTips } from "../../git/plumbing/refs.js"
import type { RepoEffect } from "../common.js"
import { currentPosition, type GitContext, operationInProgress, requireWorkingTree } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import { autostashOf } from "../git/stopped.js"
import { toEntries } from "../status/git.js"
import { userContext } from "./attributes.js"
import { type OverviewSources, overview } from "./full.js"
import type { OverviewReads } from "./overview.js"
import { branchState, type Standing } from "./state.js"
import { statusInProcess } from "./uncommitted.js"

/** The branch as a whole, on git. */
export const gitOverview = (
  context: GitContext,
  reads: OverviewSources,
  environment: NodeJS.ProcessEnv,
): OverviewReads => {
  // Listing all of a home directory would take far longer than the write.
  const isHome = context.client.root === environment.HOME
  const standing: RepoEffect<Standing> = Effect.gen(function* () {
    yield* requireWorkingTree(context)
    const [position, user] = [yield* currentPosition(context), userContext(context, context.client.root, environment)]
    const operation = yield* operationInProgress(context)
    return {
      ...position,
      ...(yield* readBranchTips(context)),
      context: user,
      operation,
      ...(yield* autostashOf(context, operation)),
      status: isHome
        ? reads.status({ untracked: "configured" })
        : Effect.flatMap(statusInProcess(user, position.head), (records) =>
            records === null ? reads.status() : Effect.succeed(toEntries(records)),
          ),
    }
  })
  return {
    branchState: mapGitErrors(Effect.flatMap(standing, branchState)),
    overview: mapGitErrors(Effect.flatMap(standing, (it) => overview(it, reads))),
  }
}
