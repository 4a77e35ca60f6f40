// A local write answers with the branch as it now is, so that no read has to follow it.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { BranchState } from "../../repo/model.js"
import type { Repo } from "../../repo/service.js"
import type { Around, Result, Run } from "../Operation.js"

/** Whether a local write's answer gets a `state`. */
export class ShowsState extends Context.Reference<ShowsState>()("vcs-toolkit/ShowsState", {
  defaultValue: (): boolean => true,
}) {}

/** The further field of such an answer. */
export const WithState = Schema.Struct({ state: Schema.optional(BranchState) })

// A partial clone may go to its remote for contents.
const LONGEST_WAIT = "10 seconds"

/** The write has happened by now, so nothing that goes wrong here may show. */
const stateOrNone = (repo: Repo): Effect.Effect<typeof WithState.Type> =>
  Effect.suspend(() => repo.branchState).pipe(
    Feedback.onNotice(() => Effect.void),
    Effect.timeout(LONGEST_WAIT),
    Effect.map((state) => ({ state })),
    Effect.catchAllDefect(() => Effect.succeed({})),
    Effect.orElseSucceed(() => ({})),
  )

const withState = (write: Run<Result>, repo: Repo): Run<Result> =>
  Effect.flatMap(ShowsState, (isShown) =>
    isShown
      ? repo.exclusive(
          Effect.flatMap(write, (result) =>
            result._tag !== "Value" || "state" in result.value
              ? Effect.succeed(result)
              : Effect.map(stateOrNone(repo), (state) => ({ ...result, value: { ...result.value, ...state } })),
          ),
        )
      : write,
  )

/** Adds the state to a write's answer. It is read before the next write can start. */
export const showingState: Around<Repo> = { run: withState, extra: WithState }
