// What merges, rebases and picks share, on git.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { revision } from "../../../git/arguments.js"
import * as Feedback from "../../../process/Feedback.js"
import { branchId } from "../../branches/git.js"
import type { Answer } from "../../common.js"
import { type Context, position } from "../../git/context.js"
import { requireReady } from "../../git/recover.js"
import { commonAncestor, resolve } from "../../git/revisions.js"
import { quoted } from "../../messages.js"
import type { Integration } from "../integrate.js"

/** The commits that a merge or rebase would join, once nothing else is in its way. */
export const endsToJoin = (context: Context, rev: string) =>
  Effect.gen(function* () {
    const { client } = context
    yield* Effect.zipRight(revision(rev), requireReady(context))
    const [id, head, branch] = yield* Effect.all(
      [resolve(client, rev), client.resolveCommit("HEAD"), Effect.orElseSucceed(branchId(context, rev), () => null)],
      { concurrency: 3 },
    )
    if (branch !== null && branch !== id) {
      yield* Feedback.notice(`${quoted(rev)} was read as the tag; write heads/${rev} for the branch.`)
    }
    return { id, head, base: head === null ? null : yield* commonAncestor(client, "HEAD", rev) }
  })

/** Where an operation has ended or stopped. */
export const report = (
  context: Context,
  previousHead: string | null,
  outcome: Integration["outcome"],
): Answer<Integration> =>
  Effect.gen(function* () {
    const now = yield* position(context)
    const conflicts = outcome === "conflicts" ? yield* context.client.unmerged : []
    return { outcome, ...now, previousHead, conflicts }
  })

/** The same for one that began in this call, and so may have had nothing to do. */
export const reportStarted = (context: Context, previousHead: string | null, outcome: Integration["outcome"]) =>
  Effect.map(
    report(context, previousHead, outcome),
    (result): Integration =>
      outcome === "completed" && result.head === previousHead ? { ...result, outcome: "upToDate" } : result,
  )

/** One of the files in which git keeps an operation's state, or null. */
export const stateFile = ({ client, fs }: Context, path: string): Effect.Effect<string | null> =>
  Effect.match(fs.readFileString(join(client.gitDir, path)), {
    onFailure: () => null,
    onSuccess: (text) => text.trim(),
  })
