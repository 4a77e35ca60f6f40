// The one form that the server puts to a client's user.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { hookChoices } from "../operations/trust/approvals.js"
import type { Ask } from "../operations/trust/question.js"

const formOf = (message: string) => ({
  message,
  requestedSchema: {
    type: "object" as const,
    properties: {
      hooks: { type: "string" as const, title: "Hooks", description: "Run them, or skip them", enum: [...hookChoices] },
    },
    required: ["hooks"],
  },
})

interface Response {
  readonly action: string
  readonly content?: Readonly<Record<string, unknown>> | undefined
}

/** Shows the user a form. */
export type Elicit = (form: ReturnType<typeof formOf>, signal: AbortSignal) => Promise<Response>

/** A client that cannot ask, fails to, or is given no answer has made no choice. */
export const askThrough =
  (elicit: Elicit | undefined): Ask =>
  (question) =>
    Effect.match(
      Effect.tryPromise(async (signal) => elicit?.(formOf(question), signal)),
      {
        onFailure: () => undefined,
        onSuccess: (response) =>
          hookChoices.find((choice) => response?.action === "accept" && response.content?.hooks === choice),
      },
    )

/** Whether a client's capabilities include forms. One that names no mode of elicitation means them. */
export const showsForms = (capabilities: unknown): boolean =>
  Predicate.hasProperty(capabilities, "elicitation") &&
  (Predicate.hasProperty(capabilities.elicitation, "form") || !Predicate.hasProperty(capabilities.elicitation, "url"))

/** What both SDKs' servers have in common. */
interface Asker {
  readonly getClientCapabilities: () => unknown
  readonly elicitInput: (
    form: ReturnType<typeof formOf>,
    options: { readonly signal: AbortSignal; readonly timeout: number; readonly relatedRequestId: string | number },
  ) => Promise<Response>
}

const PATIENCE_MILLIS = 10 * 60_000

/** The way to the user of a client that can be sent requests, as before revision 2026-07-28. */
export const elicitFrom = (server: Asker, relatedRequestId: string | number): Elicit | undefined =>
  showsForms(server.getClientCapabilities())
    ? (form, signal) => server.elicitInput(form, { signal, timeout: PATIENCE_MILLIS, relatedRequestId })
    : undefined
