import { once } from "node:events"
import { createServer } from "node:http"
import { Effect } from "effect"
import { describe, expect } from "vitest"
import { sharedGitea } from "../support/sharedGitea.js"
import { hasTools } from "../support/tools.js"
import { live, Sandbox, vcs } from "./package.js"

const expectCodes = (box, cases) =>
  Effect.forEach(
    Object.entries(cases),
    ([line, code]) => Effect.map(vcs(box, line), (ended) => expect(ended.code, `${line}: ${ended.stderr}`).toBe(code)),
    { concurrency: 2 },
  )

/** A server on loopback that answers with the status that the repository is named after, and an empty list. */
const failing = Effect.acquireRelease(
  Effect.promise(async () => {
    const server = createServer(({ url }, response) => {
      response.writeHead(Number(/repos\/owner\/(\d+)/.exec(url)?.[1] ?? 200), { "content-type": "application/json" })
      response.end("[]")
    })
    await once(server.listen(0, "127.0.0.1"), "listening")
    return server
  }),
  (server) => Effect.sync(() => server.close().closeAllConnections()),
)

describe("exit codes", () => {
  live("in a repository", function* () {
    const box = yield* Sandbox.git()
    const commit = (text) => Effect.all([box.write("a", text), box.git("add", "a"), box.git("commit", "-m", text)])
    yield* commit("base")
    yield* box.git("switch", "-c", "side")
    yield* commit("theirs")
    yield* box.git("switch", "main")
    yield* commit("ours")
    yield* expectCodes(box, {
      "--version": 0,
      "log --typo": 2,
      "log --rev nowhere": 3,
      "commit -m unchanged a": 5,
    })
    yield* box.git("config", "filter.x.clean", "cat")
    yield* expectCodes(box, { "checkout side --hardened": 8 })
    yield* expectCodes(box, { "merge side": 9 })
  })

  describe.skipIf(!hasTools)("on jj", () => {
    live("for what it cannot do", function* () {
      const box = yield* Sandbox.jj()
      yield* Effect.all([box.write("a", "a"), box.jj("commit", "-m", "base")])
      yield* expectCodes(box, { "tag create v1 --message why": 6 })
    })
  })

  const checks = (name) => `pr checks 1 --wait-seconds 1 --platform gitea -R owner/${name}`
  const loggedIn = (url, token) => Sandbox.empty({ env: { FORGES_GITEA_BASE_URL: url, GITEA_TOKEN: token } })

  live("when a forge fails", function* () {
    const box = yield* loggedIn(`http://127.0.0.1:${(yield* failing).address().port}`, "token")
    yield* expectCodes(box, { [checks(200)]: 1, [checks(404)]: 3, [checks(401)]: 4, [checks(429)]: 7 })
  })

  describe.skipIf(!hasTools)("on a real Gitea", () => {
    live("after waiting for checks", function* () {
      const gitea = yield* Effect.promise(() => sharedGitea())
      const post = (path, body) => Effect.promise(() => gitea.api("POST", `repos/owner/exit-codes/${path}`, body))
      yield* Effect.promise(() => gitea.createRepository("exit-codes"))
      const { commit } = yield* post("contents/a", { content: "YQo=", new_branch: "topic" })
      yield* post("pulls", { title: "Topic", head: "topic", base: "main" })
      const box = yield* loggedIn(gitea.url, gitea.tokens.owner)
      for (const [state, code] of Object.entries({ none: 12, pending: 11, failure: 10, success: 0 })) {
        if (state !== "none") yield* post(`statuses/${commit.sha}`, { context: "tests", state })
        yield* expectCodes(box, { [checks("exit-codes")]: code })
      }
    })
  })
})
