import { Effect } from "effect"
import { expect } from "vitest"
import { all, type Cases, eventually, expectPaged, fails, many, openPull, pluck, type World } from "./harness.js"

const awkward = 'Quotes " \\ & a=b,c=d {owner} é 😀\n\n/close\n```\n\u001b[0m\n```'

function* converses({ forge, as }: World, group: "issues" | "pulls", number: number) {
  const first = yield* forge[group].comment(number, awkward)
  const second = yield* (yield* as("reviewer"))[group].comment(number, "Seen.")
  expect([first, second]).toMatchObject([
    { author: "owner", body: awkward },
    { author: "reviewer", body: "Seen." },
  ])
  expect(yield* forge[group].edit(number, { title: "Renamed", body: "Text" })).toMatchObject({ title: "Renamed" })
  expect(yield* forge[group].edit(number, { title: "Again" })).toMatchObject({ title: "Again", body: "Text" })
  expect(yield* forge[group].edit(number, { body: "" })).toMatchObject({ title: "Again", body: "", state: "open" })
  expect(yield* all(forge[group].comments(number))).toEqual([first, second])
  expect(yield* forge[group].viewComment(number, second.id)).toEqual(second)
  yield* fails(forge[group].viewComment(number, "99999999"), "NotFound")
  yield* fails(all(forge[group].comments(9999)), "NotFound")
}

function* labels({ forge, createLabels }: World, group: "issues" | "pulls", number: number) {
  yield* createLabels("bug", "good first", "kind/ui")
  expect((yield* forge[group].addLabels(number, ["BUG", "kind/ui"])).toSorted()).toEqual(["bug", "kind/ui"])
  expect((yield* forge[group].addLabels(number, ["bug"])).toSorted()).toEqual(["bug", "kind/ui"])
  expect(yield* fails(forge[group].addLabels(number, ["good first", "typo"]), "Invalid")).toContain('"typo"')
  yield* fails(forge[group].removeLabels(number, ["bug", "typo"]), "Invalid")
  expect(yield* forge[group].removeLabels(number, ["kind/ui", "good first"])).toEqual(["bug"])
  expect((yield* forge[group].view(number)).labels).toEqual(["bug"])
}

export const issueCases = {
  *"issues: creates, closes and reopens"({ forge }) {
    const issue = yield* forge.issues.create({ title: "It broke", body: awkward })
    const { number } = issue
    expect(issue).toMatchObject({ title: "It broke", body: awkward, state: "open", author: "owner", labels: [] })
    expect(yield* forge.issues.view(number)).toMatchObject({ number, body: awkward, assignees: [], milestone: null })
    expect((yield* forge.issues.close(number)).state).toBe("closed")
    expect((yield* forge.issues.close(number)).state).toBe("closed")
    expect(yield* all(forge.issues.list())).toEqual([])
    expect(yield* pluck(forge.issues.list({ state: "closed" }), "number")).toEqual([number])
    expect((yield* forge.issues.reopen(number)).state).toBe("open")
    yield* fails(forge.issues.view(9999), "NotFound")
    yield* fails(forge.issues.create({ title: " " }), "Invalid")
  },

  *"issues: edits and comments"(world) {
    yield* converses(world, "issues", (yield* world.forge.issues.create({ title: "Talk" })).number)
  },

  *"pulls: edits and comments"(world) {
    yield* converses(world, "pulls", (yield* openPull(world, "talk")).number)
  },

  *"issues: adds and removes labels"(world) {
    yield* labels(world, "issues", (yield* world.forge.issues.create({ title: "Sort" })).number)
  },

  *"pulls: adds and removes labels"(world) {
    yield* labels(world, "pulls", (yield* openPull(world, "sort")).number)
  },

  *"issues: filters by every label, and refuses an unknown one"({ forge, createLabels }) {
    yield* createLabels("bug", "ui")
    yield* forge.issues.create({ title: "One", labels: ["bug"] })
    yield* forge.issues.create({ title: "Both", labels: ["Bug", "ui"] })
    yield* fails(forge.issues.create({ title: "Never", labels: ["typo"] }), "Invalid")
    expect(yield* pluck(forge.issues.list(), "title")).toEqual(["Both", "One"])
    expect(yield* pluck(forge.issues.list({ labels: ["UI", "bug"] }), "title")).toEqual(["Both"])
    yield* fails(all(forge.issues.list({ labels: ["typo"] })), "Invalid")
  },

  *"issues: assigns, and filters by user and milestone"({ forge, as, createMilestones }) {
    yield* createMilestones("Next, soon", "Later")
    const mine = yield* forge.issues.create({ title: "Mine", assignees: ["@me", "owner"], milestone: "next, SOON" })
    expect(mine).toMatchObject({ assignees: ["owner"], milestone: "Next, soon" })
    const theirs = yield* (yield* as("reviewer")).issues.create({ title: "Theirs", assignees: ["owner,@reviewer"] })
    expect(theirs.assignees.toSorted()).toEqual(["owner", "reviewer"])
    const edit = (change) => forge.issues.edit(theirs.number, change)
    expect(yield* edit({ assignees: ["reviewer"] })).toMatchObject({ assignees: ["reviewer"], milestone: null })
    expect(yield* edit({ milestone: "Later" })).toMatchObject({ assignees: ["reviewer"], milestone: "Later" })

    const titles = (filter) => pluck(forge.issues.list(filter), "title")
    expect(yield* titles({ assignee: "@me" })).toEqual(["Mine"])
    expect(yield* titles({ author: "reviewer" })).toEqual(["Theirs"])
    expect(yield* titles({ milestone: "Next, soon" })).toEqual(["Mine"])
    expect(yield* titles({ milestone: "later" })).toEqual(["Theirs"])
    expect(yield* titles({ milestone: "Later", author: "@me" })).toEqual([])

    for (const typo of [{ assignees: ["nobody-at-all"] }, { milestone: "Never" }]) {
      yield* fails(edit({ title: "Changed", ...typo }), "Invalid")
      yield* fails(forge.issues.create({ title: "Refused", ...typo }), "Invalid")
    }
    for (const name of ["author", "assignee", "milestone"]) yield* fails(titles({ [name]: "nobody-at-all" }), "Invalid")
    expect(yield* edit({ assignees: [], milestone: "none" })).toMatchObject({ assignees: [], milestone: null })
    expect(yield* titles({})).toEqual(["Theirs", "Mine"])
  },

  *"issues: are never pull requests"(world) {
    const { forge } = world
    const { number } = yield* openPull(world, "zebra")
    expect(yield* all(forge.issues.list({ state: "all" }))).toEqual([])
    yield* fails(forge.issues.view(number), "NotFound")
    yield* fails(forge.issues.close(number), "NotFound")
    yield* fails(forge.issues.comment(number, "Astray"), "NotFound")
    expect((yield* forge.pulls.view(number)).state).toBe("open")
    expect(yield* all(forge.pulls.comments(number))).toEqual([])
  },

  *"search: finds issues and pull requests apart"(world) {
    const { forge } = world
    const pull = yield* openPull(world, "zebra")
    const issue = yield* forge.issues.create({ title: "A zebra escaped" })
    yield* forge.issues.create({ title: "A horse escaped" })
    yield* eventually(all(forge.issues.search("zebra")), (found) => expect(found).toMatchObject([{ url: issue.url }]))
    yield* eventually(all(forge.pulls.search("zebra")), (found) =>
      expect(found).toMatchObject([{ number: pull.number, state: "open", draft: false }]),
    )
    expect(yield* all(forge.issues.search("zebra author:owner is:open"))).toMatchObject([{ url: issue.url }])
    for (const items of [forge.issues, forge.pulls]) expect(yield* all(items.search("author:reviewer"))).toEqual([])
  },

  *"issues: pages a long list"({ forge }) {
    yield* Effect.forEach(many, (title) => forge.issues.create({ title }))
    yield* expectPaged(forge.issues.list(), "title", many.toReversed())
  },

  *"issues: pages many comments, and finds a label among many"({ forge, createLabels }) {
    yield* createLabels(...many)
    const { number, labels } = yield* forge.issues.create({ title: "Busy", labels: many.slice(-1) })
    expect(labels).toEqual(many.slice(-1))
    yield* Effect.forEach(many, (body) => forge.issues.comment(number, body))
    yield* expectPaged(forge.issues.comments(number), "body", many)
  },
} satisfies Cases
