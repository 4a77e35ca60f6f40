// Routes of later Giteas and of Forgejo. These scripts prove the wiring, not the servers.
import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import * as Gitea from "../../../src/forge/gitea/Gitea.js"
import { unsupported } from "../../../src/forge/gitea/server.js"
import * as ScriptedTransport from "../../../src/testing/ScriptedTransport.js"
import { checked } from "../contract/checked.js"
import { all, fails } from "../contract/harness.js"

const forgejo = "16.0.1+gitea-1.22.0"
const at = (route: string) => ["repos", "o", "r", ...route.split("/")]
const get = (route: string, body: unknown, query?: object) => ({
  request: { method: "GET", path: at(route), query },
  body,
})
const post = (route: string, sent?: unknown, body?: unknown) => ({
  request: { method: "POST", path: at(route), body: sent },
  body,
})
const settings = { request: { method: "GET", path: ["settings", "api"] }, body: { max_response_items: 50 } }
const firstPage = { limit: 50, page: 1 }

const server = (version: string, ...script: Array<object>) =>
  Effect.map(
    ScriptedTransport.make("gitea", [{ request: { method: "GET", path: ["version"] }, body: { version } }, ...script]),
    (transport) => checked(Gitea.host(transport).at({ owner: "o", name: "r" })),
  )

const comment = (id: number, review: number, fields = {}) => ({
  ...{ id, pull_request_review_id: review, body: "Why?", created_at: "2026-01-01T00:00:00Z" },
  ...{ path: "a", position: 2, original_position: 0, commit_id: "abc", ...fields },
})
const resolved = { resolver: { login: "owner" } }

// A resolved conversation with a reply, which a later review takes up again.
const thread = [
  settings,
  get(
    "pulls/7/reviews",
    [1, 2].map((id) => ({ id, state: "COMMENT" })),
    firstPage,
  ),
  get("pulls/7/reviews/1/comments", [comment(10, 1, resolved), comment(11, 1)]),
  get("pulls/7/reviews/2/comments", [comment(12, 2), comment(13, 2, { commit_id: "def" })]),
]

describe("unsupported", () => {
  it.each([
    ["1.24.7", ["threads.reply", "threads.resolve", "ci.runs", "ci.jobs", "ci.rerun"]],
    ["1.25.5", ["threads.reply", "threads.resolve", "ci.rerun"]],
    ["1.26.0+dev-12-gabcdef", ["threads.reply"]],
    ["1.27.0", []],
    ["15.0.2+gitea-1.22.0", ["threads.resolve", "ci.jobs", "ci.rerun"]],
    [forgejo, ["threads.resolve", "ci.rerun"]],
    ["17.0.0+gitea-1.22.0", ["threads.resolve"]],
    ["development", []],
    [null, []],
  ])("follows version %s", (version, expected) => {
    const watched = /^(code\.search|threads\.(reply|resolve)|ci\.(runs|jobs|rerun))$/
    expect(unsupported(version).filter((feature) => watched.test(feature))).toEqual(["code.search", ...expected])
  })
})

describe("a later Gitea", () => {
  it.scoped("resolves what is still open in a thread", () =>
    Effect.gen(function* () {
      const { threads } = yield* server("1.26.0", ...thread, ...thread.slice(1), post("pulls/comments/12/resolve"))
      expect(yield* all(threads.list(7, { state: "unresolved" }))).toMatchObject([
        { id: "10", comments: [{ id: "10" }, { id: "11" }, { id: "12" }] },
        { id: "13" },
      ])
      expect(yield* threads.resolve(7, "10")).toMatchObject({ id: "10", resolved: true })
    }),
  )

  it.scoped("unresolves and replies", () =>
    Effect.gen(function* () {
      const reply = post("pulls/7/comments/12/replies", { body: "So." }, comment(14, 2))
      const { threads } = yield* server(
        "1.27.0",
        ...thread,
        ...thread.slice(1),
        post("pulls/comments/10/unresolve"),
        reply,
      )
      expect((yield* threads.unresolve(7, "10")).resolved).toBe(false)
      expect((yield* threads.reply(7, "10", "So.")).id).toBe("14")
    }),
  )

  it.scoped.each([
    [false, "rerun"],
    [true, "rerun-failed-jobs"],
  ])("reruns with failedOnly %s", ([failedOnly, route]) =>
    Effect.gen(function* () {
      const run = get("actions/runs/5", { id: 5, status: "queued", head_sha: "abc" })
      const { ci } = yield* server("1.26.0", post(`actions/runs/5/${route}`), run)
      expect(yield* ci.rerun("5", { failedOnly })).toMatchObject({ id: "5", state: "pending" })
    }),
  )
})

describe("Forgejo", () => {
  it.scoped("replies through the review, and refuses to resolve before any request", () =>
    Effect.gen(function* () {
      const sent = { body: "So.", path: "a", new_position: 2, old_position: 0 }
      const { threads } = yield* server(forgejo, ...thread, post("pulls/7/reviews/2/comments", sent, comment(14, 2)))
      expect((yield* threads.reply(7, "10", "So.")).id).toBe("14")
      yield* fails(threads.resolve(7, "10"), "Unsupported")
    }),
  )

  it.scoped("reruns a whole run from 17, and never only the failed jobs", () =>
    Effect.gen(function* () {
      const run = get("actions/runs/5", { id: 5, status: "waiting", commit_sha: "abc" })
      const { ci } = yield* server("17.0.0+gitea-1.22.0", post("actions/runs/5/rerun"), run)
      yield* fails(ci.rerun("5", { failedOnly: true }), "Unsupported")
      expect(yield* ci.rerun("5")).toMatchObject({ id: "5", state: "pending" })
    }),
  )

  it.scoped("does not take a failure of the server for a missing job", () =>
    Effect.gen(function* () {
      const { ci } = yield* server(forgejo, { ...get("actions/jobs/9/logs", {}), status: 500 })
      yield* fails(ci.log("9"), "Unavailable")
    }),
  )

  it.scoped("reads its own shapes of runs and jobs", () =>
    Effect.gen(function* () {
      const run = (id: number, prettyref: string) => ({
        id,
        prettyref,
        status: "failure",
        commit_sha: "abc",
        workflow_id: "ci.yml",
      })
      const { ci } = yield* server(
        forgejo,
        settings,
        get("actions/runs", { workflow_runs: [run(6, "#7"), run(5, "main")], total_count: 2 }, firstPage),
        get("actions/runs/5", run(5, "main")),
        get("actions/runs/5/jobs", [{ id: 9, name: "build", status: "a-later-word" }]),
      )
      expect(yield* all(ci.runs({ branch: "main" }))).toMatchObject([
        { id: "5", name: "ci.yml", state: "failing", head: "abc" },
      ])
      expect(yield* all(ci.jobs("5"))).toMatchObject([{ id: "9", name: "build", state: "pending" }])
    }),
  )
})
