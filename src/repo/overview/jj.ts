import * as Effect from "effect/Effect"
import { localTips, remoteTips } from "../branches/jj/list.js"
import { isTrunk } from "../branches/trunks.js"
import type { RepoEffect } from "../common.js"
import { mapGitErrors } from "../git/errors.js"
import type { JjContext } from "../jj/context.js"
import { onWorkingCopy } from "../jj/preconditions.js"
import { jjDefaultBranch, statusAt } from "../status/jj.js"
import { type OverviewSources, overview } from "./full.js"
import { countingContext } from "./git.js"
import type { OverviewReads } from "./overview.js"
import { branchState, type Standing } from "./state.js"

/** The branch as a whole, on jj. */
export const jjOverview = (
  context: JjContext,
  reads: OverviewSources,
  environment: NodeJS.ProcessEnv,
): OverviewReads => {
  const standing: RepoEffect<Standing> = Effect.gen(function* () {
    const position = yield* context.locateAsGit
    const refs = yield* context.view.bookmarks.list
    const remotes = remoteTips(refs)
    // Finding the default branch takes processes, and one with a usual name is a trunk anyway.
    const isPlain = remotes.length === 0 || refs.some(({ name }) => isTrunk(name, null))
    return {
      branch: position.branch,
      head: position.head,
      locals: localTips(refs),
      remotes,
      defaultBranch: isPlain ? null : yield* jjDefaultBranch(context),
      context: countingContext(yield* context.store, context.jj.root, environment),
      operation: position.operation,
      status: statusAt(context, position),
    }
  })
  const read = <A>(from: (standing: Standing) => RepoEffect<A>) =>
    onWorkingCopy(context)(Effect.flatMap(standing, (it) => mapGitErrors(from(it))))
  return { branchState: read(branchState), overview: read((it) => overview(it, reads)) }
}
