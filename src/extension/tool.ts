// An operation as a tool of Pi and of OMP.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { annotationsOf } from "../operations/catalogue.js"
import { decodeArguments } from "../operations/decode.js"
import { execute } from "../operations/execute.js"
import { isEnabled } from "../operations/gate.js"
import type { Operation } from "../operations/Operation.js"
import { jsonSchema, parametersOf } from "../operations/parameters.js"
import type { Settings } from "../operations/settings.js"
import { withHookQuestion } from "../operations/trust/question.js"
import * as Feedback from "../process/Feedback.js"
import { argumentsText, askAboutHooks, type Consent } from "./consent.js"
import { displayOf } from "./display.js"
import type { Tool, ToolResult } from "./host.js"
import type { Sessions } from "./sessions.js"

export interface Shared {
  readonly settings: Settings
  readonly sessions: Sessions
  readonly consent: Consent
}

const result = (kind: "answer" | "progress", text: string): ToolResult => ({
  content: [{ type: "text", text }],
  details: { kind },
})

/** For hosts, which take a thrown error's message for the reason. */
export const orThrow = <A, E>(effect: Effect.Effect<A, E>): A =>
  Either.getOrThrowWith(Effect.runSync(Effect.either(effect)), (error) => error)

export const toolOf = (operation: Operation, { settings, sessions, consent }: Shared): Tool => {
  const isRead = operation.access === "read"
  // Toolsets that the user named are wanted.
  const inPrompt = operation.core || settings.toolsets !== undefined
  return {
    name: operation.name,
    label: operation.name,
    description: operation.description,
    parameters: jsonSchema(parametersOf(operation.input.ast)),
    annotations: annotationsOf(operation),
    exposure: inPrompt ? "direct" : "deferred",
    loadMode: inPrompt ? "essential" : "discoverable",
    // A write runs alone and in the model's order, so that it acts on the state that the user was shown.
    executionMode: isRead ? "parallel" : "sequential",
    concurrency: isRead ? "shared" : "exclusive",
    // The hosts' own validation would refuse what the catalogue reads, such as "#7".
    prepareArguments: (args) => orThrow(decodeArguments(operation.input, args)),
    lenientArgValidation: true,
    // OMP need not ask about a write that `consent` will ask about.
    approval: isEnabled(settings, operation) ? { tier: isRead ? "read" : "write" } : { tier: "write", policy: "allow" },
    formatApprovalDetails: argumentsText,
    execute: (callId, args, signal, onUpdate, context) =>
      sessions.run(
        context.cwd,
        (session) => {
          const answer = consent(session, { operation, callId, args, context }).pipe(
            Effect.flatMap((allowed) =>
              execute(allowed, operation, args).pipe(withHookQuestion(session, askAboutHooks(context))),
            ),
            Effect.map(({ text }) => result("answer", text)),
          )
          if (onUpdate === undefined) return answer
          return Feedback.onProgress(({ message }) => Effect.sync(() => onUpdate(result("progress", message))))(answer)
        },
        signal,
      ),
    ...displayOf(operation),
  }
}
