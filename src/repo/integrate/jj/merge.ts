import * as Effect from "effect/Effect"
import { hasGoodSignature } from "../../../git/client/integrate.js"
import { setting } from "../../../git/plumbing/config.js"
import { messageText } from "../../../git/write.js"
import { commitId } from "../../../jj/quote.js"
import { atLeast } from "../../../process/version.js"
import type { RepoEffect } from "../../common.js"
import { mapGitErrors } from "../../git/errors.js"
import type { JjContext, JjWriter } from "../../jj/context.js"
import { expandPrevious } from "../../jj/gitRevisions.js"
import { afterMerge, MERGE_HOOKS, runHooksOnCommits } from "../../jj/hooks.js"
import type { Position } from "../../jj/position.js"
import { mergeBase, orRoot, resolve } from "../../jj/revisions.js"
import { isBlank, refuseOverwritingEdits, requireIdentity } from "../../jj/steps.js"
import { notSigned, quoted, repoError } from "../../RepoError.js"
import type { Integration, MergeRequest, TrialMerge } from "../integrate.js"
import { notFastForward, noticeEditsStashed, withConflicts } from "../results.js"
import { mergeRules } from "../settings.js"
import { popEdits, stashEdits } from "./autostash.js"
import { begin, fastForward, parentChange, stopOrFinish, upToDate } from "./steps.js"

/** The message that git would write. */
export const mergeMessage = ({ view }: JjContext, { branch }: Position, source: string): RepoEffect<string> =>
  Effect.map(view.bookmarks.list, (refs) => {
    const ref = refs.find(({ name, remote }) => source === (remote === null ? name : `${remote}/${name}`))
    const kind = ref === undefined ? "commit" : ref.remote === null ? "branch" : "remote-tracking branch"
    return `Merge ${kind} '${source}'${branch === "main" || branch === "master" ? "" : ` into ${branch ?? "HEAD"}`}`
  })

/** Once a merge from this position is over, pops its stashed edits. */
export const finishMerge = (writer: JjWriter, { saved }: Position, result: Integration): RepoEffect<Integration> =>
  result.outcome === "conflicts"
    ? Effect.succeed(result)
    : Effect.map(popEdits(writer, saved, "merge"), (popped) => withConflicts(result, popped))

const commitMerge = (writer: JjWriter, from: Position, [head, id]: readonly [string, string], message: string) =>
  Effect.gen(function* () {
    const { jj } = writer
    const parents = [head, id].map(commitId)
    if (isBlank(from)) yield* Effect.zipRight(jj.new({ onto: parents, message }), jj.new())
    else yield* jj.new({ after: parents, before: "@", message, edit: false })
    yield* runHooksOnCommits(writer, from, MERGE_HOOKS, "@-")
    const tip = yield* parentChange(writer)
    return yield* stopOrFinish(writer, from, { operation: "merge", tip, onto: id, copied: false, keep: [] })
  })

/** Merges a revision into the head. */
export const merge = (
  writer: JjWriter,
  position: Position,
  source: string,
  request: MergeRequest,
): RepoEffect<Integration> =>
  Effect.gen(function* () {
    const { from: start, id, base } = yield* begin(writer, position, source)
    const { head } = start
    if (base === id) return upToDate(start)
    const store = yield* writer.store
    const settings = request.settings ?? (yield* store.client.listConfig)
    const rules = yield* mergeRules(settings, start.branch, request.fastForward)
    const isFastForward = head === null || (base === head && rules.fastForward !== "never")
    if (!isFastForward) {
      if (rules.fastForward === "only") return yield* notFastForward(source, request)
      if (base === null) return yield* repoError("Invalid", `${quoted(source)} shares no history with the head commit.`)
      yield* Effect.zipRight(rules.requireSupported, requireIdentity(start))
    }
    if (rules.verifiesSignature && !(yield* hasGoodSignature(store.git, id, setting(settings, "gpg.mintrustlevel")))) {
      return yield* repoError("Rejected", notSigned(id))
    }

    const incoming = { from: orRoot(base), to: commitId(id) }
    const from = rules.autoStash ? yield* stashEdits(writer, start, start.saved, incoming, "merge") : start
    const result = yield* Effect.gen(function* () {
      if (isFastForward) return yield* fastForward(writer, from, id)
      yield* refuseOverwritingEdits(writer, from, base, id)
      const message =
        request.message === undefined
          ? Effect.flatMap(expandPrevious(writer, source), (name) => mergeMessage(writer, from, name))
          : messageText(request.message)
      return yield* commitMerge(writer, from, [head, id], yield* message)
    })
    if (result.outcome === "completed") yield* afterMerge(writer, result)
    if (from === start) return result
    if (result.outcome === "conflicts") yield* noticeEditsStashed
    return yield* finishMerge(writer, from, result)
  })

/** git does this merge, since jj cannot merge without recording an operation. */
export const tryMerge = (context: JjContext, source: string): RepoEffect<TrialMerge> =>
  Effect.gen(function* () {
    const sides = [yield* resolve(context, source), yield* resolve(context, "HEAD")] as const
    if (sides.some(({ conflict }) => conflict)) {
      return yield* repoError("Conflicted", "One of the two commits has conflicts of its own; resolve them first.")
    }
    const { client: git } = yield* context.store
    // jj's merge does not follow renames.
    const renames = !atLeast(git.version, 2, 43)
    const [theirs, ours] = [sides[0].id, sides[1].id]
    return yield* mapGitErrors(git.tryMerge(theirs, { into: ours, renames })).pipe(
      // Reports a shallow history, if that is the cause.
      Effect.tapError(() => mergeBase(context, theirs, ours)),
    )
  })
