// Whether a write may run, and its hooks: the settings allow it, or the user says yes.
import * as Effect from "effect/Effect"
import { isEnabled } from "../operations/gate.js"
import type { Operation } from "../operations/Operation.js"
import { type Failure, OperationError } from "../operations/OperationError.js"
import type { Session } from "../operations/session.js"
import type { Ask } from "../operations/trust/question.js"
import type { Context, Host } from "./host.js"
import { question } from "./question.js"

export interface Request {
  readonly operation: Operation
  readonly callId: string
  readonly args: unknown
  readonly context: Context
}

/** Gives the session to run a call in, or fails if the call may not run. */
export type Consent = (session: Session, request: Request) => Effect.Effect<Session, Failure>

const refusal = (message: string): OperationError => new OperationError({ reason: "Disabled", message })

export const makeConsent = (host: Host): Consent => {
  // OMP reaches a tool outside its prompt through its `write` tool, under the same id, and may have asked about that.
  const approved = new Set<string>()
  host.on("tool_approval_resolved", (event) => {
    if (event.approved && event.toolName === "write") approved.add(event.toolCallId)
  })
  // Some models use an id again.
  host.on("turn_end", () => approved.clear())

  const ask = (session: Session, { operation, args, context }: Request) =>
    Effect.gen(function* () {
      const title = `Run ${operation.name}?${operation.destructive ? " It can destroy work." : ""}`
      const message = yield* question(session, operation, args)
      if (yield* Effect.promise((signal) => context.ui.confirm(title, message, { signal }))) return
      return yield* refusal(`The user declined ${operation.name}, so nothing was changed; ask them how to go on.`)
    }).pipe(session.questions.withPermits(1))

  return (session, request) =>
    Effect.gen(function* () {
      const { operation, callId, context } = request
      const isAllowed = isEnabled(session.settings, operation)
      if (!context.hasUI) {
        if (isAllowed) return session
        const next = `set VCS_ALLOW_WRITE=1 or VCS_ALLOW_TOOLS=${operation.name}`
        return yield* refusal(`${operation.name} is a write and there is no user to ask; ${next}.`)
      }
      if (!isAllowed && !approved.delete(callId)) yield* ask(session, request)
      // With a user to ask, every write is within reach, and `repo_info` should say so.
      return { ...session, settings: { ...session.settings, allowWrite: true } }
    })
}

/** A dialog that is dismissed answers no as well, so a no is not saved as a choice to skip the hooks. */
export const askAboutHooks =
  ({ hasUI, ui }: Context): Ask =>
  (question) =>
    Effect.promise(async (signal) =>
      hasUI && (await ui.confirm("Run git hooks?", question, { signal })) ? "run" : undefined,
    )
