import * as Context from "effect/Context"
import type * as Redacted from "effect/Redacted"
import type { ForgeEffect } from "../ForgeEffect.js"
import type { Feature } from "../features.js"
import type { Platform } from "../model.js"

/** A call to a platform's REST API. */
export interface RestRequest {
  readonly method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE"
  /** Segments under the API root, unencoded. Each is percent-encoded whole, its slashes too. */
  readonly path: ReadonlyArray<string | number>
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>> | undefined
  readonly accept?: string | undefined
  /** Sent as JSON. */
  readonly body?: unknown
  /** A file to stream as the body. On GitHub, `path` is then under the root for uploads. */
  readonly upload?: Upload | undefined
}

/** A file on disk, with its size in bytes. */
export interface Upload {
  readonly file: string
  readonly size: number
}

/** A call to a platform's GraphQL API. A document that starts with `mutation` is a write. */
export interface GraphqlRequest {
  readonly graphql: string
  readonly variables?: Readonly<Record<string, unknown>> | undefined
}

/** One call to a forge. */
export type Request = RestRequest | GraphqlRequest

/** The response to a call, whatever its status. Header names are in lower case. */
export interface Response {
  readonly status: number
  readonly headers: Readonly<Record<string, string>>
  readonly body: string
}

/** How one forge server is reached. */
export interface ForgeTransport {
  readonly platform: Platform
  /** The server that it reaches. A provided transport without one is a double, and takes every forge's requests. */
  readonly baseUrl?: string | undefined
  /** Fails only when there is no response. A write is never sent twice, and never without a credential. */
  readonly send: (request: Request) => ForgeEffect<Response>
  /** Where the pinned credential came from, or null when requests are anonymous. */
  readonly credentialSource: ForgeEffect<string | null>
  /** Drops the pinned credential, so that the next request looks for one again. */
  readonly forgetCredential: ForgeEffect<void>
  /** The pinned credential, if git can use it too. */
  readonly gitToken: ForgeEffect<Redacted.Redacted | null>
  /** Operations that this transport cannot carry, whatever the server can do. */
  readonly lacks: ForgeEffect<ReadonlyArray<Feature>>
}

/** The tag of the transport. */
export const ForgeTransport: Context.Tag<ForgeTransport, ForgeTransport> =
  Context.GenericTag("vcs-toolkit/ForgeTransport")

/** Whether a request may change something. */
export const isWrite = (request: Request): boolean =>
  "graphql" in request ? !/^\s*(query\b|\{)/.test(request.graphql) : request.method !== "GET"
