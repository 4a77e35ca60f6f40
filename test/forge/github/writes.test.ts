// A script fails on any request that it lacks, so a refusal below also shows that nothing was written.
import { describe, expect, it } from "vitest"
import { ForgeError } from "../../../src/forge/ForgeError.js"
import { graphOf, HEAD, here, issue, labelled, missing, play, pull, repository, thread } from "./support.js"

const known = ["GET labels", labelled("bug", "needs review")]
const role = (permissions) => ["GET", repository({ permissions })]

describe("a write reaches only what it was aimed at", () => {
  const writes = {
    edit: (items) => items.edit(7, { title: "T" }),
    close: (items) => items.close(7),
    reopen: (items) => items.reopen(7),
    comment: (items) => items.comment(7, "Text"),
    addLabels: (items) => items.addLabels(7, ["bug"]),
    removeLabels: (items) => items.removeLabels(7, ["bug"]),
  }
  const transferred = ["GET issues/7", issue({ number: 2, html_url: "https://github.com/owner/other/issues/2" })]

  it.each(Object.keys(writes))("issues.%s refuses a pull request, and an issue that was transferred", async (name) => {
    const write = (f) => writes[name](f.issues)
    expect((await play([["GET issues/7", issue({ pull_request: {} })]], write)).error.reason).toBe("NotFound")
    expect((await play([transferred], write)).error.message).toContain("owner/other#2")
  })

  it("a transferred issue can still be read, with a notice", async () => {
    const { value, notices } = await play([transferred], (f) => f.issues.view(7))
    expect([value.number, notices]).toEqual([2, [expect.stringContaining("owner/other#2")]])
  })

  it.each(["comment", "addLabels", "removeLabels"])("pulls.%s refuses an issue", async (name) => {
    expect((await play([missing("GET pulls/7")], (f) => writes[name](f.pulls))).error.reason).toBe("NotFound")
  })

  it.each(["reply", "resolve", "unresolve"])(
    "threads.%s refuses another pull request's thread, or any other node",
    async (name) => {
      const elsewhere = thread("theirs", { pullRequest: { id: "PR_other" }, isResolved: name === "unresolve" })
      const graph = graphOf([], [elsewhere, { __typename: "Issue", id: "an issue" }])
      for (const id of ["theirs", "an issue"]) {
        const { error, writes } = await play([], (f) => f.threads[name](7, id, "Text"), { graph })
        expect([error.reason, writes]).toEqual(["NotFound", []])
      }
    },
  )
})

describe("labels", () => {
  it("that are unknown are refused, where GitHub would create them", async () => {
    const labels = ["bug", "bgu"]
    for (const [steps, write] of [
      [[], (f) => f.issues.create({ title: "T", labels })],
      [[], (f) => f.pulls.create({ title: "T", source: "topic", labels })],
      [[["GET issues/7", issue()]], (f) => f.issues.addLabels(7, labels)],
      [[["GET pulls/7", pull({ labels: labelled("bug") })]], (f) => f.pulls.removeLabels(7, labels)],
    ]) {
      expect((await play([known, ...steps], write)).error.message).toContain('no label "bgu"')
    }
  })

  it("that GitHub would drop are refused before the issue is made", async () => {
    const { error } = await play([known, role({ pull: true })], (f) => f.issues.create({ title: "T", labels: ["bug"] }))
    expect(error.reason).toBe("Forbidden")
  })

  it("that GitHub dropped from a new issue are added, or named in a notice", async () => {
    const create = (added) =>
      play(
        [known, role({ triage: true, pull: true }), ["POST issues", issue()], ["POST issues/7/labels", added]],
        (f) => f.issues.create({ title: "T", labels: ["Bug"] }),
      )
    expect(await create(labelled("bug"))).toMatchObject({ value: { labels: ["bug"] }, notices: [] })
    expect(await create([])).toMatchObject({
      value: { number: 7, labels: [] },
      notices: [expect.stringContaining('["bug"]')],
    })
  })

  it("that fail do not hide the new pull request", async () => {
    const { value, notices } = await play(
      [known, role({ push: true }), ["POST pulls", pull()], ["POST issues/7/labels", "", { status: 502 }]],
      (f) => f.pulls.create({ title: "T", source: "topic", target: "main", labels: ["bug"] }),
    )
    expect([value.number, notices]).toEqual([7, [expect.stringContaining("without its labels")]])
  })

  it("are removed only if present", async () => {
    const { value } = await play(
      [
        ["GET issues/7", issue({ labels: labelled("needs review") })],
        known,
        ["DELETE issues/7/labels/needs review", []],
      ],
      (f) => f.issues.removeLabels(7, ["bug", "Needs Review", "needs review"]),
    )
    expect(value).toEqual([])
  })
})

describe("a draft release", () => {
  const draft = (id, tag_name) => ({ id, tag_name, draft: true, prerelease: false })
  const drafts = (...releases) => [
    missing("GET releases/tags/v1"),
    ["graphql", { data: { repository: { release: { id: "RE_1" } } } }],
    ["GET releases", releases],
  ]

  it("is found by its tag", async () => {
    const { value } = await play(
      [...drafts(draft(1, "v0"), draft(2, "v1")), ["DELETE releases/2", "", { status: 204 }]],
      (f) => f.releases.delete("v1"),
    )
    expect(value).toMatchObject({ tag: "v1", draft: true, publishedAt: null })
    expect((await play(drafts(draft(1, "v0")), (f) => f.releases.view("v1"))).error.reason).toBe("NotFound")
  })

  it("is neither made twice nor guessed among several", async () => {
    expect((await play(drafts(draft(1, "v1")), (f) => f.releases.create("v1"))).error.reason).toBe("Conflict")
    expect((await play(drafts(draft(1, "v1"), draft(2, "v1")), (f) => f.releases.delete("v1"))).error.reason).toBe(
      "Conflict",
    )
  })
})

it("names the branch that a new pull request lacks", async () => {
  const refusal = {
    message: "Validation Failed",
    errors: [{ resource: "PullRequest", field: "head", code: "invalid" }],
  }
  const create = (f) => f.pulls.create({ title: "Early", source: "local", target: "main" })
  expect((await play([["POST pulls", refusal, { status: 422 }]], create)).error).toMatchObject({
    reason: "NotFound",
    message: "GitHub has no branch local; push it first.",
  })
})

it.each([
  ["markReady", [["GET pulls/7", pull({ draft: true })]], (f) => f.pulls.markReady(7)],
  ["an auto-merge", [["GET pulls/7", pull()]], (f) => f.pulls.merge(7, { strategy: "merge", auto: true })],
  [
    "a rebase",
    [
      ["GET pulls/7", pull()],
      [`GET compare/main...${HEAD}`, { behind_by: 1 }],
    ],
    (f) => f.pulls.updateBranch(7, { rebase: true }),
  ],
  ["resolve", [], (f) => f.threads.resolve(7, "a")],
])("%s does not follow a repository that has moved", async (_, steps, call) => {
  const repository = { owner: "former", name: "project" }
  const { error, writes } = await play(steps, call, { graph: graphOf([thread("a")]), repository })
  expect([error.message, writes]).toEqual(["The repository has moved to owner/project; use its new name.", []])
})

it("sends no mutation for what is already so", async () => {
  expect((await play([["GET pulls/7", pull()]], (f) => f.pulls.markReady(7))).value.draft).toBe(false)
  const { value, writes } = await play([], (f) => f.threads.unresolve(7, "a"), { graph: graphOf([thread("a")]) })
  expect([value.resolved, writes]).toEqual([false, []])
})

it("marks a draft ready, and answers it as it then is", async () => {
  const steps = [
    ["GET pulls/7", pull({ draft: true })],
    ["GET pulls/7", pull()],
  ]
  const { value, writes } = await play(steps, (f) => f.pulls.markReady(7), { graph: graphOf([]) })
  expect([value.draft, writes.map(({ variables }) => variables)]).toEqual([false, [{ id: "PR_7" }]])
})

it("answers a rerun as pending, not with its last conclusion", async () => {
  const run = ["GET actions/runs/5", { id: 5, head_sha: HEAD, status: "completed", conclusion: "failure" }]
  expect(
    (await play([run, ["POST actions/runs/5/rerun", "", { status: 201 }]], (f) => f.ci.rerun("5"))).value.state,
  ).toBe("pending")
})

it("dispatches on Enterprise Server without asking for the run", async () => {
  const { value, writes } = await play(
    [
      ["GET /meta", { installed_version: "3.17.4" }],
      ["POST actions/workflows/ci.yml/dispatches", "", { status: 204 }],
    ],
    (_, client) => client.at(here).workflows.dispatch("ci.yml", { ref: "v1" }),
  )
  expect([value, writes[0].body]).toEqual([{ runId: null }, { ref: "v1" }])
})

it.each([
  ["a blank title", (f) => f.pulls.edit(7, { title: " " })],
  ["an empty review", (f) => f.pulls.review(7, { kind: "request_changes" })],
  ["a run's name for its id", (f) => f.ci.rerun("CI")],
])("refuses %s", async (_, write) => {
  expect((await play([], write)).error.reason).toBe("Invalid")
})

it("does not clear a milestone when the list that may hold one named none gets no answer", async () => {
  const failure = new ForgeError({ reason: "Unavailable", message: "No answer." })
  const { error } = await play([["GET milestones", null, { failure }]], (f) => f.issues.edit(7, { milestone: "none" }))
  expect(error).toBe(failure)
})
