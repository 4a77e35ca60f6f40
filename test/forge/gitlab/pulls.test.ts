import { isDeepStrictEqual } from "node:util"
import { describe, expect, it } from "vitest"
import {
  assigned,
  BASE,
  branch,
  failing,
  get,
  HEAD,
  issue,
  MR,
  main,
  mergeRequest,
  page,
  play,
  post,
  project,
  pushed,
  put,
  readMr,
  readProject,
  refuses,
} from "./script.js"

refuses("to call an issue closed that stayed open", "Conflict", /left #7 open/, (forge) => forge.issues.close(7), [
  put("~/issues/7", { state_event: "close" }, issue()),
])

describe("creating and editing a merge request", () => {
  it.each([
    ["New", "Draft: New"],
    ["[draft] New", "[draft] New"],
    ["Drafting", "Draft: Drafting"],
  ])("keeps a draft retitled %j a draft", async (title, sent) => {
    const script = [readMr({ draft: true }), put(MR, { title: sent }, mergeRequest({ draft: true }))]
    expect((await play(script, (forge) => forge.pulls.edit(7, { title }))).value.draft).toBe(true)
  })

  it("leaves a ready one alone", async () => {
    expect((await play([readMr()], (forge) => forge.pulls.markReady(7))).value.draft).toBe(false)
  })

  refuses(
    "a title that would make a draft",
    "Invalid",
    /draft/,
    (forge) => forge.pulls.edit(7, { title: "Draft: x" }),
    [readMr()],
  )
  refuses(
    "a draft's title with draft: false",
    "Invalid",
    /draft/,
    (forge) => forge.pulls.create({ title: "(draft) x", source: "a", draft: false }),
    [],
  )
  refuses(
    "a branch that was never pushed",
    "NotFound",
    /push it/,
    (forge) => forge.pulls.create({ title: "x", source: "fix/it" }),
    [readProject(), failing(404, pushed)],
  )
})

describe("viewing", () => {
  const view = async (...script) => (await play(script, (forge) => forge.pulls.view(7))).value

  it("names only the reviewers who are awaited", async () => {
    const states = { a: "unreviewed", b: "reviewed", c: "approved", d: "requested_changes", e: "review_started" }
    const all = Object.entries(states).map(([username, state]) => ({ user: { username }, state }))
    const pull = await view(readMr({ reviewers: all.map(({ user }) => user) }), page(`${MR}/reviewers`, all), main)
    expect(pull.requestedReviewers).toEqual(["a", "e"])
  })

  it.each([
    [HEAD, "main"],
    [BASE, null],
  ])("blocks on a target that has merged and not moved since (%#)", async (id, retargetTo) => {
    const below = mergeRequest({ iid: 6, state: "merged" })
    const pull = await view(
      readMr({ source_branch: "above", target_branch: "fix/it" }),
      branch({ commit: { id } }),
      page("~/merge_requests", [below], { source_branch: "fix/it" }),
      get("~/merge_requests/6", below),
    )
    expect(pull).toMatchObject({ retargetTo, mergeability: retargetTo ? "blocked" : "mergeable" })
  })
})

it("opens one from a fork in the project's own group", async () => {
  const fork = project({ id: 6, path_with_namespace: "group/sub/copy" })
  const sent = { title: "x", source_branch: "a", target_branch: "main", target_project_id: 5 }
  const script = [
    readProject(),
    page("~/forks", [fork], { membership: true }),
    get("projects/6/repository/branches/a", {}),
    post("projects/6/merge_requests", sent, mergeRequest({ source_project_id: 6 })),
  ]
  const { value } = await play(script, (forge) => forge.pulls.create({ title: "x", source: "group/sub/copy:a" }))
  expect(value.fork).toBe("group/sub/copy")
})

describe("retargeting and updating", () => {
  refuses(
    "a target that GitLab ignored",
    "Forbidden",
    /left the target/,
    (forge) => forge.pulls.edit(7, { target: "main" }),
    [
      readMr({ target_branch: "old" }),
      main,
      put(MR, { target_branch: "main" }, mergeRequest({ target_branch: "old" })),
    ],
  )

  const rebase = (forge) => forge.pulls.updateBranch(7, { rebase: true })
  const behind = (diverged_commits_count) =>
    get(MR, mergeRequest({ diverged_commits_count }), { include_diverged_commits_count: true })
  refuses("a rebase that failed", "Conflict", /Rebase failed/, rebase, [
    behind(1),
    put(`${MR}/rebase`),
    get(MR, mergeRequest({ rebase_in_progress: false, merge_error: "Rebase failed" }), {
      include_rebase_in_progress: true,
    }),
  ])
  it("leaves a current branch alone", async () => {
    expect((await play([behind(0)], rebase)).notices).toEqual([expect.stringContaining("nothing was changed")])
  })
})

describe("reviewers", () => {
  const user = (username, id) => get("users", [{ id, username, web_url: "link" }], { username })
  const states = (state) => page(`${MR}/reviewers`, [{ user: { username: "reviewer" }, state }])
  const edit = (reviewers) => (forge) => forge.pulls.edit(7, { reviewers })

  it("are set on a new merge request, with a notice of one that GitLab dropped", async () => {
    const sent = {
      title: "x",
      source_branch: "fix/it",
      target_branch: "main",
      target_project_id: 5,
      reviewer_ids: [2, 3],
      assignee_ids: [4],
    }
    const script = [
      user("reviewer", 2),
      user("second", 3),
      user("assignee", 4),
      readProject(),
      pushed,
      post("~/merge_requests", sent, mergeRequest(assigned)),
    ]
    const wanted = { title: "x", source: "fix/it", reviewers: ["reviewer", "second"], assignees: ["assignee"] }
    expect(await play(script, (forge) => forge.pulls.create(wanted))).toMatchObject({
      value: { requestedReviewers: ["reviewer"] },
      notices: [expect.stringContaining("did not ask second")],
    })
  })

  const both = {
    reviewers: [
      { username: "reviewer", id: 2 },
      { username: "awaited", id: 3 },
    ],
  }

  it("are withdrawn, but for one whose verdict would go too", async () => {
    const cleared = [readMr(assigned), states("unreviewed"), put(MR, { reviewer_ids: [0] }, mergeRequest())]
    expect((await play(cleared, edit([]))).value.requestedReviewers).toEqual([])
    const objects = states("requested_changes")
    const kept = [readMr(both), objects, put(MR, { reviewer_ids: [2] }, mergeRequest(assigned)), objects]
    expect((await play(kept, edit([]))).value.requestedReviewers).toEqual([])
    expect((await play([readMr(both), objects], edit([""]))).value.requestedReviewers).toEqual(["awaited"])
  })

  it("are asked again after their review, and the others stay", async () => {
    const input = { projectPath: "group/sub/app", iid: "7", userId: "gid://gitlab/User/2" }
    const again = (errors) => [
      ...[user("reviewer", 2), readMr(both), put(MR, { reviewer_ids: [2, 3] }, mergeRequest(both)), states("reviewed")],
      {
        request: ({ graphql, variables }) =>
          /mergeRequestReviewerRereview/.test(graphql) && isDeepStrictEqual(variables, { input }),
        body: { data: { mergeRequestReviewerRereview: { errors } } },
      },
    ]
    const add = (forge) => forge.pulls.edit(7, { addReviewers: ["reviewer"] })
    expect(await play([...again([]), states("unreviewed")], add)).toMatchObject({
      value: { requestedReviewers: ["reviewer", "awaited"] },
      notices: [],
    })
    expect((await play(again(["Invalid permissions"]), add)).error.message).toContain("did not ask reviewer again")
  })

  refuses("an edit that GitLab ignored", "Forbidden", /did not ask reviewer/, edit(["reviewer"]), [
    user("reviewer", 2),
    readMr(),
    put(MR, { reviewer_ids: [2] }, mergeRequest()),
  ])

  it.each([
    ["unreviewed", 1],
    ["approved", 0],
  ])("filter a list by who is awaited (%s)", async (state, count) => {
    const listed = page("~/merge_requests", [mergeRequest(assigned)], { state: "opened", reviewer_id: 2, author_id: 3 })
    const script = [user("reviewer", 2), user("owner", 3), listed, states(state)]
    expect(
      (await play(script, (forge) => forge.pulls.list({ reviewer: "reviewer", author: "owner" }))).value,
    ).toHaveLength(count)
  })

  it("turn a search's qualifiers into filters, and refuse the others", async () => {
    const listed = page("~/merge_requests", [mergeRequest()], { state: "opened", search: "a crash", author_id: 3 })
    const search = (query) => (forge) => forge.pulls.search(query)
    expect((await play([user("owner", 3), listed], search("a author:owner is:open crash"))).value).toHaveLength(1)
    expect((await play([], search("crash involves:owner"))).error.message).toContain("remove involves:owner")
  })
})
