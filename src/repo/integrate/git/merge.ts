import * as Effect from "effect/Effect"
import { hasStaged } from "../../../git/changes.js"
import { mergedTree } from "../../../git/mergeTree.js"
import { retryLockContention } from "../../../process/retry.js"
import type { Answer } from "../../common.js"
import { checkoutFootprint, filesOfMerge } from "../../git/footprints.js"
import { treeOf } from "../../reader.js"
import { loggedAs } from "../../transaction/ownChanges.js"
import type { Footprint } from "../../transaction/plan.js"
import type { Transaction } from "../../transaction/transaction.js"
import type { Integration, MergeOptions } from "../integrate.js"
import { notFastForward } from "../results.js"
import { endsToJoin, reportStarted, stagedInTheWay } from "./steps.js"

/** Merges a revision into the head. */
export const merge = (tx: Transaction, source: string, { fastForward, message }: MergeOptions): Answer<Integration> =>
  Effect.gen(function* () {
    const { id, head, base } = yield* endsToJoin(tx, source)
    if (fastForward === "only" && base !== head && base !== id) return yield* notFastForward(source)
    const tree = yield* treeOf(tx, head)
    const isFastForward = head === null || (base === head && fastForward !== "never")
    // git would refuse too, but only after it has reset every file and applied the edits again.
    if (base !== id && !isFastForward && (yield* hasStaged(tx.git))) return yield* stagedInTheWay()
    const written: Footprint = yield* isFastForward
      ? checkoutFootprint(tx, head, id)
      : Effect.flatMap(mergedTree(tx.git, head, id), (merged) =>
          Effect.map(filesOfMerge(tx, tree, merged), (files) => ({
            files,
            resets: base === id ? undefined : ("onFailure" as const),
          })),
        )
    const own = loggedAs(tx, /^(merge .*: (Fast-forward|Merge made by)|initial pull)/)
    const ended = yield* tx
      .run({ ...written, base: tree, ...own, operation: true }, ({ client }) =>
        client.merge(source, { fastForward, message }),
      )
      .pipe(retryLockContention)
    return yield* reportStarted(tx, head, ended)
  })
