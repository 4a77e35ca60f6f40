import * as Effect from "effect/Effect"
import { readBranchTips } from "../../git/plumbing/refs.js"
import { localTips, remoteTips } from "../branches/jj/list.js"
import { isTrunk } from "../branches/trunks.js"
import type { RepoEffect } from "../common.js"
import { mapGitErrors } from "../git/errors.js"
import type { JjContext } from "../jj/context.js"
import { onWorkingCopy } from "../jj/preconditions.js"
import { autostashAt, jjDefaultBranch, statusAt } from "../status/jj.js"
import { userContext } from "./attributes.js"
import { type OverviewSources, overview } from "./full.js"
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
    const store = yield* context.store
    // Where git shares the working copy, jj has just exported its bookmarks.
    const tips = yield* context.layout.colocated
      ? mapGitErrors(readBranchTips(store))
      : Effect.map(context.view.bookmarks.list, (refs) => ({
          locals: localTips(refs),
          remotes: remoteTips(refs),
          defaultBranch: null,
        }))
    // Asking jj for the default branch takes processes, and one with a usual name is a trunk anyway.
    const isKnown =
      tips.defaultBranch !== null || tips.remotes.length === 0 || tips.locals.some(({ name }) => isTrunk(name, null))
    return {
      ...tips,
      branch: position.branch,
      head: position.head,
      defaultBranch: isKnown ? tips.defaultBranch : yield* jjDefaultBranch(context),
      context: userContext(store, context.jj.root, environment),
      operation: position.operation,
      ...(yield* autostashAt(context, position)),
      status: statusAt(context, position),
    }
  })
  const read = <A>(from: (standing: Standing) => RepoEffect<A>) =>
    onWorkingCopy(context)(Effect.flatMap(standing, (it) => mapGitErrors(from(it))))
  return { branchState: read(branchState), overview: read((it) => overview(it, reads)) }
}
