// One attempt at a call over HTTP: headers, redirects, the size cap and conditional requests.

import { basename } from "node:path"
import { gunzipSync } from "node:zlib"
import { RequestInit } from "@effect/platform/FetchHttpClient"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as HttpBody from "@effect/platform/HttpBody"
import { HttpClient } from "@effect/platform/HttpClient"
import * as HttpClientRequest from "@effect/platform/HttpClientRequest"
import type { HttpClientResponse } from "@effect/platform/HttpClientResponse"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Redacted from "effect/Redacted"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { currentFiles } from "../../files/Files.js"
import { type Cache, makeCache } from "../../process/cache.js"
import * as Feedback from "../../process/Feedback.js"
import { type Server, uploadRoot, type Variables } from "../auth/server.js"
import type { Token } from "../auth/tokens.js"
import { ForgeError } from "../ForgeError.js"
import { type Attempt, type Call, noResponseError, tooLargeError } from "./call.js"
import type { Response, Upload } from "./service.js"
import { platformNames } from "./status.js"

const STEP = 1024 * 1024

/** A file as the body of a request. It is read as the connection takes it, with progress for each mebibyte. */
const fileBody = (fs: FileSystem, { file, size }: Upload): Effect.Effect<HttpBody.HttpBody> =>
  // The client reads the body on a fiber of its own, which would lack the listener for progress.
  Effect.map(Effect.context<never>(), (context) => {
    const message = `Uploading ${basename(file)}`
    const pieces = Stream.mapAccumEffect(fs.stream(file, { chunkSize: STEP, bufferSize: 1 }), 0, (sent, piece) => {
      const current = sent + piece.length
      return Effect.as(Feedback.progress({ message, current, total: size }), [current, piece] as const)
    })
    return HttpBody.stream(Stream.provideContext(pieces, context), "application/octet-stream", size)
  })

const MAX_REDIRECTS = 5
const CACHE_BYTES = 16 * 1024 * 1024

// Only the code of a network error is passed on: its message and its request name the endpoint.
const errorCode = (error: unknown): { readonly code: string; readonly message: unknown } | undefined => {
  if (!Predicate.isObject(error)) return undefined
  if ("code" in error && typeof error.code === "string") {
    return { code: error.code, message: "message" in error ? error.message : undefined }
  }
  return "cause" in error ? errorCode(error.cause) : undefined
}

const networkError = ({ platform }: Server, call: Call, error: unknown): ForgeError => {
  const { code = "no reason given", message = "" } = errorCode(error) ?? {}
  const unsent = { ...call, write: false }
  // undici has no code of its own for a tunnel that the proxy refuses.
  const refusal = /^Proxy response \((\d+)\)/.exec(String(message))?.[1]
  if (refusal !== undefined) {
    return noResponseError(
      platform,
      unsent,
      `could not be reached (the proxy answered ${refusal})`,
      "check HTTPS_PROXY and its password",
    )
  }
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code)) {
    const next = "name its authority's certificate in NODE_EXTRA_CA_CERTS or SSL_CERT_FILE"
    return noResponseError(platform, unsent, `has a certificate that is not trusted (${code})`, next)
  }
  return /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|ERR_SSL_WRONG_VERSION_NUMBER)$/.test(code)
    ? noResponseError(
        platform,
        unsent,
        `could not be reached (${code})`,
        "check the network, the base URL and any proxy",
      )
    : noResponseError(platform, call, `gave no whole answer (${code})`)
}

const readCapped = (response: HttpClientResponse, limit: number, overflow: () => ForgeError) =>
  Effect.suspend(() => {
    // Reading at once is much faster than a stream, and safe when the length is known.
    if (Number(response.headers["content-length"]) <= limit && response.headers["content-encoding"] === undefined) {
      return Effect.map(response.arrayBuffer, (bytes) => Buffer.from(bytes))
    }
    const chunks: Array<Uint8Array> = []
    let size = 0
    return Stream.runForEach(response.stream, (bytes) => {
      chunks.push(bytes)
      size += bytes.length
      return size > limit ? overflow() : Effect.void
    }).pipe(
      Effect.catchIf(
        (error) => error.reason === "EmptyBody",
        () => Effect.void,
      ),
      Effect.map(() => Buffer.concat(chunks, size)),
    )
  })

// A string takes up to two bytes a character; headers and bookkeeping take about 2 KiB.
const weigh = ({ body }: Response, key: string): number => 2 * (key.length + body.length) + 2048

/** The response that a 304 stands for. An ETag covers the body alone: a full last page may since have gained a next. */
const revalidated = (cached: Response, notModified: Response): Response => {
  const { link, ...rest } = cached.headers
  return { ...cached, headers: { ...(link?.includes('rel="next"') ? cached.headers : rest), ...notModified.headers } }
}

export const httpAttempt = (
  server: Server,
  environment: Variables,
  limit: number,
): Effect.Effect<Attempt, ForgeError, FileSystem | Scope.Scope> =>
  Effect.gen(function* () {
    const { platform } = server
    const fs = yield* currentFiles
    const provided = Option.getOrUndefined(yield* Effect.serviceOption(HttpClient))
    const client =
      provided ??
      (yield* Effect.flatMap(
        Effect.promise(() => import("./undici.js")),
        ({ makeClient }) => makeClient(server, environment),
      ))
    const fetchOptions = Option.getOrUndefined(yield* Effect.serviceOption(RequestInit))
    const overflow = () => tooLargeError(platform, limit)
    const home = new URL(server.rest).origin
    const always = {
      "user-agent": "vcs-toolkit",
      // A provided client may or may not inflate by itself, so compression is left to it.
      "accept-encoding": provided === undefined ? "gzip" : undefined,
      "x-github-api-version": platform === "github" ? "2022-11-28" : undefined,
    }

    const exchange = (call: Call, url: string, headers: Record<string, string | undefined>) =>
      Effect.gen(function* () {
        const json = call.json === undefined ? undefined : HttpBody.text(call.json, "application/json")
        const body = call.upload === undefined ? json : yield* fileBody(fs, call.upload)
        const request = HttpClientRequest.make(call.method)(url, { headers: { ...always, ...headers }, body })
        const response = yield* client.execute(request)
        const sent = yield* readCapped(response, limit, overflow)
        const bytes =
          provided === undefined && response.headers["content-encoding"] === "gzip" && sent.length > 0
            ? yield* Effect.try({
                try: () => gunzipSync(sent, { maxOutputLength: limit }),
                catch: (error) => (error instanceof RangeError ? overflow() : networkError(server, call, error)),
              })
            : sent
        return {
          status: response.status,
          headers: Object.fromEntries(Object.entries(response.headers)),
          body: bytes.toString(),
        }
      }).pipe(
        Effect.mapError((error) => (error._tag === "ForgeError" ? error : networkError(server, call, error))),
        // The client's own span would hold the URL, and fetch would follow a redirect by turning POST into GET.
        Effect.withTracerEnabled(false),
        Effect.provideService(RequestInit, { ...fetchOptions, redirect: "manual" }),
      )

    const follow = (call: Call, token: Token | null, etag: string | undefined) =>
      Effect.gen(function* () {
        const root = call.upload === undefined ? server.rest : uploadRoot(server)
        let url = call.target === null ? server.graphql : `${root}/${call.target}`
        let authorization = token === null ? undefined : `Bearer ${Redacted.value(token.secret)}`
        for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
          const response = yield* exchange(call, url, { accept: call.accept, authorization, "if-none-match": etag })
          const { location } = response.headers
          const isRedirect = [301, 302, 303, 307, 308].includes(response.status) && location !== undefined
          if (!isRedirect || call.method !== "GET") return response
          const next = URL.canParse(location, url) ? new URL(location, url) : null
          if (next === null || (next.protocol !== "https:" && next.protocol !== new URL(url).protocol)) break
          if (next.origin !== home) authorization = undefined
          url = next.href
        }
        const message = `${platformNames[platform]} redirected too often or away from https; check the base URL and any proxy.`
        return yield* new ForgeError({ reason: "Undecodable", message })
      })

    // GitHub does not count conditional requests against the rate limit. Each token gets an empty cache.
    let etags: { readonly token: Token | null; readonly cache: Cache<Response> } | undefined
    return (call, token) => {
      if (platform !== "github" || call.method !== "GET") return follow(call, token, undefined)
      if (etags?.token !== token) etags = { token, cache: makeCache(CACHE_BYTES, weigh) }
      const { cache } = etags
      const key = `${call.accept} ${call.target}`
      const known = cache.get(key)
      return Effect.map(follow(call, token, known?.headers.etag), (answer): Response => {
        const response = answer.status === 304 && known !== undefined ? revalidated(known, answer) : answer
        // One large response must not evict all the others.
        const fits = weigh(response, key) <= CACHE_BYTES / 4
        cache.set(key, response.status === 200 && response.headers.etag !== undefined && fits ? response : undefined)
        return response
      })
    }
  })
