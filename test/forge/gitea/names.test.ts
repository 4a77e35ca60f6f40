// Blank names, and names that a forge could read in its own way, on a real Gitea.
import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { hasTools } from "../../support/tools.js"
import { inWorld } from "../contract/contract.js"
import { openPull, pluck } from "../contract/harness.js"
import { useGitea } from "./harness.js"

describe.skipIf(!hasTools)("names on Gitea", () => {
  const { harness, api } = useGitea()
  const test = (name, body) => it.scopedLive(name, () => inWorld(harness, body), 120_000)
  const join = ({ repository }, username) =>
    Effect.zipRight(
      api("POST", "admin/users", { username, email: `${username}@example.com`, password: "not-a-secret-1A" }),
      api("PUT", `repos/owner/${repository.name}/collaborators/${username}`, { permission: "write" }),
    )

  test("withdraw nobody when they are blank or added", function* (world) {
    const other = `u${world.repository.name}`
    yield* join(world, other)
    const { number } = yield* openPull(world, "topic")
    const edit = (change) =>
      Effect.map(world.forge.pulls.edit(number, change), (pull) => [pull.requestedReviewers.toSorted(), pull.assignees])
    const all = [["reviewer", other], ["owner"]]
    expect(yield* edit({ reviewers: ["reviewer", "", other], assignees: ["owner", " "] })).toEqual(all)
    for (const blank of [[""], [" ", ","]]) {
      expect(yield* edit({ reviewers: blank, addReviewers: blank, assignees: blank })).toEqual(all)
    }
    yield* (yield* world.as("reviewer")).pulls.review(number, { kind: "approve" })
    expect(yield* edit({ addReviewers: [] })).toEqual([[other], ["owner"]])
    expect(yield* edit({ addReviewers: ["Reviewer"] })).toEqual(all)
    expect(yield* edit({ reviewers: [], addReviewers: [other], assignees: [] })).toEqual([[other], []])
  })

  test("find their own milestone or label", function* (world) {
    const { issues, pulls } = world.forge
    const [{ id }] = yield* world.createMilestones("a,b")
    const milestones = ["a,b", "*", `${id}`, "0", "-1", "Any"]
    const labels = ["x,y", "None", "Any", "0", "-1", "x"]
    yield* world.createMilestones(...milestones.slice(1))
    yield* world.createLabels(...labels)
    yield* world.push(...[...labels, "bare"].map((_, at) => ({ branch: `b${at}`, files: { a: "a\n" } })))
    for (const items of [issues, pulls]) {
      const titles = (filter) => pluck(items.list(filter), "title")
      yield* items.create({ title: "bare", source: "b6", labels: [""], assignees: [""] })
      for (const [at, milestone] of milestones.entries()) {
        yield* items.create({ title: `${at}`, source: `b${at}`, milestone, labels: [labels[at]], assignees: ["owner"] })
      }
      for (const [at, milestone] of milestones.entries()) {
        expect([yield* titles({ milestone }), yield* titles({ labels: [labels[at], ""] })]).toEqual([
          [`${at}`],
          [`${at}`],
        ])
      }
      expect(yield* titles({ milestone: "none" })).toEqual(["bare"])
      expect(yield* pluck(items.search("milestone:none"), "title")).toEqual(["bare"])
    }
    expect((yield* issues.addLabels(1, ["none, any", "x,y"])).toSorted()).toEqual(["Any", "None", "x,y"])
    expect(yield* issues.removeLabels(1, ["x,y", "None"])).toEqual(["Any"])
  })

  test("mean nobody by none, until a user or a milestone is called so", function* (world) {
    const { issues } = world.forge
    const titles = (filter) => pluck(issues.list(filter), "title")
    yield* issues.create({ title: "bare" })
    yield* issues.create({ title: "mine", assignees: ["owner"] })
    expect(yield* titles({ assignee: "none" })).toEqual(["bare"])
    yield* join(world, "none")
    yield* world.createMilestones("none")
    yield* issues.create({ title: "theirs", assignees: ["none"], milestone: "none" })
    expect([yield* titles({ assignee: "none" }), yield* titles({ milestone: "None" })]).toEqual([
      ["theirs"],
      ["theirs"],
    ])
  })

  test("reach a release by its tag, and a repository called 1", function* ({ forge }) {
    const tags = ["latest", "1", "tags/x", "v2"]
    for (const tag of tags) yield* forge.releases.create(tag, { title: tag })
    for (const tag of tags) expect((yield* forge.releases.view(tag)).title).toBe(tag)
    yield* forge.releases.delete("latest")
    expect((yield* pluck(forge.releases.list, "tag")).toSorted()).toEqual(tags.slice(1))
    yield* api("POST", "user/repos", { name: "1" })
    expect((yield* forge.at({ owner: "owner", name: "1" }).repositories.view).fullName).toBe("owner/1")
  })
})
