import { join } from "node:path"
import * as Effect from "effect/Effect"
import { objectStore } from "../../git/plumbing/objectStore.js"
import { readBranchTips } from "../../git/plumbing/refs.js"
import { gitUserFile } from "../../process/platform.js"
import type { RepoEffect } from "../common.js"
import { currentPosition, type GitContext, operationInProgress, requireWorkingTree } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import { gitStatus } from "../status/git.js"
import type { CountingContext } from "./commitFiles.js"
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
export const gitOverview = (context: GitContext, environment: NodeJS.ProcessEnv): OverviewReads => {
  const standing: RepoEffect<Standing> = Effect.gen(function* () {
    yield* requireWorkingTree(context)
    return {
      ...(yield* currentPosition(context)),
      ...(yield* readBranchTips(context)),
      context: countingContext(context, context.client.root, environment),
      operation: yield* operationInProgress(context),
      status: gitStatus(context).status(),
    }
  })
  return { branchState: mapGitErrors(Effect.flatMap(standing, branchState)) }
}
