// What every platform's operations are written against: requests that succeed or fail as ForgeError, decoded.

import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import type { ForgeEffect } from "../ForgeEffect.js"
import { ForgeError, type ForgeErrorReason } from "../ForgeError.js"
import type { Feature } from "../features.js"
import * as Listing from "../listing.js"
import type { RepositoryName } from "../model.js"
import type { ForgeTransport, GraphqlRequest, Request, Response, RestRequest } from "./service.js"
import { platformNames, rateLimited, sanitize, statusError } from "./status.js"

type Path = RestRequest["path"]
type Query = RestRequest["query"]

export interface Api {
  readonly transport: ForgeTransport
  /** Fails on any status but 2xx. */
  readonly send: (request: Request) => ForgeEffect<Response>
  /** The second half of `send`, for a route whose error responses carry a result. */
  readonly requireSuccess: (request: Request, response: Response) => ForgeEffect<Response>
  readonly decode: <A, I>(schema: Schema.Schema<A, I>, response: Response) => ForgeEffect<A>
  readonly json: <A, I>(schema: Schema.Schema<A, I>, request: RestRequest) => ForgeEffect<A>
  readonly get: <A, I>(schema: Schema.Schema<A, I>, path: Path, query?: Query) => ForgeEffect<A>
  /** Decodes `data`, and fails on `errors` even beside partial data. */
  readonly graphql: <A, I>(schema: Schema.Schema<A, I>, request: GraphqlRequest) => ForgeEffect<A>
  /** A paged list. `schema` decodes one page's body to its items. */
  readonly list: <A, I>(schema: Schema.Schema<ReadonlyArray<A>, I>, path: Path, query?: Query) => Listing.Listing<A>
  /** The bookmarks of the list that `key`, any JSON, identifies. */
  readonly bookmarks: (key: unknown) => Listing.Bookmarks
  readonly unsupported: (feature: Feature, instead: string) => Effect.Effect<never, ForgeError>
}

/** The API, with the path of one repository. */
export interface RepoApi {
  readonly api: Api
  readonly repository: RepositoryName
  readonly path: (...segments: Path) => Path
}

/** How a platform pages: its name for the page size, and a size that the server honours. */
export interface Paging {
  readonly parameter: string
  readonly size: ForgeEffect<number>
}

const GraphqlErrors = Schema.Struct({
  errors: Schema.optional(
    Schema.NullOr(Schema.Array(Schema.Struct({ message: Schema.String, type: Schema.optional(Schema.String) }))),
  ),
})

const graphqlReasons: Readonly<Record<string, ForgeErrorReason>> = {
  NOT_FOUND: "NotFound",
  FORBIDDEN: "Forbidden",
  INSUFFICIENT_SCOPES: "Forbidden",
  SERVICE_UNAVAILABLE: "Unavailable",
}

// GitHub refuses a deep page of issues without it. Nothing else is taken from the link, which could name any host.
const nextCursor = (link: string): string | undefined =>
  new URLSearchParams(/\?([^<>?]*)>; *rel="next"/.exec(link)?.[1]).get("after") ?? undefined

const toServerPage = <A>(
  items: ReadonlyArray<A>,
  { headers }: Response,
  page: number,
  size: number,
): Listing.ServerPage<A> => {
  const stated = headers["x-total-count"] ?? headers["x-total"] ?? ""
  const total = /^\d+$/.test(stated) ? Number(stated) : null
  const nextPage = headers["x-next-page"]
  if (nextPage !== undefined) return { items, total, more: nextPage !== "" }
  if (headers.link) return { items, total, more: headers.link.includes('rel="next"'), after: nextCursor(headers.link) }
  return { items, total, more: items.length >= size && (total === null || page * size < total) }
}

const defaultPaging: Paging = { parameter: "per_page", size: Effect.succeed(100) }

export const makeApi = (transport: ForgeTransport, paging: Paging = defaultPaging): Api => {
  const name = platformNames[transport.platform]

  const bookmarks = Listing.makeBookmarks().derive

  const failNow = (error: (now: number) => ForgeError) => Effect.flatMap(Clock.currentTimeMillis, error)

  const requireSuccess: Api["requireSuccess"] = (request, response) =>
    response.status >= 200 && response.status < 300
      ? Effect.succeed(response)
      : Effect.flatMap(transport.credentialSource, (credentialSource) =>
          failNow((now) => statusError(transport.platform, { request, credentialSource }, response, now)),
        )

  const send: Api["send"] = (request) =>
    Effect.flatMap(transport.send(request), (response) => requireSuccess(request, response))

  const decode: Api["decode"] = (schema, { status, body }) =>
    Effect.mapError(Schema.decode(Schema.parseJson(schema))(body), (error) => {
      const path = ParseResult.ArrayFormatter.formatErrorSync(error)[0]?.path.join(".")
      const what = path ? `an unexpected value at "${path}"` : "something other than the expected JSON"
      const message = `${name} answered ${status} with ${what}; check the base URL and any proxy.`
      return new ForgeError({ reason: "Undecodable", message, status })
    })

  const json: Api["json"] = (schema, request) => Effect.flatMap(send(request), (response) => decode(schema, response))

  return {
    transport,
    send,
    requireSuccess,
    decode,
    json,
    bookmarks,
    get: (schema, path, query) => json(schema, { method: "GET", path, query }),
    graphql: (schema, request) =>
      Effect.gen(function* () {
        const response = yield* send(request)
        const [error] = (yield* decode(GraphqlErrors, response)).errors ?? []
        if (error === undefined) return (yield* decode(Schema.Struct({ data: schema }), response)).data
        if (error.type?.startsWith("RATE_LIMIT")) {
          return yield* failNow((now) => rateLimited(transport.platform, response, now))
        }
        const message = `${name} refused the request (${response.status}): ${sanitize(error.message)}.`
        const reason = graphqlReasons[error.type ?? ""] ?? "Invalid"
        return yield* new ForgeError({ reason, message, status: response.status })
      }),
    list: (schema, path, query) =>
      Listing.unwrap(
        Effect.map(paging.size, (size) =>
          Listing.paged(
            size,
            (page, after) =>
              Effect.gen(function* () {
                const response = yield* send({
                  method: "GET",
                  path,
                  query: { ...query, [paging.parameter]: size, page, after },
                })
                return toServerPage(yield* decode(schema, response), response, page, size)
              }),
            bookmarks([path, query]),
          ),
        ),
      ),
    unsupported: (feature, instead) =>
      new ForgeError({ reason: "Unsupported", message: `This ${name} server lacks ${feature}; ${instead}.` }),
  }
}

/** A field of wire JSON that, by version, edition or the caller's role, may be null or absent. */
export const maybe = <A, I>(schema: Schema.Schema<A, I>) =>
  Schema.optionalWith(Schema.NullOr(schema), { default: () => null })

/** The same for a list, which is then empty. */
export const many = <A, I>(schema: Schema.Schema<A, I>) =>
  Schema.optionalWith(Schema.Array(schema), { nullable: true, default: () => [] })
