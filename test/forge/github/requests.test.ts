// Every operation, answered with the examples in GitHub's description. `runOn` validates each request.

import { fileURLToPath } from "node:url"
import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { features } from "../../../src/forge/features.js"
import { unsupported } from "../../../src/forge/github/server.js"
import { operations } from "../contract/operations.js"
import { exampleFor, faultsOf, hasDescription } from "./published.js"
import { graphOf, routeOf, runOn, thread } from "./support.js"

const file = fileURLToPath(import.meta.url)
const repository = { owner: "octocat", name: "Hello-World" }
const N = 1347
const head = "6dcb09b5b57875f334f61aebed695e2e4193db5e"
const graph = graphOf([thread("open"), thread("done", { isResolved: true })])
graph.repository.nameWithOwner = "octocat/Hello-World"

// The examples fill in every field at once: an issue is also a pull request, which is both open and merged.
const adjustments = {
  [`GET issues/${N}`]: (issue) => ({ ...issue, pull_request: undefined }),
  [`PATCH issues/${N}`]: (issue, { body }) => ({ ...issue, state: body.state ?? issue.state }),
  [`GET pulls/${N}`]: (pull) => ({ ...pull, merged_at: null, stack: null }),
  [`PATCH pulls/${N}`]: (pull, { body }) => ({ ...pull, merged_at: null, state: body.state ?? pull.state }),
  "GET branches/master": (branch) => ({ ...branch, name: "master", protection: null }),
  "GET rules/branches/master": () => [],
  "GET actions/runs": (page, { query }) => (query.head_sha ? { total_count: 0, workflow_runs: [] } : page),
  [`GET compare/master...${head}`]: (comparison) => ({ ...comparison, behind_by: 1 }),
  "GET pulls": (pulls, { query }) => (query.base ? [] : pulls),
  [`POST issues/${N}/labels`]: (labels) => [...labels, { name: "enhancement" }],
  "GET issues/comments/1": (comment) => ({ ...comment, issue_url: `issues/${N}` }),
  "GET contents": () => [],
  "GET contents/.github/pull_request_template.md": () => ({ encoding: "base64", content: "" }),
  "GET branches/new-topic": (branch) => ({ ...branch, name: "new-topic", commit: { sha: head } }),
  "GET releases/tags/v2": () => null,
  "GET contents/README.md": () => ({ type: "file", sha: head, encoding: "none", content: "" }),
  GET: (found, { path }) => (path[1] === "octocat" ? found : null),
}

/** `reads` gives the fields of the pull request at each read of it; the last stay. */
const examples = (reads = []) => ({
  platform: "github",
  credentialSource: Effect.succeed("test"),
  lacks: Effect.succeed([]),
  send: (request) =>
    Effect.sync(() => {
      const { status, body: example } = exampleFor(request)
      const adjusted = (adjustments[routeOf(request)] ?? ((same) => same))(example, request)
      const isPull = routeOf(request) === `GET pulls/${N}`
      const body = isPull ? { ...adjusted, ...(reads.length > 1 ? reads.shift() : reads[0]) } : adjusted
      return {
        status: body === null ? 404 : status === 302 ? 200 : status,
        headers: {},
        body: JSON.stringify(body) ?? "",
      }
    }),
})

const both = (group) => ({
  [`${group}.search`]: [(f) => f[group].search("crash label:bug"), "GET /search/issues"],
  [`${group}.view`]: [(f) => f[group].view(N), `GET ${group}/${N}`],
  [`${group}.comments`]: [(f) => f[group].comments(N), `GET issues/${N}/comments`],
  [`${group}.viewComment`]: [(f) => f[group].viewComment(N, "1"), "GET issues/comments/1"],
  [`${group}.edit`]: [
    (f) => f[group].edit(N, { title: "T", body: "" }),
    `PATCH ${group}/${N}`,
    { title: "T", body: "" },
  ],
  [`${group}.comment`]: [(f) => f[group].comment(N, "Text"), `POST issues/${N}/comments`, { body: "Text" }],
  [`${group}.close`]: [(f) => f[group].close(N), `PATCH ${group}/${N}`, { state: "closed" }],
  [`${group}.addLabels`]: [
    (f) => f[group].addLabels(N, ["Enhancement"]),
    `POST issues/${N}/labels`,
    { labels: ["enhancement"] },
  ],
  [`${group}.removeLabels`]: [(f) => f[group].removeLabels(N, ["bug"]), `DELETE issues/${N}/labels/bug`],
})

const inline = { path: "a.txt", line: 3, body: "Why?" }
const blocked = [{ mergeable_state: "blocked" }]
const moving = [{}, { head: { ref: "new-topic", sha: "b2" } }]
const auto = { input: { pullRequestId: expect.any(String), mergeMethod: "SQUASH", expectedHeadOid: head } }

/** For each feature: a call, the route of its last request, that request's body or variables, and `reads`. */
const calls = {
  ...both("issues"),
  ...both("pulls"),
  "users.view": [(f) => f.users.view("@octocat"), "GET /users/octocat"],
  "repositories.view": [(f) => f.repositories.view, "GET"],
  "repositories.list": [(f) => f.repositories.list(), "GET /user/repos"],
  "templates.list": [(f) => f.templates.list(), "GET contents"],
  "templates.view": [
    (f) => f.templates.view(".github/pull_request_template.md"),
    "GET contents/.github/pull_request_template.md",
  ],
  "code.search": [(f) => f.code.search("addClass"), "GET /search/code"],
  "commits.list": [(f) => f.commits.list({ rev: "main", path: "a b.txt" }), "GET commits"],
  "commits.view": [(f) => f.commits.view(head), `GET commits/${head}`],
  "issues.list": [(f) => f.issues.list({ state: "all", labels: ["bug"] }), "GET issues"],
  "issues.create": [
    (f) => f.issues.create({ title: "T", body: "B", labels: [] }),
    "POST issues",
    { title: "T", body: "B", labels: [] },
  ],
  "issues.reopen": [(f) => f.issues.reopen(N), `PATCH issues/${N}`, { state: "open" }],
  "pulls.list": [(f) => f.pulls.list({ state: "merged" }), "GET pulls"],
  "pulls.forBranch": [(f) => f.pulls.forBranch("new-topic"), "GET pulls"],
  "pulls.files": [(f) => f.pulls.files(N), `GET pulls/${N}/files`],
  "pulls.diff": [(f) => f.pulls.diff(N), `GET pulls/${N}/files`],
  "pulls.reviews": [(f) => f.pulls.reviews(N), `GET pulls/${N}/reviews`],
  "pulls.checks": [(f) => f.pulls.checks(N), "GET rules/branches/master"],
  "pulls.create": [
    (f) => f.pulls.create({ title: "T", body: "B", source: "fork:topic", draft: true }),
    "POST pulls",
    { title: "T", body: "B", head: "fork:topic", base: "master", draft: true },
  ],
  "pulls.edit:teamReviewers": [
    (f) => f.pulls.edit(N, { reviewers: ["octocat/core"] }),
    `GET pulls/${N}`,
    undefined,
    [{}, { requested_reviewers: [], requested_teams: [{ slug: "core" }] }],
  ],
  "pulls.markReady": [(f) => f.pulls.markReady(N), `GET pulls/${N}`, undefined, [{ draft: true }]],
  "pulls.review": [
    (f) => f.pulls.review(N, { kind: "approve" }),
    `POST pulls/${N}/reviews`,
    { event: "APPROVE", comments: [] },
  ],
  "pulls.review:requestChanges": [
    (f) => f.pulls.review(N, { kind: "request_changes", body: "B", comments: [inline] }),
    `POST pulls/${N}/reviews`,
    { event: "REQUEST_CHANGES", body: "B", comments: [{ ...inline, side: "RIGHT" }] },
  ],
  "pulls.review:startLine": [
    (f) =>
      f.pulls.review(N, {
        kind: "comment",
        comments: [
          { ...inline, startLine: 1 },
          { ...inline, startLine: 3 },
        ],
      }),
    `POST pulls/${N}/reviews`,
    {
      event: "COMMENT",
      comments: [
        { ...inline, side: "RIGHT", start_line: 1, start_side: "RIGHT" },
        { ...inline, side: "RIGHT" },
      ],
    },
  ],
  "pulls.reopen": [
    (f) => f.pulls.reopen(N),
    `PATCH pulls/${N}`,
    { state: "open" },
    [{ state: "closed", head: { ref: "gone", sha: head } }],
  ],
  "pulls.updateBranch": [(f) => f.pulls.updateBranch(N, { rebase: true }), `GET pulls/${N}`, undefined, moving],
  "pulls.updateBranch:merge": [(f) => f.pulls.updateBranch(N), `GET pulls/${N}`, undefined, moving],
  "pulls.intoBranch": [(f) => f.pulls.intoBranch("master"), "GET pulls"],
  "pulls.linkStack": [(f) => f.pulls.linkStack([N, N + 1]), "POST stacks", { pull_requests: [N, N + 1] }],
  "pulls.queueEntry": [(f) => f.pulls.queueEntry(N), "graphql", { ...repository, number: N }],
  "pulls.merge": [
    (f) => f.pulls.merge(N, { strategy: "merge", deleteBranch: true }),
    "DELETE git/refs/heads/new-topic",
  ],
  "pulls.merge:rebase": [
    (f) => f.pulls.merge(N, { strategy: "rebase", expectedHead: "6DCB09B" }),
    `PUT pulls/${N}/merge`,
    { merge_method: "rebase", sha: head },
  ],
  "pulls.merge:auto": [
    (f) => f.pulls.merge(N, { strategy: "squash", auto: true, accept: ["failingCheck"] }),
    "graphql",
    auto,
    blocked,
  ],
  "pulls.merge:auto+expectedHead": [
    (f) => f.pulls.merge(N, { strategy: "squash", auto: true, accept: ["failingCheck"], expectedHead: "6dcb09b" }),
    "graphql",
    auto,
    blocked,
  ],
  "pulls.merge:auto+deleteBranch": [(f) => f.pulls.merge(N, { strategy: "merge", auto: true, deleteBranch: true })],
  "threads.list": [(f) => f.threads.list(N), "graphql", { ...repository, number: N, after: null }],
  "threads.view": [(f) => f.threads.view(N, "open"), "graphql", { ...repository, number: N, id: "open" }],
  "threads.reply": [
    (f) => f.threads.reply(N, "open", "B"),
    `POST pulls/${N}/comments/5000000001/replies`,
    { body: "B" },
  ],
  "threads.resolve": [(f) => f.threads.resolve(N, "open"), "graphql", { id: "open" }],
  "threads.unresolve": [(f) => f.threads.unresolve(N, "done"), "graphql", { id: "done" }],
  "ci.runs": [(f) => f.ci.runs({ branch: "main" }), "GET actions/runs"],
  "ci.jobs": [(f) => f.ci.jobs("5"), "GET actions/runs/5/jobs"],
  "ci.log": [(f) => f.ci.log("5"), "GET actions/jobs/5/logs"],
  "ci.rerun": [(f) => f.ci.rerun("30433642"), "POST actions/runs/30433642/rerun"],
  "ci.rerun:all": [(f) => f.ci.rerun("30433642", { failedOnly: false }), "POST actions/runs/30433642/rerun"],
  "ci.rerun:failedOnly": [
    (f) => f.ci.rerun("30433642", { failedOnly: true }),
    "POST actions/runs/30433642/rerun-failed-jobs",
  ],
  "releases.list": [(f) => f.releases.list, "GET releases"],
  "releases.view": [(f) => f.releases.view("v1.0.0"), "GET releases/tags/v1.0.0"],
  "releases.create": [
    (f) => f.releases.create("v2", { title: "T", notes: "B" }),
    "POST releases",
    { tag_name: "v2", name: "T", body: "B" },
  ],
  "releases.create:draft": [
    (f) => f.releases.create("v2", { draft: true }),
    "POST releases",
    { tag_name: "v2", draft: true },
  ],
  "releases.create:prerelease": [
    (f) => f.releases.create("v2", { prerelease: true }),
    "POST releases",
    { tag_name: "v2", prerelease: true },
  ],
  "releases.edit": [
    (f) => f.releases.edit("v1.0.0", { notes: "", draft: false }),
    "PATCH releases/1",
    { tag_name: "v1.0.0", body: "", draft: false },
  ],
  "releases.upload": [(f) => f.releases.upload("v1.0.0", [file]), "GET releases/1"],
  "repositories.fork": [(f) => f.repositories.fork({ into: "hub" }), "GET"],
  "labels.list": [(f) => f.labels.list, "GET labels"],
  "files.view": [(f) => f.files.view("README.md", { rev: "v1" }), `GET git/blobs/${head}`],
  "files.list": [(f) => f.files.list(), "GET git/trees/master"],
  "refs.list": [(f) => f.refs.list("tag"), "GET tags"],
  "commits.compare": [(f) => f.commits.compare("v1", "main"), "GET compare/v1...main"],
  "commits.compare:patches": [(f) => f.commits.compare("v1", "main"), "GET compare/v1...main"],
  "releases.delete": [(f) => f.releases.delete("v1.0.0"), "DELETE releases/1"],
}

const others = {
  capabilities: [(f) => f.capabilities, "GET /meta"],
  "auth.status": [(f) => f.auth.status, "GET /user"],
  "workflows.list": [(_, c) => c.at(repository).workflows.list, "GET actions/workflows"],
  "workflows.view": [
    (_, c) => c.at(repository).workflows.view(".github/workflows/ci.yml"),
    "GET actions/workflows/ci.yml",
  ],
  "workflows.dispatch": [
    (_, c) => c.at(repository).workflows.dispatch("161335", { inputs: { level: "debug" } }),
    "POST actions/workflows/161335/dispatches",
    { ref: "master", inputs: { level: "debug" }, return_run_details: true },
  ],
  "runs.view": [(_, c) => c.at(repository).runs.view("5"), "GET actions/runs/5"],
  "runs.cancel": [(_, c) => c.at(repository).runs.cancel("5"), "POST actions/runs/5/cancel"],
  api: [(_, c) => c.api({ method: "GET", path: ["rate_limit"] }), "GET /rate_limit"],
}

it("has a call for every operation and feature", () => {
  expect([...operations, ...features].filter((name) => !(name in calls))).toEqual([])
})

describe.skipIf(!hasDescription)("by GitHub's published description", () => {
  it.each(Object.entries({ ...calls, ...others }))("%s", async (feature, [call, route, sent, reads = []]) => {
    const { error, requests } = await Effect.runPromise(runOn(examples([...reads]), call, { graph, repository }))
    if (unsupported(null).includes(feature)) return expect([error.reason, requests]).toEqual(["Unsupported", []])
    expect(error).toBeUndefined()
    const last = requests.at(-1)
    expect([routeOf(last), last.body ?? last.variables]).toEqual([route, sent])
  })

  const path = ["repos", "o", "r", "pulls"]
  it.each([
    ["route", { method: "GET", path: [...path, 1, "threads"] }],
    ["method", { method: "DELETE", path: [...path, 1] }],
    ["path value", { method: "GET", path: [...path, "seven"] }],
    ["query name", { method: "GET", path, query: { limit: 1 } }],
    ["query value", { method: "GET", path, query: { state: "merged" } }],
    ["missing body", { method: "POST", path }],
    ["body field", { method: "PUT", path: [...path, 1, "merge"], body: { method: "merge" } }],
    ["body value", { method: "POST", path: [...path, 1, "reviews"], body: { event: "APPROVED" } }],
    ["GraphQL field", { graphql: "{ viewer { username } }" }],
    ["GraphQL variable", { graphql: "query($id: ID!) { node(id: $id) { id } }", variables: {} }],
  ])("the judge refuses a wrong %s", (_, request) => {
    expect(faultsOf(request)).toHaveLength(1)
  })
})
