// Real answers of GitLab servers, read from the gitlab/ folder under VCS_RECORDED.
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { play } from "./script.js"

const folder = join(process.env.VCS_RECORDED ?? "", "gitlab")
const read = (name) => JSON.parse(readFileSync(join(folder, `${name}.json`), "utf8"))
const starting = (prefix) => expect.stringMatching(`^${prefix}`)
const numbered = (numbers, more) => numbers.map((number) => ({ number, ...more }))
const withIds = (...ids) => ids.map((id) => ({ id: String(id) }))
const trunk = { commit: { id: "0" }, default: true }
const current = { version: "18.0.0" }

const viewIssue = (forge) => forge.issues.view(1)
const viewPull = (forge) => forge.pulls.view(1)
const createIssue = (forge) => forge.issues.create({ title: "x" })
const createPull = (forge) => forge.pulls.create({ title: "x", source: "x" })
const viewProject = (forge) => forge.repositories.view

// The answers in order (a recording's name, or a body for a request that has none), the call, and its value.
const values = [
  [
    ["commit-list"],
    (forge) => forge.commits.list(),
    ["dd9b6c5", "5dd0a9a", "b8e1820", "59b1a9b"].map((id) => ({ id: starting(id) })),
  ],
  [["mr-commits"], (forge) => forge.commits.list(), [{ id: starting("d490ec6"), parents: [] }, { subject: "change" }]],
  [
    ["commit", "mr-diffs"],
    (forge) => forge.commits.view("x"),
    { id: starting("11b37d9"), parents: [starting("101a42b")], date: starting("2019-09-11T11:13"), body: "" },
  ],
  [
    ["file"],
    (forge) => forge.templates.view(".gitlab/issue_templates/x.md"),
    { content: expect.stringMatching(/^# .{106}\n$/s) },
  ],
  [["file"], (forge) => forge.files.view("x").pipe(Effect.map(String)), expect.stringMatching(/^# .{106}\n$/s)],
  [["project", "tree"], (forge) => forge.files.list(), expect.arrayContaining([expect.any(String)])],
  [["project", "tree"], (forge) => forge.templates.list({ kind: "issue" }), []],
  [
    ["project"],
    viewProject,
    { private: false, fork: false, parent: null, viewerRole: "admin", defaultBranch: "master", stars: 0 },
  ],
  [
    ["project-fork"],
    viewProject,
    { fork: true, parent: expect.stringMatching(/^[\w-]+\/[\w-]+$/), cloneUrl: expect.stringMatching(/\.git$/) },
  ],
  [
    [{}, "group-projects"],
    (forge) => forge.repositories.list({ owner: "x" }),
    ["main", "master", "master", "master"].map((defaultBranch) => ({ defaultBranch, private: false })),
  ],
  [
    ["users-by-name", "user"],
    (forge) => forge.users.view("x"),
    { bio: null, location: null, createdAt: starting("2020-06-25") },
  ],
  [["user"], (forge) => forge.auth.status, { authenticated: true }],
  [["issue"], viewIssue, { number: 12, state: "open", body: "", commentCount: 1, milestone: null }],
  [["issue-labelled"], viewIssue, { number: 1, state: "closed", labels: ["test_lb1", "test_lb2"], commentCount: 7 }],
  [["issue-list"], (forge) => forge.issues.list(), numbered([39, 38, 37, 36], { state: "open" })],
  [["issue-create"], createIssue, { number: 79, state: "open" }],
  [["issue-close"], (forge) => forge.issues.close(79), { number: 79, state: "closed" }],
  [
    ["project", "issue-notes"],
    (forge) => forge.issues.comments(2),
    withIds(223406558, 223406541, 214829660, 214828882),
  ],
  [
    ["project", "issue-note-create"],
    (forge) => forge.issues.comment(2, "x"),
    { url: expect.stringMatching(/\/-\/issues\/2#note_664140345$/) },
  ],
  [["mr-list"], (forge) => forge.pulls.list(), numbered([69, 68, 67, 66], { state: "closed", draft: false })],
  [
    ["mr-open", trunk],
    viewPull,
    {
      number: 2,
      state: "open",
      head: starting("c48297b"),
      fromFork: false,
      mergeability: "mergeable",
      mergeCommit: null,
    },
  ],
  [["mr-merged"], viewPull, { state: "merged", mergeability: "unknown", mergeCommit: starting("101a42b") }],
  [["mr-from-fork", "project-fork", trunk], viewPull, { number: 1149, fromFork: true, mergeDetail: "mergeable" }],
  [["project", {}, "mr-create"], createPull, { number: 1, head: null, mergeability: "unknown" }],
  [
    ["mr-open", "mr-close", "project-fork"],
    (forge) => forge.pulls.close(46),
    { number: 46, state: "closed", fromFork: true },
  ],
  [
    ["project", "mr-open", "mr-merge"],
    (forge) => forge.pulls.merge(71, { strategy: "merge", bypass: true }),
    { outcome: "merged", mergeCommit: starting("dd9b6c5") },
  ],
  [
    [current, "mr-open", "mr-diffs"],
    (forge) => forge.pulls.diff(1),
    [{ kind: "modified", additions: 17, deletions: 4, patch: starting("diff --git a/") }],
  ],
  [["mr-approvals", []], (forge) => forge.pulls.reviews(1), [{ state: "approved" }, { state: "approved" }]],
  [["project", "mr-notes"], (forge) => forge.pulls.comments(1), withIds(214842329)],
  [["project", "mr-note-create"], (forge) => forge.pulls.comment(2, "x"), { id: "664140287" }],
  [["mr-open", "mr-discussions"], (forge) => forge.threads.list(1), []],
  [
    ["mr-open", "mr-discussions-diffnotes"],
    (forge) => forge.threads.list(1),
    [
      { id: starting("095785b"), line: 9, resolved: false, comments: withIds(140674746, 140674769) },
      { path: "a", line: 1 },
    ],
  ],
  [
    ["mr-with-pipeline", "commit-statuses", "pipeline-jobs", []],
    (forge) => forge.pulls.checks(33),
    {
      head: starting("9c5bf00"),
      state: "passing",
      checks: [{ jobId: "379869167" }, { name: "default", jobId: null }, { name: "test" }],
    },
  ],
  [
    ["pipeline-list"],
    (forge) => forge.ci.runs(),
    [{ id: "1191917538", event: "push" }, { state: "passing" }, { state: "failing" }],
  ],
  [
    [[{ id: 1, name: "x", status: "failed" }], [], "pipeline"],
    (forge) => forge.ci.rerun("1", { failedOnly: true }),
    { id: "103230300", state: "passing", head: starting("6645b9b") },
  ],
  [
    ["release-list"],
    (forge) => forge.releases.list,
    ["0.2.7", "0.2.6", "0.2.5", "0.2.4"].map((tag) => ({ tag, url: expect.stringMatching(`/releases/${tag}$`) })),
  ],
  [
    ["project", "release-create"],
    (forge) => forge.releases.create("0.2.8"),
    { tag: "0.2.8", publishedAt: starting("2020-08-27"), assets: [] },
  ],
]

const errors = [
  [["project-create-400"], createIssue, "Invalid", /name has already been taken; path has/],
  [["user-401"], (forge) => forge.repositories.list(), "Unauthenticated", /glab auth login/],
  [["issue-create-403"], createIssue, "Forbidden", /403/],
  [["project-404"], viewProject, "NotFound", /Project Not Found/],
  [["mr-404"], viewPull, "NotFound", /404/],
  [["project", {}, "mr-create-409"], createPull, "Conflict", /already exists.*!1/],
]

const replay = (answers, call) =>
  play(
    answers.map((answer) => ({
      request: () => true,
      ...(typeof answer === "string"
        ? { body: read(answer), status: Number(/\d{3}$/.exec(answer) ?? 200) }
        : { body: answer }),
    })),
    call,
  )

describe.skipIf(!process.env.VCS_RECORDED)("recorded GitLab answers", () => {
  it.each(values)("%j", async (answers, call, value) => {
    expect(await replay(answers, call)).toMatchObject({ value })
  })

  it.each(errors)("%j", async (answers, call, reason, message) => {
    expect((await replay(answers, call)).error).toMatchObject({ reason, message: expect.stringMatching(message) })
  })

  it("are all read", () => {
    const used = [...values, ...errors].flatMap(([answers]) => answers)
    const names = readdirSync(folder).flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? [])
    expect(names.filter((name) => !used.includes(name))).toEqual([])
  })
})
