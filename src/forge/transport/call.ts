// A request in the form that is sent, and the rules that hold whichever transport sends it.

import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { makeLimiter } from "../../process/concurrency.js"
import { logUntraced } from "../../process/spans.js"
import type { Server } from "../auth/server.js"
import type { PinnedToken, Token } from "../auth/tokens.js"
import type { Failure, ForgeEffect } from "../ForgeEffect.js"
import { ForgeError } from "../ForgeError.js"
import type { Platform } from "../model.js"
import { type ForgeTransport, isWrite, type Request, type Response, type RestRequest, type Upload } from "./service.js"
import { howToLogIn, platformNames, UNCERTAIN_WRITE } from "./status.js"

export interface Call {
  readonly method: RestRequest["method"]
  /** The encoded path and query under the REST root, without a leading slash; null for GraphQL. */
  readonly target: string | null
  readonly accept: string
  readonly json: string | undefined
  readonly upload?: Upload | undefined
  readonly write: boolean
}

/** Sends a call once. */
export type Attempt = (call: Call, token: Token | null) => ForgeEffect<Response>

/** Bounds on the requests to one server. */
export interface Limits {
  /** The deadline of a request, its retries and redirects included. Default: 60 seconds; an upload gets more. */
  readonly timeout?: Duration.DurationInput | undefined
  /** The cap on one response. Default: 64 MiB. */
  readonly maxResponseBytes?: number | undefined
  /** How many requests are under way at one time. Default: 8. */
  readonly concurrency?: number | undefined
}

export const responseCap = (limits: Limits): number => limits.maxResponseBytes ?? 64 * 1024 * 1024

// Servers and proxies collapse dot segments even when encoded, and an empty one addresses the list above it.
const isAddressable = (segment: string | number): boolean =>
  typeof segment === "number" ? Number.isSafeInteger(segment) : !/^$|(^|\/)\.\.?(\/|$)/.test(segment)

export const toCall = (platform: Platform, request: Request): Effect.Effect<Call, ForgeError> => {
  const write = isWrite(request)
  const json = platform === "github" ? "application/vnd.github+json" : "application/json"
  if ("graphql" in request) {
    const body = JSON.stringify({ query: request.graphql, variables: request.variables })
    return Effect.succeed({ method: "POST", target: null, accept: json, json: body, write })
  }
  const invalid = (message: string) => new ForgeError({ reason: "Invalid", message })
  const { method, path, query = {}, accept = json, body, upload } = request
  const unfit = path.find((segment) => !isAddressable(segment))
  if (unfit !== undefined) {
    return invalid(`${JSON.stringify(String(unfit).slice(0, 200))} cannot name anything on a forge; check the value.`)
  }
  if (!/^[ -~]+$/.test(accept)) return invalid("The media type to accept must be one line of ASCII.")
  if (body !== undefined && upload !== undefined) return invalid("A request has a body or a file, not both.")
  if (method === "GET" && (body ?? upload) !== undefined) return invalid("A GET request has no body; use its query.")
  return Effect.try({
    try: () => {
      const pairs = Object.entries(query).flatMap(([name, value]) =>
        value === undefined ? [] : `${encodeURIComponent(name)}=${encodeURIComponent(value)}`,
      )
      const target = path.map(encodeURIComponent).join("/") + (pairs.length === 0 ? "" : `?${pairs.join("&")}`)
      return { method, target, accept, json: body === undefined ? undefined : JSON.stringify(body), upload, write }
    },
    catch: () => invalid("The request holds broken Unicode or a value that JSON cannot carry; correct it."),
  })
}

/** Refuses what needs a token: any write, and all of GitHub's GraphQL, which would answer "rate limit exceeded". */
export const allowAnonymous = (platform: Platform, call: Call): Effect.Effect<void, ForgeError> => {
  if (!call.write && (call.target !== null || platform !== "github")) return Effect.void
  const message = `This needs a ${platformNames[platform]} token and none was found for the server; ${howToLogIn[platform]}.`
  return new ForgeError({ reason: "Unauthenticated", message })
}

/** The error for a call that got no complete response. `what` completes "GitHub …". */
export const noResponseError = (platform: Platform, call: Call, what: string, next = "try again later"): ForgeError => {
  const advice = call.write ? UNCERTAIN_WRITE : next
  return new ForgeError({ reason: "Unavailable", message: `${platformNames[platform]} ${what}; ${advice}.` })
}

export const tooLargeError = (platform: Platform, limit: number): ForgeError =>
  new ForgeError({
    reason: "Invalid",
    message: `${platformNames[platform]}'s answer is larger than ${limit} bytes; ask for less, or raise maxResponseBytes.`,
  })

const isTransient = (outcome: Either.Either<Response, Failure>): boolean =>
  outcome._tag === "Left"
    ? outcome.left._tag === "ForgeError" && outcome.left.reason === "Unavailable"
    : [500, 502, 503, 504].includes(outcome.right.status)

const withRetries = (attempt: ForgeEffect<Response>): ForgeEffect<Response> => {
  const schedule = Schedule.passthrough<unknown, Either.Either<Response, Failure>, never>(
    Schedule.fromDelays("100 millis", "400 millis"),
  )
  return Effect.flatten(Effect.repeat(Effect.either(attempt), { schedule, while: isTransient }))
}

// Some servers and proxies quote the credential that they refuse. A very short one would match ordinary words.
const redactToken = (response: Response, token: Token | null): Response => {
  const secret = response.status < 400 || token === null ? "" : Redacted.value(token.secret)
  return secret.length < 8 ? response : { ...response, body: response.body.replaceAll(secret, "<redacted>") }
}

const withLog = (platform: Platform, call: Call, attempt: () => ForgeEffect<Response>): ForgeEffect<Response> =>
  Effect.suspend(() => {
    const startedAt = performance.now()
    return Effect.onExit(attempt(), (exit) => {
      const ending = `${exit._tag === "Success" ? exit.value.status : "no answer"}, ${Math.round(performance.now() - startedAt)} ms`
      return logUntraced(() => `${platform} ${call.method} ${call.target ?? "graphql"} (${ending})`)
    })
  })

const SLOWEST_BYTES_PER_SECOND = 50_000

const deadline = ({ timeout = "60 seconds" }: Limits, { upload }: Call): Duration.Duration =>
  Duration.sum(timeout, Duration.seconds(Math.floor((upload?.size ?? 0) / SLOWEST_BYTES_PER_SECOND)))

const whoAmI: Call = { method: "GET", target: "user", accept: "application/json", json: undefined, write: false }
const Viewer = Schema.parseJson(Schema.Struct({ username: Schema.String }))

/** A transport from a way to make one attempt at a call. */
export const makeTransport = (
  { platform, baseUrl }: Server,
  pinned: PinnedToken,
  limits: Limits,
  attempt: Attempt,
): ForgeTransport => {
  const inTurn = makeLimiter(limits.concurrency ?? 8)

  const sendAs = (call: Call, token: Token | null): ForgeEffect<Response> => {
    const duration = deadline(limits, call)
    const late = `did not answer within ${Duration.toSeconds(duration)} s`
    const once = withLog(platform, call, () => attempt(call, token))
    return (call.write ? once : withRetries(once)).pipe(
      Effect.timeoutFail({ duration, onTimeout: () => noResponseError(platform, call, late) }),
      inTurn,
      Effect.withSpan(`${platform} ${call.target === null ? "GraphQL" : call.method}`, { captureStackTrace: false }),
      Effect.map((response) => redactToken(response, token)),
    )
  }

  const isSameAccount = (token: Token): ForgeEffect<boolean> =>
    Effect.map(sendAs(whoAmI, token), ({ body }) =>
      Option.exists(Schema.decodeOption(Viewer)(body), ({ username }) => username === token.account),
    )

  return {
    platform,
    baseUrl,
    credentialSource: Effect.map(pinned.get, (token) => token?.source ?? null),
    gitToken: Effect.map(pinned.get, (token) => (token === null || token.routes ? null : token.secret)),
    forgetCredential: pinned.forget,
    lacks: Effect.succeed([]),
    send: (request) =>
      Effect.gen(function* () {
        const call = yield* toCall(platform, request)
        const found = yield* pinned.get
        const token = found?.routes?.test(call.target ?? "") === false ? null : found
        if (token === null) yield* allowAnonymous(platform, call)
        const response = yield* sendAs(call, token)
        // A request that was refused for its token did nothing, so even a write can be sent again.
        const renewed = response.status === 401 && token !== null ? yield* pinned.renew(token, isSameAccount) : null
        return renewed === null ? response : yield* sendAs(call, renewed)
      }),
  }
}
