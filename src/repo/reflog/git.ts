import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Context } from "../git/context.js"
import { explained, toRepoError } from "../git/errors.js"
import { resolve } from "../git/revisions.js"
import type { ReflogReads } from "./reflog.js"

/** The reflog, on git. */
export const gitReflog = ({ client: git }: Context): ReflogReads => ({
  reflog: ({ ref = "HEAD" } = {}) =>
    Effect.gen(function* () {
      if (ref === "HEAD" && (yield* explained(git.isUnborn))) return Stream.empty
      // A tag of the same name would win, and has no log.
      const isBranch = yield* Effect.orElseSucceed(git.branchExists(ref), () => false)
      if (!isBranch) yield* resolve(git, ref)
      return Stream.mapError(git.reflog(isBranch ? `refs/heads/${ref}` : ref), toRepoError<never>)
    }).pipe(Stream.unwrap),
})
