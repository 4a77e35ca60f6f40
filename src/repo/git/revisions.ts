// Reads assume that their revisions exist, and look for an unknown one only after a failure.

import * as Effect from "effect/Effect"
import { revision } from "../../git/arguments.js"
import { previousBranch } from "../../git/client/revisions.js"
import { readHead } from "../../git/plumbing/refs.js"
import { anyAsNewAs, cutsAbove, readBoundary } from "../../git/plumbing/shallow.js"
import { parseRange, previousCheckoutNumber } from "../../git/revisionSyntax.js"
import type { GitReader } from "../../git/service.js"
import { type Failure, type RepoError, repoError } from "../RepoError.js"
import type { GitContext } from "./context.js"
import { mapGitErrors, toRepoError, unknownRevision } from "./errors.js"

/** The id of the commit that a revision names, or `UnknownRevision`. */
export const resolve = (git: GitReader, rev: string): Effect.Effect<string, Failure> =>
  Effect.flatMap(mapGitErrors(git.resolveCommit(rev)), (id) =>
    id === null ? Effect.fail(unknownRevision(rev)) : Effect.succeed(id),
  )

/** The same for a write. `HEAD` needs no process, and the long-running `cat-file` resolves most other names. */
export const resolveQuickly = (context: GitContext, rev: string): Effect.Effect<string, Failure> =>
  Effect.gen(function* () {
    yield* revision(rev)
    if (rev === "HEAD") return (yield* readHead(context)).id
    return rev.includes(":") ? null : (yield* context.client.objectInfo(`${rev}^{commit}`))?.id
  }).pipe(
    Effect.flatMap(Effect.fromNullable),
    Effect.orElse(() => resolve(context.client, rev)),
  )

/** Blames a failure of git on the first of these revisions that is unknown, if one is. */
export const blameUnknownRevision =
  (git: GitReader, ...revs: ReadonlyArray<string | undefined>) =>
  (error: Failure): Effect.Effect<never, Failure> =>
    Effect.zipRight(
      Effect.forEach(error._tag === "ProcessExit" ? revs : [], (rev) =>
        rev === undefined ? Effect.void : resolve(git, rev),
      ),
      Effect.fail(toRepoError(error)),
    )

/**
 * Refuses the merge base that a shallow clone shows, if the true one may be cut off. A cut that is older than the base
 * cannot hide a better one.
 */
export const requireTrueBase = (
  { client, git, fs }: GitContext,
  sides: readonly [string, string],
  base: string | null,
  remedy: string,
): Effect.Effect<void, Failure> =>
  Effect.gen(function* () {
    const boundary = yield* readBoundary(fs, client.commonDir)
    if (boundary.length === 0) return
    const both = sides.join(" and ")
    if (base === null) {
      return yield* repoError("NotFound", `This shallow clone has no commit that ${both} share; ${remedy}.`)
    }
    const tips = yield* Effect.forEach(sides, (side) => resolve(client, side))
    const cuts = yield* mapGitErrors(cutsAbove(git, boundary, [base], tips))
    if (cuts.length > 0 && (yield* mapGitErrors(anyAsNewAs(git, cuts, base)))) {
      return yield* repoError(
        "NotFound",
        `This shallow clone may lack the newest commit that ${both} share; ${remedy}.`,
      )
    }
  })

/** The merge base, or null for unrelated histories. It fails in a shallow clone that cannot tell. */
export const commonAncestor = (context: GitContext, a: string, b: string): Effect.Effect<string | null, Failure> =>
  context.client.mergeBase(a, b).pipe(
    Effect.catchAll(blameUnknownRevision(context.client, a, b)),
    Effect.tap((base) => requireTrueBase(context, [a, b], base, "run git fetch --unshallow first")),
  )

/** The revisions at the ends of a range such as `a..b`, or the one revision. */
export const rangeEnds = (text: string): ReadonlyArray<string> => {
  const range = parseRange(text)
  return "from" in range ? [range.from, range.rev] : [range.rev]
}

/** The branch or commit that `-` or `@{-2}` stands for, or else the name itself. */
export const expandPrevious = ({ client, git }: GitContext, name: string): Effect.Effect<string, Failure> =>
  Effect.gen(function* () {
    const back = previousCheckoutNumber(name)
    if (back === undefined) return name
    const id = yield* mapGitErrors(client.resolveCommit(`@{-${back}}`))
    if (id === null) return yield* noPrevious(name)
    return (yield* mapGitErrors(previousBranch(git, back))) ?? id
  })

/** The error when `-` or `@{-2}` names nothing. */
export const noPrevious = (name: string): RepoError =>
  repoError(
    "UnknownRevision",
    `No earlier checkout is known that ${JSON.stringify(name)} could mean, or its branch is gone; name the branch.`,
  )
