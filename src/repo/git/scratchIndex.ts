// Builds "the head commit plus these changes" in an index of its own, so that the user's index is not touched.
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Change } from "../../git/changes.js"
import type { Plumbing } from "../../git/command.js"
import { readTree, refreshIndex, setEntries, stageFromDisk } from "../../git/indexFile.js"
import type { TreeEntry } from "../../git/trees.js"
import type { Done } from "../../git/write.js"
import * as Feedback from "../../process/Feedback.js"
import type { Environment } from "../../process/Runner.js"
import type { Failure } from "../RepoError.js"
import type { Context } from "./context.js"
import { indexCopy, type LockedIndex } from "./indexLock.js"

/** Puts changes into the index, or into the one that `env` names. */
export const stageChanges = (git: Plumbing, selected: ReadonlyArray<Change>, env?: Environment): Done => {
  const entries = selected.flatMap(({ entry, path }) => (entry === null ? [] : [{ ...entry, path }]))
  const unstaged = selected.filter((change) => change.unstaged).map(({ path }) => path)
  return Effect.zipRight(setEntries(git, entries, env), stageFromDisk(git, unstaged, env))
}

/** Makes the index that `env` names hold a commit and these changes. */
export const fillIndex = (
  git: Plumbing,
  head: string | null,
  selected: ReadonlyArray<Change>,
  env: Environment,
): Done => Effect.zipRight(readTree(git, head, env), stageChanges(git, selected, env))

/** The environment that makes git use such an index, which lasts for the scope. Its name tells what it builds on. */
export const scratchIndex = (
  context: Context,
  head: string | null,
  selected: ReadonlyArray<Change>,
): Effect.Effect<Environment, Failure, Scope.Scope> =>
  Effect.tap(indexCopy(context, head ?? "root"), (env) => fillIndex(context.git, head, selected, env))

/** Tells the real index what a commit from a scratch index changed. */
export const adopt = ({ git }: Context, index: LockedIndex, entries: ReadonlyArray<TreeEntry>): Effect.Effect<void> =>
  index
    .update((env) => Effect.zipRight(setEntries(git, entries, env), Effect.ignore(refreshIndex(git, env))))
    .pipe(
      Effect.catchAll(() =>
        Feedback.notice("The commit was made, but the index could not be updated; run git reset on its paths."),
      ),
    )
