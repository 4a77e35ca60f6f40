import { join } from "node:path"
import * as Effect from "effect/Effect"
import { objectStore } from "../../git/plumbing/objectStore.js"
import { readBranchTips } from "../../git/plumbing/refs.js"
import { gitUserFile } from "../../process/platform.js"
import type { RepoEffect } from "../common.js"
import { currentPosition, type GitContext, operationInProgress, requireWorkingTree } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import type { CountingContext } from "./commitFiles.js"
import { type OverviewSources, overview } from "./full.js"
import type { OverviewReads } from "./overview.js"
import { branchState, type Standing } from "./state.js"

/** The objects of a git store, for the working copy at `root`. */
export const countingContext = (
  context: GitContext,
  root: string,
  environment: NodeJS.ProcessEnv,
): CountingContext => ({
  ...context,
  store: objectStore(context),
  root,
  attributeFiles: [join(context.client.commonDir, "info", "attributes"), gitUserFile(environment, "attributes")],
})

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
    return {
      ...(yield* currentPosition(context)),
      ...(yield* readBranchTips(context)),
      context: countingContext(context, context.client.root, environment),
      operation: yield* operationInProgress(context),
      status: reads.status({ untracked: isHome ? "configured" : true }),
    }
  })
  return {
    branchState: mapGitErrors(Effect.flatMap(standing, branchState)),
    overview: mapGitErrors(Effect.flatMap(standing, (it) => overview(it, reads))),
  }
}
