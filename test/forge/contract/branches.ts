// What ties pull requests to their branches and to each other.
import { Effect } from "effect"
import { expect } from "vitest"
import * as Feedback from "../../../src/process/Feedback.js"
import { all, type Cases, fails, openPull, type World } from "./harness.js"

/** Two pull requests: `upper` into `lower`, and `lower` into `dev`, which is not the default branch. */
const stack = ({ forge, push }: World) =>
  Effect.gen(function* () {
    yield* push(...["dev", "lower", "upper"].map((branch) => ({ branch, files: { [branch]: "x\n" } })))
    const lower = yield* forge.pulls.create({ title: "Lower", source: "lower", target: "dev" })
    const upper = yield* forge.pulls.create({ title: "Upper", body: "Why", source: "upper", target: "lower" })
    return { lower, upper }
  })

export const branchCases = {
  *"branches: a pull request on top keeps its target on closing, and follows a merge"(world) {
    const { forge, hasBranch } = world
    const { lower, upper } = yield* stack(world)
    expect(yield* forge.pulls.intoBranch("lower")).toEqual([upper.number])
    const closed = yield* Feedback.collectNotices(forge.pulls.close(lower.number, { deleteBranch: true }))
    expect([closed.value.state, closed.notices]).toEqual([
      "closed",
      [expect.stringContaining(`target of #${upper.number}`)],
    ])
    expect(yield* hasBranch("lower")).toBe(true)
    expect((yield* forge.pulls.reopen(lower.number)).state).toBe("open")
    expect((yield* forge.pulls.reopen(lower.number)).state).toBe("open")

    yield* forge.pulls.merge(lower.number, {
      strategy: "squash",
      deleteBranch: true,
      title: "Subject",
      message: "Body",
    })
    expect(yield* hasBranch("lower")).toBe(false)
    expect(yield* forge.pulls.view(upper.number)).toMatchObject({ state: "open", targetBranch: "dev", body: "Why" })
    const [tip] = yield* all(forge.commits.list({ rev: "dev" }))
    expect(yield* forge.commits.view(tip.id)).toMatchObject({ subject: "Subject", body: "Body" })
    yield* fails(forge.pulls.reopen(lower.number), "Conflict")
    yield* fails(forge.pulls.edit(lower.number, { target: "main" }), "Conflict")
  },

  *"branches: a target that has merged blocks the merge until it is changed"(world) {
    const { forge, push } = world
    const { lower, upper } = yield* stack(world)
    yield* forge.pulls.merge(lower.number, { strategy: "merge" })
    expect(yield* forge.pulls.view(upper.number)).toMatchObject({ mergeability: "blocked", retargetTo: "dev" })
    expect(yield* fails(forge.pulls.merge(upper.number, { strategy: "merge" }), "Conflict")).toContain(
      "retarget it to dev",
    )

    yield* fails(forge.pulls.edit(upper.number, { title: "Changed", target: "absent" }), "NotFound")
    yield* fails(forge.pulls.edit(upper.number, { target: "upper" }), "Invalid")
    expect(yield* forge.pulls.edit(upper.number, { target: "dev" })).toMatchObject({
      title: "Upper",
      targetBranch: "dev",
    })
    expect((yield* forge.pulls.merge(upper.number, { strategy: "merge" })).outcome).toBe("merged")

    yield* push({ branch: "lower", files: { late: "x\n" } })
    expect((yield* forge.pulls.view(lower.number)).head).toBe(lower.head)
  },

  *"branches: reopens neither beside another, nor without a branch"(world) {
    const { forge } = world
    const { number } = yield* openPull(world, "again")
    yield* forge.pulls.close(number)
    const second = yield* forge.pulls.create({ title: "Second", source: "again" })
    expect(yield* fails(forge.pulls.reopen(number), "Conflict")).toContain("already open")
    yield* forge.pulls.close(second.number, { deleteBranch: true })
    expect(yield* fails(forge.pulls.reopen(number), "Conflict")).toContain("is gone")
  },

  *"branches: updates by merge and by rebase, and leaves a current or conflicting one alone"(world) {
    const { forge, push } = world
    const { number, head } = yield* openPull(world, "old")
    expect((yield* forge.pulls.updateBranch(number)).head).toBe(head)
    expect(yield* forge.pulls.queueEntry(number)).toBeNull()
    for (const rebase of [true, false]) {
      const tip = yield* push({ branch: "main", files: { [`new-${rebase}`]: "x\n" } })
      const { parents } = yield* forge.commits.view((yield* forge.pulls.updateBranch(number, { rebase })).head)
      expect(parents).toEqual(rebase ? [tip] : [expect.any(String), tip])
    }
    yield* push({ branch: "main", files: { old: "other\n" } })
    expect(yield* fails(forge.pulls.updateBranch(number), "Conflict")).toContain("conflicts with main")
  },
} satisfies Cases
