import { NodeContext } from "@effect/platform-node"
import { beforeAll, describe, expect, it } from "@effect/vitest"
import { Effect, Layer } from "effect"
import * as Forge from "../../src/forge/Forge.js"
import * as Listing from "../../src/forge/listing.js"
import * as Runner from "../../src/process/Runner.js"
import { Sandbox } from "../../src/testing/index.js"
import type { GiteaServer } from "../support/gitea.js"
import { logIn, scriptedHttp, serveTrusted } from "../support/loopback.js"
import { sharedGitea } from "../support/sharedGitea.js"
import { hasTools } from "../support/tools.js"

const test = (name, body) => it.scopedLive(name, () => Effect.provide(Effect.gen(body), NodeContext.layer))
const TEXT = 'One, two=2 {owner} "é"\n\n- <b>&'
const at = { owner: "o", name: "r", token: "secret" }

it.scopedLive.each([
  ["https://api.github.com/user", Forge.layerGitHub(at)],
  ["https://gitlab.com/api/v4/user", Forge.layerGitLab(at)],
  ["https://tea.test/api/v1/user", Forge.layerGitea(at)],
  ["https://codeberg.org/api/v1/user", Forge.layerFromRemote("git@codeberg.org:o/r.git", { token: "secret" })],
])("a layer reaches %s, and not before it is used", ([url, layer]) => {
  const client = scriptedHttp(() => ({ id: 1, login: "owner", username: "owner", html_url: "", web_url: "" }))
  const runner = Runner.layer({ env: { FORGES_GITEA_BASE_URL: "https://tea.test" } })
  return Effect.gen(function* () {
    const forge = yield* Forge.Forge
    expect([forge.repository, client.seen]).toEqual([{ owner: "o", name: "r" }, []])
    expect(yield* forge.auth.status).toEqual({ authenticated: true, username: "owner", source: "token option" })
    expect(client.seen).toEqual([{ url, authorization: "Bearer secret" }])
  }).pipe(Effect.provide(Layer.provide(layer, [client.layer, runner])), Effect.provide(NodeContext.layer))
})

test("a remote that is on no forge says what to do", function* () {
  const { reason, message } = yield* Effect.flip(Layer.build(Forge.layerFromRemote("/srv/o/r.git")))
  expect([reason, message]).toEqual(["Invalid", expect.stringContaining("not a repository on a known forge")])
})

/** The results of a scenario over HTTP and through the CLI, for someone who is logged in and configures nothing. */
const bothWays = (sandbox, remote, scenario) =>
  Effect.forEach(["http", "cli"], (transport) =>
    Effect.flatMap(Forge.Forge, scenario).pipe(
      Effect.provide(Layer.provide(Forge.layerFromRemote(remote, { transport }), sandbox.layer)),
    ),
  )

describe.skipIf(!hasTools).each(["github", "gitlab"])("%s, over HTTP and through its CLI", (platform) => {
  const dates = { created_at: "2024-01-02T03:04:05Z", updated_at: "2024-01-02T03:04:05Z" }
  const page = "https://forge.test/o/r/issues/1"
  const issue = (number, title = TEXT) => ({
    number,
    iid: number,
    title,
    state: "open",
    labels: [],
    html_url: page,
    web_url: page,
    ...dates,
  })
  const answer = ({ method, url, body }) => {
    const { pathname, searchParams } = new URL(url, "https://forge.test")
    if (pathname.endsWith("/user")) return { body: { id: 1, login: "owner", username: "owner" } }
    if (/(logs|trace)$/.test(pathname)) return { body: "\x1b[32mok\x1b[0m\r\n" }
    if (pathname.endsWith("/issues/1")) return { body: issue(1, method === "GET" ? TEXT : JSON.parse(body).title) }
    if (!pathname.endsWith("/issues")) return { status: 404, body: { message: "Not Found" } }
    return searchParams.get("page") === "1"
      ? { body: Array.from({ length: 100 }, (_, index) => issue(index + 2)), headers: { link: '<a>; rel="next"' } }
      : { body: [issue(1)] }
  }

  test("gives the same results", function* () {
    const { url, sandbox } = yield* serveTrusted(answer)
    yield* logIn(sandbox, platform, url, "stored")
    const [overHttp, overCli] = yield* bothWays(sandbox, `${url}/o/r.git`, (forge) =>
      Effect.all({
        auth: forge.auth.status,
        issues: Listing.all(forge.issues.list()),
        edited: forge.issues.edit(1, { title: "New, é" }),
        log: forge.ci.log("5"),
        missing: Effect.map(Effect.flip(forge.issues.view(404)), ({ reason, message }) => ({ reason, message })),
      }),
    )
    expect(overHttp).toMatchObject({
      auth: { username: "owner" },
      issues: { length: 101 },
      edited: { title: "New, é" },
      log: "\x1b[32mok\x1b[0m\r\n",
      missing: { reason: "NotFound" },
    })
    expect(overCli).toEqual(overHttp)
  })
})

describe.skipIf(!hasTools)("a real Gitea, over HTTP and through tea", () => {
  let gitea: GiteaServer
  beforeAll(async () => {
    gitea = await sharedGitea()
  })

  const api = (...call) => Effect.promise(() => gitea.api(...call))
  const loggedIn = (name) =>
    Effect.gen(function* () {
      const sandbox = yield* Sandbox.empty()
      yield* sandbox.run("tea", "login", "add", "--name", "test", "--url", gitea.url, "--token", gitea.tokens.owner)
      const { cloneUrl } = yield* Effect.promise(() => gitea.createRepository(name))
      return { sandbox, cloneUrl }
    })

  test("gives the same results", function* () {
    const { sandbox, cloneUrl } = yield* loggedIn("same")
    let round = 0
    const [overHttp, overTea] = yield* bothWays(sandbox, cloneUrl, (forge) =>
      Effect.gen(function* () {
        const source = `topic/${++round}`
        yield* api("POST", `repos/owner/same/contents/${round}.txt`, { content: "YQo=", new_branch: source })
        const issue = yield* forge.issues.create({ title: "a, state=closed", body: TEXT })
        const pull = yield* forge.pulls.create({ title: "Change, again", body: TEXT, source })
        return {
          auth: yield* forge.auth.status,
          issue: [issue.title, issue.body, issue.state],
          comment: (yield* forge.issues.comment(issue.number, TEXT)).body,
          closed: (yield* forge.issues.close(issue.number)).state,
          review: (yield* forge.pulls.review(pull.number, { kind: "comment", body: TEXT })).body,
          merged: Object.keys(yield* forge.pulls.merge(pull.number, { strategy: "squash", deleteBranch: true })),
          state: (yield* forge.pulls.view(pull.number)).state,
          missing: (yield* Effect.flip(forge.issues.view(404))).message,
        }
      }),
    )
    expect(overHttp).toMatchObject({
      auth: { username: "owner", source: "tea login" },
      issue: ["a, state=closed", TEXT, "open"],
      comment: TEXT,
      closed: "closed",
      review: TEXT,
      state: "merged",
    })
    expect(overTea).toEqual(overHttp)

    const [readOverHttp, readOverTea] = yield* bothWays(sandbox, cloneUrl, (forge) =>
      Effect.all([
        forge.issues.list({ state: "all" }).page({ limit: 1 }),
        forge.pulls.diff(2).page(),
        forge.commits.list().page(),
      ]),
    )
    expect(readOverHttp.map(({ items }) => items.length)).toEqual([1, 1, 3])
    expect(readOverTea).toEqual(readOverHttp)
  })

  test("tea's lack of lists is told beforehand, and changes nothing", function* () {
    const { sandbox, cloneUrl } = yield* loggedIn("labels")
    yield* api("POST", "repos/owner/labels/labels", { name: "bug", color: "#ff0000" })
    const results = yield* bothWays(sandbox, cloneUrl, (forge) =>
      Effect.all([
        forge.supports("issues.addLabels"),
        Effect.merge(forge.issues.create({ title: "x", labels: ["bug"] })),
      ]),
    )
    expect(results).toMatchObject([
      [true, { labels: ["bug"] }],
      [false, { reason: "Unsupported" }],
    ])
    expect(yield* api("GET", "repos/owner/labels/issues")).toHaveLength(1)
  })

  test("a write to a renamed repository fails, rather than passing as a read", function* () {
    const { sandbox, cloneUrl } = yield* loggedIn("before")
    yield* api("POST", "repos/owner/before/issues", { title: "x" })
    yield* api("PATCH", "repos/owner/before", { name: "after" })
    const errors = yield* bothWays(sandbox, cloneUrl, (forge) => Effect.flip(forge.issues.close(1)))
    expect(errors).toMatchObject(Array(2).fill({ reason: "Invalid", status: 301 }))
  })
})

it.skipIf(!hasTools).each(["gitlab", "gitea"])("the default server on %s is the real CLI's login", (platform) =>
  Effect.gen(function* () {
    const sandbox = yield* Sandbox.empty()
    yield* logIn(sandbox, platform, "http://127.0.0.1:9/sub", "secret")
    expect(yield* Effect.provide(Forge.defaultBaseUrl(platform), sandbox.layer)).toBe("http://127.0.0.1:9/sub")
  }).pipe(Effect.scoped, Effect.provide(NodeContext.layer), Effect.runPromise),
)
