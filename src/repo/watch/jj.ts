// jj cannot look at the disk without recording an operation. A watcher therefore takes jj's recorded state, and has
// git list the changed files against a private index.

import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { emptyTree } from "../../git/location.js"
import { changeLister } from "../../git/plumbing/untracked.js"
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
    const listChanges = yield* changeLister(git, fs, {
      gitDir: layout.gitDir,
      root: view.root,
    })
    return {
      look: Effect.gen(function* () {
        const [state, sparse] = yield* Effect.all([snapshot(recorded), sparsePatterns(context)], { concurrency: 2 })
        const paths = yield* listChanges(state.head ?? emptyTree[client.objectFormat], sparse)
        // git cannot read a conflicted commit as jj does. Its list still shows each edit, but would miscount.
        const counted = state.conflicted ? state : { ...state, dirty: paths.length > 0, changeCount: paths.length }
        return { snapshot: counted, paths }
      }).pipe(mapJjErrors),
      info: jjStatus(context).info,
      listBranches: () => mapJjErrors(branches(recorded)),
      listFiles: () => mapJjErrors(view.files.list()),
    }
  })
