// Steps and wire bodies for a scripted GitLab with one project, group/sub/app.
import { Effect, Either, Schedule, TestClock, TestContext } from "effect"
import { expect, it } from "vitest"
import * as GitLab from "../../../src/forge/gitlab/GitLab.js"
import * as Feedback from "../../../src/process/Feedback.js"
import * as ScriptedTransport from "../../../src/testing/ScriptedTransport.js"

export const repository = { owner: "group/sub", name: "app" }
export const WEB = "https://gitlab.example/group/sub/app"
export const [HEAD, BASE, MERGED] = ["a", "b", "c"].map((digit) => digit.repeat(40))
export const TIME = "2025-01-02T03:04:05.000Z"

/** `~` is the project, and `|` a slash within a segment. */
const segments = (path) =>
  path
    .replace(/^~/, "projects/group|sub|app")
    .split("/")
    .map((segment) => segment.replaceAll("|", "/"))

export const get = (path, body, query?) => ({ request: { method: "GET", path: segments(path), query }, body })
export const page = (path, body, query = {}) => get(path, body, { per_page: 100, page: 1, ...query })
const write = (method) => (path, sent, body?) => ({ request: { method, path: segments(path), body: sent }, body })
export const [post, put, remove] = ["POST", "PUT", "DELETE"].map(write)
export const failing = (status, step) => ({ ...step, status, body: { message: `${status} refused` } })

/** Runs a call against a script, with the clock running ahead. Gives its value or error, notices and requests. */
export const play = (script, call, options?) =>
  Effect.gen(function* () {
    const transport = yield* ScriptedTransport.make("gitlab", script, options)
    yield* Effect.forkScoped(Effect.repeat(TestClock.adjust("1 second"), Schedule.forever))
    const answer = call(GitLab.host(transport).at(repository), transport)
    const effect = "page" in answer ? Effect.map(answer.page(), ({ items }) => items) : answer
    const { value, notices } = yield* Feedback.collectNotices(Effect.either(effect))
    const outcome = Either.isRight(value) ? { value: value.right } : { error: value.left }
    return { ...outcome, notices, requests: yield* transport.requests }
  }).pipe(Effect.scoped, Effect.provide(TestContext.TestContext), Effect.runPromise)

export const project = (more = {}) => ({
  id: 5,
  path_with_namespace: "group/sub/app",
  description: "An app",
  visibility: "internal",
  archived: false,
  default_branch: "main",
  web_url: WEB,
  http_url_to_repo: `${WEB}.git`,
  star_count: 2,
  merge_method: "merge",
  squash_option: "default_off",
  added_in_a_later_version: {},
  ...more,
})

const item = {
  iid: 7,
  id: 9007,
  title: "Title",
  description: "Body",
  state: "opened",
  author: { username: "owner" },
  assignees: [{ username: "assignee" }],
  labels: ["bug"],
  created_at: TIME,
  updated_at: TIME,
}

export const issue = (more = {}) => ({
  ...item,
  web_url: `${WEB}/-/issues/7`,
  milestone: { title: "1.0" },
  user_notes_count: 3,
  ...more,
})

export const MR = "~/merge_requests/7"
export const diffRefs = { base_sha: BASE, start_sha: BASE, head_sha: HEAD }

export const mergeRequest = (more = {}) => ({
  ...item,
  web_url: `${WEB}/-/merge_requests/7`,
  draft: false,
  source_branch: "fix/it",
  target_branch: "main",
  source_project_id: 5,
  target_project_id: 5,
  reviewers: [],
  sha: HEAD,
  diff_refs: diffRefs,
  changes_count: "1",
  head_pipeline: null,
  detailed_merge_status: "mergeable",
  squash: false,
  ...more,
})

export const note = (more = {}) => ({
  id: 31,
  body: "Note",
  author: { username: "reviewer" },
  created_at: TIME,
  system: false,
  resolvable: false,
  ...more,
})

export const change = (more = {}) => ({
  old_path: "a.txt",
  new_path: "a.txt",
  a_mode: "100644",
  b_mode: "100644",
  new_file: false,
  renamed_file: false,
  deleted_file: false,
  collapsed: false,
  too_large: false,
  diff: "@@ -4,3 +4,4 @@\n four\n-five\n+FIVE\n+more\n six\n",
  ...more,
})

export const commit = (more = {}) => ({
  id: HEAD,
  parent_ids: [BASE],
  author_name: "Owner",
  author_email: "owner@example.com",
  authored_date: TIME,
  message: "Subject\n\nWhy.\n",
  web_url: `${WEB}/-/commit/${HEAD}`,
  ...more,
})

export const pipeline = (more = {}) => ({
  id: 80,
  project_id: 5,
  status: "success",
  ref: "fix/it",
  sha: HEAD,
  source: "push",
  created_at: TIME,
  web_url: `${WEB}/-/pipelines/80`,
  ...more,
})

export const job = (more = {}) => ({
  id: 81,
  name: "test",
  status: "success",
  allow_failure: false,
  started_at: TIME,
  finished_at: null,
  web_url: `${WEB}/-/jobs/81`,
  ...more,
})

export const readProject = (more?) => get("~", project(more))
export const readMr = (more?) => get(MR, mergeRequest(more))
export const version = (version = "18.4.1-ee") => get("version", { version })
export const viewer = get("user", { username: "reviewer" })
export const labels = page("~/labels", [{ name: "bug" }, { name: "Needs Work" }, { name: "None" }])
export const diffs = (changes) => page(`${MR}/diffs`, changes, { per_page: 30 })
export const assigned = { reviewers: [{ username: "reviewer" }] }
/** The branch, as the check before a new merge request reads it. */
export const pushed = get("projects/5/repository/branches/fix|it", {})
export const main = get("~/repository/branches/main", { commit: { id: BASE }, default: true })
/** The open merge requests from the branch, and those into it. */
export const others = (into = []) => [
  page("~/merge_requests", [], { source_branch: "fix/it", state: "opened" }),
  page("~/merge_requests", into, { target_branch: "fix/it", state: "opened" }),
]
export const branch = (more = {}) =>
  get("~/repository/branches/fix|it", { commit: { id: HEAD }, protected: false, can_push: true, ...more })
export const merge = (sent = {}, after = { state: "merged", merge_commit_sha: MERGED }) =>
  put(`${MR}/merge`, { sha: HEAD, squash: false, should_remove_source_branch: false, ...sent }, mergeRequest(after))
export const checkSteps = (head, jobs, { bridges = [], statuses = [] } = {}) => [
  page(`projects/${head.project_id}/pipelines/80/jobs`, jobs),
  page(`projects/${head.project_id}/pipelines/80/bridges`, bridges),
  page(`projects/${head.project_id}/repository/commits/${head.sha}/statuses`, statuses, {
    pipeline_id: 80,
    ref: head.ref,
  }),
]

export const reviewSteps = (reviewers = []) => [get(`${MR}/approvals`, {}), page(`${MR}/reviewers`, reviewers)]
const recent = (state, found) => page("~/merge_requests", found, { state, order_by: "updated_at" })
export const pipelinesOf = (iid, found) => get(`~/merge_requests/${iid}/pipelines`, found, { per_page: 1 })
/** What is asked of a merge request without a pipeline, and the one that merged before it. */
export const historySteps = (pipelines = []) => [
  pipelinesOf(7, []),
  recent("merged", [mergeRequest({ iid: 6, state: "merged" })]),
  recent("opened", []),
  pipelinesOf(6, pipelines),
]
/** What a merge reads in a project without CI, when nobody has reviewed. */
export const unopposed = [...historySteps(), ...reviewSteps()]

// A script fails on any request that it does not list, so each refusal also shows that nothing else was written.
export const refuses = (name, reason, message, call, script) =>
  it(`refuses ${name}`, async () => {
    expect((await play(script, call)).error).toMatchObject({ reason, message: expect.stringMatching(message) })
  })
