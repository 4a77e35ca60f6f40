/** A `ForgeTransport` that plays a script in place of reaching a server. */
import { isDeepStrictEqual } from "node:util"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { Platform } from "../forge/model.js"
import type { Failure } from "../forge/service.js"
import { allowAnonymous, toCall } from "../forge/transport/call.js"
import { Scripted } from "../forge/transport/doubles.js"
import { ForgeTransport, type Request } from "../forge/transport/service.js"
import { makeScript } from "./script.js"

/** One expected request and its answer. */
export interface Step {
  /** The exact request, or a test for it. The order of keys does not count, and in a path or query 7 equals "7". */
  readonly request: Request | ((request: Request) => boolean)
  /** Default: 200. */
  readonly status?: number | undefined
  /** Names in lower case. */
  readonly headers?: Readonly<Record<string, string>> | undefined
  /** A string is the body itself; anything else is answered as JSON. */
  readonly body?: unknown
  /** There is no answer, but this failure. */
  readonly failure?: Failure | undefined
}

/** Settings of a scripted transport. */
export interface Options {
  /** Has no credential, and so refuses writes as the real transports do. */
  readonly anonymous?: boolean | undefined
}

/** A transport, and the record of its script's run. */
export interface ScriptedTransport extends ForgeTransport {
  readonly requests: Effect.Effect<ReadonlyArray<Request>>
}

/** The tag of the record. */
export const ScriptedTransport: Context.Tag<ScriptedTransport, ScriptedTransport> = Context.GenericTag(
  "vcs-toolkit/ScriptedTransport",
)

const asSent = (request: Request): unknown => {
  if ("graphql" in request) return JSON.parse(JSON.stringify({ ...request, variables: request.variables ?? {} }))
  const query = Object.entries(request.query ?? {}).map(([name, value]) => [name, value?.toString()])
  return JSON.parse(JSON.stringify({ ...request, path: request.path.map(String), query: Object.fromEntries(query) }))
}

const matches = ({ request: expected }: Step, request: Request): boolean =>
  typeof expected === "function" ? expected(request) : isDeepStrictEqual(asSent(expected), asSent(request))

const show = (request: Step["request"]): string =>
  typeof request === "function" ? String(request) : JSON.stringify(request)

/**
 * Each request takes the first unused step that matches it. A request without a step is a defect, and so is a step
 * that is still unused when the scope closes.
 */
export const make = (
  platform: Platform,
  script: ReadonlyArray<Step>,
  { anonymous = false }: Options = {},
): Effect.Effect<ScriptedTransport, never, Scope.Scope> =>
  Effect.gen(function* () {
    const { take } = yield* makeScript(script, {
      noun: "request",
      missed: "was never sent",
      show: (step) => show(step.request),
    })
    const sent: Array<Request> = []

    const send: ForgeTransport["send"] = (request) =>
      Effect.gen(function* () {
        const call = yield* toCall(platform, request)
        if (anonymous) yield* allowAnonymous(platform, call)
        sent.push(request)
        const step = take((step) => matches(step, request), show(request))
        const { status = 200, headers = {}, body = "", failure } = step
        if (failure !== undefined) return yield* Effect.fail(failure)
        return { status, headers, body: typeof body === "string" ? body : JSON.stringify(body) }
      })

    return {
      platform,
      send,
      credentialSource: Effect.succeed(anonymous ? null : "script"),
      forgetCredential: Effect.void,
      gitToken: Effect.succeed(null),
      lacks: Effect.succeed([]),
      requests: Effect.sync(() => [...sent]),
    }
  })

/** A scripted transport and its record. It takes the requests of each forge that is built or called where it is provided. */
export const layer = (
  platform: Platform,
  script: ReadonlyArray<Step>,
  options?: Options,
): Layer.Layer<ForgeTransport | ScriptedTransport> =>
  Layer.scopedContext(
    Effect.map(make(platform, script, options), (transport) =>
      Context.make(ForgeTransport, transport).pipe(
        Context.add(ScriptedTransport, transport),
        Context.add(Scripted, transport),
      ),
    ),
  )

/** The requests sent so far, in order. */
export const requests: Effect.Effect<ReadonlyArray<Request>, never, ScriptedTransport> = Effect.flatMap(
  ScriptedTransport,
  (record) => record.requests,
)
