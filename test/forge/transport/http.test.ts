import { readFileSync } from "node:fs"
import { connect } from "node:net"
import { pipeline } from "node:stream"
import { gzipSync } from "node:zlib"
import { FetchHttpClient } from "@effect/platform"
import { NodeContext } from "@effect/platform-node"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Logger, LogLevel, Tracer } from "effect"
import * as ForgeTransport from "../../../src/forge/transport/ForgeTransport.js"
import * as Runner from "../../../src/process/Runner.js"
import { scriptedHttp, serve, serveTrusted } from "../../support/loopback.js"

const TOKEN = "token-for-the-tests"
const test = (name, body) => it.scopedLive(name, () => Effect.provide(Effect.gen(body), NodeContext.layer))
const open = (baseUrl, options = {}) => ForgeTransport.http({ platform: "gitea", baseUrl, token: TOKEN, ...options })
const get = (...path) => ({ method: "GET", path })
const post = { method: "POST", path: ["x"], body: { a: [1] } }
const withEnv = (env) => Effect.provide(Runner.layer({ env }))

describe("addresses", () => {
  it.scopedLive.each([
    ["github", undefined, "https://api.github.com/x", "https://api.github.com/graphql"],
    ["github", "https://API.github.com/", "https://api.github.com/x", "https://api.github.com/graphql"],
    ["github", "corp.ghe.com", "https://api.corp.ghe.com/x", "https://api.corp.ghe.com/graphql"],
    ["github", "https://hub.test", "https://hub.test/api/v3/x", "https://hub.test/api/graphql"],
    ["github", " https://hub.test/api/v3/\r\n", "https://hub.test/api/v3/x", "https://hub.test/api/graphql"],
    ["github", "http://127.0.0.1:9", "http://127.0.0.1:9/x", "http://127.0.0.1:9/graphql"],
    ["gitlab", undefined, "https://gitlab.com/api/v4/x", "https://gitlab.com/api/graphql"],
    ["gitlab", "https://lab.test/sub/api/v4/", "https://lab.test/sub/api/v4/x", "https://lab.test/sub/api/graphql"],
    ["gitea", "http://tea.test:3000/sub/", "http://tea.test:3000/sub/api/v1/x", "http://tea.test:3000/sub/api/graphql"],
  ])("%s at %j", ([platform, baseUrl, ...urls]) =>
    Effect.gen(function* () {
      const { layer, seen } = scriptedHttp()
      const transport = yield* Effect.provide(open(baseUrl, { platform }), layer)
      yield* transport.send(get("x"))
      yield* transport.send({ graphql: "{ a }" })
      expect(seen.map(({ url }) => url)).toEqual(urls)
    }).pipe(Effect.provide(NodeContext.layer)),
  )

  test("a base URL that is none, or holds a password, is refused without being quoted", function* () {
    for (const baseUrl of ["", "ftp://x.test", "https://user:hunter2@x.test", "https://x.test/?a", "not a url"]) {
      const { reason, message } = yield* Effect.flip(open(baseUrl))
      expect([reason, message.includes("hunter2")]).toEqual(["Invalid", false])
    }
  })
})

test("encodes every segment and value, and refuses what would address something else", function* () {
  const { url, seen } = yield* serve(() => ({}))
  const transport = yield* open(url)
  const query = { q: "a&b=c #é", skipped: undefined, on: true }
  yield* transport.send({ ...post, path: ["a/b?", "{owner}", ":repo", 7], query })
  expect(seen).toMatchObject([
    {
      url: "/api/v1/a%2Fb%3F/%7Bowner%7D/%3Arepo/7?q=a%26b%3Dc%20%23%C3%A9&on=true",
      headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" },
      body: '{"a":[1]}',
    },
  ])
  for (const segment of ["", ".", "..", "a/../b", Number.NaN, 1.5, "\ud800"]) {
    expect((yield* Effect.flip(transport.send(get("x", segment)))).reason).toBe("Invalid")
  }
  expect(seen).toHaveLength(1)
})

test("keeps connections alive, and bounds how many requests are under way", function* () {
  let [now, most] = [0, 0]
  const { url, seen } = yield* serve(async () => {
    most = Math.max(most, ++now)
    await new Promise((resolve) => setTimeout(resolve, 20))
    now--
    return {}
  })
  const transport = yield* open(url, { concurrency: 2 })
  yield* Effect.all(Array(20).fill(transport.send(get("x"))), { concurrency: "unbounded" })
  expect(most).toBe(2)
  expect(new Set(seen.map(({ port }) => port)).size).toBeLessThanOrEqual(4)
})

test("a read is tried three times at most, and a write once", function* () {
  const statuses = [502, "cut", 200, 503, 503, 503, 503, "cut", 503]
  const { url, seen } = yield* serve((_, response) => {
    const status = statuses.shift()
    return status === "cut" ? void response.destroy() : { status }
  })
  const transport = yield* open(url)
  expect([(yield* transport.send(get("x"))).status, seen.length]).toEqual([200, 3])
  expect([(yield* transport.send(get("x"))).status, seen.length]).toEqual([503, 6])
  expect([(yield* transport.send(post)).status, seen.length]).toEqual([503, 7])
  expect((yield* Effect.flip(transport.send(post))).message).toContain("may or may not have been made")
  expect([(yield* transport.send({ graphql: "mutation { a }" })).status, seen.length]).toEqual([503, 9])
})

describe.each([
  ["its own client", (effect) => effect],
  ["a provided fetch client", Effect.provide(FetchHttpClient.layer)],
])("with %s", (_, provide) => {
  test("a read follows redirects, and the token stays at its origin", function* () {
    const storage = yield* serve(() => ({ body: "\ufefflog \x1b[0m" }))
    const { url, seen } = yield* serve(({ url }) => ({
      status: 302,
      headers: { location: url === "/api/v1/old" ? "new" : `${storage.url}/blob?signed` },
    }))
    expect((yield* (yield* provide(open(url))).send(get("old"))).body).toBe("\ufefflog \x1b[0m")
    expect([...seen, ...storage.seen].map(({ url, headers }) => [url, headers.authorization])).toEqual([
      ["/api/v1/old", `Bearer ${TOKEN}`],
      ["/api/v1/new", `Bearer ${TOKEN}`],
      ["/blob?signed", undefined],
    ])
  })

  test("a write follows no redirect, and a read no endless one", function* () {
    const { url, seen } = yield* serve(() => ({ status: 301, headers: { location: "/again" } }))
    const transport = yield* provide(open(url))
    expect([(yield* transport.send(post)).status, seen.length]).toEqual([301, 1])
    expect((yield* Effect.flip(transport.send(get("x")))).message).toContain("redirected too often")
  })

  test("caps an answer, however it is framed", function* () {
    const { url } = yield* serve(({ url }, response) => {
      const [framing, size] = url.split("/").slice(-2)
      const body = "x".repeat(Number(size))
      if (framing === "gzip") return { body: gzipSync(body), headers: { "content-encoding": "gzip" } }
      if (framing === "length") return { body }
      if (framing === "none") return { status: 204 }
      response.write(body)
      response.end()
    })
    const transport = yield* provide(open(url, { maxResponseBytes: 1000 }))
    for (const framing of ["length", "chunks", "gzip"]) {
      expect((yield* transport.send(get(framing, 1000))).body).toBe("x".repeat(1000))
      expect((yield* Effect.flip(transport.send(get(framing, 1001)))).message).toContain("larger than 1000 bytes")
    }
    expect(yield* transport.send(get("none", 0))).toMatchObject({ status: 204, body: "" })
  })
})

test("asks GitHub only for what changed, and does not trust an old last page to be the last", function* () {
  const { url, seen } = yield* serve(({ headers }) =>
    headers["if-none-match"] === '"1"'
      ? { status: 304, headers: { "x-ratelimit-remaining": "9" } }
      : { body: [1], headers: { etag: '"1"', link: '<x>; rel="prev"', "x-ratelimit-remaining": "10" } },
  )
  const transport = yield* open(url, { platform: "github" })
  yield* transport.send(get("x"))
  const again = yield* transport.send(get("x"))
  expect(again).toMatchObject({ status: 200, body: "[1]", headers: { "x-ratelimit-remaining": "9" } })
  expect(again.headers.link).toBeUndefined()
  yield* transport.send({ ...get("x"), accept: "text/plain" })
  yield* transport.forgetCredential
  yield* transport.send(get("x"))
  expect(seen.map(({ headers }) => headers["if-none-match"])).toEqual([undefined, '"1"', undefined, undefined])
})

test("the ETag cache drops the oldest responses to stay within its bytes, and skips a huge one", function* () {
  // Five of the usual size fit in its 16 MiB.
  const { url, seen } = yield* serve(({ url }) => ({
    body: "x".repeat(url === "/huge" ? 3_000_000 : 1_500_000),
    headers: { etag: '"1"' },
  }))
  const transport = yield* open(url, { platform: "github" })
  for (const name of ["a", "b", "c", "d", "e", "f", "huge", "huge", "b", "a"]) yield* transport.send(get(name))
  expect(seen.filter(({ headers }) => headers["if-none-match"]).map(({ url }) => url)).toEqual(["/b"])
})

test("goes through HTTP_PROXY, but not to loopback", function* () {
  const proxy = yield* serve(() => ({ body: "proxy" }))
  const direct = yield* serve(() => ({ body: "direct" }))
  // The proxy answers by itself. `far` is the same direct server, under a name that is not exempt.
  const through = (url, env) =>
    open(url).pipe(
      withEnv(env),
      Effect.flatMap((transport) => transport.send(get("x"))),
    )
  const far = direct.url.replace("127.0.0.1", "[::ffff:7f00:1]")
  expect((yield* through(far, { http_proxy: proxy.host })).body).toBe("proxy")
  expect(proxy.seen[0].url).toBe(`${far}/api/v1/x`)
  expect((yield* through(direct.url, { HTTP_PROXY: proxy.url })).body).toBe("direct")
  expect((yield* through(far, { HTTP_PROXY: proxy.url, NO_PROXY: new URL(far).host })).body).toBe("direct")
  expect((yield* Effect.flip(through(far, { HTTPS_PROXY: "http://" }))).message).toContain("not a proxy's URL")
})

test("tunnels through HTTPS_PROXY, which sees its own password and never the token", function* () {
  const { url, seen, sandbox } = yield* serveTrusted(() => ({ body: "origin" }))
  const [proxy, tunnels] = [yield* serveTrusted(() => ({ status: 405 })), []]
  proxy.server.on("connect", ({ url: asked, headers }, socket) => {
    if (headers["proxy-authorization"] === undefined) return socket.end("HTTP/1.1 407 Log in\r\n\r\n")
    tunnels.push({ asked, ...headers })
    socket.write("HTTP/1.1 200 OK\r\n\r\n")
    pipeline(socket, connect(Number(new URL(url).port), "127.0.0.1"), socket, () => {})
  })
  // Loopback too, but not exempt from the proxy.
  const far = url.replace("127.0.0.1", "127.0.0.2")
  const SSL_CERT_FILE = `${sandbox.dir}/both.pem`
  yield* sandbox.write(
    SSL_CERT_FILE,
    [sandbox, proxy.sandbox].map(({ env }) => readFileSync(env.SSL_CERT_FILE)).join(""),
  )
  const through = (user) =>
    open(far).pipe(withEnv({ SSL_CERT_FILE, HTTPS_PROXY: `https://${user}localhost:${new URL(proxy.url).port}` }))
  expect((yield* Effect.flip((yield* through("")).send(post))).message).toBe(
    "Gitea could not be reached (the proxy answered 407); check HTTPS_PROXY and its password.",
  )
  const transport = yield* through("user:p%40ss@")
  expect((yield* transport.send(post)).body).toBe("origin")
  expect(seen[0].headers.authorization).toBe(`Bearer ${TOKEN}`)
  expect(tunnels).toMatchObject([{ asked: new URL(far).host, "proxy-authorization": `Basic ${btoa("user:p@ss")}` }])
  expect(JSON.stringify(tunnels)).not.toContain(TOKEN)
})

test("trusts SSL_CERT_FILE, says so when it is needed, and never steps down from https", function* () {
  const plain = yield* serve(() => ({}))
  const { url, sandbox } = yield* serveTrusted(({ url }) =>
    url.endsWith("down") ? { status: 302, headers: { location: plain.url } } : {},
  )
  expect((yield* Effect.flip((yield* open(url)).send(post))).message).toMatch(/not trusted.*SSL_CERT_FILE/)
  const transport = yield* open(url).pipe(Effect.provide(sandbox.layer))
  expect((yield* transport.send(get("x"))).status).toBe(200)
  expect((yield* Effect.flip(transport.send(get("down")))).message).toContain("away from https")
  expect(plain.seen).toEqual([])
})

test("logs one line and opens one span for a request, with neither the token nor the host", function* () {
  const { url } = yield* serve(() => ({}))
  const [lines, spans] = [[], []]
  const tracer = yield* Effect.tracer
  const span = (...args) => spans[spans.push(tracer.span(...args)) - 1]
  yield* (yield* open(url)).send(get("user")).pipe(
    Effect.withTracer(Tracer.make({ span, context: (run) => run() })),
    Effect.provide(
      Logger.replace(
        Logger.defaultLogger,
        Logger.make(({ message }) => lines.push(String(message))),
      ),
    ),
    Logger.withMinimumLogLevel(LogLevel.Debug),
  )
  expect(lines).toEqual([expect.stringMatching(/^gitea GET user \(200, \d+ ms\)$/)])
  expect(spans.map(({ name, attributes }) => [name, attributes.size])).toEqual([["gitea GET", 0]])
})
