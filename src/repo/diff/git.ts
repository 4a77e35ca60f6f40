import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { emptyTree } from "../../git/location.js"
import type { GitContext } from "../git/context.js"
import { noWorkingTree, toRepoError } from "../git/errors.js"
import { blameUnknownRevision, commonAncestor, resolve } from "../git/revisions.js"
import { gitLog, logEntryOf } from "../log/git.js"
import { type Failure, repoError } from "../RepoError.js"
import type { DiffOptions, DiffReads } from "./diff.js"

/** Diffs, on git. */
export const gitDiff = (context: GitContext): DiffReads => {
  const { client: git } = context
  const history = gitLog(context)
  const startOf = ({ from, to, mergeBase: fromBase }: DiffOptions): Effect.Effect<string | undefined, Failure> =>
    Effect.gen(function* () {
      if (git.bare && to === undefined) return yield* noWorkingTree()
      if (fromBase !== true || (from ?? to) === undefined) return from
      const sides = [from ?? "HEAD", to ?? "HEAD"] as const
      const base = yield* commonAncestor(context, ...sides)
      if (base !== null) return base
      return yield* repoError(
        "Invalid",
        `${sides.join(" and ")} have no commit in common; compare them without the merge base.`,
      )
    })

  return {
    diff: (options = {}) =>
      Stream.unwrap(Effect.map(startOf(options), (from) => git.diff({ ...options, from }))).pipe(
        Stream.catchAll(blameUnknownRevision(git, options.from, options.to)),
      ),
    diffStat: (options = {}) =>
      Effect.flatMap(startOf(options), (from) => git.diffStat({ ...options, from })).pipe(
        Effect.catchAll(blameUnknownRevision(git, options.from, options.to)),
      ),
    showCommit: ({ rev = "HEAD", ...options } = {}) =>
      Effect.gen(function* () {
        const commit = yield* logEntryOf(history, yield* resolve(git, rev), options)
        const from = commit.parents[0] ?? emptyTree[git.objectFormat]
        return { commit, diff: Stream.mapError(git.diff({ ...options, from, to: commit.id }), toRepoError<never>) }
      }),
  }
}
