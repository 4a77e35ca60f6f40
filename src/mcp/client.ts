// What the server asks of its client: the roots, and a form for its user.
import { fileURLToPath } from "node:url"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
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

const FORM_TIMEOUT_MILLIS = 10 * 60_000

/** The way to the user of a client that can be sent requests, as before revision 2026-07-28. */
export const elicitFrom = (server: Asker, relatedRequestId: string | number): Elicit | undefined =>
  showsForms(server.getClientCapabilities())
    ? (form, signal) => server.elicitInput(form, { signal, timeout: FORM_TIMEOUT_MILLIS, relatedRequestId })
    : undefined

/** A place that a client works in. Clients start a server outside the project, and name the project as a root. */
export interface Root {
  readonly uri: string
}

/** The roots that are on this machine's disk. */
export const directoriesIn = (roots: ReadonlyArray<Root>): ReadonlyArray<string> =>
  Arr.filterMap(
    roots,
    Option.liftThrowable(({ uri }) => fileURLToPath(uri)),
  )

/** What both SDKs' servers have in common. */
interface Asker {
  readonly getClientCapabilities: () => { readonly roots?: unknown } | undefined
  readonly elicitInput: (
    form: ReturnType<typeof formOf>,
    options: { readonly signal: AbortSignal; readonly timeout: number; readonly relatedRequestId: string | number },
  ) => Promise<Response>
  readonly listRoots: (
    params: undefined,
    options: { readonly timeout: number },
  ) => Promise<{ readonly roots: ReadonlyArray<Root> }>
}

const ROOTS_TIMEOUT_MILLIS = 5000

/** The roots of a client that can be sent requests, as before revision 2026-07-28. They are kept until `forget`. */
export const makeRoots = (server: Asker, needsRoots: (signal: AbortSignal) => Promise<boolean>) => {
  let known: Promise<ReadonlyArray<Root>> | undefined
  const forget = (): void => {
    known = undefined
  }
  // Without an answer the call goes on outside any repository, and the next one asks again.
  const ask = () =>
    server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MILLIS }).then(
      ({ roots }) => roots,
      () => {
        forget()
        return []
      },
    )
  const get = async (signal: AbortSignal): Promise<ReadonlyArray<Root>> => {
    if (server.getClientCapabilities()?.roots === undefined || !(await needsRoots(signal))) return []
    known ??= ask()
    return known
  }
  return { get, forget }
}
