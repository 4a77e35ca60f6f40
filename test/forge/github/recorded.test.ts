// Real answers of GitHub, read from the github/ folder under the one that VCS_RECORDED names.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { aroundChecks, graphOf, green, HEAD, issue, labelled, missing, play, pull, thread } from "./support.js"

const folder = process.env.VCS_RECORDED
const read = (name) => JSON.parse(readFileSync(join(folder, "github", `${name}.json`), "utf8"))
const answer = async (steps, operation, options) => {
  const { value, error } = await play(steps, operation, options)
  if (error) throw error
  return value.items ?? value
}
const pick = (items, key) => items.map((item) => item[key])
const homeOf = ({ html_url }) => {
  const [owner, name] = new URL(html_url).pathname.split("/").slice(1)
  return { repository: { owner, name } }
}

describe.skipIf(!folder)("recorded answers", () => {
  it("of users and repositories", async () => {
    const user = read("user")
    expect(await answer([["GET /users/x", user]], (f) => f.users.view("x"))).toMatchObject({
      username: user.login,
      name: user.name,
      createdAt: "2014-07-13T12:54:55Z",
    })
    expect(await answer([["GET", read("repo")]], (f) => f.repositories.view)).toMatchObject({
      defaultBranch: "main",
      private: false,
      fork: false,
      parent: null,
      stars: 4,
      viewerRole: "admin",
    })
    const { items } = read("repo-search")
    expect(pick(await answer([["GET /user/repos", items]], (f) => f.repositories.list()), "fullName")).toEqual(
      pick(items, "full_name"),
    )
  })

  it("of issues", async () => {
    const one = read("issue")
    expect(await answer([["GET issues/5", one]], (f) => f.issues.view(5), homeOf(one))).toMatchObject({
      number: 5,
      state: "open",
      body: "",
      author: one.user.login,
      commentCount: 9,
    })
    expect((await play([["GET issues/1", read("issue-that-is-pr")]], (f) => f.issues.view(1))).error.reason).toBe(
      "NotFound",
    )
    const numbers = pick(await answer([["GET issues", read("issue-list")]], (f) => f.issues.list()), "number")
    expect(numbers.slice(0, 2)).toEqual([295, 424])
    const created = await answer([["POST issues", read("issue-create")]], (f) => f.issues.create({ title: "T" }))
    expect(created).toMatchObject({ number: 155, labels: ["label1", "label2"] })
  })

  it("of comments and labels", async () => {
    const item = ["GET issues/7", issue()]
    const listed = await answer([item, ["GET issues/7/comments", read("issue-comments")]], (f) => f.issues.comments(7))
    expect([listed.length, listed[0].id, listed[0].createdAt]).toEqual([4, "530730087", "2019-09-12T08:49:20Z"])
    const made = await answer([item, ["POST issues/7/comments", read("issue-comment-create")]], (f) =>
      f.issues.comment(7, "B"),
    )
    expect(made.id).toBe("3714264292")
    const added = ["POST issues/7/labels", read("issue-labels-add")]
    const labels = await answer([item, ["GET labels", labelled("test_lb2")], added], (f) =>
      f.issues.addLabels(7, ["test_lb2"]),
    )
    expect(labels).toEqual(["test_lb1", "test_lb2"])
  })

  it("of pull requests", async () => {
    const view = (name, times = 1) => answer(Array(times).fill(["GET pulls/7", read(name)]), (f) => f.pulls.view(7))
    expect(await view("pr-open", 9)).toMatchObject({
      state: "open",
      body: "",
      fromFork: false,
      mergeability: "unknown",
      mergeCommit: null,
    })
    expect(await view("pr-merged")).toMatchObject({
      state: "merged",
      fromFork: true,
      sourceBranch: "213",
      targetBranch: "master",
      mergeability: "unknown",
      head: expect.stringMatching(/^fe5e7ce/),
      mergeCommit: expect.stringMatching(/^ca09427/),
    })
    expect(pick(await answer([["GET pulls", read("pr-list")]], (f) => f.pulls.forBranch("rfe-new")), "number")).toEqual(
      [1],
    )
    const create = (f) => f.pulls.create({ title: "T", source: "a", target: "b" })
    expect(await answer([["POST pulls", read("pr-create")]], create)).toMatchObject({ number: 145, draft: false })
    expect((await play([["POST pulls", read("pr-create-422"), { status: 422 }]], create)).error.reason).toBe("Conflict")
    const merged = await answer(
      [
        ["GET pulls/7", pull()],
        ["PUT pulls/7/merge", read("pr-merge")],
      ],
      (f) => f.pulls.merge(7, { strategy: "merge" }),
      { graph: graphOf([]), usual: green },
    )
    expect(merged.mergeCommit).toMatch(/^40abf8b/)
  })

  it("of files and commits", async () => {
    const steps = [
      ["GET pulls/7", "", { status: 406 }],
      ["GET pulls/7", pull()],
      ["GET pulls/7/files", read("pr-files")],
    ]
    const files = await answer(steps, (f) => f.pulls.diff(7))
    expect(pick(files, "additions")).toEqual([1, 25, 9, 2])
    expect(files.map(({ patch }) => patch.match(/^\+(?!\+\+ b)/gm).length)).toEqual([1, 25, 9, 2])
    expect(await answer([["GET commits/x", read("commit")]], (f) => f.commits.view("x"))).toMatchObject({
      parents: [expect.stringMatching(/^62df05a/)],
      date: "2019-11-18T11:47:49Z",
      body: "",
      files: [],
    })
    const commits = read("pr-commits")
    expect(pick(await answer([["GET commits", commits]], (f) => f.commits.list()), "id")).toEqual(pick(commits, "sha"))
  })

  it("of reviews", async () => {
    const reviews = await answer([["GET pulls/7/reviews", read("pr-reviews")]], (f) => f.pulls.reviews(7))
    expect(pick(reviews, "state").slice(0, 3)).toEqual(["approved", "commented", "commented"])
    const inline = ["GET pulls/comments/1", read("pr-review-comments")[0]]
    const viewed = await answer([["GET pulls/31", pull()], missing("GET issues/comments/1"), inline], (f) =>
      f.pulls.viewComment(31, "1"),
    )
    expect(viewed.id).toBe("197784357")
    const reply = ["POST pulls/7/comments/5000000001/replies", read("pr-review-reply")]
    expect((await answer([reply], (f) => f.threads.reply(7, "a", "B"), { graph: graphOf([thread("a")]) })).id).toBe(
      "376773699",
    )
  })

  it("of checks and CI", async () => {
    const { state, checks } = await answer(
      [
        ["GET pulls/7", pull()],
        [`GET commits/${HEAD}/check-runs`, read("check-runs")],
        [`GET commits/${HEAD}/status`, read("combined-status")],
        ...aroundChecks(),
      ],
      (f) => f.pulls.checks(7),
    )
    expect([state, ...pick(checks, "state")]).toEqual(["failing", "failing", "failing", ...Array(4).fill("passing")])
    expect(pick(checks, "jobId")).toEqual(Array(6).fill(null))
    expect(await answer([["GET actions/runs", read("run-list")]], (f) => f.ci.runs())).toMatchObject([
      { id: "7881917826", state: "passing", branch: "main", event: "push" },
    ])
    const run = await answer([["GET actions/runs/1", read("run")]], (f, client) =>
      client.at(f.repository).runs.view("1"),
    )
    expect(run).toMatchObject({ id: "26365060973", event: "schedule" })
    const [job] = await answer([["GET actions/runs/1/jobs", read("run-jobs")]], (f) => f.ci.jobs("1"))
    expect(job).toMatchObject({
      id: "11421878319",
      startedAt: "2023-02-17T16:03:46Z",
      finishedAt: "2023-02-17T16:04:52Z",
    })
  })

  it("of searches and releases", async () => {
    const found = await answer([["GET /search/issues", read("search-issues")]], (f) =>
      f.pulls.search("x").page({ limit: 3 }),
    )
    expect(pick(found, "number")).toEqual([997, 275, 289])
    const code = await answer([["GET /search/code", read("search-code")]], (f) => f.code.search("x"))
    expect(pick(code, "path")).toEqual(Array(3).fill("pyproject.toml"))
    const list = ["GET releases", read("release-list")]
    expect(pick(await answer([list], (f) => f.releases.list), "tag").slice(0, 3)).toEqual(["0.79", "0.78", "0.77"])
    const made = await answer(
      [
        missing("GET releases/tags/0.80"),
        ["graphql", { data: { repository: { release: null } } }],
        ["POST releases", read("release-create")],
      ],
      (f) => f.releases.create("0.80"),
    )
    expect(made).toMatchObject({ tag: "0.80", draft: false, publishedAt: "2020-08-26T12:13:22Z", assets: [] })
  })

  it("of GraphQL", async () => {
    const draft = ["GET pulls/7", pull({ draft: true })]
    const ready = await answer([draft, ["graphql", read("graphql-ready")], ["GET pulls/7", pull()]], (f) =>
      f.pulls.markReady(7),
    )
    expect(ready.draft).toBe(false)
    const blocked = ["GET pulls/7", pull({ mergeable_state: "blocked" })]
    const unqueued = ["graphql", { data: { repository: { pullRequest: { isMergeQueueEnabled: false } } } }]
    const auto = (name) =>
      play(
        [blocked, unqueued, ["graphql", read(name)]],
        (f) => f.pulls.merge(7, { strategy: "merge", auto: true, accept: ["failingCheck"] }),
        {
          usual: green,
        },
      )
    expect((await auto("graphql-auto-merge")).value.outcome).toBe("scheduled")
    expect((await auto("graphql-auto-merge-error")).error.message).toContain("not allowed")
    expect((await play([["graphql", read("graphql-not-found")]], (f) => f.threads.view(7, "x"))).error.reason).toBe(
      "NotFound",
    )
  })

  it.each([
    ["repo-301", 301, "Invalid"],
    ["repo-401", 401, "Unauthenticated"],
    ["repo-404", 404, "NotFound"],
    ["repo-create-422", 422, "Invalid"],
    ["rate-limit-403", 403, "RateLimited"],
  ])("of the failure %s", async (name, status, reason) => {
    expect((await play([["GET", read(name), { status }]], (f) => f.repositories.view)).error).toMatchObject({
      reason,
      status,
    })
  })
})
