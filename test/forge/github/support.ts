import { Effect, Schedule, TestClock, TestContext } from "effect"
import { expect } from "vitest"
import * as GitHub from "../../../src/forge/github/GitHub.js"
import { ForgeTransport, isWrite } from "../../../src/forge/transport/service.js"
import * as Feedback from "../../../src/process/Feedback.js"
import * as ScriptedTransport from "../../../src/testing/ScriptedTransport.js"
import { execute, faultsOf } from "./published.js"

/** The one other owner that requests may name. */
export const FORK_OWNER = "hub"
export const here = { owner: "owner", name: "project" }

/** `GET pulls/7` for a route of the repository, and `GET /user` for any other. */
export const routeOf = (request) =>
  "graphql" in request
    ? "graphql"
    : `${request.method} ${request.path[0] === "repos" ? request.path.slice(3).join("/") : `/${request.path.join("/")}`}`.trim()

/**
 * Runs an operation on a transport, and fails the test if GitHub's description disallows any of its requests.
 * The first of `usual` for a route answers it, however often it is asked.
 */
export const runOn = (transport, operation, { graph, repository = here, usual = [] } = {}) =>
  Effect.gen(function* () {
    const requests = []
    const send = (request) =>
      Effect.suspend(() => {
        requests.push(request)
        expect(faultsOf(request), JSON.stringify(request)).toEqual([])
        if (request.path?.[0] === "repos" && request.path[1] !== FORK_OWNER) {
          expect(request.path.slice(1, 3)).toEqual([repository.owner, repository.name])
        }
        const [, body, rest] = usual.find(([route]) => route === routeOf(request)) ?? []
        if (body !== undefined) {
          const answer = typeof body === "function" ? body(request) : body
          return Effect.succeed({ status: 200, headers: {}, body: JSON.stringify(answer), ...rest })
        }
        return graph && "graphql" in request
          ? Effect.succeed({ status: 200, headers: {}, body: JSON.stringify(execute(request, graph)) })
          : transport.send(request)
      })
    const checked = { ...transport, send }
    const client = yield* Effect.provideService(Effect.provide(GitHub.GitHub, GitHub.layer), ForgeTransport, checked)
    const asked = operation(GitHub.host(checked).at(repository), client)
    const { value, notices } = yield* Feedback.collectNotices(
      Effect.either(Effect.isEffect(asked) ? asked : asked.page()),
    )
    return { value: value.right, error: value.left, notices, requests, writes: requests.filter(isWrite) }
  })

/** Runs an operation on a script whose steps are `[route, body, { status, headers }]`, with the clock running ahead. */
export const play = (steps, operation, options) =>
  ScriptedTransport.make(
    "github",
    steps.map(([route, body, rest]) => ({ request: (request) => routeOf(request) === route, body, ...rest })),
  ).pipe(
    Effect.zipLeft(Effect.forkScoped(Effect.repeat(TestClock.adjust("1 second"), Schedule.forever))),
    Effect.flatMap((transport) => runOn(transport, operation, options)),
    Effect.scoped,
    Effect.provide(TestContext.TestContext),
    Effect.runPromise,
  )

export const missing = (route) => [route, { message: "Not Found" }, { status: 404 }]
export const nextPage = { headers: { link: '<https://api.github.com/next>; rel="next"' } }
export const labelled = (...names) => names.map((name) => ({ name }))

export const HEAD = "a1".repeat(20)
const time = "2026-01-02T03:04:05Z"

export const repository = (fields) => ({
  full_name: "owner/project",
  default_branch: "main",
  html_url: "https://github.com/owner/project",
  clone_url: "https://github.com/owner/project.git",
  ...fields,
})

export const issue = (fields) => ({
  number: 7,
  title: "Title",
  state: "open",
  html_url: "https://github.com/owner/project/issues/7",
  created_at: time,
  updated_at: time,
  ...fields,
})

export const side = (ref, owner = "owner") => ({
  ref,
  sha: HEAD,
  user: { login: owner },
  repo: repository({ full_name: `${owner}/project` }),
})

export const pull = (fields) =>
  issue({
    html_url: "https://github.com/owner/project/pull/7",
    node_id: "PR_7",
    head: side("fix/crash"),
    base: side("main"),
    mergeable: true,
    mergeable_state: "clean",
    ...fields,
  })

export const branch = (name, fields) => [`GET branches/${name}`, { name, commit: { sha: HEAD }, ...fields }]

/** What a read of the checks asks for beside them: the workflow runs, and the target's protection and rules. */
export const aroundChecks = ({ runs = [], protection, rules = [] } = {}) => [
  ["GET actions/runs", { total_count: runs.length, workflow_runs: runs }],
  branch("main", { protection }),
  ["GET rules/branches/main", rules],
]

/** What a merge reads of a pull request that has passed its one check, and has no reviews. */
export const green = [
  [`GET commits/${HEAD}/check-runs`, { total_count: 0, check_runs: [] }],
  [`GET commits/${HEAD}/status`, { total_count: 1, statuses: [{ context: "ci", state: "success" }] }],
  ["GET pulls/7/reviews", []],
  ...aroundChecks(),
]

export const comment = (fields) => ({ id: 31, body: "Text", created_at: time, ...fields })

/** A GraphQL connection that pages its nodes as asked. */
export const connection =
  (nodes) =>
  ({ first, after }) => {
    const end = Number(after ?? 0) + first
    return { nodes: nodes.slice(end - first, end), pageInfo: { hasNextPage: end < nodes.length, endCursor: `${end}` } }
  }

export const note = (id, fields) => ({
  fullDatabaseId: `${id}`,
  state: "SUBMITTED",
  author: { __typename: "User", login: "reviewer" },
  body: "Text",
  createdAt: time,
  url: "https://github.com/owner/project/pull/7#discussion",
  ...fields,
})

export const thread = (id, fields, notes = [note(5_000_000_001)]) => ({
  __typename: "PullRequestReviewThread",
  id,
  path: "a.txt",
  line: 3,
  isResolved: false,
  isOutdated: false,
  pullRequest: { id: "PR_7" },
  comments: connection(notes),
  ...fields,
})

/** The GraphQL data of a repository whose pull request has these threads, on a server that also has other nodes. */
export const graphOf = (threads, others = []) => ({
  viewer: { login: "github-actions[bot]" },
  repository: {
    nameWithOwner: "owner/project",
    release: null,
    pullRequest: { id: "PR_7", isMergeQueueEnabled: false, reviewThreads: connection(threads) },
  },
  node: ({ id }) => [...threads, ...others].find((node) => node.id === id),
  resolveReviewThread: { thread: { isResolved: true } },
  unresolveReviewThread: { thread: { isResolved: false } },
  markPullRequestReadyForReview: { pullRequest: { isDraft: false } },
})
