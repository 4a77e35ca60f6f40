import { expect, it } from "@effect/vitest"
import { Effect, Schema } from "effect"
import { makeApi } from "../../src/forge/transport/api.js"
import { ScriptedTransport } from "../../src/testing/index.js"

const scripted = (steps) =>
  Effect.map(ScriptedTransport.make("gitlab", steps), (transport) =>
    makeApi(transport, { parameter: "limit", size: Effect.succeed(2) }),
  )
const answering = (reply) => scripted([{ request: () => true, ...reply }])

it.scoped.each([
  [
    "x-next-page",
    [
      [[1], { "x-next-page": "2" }],
      [[2, 3], { "x-next-page": "" }],
    ],
    null,
  ],
  [
    "Link",
    [
      [[1], { link: '<a>; rel="next"' }],
      [[2, 3], { link: '<a>; rel="prev"' }],
    ],
    null,
  ],
  [
    "a total",
    [
      [[1, 2], { "x-total-count": "4" }],
      [[3, 4], { "x-total-count": "4" }],
    ],
    4,
  ],
  [
    "a short page",
    [
      [[1, 2], {}],
      [[3], { "x-total": "" }],
    ],
    null,
  ],
])("pages by %s", ([, pages, total]) =>
  Effect.gen(function* () {
    const request = (page) => ({ method: "GET", path: ["x"], query: { q: "a", limit: 2, page } })
    const api = yield* scripted(pages.map(([body, headers], index) => ({ request: request(index + 1), body, headers })))
    const page = yield* api.list(Schema.Array(Schema.Number), ["x"], { q: "a" }).page()
    expect(page).toEqual({ items: pages.flatMap(([items]) => items), total, nextOffset: null })
  }),
)

// The test clock stands at the start of 1970.
it.scoped.each([
  [
    { status: 400, body: { message: { title: ["is blank", "is short"] } } },
    "Invalid",
    "(title is blank; title is short)",
  ],
  [
    { status: 422, body: { message: "Failed", errors: [{ message: "No commits" }] } },
    "Invalid",
    "(Failed; No commits)",
  ],
  [{ status: 404, body: null }, "NotFound", "answered 404; "],
  [{ status: 405 }, "Conflict", "answered 405; "],
  [{ status: 301 }, "Invalid", "may have moved"],
  [{ status: 502, body: "<h1>Bad gateway</h1>" }, "Unavailable", "answered 502; "],
  [{ status: 403, body: { message: "A secondary rate limit" } }, "RateLimited", "a minute or more"],
  [{ status: 429, headers: { "retry-after": "Thu, 01 Jan 1970 00:00:30 GMT" } }, "RateLimited", "in 30 s"],
  [{ status: 429, headers: { "ratelimit-reset": "45" } }, "RateLimited", "in 45 s"],
  [{ body: { items: [{ id: "7" }] } }, "Undecodable", '"items.0.id"'],
])("%j is %s", ([reply, reason, text]) =>
  Effect.gen(function* () {
    const Items = Schema.Struct({ items: Schema.Array(Schema.Struct({ id: Schema.Number })) })
    const error = yield* Effect.flip((yield* answering(reply)).get(Items, ["x"]))
    expect([error.reason, error.message]).toEqual([reason, expect.stringContaining(text)])
  }),
)

it.scoped.each([
  ["RATE_LIMITED", "RateLimited"],
  ["FORBIDDEN", "Forbidden"],
  [undefined, "Invalid"],
])("a GraphQL error of type %s, beside partial data, is %s", ([type, reason]) =>
  Effect.gen(function* () {
    const api = yield* answering({ body: { data: { a: 1 }, errors: [{ type, message: "No" }] } })
    expect((yield* Effect.flip(api.graphql(Schema.Unknown, { graphql: "{ a }" }))).reason).toBe(reason)
  }),
)

it.scoped.each([
  [
    "gitea",
    "GET",
    ["repos", "o", "r", "pulls", 7],
    404,
    /^Gitea answered 404 for #7 in o\/r; check the name or number/,
  ],
  ["gitea", "GET", ["repos", "o", "r", "issues"], 404, /has issues turned on/],
  ["gitlab", "PUT", ["projects", "g/sub/r", "issues", 7], 403, /^GitLab answered 403 for #7 in g\/sub\/r; /],
  ["github", "GET", ["user"], 401, /; the token \(.+\) was rejected, so run `gh auth login`/],
  ["github", "GET", ["user"], 502, /; try again later\.$/],
  ["github", "POST", ["user"], 502, /may or may not have been made/],
])("%s %s %j answered %i says what to do next", ([platform, method, path, status, sentence]) =>
  Effect.gen(function* () {
    const request = { method, path }
    const api = makeApi(yield* ScriptedTransport.make(platform, [{ request, status }]))
    expect((yield* Effect.flip(api.send(request))).message).toMatch(sentence)
  }),
)
