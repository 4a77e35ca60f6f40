// jj cannot look at the disk without recording an operation. A watcher therefore takes jj's recorded state, and has
// git count the changed files against a private index.

import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { emptyTree } from "../../git/location.js"
import { changeCounter } from "../../git/plumbing/untracked.js"
import { branches } from "../branches/jj/list.js"
import type { JjContext } from "../jj/context.js"
import { mapJjErrors } from "../jj/errors.js"
import { sparsePatterns } from "../jj/workspace.js"
import type { Failure } from "../RepoError.js"
import { jjStatus, snapshot } from "../status/jj.js"
import type { QuietReads } from "./watch.js"

/** Reads that record no operation. They see what git did in a colocated repository only after jj has next run. */
export const quietReads = (context: JjContext): Effect.Effect<QuietReads, Failure, Scope.Scope> =>
  Effect.gen(function* () {
    const { view, layout, fs } = context
    const recorded = { ...context, jj: view }
    const { client, git } = yield* context.store
    const countChanges = yield* changeCounter(git, fs, {
      gitDir: layout.gitDir,
      root: view.root,
    })
    return {
      snapshot: Effect.gen(function* () {
        const [state, sparse] = yield* Effect.all([snapshot(recorded), sparsePatterns(context)], { concurrency: 2 })
        // git cannot read a conflicted commit as jj does.
        if (state.conflicted) return state
        const changeCount = yield* countChanges(state.head ?? emptyTree[client.objectFormat], sparse)
        return { ...state, dirty: changeCount > 0, changeCount }
      }).pipe(mapJjErrors),
      info: jjStatus(context).info,
      listBranches: () => mapJjErrors(branches(recorded)),
      listFiles: () => mapJjErrors(view.files.list()),
    }
  })
