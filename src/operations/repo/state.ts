// A local write answers with the branch as it now is, so that no read has to follow it.

import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import type { RepoEffect } from "../../repo/common.js"
import { BranchState } from "../../repo/model.js"
import type { Repo } from "../../repo/service.js"
import type { Around } from "../Operation.js"

/** Whether a local write's answer gets a `state`. */
export class ShowsState extends Context.Reference<ShowsState>()("vcs-toolkit/ShowsState", {
  defaultValue: (): boolean => true,
}) {}

/** The further field of such an answer. */
export const WithState = Schema.Struct({ state: Schema.optional(BranchState) })

// A partial clone may go to its remote for contents.
const LONGEST_WAIT = "10 seconds"

/** A read that only adds to an answer. That answer stands without it, so no failure here may show. */
export const ifReadable = <A extends object>(read: () => RepoEffect<A>): Effect.Effect<A | undefined> =>
  Effect.suspend(read).pipe(
    Feedback.onNotice(() => Effect.void),
    Effect.timeout(LONGEST_WAIT),
    Effect.catchAllDefect(() => Effect.succeed(undefined)),
    Effect.orElseSucceed(() => undefined),
  )

const withState: Around<Repo>["run"] = (write, repo, { kind }) => {
  const answered = Effect.gen(function* () {
    const result = yield* write
    if (result._tag !== "Value" || "state" in result.value) return result
    const state = yield* ifReadable(() => repo.branchState)
    return state === undefined ? result : { ...result, value: { ...result.value, state } }
  })
  // A program's own `Repo` may have only the methods that its tools call.
  return Effect.flatMap(ShowsState, (isShown) =>
    !isShown ? write : kind === "custom" ? answered : repo.exclusive(answered),
  )
}

/** Adds the state to a write's answer. It is read before the next write can start. */
export const showingState: Around<Repo> = { run: withState, extra: WithState }
