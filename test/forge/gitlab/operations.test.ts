// Every operation's exact requests and its result. `source` names the files of GitLab's repository that they follow.

import { statSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { features } from "../../../src/forge/features.js"
import { unsupported } from "../../../src/forge/gitlab/server.js"
import { operations } from "../contract/operations.js"
import {
  assigned,
  BASE,
  branch,
  change,
  checkSteps,
  commit,
  diffRefs,
  diffs,
  failing,
  get,
  HEAD,
  issue,
  job,
  labels,
  MERGED,
  MR,
  main,
  merge,
  mergeRequest,
  note,
  others,
  page,
  pipeline,
  play,
  post,
  project,
  pushed,
  put,
  readMr,
  readProject,
  remove,
  TIME,
  unopposed,
  version,
  viewer,
  WEB,
} from "./script.js"

const ISSUES = "lib/api/issues.rb"
const MRS = "lib/api/merge_requests.rb"
const NOTES = "lib/api/notes.rb"
const DISCUSSIONS = "doc/api/discussions.md"
const PIPELINES = "lib/api/ci/pipelines.rb"
const RELEASES = "lib/api/releases.rb"
const PROJECTS = "lib/api/projects.rb"
const APPROVALS = "lib/api/merge_request_approvals.rb"

const repositorySummary = {
  fullName: "group/sub/app",
  description: "An app",
  private: true,
  fork: false,
  archived: false,
  defaultBranch: "main",
  url: WEB,
}
const commitSummary = {
  id: HEAD,
  parents: [BASE],
  author: { name: "Owner", email: "owner@example.com" },
  date: TIME,
  subject: "Subject",
  url: `${WEB}/-/commit/${HEAD}`,
}
const item = {
  number: 7,
  title: "Title",
  state: "open",
  author: "owner",
  labels: ["bug"],
  createdAt: TIME,
  updatedAt: TIME,
}
const issueSummary = { ...item, url: `${WEB}/-/issues/7` }
const wholeIssue = { ...issueSummary, body: "Body", assignees: ["assignee"], milestone: "1.0", commentCount: 3 }
const pullSummary = {
  ...item,
  url: `${WEB}/-/merge_requests/7`,
  draft: false,
  sourceBranch: "fix/it",
  targetBranch: "main",
}
const pull = {
  ...pullSummary,
  body: "Body",
  head: HEAD,
  fromFork: false,
  mergeability: "mergeable",
  mergeDetail: "mergeable",
  mergeCommit: null,
  assignees: ["assignee"],
  requestedReviewers: [],
  fork: null,
  retargetTo: null,
  milestone: null,
}
const comment = (kind = "merge_requests") => ({
  id: "31",
  author: "reviewer",
  body: "Note",
  createdAt: TIME,
  url: `${WEB}/-/${kind}/7#note_31`,
})
const review = (state) => ({ id: "31", author: "reviewer", state, body: "Note", submittedAt: TIME, url: comment().url })
const verdict = (author, state, submittedAt) => ({ id: null, author, state, body: "", submittedAt, url: null })
const stat = { path: "a.txt", oldPath: null, kind: "modified", binary: false, additions: 2, deletions: 1 }
const merged = { number: 7, outcome: "merged", mergeCommit: MERGED, head: HEAD, url: pull.url }
const scheduled = { ...merged, outcome: "scheduled", mergeCommit: null }
const unapproved = readMr({ detailed_merge_status: "not_approved" })
const autoMerge = (sent = {}) =>
  merge({ auto_merge: true, merge_when_pipeline_succeeds: true, ...sent }, { merge_when_pipeline_succeeds: true })
const discussion = (resolved) => ({
  id: "d1",
  notes: [note({ resolvable: true, resolved, position: { head_sha: HEAD, new_path: "a.txt", new_line: 5 } })],
})
const thread = (resolved) => ({ id: "d1", path: "a.txt", line: 5, resolved, outdated: false, comments: [comment()] })
const run = {
  id: "80",
  name: null,
  state: "passing",
  branch: "fix/it",
  head: HEAD,
  event: "push",
  createdAt: TIME,
  url: `${WEB}/-/pipelines/80`,
}
const wireRelease = {
  tag_name: "app/1.0",
  name: "One",
  description: "Notes",
  author: { username: "owner" },
  released_at: TIME,
  assets: { links: [{ id: 1, name: "app.zip", url: `${WEB}/app.zip` }] },
  _links: { self: `${WEB}/-/releases/1` },
}
const releaseSummary = {
  tag: "app/1.0",
  title: "One",
  draft: false,
  prerelease: false,
  author: "owner",
  publishedAt: TIME,
  url: `${WEB}/-/releases/1`,
}
const release = { ...releaseSummary, notes: "Notes", assets: [{ name: "app.zip", url: `${WEB}/app.zip` }] }
const user = { id: 3, username: "Owner", name: "The Owner", web_url: "https://gitlab.example/Owner" }
const template = { kind: "issue", name: "Bug report", path: ".gitlab/issue_templates/Bug report.md" }

const file = fileURLToPath(import.meta.url)
const PACKAGE = "packages/generic/release-assets/app_2f1.0/operations.test.ts"
const forked = (import_status) =>
  project({
    path_with_namespace: "team/app",
    import_status,
    forked_from_project: { path_with_namespace: "group/sub/app" },
  })
const row = (feature, source, call, script, result) => ({ features: [feature].flat(), source, call, script, result })

const conversation = (group, kind, body, source) => [
  row(
    `${group}.comments`,
    NOTES,
    (forge) => forge[group].comments(7),
    [
      readProject(),
      page(`~/${kind}/7/notes`, [note({ id: 30, system: true }), note()], {
        sort: "asc",
        order_by: "created_at",
        activity_filter: "only_comments",
      }),
    ],
    [comment(kind)],
  ),
  row(
    `${group}.viewComment`,
    NOTES,
    (forge) => forge[group].viewComment(7, "31"),
    [readProject(), get(`~/${kind}/7/notes/31`, note())],
    comment(kind),
  ),
  row(
    `${group}.comment`,
    NOTES,
    (forge) => forge[group].comment(7, "Note"),
    [readProject(), post(`~/${kind}/7/notes`, { body: "Note" }, note())],
    comment(kind),
  ),
  row(
    `${group}.addLabels`,
    `lib/api/labels.rb, ${source}`,
    (forge) => forge[group].addLabels(7, ["BUG", " needs work"]),
    [labels, put(`~/${kind}/7`, { add_labels: "bug,Needs Work" }, body({ labels: ["bug", "Needs Work"] }))],
    ["bug", "Needs Work"],
  ),
  row(
    `${group}.removeLabels`,
    `lib/api/labels.rb, ${source}`,
    (forge) => forge[group].removeLabels(7, ["Needs Work"]),
    [labels, put(`~/${kind}/7`, { remove_labels: "Needs Work" }, body())],
    ["bug"],
  ),
]

const table = [
  row(
    "users.view",
    "doc/api/users.md",
    (forge) => forge.users.view("@owner"),
    [
      get("users", [user], { username: "owner" }),
      get("users/3", { ...user, bio: "", location: "Here", created_at: TIME }),
    ],
    { username: "Owner", name: "The Owner", bio: null, location: "Here", url: user.web_url, createdAt: TIME },
  ),
  row(
    "repositories.view",
    PROJECTS,
    (forge) => forge.repositories.view,
    [
      readProject({
        forked_from_project: { path_with_namespace: "up/app" },
        permissions: { project_access: { access_level: 20 }, group_access: { access_level: 40 } },
      }),
    ],
    { ...repositorySummary, fork: true, cloneUrl: `${WEB}.git`, stars: 2, parent: "up/app", viewerRole: "maintain" },
  ),
  row(
    "repositories.list",
    PROJECTS,
    (forge) => forge.repositories.list(),
    [viewer, page("projects", [project()], { owned: true })],
    [repositorySummary],
  ),
  row(
    "repositories.list",
    "doc/api/groups.md, lib/api/groups.rb",
    (forge) => forge.repositories.list({ owner: "group/sub" }),
    [
      get("groups/group|sub", {}, { with_projects: false }),
      page("groups/group|sub/projects", [project()], { include_subgroups: true, with_shared: false }),
    ],
    [repositorySummary],
  ),
  row(
    "repositories.list",
    PROJECTS,
    (forge) => forge.repositories.list({ owner: "owner" }),
    [
      failing(404, get("groups/owner", {}, { with_projects: false })),
      page("users/owner/projects", [project({ visibility: undefined, archived: undefined })]),
    ],
    [{ ...repositorySummary, private: null, fork: null, archived: null }],
  ),
  row(
    "templates.list",
    "doc/api/repositories.md",
    (forge) => forge.templates.list(),
    [
      readProject(),
      page(
        "~/repository/tree",
        [
          { path: template.path, type: "blob" },
          { path: ".gitlab/issue_templates/logo.png", type: "blob" },
        ],
        { path: ".gitlab/issue_templates" },
      ),
      failing(404, page("~/repository/tree", [], { path: ".gitlab/merge_request_templates" })),
    ],
    [template],
  ),
  row(
    "templates.view",
    "doc/api/repository_files.md",
    (forge) => forge.templates.view(template.path),
    [
      get(
        "~/repository/files/.gitlab|issue_templates|Bug report.md",
        { content: Buffer.from("Größe\n").toString("base64") },
        { ref: "HEAD" },
      ),
    ],
    { ...template, content: "Größe\n" },
  ),
  row(
    "code.search",
    "lib/api/search.rb",
    (forge) => forge.code.search("a&b"),
    [
      readProject(),
      page(
        "~/search",
        ["one", "two"].map((data) => ({ path: "src/#1.ts", ref: "main", data })),
        { scope: "blobs", search: "a&b" },
      ),
    ],
    [{ path: "src/#1.ts", url: `${WEB}/-/blob/main/src/%231.ts`, fragments: ["one", "two"] }],
  ),
  row(
    "commits.list",
    "lib/api/commits.rb",
    (forge) => forge.commits.list({ rev: "fix/it", path: "src" }),
    [
      get("~/repository/commits/fix|it", commit(), { stats: false }),
      page("~/repository/commits", [commit()], { ref_name: HEAD, path: "src", follow: false }),
    ],
    [commitSummary],
  ),
  row(
    "commits.view",
    "lib/api/commits.rb",
    (forge) => forge.commits.view("aaaaaaa"),
    [
      get("~/repository/commits/aaaaaaa", commit({ stats: { total: 3 } })),
      page(`~/repository/commits/${HEAD}/diff`, [change()]),
    ],
    { ...commitSummary, body: "Why.", files: [stat] },
  ),

  row(
    "issues.list",
    ISSUES,
    (forge) => forge.issues.list({ labels: ["Bug"] }),
    [labels, page("~/issues", [issue()], { state: "opened", labels: "bug" })],
    [issueSummary],
  ),
  row(
    "issues.search",
    ISSUES,
    (forge) => forge.issues.search("crash"),
    [page("~/issues", [issue()], { search: "crash" })],
    [issueSummary],
  ),
  row("issues.view", ISSUES, (forge) => forge.issues.view(7), [get("~/issues/7", issue())], wholeIssue),
  row(
    "issues.create",
    ISSUES,
    (forge) => forge.issues.create({ title: "Title", body: "Body", labels: ["bug"] }),
    [labels, post("~/issues", { title: "Title", description: "Body", labels: "bug" }, issue())],
    wholeIssue,
  ),
  row(
    "issues.edit",
    ISSUES,
    (forge) => forge.issues.edit(7, { body: "" }),
    [put("~/issues/7", { description: "" }, issue({ description: null }))],
    { ...wholeIssue, body: "" },
  ),
  row(
    "issues.close",
    ISSUES,
    (forge) => forge.issues.close(7),
    [put("~/issues/7", { state_event: "close" }, issue({ state: "closed" }))],
    { ...wholeIssue, state: "closed" },
  ),
  row(
    "issues.reopen",
    ISSUES,
    (forge) => forge.issues.reopen(7),
    [put("~/issues/7", { state_event: "reopen" }, issue())],
    wholeIssue,
  ),
  ...conversation("issues", "issues", issue, "lib/api/helpers/issues_helpers.rb"),

  row(
    "pulls.list",
    "doc/api/merge_requests.md",
    (forge) => forge.pulls.list(),
    [page("~/merge_requests", [mergeRequest()], { state: "opened" })],
    [pullSummary],
  ),
  row(
    "pulls.search",
    "doc/api/merge_requests.md",
    (forge) => forge.pulls.search("crash"),
    [page("~/merge_requests", [mergeRequest()], { search: "crash" })],
    [pullSummary],
  ),
  row(
    "pulls.forBranch",
    "doc/api/merge_requests.md",
    (forge) => forge.pulls.forBranch("fix/it"),
    [
      page(
        "~/merge_requests",
        [mergeRequest({ iid: 9, source_project_id: 6 }), mergeRequest({ iid: 8, state: "merged" }), mergeRequest()],
        { source_branch: "fix/it" },
      ),
    ],
    [pullSummary, { ...pullSummary, number: 8, state: "merged" }],
  ),
  row(
    "pulls.intoBranch",
    "doc/api/merge_requests.md",
    (forge) => forge.pulls.intoBranch("main"),
    [page("~/merge_requests", [mergeRequest()], { target_branch: "main", state: "opened" })],
    [7],
  ),
  row("pulls.view", MRS, (forge) => forge.pulls.view(7), [readMr(), main], pull),
  row(
    "pulls.files",
    `doc/api/version.md, ${MRS}`,
    (forge) => forge.pulls.files(7),
    [version(), readMr(), diffs([change()])],
    [stat],
  ),
  row(
    "pulls.diff",
    `${MRS}, lib/gitlab/diff/file_collection/paginated_merge_request_diff.rb`,
    (forge) => forge.pulls.diff(7),
    [version(), readMr(), diffs([change()])],
    [{ ...stat, patch: `diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n${change().diff}` }],
  ),
  row(
    "pulls.reviews",
    `${APPROVALS}, ${MRS}`,
    (forge) => forge.pulls.reviews(7),
    [
      get(`${MR}/approvals`, { approved_by: [{ user: { username: "approver" }, approved_at: TIME }] }),
      page(
        `${MR}/reviewers`,
        Object.entries({ approver: "reviewed", reviewer: "requested_changes", drafting: "review_started" }).map(
          ([username, state]) => ({ user: { username }, state }),
        ),
      ),
    ],
    [verdict("reviewer", "changesRequested", null), verdict("approver", "approved", TIME)],
  ),
  row(
    "pulls.checks",
    `${PIPELINES}, lib/api/commit_statuses.rb`,
    (forge) => forge.pulls.checks(7),
    [
      readMr({ head_pipeline: pipeline() }),
      ...checkSteps(pipeline(), [job()], {
        statuses: [
          job(),
          { id: 90, name: "scan", status: "success", description: "Clean", target_url: "https://scan.example" },
        ],
      }),
    ],
    {
      head: HEAD,
      state: "passing",
      checks: [
        { name: "test", state: "passing", description: null, url: job().web_url, jobId: "81" },
        { name: "scan", state: "passing", description: "Clean", url: "https://scan.example", jobId: null },
      ],
    },
  ),
  row(
    "pulls.create",
    `${MRS}, lib/api/branches.rb`,
    (forge) => forge.pulls.create({ title: "Title", body: "Body", source: "fix/it", draft: true, labels: ["bug"] }),
    [
      labels,
      readProject(),
      pushed,
      post(
        "~/merge_requests",
        {
          title: "Draft: Title",
          description: "Body",
          source_branch: "fix/it",
          target_branch: "main",
          target_project_id: 5,
          labels: "bug",
        },
        mergeRequest({ draft: true }),
      ),
    ],
    { ...pull, draft: true },
  ),
  row(
    "pulls.create",
    `${MRS}, ${PROJECTS}`,
    (forge) => forge.pulls.create({ title: "Title", source: "Contributor:main", target: "fix/it" }),
    [
      readProject(),
      page(
        "~/forks",
        [
          project({ id: 4, path_with_namespace: "other/app" }),
          project({ id: 6, path_with_namespace: "contributor/renamed" }),
        ],
        { membership: true },
      ),
      get("projects/6/repository/branches/main", {}),
      pushed,
      post(
        "projects/6/merge_requests",
        { title: "Title", source_branch: "main", target_branch: "fix/it", target_project_id: 5 },
        mergeRequest({ source_project_id: 6 }),
      ),
    ],
    { ...pull, fromFork: true, fork: "contributor/renamed" },
  ),
  row(
    "pulls.edit",
    MRS,
    (forge) => forge.pulls.edit(7, { title: "Title", body: "Body" }),
    [readMr(), put(MR, { title: "Title", description: "Body" }, mergeRequest())],
    pull,
  ),
  row(
    "pulls.markReady",
    `${MRS}, lib/gitlab/regex/merge_requests.rb`,
    (forge) => forge.pulls.markReady(7),
    [readMr({ draft: true, title: "[DRAFT] draft: (Draft) Title" }), put(MR, { title: "Title" }, mergeRequest())],
    pull,
  ),
  row(
    "pulls.review",
    `${APPROVALS}, ${NOTES}, ${DISCUSSIONS}`,
    (forge) =>
      forge.pulls.review(7, { kind: "approve", body: "Note", comments: [{ path: "a.txt", line: 5, body: "Here" }] }),
    [
      viewer,
      readMr(),
      version(),
      diffs([change()]),
      post(`${MR}/approve`),
      post(`${MR}/notes`, { body: "Note" }, note()),
      post(`${MR}/discussions`, {
        body: "Here",
        position: { position_type: "text", ...diffRefs, old_path: "a.txt", new_path: "a.txt", new_line: 5 },
      }),
    ],
    review("approved"),
  ),
  row(
    "pulls.review:requestChanges",
    "lib/gitlab/quick_actions/merge_request_actions.rb, lib/api/draft_notes.rb",
    (forge) => forge.pulls.review(7, { kind: "request_changes", body: "Note" }),
    [
      version(),
      viewer,
      readMr(assigned),
      get(`${MR}/draft_notes`, []),
      post(`${MR}/notes`, { body: "/submit_review requested_changes\n\nNote" }, note()),
      page(`${MR}/reviewers`, [{ user: { username: "reviewer" }, state: "requested_changes" }]),
    ],
    review("changesRequested"),
  ),
  row(
    "pulls.merge",
    MRS,
    (forge) => forge.pulls.merge(7, { strategy: "merge", expectedHead: "AAAAAAA" }),
    [readProject(), readMr(), ...unopposed, merge()],
    merged,
  ),
  row(
    "pulls.merge:rebase",
    `${MRS}, doc/user/project/merge_requests/methods/index.md`,
    (forge) => forge.pulls.merge(7, { strategy: "rebase" }),
    [readProject({ merge_method: "ff" }), readMr(), ...unopposed, merge({}, { state: "merged" })],
    { ...merged, mergeCommit: HEAD },
  ),
  row(
    ["pulls.merge:auto", "pulls.merge:auto+expectedHead"],
    MRS,
    (forge) => forge.pulls.merge(7, { strategy: "merge", auto: true, expectedHead: HEAD }),
    [readProject(), unapproved, ...unopposed, autoMerge()],
    scheduled,
  ),
  row(
    "pulls.merge:auto+deleteBranch",
    `${MRS}, lib/api/branches.rb`,
    (forge) => forge.pulls.merge(7, { strategy: "merge", auto: true, deleteBranch: true }),
    [readProject(), unapproved, branch(), ...others(), ...unopposed, autoMerge({ should_remove_source_branch: true })],
    scheduled,
  ),
  row(
    "pulls.close",
    `${MRS}, lib/api/branches.rb`,
    (forge) => forge.pulls.close(7, { deleteBranch: true }),
    [
      readMr(),
      branch(),
      put(MR, { state_event: "close" }, mergeRequest({ state: "closed", detailed_merge_status: "not_open" })),
      branch(),
      ...others(),
      remove("~/repository/branches/fix|it"),
    ],
    { ...pull, state: "closed", mergeability: "unknown", mergeDetail: "not_open" },
  ),
  row(
    "pulls.reopen",
    MRS,
    (forge) => forge.pulls.reopen(7),
    [readMr({ state: "closed" }), branch(), main, others()[0], put(MR, { state_event: "reopen" }, mergeRequest())],
    pull,
  ),
  row(
    "pulls.updateBranch",
    MRS,
    (forge) => forge.pulls.updateBranch(7, { rebase: true }),
    [
      get(MR, mergeRequest({ sha: BASE, diverged_commits_count: 2 }), { include_diverged_commits_count: true }),
      put(`${MR}/rebase`),
      ...[{ sha: BASE, rebase_in_progress: true }, { sha: BASE }, {}].map((now) =>
        get(MR, mergeRequest(now), { include_rebase_in_progress: true }),
      ),
    ],
    pull,
  ),
  row(
    "pulls.queueEntry",
    "doc/api/merge_trains.md",
    (forge) => forge.pulls.queueEntry(7),
    [get("~/merge_trains/merge_requests/7", { status: "fresh" })],
    { state: "fresh", position: null },
  ),
  row(
    "pulls.review:startLine",
    DISCUSSIONS,
    (forge) =>
      forge.pulls.review(7, {
        kind: "comment",
        body: "Note",
        comments: [{ path: "a.txt", startLine: 4, line: 6, body: "Here" }],
      }),
    [
      viewer,
      readMr(),
      version(),
      diffs([change()]),
      post(`${MR}/notes`, { body: "Note" }, note()),
      post(`${MR}/discussions`, {
        body: "Here",
        position: {
          ...{ position_type: "text", ...diffRefs, old_path: "a.txt", new_path: "a.txt", new_line: 6 },
          line_range: {
            start: { line_code: "cfc7b4885384957ae445bc14914d4588f607651c_4_4", type: "old", old_line: 4, new_line: 4 },
            end: { line_code: "cfc7b4885384957ae445bc14914d4588f607651c_6_6", type: "new", new_line: 6 },
          },
        },
      }),
    ],
    review("commented"),
  ),
  ...conversation("pulls", "merge_requests", mergeRequest, MRS),

  row(
    "threads.list",
    DISCUSSIONS,
    (forge) => forge.threads.list(7, { state: "unresolved" }),
    [readMr(), page(`${MR}/discussions`, [{ id: "d0", notes: [note()] }, discussion(true), discussion(false)])],
    [thread(false)],
  ),
  row(
    "threads.view",
    DISCUSSIONS,
    (forge) => forge.threads.view(7, "d1"),
    [readMr(), get(`${MR}/discussions/d1`, discussion(false))],
    thread(false),
  ),
  row(
    "threads.reply",
    DISCUSSIONS,
    (forge) => forge.threads.reply(7, "d1", "Note"),
    [readMr(), post(`${MR}/discussions/d1/notes`, { body: "Note" }, note())],
    comment(),
  ),
  row(
    "threads.resolve",
    DISCUSSIONS,
    (forge) => forge.threads.resolve(7, "d1"),
    [readMr(), put(`${MR}/discussions/d1`, { resolved: true }, discussion(true))],
    thread(true),
  ),
  row(
    "threads.unresolve",
    DISCUSSIONS,
    (forge) => forge.threads.unresolve(7, "d1"),
    [readMr(), put(`${MR}/discussions/d1`, { resolved: false }, discussion(false))],
    thread(false),
  ),

  row(
    "ci.runs",
    PIPELINES,
    (forge) => forge.ci.runs({ branch: "fix/it" }),
    [
      page("~/merge_requests", [mergeRequest()], { source_branch: "fix/it" }),
      page(`${MR}/pipelines`, [
        pipeline(),
        ...[79, 81].map((id) => pipeline({ id, ref: "refs/merge-requests/7/merge" })),
      ]),
      page("~/pipelines", [pipeline()], { ref: "fix/it" }),
    ],
    [
      { ...run, id: "81", branch: "refs/merge-requests/7/merge" },
      run,
      { ...run, id: "79", branch: "refs/merge-requests/7/merge" },
    ],
  ),
  row(
    "ci.jobs",
    PIPELINES,
    (forge) => forge.ci.jobs("80"),
    [page("~/pipelines/80/jobs", [job()]), page("~/pipelines/80/bridges", [])],
    [{ id: "81", name: "test", state: "passing", startedAt: TIME, finishedAt: null, url: job().web_url }],
  ),
  row(
    "ci.log",
    "lib/api/ci/jobs.rb",
    (forge) => forge.ci.log("81"),
    [get("~/jobs/81/trace", "\x1b[32mok\r\n")],
    "\x1b[32mok\r\n",
  ),
  row(
    ["ci.rerun", "ci.rerun:failedOnly"],
    PIPELINES,
    (forge) => forge.ci.rerun("80", { failedOnly: true }),
    [
      page("~/pipelines/80/jobs", [job({ status: "failed" })]),
      page("~/pipelines/80/bridges", []),
      post("~/pipelines/80/retry", undefined, pipeline({ status: "running" })),
    ],
    { ...run, state: "pending" },
  ),

  row("releases.list", RELEASES, (forge) => forge.releases.list, [page("~/releases", [wireRelease])], [releaseSummary]),
  row(
    "releases.view",
    RELEASES,
    (forge) => forge.releases.view("app/1.0"),
    [get("~/releases/app|1.0", wireRelease)],
    release,
  ),
  row(
    "releases.create",
    RELEASES,
    (forge) => forge.releases.create("app/1.0", { title: "One", notes: "Notes", draft: false }),
    [
      readProject(),
      post("~/releases", { tag_name: "app/1.0", ref: "main", name: "One", description: "Notes" }, wireRelease),
    ],
    release,
  ),
  row(
    "releases.create",
    "a job's token, which cannot read the project",
    (forge) => forge.releases.create("app/1.0", { target: HEAD }),
    [failing(404, readProject()), post("~/releases", { tag_name: "app/1.0", ref: HEAD }, wireRelease)],
    release,
  ),
  row(
    "releases.edit",
    "doc/api/releases",
    (forge) => forge.releases.edit("app/1.0", { notes: "", draft: false }),
    [put("~/releases/app|1.0", { description: "" }, wireRelease)],
    release,
  ),
  row(
    "releases.upload",
    "doc/user/packages/generic_packages",
    (forge) => forge.releases.upload("app/1.0", [file]),
    [
      get("~/releases/app|1.0", { ...wireRelease, _links: { self: `${WEB}/-/releases/app%2F1.0` } }),
      { request: { ...put(`~/${PACKAGE}`).request, upload: { file, size: statSync(file).size } } },
      post("~/releases/app|1.0/assets/links", {
        name: "operations.test.ts",
        url: `https://gitlab.example/api/v4/projects/group%2Fsub%2Fapp/${PACKAGE}`,
        link_type: "package",
      }),
      get("~/releases/app|1.0", wireRelease),
    ],
    release,
  ),
  row(
    "repositories.fork",
    "doc/api/project_forks.md",
    (forge) => Effect.map(forge.repositories.fork({ into: "team" }), ({ fullName, parent }) => [fullName, parent]),
    [
      viewer,
      failing(404, get("projects/team|app")),
      post("~/fork", { namespace_path: "team" }, forked("scheduled")),
      ...["started", "finished", "finished"].map((status) => get("projects/team|app", forked(status))),
    ],
    ["team/app", "group/sub/app"],
  ),
  row(
    "labels.list",
    "doc/api/labels.md",
    (forge) => forge.labels.list,
    [page("~/labels", [{ name: "bug", description: "" }])],
    [{ name: "bug", description: null }],
  ),
  row(
    "files.view",
    "doc/api/repository_files.md",
    (forge) => forge.files.view("./src/a.bin"),
    [get("~/repository/files/src|a.bin", { content: "AP8=" }, { ref: "HEAD" })],
    Buffer.from([0, 255]),
  ),
  row(
    "files.list",
    "doc/api/repositories.md",
    (forge) => forge.files.list({ rev: "v1", paths: ["src/a.ts"] }),
    [
      get("~/repository/commits/v1", commit(), { stats: false }),
      failing(404, get("~/repository/tree", [], { path: "src/a.ts", ref: HEAD, per_page: 1 })),
      get("~/repository/tree", [{ path: "src/lib", type: "tree" }], { path: "src", ref: HEAD, per_page: 1 }),
      page(
        "~/repository/tree",
        ["src/a.ts", "src/a.tsx"].map((path) => ({ path, type: "blob" })),
        { path: "src", ref: HEAD, recursive: true },
      ),
    ],
    ["src/a.ts"],
  ),
  row(
    "refs.list",
    "doc/api/tags.md",
    (forge) => forge.refs.list("tag"),
    [page("~/repository/tags", [{ name: "v1", target: BASE, commit: { id: HEAD }, protected: true }])],
    [{ name: "v1", id: HEAD, protected: true }],
  ),
  row(
    ["commits.compare", "commits.compare:patches"],
    "doc/api/repositories.md",
    (forge) =>
      Effect.map(forge.commits.compare("v1", "main"), ({ commits, files }) => [
        commits.map(({ id }) => id),
        files.map(({ patch }) => patch.endsWith(change().diff)),
      ]),
    [
      get(
        "~/repository/compare",
        { commits: [commit({ id: BASE }), commit()], diffs: [change()] },
        { from: "v1", to: "main" },
      ),
    ],
    [[HEAD, BASE], [true]],
  ),
  row(
    "releases.delete",
    RELEASES,
    (forge) => forge.releases.delete("app/1.0"),
    [remove("~/releases/app|1.0", undefined, wireRelease)],
    release,
  ),
]

const refused = {
  "pulls.edit:teamReviewers": (forge) => forge.pulls.edit(7, { reviewers: ["group/sub/team"] }),
  "pulls.updateBranch:merge": (forge) => forge.pulls.updateBranch(7),
  "pulls.linkStack": (forge) => forge.pulls.linkStack([7, 8]),
  "ci.rerun:all": (forge) => forge.ci.rerun("80", { failedOnly: false }),
  "releases.create:draft": (forge) => forge.releases.create("1.0", { draft: true }),
  "releases.create:prerelease": (forge) => forge.releases.create("1.0", { prerelease: true }),
}

describe("GitLab's operations", () => {
  for (const { features, source, call, script, result } of table) {
    it(`${features.join(", ")} (${source})`, async () => {
      const { requests, ...outcome } = await play(script, call)
      expect(outcome).toStrictEqual({ value: result, notices: [] })
      expect(requests.map(({ method }) => method)).toEqual(script.map(({ request }) => request.method))
    })
  }

  it.each(Object.entries(refused))("%s is Unsupported before any request", async (feature, call) => {
    const { error } = await play([], call)
    expect(error).toMatchObject({ reason: "Unsupported", message: expect.stringContaining(feature) })
  })

  it("has a row or a refusal for every operation and feature", () => {
    expect(Object.keys(refused)).toEqual(unsupported(null))
    const covered = [...table.flatMap((row) => row.features), ...Object.keys(refused)]
    expect(operations).toContain("pulls.merge")
    expect([...operations, ...features].filter((name) => !covered.includes(name))).toEqual([])
  })
})
