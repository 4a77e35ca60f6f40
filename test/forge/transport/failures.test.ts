// Each way that a server can fail, through each real transport.
import { NodeContext } from "@effect/platform-node"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Schema } from "effect"
import { makeApi } from "../../../src/forge/transport/api.js"
import { cli, http } from "../../../src/forge/transport/ForgeTransport.js"
import { sanitize } from "../../../src/forge/transport/status.js"
import { serveTrusted } from "../../support/loopback.js"
import { hasTools } from "../../support/tools.js"

const TOKEN = "token-for-the-tests"
const html = { body: "<html>Sign in</html>", headers: { "content-type": "text/html" } }

const cases = {
  401: [
    ({ headers }) => ({ status: 401, body: { message: `Bad: ${headers.authorization}` } }),
    { reason: "Unauthenticated", status: 401 },
  ],
  403: [() => ({ status: 403, body: { message: "No" } }), { reason: "Forbidden", status: 403 }],
  exhausted: [
    () => ({ status: 403, body: {}, headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1" } }),
    { reason: "RateLimited", status: 403, retryAfterSeconds: 0 },
  ],
  secondary: [
    () => ({
      status: 403,
      body: { message: "You have exceeded a secondary rate limit" },
      headers: { "x-ratelimit-remaining": "4000", "x-ratelimit-reset": "9999999999" },
    }),
    { reason: "RateLimited", retryAfterSeconds: 60 },
  ],
  404: [
    ({ headers }) => ({ status: 404, body: { message: `See https://${headers.host}/doc` } }),
    { reason: "NotFound", status: 404 },
  ],
  409: [
    () => ({ status: 409, body: { message: "Head moved" } }),
    { reason: "Conflict", message: expect.stringContaining("Head moved") },
  ],
  422: [() => ({ status: 422, body: { message: { title: ["is blank"] } } }), { reason: "Invalid", status: 422 }],
  429: [
    () => ({ status: 429, body: "Later", headers: { "retry-after": "17" } }),
    { reason: "RateLimited", retryAfterSeconds: 17 },
  ],
  500: [() => ({ ...html, status: 500 }), { reason: "Unavailable", status: 500 }],
  html: [() => html, { reason: "Undecodable", status: 200 }],
  reset: [(_, response) => void response.destroy(), { reason: "Unavailable" }],
  cut: [
    (_, response) =>
      void response.writeHead(200, { "content-length": 99 }).write('{"ok":true}', () => response.destroy()),
    { reason: "Unavailable" },
  ],
}

const answer = (request, response) => {
  const name = request.url.split("/").at(-1)
  if (name === "graphql") return { body: { data: {}, errors: [{ type: "NOT_FOUND", message: "No such node" }] } }
  if (name === "hang") return undefined
  return name === "ok" ? { body: { ok: true } } : cases[name][0](request, response)
}

describe.each([
  ["http", "github"],
  ...(hasTools
    ? [
        ["cli", "github"],
        ["cli", "gitlab"],
        ["cli", "gitea"],
      ]
    : []),
])("%s to %s", (kind, platform) => {
  it.scopedLive("gives the right error without the token or the endpoint, and goes on", () =>
    Effect.gen(function* () {
      const { url, sandbox } = yield* serveTrusted(answer)
      const open = (timeout?) =>
        Effect.provide({ cli, http }[kind]({ platform, baseUrl: url, token: TOKEN, timeout }), sandbox.layer)
      const api = makeApi(yield* open())
      const Ok = Schema.Struct({ ok: Schema.Boolean })
      const fails = (effect, expected) =>
        Effect.map(Effect.flip(effect), (error) => {
          expect({ ...error, message: error.message }).toMatchObject({ _tag: "ForgeError", ...expected })
          expect(`${JSON.stringify(error)} ${error.message}`).not.toMatch(new RegExp(`${TOKEN}|127\\.0`))
        })

      yield* Effect.forEach(Object.entries(cases), ([name, [, expected]]) => fails(api.get(Ok, [name]), expected), {
        concurrency: 3,
      })
      const graphql = api.graphql(Schema.Unknown, { graphql: "{ node }" })
      yield* fails(graphql, { reason: platform === "gitea" ? "Unsupported" : "NotFound" })
      const hang = makeApi(yield* open("300 millis")).get(Ok, ["hang"])
      yield* fails(hang, { reason: "Unavailable", message: expect.stringContaining("within 0.3 s") })
      expect(yield* api.get(Ok, ["ok"])).toEqual({ ok: true })
    }).pipe(Effect.provide(NodeContext.layer)),
  )
})

it.each([
  ["dial tcp 10.0.3.7:5432: refused", "dial tcp <host>: refused"],
  ["no upstream at git.corp.example:8443 or localhost:3000.", "no upstream at <host> or <host>"],
  ["lookup db.internal on [fd00::1]:53: failed", "lookup <host> on <host>: failed"],
  ["cannot reach postgres://db/app", "cannot reach <url>"],
  ["bob:12-fix, v1.2.3.4 and src/a.ts:30 at 12:30:45", "bob:12-fix, v1.2.3.4 and src/a.ts:30 at 12:30:45"],
])("a server's text %j is quoted as %j", (text, quoted) => expect(sanitize(text)).toBe(quoted))
