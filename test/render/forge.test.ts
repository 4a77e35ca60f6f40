import { expect, it } from "vitest"
import * as Model from "../../src/forge/model.js"
import { catalogue } from "../../src/operations/catalogue.js"
import { repoOperations } from "../../src/operations/repo/index.js"
import { forgeViews } from "../../src/render/forge.js"
import { repoViews } from "../../src/render/render.js"
import { plain } from "../../src/render/text.js"

const shown = (schema, value) =>
  forgeViews
    .find((view) => view.schema === schema)
    .show(value, plain)[0]
    .split("\n")

const pull = {
  ...{ number: 7, title: "Fix", author: "owner", labels: ["bug"], url: "link", body: "Why\n", assignees: [] },
  ...{ createdAt: "2026-01-02T03:04:05Z", updatedAt: "2026-01-02T03:04:05Z", state: "open", draft: false },
  ...{ sourceBranch: "fix", targetBranch: "main", head: "a".repeat(40), fromFork: true, mergeCommit: null },
  ...{ mergeability: "blocked", mergeDetail: "not_approved", requestedReviewers: ["reviewer"] },
  ...{ fork: null, retargetTo: null, milestone: "1.0" },
}

it("shows a pull request's head, mergeability and people above its body", () => {
  expect(shown(Model.PullRequest, pull)).toEqual([
    "#7 Fix",
    "open  owner  2026-01-02  fix -> main  from a fork  bug",
    "link",
    "head       aaaaaaaaaa",
    "merge      blocked  not_approved",
    "reviewers  reviewer",
    "milestone  1.0",
    "",
    "Why",
  ])
})

it("gives the id that a check's log is read by", () => {
  const check = { name: "test", state: "failing", description: null, url: "link", jobId: "81" }
  expect(shown(Model.Checks, { head: null, state: "failing", checks: [check] })[1]).toBe(
    "  failing  test  job 81  link",
  )
})

it("shows a review's words, and a release's notes and assets", () => {
  const review = { id: "1", author: "reviewer", state: "changesRequested", body: "No.", submittedAt: null, url: null }
  expect(shown(Model.Review, review)).toEqual(["changes requested  reviewer", "  No."])
  const release = { tag: "v1", title: "One", draft: true, prerelease: false, author: "owner", publishedAt: null }
  const assets = [{ name: "a.zip", url: "file" }]
  expect(shown(Model.Release, { ...release, url: "link", notes: "First", assets }).join("|")).toBe(
    "v1  One|draft  owner|link||First||Assets|  a.zip  file",
  )
})

it("says whether a merge has happened, and keeps the head that brings its branch back", () => {
  const merge = { number: 7, head: "a".repeat(40), url: "link" }
  expect(shown(Model.Merged, { ...merge, outcome: "merged", mergeCommit: "b".repeat(40) })).toEqual([
    "#7  merged  as bbbbbbbbbb  head aaaaaaaaaa",
    "link",
  ])
  expect(shown(Model.Merged, { ...merge, outcome: "scheduled", mergeCommit: null })[0]).toContain("will merge once")
})

it("has a view for each write that moves the head", () => {
  const views = [...repoViews, ...forgeViews].map(({ schema }) => schema)
  const moving = catalogue.filter(({ output }) => output.schema.fields?.previousHead)
  expect(moving.map(({ name }) => name)).toEqual(expect.arrayContaining(["repo_undo", "forge_pr_checkout"]))
  expect(moving.filter(({ output }) => !views.includes(output.schema)).map(({ name }) => name)).toEqual([])
})

it("has each operation's own view, where a write shares its model with another operation", () => {
  const own = repoViews.filter(({ operation }) => operation !== undefined)
  const operationOf = ({ operation, schema }) =>
    repoOperations.find(({ name, output }) => name === operation && output.schema === schema)
  expect(own.filter((view) => operationOf(view) === undefined).map(({ operation }) => operation)).toEqual([])
  const silent = repoOperations.filter(
    ({ name, access, output }) =>
      access === "localWrite" &&
      // A batch is shown through the views of its steps.
      name !== "repo_batch" &&
      !own.some(({ operation }) => operation === name) &&
      !repoViews.some(({ schema, form, operation }) => schema === output.schema && form === "block" && !operation),
  )
  expect(silent.map(({ name }) => name)).toEqual([])
})
