// Reviewers, assignees, milestones and filters. Each request is held to GitHub's description.
import { describe, expect, it } from "vitest"
import { branch, issue, labelled, missing, play, pull, routeOf, side } from "./support.js"

const user = (login, id = 1) => [`GET /users/${login.toLowerCase()}`, { login, id, html_url: "link" }]
const milestones = ["GET milestones", [{ number: 3, title: "Next, soon" }]]
const asking = (...logins) => ({ requested_reviewers: logins.map((login) => ({ login })) })
const sent = ({ writes }) => writes.map((request) => [routeOf(request), request.body])

describe("a new pull request", () => {
  const create = (...steps) =>
    play(
      [user("Ann"), user("bob", 2), milestones, ["POST pulls", pull()], ["PATCH issues/7", issue()], ...steps],
      (f) =>
        f.pulls.create({
          title: "T",
          source: "a",
          target: "main",
          reviewers: ["ann", "@owner/core"],
          assignees: ["bob"],
          milestone: "next, soon",
        }),
    )
  const assigned = { assignees: [{ login: "bob" }], milestone: { title: "Next, soon" } }

  it("gets its people and its milestone", async () => {
    const after = pull({ ...assigned, ...asking("Ann"), requested_teams: [{ slug: "core" }] })
    const outcome = await create(["POST pulls/7/requested_reviewers", after], ["GET pulls/7", after])
    expect(outcome).toMatchObject({
      value: { requestedReviewers: ["Ann", "owner/core"], milestone: "Next, soon" },
      notices: [],
    })
    expect(sent(outcome).slice(1)).toEqual([
      ["PATCH issues/7", { assignees: ["bob"], milestone: 3 }],
      ["POST pulls/7/requested_reviewers", { reviewers: ["Ann"], team_reviewers: ["core"] }],
    ])
  })

  it("is answered with notices of what GitHub refused or ignored", async () => {
    const refusal = { message: "Reviews may only be requested from collaborators" }
    expect(
      await create(["POST pulls/7/requested_reviewers", refusal, { status: 422 }], ["GET pulls/7", pull()]),
    ).toMatchObject({
      value: { number: 7 },
      notices: [
        expect.stringMatching(/without all of its reviewers.*collaborators/),
        expect.stringContaining("did not assign bob"),
      ],
    })
  })
})

describe("an edit", () => {
  it("replaces the awaited reviewers, and retargets", async () => {
    const after = pull({ ...asking("Ann", "kept"), base: side("dev") })
    const steps = [
      ...[user("Ann"), user("kept", 2), ["GET pulls/7", pull(asking("kept", "old"))], branch("dev")],
      ...["POST pulls/7/requested_reviewers", "DELETE pulls/7/requested_reviewers", "PATCH pulls/7"].map((route) => [
        route,
        after,
      ]),
    ]
    expect(sent(await play(steps, (f) => f.pulls.edit(7, { reviewers: ["ann,kept"], target: "dev" })))).toEqual([
      ["POST pulls/7/requested_reviewers", { reviewers: ["Ann"], team_reviewers: [] }],
      ["DELETE pulls/7/requested_reviewers", { reviewers: ["old"], team_reviewers: [] }],
      ["PATCH pulls/7", { base: "dev" }],
    ])
  })

  it("adds a reviewer and withdraws nobody, and takes a list of blanks for none given", async () => {
    const before = ["GET pulls/7", pull({ ...asking("old"), assignees: [{ login: "old" }] })]
    const after = pull(asking("old", "Ann"))
    const steps = [user("Ann"), before, ["POST pulls/7/requested_reviewers", after], ["GET pulls/7", after]]
    expect(sent(await play(steps, (f) => f.pulls.edit(7, { addReviewers: ["ann"] })))).toEqual([
      ["POST pulls/7/requested_reviewers", { reviewers: ["Ann"], team_reviewers: [] }],
    ])
    const blank = await play([before, before], (f) => f.pulls.edit(7, { reviewers: [""], assignees: [" , "] }))
    expect(blank).toMatchObject({ value: { requestedReviewers: ["old"] }, writes: [] })
  })

  describe("of a stacked one's target", () => {
    const stacked = [
      ["GET pulls/7", pull({ base: side("below"), stack: { base: { ref: "main" } } })],
      branch("dev"),
      ["GET stacks", [{ number: 1, pull_requests: [5, 6, 7, 8].map((number) => ({ number, state: "open" })) }]],
      ["POST stacks/1/unstack", "", { status: 204 }],
    ]
    const linked = ["POST stacks", {}]
    const retarget = (...steps) => play([...stacked, ...steps], (f) => f.pulls.edit(7, { target: "dev" }))

    it("splits the stack below it", async () => {
      const outcome = await retarget(["PATCH pulls/7", pull({ base: side("dev") })], linked, linked)
      expect(sent(outcome)).toEqual([
        ["POST stacks/1/unstack", undefined],
        ["PATCH pulls/7", { base: "dev" }],
        ["POST stacks", { pull_requests: [5, 6] }],
        ["POST stacks", { pull_requests: [7, 8] }],
      ])
      expect(outcome.notices).toEqual(["#7 has left the stack of #5, #6."])
    })

    it("puts the stack back when GitHub refuses", async () => {
      const outcome = await retarget(["PATCH pulls/7", { message: "No new commits" }, { status: 422 }], linked)
      expect([outcome.error.reason, sent(outcome).at(-1)]).toEqual([
        "Invalid",
        ["POST stacks", { pull_requests: [5, 6, 7, 8] }],
      ])
    })
  })

  it("fails with the reviewer whom GitHub did not ask", async () => {
    const read = ["GET pulls/7", pull()]
    const steps = [user("Ann"), read, ["POST pulls/7/requested_reviewers", pull()], read]
    expect((await play(steps, (f) => f.pulls.edit(7, { reviewers: ["ann"] }))).error.message).toContain(
      "did not ask Ann",
    )
  })
})

it.each([
  [
    { state: "closed", labels: ["Needs Work"], author: "ann", milestone: "next, soon" },
    [["GET labels", labelled("needs work")], user("Ann"), milestones],
    'is:closed is:unmerged label:"needs work" milestone:"Next, soon" author:Ann',
  ],
  [
    { reviewer: "@me", assignee: "ann" },
    [["GET /user", { login: "me" }], user("me", 2), user("Ann")],
    "is:open assignee:Ann review-requested:me",
  ],
  [
    { milestone: "None", assignee: "none" },
    [milestones, missing("GET /users/none")],
    "is:open no:milestone no:assignee",
  ],
  [{ reviewer: "owner/core", state: "all" }, [], "team-review-requested:owner/core"],
])("a list filtered by %j is a search", async (filter, lookups, query) => {
  const found = ["GET /search/issues", { total_count: 1, items: [issue({ pull_request: {} })] }]
  const { value, requests } = await play([...lookups, found], (f) => f.pulls.list(filter))
  expect([value.items.length, requests.at(-1).query.q]).toEqual([
    1,
    `repo:owner/project is:pr ${query} sort:created-desc`,
  ])
})

describe("a name that GitHub reads in its own way", () => {
  const odd = { labels: labelled('say "hi"', "none"), assignees: [{ login: "none" }], milestone: { title: "*" } }
  const lookups = [["GET labels", odd.labels], user("none"), ["GET milestones", [{ number: 3, title: "*" }]]]
  const filter = { labels: ['say "hi"', "none"], assignee: "none", milestone: "*" }
  const items = [issue({ number: 1, ...odd }), ...Object.keys(odd).map((key) => issue({ ...odd, [key]: undefined }))]

  it("filters issues", async () => {
    const { value, requests } = await play([...lookups, ["GET issues", items]], (f) => f.issues.list(filter))
    expect([value.items, requests.at(-1).query]).toMatchObject([
      [{ number: 1 }],
      { labels: 'say "hi"', assignee: "*", milestone: 3 },
    ])
  })

  it("filters pull requests", async () => {
    const { value, requests } = await play([...lookups, ["GET /search/issues", { total_count: 4, items }]], (f) =>
      f.pulls.list(filter),
    )
    expect([value.items, requests.at(-1).query.q]).toMatchObject([
      [{ number: 1 }],
      "repo:owner/project is:pr is:open sort:created-desc",
    ])
  })
})
