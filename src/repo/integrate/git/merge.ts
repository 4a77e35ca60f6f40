import * as Effect from "effect/Effect"
import { overlapping } from "../../../files/relativePaths.js"
import { hasStaged, type PathChange } from "../../../git/plumbing/changes.js"
import { mergeCommits } from "../../../git/plumbing/merge.js"
import { retryLockContention } from "../../../process/retry.js"
import type { RepoEffect } from "../../common.js"
import { currentBranch, operationInProgress } from "../../git/context.js"
import { checkoutFootprint, filesOfMerge } from "../../git/footprints.js"
import { changedBetween, treeOf } from "../../reader.js"
import { movesLoggedAs } from "../../transaction/ownChanges.js"
import type { Footprint } from "../../transaction/plan.js"
import type { Transaction } from "../../transaction/transaction.js"
import type { Integration, MergeRequest } from "../integrate.js"
import { notFastForward, noticeEditsStashed, withConflicts } from "../results.js"
import { mergeRules } from "../settings.js"
import { popEdits, restoreBytes, stashEdits } from "./autostash.js"
import { beginIntegration, reportStarted, stagedInTheWay } from "./steps.js"

/** Merges a revision into the head. */
export const merge = (tx: Transaction, source: string, request: MergeRequest): RepoEffect<Integration> =>
  Effect.gen(function* () {
    const { id, head, base } = yield* beginIntegration(tx, source)
    const settings = request.settings ?? (yield* tx.client.listConfig)
    const rules = yield* mergeRules(settings, yield* currentBranch(tx), request.fastForward)
    const fastForward = head === null ? "allow" : rules.fastForward
    if (fastForward === "only" && base !== head && base !== id) return yield* notFastForward(source, request)
    const tree = yield* treeOf(tx, head)
    const isFastForward = head === null || (base === head && fastForward !== "never")
    const makesCommit = !isFastForward && base !== id
    const merged = isFastForward
      ? null
      : yield* filesOfMerge(tx, tree, yield* mergeCommits(tx, [head, id], { allowUnrelated: false }))
    if (makesCommit) yield* rules.requireSupported

    const stashed = yield* Effect.gen(function* () {
      if (!rules.autoStash || head === null || base === id) return null
      const isWritten = overlapping((merged ?? (yield* changedBetween(tx, head, id))).map(({ path }) => path))
      const isInTheWay = ({ path, tracked, entry }: PathChange) =>
        tracked && (isWritten(path) || (makesCommit && entry !== null))
      return yield* stashEdits(tx, head, isInTheWay, "merge")
    })
    // git would refuse too, but only after it has reset every file and applied the edits again.
    if (makesCommit && (yield* hasStaged(tx.git))) return yield* stagedInTheWay()
    const written: Footprint =
      merged === null
        ? yield* checkoutFootprint(tx, head, id)
        : { files: merged, resets: makesCommit ? "onFailure" : undefined }
    const own = movesLoggedAs(tx, /^(merge .*: (Fast-forward|Merge made by)|initial pull)/)
    const ended = yield* tx
      .run({ ...written, base: tree, ...own, operation: true }, ({ client }) =>
        client.merge(source, { fastForward, message: request.message, useSettings: true }),
      )
      .pipe(retryLockContention)
    const result = yield* reportStarted(tx, head, ended)
    if (stashed === null) return result
    if ((yield* operationInProgress(tx)) !== null) return yield* Effect.as(noticeEditsStashed, result)
    const popped = yield* popEdits(tx, head, "merge")
    if (popped.conflicts.length === 0) yield* restoreBytes(tx, stashed)
    return withConflicts(result, popped)
  })
