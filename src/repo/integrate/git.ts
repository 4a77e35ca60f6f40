import { join } from "node:path"
import * as Effect from "effect/Effect"
import { hasStaged } from "../../git/changes.js"
import { commitPrepared } from "../../git/integrate.js"
import { rawText } from "../../git/rawPaths.js"
import { refuseMarkers } from "../conflicts/git/stages.js"
import { type Context, operation, position, requireResolved } from "../git/context.js"
import { toRepoError } from "../git/errors.js"
import { hookRefusal } from "../git/hooks.js"
import { commonAncestor } from "../git/revisions.js"
import { repoError } from "../RepoError.js"
import { abort } from "./git/abort.js"
import { merge } from "./git/merge.js"
import { cherryPick, makeWayForRest, revert, skippingEmpty } from "./git/pick.js"
import { abortRebase, continueRebase, rebase } from "./git/rebase.js"
import { report, stateFile } from "./git/steps.js"
import type { IntegrationReads, IntegrationWrites } from "./integrate.js"

/** git would take a message's own "#" lines out along with the list of conflicts that it has added. */
const commitKeepingMessage = (context: Context) =>
  Effect.gen(function* () {
    // As bytes, since the file is in the repository's commit encoding.
    const file = context.fs.readFile(join(context.client.gitDir, "MERGE_MSG"))
    const prepared = rawText(yield* Effect.orElseSucceed(file, () => new Uint8Array())).replace(/\n+$/, "")
    const message = prepared.replace(/\n+(# -+ >8 -+\n(#.*\n)*)?# Conflicts:(\n#\t.*)+$/, "")
    if (!/^#/m.test(message) || !(yield* hasStaged(context.git))) return
    yield* commitPrepared(context.git, Buffer.from(`${message}\n`, "latin1"))
  })

const resume = (context: Context, kind: "merge" | "cherryPick" | "revert") =>
  Effect.gen(function* () {
    const { client } = context
    const start = (yield* stateFile(context, "sequencer/head")) ?? (yield* client.resolveCommit("HEAD"))
    yield* makeWayForRest(context)
    const run = Effect.gen(function* () {
      yield* commitKeepingMessage(context)
      if ((yield* client.inProgress)?.kind !== kind) return "completed" as const
      return yield* kind === "merge" ? client.continue(kind) : skippingEmpty(context, kind, client.continue(kind))
    })
    return yield* report(context, start, yield* Effect.catchAll(run, hookRefusal("commit")))
  })

const resumePatch = (context: Context) =>
  Effect.gen(function* () {
    // Unlike a commit that was resolved to nothing, such a patch may not have been applied at all.
    if (!(yield* hasStaged(context.git))) {
      return yield* repoError(
        "NothingToCommit",
        "Nothing of the patch is staged; apply and stage it, run git am --skip, or abort.",
      )
    }
    return yield* report(context, yield* context.client.resolveCommit("HEAD"), yield* context.client.continue("am"))
  })

/** Merges, rebases and picks, on git. */
export const gitIntegrate = (context: Context): IntegrationReads & IntegrationWrites => {
  const { client } = context
  return {
    tryMerge: (source) =>
      Effect.catchAll(client.tryMerge(source), (error) =>
        // This names an unknown revision or a history cut short, if either is the cause.
        Effect.zipRight(commonAncestor(client, source, "HEAD"), Effect.fail(toRepoError(error))),
      ),
    merge: (source, options = {}) => merge(context, source, options),
    rebase: (onto, options = {}) => rebase(context, onto, options),
    cherryPick: (revs) => cherryPick(context, revs),
    revert: (rev, options = {}) => revert(context, rev, options),
    continueInProgress: Effect.gen(function* () {
      const kind = yield* operation(context)
      if (kind === null) return yield* repoError("NothingInProgress", "Nothing is in progress to continue.")
      if (kind === "bisect") {
        return yield* repoError(
          "Unsupported",
          "A bisection cannot be continued; mark the commit with git bisect, or abort.",
        )
      }
      yield* Effect.zipRight(requireResolved(context), refuseMarkers(context, "index"))
      if (kind === "rebase") return yield* continueRebase(context)
      return yield* kind === "am" ? resumePatch(context) : resume(context, kind)
    }),
    abortInProgress: Effect.gen(function* () {
      const [aborted, previousHead] = yield* Effect.all([operation(context), client.resolveCommit("HEAD")])
      if (aborted !== null)
        yield* Effect.uninterruptible(aborted === "rebase" ? abortRebase(context) : abort(context, aborted))
      return { aborted, ...(yield* position(context)), previousHead }
    }),
  }
}
