// The one path from a call to its answer: gate, decode, run, bound.
import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Feedback from "../process/Feedback.js"
import { TagPermissions } from "../repo/remotes/config.js"
import { bound } from "./bound.js"
import { gate, tagPowers } from "./gate.js"
import { type Operation, type Result, type Verdict, verdictOf } from "./Operation.js"
import { appendNotices, type Failure, OperationError } from "./OperationError.js"
import type { Session } from "./session.js"
import { budgetOf, timeoutOf } from "./settings.js"

/** Runs an operation and hands its result to `consume`, while the processes behind that result still live. */
export const perform = <A, E>(
  session: Session,
  operation: Operation,
  args: unknown,
  consume: (result: Result) => Effect.Effect<A, E>,
): Effect.Effect<A, E | Failure> =>
  Effect.gen(function* () {
    yield* gate(session.settings, operation)
    const call = yield* operation.decode(args)
    const running = call
      .run(session)
      .pipe(
        Effect.flatMap(consume),
        Effect.scoped,
        Effect.provide(Context.add(session.services, TagPermissions, tagPowers(session.settings))),
      )
    const isRepoRead = operation.access === "read" && operation.subject === "repo"
    const queued = isRepoRead ? session.limitReads(running) : running
    const seconds = timeoutOf(session.settings) + call.waitSeconds
    if (seconds === Number.POSITIVE_INFINITY) return yield* queued
    const next = operation.access === "read" ? "narrow the request" : "check whether it took effect"
    const message = `${operation.name} was stopped after ${seconds} s; ${next}, or raise --timeout.`
    return yield* Effect.timeoutFail(queued, {
      duration: Duration.seconds(seconds),
      onTimeout: () => new OperationError({ reason: "Timeout", message }),
    })
  })

export interface ToolAnswer {
  readonly text: string
  readonly verdict: Verdict | undefined
}

/** Runs an operation and gives the answer that every surface sends. */
export const execute = (session: Session, operation: Operation, args: unknown): Effect.Effect<ToolAnswer, Failure> =>
  Effect.gen(function* () {
    const { value: exit, notices } = yield* perform(session, operation, args, (result) =>
      Effect.map(bound(result, budgetOf(session.settings), operation), (draft) => ({
        draft,
        verdict: verdictOf(result),
      })),
    ).pipe(Effect.exit, Feedback.collectNotices)
    if (Exit.isSuccess(exit)) return { text: yield* exit.value.draft(notices), verdict: exit.value.verdict }
    // A write that failed may have left something behind, which only its notices tell.
    return yield* Effect.failCause(operation.access === "read" ? exit.cause : appendNotices(exit.cause, notices))
  })
