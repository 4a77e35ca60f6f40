// The real gh, glab and tea, against servers on loopback.
import { chmodSync } from "node:fs"
import { NodeContext } from "@effect/platform-node"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Redacted } from "effect"
import { locate } from "../../../src/forge/auth/locate.js"
import * as Gh from "../../../src/forge/clis/Gh.js"
import * as Glab from "../../../src/forge/clis/Glab.js"
import * as Tea from "../../../src/forge/clis/Tea.js"
import { cli, http } from "../../../src/forge/transport/ForgeTransport.js"
import * as Feedback from "../../../src/process/Feedback.js"
import { logIn, serve, serveTrusted } from "../../support/loopback.js"
import { hasTools } from "../../support/tools.js"

const test = (name, body) =>
  it.scopedLive.skipIf(!hasTools)(name, () => Effect.provide(Effect.gen(body), NodeContext.layer))
const get = (...path) => ({ method: "GET", path })
const tokenOf = ({ headers }) => headers.authorization?.split(" ")[1] ?? headers["private-token"]
// Tokens that are meant for the public hosts, and settings that would colour or reroute a CLI's output.
const ambient = {
  GH_TOKEN: "public",
  GH_ENTERPRISE_TOKEN: "other",
  GITLAB_TOKEN: "public",
  GITEA_TOKEN: "public",
  CLICOLOR_FORCE: "1",
  GH_FORCE_TTY: "1",
}

describe.each([
  ["gh", "github", Gh, ""],
  ["glab", "gitlab", Glab, "/sub"],
  ["tea", "gitea", Tea, "/sub"],
])("%s", (program, platform, Client, subPath) => {
  test("sends and receives what HTTP does", function* () {
    const { url, seen, sandbox } = yield* serveTrusted(({ method, url }) => {
      if (method === "DELETE") return { status: 204 }
      const headers = { "x-total-count": "3", link: ["<a>; rel=next", "<b>; rel=last"] }
      return url.endsWith("log") ? { body: "a\r\n\r\n\x1b[31mé\n" } : { status: 201, headers, body: { text: "é\n<&>" } }
    }, ambient)
    const text = 'hi,state=closed @file {owner} :repo "é"\r\n\r\n'
    const requests = [
      { ...get("-a/b", "{owner}", ":repo", ":id"), query: { q: text, page: 2 } },
      { ...get("log"), accept: "text/plain" },
      get("graphql"),
      {
        method: "PATCH",
        path: ["x"],
        body: { body: text, title: "@a,b\r", digits: "12", empty: "", n: 7, on: false, none: null },
      },
      { method: "DELETE", path: ["x"] },
      ...(program === "tea"
        ? []
        : [
            { method: "POST", path: ["x"], body: { a: [{ b: text }] } },
            { graphql: "mutation { a }", variables: { text } },
          ]),
    ]
    const through = (kind) =>
      Effect.gen(function* () {
        const transport = yield* { cli, http }[kind]({ platform, baseUrl: url + subPath, token: "explicit" })
        const answers = yield* Effect.forEach(requests, transport.send)
        return {
          answers: answers.map(({ status, headers, body }) => [status, headers["x-total-count"], headers.link, body]),
          sent: seen
            .splice(0)
            .map((sent) => [
              sent.method,
              sent.url,
              tokenOf(sent),
              sent.headers.accept,
              sent.headers["content-type"]?.startsWith("application/json") && sent.body
                ? JSON.parse(sent.body)
                : sent.body,
            ]),
        }
      }).pipe(Effect.provide(sandbox.layer))
    const overHttp = yield* through("http")
    expect(overHttp.sent).toHaveLength(requests.length)
    expect(yield* through("cli")).toEqual(overHttp)
  })

  test("yields its login to detection and to both transports, for that server alone", function* () {
    const { url, host, seen, sandbox } = yield* serveTrusted(() => ({ body: { login: "owner" } }), ambient)
    const baseUrl = url + subPath
    yield* logIn(sandbox, platform, baseUrl, "stored")
    yield* Effect.gen(function* () {
      expect(yield* locate(`${baseUrl}/o/r.git`)).toEqual({ platform, baseUrl, repository: { owner: "o", name: "r" } })
      expect(yield* locate("https://127.0.0.1:1/o/r.git")).toBeNull()

      const client = yield* Client.make({ baseUrl })
      expect(Redacted.value(yield* client.storedToken)).toBe("stored")
      expect(yield* client.authStatus).toEqual({ authenticated: true, username: "owner", source: `${program} login` })
      expect(JSON.parse(yield* client.run(["api", "user"]))).toEqual({ login: "owner" })
      yield* (yield* http({ platform, baseUrl })).send(get("user"))
      expect(seen.map(tokenOf)).toEqual(["stored", "stored", "stored"])

      for (const other of ["https://127.0.0.1:1", `http://${host}${subPath}`]) {
        expect(yield* (yield* http({ platform, baseUrl: other })).credentialSource).toBeNull()
      }
    }).pipe(Effect.provide(sandbox.layer))
  })

  test("states its version and what it can do", function* () {
    const client = yield* Client.make({ baseUrl: "https://127.0.0.1:1", token: "unused" })
    const { major, minor } = (yield* client.version) ?? {}
    const printed = (yield* client.run(["--version"])).split("golang")[0]
    expect(printed).toContain(major === undefined ? "development" : `${major}.${minor}.`)
    expect(yield* client.capabilities).toEqual({ api: true, jsonBodies: program !== "tea" })
    expect((yield* client.runRaw(["api", "--no-such-flag"])).exitCode).toBe(1)
    expect((yield* Effect.flip(client.run(["api", "--no-such-flag"])))._tag).toBe("ProcessExit")
  })

  test("does not carry the token to another host", function* () {
    const { url, seen, sandbox } = yield* serveTrusted(({ url, headers }) =>
      url === "/blob"
        ? {}
        : { status: 302, headers: { location: `https://${headers.host.replace("127.0.0.1", "localhost")}/blob` } },
    )
    yield* (yield* Effect.provide(Client.make({ baseUrl: url, token: "explicit" }), sandbox.layer)).api(get("log"))
    expect(seen.map(tokenOf)).toEqual(["explicit", undefined])
  })

  test("without a token, reads anonymously or not at all, and never from another server", function* () {
    const { url, seen, sandbox } = yield* serveTrusted(() => ({}), ambient)
    const other = yield* serve(() => ({}))
    yield* logIn(sandbox, platform, other.url, "stored")
    const client = yield* Effect.provide(Client.make({ baseUrl: url }), sandbox.layer)
    expect((yield* Effect.flip(client.api({ method: "POST", path: ["x"] }))).reason).toBe("Unauthenticated")
    const read = yield* Effect.merge(client.api(get("x")))
    expect(read).toMatchObject(program === "gh" ? { status: 200 } : { reason: "Unsupported" })
    expect([...seen, ...other.seen].map(tokenOf)).toEqual(program === "gh" ? [undefined] : [])
  })
})

test("gh says when it may have rewritten text, and refuses a server that it cannot reach", function* () {
  const { url, host, sandbox } = yield* serveTrusted(({ url }) => ({
    body: { text: url.endsWith("plain") ? "a" : "\x1b[0m" },
  }))
  const gh = yield* Effect.provide(Gh.make({ baseUrl: url, token: "explicit" }), sandbox.layer)
  expect((yield* Feedback.collectNotices(gh.api(get("plain")))).notices).toEqual([])
  expect((yield* Feedback.collectNotices(gh.api(get("escape")))).notices).toEqual([
    expect.stringContaining("HTTP transport"),
  ])
  const plain = yield* Gh.make({ baseUrl: `http://${host}`, token: "explicit" })
  expect((yield* Effect.flip(plain.api(get("x")))).reason).toBe("Unsupported")
})

test("glab renews a lapsed OAuth login for the chain, and never sends it in place of another token", function* () {
  const renewed = { access_token: "renewed", refresh_token: "next", token_type: "Bearer", expires_in: 7200 }
  const { url, seen, sandbox } = yield* serveTrusted(({ url }) => ({ body: url === "/oauth/token" ? renewed : {} }))
  const oauth = [
    'is_oauth2: "true"',
    "client_id: app",
    "oauth2_refresh_token: first",
    "oauth2_expiry_date: 01 Jan 20 00:00 UTC",
  ]
  yield* logIn(sandbox, "gitlab", url, "lapsed", oauth)
  const glab = yield* Effect.provide(Glab.make({ baseUrl: url, token: "explicit" }), sandbox.layer)
  yield* glab.api(get("user"))
  expect(seen.map(tokenOf)).toEqual(["explicit"])
  expect(Redacted.value(yield* glab.storedToken)).toBe("renewed")
})

test("a lapsed glab token gives way to the login's next, but not to another account's", function* () {
  const owners = new Map([["first", "alice"]])
  const { url, seen, sandbox } = yield* serveTrusted((sent) =>
    owners.has(tokenOf(sent)) ? { body: { username: owners.get(tokenOf(sent)) } } : { status: 401, body: {} },
  )
  const logInAs = (user, token) => {
    owners.clear()
    owners.set(token, user)
    const oauth = ['is_oauth2: "true"', "oauth2_expiry_date: 31 Dec 68 00:00 UTC", `user: ${user}`]
    return logIn(sandbox, "gitlab", url, token, oauth)
  }
  yield* logInAs("alice", "first")
  const transport = yield* Effect.provide(http({ platform: "gitlab", baseUrl: url }), sandbox.layer)
  const write = Effect.map(transport.send({ method: "POST", path: ["x"] }), ({ status }) => status)
  expect(yield* write).toBe(200)
  yield* logInAs("alice", "second")
  expect(yield* write).toBe(200)
  yield* logInAs("bob", "third")
  expect(yield* write).toBe(401)
  expect(seen.filter(({ method }) => method === "POST").map(tokenOf)).toEqual(["first", "first", "second", "second"])
})

for (const [platform, root] of Object.entries({ github: "/api/uploads", gitlab: "/api/v4" })) {
  test(`${platform}'s CLI uploads a file as HTTP does`, function* () {
    const { url, seen, sandbox } = yield* serveTrusted(() => ({ status: 201, body: {} }))
    const text = "\0\x1b\r\né"
    yield* sandbox.write("a,b.bin", text)
    const upload = { file: `${sandbox.dir}/a,b.bin`, size: Buffer.byteLength(text) }
    for (const make of [http, cli]) {
      const transport = yield* Effect.provide(make({ platform, baseUrl: url, token: "explicit" }), sandbox.layer)
      yield* transport.send({ method: "POST", path: ["assets"], query: { name: "a b" }, upload })
    }
    const headers = { "content-type": "application/octet-stream", "content-length": `${upload.size}` }
    expect(seen).toMatchObject(Array(2).fill({ url: `${root}/assets?name=a%20b`, headers, body: text }))
    expect(seen.map(tokenOf)).toEqual(["explicit", "explicit"])
  })
}

test("glab's token for every host counts for its default host alone", function* () {
  const { url, host, sandbox } = yield* serveTrusted(() => ({}))
  const config = `${sandbox.home}/.config/glab-cli/config.yml`
  yield* sandbox.write(config, `host: ${host}\ntoken: everywhere\n`)
  chmodSync(config, 0o600)
  const stored = (baseUrl) =>
    Glab.make({ baseUrl }).pipe(
      Effect.flatMap((glab) => glab.storedToken),
      Effect.provide(sandbox.layer),
    )
  expect(Redacted.value(yield* stored(url))).toBe("everywhere")
  expect(yield* stored("https://127.0.0.1:1")).toBeNull()
})

test("tea refuses a body that it cannot send, before any request", function* () {
  const { url, seen } = yield* serve(() => ({}))
  const tea = yield* Tea.make({ baseUrl: url, token: "explicit" })
  for (const body of [{ labels: [1] }, { a: { b: 1 } }, ["a"], { a: 1.5 }, { "a,b": 1 }]) {
    const { reason, message } = yield* Effect.flip(tea.api({ method: "POST", path: ["repos", "o", "r", "x"], body }))
    expect([reason, message]).toEqual(["Unsupported", expect.stringContaining("HTTP transport")])
  }
  expect(seen).toEqual([])
})
