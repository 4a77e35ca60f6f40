// What stops a merge on a real Gitea, which by itself minds only what a branch's protection requires.
import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import * as Gitea from "../../../src/forge/gitea/Gitea.js"
import { overview } from "../../../src/forge/review/overview.js"
import { hasTools } from "../../support/tools.js"
import { inWorld } from "../contract/contract.js"
import { eventually, fails, openPull } from "../contract/harness.js"
import { useGitea } from "./harness.js"

describe.skipIf(!hasTools)("a merge on Gitea", () => {
  const { harness, transport } = useGitea()
  const test = (name, body) => it.scopedLive(name, () => inWorld(harness, body), 120_000)
  const merge = ({ forge }, number, options = {}) => forge.pulls.merge(number, { strategy: "merge", ...options })
  const refused = (...args) => fails(merge(...args), "Conflict")
  const blockers = ({ forge }, number) =>
    Effect.map(overview(forge, number), ({ blockers }) => blockers.map(({ message }) => message))

  test("refuses over each blocker of the overview that is not accepted", function* (world) {
    const { number, head } = yield* openPull(world, "red")
    yield* world.postStatus(head, "build", "failure")
    yield* world.postStatus(head, "lint", "pending")
    const { pulls } = yield* world.as("reviewer")
    yield* pulls.review(number, { kind: "request_changes", body: "No." })
    yield* pulls.review(number, { kind: "comment", body: "Still no." })
    yield* world.forge.pulls.edit(number, { addReviewers: ["reviewer"] })
    const listed = yield* blockers(world, number)
    expect(listed).toHaveLength(3)
    expect(yield* refused(world, number)).toContain(listed.join(" "))
    const accept = ["failingCheck", "pendingCheck", "changesRequested"]
    for (const kind of accept) {
      const others = accept.filter((other) => other !== kind)
      expect(yield* refused(world, number, { accept: others })).toContain(`accept ${kind} to`)
    }
    expect(yield* merge(world, number, { accept })).toMatchObject({ outcome: "merged", head })
  })

  test("sets no auto-merge that would pass a check by, and merges a green one at once", function* (world) {
    const { number, head } = yield* openPull(world, "auto")
    yield* world.postStatus(head, "build", "failure")
    expect(yield* refused(world, number, { auto: true })).toContain("build is failing")
    yield* world.postStatus(head, "build", "pending")
    for (const accept of [[], ["pendingCheck"]]) {
      expect(yield* refused(world, number, { auto: true, accept })).toContain("would not wait")
    }
    yield* world.requireCheck("bui*")
    yield* world.postStatus(head, "lint", "pending")
    expect(yield* refused(world, number, { auto: true })).toContain("set. The check lint has not finished. The forge")
    for (const name of ["build", "lint"]) yield* world.postStatus(head, name, "success")
    expect((yield* merge(world, number, { auto: true, deleteBranch: true })).outcome).toBe("merged")
    expect(yield* world.hasBranch("auto")).toBe(false)
  })

  test("sets an auto-merge only where a later head's checks would hold it too", function* (world) {
    yield* world.requireCheck("build")
    const loose = yield* openPull(world, "loose")
    yield* world.postStatus(loose.head, "lint", "success")
    expect(yield* refused(world, loose.number, { auto: true })).toContain("does not require lint, so it would also")
    expect((yield* merge(world, loose.number, { auto: true, accept: ["failingCheck"] })).outcome).toBe("scheduled")
    const strict = yield* openPull(world, "strict")
    yield* world.postStatus(strict.head, "build", "pending")
    expect((yield* merge(world, strict.number, { auto: true })).outcome).toBe("scheduled")
  })

  test("takes only the head that it judged", function* (world) {
    const { number, head } = yield* openPull(world, "raced")
    yield* world.postStatus(head, "build", "success")
    const real = yield* transport("owner")
    const racing = Gitea.host({
      ...real,
      send: (request) =>
        request.method === "POST"
          ? Effect.zipRight(world.push({ branch: "raced", files: { late: `${Math.random()}` } }), real.send(request))
          : real.send(request),
    })
    yield* refused({ forge: racing.at(world.repository) }, number)
    expect((yield* world.forge.pulls.view(number)).state).toBe("open")
  })

  test("waits for checks that have not started, after a push, a rebase and in the next pull request", function* (world) {
    const { forge, push, postStatus } = world
    const notStarted = (number) =>
      Effect.gen(function* () {
        yield* eventually(blockers(world, number), (all) => expect(all).toEqual(["Its checks have not started."]))
        for (const auto of [false, true]) expect(yield* refused(world, number, { auto })).toContain("have not started")
      })
    const { number, head } = yield* openPull(world, "first")
    yield* postStatus(head, "build", "success")
    yield* push({ branch: "main", files: { moved: "x\n" } })
    yield* forge.pulls.updateBranch(number, { rebase: true })
    yield* notStarted(number)
    const pushed = yield* push({ branch: "first", files: { more: "x\n" } })
    yield* notStarted(number)
    yield* postStatus(pushed, "build", "success")
    yield* merge(world, number, { deleteBranch: true })

    const next = yield* openPull(world, "second")
    yield* notStarted(next.number)
    expect((yield* merge(world, next.number, { accept: ["pendingCheck"] })).outcome).toBe("merged")
  })

  test("needs no checks in a project that checks only its trunk", function* (world) {
    const workflow =
      "on:\n  push:\n    branches: [main]\njobs:\n  a:\n    runs-on: any\n    steps:\n      - run: make\n"
    const trunk = yield* world.push({ branch: "main", files: { ".gitea/workflows/deploy.yml": workflow } })
    yield* world.postStatus(trunk, "deploy", "success")
    for (const options of [{ strategy: "rebase" }, { auto: true }, {}]) {
      const { number, head } = yield* openPull(world, `plain-${Object.keys(options)}`)
      if (options.auto) {
        yield* world.postStatus(yield* world.push({ branch: "main", files: { later: "x\n" } }), "deploy", "success")
        yield* world.forge.pulls.updateBranch(number)
      }
      expect((yield* world.forge.pulls.checks(number)).state).toBe("none")
      const { outcome, mergeCommit } = yield* merge(world, number, options)
      expect([outcome, mergeCommit === head]).toEqual(["merged", options.strategy === "rebase"])
      yield* world.postStatus(mergeCommit, "deploy", "success")
    }
  })

  test("counts the checks that a fast-forwarded head had before its merge", function* (world) {
    const { number, head } = yield* openPull(world, "first")
    yield* world.postStatus(head, "build", "success")
    yield* Effect.sleep("1100 millis")
    expect((yield* merge(world, number, { strategy: "rebase" })).mergeCommit).toBe(head)
    yield* world.postStatus(head, "build", "success")
    expect(yield* refused(world, (yield* openPull(world, "second")).number)).toContain("have not started")
  })
})
