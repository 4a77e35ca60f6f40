import { Effect } from "effect"
import { expect } from "vitest"
import { all, type Cases, eventually, expectPaged, fails, many, openPull, pluck, type World } from "./harness.js"

function* merges(world: World, strategy: "merge" | "squash" | "rebase") {
  const { forge, push, hasBranch } = world
  const branch = `topic/${strategy}`
  const head = yield* push({ branch, files: { a: "a\n" } }, { branch, files: { b: "b\n" } })
  const { number } = yield* forge.pulls.create({ title: "Land it", source: branch })
  const deleteBranch = strategy === "squash"
  const merged = yield* forge.pulls.merge(number, { strategy, deleteBranch, expectedHead: head.slice(0, 7) })
  const history = yield* all(forge.commits.list())
  expect(merged).toMatchObject({ number, outcome: "merged", head, mergeCommit: history[0].id })
  expect([history.length, history[0].parents.length]).toEqual(
    { merge: [4, 2], squash: [2, 1], rebase: [3, 1] }[strategy],
  )
  expect(yield* hasBranch(branch)).toBe(!deleteBranch)
  expect(yield* forge.pulls.view(number)).toMatchObject({ state: "merged", sourceBranch: branch })
  expect(yield* pluck(forge.pulls.list({ state: "merged" }), "number")).toEqual([number])
  expect(yield* all(forge.pulls.list({ state: "closed" }))).toEqual([])
  yield* fails(forge.pulls.merge(number, { strategy }), "Conflict")
  yield* fails(forge.pulls.close(number), "Conflict")
}

export const pullCases = {
  *"pulls: creates and views"({ forge, push, createLabels }) {
    yield* createLabels("bug")
    const head = yield* push({ branch: "fix/é#1", files: { a: "a\n" } })
    const wanted = { title: "Fix", body: "Why", source: "fix/é#1" }
    yield* fails(forge.pulls.create({ ...wanted, labels: ["typo"] }), "Invalid")
    const { number } = yield* forge.pulls.create({ ...wanted, labels: ["bug"] })
    expect(yield* forge.pulls.view(number)).toMatchObject({
      ...{ title: "Fix", body: "Why", state: "open", draft: false, author: "owner", labels: ["bug"] },
      ...{ sourceBranch: "fix/é#1", targetBranch: "main", head, fromFork: false, mergeCommit: null },
    })
    yield* fails(forge.pulls.create(wanted), "Conflict")
    yield* fails(forge.pulls.view(9999), "NotFound")
  },

  *"pulls: closes, and finds the open one of a branch first"(world) {
    const { forge, hasBranch } = world
    const old = yield* openPull(world, "topic/again")
    const other = yield* openPull(world, "other")
    expect((yield* forge.pulls.close(old.number)).state).toBe("closed")
    const { number } = yield* forge.pulls.create({ title: "Second try", source: "topic/again" })
    const found = (source: string) => Effect.map(forge.pulls.forBranch(source), (all) => all.map((pull) => pull.number))
    expect(yield* found("topic/again")).toEqual([number, old.number])
    expect(yield* forge.pulls.forBranch("topic/again", { state: "open" })).toMatchObject([{ number }])
    expect(yield* found("owner:topic/again")).toEqual([number, old.number])
    expect(yield* found("reviewer:topic/again")).toEqual([])
    expect(yield* pluck(forge.pulls.list(), "number")).toEqual([number, other.number])

    expect((yield* forge.pulls.close(number, { deleteBranch: true })).head).toBe(old.head)
    expect(yield* hasBranch("topic/again")).toBe(false)
    expect((yield* forge.pulls.close(number, { deleteBranch: true })).state).toBe("closed")
    expect(yield* found("topic/again")).toEqual([number, old.number])
    expect(yield* pluck(forge.pulls.list({ state: "closed" }), "number")).toEqual([number, old.number])
    expect(yield* all(forge.pulls.list({ state: "merged" }))).toEqual([])
    yield* fails(forge.pulls.merge(number, { strategy: "merge" }), "Conflict")
  },

  *"pulls: asks for reviews, assigns, and filters by both"(world) {
    const { forge, push, as } = world
    yield* world.createLabels("bug")
    yield* world.createMilestones("Next")
    yield* push(...["mine", "theirs"].map((branch) => ({ branch, files: { [branch]: "x\n" } })))
    const wanted = { title: "Mine", source: "mine", labels: ["bug"], assignees: ["@me"], milestone: "next" }
    for (const reviewers of [["nobody-at-all"], ["other/team"]]) {
      yield* fails(forge.pulls.create({ ...wanted, reviewers }), "Invalid")
    }
    const mine = yield* forge.pulls.create({ ...wanted, reviewers: ["@Reviewer"] })
    expect(mine).toMatchObject({ requestedReviewers: ["reviewer"], assignees: ["owner"], milestone: "Next" })
    const colleague = yield* as("reviewer")
    yield* colleague.pulls.create({ title: "Theirs", source: "theirs" })

    const titles = (filter, { pulls } = forge) => pluck(pulls.list(filter), "title")
    for (const filter of [{ author: "@me" }, { assignee: "owner" }, { labels: ["Bug"] }, { milestone: "Next" }]) {
      expect(yield* titles(filter)).toEqual(["Mine"])
    }
    expect(yield* titles({ reviewer: "@me" }, colleague)).toEqual(["Mine"])
    expect(yield* titles({ author: "reviewer", state: "merged" })).toEqual([])
    yield* fails(titles({ reviewer: "nobody-at-all" }), "Invalid")

    yield* colleague.pulls.review(mine.number, { kind: "comment", body: "Seen." })
    expect(yield* titles({ reviewer: "reviewer" })).toEqual([])
    const edit = (change) => forge.pulls.edit(mine.number, change)
    expect(yield* edit({ assignees: ["reviewer"] })).toMatchObject({ requestedReviewers: [], assignees: ["reviewer"] })
    expect(yield* edit({ reviewers: ["reviewer"] })).toMatchObject({
      requestedReviewers: ["reviewer"],
      milestone: "Next",
    })
    yield* fails(edit({ title: "Changed", reviewers: ["@me"] }), "Invalid")
    expect(yield* edit({ reviewers: [], assignees: [], milestone: "none" })).toMatchObject({
      ...{ title: "Mine", requestedReviewers: [], assignees: [], milestone: null },
    })
  },

  *"pulls: a draft stays one until it is marked ready"({ forge, push }) {
    yield* push({ branch: "early", files: { a: "a\n" } })
    const { number, draft } = yield* forge.pulls.create({ title: "Early", source: "early", draft: true })
    expect(draft).toBe(true)
    expect((yield* forge.pulls.edit(number, { title: "Later" })).draft).toBe(true)
    yield* fails(forge.pulls.merge(number, { strategy: "merge" }), "Conflict")
    expect(yield* forge.pulls.markReady(number)).toMatchObject({ title: "Later", draft: false })
    expect(yield* forge.pulls.markReady(number)).toMatchObject({ title: "Later", draft: false })
  },

  *"pulls: gives files and their diff"(world) {
    const { forge, push } = world
    const text = "1\n2\n3\n4\n5\n6\n"
    yield* push({ branch: "main", files: { edited: "a\nb\n", gone: "bye\n", old: text } })
    const files = { edited: "a\nB\n", gone: null, "image.bin": "\0\0", old: null, "renamed é": text }
    const { number } = yield* openPull(world, "files", files)
    const expected = [
      { path: "edited", kind: "modified", additions: 1, deletions: 1, binary: false },
      { path: "gone", kind: "deleted", additions: 0, deletions: 1 },
      { path: "image.bin", kind: "added", binary: true, additions: null },
      { path: "renamed é", kind: "renamed", oldPath: "old" },
    ]
    expect(yield* all(forge.pulls.files(number))).toMatchObject(expected)
    const diff = yield* all(forge.pulls.diff(number))
    expect(diff).toMatchObject(expected)
    expect(diff[0].patch).toMatch(/^diff --git a\/edited b\/edited\n.*\n a\n-b\n\+B\n$/s)
  },

  *"pulls: pages many files"(world) {
    const { number } = yield* openPull(world, "wide", Object.fromEntries(many.map((name) => [name, `${name}\n`])))
    yield* expectPaged(world.forge.pulls.files(number), "path", many)
    yield* expectPaged(world.forge.pulls.diff(number), "path", many)
  },

  *"pulls: pages a long list"({ forge, push }) {
    yield* push(...many.map((branch) => ({ branch, files: { [branch]: "x\n" } })))
    yield* Effect.forEach(many, (source) => forge.pulls.create({ title: source, source, target: "main" }))
    yield* expectPaged(forge.pulls.list(), "title", many.toReversed())
    expect(yield* forge.pulls.forBranch(many[0])).toMatchObject([{ title: many[0] }])
  },

  *"checks: none, pending, failing, then passing"(world) {
    const { forge, postStatus } = world
    const { number, head } = yield* openPull(world, "checked")
    expect(yield* forge.pulls.checks(number)).toEqual({ head, state: "none", checks: [] })
    for (const [posted, state] of [
      ["pending", "pending"],
      ["failure", "failing"],
      ["success", "passing"],
    ] as const) {
      yield* postStatus(head, "build", posted)
      expect(yield* forge.pulls.checks(number)).toMatchObject({
        state,
        checks: [{ name: "build", state, jobId: null }],
      })
    }
  },

  *"checks: one failure among many"(world) {
    const { number, head } = yield* openPull(world, "checked")
    for (const name of many) yield* world.postStatus(head, name, name === many[61] ? "failure" : "success")
    const { state, checks } = yield* world.forge.pulls.checks(number)
    expect(state).toBe("failing")
    expect(checks.map(({ name }) => name).sort()).toEqual(many)
  },

  *"reviews: comments, requests changes and approves"(world) {
    const { number } = yield* openPull(world, "reviewed")
    const { pulls } = yield* world.as("reviewer")
    const submitted = [
      yield* pulls.review(number, { kind: "comment", body: "Looking." }),
      yield* pulls.review(number, { kind: "request_changes", body: "Not yet." }),
      yield* pulls.review(number, { kind: "approve" }),
    ]
    expect(submitted).toMatchObject([
      { author: "reviewer", state: "commented", body: "Looking." },
      { author: "reviewer", state: "changesRequested", body: "Not yet." },
      { author: "reviewer", state: "approved", body: "" },
    ])
    yield* fails(world.forge.pulls.review(number, { kind: "approve" }), "Invalid")
    expect((yield* pulls.view(number)).requestedReviewers).toEqual([])
    const reviews = yield* world.forge.pulls.reviews(number)
    expect(reviews.map(({ id }) => id)).toEqual(submitted.map(({ id }) => id))
    expect(reviews[2].state).toBe("approved")
  },

  *"threads: reads inline comments, and replies and resolves where it can"(world) {
    const { forge } = world
    const { number } = yield* openPull(world, "lines", { "a b.txt": "1\n2\n3\n" })
    const { pulls } = yield* world.as("reviewer")
    const on = (line: number, path = "a b.txt") => ({ path, line, body: `Line ${line}?` })
    yield* fails(pulls.review(number, { kind: "comment", comments: [on(1), on(4)] }), "Invalid")
    yield* fails(pulls.review(number, { kind: "comment", comments: [on(1, "elsewhere")] }), "Invalid")
    yield* fails(pulls.review(number, { kind: "comment", comments: [{ ...on(1), body: " " }] }), "Invalid")
    yield* fails(pulls.review(number, { kind: "comment", comments: [{ ...on(1), startLine: 2 }] }), "Invalid")
    if (!(yield* forge.supports("pulls.review:startLine"))) {
      yield* fails(pulls.review(number, { kind: "comment", comments: [{ ...on(2), startLine: 1 }] }), "Unsupported")
    }
    yield* pulls.review(number, { kind: "comment", comments: [on(1), on(3)] })
    const threads = yield* all(forge.threads.list(number))
    expect(threads).toMatchObject([
      { path: "a b.txt", line: 1, resolved: false, comments: [{ author: "reviewer", body: "Line 1?" }] },
      { path: "a b.txt", line: 3, resolved: false, comments: [{ author: "reviewer", body: "Line 3?" }] },
    ])
    const [{ id }] = threads
    expect(yield* forge.threads.view(number, id)).toEqual(threads[0])
    expect(yield* all(forge.pulls.comments(number))).toEqual([])
    expect(yield* forge.pulls.viewComment(number, threads[1].comments[0].id)).toEqual(threads[1].comments[0])
    expect(yield* all(forge.threads.list(number, { state: "resolved" }))).toEqual([])
    yield* fails(forge.threads.view(number, "99999999"), "NotFound")

    if (yield* forge.supports("threads.reply")) {
      const reply = yield* forge.threads.reply(number, id, "Yes.")
      expect((yield* forge.threads.view(number, id)).comments).toEqual([...threads[0].comments, reply])
    } else yield* fails(forge.threads.reply(number, id, "Yes."), "Unsupported")

    if (yield* forge.supports("threads.resolve")) {
      expect((yield* forge.threads.resolve(number, id)).resolved).toBe(true)
      expect(yield* pluck(forge.threads.list(number, { state: "unresolved" }), "line")).toEqual([3])
      expect((yield* forge.threads.unresolve(number, id)).resolved).toBe(false)
    } else {
      yield* fails(forge.threads.resolve(number, id), "Unsupported")
      yield* fails(forge.threads.unresolve(number, id), "Unsupported")
      expect(yield* pluck(forge.threads.list(number, { state: "unresolved" }), "line")).toEqual([1, 3])
    }
  },

  *"reviews: reads many, and a thread behind them"(world) {
    const { number } = yield* openPull(world, "busy")
    const { pulls, threads } = yield* world.as("reviewer")
    yield* Effect.forEach(many, (body) => pulls.review(number, { kind: "comment", body }))
    yield* pulls.review(number, { kind: "comment", body: "Last", comments: [{ path: "busy", line: 2, body: "Here" }] })
    expect((yield* pulls.reviews(number)).map(({ body }) => body)).toEqual([...many, "Last"])
    expect(yield* pluck(threads.list(number), "line")).toEqual([2])
  },

  "merge: with a merge commit": (world) => merges(world, "merge"),
  "merge: squashed, deleting the branch": (world) => merges(world, "squash"),
  "merge: rebased": (world) => merges(world, "rebase"),

  *"merge: refuses a head that has moved"(world) {
    const { forge, push } = world
    const { number, head } = yield* openPull(world, "moving")
    yield* push({ branch: "moving", files: { more: "x\n" } })
    yield* fails(forge.pulls.merge(number, { strategy: "merge", expectedHead: head }), "Conflict")
    yield* fails(forge.pulls.merge(number, { strategy: "merge", expectedHead: "main" }), "Invalid")
    expect((yield* forge.pulls.view(number)).state).toBe("open")
  },

  *"merge: refuses a conflict"(world) {
    const { forge, push } = world
    const { number } = yield* openPull(world, "clash")
    yield* eventually(forge.pulls.view(number), (pull) => expect(pull.mergeability).toBe("mergeable"))
    yield* push({ branch: "main", files: { clash: "other\n" } })
    yield* eventually(forge.pulls.view(number), (pull) => expect(pull.mergeability).toBe("conflicting"))
    yield* fails(forge.pulls.merge(number, { strategy: "merge" }), "Conflict")
  },

  *"merge: waits for a required check"(world) {
    const { forge, requireCheck, postStatus, hasBranch } = world
    yield* requireCheck("build")
    const { number, head } = yield* openPull(world, "gated")
    yield* postStatus(head, "lint", "success")
    expect(yield* forge.pulls.checks(number)).toMatchObject({
      state: "pending",
      checks: [{ name: "lint" }, { name: "build" }],
    })
    yield* postStatus(head, "build", "pending")
    yield* eventually(forge.pulls.view(number), (pull) => expect(pull.mergeability).toBe("blocked"))
    yield* fails(forge.pulls.merge(number, { strategy: "merge" }), "Conflict")
    const auto = { strategy: "merge", auto: true, deleteBranch: yield* forge.supports("pulls.merge:auto+deleteBranch") }
    if (!(yield* forge.supports("pulls.merge:auto+expectedHead"))) {
      yield* fails(forge.pulls.merge(number, { ...auto, expectedHead: head }), "Unsupported")
    }
    // The check lint is not required.
    const accepting = { ...auto, accept: ["failingCheck"] }
    expect(yield* forge.pulls.merge(number, accepting)).toMatchObject({ outcome: "scheduled", mergeCommit: null, head })
    yield* postStatus(head, "build", "success")
    yield* eventually(forge.pulls.view(number), (pull) => expect(pull.state).toBe("merged"))
    yield* eventually(hasBranch("gated"), (exists) => expect(exists).toBe(!auto.deleteBranch))
  },
} satisfies Cases
