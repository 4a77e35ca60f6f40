import * as Effect from "effect/Effect"
import { quit } from "../../../git/integrate.js"
import { mergedTree } from "../../../git/mergeTree.js"
import { retryLockContention } from "../../../process/retry.js"
import type { Answer } from "../../common.js"
import { type Context, operation } from "../../git/context.js"
import { orTakeBack, removeHalfWritten, wasRefused } from "../../git/edits.js"
import { saveDifferences } from "../../undo/recording.js"
import type { Integration, MergeOptions } from "../integrate.js"
import { notFastForward } from "../results.js"
import { requireRoomToMerge } from "./ignored.js"
import { endsToJoin, reportStarted } from "./steps.js"

/** Merges a revision into the head. */
export const merge = (context: Context, source: string, { fastForward, message }: MergeOptions): Answer<Integration> =>
  Effect.gen(function* () {
    const { client, git } = context
    const { id, head, base } = yield* endsToJoin(context, source)
    if (fastForward === "only" && base !== head && base !== id) return yield* notFastForward(source)
    if (head !== null && base !== null) yield* requireRoomToMerge(context, head, id, base)
    yield* saveDifferences(context, base, id)
    // A merge that was stopped in a hook or a filter has written files, but may not be in progress yet.
    const takeBack = Effect.gen(function* () {
      if (head === null || base === null || (yield* client.resolveCommit("HEAD")) !== head) return
      const result = Effect.map(mergedTree(git, "HEAD", source), ({ tree }) => tree)
      yield* removeHalfWritten(context, head, id, result)
      if ((yield* operation(context)) === "merge") yield* quit(git, "merge")
    })
    const ended = yield* orTakeBack(client.merge(source, { fastForward, message }), (cause) =>
      wasRefused(cause) ? Effect.void : takeBack,
    ).pipe(retryLockContention)
    return yield* reportStarted(context, head, ended)
  })
